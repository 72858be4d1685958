"""Claims about array code, end to end."""

import math

import mathema
import numpy as np
import pandas as pd
import polars as pl
import pytest
from mathema.registry import registry
from mathema.verdict.check import Check
from numpy.typing import NDArray
from scipy import special


def simple_returns(p: np.ndarray):
    return p[1:] / p[:-1] - 1


def total_log_return(p: np.ndarray):
    return np.diff(np.log(p)).sum()


def volatility(r: np.ndarray):
    return np.std(r, ddof=1) * np.sqrt(252)


def drawdown(p: np.ndarray):
    peak = np.maximum.accumulate(p)
    return np.max((peak - p) / peak)


def unit(v: np.ndarray):
    return v / np.linalg.norm(v)


def shares(v: np.ndarray):
    w = v.copy()
    w /= w.sum()
    return w


def z_scores(v: np.ndarray):
    return (v - v.mean()) / v.std()


def soft(x: np.ndarray):
    return special.softmax(x)


def naive_softmax(x: np.ndarray):
    return np.exp(x) / np.exp(x).sum()


def log_sum_exp(x: np.ndarray):
    top = x.max()
    return top + np.log(np.sum(np.exp(x - top)))


def weighted(x: np.ndarray, w: np.ndarray):
    return np.average(x, weights=w)


def manhattan(v: np.ndarray):
    return np.abs(v).sum()


def distance(a: np.ndarray, b: np.ndarray):
    return float(np.linalg.norm(a - b))


def rebuilt(v: np.ndarray):
    return np.diff(np.cumsum(v))


def winsorised(v: np.ndarray, limit: float):
    return np.clip(v, -limit, limit).mean()


def running_mean(v: np.ndarray):
    return np.cumsum(v) / np.arange(1, len(v) + 1)


def gaps(v: np.ndarray):
    return np.diff(np.sort(v))


def mean_gain(v: np.ndarray):
    gains = v[v > 0]
    return gains.mean() if len(gains) else 0.0


def relu(v: np.ndarray):
    out = v.copy()
    out[out < 0] = 0
    return out


def safe_ratio(a: np.ndarray, b: np.ndarray):
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(b != 0, a / b, 0.0)


def mse(a: np.ndarray, b: np.ndarray):
    return np.mean((a - b) ** 2)


def symmetrised(A: np.ndarray):
    return (A + A.T) / 2


def product_det(A: np.ndarray, B: np.ndarray):
    return np.linalg.det(A @ B)


def row_shares(A: np.ndarray):
    return A / A.sum(axis=1, keepdims=True)


def looped(v: np.ndarray):
    total = 0.0
    for x in v:
        total += np.abs(x)
    return total


def unannotated(v):
    return (v - v.min()).sum()


def entropy(p: np.ndarray):
    q = p / p.sum()
    return -np.sum(q * np.log(q))


def sigmoid(x: float):
    return 1 / (1 + np.exp(-x))


def rms(v: np.ndarray):
    return math.sqrt(np.dot(v, v) / v.size)


def quartile_range(v: np.ndarray):
    return np.percentile(v, 75) - np.percentile(v, 25)


def doubled(v: NDArray[np.int8]):
    return v * 2


def count_positive(v: np.ndarray):
    return int((v > 0).sum())


def mean_return(returns: pd.Series):
    return float(returns.mean())


def mean_change(p: pd.Series):
    return p.pct_change().dropna().mean()


def smoothed(s: pd.Series):
    return s.rolling(3).mean().dropna()


def net_change(s: pd.Series):
    return s.diff().sum()


def misaligned(s: pd.Series):
    return (s[1:] - s[:-1]).sum()


def wealth(r: pd.Series):
    return (1 + r).cumprod().iloc[-1]


def worst_fall(r: pd.Series):
    curve = (1 + r).cumprod()
    return (curve / curve.cummax() - 1).min()


def downside(r: pd.Series):
    return r[r < 0].sum()


