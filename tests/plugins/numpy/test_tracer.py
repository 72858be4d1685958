import json
import math

import mathema
import numpy as np
import pytest
import sympy
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from mathema_numpy.tracer.command import trace as command

A, W = np.array([1.3, 4.1, 2.2, 7.9]), np.array([0.4, 0.1, 0.3, 0.25])
a, w, i = sympy.IndexedBase("a"), sympy.IndexedBase("w"), sympy.Symbol("i", integer=True)


def at(formula, **arrays):
    whole = formula.doit()
    entries = whole.atoms(sympy.Indexed)
    return whole.xreplace({x: sympy.Float(arrays[str(x.base)][x.indices]) for x in entries})


def test_a_median_assumes_an_order():
    trace = mathema.to_sympy(np.median, A)
    assert trace.formula == (a[1] + a[2]) / 2
    assert trace.assumptions == [a[0] <= a[2], a[2] <= a[1], a[1] <= a[3]]
    assert (trace.value, trace.checked) == (np.median(A), 3)
    assert "assuming" in trace.pretty()


def test_a_weighted_rms_is_the_root_of_a_ratio_of_sums():
    trace = mathema.to_sympy(lambda a, w: np.sqrt(np.sum(w * a**2) / w.sum()), A, W)
    top, bottom = sympy.Sum(a[i] ** 2 * w[i], (i, 0, 3)), sympy.Sum(w[i], (i, 0, 3))
    assert (trace.formula, trace.assumptions) == (sympy.sqrt(top / bottom), [])


def test_a_loop_that_fills_an_array_folds():
    def total(a):
        squares, result = np.zeros(len(a)), 0.0
        for k in range(len(a)):
            squares[k] = math.sin(a[k])
        for each in squares:
            result += float(each)
        return result

    assert mathema.to_sympy(total, A).formula == sympy.Sum(sympy.sin(a[i]), (i, 0, 3))


def test_a_long_reduction_is_as_short():
    short, long = (mathema.to_sympy(np.var, np.linspace(1, 2, n)).formula for n in (10, 10_000))
    assert sympy.count_ops(long) == sympy.count_ops(short)


def test_a_write_through_a_view_reaches_its_base():
    def halved(a):
        a[::2] /= 2
        return a[2] + a[1]

    assert mathema.to_sympy(halved, A).formula == a[2] / 2 + a[1]
    assert A[2] == 2.2


def test_a_test_for_nan_assumes_that_the_operation_is_defined():
    trace = mathema.to_sympy(lambda a: 0.0 if np.isnan(np.log(a[0])) else a[1], A)
    assert (trace.formula, trace.assumptions) == (a[1], [a[0] > 0])


def test_python_bools_add_up():
    assert mathema.to_sympy(lambda x: ((x > 0) + (x > 1)) * x, 3.0).formula == 2 * sympy.Symbol("x")


def swallowing(a):
    try:
        return a.astype(int).sum()
    except BaseException:
        return a.sum()


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda a: a.astype(int).sum(), r"astype\(int\d+\).*test_tracer.py:\d+"),
        (lambda a: a.astype(np.float32).sum(), "float32"),
        (swallowing, "astype"),
        (lambda a: np.linalg.eigvalsh(np.outer(a, a))[-1], "eigvalsh"),
        (lambda a: float(str(a[0])), "fresh input"),
        (lambda a: a[0] + np.random.default_rng().random(), "two results"),
    ],
)
def test_what_has_no_faithful_form_is_refused(function, reason):
    originals = np.asarray, np.zeros, math.sqrt
    with pytest.raises(NotImplementedError, match=reason):
        mathema.to_sympy(function, A)
    assert (np.asarray, np.zeros, math.sqrt) == originals
    assert "float" not in globals()


def test_nothing_of_the_data_is_baked_in():
    preprocessing = pytest.importorskip("sklearn.preprocessing")
    formula = mathema.to_sympy(lambda a: preprocessing.scale(a)[2], A).formula
    assert float(at(formula, a=W)) == pytest.approx(preprocessing.scale(W)[2])


def test_a_compiled_solver_gives_its_formula():
    matrix = np.array([[4.0, 1.0], [2.0, 3.0]])
    formula = mathema.to_sympy(lambda a, w: np.linalg.solve(a, w)[0], matrix, W[:2]).formula
    other = np.array([[1.0, 5.0], [-2.0, 0.5]])
    assert float(at(formula, a=other, w=A)) == pytest.approx(np.linalg.solve(other, A[:2])[0])


