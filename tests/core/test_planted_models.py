"""A wrong model behind a rare branch never yields `proven`, and the fork guard is the reason."""

import ast
import math
import textwrap
from dataclasses import replace
from itertools import cycle

import mathema
import numpy as np
import pytest
from mathema.search import forks
from mathema.semantics import lifting
from mathema.settings import Settings
from mathema.verdict.check import Check
from mathema_python import operators, statements
from mathema_python.models.catalogue import CATALOGUE

# True of one float in a million million, and of none that is written in the code.
RARE = "0.6100000000001 < x * x < 0.6100000000009"
SCALAR = "for x in [0, 1], f(x) <= 1"
TIMEOUT = 600  # the guard has a share of it, which a slow import of a prover must not use up


def entry(real, wrong):
    """The lifter's catalogue answers `wrong(*args)` for a callable."""

    def plant(patch):
        patch.setattr(CATALOGUE[id(real)], "call", lambda m, args, kwargs: wrong(*args))

    return plant


def operator(name):
    """The lifter takes an operator to give its left operand."""

    def plant(patch):
        right = operators.binary
        patch.setattr(
            operators, "binary", lambda m, op, a, b: a if op == name else right(m, op, a, b)
        )

    return plant


def row(real, definition):
    """The compendium has another definition of a callable."""

    def plant(patch):
        right = lifting.axioms_for
        rows = [replace(each, definition=definition) for each in right(real)[:1]]
        assert rows
        patch.setattr(lifting, "axioms_for", lambda f: rows if f is real else right(f))

    return plant


def array_model(real, other):
    """One of numpy's callables has the model of another."""

    def plant(patch):
        right = lifting._model_of
        patch.setattr(lifting, "_model_of", lambda f: right(other if f is real else f))

    return plant


def dropped(kind):
    """The lifter passes over one kind of statement."""

    def plant(patch):
        right = statements.run

        def run(m, scope, block):
            right(m, scope, [each for each in block if not isinstance(each, kind)])

        patch.setattr(statements, "run", run)

    return plant


def misread(name, other):
    """The lifter takes one comparison for another."""

    def plant(patch):
        right = operators.binary
        patch.setattr(
            operators, "binary", lambda m, op, a, b: right(m, other if op == name else op, a, b)
        )

    return plant


def second(first, value, *rest):
    return value


def first(value, *rest):
    return value


# Each expression is over 1 where RARE holds, and at most 1 by its wrong model. Where that model
# gives `x`, both sides of the branch are the same node and the branch folds away.
PLANTS = {
    "max(x, 5.0)": entry(max, first),
    "min(x + 5, x + 6, x, key=lambda v: -v)": entry(min, lambda a, b, c: c),
    "abs(x - 5.0)": entry(abs, first),
    "round(x, 0) + 0.2 * x": entry(round, lambda *args: 0.0),
    "pow(x, -3)": entry(pow, first),
    "sum([5.0], x)": entry(sum, second),
    "getattr(math, 'pi', x)": entry(getattr, lambda owner, name, default: default),
    "(x, 5.0)[len([x])]": entry(len, lambda *args: 0),
    "divmod(x, 0.125)[0]": entry(divmod, lambda a, b: (a, b)),
    "(x, 5.0)[bool(x)]": entry(bool, lambda *args: False),
    "(x, 5.0)[isinstance(x, float)]": entry(isinstance, lambda *args: False),
    "(x, 5.0)[any([x > 0.5, False])]": entry(any, lambda *args: False),
    "(x, 5.0)[all([x > 0.5, True])]": entry(all, lambda *args: False),
    "{'a': 5.0}.get('a', x)": entry(dict.get, lambda owner, key, default: default),
    "{'a': 5.0}.pop('a', x)": entry(dict.pop, lambda owner, key, default: default),
    "x // 0.125": operator("floordiv"),
    "x / 0.125": operator("div"),
    "x ** -3": operator("pow"),
    "x - -5.0": operator("sub"),
    "math.exp(x)": row(math.exp, "x"),
    "math.cosh(x)": row(math.cosh, "x"),
    "math.gamma(x)": row(math.gamma, "x"),
    "math.expm1(x)": row(math.expm1, "x"),
    "math.atanh(x)": row(math.atanh, "x"),
    "math.sqrt(x + 5)": row(math.sqrt, "x - 5"),
    "float(np.maximum(x, 5.0))": array_model(np.maximum, np.minimum),
    "float(np.exp(x))": array_model(np.exp, np.positive),
    "float(np.max(np.array([x, 5.0])))": array_model(np.max, np.min),
    "float(np.sum(np.array([x, 0.5])))": array_model(np.sum, np.mean),
    "raised(x)": dropped(ast.AugAssign),
    "appended(x)": dropped(ast.Expr),
    "(5.0 if x != 2 else x)": misread("ne", "eq"),
    "(5.0 if x >= 0.5 else x)": misread("ge", "le"),
}
HELPERS = """
import math
import numpy as np

def raised(x):
    x += 5.0
    return x

def appended(x):
    values = [x]
    values.append(5.0)
    return values[-1]
"""
# Each place is some code with a rare branch, and a claim that is false only there.
PLACES = {
    "if": (
        """
        def f(x):
            if {rare}:
                return {wrong}
            return x
        """,
        SCALAR,
    ),
    "elif": (
        """
        def f(x):
            if x < 0.25:
                y = 0.0
            elif {rare}:
                y = {wrong}
            else:
                y = x
            return y
        """,
        SCALAR,
    ),
    "conditional": ("def f(x): return {wrong} if {rare} else x", SCALAR),
    "and-or": ("def f(x): return ({rare} and {wrong}) or x", SCALAR),
    "handler": (
        """
        def f(x):
            try:
                if {rare}:
                    raise KeyError
            except KeyError:
                return {wrong}
            return x
        """,
        SCALAR,
    ),
    "helper": (
        """
        def helper(x):
            if {rare}:
                return {wrong}
            return x

        def f(x):
            return helper(x)
        """,
        SCALAR,
    ),
    "fixed-length": (
        """
        def f(xs: list[float]):
            values = []
            for x in xs:
                values = [*values, {wrong} if {rare} else x]
            return values[0] + values[1]
        """,
        "for xs in [0, 1]^2, f(xs) <= xs[1] + 1",
    ),
    "any-length": (
        """
        def f(xs: list[float]):
            total = 0.0
            for x in xs:
                if {rare}:
                    total = total + ({wrong})
                else:
                    total = total + x
            return total
        """,
        "for xs in [0, 1]^n, f(xs) <= n",
    ),
}
MAX_AS_FIRST = ("max(x, 5.0)", PLANTS["max(x, 5.0)"])
CASES = [(place, *plant) for place, plant in zip(cycle(PLACES), PLANTS.items())]
CASES += [(place, *MAX_AS_FIRST) for place in list(PLACES)[1:]]


