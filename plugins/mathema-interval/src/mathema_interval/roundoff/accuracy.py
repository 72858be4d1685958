"""How accurate the `math` module is taken to be. IEEE 754 promises nothing of these functions."""

from __future__ import annotations

import math
import platform
import sysconfig
from collections.abc import Callable, Iterator
from functools import cache
from random import Random
from typing import Any

import flint

# The error is less than this many units in the last place. Besides, each function is taken to stay
# within its range, and on the right side of its exact values such as exp(0) = 1.
_GLIBC = {
    **dict.fromkeys(["exp", "log", "pow", "sin", "cos", "tan", "hypot"], 1),
    **dict.fromkeys(["asin", "acos", "atan", "atan2"], 1),
    **dict.fromkeys(["expm1", "log1p", "log2", "erf"], 2),
    **dict.fromkeys(["log10", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"], 4),
    **dict.fromkeys(["cbrt", "erfc"], 8),
}
_BY_LIBRARY = {
    "glibc": _GLIBC,
    "musl": _GLIBC | dict.fromkeys(["sin", "cos", "tan", "asin", "acos", "atan", "atan2"], 2),
}
_MARGIN = 4  # times the widest known bound, for a library that was not measured


def c_library() -> str:
    """The C library that this interpreter's `math` calls; empty if it cannot be told."""
    if "musl" in (sysconfig.get_config_var("HOST_GNU_TYPE") or ""):
        return "musl"
    return platform.libc_ver()[0] if platform.system() == "Linux" else ""


def ulps_of(library: str) -> dict[str, int]:
    """The bound of each function in a C library. `hypot` is Python's own, the same everywhere."""
    widest = {name: max(table[name] for table in _BY_LIBRARY.values()) for name in _GLIBC}
    unknown = {name: _MARGIN * bound for name, bound in widest.items()} | {"hypot": 1}
    return _BY_LIBRARY.get(library, unknown)


ULPS = ulps_of(c_library())
_EXACTLY: dict[str, Callable[..., Any]] = {
    "pow": lambda x, y: x**y,
    "hypot": lambda x, y: (x * x + y * y).sqrt(),
    "log2": lambda x: x.log_base(2),
    "log10": lambda x: x.log_base(10),
    "cbrt": lambda x: x.sgn() * abs(x).root(3),
}


def _arguments(name: str, count: int) -> Iterator[list[float]]:
    random = Random(name)

    def draw() -> float:
        size = random.choice([1, 1, 2, 8, 30, 700, 10 ** random.uniform(-20, 20)])
        return random.choice([0, 0, 0, 1]) + random.uniform(-size, size)

    for _ in range(count):
        yield [draw() for _ in range(2 if name in ("pow", "atan2", "hypot") else 1)]


def worst_error(name: str, count: int) -> float:
    """The largest error in ulps that this machine's function shows against Arb on seeded draws."""
    arb: Any = flint.arb
    exactly, worst = _EXACTLY.get(name) or getattr(arb, name), 0.0
    before, flint.ctx.prec = flint.ctx.prec, 200
    try:
        for arguments in _arguments(name, count):
            try:
                value = getattr(math, name)(*arguments)
            except (ValueError, OverflowError):
                continue
            if value:  # Arb cannot hold a number as small as exp(-1e20) tightly
                error = abs(exactly(*map(arb, arguments)) - value) / math.ulp(value)
                worst = max(worst, float(error.upper()) if error.is_finite() else math.inf)
    finally:
        flint.ctx.prec = before
    return worst


@cache
def is_trusted(name: str) -> bool:
    """Whether a function has a stated accuracy, and meets it in a quick test on this machine."""
    return name in ULPS and hasattr(math, name) and worst_error(name, 200) < ULPS[name]
