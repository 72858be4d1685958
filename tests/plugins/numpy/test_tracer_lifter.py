import inspect

import mathema
import numpy as np
import pytest
from mathema import ir
from mathema.semantics.lifting import LiftingContext
from mathema_numpy.tracer.lifter import lift

stats = pytest.importorskip("scipy.stats")
XS = [ir.var(name) for name in "xyz"]
CALLS = np.zeros(1)


def lifted(function, low=1):
    context = LiftingContext(dict.fromkeys(XS, ir.Range(low, 10)))
    return lift(function, [ir.Vector.of(XS, np.ndarray)], {}, context)


def geometric(v: np.ndarray):
    return stats.gmean(v)


def needle(v: np.ndarray):
    return -1.0 if v[0] * v[0] == 2 else stats.gmean(v)


def counting(v):
    CALLS[0] += 1
    return stats.gmean(v)


def mathematics(function, claim):
    return mathema.check(function, claims=[claim], isolate=False).probes[0].verdict


@pytest.mark.slow
def test_a_claim_through_a_function_without_an_axiom_is_proven():
    assert mathematics(geometric, "for v in [0.1, 100]^3, f(v) <= mean(v)") == "proven"


@pytest.mark.slow
def test_a_path_that_no_float_takes_still_stops_the_proof():
    assert mathematics(needle, "for v in [1, 2]^2, f(v) > 0") != "proven"


@pytest.mark.parametrize(
    "function",
    [
        np.median,
        lambda v: stats.iqr(v),
        lambda v: v[np.argmax(v)] / v.sum(),
        lambda v: v[v > 4].sum(),
    ],
)
def test_the_graph_is_the_function_wherever_it_says_anything(function):
    result = lifted(function)
    run = ir.float_evaluator([result.returns[0][1], *(each.condition for each in result.failures)])
    for point in np.random.default_rng(0).uniform(1, 10, (30, 3)):
        value, *failures = run(dict(zip("xyz", point.tolist(), strict=True)))
        assert not any(failures)
        assert value == pytest.approx(function(point))


def test_an_undefined_operation_is_a_failure():
    result = lifted(lambda v: np.log(v[0]), low=-1)
    run = ir.float_evaluator([each.condition for each in result.failures])
    assert [any(run({"x": x})) for x in (-0.5, 0.0, 2.0)] == [True, True, False]


@pytest.mark.parametrize(
    "function",
    [
        counting,
        lambda v: v[0] + (np.random.random() < 1e-12),
        lambda v: v[0] if type(v) is np.ndarray else 0.0,
        lambda v: v[0] * np.sqrt(2),
        lambda v: v[0] * 0.3333333333333333,
    ],
)
def test_what_a_run_cannot_vouch_for_is_declined(function):
    with pytest.raises(ir.Declined):
        lifted(function)


def test_a_random_split_is_not_taken_for_a_constant():
    train_test_split = pytest.importorskip("sklearn.model_selection").train_test_split

    def rarely_five(x):
        first = train_test_split(np.arange(20000), train_size=1, test_size=1)[0][0]
        return 5.0 if first == 0 else np.sin(x)

    assert mathematics(rarely_five, "for x in [0, 1], f(x) <= 1") != "proven"
    with pytest.raises(ir.Declined, match="`train_test_split` is not known"):
        lifted(rarely_five)


def under_another_name(v):
    module = np.random
    return v[0] + (module.normal() > 9)


def imported_inside(v):
    from scipy.stats import ortho_group as rotation

    return v[0] + (rotation is None)


@pytest.mark.parametrize(
    ("function", "culprit"),
    [
        (under_another_name, "normal"),
        (imported_inside, "ortho_group"),
        (lambda v: v[0] + (stats.norm(0, 1).rvs() > 9), "rvs"),
        (lambda v: v[0] + (stats.norm.rvs() > 9), "rvs"),
        (lambda v: v[0] + ((np if v[0] > 2 else np.random).power(2, 1) > 9), "power"),
        (lambda v: v[0] + (np.ndarray(1)[0] > 9), "np.ndarray"),
        (lambda v: v[0] + (np.datetime64("now") is None), "np.datetime64"),
        (lambda v: v[0] + np.getbufsize(), "np.getbufsize"),
        (lambda v: v[0] + np.zeros(1).ctypes.data % 7, "(ctypes|data)"),
        (lambda v: v[0] + len((each for each in v).gi_frame.f_globals), "(gi_frame|f_globals)"),
    ],
)
def test_a_callable_is_impure_unless_it_is_listed(function, culprit):
    with pytest.raises(ir.Declined, match=f"{culprit}` is not known"):
        lifted(function)


def test_a_pure_callable_is_known_under_any_name():
    random_time, module = stats.gmean, np

    assert lifted(lambda v: module.linalg.norm(v) + random_time(v) + stats.expon.cdf(v[0])).returns


@pytest.mark.skipif(
    "descending" not in inspect.signature(np.sort).parameters, reason="an option of numpy 2.5"
)
def test_an_option_that_a_definition_does_not_name_is_refused():
    with pytest.raises(ir.Declined, match="`sort` has no formula with this `descending`"):
        lifted(lambda v: np.sort(v, descending=True)[0])


@pytest.mark.parametrize(
    "function",
    [
        lambda v: np.median(v, overwrite_input=True),
        lambda v: np.less(v, 2.5, signature="ff->?").sum(),
        lambda v: np.add(v, -2.0, dtype=bool, casting="unsafe").sum(),
        lambda v: np.floor(v).mean(dtype=int),
        lambda v: (np.outer(v, v + 1).T * 2).ravel("K")[1],
    ],
)
def test_an_option_that_changes_the_result_is_not_ignored(function):
    with pytest.raises(ir.Declined, match="no formula|not traced"):
        lifted(function)


def test_an_array_that_a_routine_may_overwrite_has_no_formula():
    from scipy import linalg

    def solved(v):
        return linalg.solve(np.diag(v), v * 2, overwrite_b=True)[0]

    def read_afterwards(v):
        return linalg.solve(np.diag(v), v, overwrite_b=True)[0] + v[1]

    assert lifted(solved).returns
    with pytest.raises(ir.Declined, match="overwritten|own result"):
        lifted(read_afterwards)
