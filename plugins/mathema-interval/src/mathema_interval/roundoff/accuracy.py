"""How accurate `math` and numpy are taken to be. IEEE 754 promises nothing of these functions."""

from __future__ import annotations

import math
import platform
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import product
from random import Random
from typing import Any

import flint
import numpy as np

from ..functions import ENCLOSE, LIBRARY
from ..kernel import Interval, between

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
UFUNCS: dict[str, Any] = {
    **{name: each for name, each in LIBRARY.items() if isinstance(each, np.ufunc)},
    "hypot": np.hypot,
}
# numpy allows its SIMD loops 4 ulps, and otherwise calls the C library. This is twice as much.
UFUNC_ULPS = {name: max(8, ULPS[name]) for name in UFUNCS}
_LANDMARKS = (0.0, 1e-300, 1e-17, 1e-9, 0.5, 1.0, 2.0, math.pi / 2, math.pi, 10.0, 40.0)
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


def _error(name: str, arguments: Sequence[float], value: float) -> float:
    """In ulps, against Arb."""
    if not value:  # Arb cannot hold a number as small as exp(-1e20) tightly
        return 0.0
    arb: Any = flint.arb
    exactly = _EXACTLY.get(name) or getattr(arb, name)
    before, flint.ctx.prec = flint.ctx.prec, 200
    try:
        error = abs(exactly(*map(arb, arguments)) - value) / math.ulp(value)
        return float(error.upper()) if error.is_finite() else math.inf
    finally:
        flint.ctx.prec = before


def worst_error(name: str, count: int) -> float:
    """The largest error in ulps that this machine's function shows against Arb on seeded draws."""
    worst = 0.0
    for arguments in _arguments(name, count):
        try:
            value = getattr(math, name)(*arguments)
        except (ValueError, OverflowError):
            continue
        worst = max(worst, _error(name, arguments, value))
    return worst


@cache
def is_trusted(name: str) -> bool:
    """Whether a function has a stated accuracy, and meets it in a quick test on this machine."""
    return name in ULPS and hasattr(math, name) and worst_error(name, 200) < ULPS[name]


def _ufunc_results(name: str, arguments: Any) -> list[Any]:
    """numpy picks a SIMD loop or the C library's by how the operands lie in memory."""
    ufunc, columns = UFUNCS[name], np.ascontiguousarray(np.transpose(arguments))
    with np.errstate(all="ignore"):
        backwards = ufunc(*columns[:, ::-1])[::-1]
        one_by_one = np.array([ufunc(*each) for each in arguments])
        return [ufunc(*columns), ufunc(*np.transpose(arguments)), backwards, one_by_one]


def worst_ufunc_error(name: str, count: int) -> float:
    """The same for numpy's function, on each layout of its operands."""
    arguments = np.array(list(_arguments(name, count)))
    results = np.transpose(_ufunc_results(name, arguments)).tolist()
    return max(
        _error(name, given, value)
        for given, values in zip(arguments.tolist(), results, strict=True)
        for value in set(filter(math.isfinite, values))
    )


def keeps_sides(name: str) -> bool:
    """Whether numpy's function is within the enclosure at and beside its exact values."""
    near = [x * side for x in _LANDMARKS for side in (1, -1)]
    near += [math.nextafter(x, side) for x in near for side in (math.inf, -math.inf)]
    arguments = np.array(list(product(near, repeat=UFUNCS[name].nin)))
    if name in ("atan2", "hypot"):  # the first has a signed zero, and the second no exact value
        return True
    with np.errstate(all="ignore"):
        allowed = ufunc_range(name, ENCLOSE[name](*(between(x, x) for x in arguments.T)))
    return not any(
        (np.isfinite(each) & ((each < allowed.lo) | (each > allowed.hi))).any()
        for each in _ufunc_results(name, arguments)
    )


def ufunc_range(name: str, enclosure: Interval) -> Interval:
    """An enclosure has room for a library's error, but for that of a power, which may be exact."""
    if name != "pow":
        return enclosure
    wide = enclosure * between(1 - 2.0**-46, 1 + 2.0**-46)
    low, high = wide.ends
    for exact in (-1.0, 0.0, 1.0):
        low = np.where(enclosure.lo >= exact, np.maximum(low, exact), low)
        high = np.where(enclosure.hi <= exact, np.minimum(high, exact), high)
    return between(low, high)


@cache
def is_trusted_ufunc(name: str) -> bool:
    """The same of numpy's function."""
    return name in UFUNCS and worst_ufunc_error(name, 200) < UFUNC_ULPS[name] and keeps_sides(name)