def revenue(df: pd.DataFrame):
    return (df["price"] * df.quantity).sum()


def polars_spread(s: pl.Series):
    return s.std()


def polars_fall(p: pl.Series):
    return (1 - p / p.cum_max()).max()


def polars_losses(s: pl.Series):
    return s.filter(s < 0).abs().sum()


V, P, TWO = "for v in [-10, 10]^n", "for p in [1, 100]^n", "assuming n >= 2"
AB = "for a in [-5, 5]^n, b in [-5, 5]^n"
TRUE = [
    (simple_returns, f"{P}, {TWO}, min(f(p)) > -1"),
    (total_log_return, f"{P}, f(p) == log(p[-1]) - log(p[0])"),
    (volatility, f"for r in [-1, 1]^n, {TWO}, f(r) >= 0"),
    (drawdown, f"{P}, 0 <= f(p) < 1"),
    (unit, "for v in [1, 10]^n, norm(f(v)) == 1"),
    (shares, "for v in [1, 10]^n, sum(f(v)) == 1"),
    (z_scores, f"{V}, assuming max(v) > min(v) + 1, mean(f(v)) == 0"),
    (soft, "for x in [-50, 50]^n, 0 < f(x) <= 1"),
    (log_sum_exp, "for x in [-50, 50]^n, max(x) <= f(x) <= max(x) + log(n)"),
    (weighted, "for x in [-5, 5]^n, w in [1, 9]^n, min(x) <= f(x, w) <= max(x)"),
    (manhattan, f"{V}, f(v) >= norm(v)"),
    (distance, f"{AB}, f(a, b) <= norm(a) + norm(b)"),
    (rebuilt, f"{V}, {TWO}, f(v) == v[1:]"),
    (winsorised, f"{V}, limit in [0, 3], abs(f(v, limit)) <= limit"),
    (running_mean, f"{V}, max(f(v)) <= max(v)"),
    (gaps, f"{V}, {TWO}, min(f(v)) >= 0"),
    (mean_gain, f"{V}, 0 <= f(v) <= 10"),
    (relu, f"{V}, f(f(v)) == f(v)"),
    (safe_ratio, "for a in [0, 5]^n, b in [0, 5]^n, assuming min(b) >= 0, min(f(a * 0, b)) == 0"),
    (mse, f"{AB}, f(a, b) >= (mean(a) - mean(b))^2"),
    (symmetrised, "for A in [-1, 1]^(3,3), f(A)[0][2] == f(A)[2][0]"),
    (product_det, "for A in [-1, 1]^(2,2), B in [-1, 1]^(2,2), f(A, B) == det(A) * det(B)"),
    (row_shares, "for A in [1, 9]^(m,n), sum(f(A)[0]) == 1"),
    (looped, f"{V}, f(v) >= abs(sum(v))"),
    (unannotated, f"{V}, f(v) >= 0"),
    (entropy, f"{P}, f(p) >= 0"),
    (sigmoid, "for x in [-30, 30], f(x) + f(-x) == 1"),
    (rms, f"{V}, f(v) <= max(abs(v))"),
    (quartile_range, f"{V}, f(v) >= 0"),
    (count_positive, f"{V}, 0 <= f(v) <= n"),
    (mean_change, f"{P}, {TWO}, f(p) > -1"),
    (smoothed, "for s in [0, 9]^n, assuming n >= 3, max(f(s)) <= max(s)"),
    (net_change, "for s in [0, 9]^n, f(s) == s[-1] - s[0]"),
    (wealth, "for r in [-0.1, 0.1]^n, f(r) > 0"),
    (worst_fall, "for r in [-0.1, 0.1]^n, -1 < f(r) <= 0"),
    (downside, "for r in [-1, 1]^n, f(r) <= min(0, sum(r))"),
    (revenue, "for df.price in [1, 9]^n, df.quantity in [0, 9]^n, f(df) >= sum(df.quantity)"),
    (polars_spread, f"for s in [0, 9]^n, {TWO}, f(s) == std(s, 1)"),
    (polars_fall, f"{P}, 0 <= f(p) <= 0.99"),
    (polars_losses, "for s in [-9, 9]^n, f(s) >= -sum(s)"),
]
FALSE = [
    (volatility, "for r in [-1, 1]^n, f(r) >= 0"),
    (volatility, f"for r in [-1, 1]^n, {TWO}, f(r) == std(r) * sqrt(252)"),
    (unit, f"{V}, norm(f(v)) == 1"),
    (z_scores, f"{V}, {TWO}, mean(f(v)) == 0"),
    (safe_ratio, f"{AB}, f(a, b) * b == a"),
    (mean_gain, f"{V}, f(v) <= max(v)"),
    (doubled, "for v in ([0, 100] subset Z)^n, f(v) >= v"),
    (misaligned, "for s in [0, 9]^n, f(s) == s[-1] - s[0]"),
    (mean_change, f"{P}, f(p) > -1"),
    (revenue, "for df.price in [0, 9]^n, df.quantity in [0, 9]^n, f(df) > 0"),
    (polars_spread, "for s in [0, 9]^n, f(s) >= 0"),
]


