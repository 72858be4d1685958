import math


def occupancy(level: float) -> float:
    """Claims:
    share: for level in [0, 1], 0 <= f(level) <= 1
    """
    for _ in range(100):
        level = min(1.0, max(0.0, 3.9 * level * (1 - level) + 0.1 * math.sin(level)))
    return level


def price(base: float, level: float) -> float:
    """Claims:
    capped: for base in [1, 500], level in [0, 1], f(base, level) <= 2 * base
    """
    return base * (1 + occupancy(level))
