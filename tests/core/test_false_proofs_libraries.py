"""False claims about arrays and traced code, which the lifters alone must refuse."""

import importlib.util
import math
import textwrap
import warnings

import mathema
import pytest
from mathema import ir
from mathema.prove.obligations import Obligations
from mathema.search.trials import Trials
from mathema.semantics.cases import build_case, fixed_points
from mathema.semantics.lifting import LiftingContext
from mathema.semantics.problem import Problem

np = pytest.importorskip("numpy")
pd = pytest.importorskip("pandas")
pl = pytest.importorskip("polars")
tracer = pytest.importorskip("mathema_numpy.tracer.lifter")

PRELUDE = """
import functools, random, time
import numpy as np, pandas as pd, polars as pl

last, table, counts = [0.0], {"a": 1.0}, np.zeros(1)

RATE, RATES = 0.5, {"vat": 0.2}

def configure(rate):
    global RATE
    RATE = RATES["vat"] = rate

def helper(): pass
def recorder(): pass
helper.clock, recorder.calls = time.time, []

@np.vectorize
def noisy(v): return 1.0 if random.random() < 1e-12 else 0.0

late = np.frompyfunc(lambda v: float(time.time() < 0), 1, 1)

@functools.wraps(np.sum)
def disguised(v): return float(time.time() < 0)
"""


@pytest.fixture
def define(tmp_path):
    def function(body, parameter="x"):
        path = tmp_path / "subject.py"
        path.write_text(f"{PRELUDE}\ndef f({parameter}):\n{textwrap.indent(body, '    ')}\n")
        spec = importlib.util.spec_from_file_location("subject", path)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module.f

    return function


def is_proven(function, text):
    """Whether the mathematics is proven, with no search."""
    problem = Problem(function, mathema.claim(text))
    try:
        trials = Trials(problem, [build_case(problem, {})], 0)
    except ir.Declined:
        return False
    trials.attempt_near = lambda model, point: None
    trials.attempt = lambda point: None
    return bool(Obligations(problem, trials, [], math.inf, 300).prove("").proof)


def verdicts(function, text):
    probes = mathema.check(function, claims=[text], isolate=False, timeout=300).probes
    return [probe.verdict for probe in probes if probe.line != "policy"]


def trace(function):
    x = ir.var("x")
    return tracer.lift(function, [x], {}, LiftingContext({x: ir.Range(0, 1)}))


@pytest.mark.parametrize(
    "body",
    [
        "while np.pi > 0: pass",
        "def g():\n    while True: yield 1\nreturn np.sin(x), g()",
        "recorder.calls.append(1); return np.sin(x) + (len(recorder.calls) > 10**6)",
        "return np.sin(x) + (helper.clock() < 0)",
        "return np.sin(x) * RATE",
        "return np.sin(x) * RATES['vat']",
        "return np.sin(x) + noisy(1.0)",
        "return np.sin(x) + late(1.0)",
        "return np.sin(x) + disguised(1.0)",
        "class A:\n    k = id(1) < 0\nreturn np.sin(x) + A.k",
        "e = np.empty(2); e[0] = x; return e.sum()",
        "e = np.empty_like(x * np.ones(2)); e[0] = x; return e.sum()",
        "return 1.0 if x > np.float32(0.5) else 0.0",
    ],
)
def test_the_tracer_declines_what_a_run_cannot_stand_for(define, body):
    with pytest.raises(ir.Declined):
        trace(define(body))


CHANGING = "change(last, table, counts)\nreturn np.sin(x)"


@pytest.mark.parametrize("change", ["last[0] = x", "table['b'] = x", "counts[0] += 1"])
def test_the_tracer_leaves_outside_data_as_it_was(define, change):
    function = define(f"def change(last, table, counts): {change}\n{CHANGING}")
    with pytest.raises(ir.Declined, match="outside"):
        trace(function)
    found = function.__globals__
    assert (found["last"], found["table"], found["counts"][0]) == ([0.0], {"a": 1.0}, 0)


def test_a_traced_float_may_not_fit_an_int(define):
    function = define("return np.floor(np.flipud([x])).astype(int)[0] * 1.0")
    assert is_proven(function, "for x in [0, 1e9], f(x) >= 0")
    assert not is_proven(function, "for x in [0, 9.3e18], f(x) >= 0")