@pytest.fixture(autouse=True)
def few_runs(monkeypatch):
    """The search is tested elsewhere, and would take most of the time here."""
    monkeypatch.setattr(Check, "draws", (40, 10, 200))


def mathematics(function, text):
    return mathema.check(function, claims=[text], isolate=False, timeout=300).probes[0]


def names(cases):
    return [function.__name__ for function, _ in cases]


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(("function", "text"), TRUE, ids=names(TRUE))
def test_a_true_claim_is_proven(function, text):
    probe = mathematics(function, mathema.claim(text, route="derive"))
    assert probe.verdict == "proven", probe.note or probe.counterexample


@pytest.mark.parametrize(("function", "text"), FALSE, ids=names(FALSE))
def test_a_false_claim_is_falsified(function, text):
    probe = mathematics(function, text)
    assert probe.verdict == "falsified", probe.note


def test_a_sketch_names_the_axiom_and_the_length_in_floats():
    text = r"for returns in [-0.1, 0.1]^n \ {missing}, min(returns) <= f(returns) <= max(returns)"
    maths, floats = mathema.check(mean_return, claims=[text], isolate=False, timeout=300).probes
    assert "`pandas.Series.mean` (pandas >=2.2,<4)" in maths.sketch
    assert (maths.verdict, floats.verdict) == ("proven", "proven")
    assert "up to 1,000 elements" in floats.sketch


def test_an_overflow_is_the_fault_of_the_computation():
    text = "for x in [-1000, 1000]^n, sum(f(x)) == 1"
    maths, floats, *_ = mathema.check(
        naive_softmax, claims=[text], isolate=False, timeout=300
    ).probes
    assert (maths.verdict, floats.verdict) == ("proven", "falsified")


@pytest.mark.parametrize(
    ("function", "text", "call"),
    [
        (unit, f"{V}, norm(f(v)) == 1", "unit(v=np.array([0.0]))"),
        (doubled, "for v in ([64, 64] subset Z)^1, f(v) >= v", 'np.array([64], dtype="int8")'),
        (mean_return, "for returns in [0, 1]^n, f(returns) > 0", "returns=pd.Series([0.0])"),
        (polars_spread, "for s in [0, 9]^n, f(s) >= 0", "s=pl.Series([0.0])"),
        (*FALSE[-2], "df=pd.DataFrame({'price': [0.0], 'quantity': [0.0]})"),
    ],
)
def test_a_witness_can_be_pasted(function, text, call):
    assert call in mathematics(function, text).counterexample


def test_without_the_plugin_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(registry().plugins["numpy"].provides, "containers", [])
    probe = mathematics(manhattan, f"{V}, f(v) >= 0")
    assert (probe.verdict, probe.reason) == ("unknown", "needs-extra")
    assert "`numpy` extra" in probe.note