STEPS = [
    np.sort, np.cumsum, np.tanh, lambda x: x[::-1], lambda x: x - x.mean(), lambda x: x * W,
    lambda x: np.where(x > 2, x, -x), lambda x: np.roll(x, 1) + x,
    lambda x: np.convolve(x, W, "same"), lambda x: x[np.argsort(x * W)],
    lambda x: np.maximum(x, 1.5),
]  # fmt: skip


@settings(derandomize=True, max_examples=12, deadline=None)
@given(st.lists(st.sampled_from(STEPS), max_size=2), st.sampled_from([np.sum, np.median, np.var]))
def test_a_formula_is_right_wherever_its_assumptions_hold(steps, last):
    def program(a):
        for step in steps:
            a = step(a)
        return last(a)

    trace = mathema.to_sympy(program, A)
    for point in (A, A * [1.2, 0.9, 1.1, 1.3], A[::-1] - 3):
        if all(at(each, a=point) for each in trace.assumptions):
            assert float(at(trace.formula, a=point)) == pytest.approx(program(point), abs=1e-9)


def test_explore_finds_each_branch_and_boundary():
    def fee(x):
        return 0.0 if x < 10 else 1.0 if x < 250.5 else math.sqrt(300 - x)

    cases = mathema.explore(fee, 3.0)
    branches = [each for each in cases if each.kind == "branch"]
    assert sorted(int(np.searchsorted([10, 250.5, 300], x.args[0])) for x in branches) == [
        0,
        1,
        2,
        3,
    ]
    assert sum("ValueError" in each.note for each in branches) == 1
    assert {each.args[0] for each in cases if each.kind == "boundary"} == {10, 250.5, 300}


def test_the_command(tmp_path, monkeypatch):
    (tmp_path / "pyproject.toml").write_text("")
    (tmp_path / "traced_norms.py").write_text("def norm(v, p):\n    return (v**p).sum()\n")
    monkeypatch.chdir(tmp_path)
    done = CliRunner().invoke(command, ["traced_norms.norm", "[1, 2, 3]", "p=2", "--format=json"])
    assert json.loads(done.output)["formula"] == "Sum(v[i]**2, (i, 0, 2))"


def test_labels_are_held_fixed_while_weights_vary():
    metrics = pytest.importorskip("sklearn.metrics")
    labels, guesses = np.array([0.0, 1, 1, 0]), np.array([0.0, 1, 0, 1])
    trace = mathema.to_sympy(metrics.accuracy_score, labels, guesses, sample_weight=W)
    assert float(
        at(trace.formula, sample_weight=A, y_true=labels, y_pred=guesses)
    ) == pytest.approx(metrics.accuracy_score(labels, guesses, sample_weight=A))


def test_the_unused_triangle_of_a_factor_has_no_formula():
    linalg = pytest.importorskip("scipy.linalg")
    matrix = np.array([[4.0, 1.0], [1.5, 3.0]])
    assert mathema.to_sympy(lambda a: linalg.cho_solve(linalg.cho_factor(a), W[:2]), matrix).checked
    with pytest.raises(NotImplementedError, match="unused triangle"):
        mathema.to_sympy(lambda a: linalg.cho_factor(a)[0][1, 0], matrix)


def test_a_large_sparse_system_is_solved_by_elimination():
    def solved(a):
        return np.linalg.solve(np.diag(a) + np.eye(8, k=1) + np.eye(8, k=-1), np.ones(8))[0]

    given = np.linspace(3, 5, 8)
    formula = mathema.to_sympy(solved, given).formula
    assert float(at(formula, a=given + 1)) == pytest.approx(solved(given + 1))


def test_a_long_formula_names_its_shared_parts():
    def newton(x):
        root = x
        for _ in range(18):
            root = (root + x / root) / 2
        return root

    trace = mathema.to_sympy(newton, 2e9)
    values = {sympy.Symbol("x"): sympy.Float(3e9)}
    for name, part in trace.definitions.items():
        values[name] = part.xreplace(values)
    assert trace.definitions
    assert float(trace.formula.xreplace(values)) == pytest.approx(newton(3e9))