def held_against_a_run(function):
    """Why the function is declined, or else whether its graph is what a run gives."""
    problem = Problem(function, mathema.claim("for x in R^n, f(x) <= 1e9"))
    index = next(iter(fixed_points(problem)))  # the default one, for a series
    try:
        trials = Trials(problem, [build_case(problem, index)], 0)
    except ir.Declined as declined:
        return str(declined)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        trials._hold_against_graph(trials.runner.run({**index, "x": [-1.0, 4.0, 0.5, 0.0, 2.5]}))
    return "differs" if trials.disagreement else "agrees"


@pytest.mark.parametrize(
    ("kind", "body", "outcome"),
    [
        ("np.ndarray", "return (sum(x) > 0) + (sum(x) > -1)", "library's scalar"),
        ("np.ndarray", "y = x.copy(); np.float64(y)[0] = 9; return y[0]", "agrees"),
        ("np.ndarray", "return np.diff(x > 0, 2).sum()", "may not hold"),
        ("np.ndarray", "return np.trapezoid(np.abs(x).astype(np.uint8) * 60)", "agrees"),
        ("np.ndarray", "return np.trapezoid(x > 0)", "agrees"),
        ("np.ndarray", "return np.trapezoid(np.full(len(x), 2**62))", "may overflow int64"),
        ("np.ndarray", "return np.outer(x[5:], x[5:]).max(axis=1).sum()", "agrees"),
        ("pd.Series", "return (x - x.head(1)).sum()", "agrees"),
        ("pd.Series", "return (x + pd.Series([1.0])).sum()", "agrees"),
        ("pd.Series", "return x.where(x > 0, x[:1]).sum()", "agrees"),
        ("pd.Series", "return (x[:1] + x.values).sum()", "library refuses"),
        ("pd.Series", "return np.flip(x)[0]", "no model for a `Series`"),
        ("pd.Series", "return (-(x > 0)).sum()", "negates bools"),
        ("pd.Series", "return x.abs().astype('uint8').diff().sum()", "may not hold"),
        (
            "pd.Series",
            "y = x.astype('int8'); y += x.astype(int) * 100; return y.sum()",
            "another dtype or shape",
        ),
        ("pd.Series", "y = x.copy(); y[y > 0] = True; return y.sum()", "change the dtype"),
        ("pd.Series", "return pd.DataFrame({'a': x})[['a', 'a']].shape[1]", "subscript of a frame"),
    ],
)
def test_a_formula_is_what_the_library_computes_or_is_declined(define, kind, body, outcome):
    assert outcome in held_against_a_run(define(body, f"x: {kind}"))


def test_an_empty_result_does_not_discard_a_right_formula(define):
    function = define("return x[1:-1]", "x: np.ndarray")
    assert verdicts(function, "for x in [0, 1]^n, f(x) >= 0")[0] == "proven"


@pytest.mark.parametrize("relation", ["== 5", "~= 5", "> 4", "in [4, 6]"])
def test_an_empty_vector_proves_nothing_about_a_number(define, relation):
    claim = f"for x in [0, 1], f(x) {relation}"
    assert not is_proven(define("return [] if x == 0.123 else 5"), claim)
    expected = "falsified" if "= 5" in relation else "unknown"
    assert verdicts(define("return []"), claim)[0] == expected


def test_a_bound_that_never_meets_an_element_is_unknown(define):
    function = define("return x[len(x) + 1 :]", "x: np.ndarray")
    assert verdicts(function, "for x in [0, 1]^n, f(x) > 7") == ["unknown"] * 2


SMALL, LARGE = "for x in [0, 1]^n", "for x in ([1, 4000000000] subset Z)^n"


