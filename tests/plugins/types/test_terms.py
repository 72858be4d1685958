"""Comprehensions, choices, collections and matrices are proven where a graph can say them."""

import math

import mathema
import pytest
from mathema.search.runs import Runner
from mathema.semantics.problem import Problem


def verdicts(function, text):
    (result,) = mathema.check(function, mathema.claim(text), isolate=False).results
    return [probe.verdict for probe in result.probes if probe.line != "policy"]


def gains(xs: list[float]) -> float:
    return sum(max(x, 0.0) for x in xs)


def doubled(xs: list[int]) -> list[int]:
    return [2 * x for x in xs]


def thirds(x: float) -> list[float]:
    return [x / 3 * 3, x / 49 * 49]


def turn(t: float) -> list[list[float]]:
    return [[math.cos(t), -math.sin(t)], [math.sin(t), math.cos(t)]]


def sheared(k: int) -> list[list[int]]:
    return [[1, k], [0, 1]]


def split(x: int) -> dict[str, int]:
    return {"half": x // 2, "rest": x - x // 2}


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    ("function", "text"),
    [
        (gains, "for xs in [-1, 1]^3, f(xs) == sum(x for x in xs if x > 0)"),
        (doubled, "for xs in Z^n, all(y == 2*x for x, y in zip(xs, f(xs)))"),
        (doubled, "for xs in Z^3, all(f(xs)[i] == 2*x for i, x in enumerate(xs))"),
        (doubled, "for xs in Z^3, f(xs[::-1]) == f(xs)[::-1]"),
        (doubled, "for xs in Z^3, count(f(xs), 1) == 0"),
        (doubled, "for xs in Z^2, all(a + b != 1 for a in f(xs) for b in f(xs))"),
        (thirds, "for x in [1, 2], all(y == x for y in f(x))"),
        (thirds, "for x in [1, 3], f(x)[1] == x if x > 2 else f(x)[0] == x"),
        (turn, "for t in [-3, 3], f(t) @ f(t).T == eye(2)"),
        (sheared, "for k in [-5, 5], inv(f(k)) == f(-k) and trace(f(k)) == 2"),
        (sheared, "for k in Z, sum(f(k), axis=0) == [1, k + 1] and f(k)[:, 1] == [k, 1]"),
        (sheared, "for k in Z, f(k).shape == (2, 2) and max(f(k), axis=-1)[1] == 1"),
        (split, "for x in Z, sum(f(x).values()) == x"),
        (split, 'for x in N, all(v <= x for k, v in f(x).items() if k != "half")'),
    ],
)
def test_a_true_claim_is_proven(function, text):
    mathematics, computation = verdicts(function, text)
    assert mathematics == "proven"
    assert computation in ("proven", "holds")


@pytest.mark.parametrize(
    ("function", "text"),
    [
        (doubled, "for xs in Z^n, any(y > 0 for y in f(xs))"),
        (doubled, "for xs in Z^n, set(f(xs)) <= set(xs)"),
        (turn, "for t in [1, 3], f(t) @ f(t) == eye(2)"),
        (sheared, "for k in Z, f(k)[:, 0] == [1, k]"),
        (split, "for x in Z, f(x).items() == f(x + 1).items()"),
    ],
)
def test_a_false_claim_is_falsified(function, text):
    assert verdicts(function, text) == ["falsified", "falsified"]


def test_the_work_of_a_claim_is_metered():
    text = "for k in {1}, f(k)[0][0] <= sum(1 for i in range(99999) for j in range(99999) if i < 0)"
    run = Runner(Problem(sheared, mathema.claim(text))).run({"k": 1})
    assert (run.status, str(run.error)) == ("undefined", "too many terms")
