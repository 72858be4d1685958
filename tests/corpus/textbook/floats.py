"""Round-off under relational premises, across branches and through long loops."""

import math


def slope(x0: float, x1: float, rise: float) -> float:
    return rise / (x1 - x0)


def leg(hypotenuse: float, other: float) -> float:
    return math.sqrt((hypotenuse - other) * (hypotenuse + other))


def huber(x: float, delta: float) -> float:
    scaled = 0.1 * x
    if scaled <= delta:
        return 0.5 * scaled * scaled
    return delta * (scaled - 0.5 * delta)


def banded_tax(income: float, allowance: float) -> float:
    taxable = income * 0.97 - allowance
    if taxable <= 0.0:
        return 0.0
    if taxable < 300.0:
        return 0.2 * taxable
    return 60.0 + 0.4 * (taxable - 300.0)


def relaxed(x: float, goal: float) -> float:
    for _ in range(60):
        x = x + 0.1 * (goal - x)
    return x


def swing(position: float, speed: float) -> float:
    for _ in range(40):
        speed = speed - 0.05 * position
        position = position + 0.05 * speed
    return position


def energy(v: list[float]) -> float:
    total = 0.0
    for x in v:
        total += x * x
    return total
