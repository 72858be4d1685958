"""The meaning of ufuncs that are neither an operation of the graph nor a row of the compendium.

A few have a row too, which says nothing of the nans and the edges that a run may meet.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from .array import settle, value

# scipy.special's ufuncs that sympy knows: each takes the sympy module, then the operands.
NAMED: dict[str, Callable[..., Any]] = {
    "psi": lambda s, x: s.polygamma(0, x),
    "erfinv": lambda s, x: s.erfinv(x),
    "erfi": lambda s, x: s.erfi(x),
    "expi": lambda s, x: s.Ei(x),
    "exp1": lambda s, x: s.expint(1, x),
    "jv": lambda s, order, x: s.besselj(order, x),
    "yv": lambda s, order, x: s.bessely(order, x),
    "iv": lambda s, order, x: s.besseli(order, x),
    "kv": lambda s, order, x: s.besselk(order, x),
    "ellipk": lambda s, m: s.elliptic_k(m),
    "ellipe": lambda s, m: s.elliptic_e(m),
    "_zeta": lambda s, x, q: s.zeta(x, q),
    "_riemann_zeta": lambda s, x: s.zeta(x),
    "hyp1f1": lambda s, a, b, x: s.hyper([a], [b], x),
    "hyp2f1": lambda s, a, b, c, x: s.hyper([a, b], [c], x),
    "gammainc": lambda s, a, x: s.lowergamma(a, x, evaluate=False) / s.gamma(a),
    "gammaincc": lambda s, a, x: s.uppergamma(a, x, evaluate=False) / s.gamma(a),
    "betainc": lambda s, a, b, x: s.betainc_regularized(a, b, 0, x),
}


class _Special:
    """scipy.special, which is loaded whenever one of its ufuncs is being traced."""

    def __getattr__(self, name: str) -> Any:
        return getattr(sys.modules["scipy.special"], name)


sc = _Special()
_ROOT_2 = 2**0.5


def _unless(test: Any, instead: Any, usual: Callable[..., Any], *operands: Any) -> Any:
    """`usual` of the operands, but `instead` where the test holds. The test is assumed."""
    test = settle(test)
    if not np.any(test):
        return usual(*operands)
    return np.where(test, instead, usual(*(np.where(test, 1.0, each) for each in operands)))


def _ignoring_nan(pick: Any) -> Callable[..., Any]:
    return lambda x, y: np.where(np.isnan(x), y, np.where(np.isnan(y), x, pick(x, y)))


def _student(df: Any, t: Any) -> Any:
    tail = sc.betainc(df / 2, 0.5, df / (df + t**2)) / 2
    return np.where(settle(t < 0), tail, 1 - tail)


def _box_cox(x: Any, power: Any) -> Any:
    return _unless(power == 0, np.log(x), lambda p: (x**p - 1) / p, power)


def _relative_entropy(x: Any, y: Any) -> Any:
    return _unless(x == 0, 0.0, lambda x, y: x * np.log(x / y), x, y) if _all(y > 0) else np.nan


def _all(test: Any) -> bool:
    return bool(np.all(settle(test)))


def _nearest(x: Any) -> Any:
    up = np.floor(x + 0.5)
    return np.where((up == x + 0.5) & (up % 2 == 1), up - 1, up)


def _sign_bit(x: Any) -> Any:
    # The reals have no -0.0: a zero is nan here, which fails the comparison with the real ufunc.
    return x < 0 if _all(x != 0) else np.nan * value(x)


DEFINITIONS: dict[str, Callable[..., Any]] = {
    "conjugate": lambda x: x,
    "float_power": np.power,
    "sign": lambda x: np.where(np.isnan(x), x, np.where(x > 0, 1.0, np.where(x < 0, -1.0, 0.0))),
    "signbit": _sign_bit,
    "copysign": lambda x, y: np.where(np.signbit(y), -abs(x), abs(x)),
    "heaviside": lambda x, tie: np.where(x > 0, 1.0, np.where(x < 0, 0.0, tie)),
    "fmax": _ignoring_nan(np.maximum),
    "fmin": _ignoring_nan(np.minimum),
    "clip": lambda x, low, high: np.minimum(np.maximum(x, low), high),
    "rint": _nearest,
    "trunc": lambda x: np.where(x < 0, np.ceil(x), np.floor(x)),
    "floor_divide": lambda x, y: np.floor(x / y),
    "remainder": lambda x, y: x - y * np.floor(x / y),
    "fmod": lambda x, y: x - y * np.trunc(x / y),
    "logical_xor": lambda x, y: (x != 0) != (y != 0),
    # scipy.special
    "cosm1": lambda x: np.cos(x) - 1,
    "exprel": lambda x: _unless(x == 0, 1.0, lambda x: np.expm1(x) / x, x),
    "xlogy": lambda x, y: _unless(x == 0, 0.0, lambda x, y: x * np.log(y), x, y),
    "xlog1py": lambda x, y: _unless(x == 0, 0.0, lambda x, y: x * np.log1p(y), x, y),
    "entr": lambda x: _unless(x == 0, 0.0, lambda x: -x * np.log(x), x),
    "rel_entr": _relative_entropy,
    "kl_div": lambda x, y: _relative_entropy(x, y) - x + y,
    "huber": lambda d, r: (
        np.where(abs(r) <= d, r**2 / 2, d * (abs(r) - d / 2)) if _all(d >= 0) else np.nan
    ),
    "pseudo_huber": lambda d, r: d**2 * (np.sqrt(1 + (r / d) ** 2) - 1) if _all(d > 0) else np.nan,
    "boxcox": _box_cox,
    "boxcox1p": lambda x, power: _box_cox(1 + x, power),
    "inv_boxcox": lambda y, p: _unless(p == 0, np.exp(y), lambda p: (1 + p * y) ** (1 / p), p),
    "ndtr": lambda x: sc.erfc(-x / _ROOT_2) / 2,
    "log_ndtr": lambda x: np.log(sc.ndtr(x)),
    "ndtri": lambda p: _ROOT_2 * sc.erfinv(2 * p - 1),
    "erfcinv": lambda p: sc.erfinv(1 - p),
    "erfcx": lambda x: np.exp(x**2) * sc.erfc(x),
    "dawsn": lambda x: np.pi**0.5 / 2 * np.exp(-(x**2)) * sc.erfi(x),
    "rgamma": lambda x: 1 / sc.gamma(x),
    "loggamma": lambda x: np.log(sc.gamma(x)) if _all(x > 0) else np.nan,
    "beta": lambda a, b: sc.gamma(a) * sc.gamma(b) / sc.gamma(a + b),
    "betaln": lambda a, b: sc.gammaln(a) + sc.gammaln(b) - sc.gammaln(a + b),
    "poch": lambda z, m: sc.gamma(z + m) / sc.gamma(z),
    "binom": lambda n, k: sc.gamma(n + 1) / (sc.gamma(k + 1) * sc.gamma(n - k + 1)),
    "betaincc": lambda a, b, x: sc.betainc(b, a, 1 - x),
    "stdtr": _student,
    "chdtr": lambda df, x: sc.gammainc(df / 2, x / 2),
    "chdtrc": lambda df, x: sc.gammaincc(df / 2, x / 2),
    "fdtr": lambda m, n, x: sc.betainc(m / 2, n / 2, m * x / (n + m * x)),
    "fdtrc": lambda m, n, x: sc.betainc(n / 2, m / 2, n / (n + m * x)),
    "pdtr": lambda k, mean: sc.gammaincc(np.floor(k) + 1, mean),
    "pdtrc": lambda k, mean: sc.gammainc(np.floor(k) + 1, mean),
    "_beta_pdf": lambda x, a, b: x ** (a - 1) * (1 - x) ** (b - 1) / sc.beta(a, b),
    "_binom_pmf": lambda k, n, p: sc.binom(n, k) * p**k * (1 - p) ** (n - k),
    "j0": lambda x: sc.jv(0, x),
    "j1": lambda x: sc.jv(1, x),
    "y0": lambda x: sc.yv(0, x),
    "y1": lambda x: sc.yv(1, x),
    "i0": lambda x: sc.iv(0, x),
    "i1": lambda x: sc.iv(1, x),
    "k0": lambda x: sc.kv(0, x),
    "k1": lambda x: sc.kv(1, x),
    "i0e": lambda x: np.exp(-abs(x)) * sc.iv(0, x),
    "i1e": lambda x: np.exp(-abs(x)) * sc.iv(1, x),
}
