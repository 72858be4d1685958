import math


def continuous_rate(r: float) -> float:
    """The continuously compounded rate, as a share of the simple rate."""
    return math.log(1 + r) / r


def small_root(b: float, c: float) -> float:
    """The root of x**2 + b*x + c that is nearer to zero."""
    return (-b + math.sqrt(b * b - 4 * c)) / 2


def saturation(x: float) -> float:
    """A growth rate that levels off.

    Claims:
        below_limit: for x in [0.1, 0.3], f(x) < 4
    """
    return 4 * x / (1 + x / 1.11)


def spread(a: float, b: float) -> float:
    return (a * a + b * b) / 2 - ((a + b) / 2) ** 2


def arc_excess(x: float) -> float:
    return x - math.sin(x)
