import math


def logistic(x: float) -> float:
    return 1 / (1 + math.exp(-x))


def income_tax(income: float) -> float:
    return 0.2 * max(income - 12_000, 0.0) + 0.2 * max(income - 50_000, 0.0)


def to_celsius(fahrenheit: float) -> float:
    return (fahrenheit - 32) * 5 / 9


def to_fahrenheit(celsius: float) -> float:
    return celsius * 9 / 5 + 32


def transfer(source: int, target: int, amount: int) -> tuple[int, int]:
    moved = min(amount, source)
    return source - moved, target + moved


def ranked(scores: list[int]) -> list[int]:
    return sorted(scores)


def ratio(part: int, whole: int) -> float:
    if whole <= 0:
        raise ValueError("whole must be positive")
    return part / whole


class Stock:
    def __init__(self) -> None:
        self.units = 0

    def receive(self, units: int) -> None:
        self.units += units

    def ship(self, units: int) -> None:
        if units > self.units:
            raise ValueError("not enough in stock")
        self.units -= units