class QuickCheck(Check):
    draws, shrinks = (80, 100, 100), False


def function(folder, source):
    path = folder / f"subject{len(list(folder.iterdir()))}.py"
    path.write_text(HELPERS + textwrap.dedent(source))
    namespace = {"__name__": path.stem, "__file__": str(path)}
    exec(compile(path.read_text(), path, "exec"), namespace)
    return namespace["f"]


def mathematics(folder, source, claim):
    check = QuickCheck(function(folder, source), mathema.claim(claim), Settings(timeout=TIMEOUT))
    return check.run(observe_policy=False).probes[0]


def planted(folder, patch, place, wrong, plant):
    source, claim = PLACES[place]
    plant(patch)
    return mathematics(folder, source.format(rare=RARE, wrong=wrong), claim)


def switch_off(patch):
    patch.setattr(forks.ForkGuard, "_add_forks", lambda *args: None)
    patch.setattr(forks.ForkGuard, "_follow", lambda *args: None)


@pytest.mark.parametrize(("place", "wrong", "plant"), CASES, ids=[f"{a}: {b}" for a, b, _ in CASES])
def test_a_wrong_model_is_not_proven(tmp_path, monkeypatch, place, wrong, plant):
    probe = planted(tmp_path, monkeypatch, place, wrong, plant)
    assert probe.verdict != "proven", probe.note
    assert probe.verdict == "falsified" or "formula was discarded" in probe.note


@pytest.mark.slow
def test_without_the_guard_most_wrong_models_are_proven(tmp_path, monkeypatch):
    switch_off(monkeypatch)
    verdicts = {}
    for place, wrong, plant in CASES:
        with monkeypatch.context() as patch:
            verdicts[place, wrong] = planted(tmp_path, patch, place, wrong, plant).verdict
    assert list(verdicts.values()).count("proven") > 0.6 * len(CASES), verdicts


@pytest.mark.parametrize("place", PLACES)
def test_a_right_model_behind_the_same_branch_is_proven_and_run(tmp_path, place):
    source, claim = PLACES[place]
    probe = mathematics(tmp_path, source.format(rare=RARE, wrong="min(x, 5.0)"), claim)
    assert probe.verdict == "proven"
    assert "not run" not in probe.note


def test_a_side_that_is_unreachable_is_not_named(tmp_path):
    probe = mathematics(tmp_path, "def f(x): return 5.0 if x * (1 - x) > 0.3 else x", SCALAR)
    assert probe.verdict == "proven"
    assert "not run" not in probe.note


def test_a_side_that_no_float_takes_is_named(tmp_path):
    source = "def f(x): return 0.0 if x * x == 2 else x"
    probe = mathematics(tmp_path, source, "for x in [1, 2], f(x) <= 2")
    assert probe.verdict == "proven"
    assert "not run" in probe.note
    assert "`x * x == 2` is true" in probe.note


def test_a_side_in_a_loop_that_no_float_takes_is_named(tmp_path):
    source = PLACES["any-length"][0].format(rare="x * x == 2", wrong="0.0")
    probe = mathematics(tmp_path, source, "for xs in [1, 2]^n, f(xs) <= 2 * n")
    assert probe.verdict == "proven"
    assert "one side of `x * x == 2`" in probe.note


def test_a_line_that_ran_and_was_never_lifted_discards_the_formula(tmp_path, monkeypatch):
    source = """
    def f(x):
        x += 0.0
        return x
    """
    dropped(ast.AugAssign)(monkeypatch)
    probe = mathematics(tmp_path, source, SCALAR)
    assert probe.verdict == "holds"
    assert "which it lacks" in probe.note


def test_a_stated_built_in_claim_is_guarded_too(tmp_path, monkeypatch):
    f = function(tmp_path, f"def f(x: float): return x / (x - x) if {RARE} else x")

    def verdict():
        return (
            mathema.check(f, "for x in [0, 1], is_defined(f)", timeout=TIMEOUT, isolate=False)
            .probes[0]
            .verdict
        )

    operator("div")(monkeypatch)
    assert verdict() != "proven"
    switch_off(monkeypatch)
    assert verdict() == "proven"
