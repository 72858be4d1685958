"""The computation line of array code: what is proven, and what must not be."""

import importlib.util
import math
import sys
from types import SimpleNamespace

import mathema
import numpy as np
import pytest
from mathema.ir import Declined
from mathema.semantics.problem import Problem
from mathema_floats.computation import Computation
from mathema_floats.float_reader import read_in_floats
from mathema_interval.roundoff import accuracy


def defined(tmp_path, body):
    *steps, last = body.split("; ")
    lines = "".join(f"    {line}\n" for line in [*steps, f"return {last}"])
    source = f"import math\nimport numpy as np\ndef f(x: np.ndarray):\n{lines}"
    (path := tmp_path / "code.py").write_text(source)
    spec = importlib.util.spec_from_file_location("code", path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module.f


def proof(tmp_path, body, text, is_true=True, **options):
    """From the float provers alone, with no run to correct them, given the mathematics."""
    problem = Problem(defined(tmp_path, body), mathema.claim(text, **options))
    computation = Computation(problem, SimpleNamespace(faults=[]), is_true, math.inf)
    goals = read_in_floats(problem, {}, is_true)
    return [computation._up_to_a_length(goal) for goal in goals][-1]


def sketch(found):
    return " ".join([found.sketch, *map(sketch, found.steps)])


@pytest.mark.parametrize(
    ("body", "text", "said"),
    [
        ("np.exp(x).sum()", "for x in [-5, 0]^3, 0 < f(x) <= 3.001", "numpy `exp` 8"),
        ("np.hypot(x[0], x[1])", "for x in [1, 2]^2, f(x) == norm(x)", "numpy `hypot` 8"),
        ("x @ x", "for x in [1, 9]^4, f(x) == norm(x)^2", ""),
        ("np.clip(x, 0, 1).max()", "for x in [-9, 9]^n, 0 <= f(x) <= 1", "No operation rounds"),
        ("x.std()", "for x in [-9, 9]^n, f(x) >= 0", "up to 1,000,000 elements"),
        ("x.mean()", "for x in [1, 2]^n, f(x) <= max(x)", "up to 1,000 elements"),
        ("1 / (1 + np.exp(-x))", "for x in [-9, 9]^n, min(f(x)) > 0", ""),
    ],
)
def test_it_is_proven_in_floats(tmp_path, body, text, said):
    assert said in sketch(proof(tmp_path, body, text))


@pytest.mark.slow
def test_vectors_beyond_the_stated_length_are_still_run(tmp_path):
    body, text = "np.cumsum(x * 0 + 0.1)[-1]", "for x in [1, 2]^n, f(x) == 0.1 * dim(x)"
    assert "up to 1,000 " in proof(tmp_path, body, text, tolerance=1e-10).sketch
    claim = mathema.claim(text, tolerance=1e-10)
    record = mathema.check(defined(tmp_path, body), claims=[claim], isolate=False)
    assert [each.verdict for each in record.probes[:2]] == ["proven", "falsified"]


def test_no_sum_is_bounded_for_a_claim_that_longer_vectors_may_break(tmp_path):
    with pytest.raises(Declined, match="mathematics"):
        proof(tmp_path, "x.sum()", "for x in [0, 1]^n, f(x) <= 2e6", is_true=False)


ZERO = "f(x) == 0"


@pytest.mark.parametrize(
    ("hidden", "domain", "relation"),
    [
        # One formula, but perhaps two floats.
        ("np.exp(x)[0] - np.exp(x[::-1])[-1]", "[1, 2]^3", ZERO),
        ("np.exp(x[0]) - math.exp(x[0])", "[1, 2]^3", ZERO),
        ("x.sum() - (x[0] + x[1] + x[2])", "[1, 2]^3", ZERO),
        ("x.sum() - np.stack([x, x], 1).sum(axis=0)[0]", "[1, 2]^n", ZERO),
        ("x[:2] @ x[1:] - (x[0] * x[1] + x[1] * x[2])", "[1, 2]^3", ZERO),
        ("np.diff(np.stack([x, x]) @ x)[0]", "[1, 2]^3", ZERO),
        pytest.param(
            *("sum([v for v in x]) - sum(x.tolist())", "[1, 2]^3", ZERO),
            marks=pytest.mark.skipif(sys.version_info < (3, 12), reason="both sums are one loop"),
        ),
        ("round(x[0], 2) - round(float(x[0]), 2)", "[1, 2]^3", ZERO),
        ("np.power(np.e, x[0]) - np.exp(x[0])", "[1, 2]^3", ZERO),
        # True over the reals alone.
        ("x.max() - x.mean()", "[0.1, 2]^n", "f(x) >= 0"),
        ("np.mean(x * x) - x.mean() ** 2", "[1, 2]^n", "f(x) >= 0"),
        ("0 if (x * x).sum() > 0 else 1", "(0, 2]^n", ZERO),
        ("0 if np.all(x + 1 > x) else 1", "[0, 1e17]^n", ZERO),
        ("0 if np.isfinite(x * x).all() else 1", "[0, 1e200]^n", ZERO),
        ("0 * np.asarray_chkfinite(x * x).size", "[0, 1e200]^n", ZERO),
        ("0 * x.sum()", "[0, 1e307]^n", ZERO),
        ("(x / 1.5 ** np.arange(len(x))).sum()", "[0, 1]^n", "f(x) >= 0"),
        ("0 * len([v**2 for v in x.tolist()])", "[0, 1e200]^n", ZERO),
        ("np.where(x > 1, x * x, 0).min() * 0", "[0, 1e200]^n", ZERO),
        ("int(((x + 1e18 - 1e18 - 64) * 1.5).astype(np.int8)[0] < 0)", "[64, 64.5]^1", ZERO),
        ("x[np.argmax(x + 1e17)] - x.max()", "[0, 1]^n", ZERO),
    ],
)
def test_what_may_fail_in_floats_is_not_proven(tmp_path, hidden, domain, relation):
    with pytest.raises(Declined):
        proof(tmp_path, hidden, f"for x in {domain}, {relation}", tolerance=0)


@pytest.mark.parametrize(
    "statement",
    ["with np.errstate(under='raise'): x * x", "for v in (x * 1e300).tolist(): w = v ** 2"],
)
def test_an_unused_value_may_still_raise(tmp_path, statement):
    with pytest.raises(Declined):
        proof(tmp_path, f"{statement}; 0", f"for x in [0, 1]^n, {ZERO}")


@pytest.mark.parametrize("name", accuracy.UFUNCS)
def test_each_ufunc_has_room_to_spare(name):
    assert accuracy.worst_ufunc_error(name, 200) < accuracy.UFUNC_ULPS[name] / 2
    assert accuracy.keeps_sides(name)


def test_a_ufunc_that_misses_its_accuracy_on_one_layout_is_not_trusted(monkeypatch):
    def exp(x):
        return np.exp(x) * (1 + 1e-14 * (np.ndim(x) and x.strides[0] < 0))

    monkeypatch.setitem(accuracy.UFUNCS, "exp", exp)
    assert accuracy.worst_ufunc_error("exp", 20) > accuracy.UFUNC_ULPS["exp"]


@pytest.mark.parametrize(
    ("body", "relation"),
    [("s.std(ddof=0)", "f(x) >= 0"), ("(1 / s).mean()", "0 < f(x) <= 1.001")],
)
def test_a_pandas_series_rounds_as_an_array_does(tmp_path, body, relation):
    pytest.importorskip("pandas")
    code = f"import pandas as pd; s = pd.Series(x); {body}"
    assert "elements" in proof(tmp_path, code, f"for x in [1, 9]^n, {relation}").sketch


@pytest.mark.parametrize(
    "body",
    [
        "s.sum() - x.sum()",
        "s.rolling(1).mean().iloc[-1] - x[-1]",
        "s.rolling(1).sum().min() - x.min()",
        "s.groupby(s > 0).sum().sum() - x.sum()",
    ],
)
def test_what_pandas_adds_up_its_own_way_is_not_proven(tmp_path, body):
    pytest.importorskip("pandas")
    code = f"import pandas as pd; s = pd.Series(x); {body}"
    with pytest.raises(Declined):
        proof(tmp_path, code, f"for x in [1, 9]^3, {ZERO}", tolerance=0)
