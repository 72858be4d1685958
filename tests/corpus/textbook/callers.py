"""Functions whose proofs may rest on the claims of their helpers."""


def share(part: int, whole: int) -> float:
    """Claims:
    unit: for part in [0, 1000] subset Z, whole in [1000, 5000] subset Z, 0 <= f(part, whole) <= 1
    """
    return part / whole


def discounted(price: float, points: int, goal: int) -> float:
    return price * (1 - 0.3 * share(points, goal))


def slot(key: int, size: int) -> int:
    """Claims:
    inside: for key in N, size in [1, 64] subset Z, assuming key >= size, 0 <= f(key, size) < size
    """
    return key % size if key >= size else -1


def two_slots(key: int, size: int) -> int:
    return slot(key + 70, size) + slot(2 * key + 90, size)


def eased(t: float) -> float:
    """Claims:
    unit: for t in [0, 1], 0 <= f(t) <= 1
    early: for t in [0, 0.5], f(t) <= t
    """
    return t * t * (3 - 2 * t)


def faded(start: float, end: float, t: float) -> float:
    return start + (end - start) * eased(t / 10)