@pytest.mark.parametrize(
    ("kind", "body", "claim"),
    [
        (
            "pd.Series",
            "b = x > 0.5; return int(b.sort_values()[0]) - int(b.min())",
            f"{SMALL}, f(x) == 0",
        ),
        (
            "pd.Series",
            "b = x > 0.5; return int(b.nlargest()[0]) - int(b.max())",
            f"{SMALL}, f(x) == 0",
        ),
        ("pd.Series", "return int((x > 0.5).where(x > 0.1, 2).iloc[0])", f"{SMALL}, f(x) <= 1"),
        ("np.ndarray", "return len(x[np.arange(len(x)) >= 5.5])", f"{SMALL}, f(x) != 1"),
        ("np.ndarray", "return len(x[np.arange(len(x)) + 0.5 >= 6])", f"{SMALL}, f(x) != 1"),
        ("pd.Series", "t = x.mask(x < 0); return (t * t).iloc[0]", f"{LARGE}, f(x) >= 0"),
        ("pd.Series", "t = x.clip(2.5); return (t * t).iloc[0]", f"{LARGE}, f(x) >= 0"),
        ("pd.Series", "t = x.shift(len(x) - 1); return (t * t).iloc[-1]", f"{LARGE}, f(x) >= 0"),
        ("np.ndarray", "return np.trapezoid(x, dx=4000000000)", f"{LARGE}, f(x) >= 0"),
    ],
)
def test_what_depends_on_the_values_is_not_learnt_from_one_sample(define, kind, body, claim):
    function = define(body, f"x: {kind}")
    assert verdicts(function, claim)[1] == "falsified"
    assert not is_proven(function, claim)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "body", "relation"),
    [
        ("pl.Series", "return x / 252", "f(x) <= x"),
        ("pd.Series", "return x.rolling(3).std().iloc[-1]", "f(x) >= 0"),
        ("np.ndarray", "return x[np.arange(len(x)) >= 1.5].sum()", "f(x) >= 0"),
    ],
)
def test_a_library_may_round_its_own_way(define, kind, body, relation):
    claim = f"for x in [1, 100]^n, assuming dim(x) >= 3, {relation}"
    assert verdicts(define(body, f"x: {kind}"), claim)[0] == "proven"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "claim"),
    [
        ("return len(np.unique(x))", f"{SMALL}, assuming var(x) > 0, f(x) >= 2"),
        ("return x.max() - x.min()", f"{SMALL}, assuming std(x) > 0, f(x) > 0"),
        (
            "return len(np.unique(x, axis=0))",
            "for x in [-1, 1]^(3, 3), assuming det(x) != 0, f(x) == 3",
        ),
    ],
)
def test_rounding_in_a_premise_raises_no_alarm(define, body, claim):
    assert {*verdicts(define(body, "x: np.ndarray"), claim)} <= {"holds", "proven"}


def test_a_slight_miss_at_a_corner_is_not_blamed_on_the_mathematics(define):
    function = define("return np.linalg.eigvalsh(x.T @ x).min()", "x: np.ndarray")
    assert verdicts(function, "for x in [-1000, 1000]^(3, 3), f(x) >= 0")[0] != "falsified"


UNIT = "for x in [0, 1]^n"
WHOLE = "for x in ([0, 200] subset Z)^n"


