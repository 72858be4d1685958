import math


def logistic(x: float) -> float:
    """Claims:
    in_range: for x in [-50, 50], f(x) in [0, 1]
    """
    return 1 / (1 + math.exp(-x))


def income_tax(income: float) -> float:
    """Claims:
    monotonic: for a in [0, 1e6], b in [0, 1e6], assuming a <= b, f(a) <= f(b)
    """
    return 0.2 * max(income - 12_000, 0.0) + 0.2 * max(income - 50_000, 0.0)


def to_celsius(fahrenheit: float) -> float:
    return (fahrenheit - 32) * 5 / 9


def to_fahrenheit(celsius: float) -> float:
    """Claims:
    round_trip: let back = to_celsius, for c in [-273, 1000], back(f(c)) == c
    """
    return celsius * 9 / 5 + 32


def transfer(source: int, target: int, amount: int) -> tuple[int, int]:
    """Claims:
    conserved: for source in N, target in N, amount in N,
        sum(f(source, target, amount)) == source + target
    """
    moved = min(amount, source)
    return source - moved, target + moved


def in_order(a: int, b: int, c: int) -> list[int]:
    """Claims:
    is_sorted: f(a, b, c) == sorted([a, b, c])
    """
    low, high = min(a, b, c), max(a, b, c)
    return [low, a + b + c - low - high, high]


def total_refund(amounts: list[int]) -> int:
    """Claims:
    same_as_formula: for amounts in Z^n, f(amounts) == sum(-a for a in amounts if a < 0)
    """
    total = 0
    for amount in amounts:
        if amount < 0:
            total -= amount
    return total


def ratio(part: int, whole: int) -> float:
    """Claims:
    refuses: for whole in [-100, 0], raises(f(part, whole), ValueError)
    """
    if whole <= 0:
        raise ValueError("whole must be positive")
    return part / whole


class Stock:
    """Claims:
    never_negative: for units in [0, 1000], always self.units >= 0
    """

    def __init__(self) -> None:
        self.units = 0

    def receive(self, units: int) -> None:
        self.units += units

    def ship(self, units: int) -> None:
        if units > self.units:
            raise ValueError("not enough in stock")
        self.units -= units