@pytest.mark.parametrize(
    ("kind", "body", "domain", "witness"),
    [
        (
            "np.ndarray",
            "return pl.Series(x.astype(np.int32) * 10**7).sum()",
            WHOLE,
            [200, 200],
        ),
        ("pd.Series", "y = np.zeros(len(x)); y += x; return y[-1]", UNIT, [0.5]),
        ("pl.Series", "y = np.zeros(len(x)); y += x; return y[0]", UNIT, [0.5]),
        ("pd.Series", "return np.add(x, 1, out=np.zeros(len(x)))[-1]", UNIT, [0.5]),
        ("np.ndarray", "return np.sum(x, out=np.zeros(2))[0]", UNIT, [0.5]),
        ("np.ndarray", "return np.sort(x, out=x.copy())[0]", UNIT, [0.5]),
        ("np.ndarray", "return np.reciprocal(max(float(x[0]), 2)) - 0.1", UNIT, [0.5]),
        ("np.ndarray", "return np.power(max(float(x[0]), 10), 19)", UNIT, [0.5]),
        (
            "np.ndarray",
            "y = np.zeros_like([max(float(x[0]), 2)]); y[0] = 0.5; return y[0] - 0.5",
            UNIT,
            [0.5],
        ),
        ("np.ndarray", "return pl.Series([max(float(x[0]), 2), 1.5]).sum()", UNIT, [0.5]),
        ("np.ndarray", "a = x[:-1]; return np.dot(a[a > 0.5], x[x > 0.5])", UNIT, [0.1, 0.9]),
        (
            "pd.Series",
            "y = x.copy(); v = y.dropna().to_numpy(); y.iloc[0] = -1.0; return v[0]",
            UNIT,
            [0.5],
        ),
        (
            "np.ndarray",
            "y = x.copy(); c = pl.Series(y).clone(); y[0] = -1; return c[0]",
            UNIT,
            [0.5],
        ),
        ("np.ndarray", "return x[1:][np.array([v > 0.5 for v in x[1:]])].sum()", UNIT, [0.5]),
        ("np.ndarray", "return np.clip(x, 0.5)[0]", UNIT, [0.5]),
        (
            "np.ndarray",
            "y = x + 4 * 10**18; return 5 - abs(np.round(y, -1)[0] - y[0])",
            WHOLE,
            [200],
        ),
        ("np.ndarray", "return np.reshape(x, 1, -1)[0, 0]", UNIT, [0.5]),
        ("np.ndarray", "return np.array([x[0]], copy=False)[0]", UNIT, [0.5]),
        ("np.ndarray", "return np.arange(len(x), dtype=bool).sum()", UNIT, [1.0] * 3),
        ("np.ndarray", "return pd.Series(x, dtype='int8').size", WHOLE, [200]),
        (
            "pd.Series",
            "try: return np.max(x[x > 0.5], 0)\nexcept ValueError: return 0.0",
            UNIT,
            [0.1],
        ),
        (
            "np.ndarray",
            "y = x.copy(); z = np.array(y, copy=1); z[0] = 5; return y[0] - 5",
            UNIT,
            [0.5],
        ),
        (
            "np.ndarray",
            "b = np.zeros((2, 2)); r = b[np.array(0)]; r[0] = 1; return b[0, 0] - 1",
            UNIT,
            [0.5],
        ),
        (
            "pd.Series",
            "return int((x.shift(1) ** [0.0, 1.0]).isna().iloc[0]) - 1",
            "for x in [1, 2]^2",
            [1.5, 1.5],
        ),
        ("pl.Series", "r = np.nanmean(x.shift(1)); return 0.0 if r is None else r", UNIT, [0.5]),
        ("pl.Series", "return np.transpose(x).drop_nulls().len()", UNIT, [0.5]),
        (
            "pd.Series",
            "items = pd.DataFrame({'a': x}).items(); list(items); return len(list(items)) - 1",
            UNIT,
            [0.5],
        ),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_a_model_takes_only_what_the_library_does(define, kind, body, domain, witness):
    function = define(body, f"x: {kind}")
    make = {"np.ndarray": np.array, "pd.Series": pd.Series, "pl.Series": pl.Series}[kind]
    if has_no_negative_result(function, make(witness)):
        pytest.skip("this version of the library has no such trap")
    assert not is_proven(function, f"{domain}, f(x) >= 0")


def has_no_negative_result(function, argument):
    try:
        return function(argument) >= 0
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        return False


# `n` stays an open choice on the one traced path, and is 1 only at this point.
CHOICE = "n = np.where(np.floor(np.flipud(x)[0] * 1e6) ** 2 % 1000003 == 246924, 1.0, 0.0)[()]\n"


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    "body",
    [
        "return np.sum(x * 0, where=np.array([n, 0.0]) < 0.5, initial=1.0) - n - 1",
        "return np.subtract.reduce(np.array([x[0], 2 * n]), initial=1.0)",
        "return 1.0 * np.prod(np.floor(x + 1 + 3040000000 * n).astype(int))",
        "return 1.0 * np.cumsum(np.where(x * 0 + n, np.int8(99), np.int8(0)), dtype=np.int8)[-1]",
        "return ndimage.minimum_filter(x + 1 + 10 * n, 3, mode='constant', cval=5.0)[0] - 10 * n",
        "u = v = pd.Series(x); u -= 5 * n; return v.iloc[0]",
        "return 1 - pd.Series(x + 5).clip(3 * n - 1, 1.0).iloc[0]",
        "return linalg.solve(np.array([[1 - 2 * n, 0.0], [0.0, 1.0]]), x, assume_a='pos')[1]",
        "return 1.0 * np.histogram(x[:1], np.array([0.0, 2.0, 3 - 2 * n]))[0][0]",
        "return signal.sosfilt(np.array([[1.0, 0, 0, 1 + n, 0, 0]]), x)[0]",
        "return 0 * special.loggamma(2 - 3.5 * n)",
    ],
)
def test_a_traced_definition_holds_on_all_of_its_path(define, body):
    pytest.importorskip("scipy")
    function = define(
        f"from scipy import linalg, ndimage, signal, special\n{CHOICE}{body}", "x: np.ndarray"
    )
    assert not has_no_negative_result(function, np.array([0.5, 0.7777775]))
    assert not is_proven(function, "for x in [0, 1]^2, f(x) >= 0")


COUNT = "count = 1\nfor v in x:\n    count += v > 0.5\n"


@pytest.mark.parametrize(
    "body",
    [
        "return (0.0, 1.0)[x.sum() > 0]",
        "return len([0.0] * (x[0] > 0))",
        "return len(range(x[0] > 0))",
        "return (x[0] >= 0) << 70 or -1",
        "return round(x[0] > 0)",
        "return abs(x[0] > 0) + abs(x[0] >= 0) - 1 - (1 if x[0] > 0 else 0)",
        "return ((x[0] > 0) + 1).bit_length()",
        "return (x[0] > 0) + 2**63",
        "return (x[0] > 0) * 2**62 * 2",
        "return 2 ** (62 + (x[0] > 0))",
        "return pow((x[0] > 0) + 1, 2, 7)",
        "return divmod((x > 0).sum(), 1)[0] * 2**62 * 2",
        "return (np.ones(1, np.int8) * ((x[0] > 0) * 100) * -2)[0]",
        "return sum(v > 0.5 for v in x) ** -1 if x[0] > 0.5 else 1",
        "return sum(v > 0.5 for v in np.array([0.75, 1.0])) ** -1",
        f"{COUNT}return count**-1",
        f"{COUNT}return 2**-count",
        f"{COUNT}return count * 2**62",
        "count = 2**63 - 1\nfor v in x:\n    count += v > 0.5\nreturn count",
        "c, r = 1, 0.0\nfor v in [*x, 0.0]:\n    r = c**-1\n    c += x[0] > 0.5\nreturn r",
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_a_numpy_scalar_is_not_taken_for_pythons(define, body):
    function = define(body, "x: np.ndarray")
    if has_no_negative_result(function, np.array([0.75])):
        pytest.skip("this version of the library has no such trap")
    assert not is_proven(function, f"{UNIT}, f(x) >= 0")


@pytest.mark.parametrize(
    ("body", "relation"),
    [
        (f"{COUNT}return count", "f(x) >= 1"),
        (f"{COUNT}return 100 * count - 1", "f(x) >= 99"),
        ("return sum(v > 0.5 for v in x) / len(x)", "f(x) >= 0"),
        ("return x[0] * (x[0] > 0.5) + (x[0] < 0.1) * 3", "f(x) >= 0"),
    ],
)
def test_a_count_of_comparisons_is_still_proven(define, body, relation):
    assert is_proven(define(body, "x: np.ndarray"), f"{UNIT}, {relation}")


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("pd.Series", "return (x > [0.5]).sum()"),
        ("pd.Series", "return (x + np.ones(1)).sum() if len(x) > 9 else (x < np.ones(1)).sum()"),
        ("pd.Series", "return 0.0 if np.isnan(x[x > 2].mean().round()) else 1.0"),
        (
            "np.ndarray",
            "try: x.reshape(-len(x) // len(x), 1)\nexcept ValueError: return 0\nreturn -1",
        ),
    ],
)
def test_a_model_does_not_guess_whether_the_library_raises(define, kind, body):
    function = define(body, f"x: {kind}")
    make = {"np.ndarray": np.array, "pd.Series": pd.Series}[kind]
    assert not has_no_negative_result(function, make([0.25, 0.75]))
    assert not is_proven(function, f"{UNIT}, f(x) >= 0")
