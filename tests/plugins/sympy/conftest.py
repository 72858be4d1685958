import mathema
import pytest
from mathema.ir import apply, conjunction
from mathema.plugin import Goal, Proof
from mathema.registry import registry
from mathema.routing import over_the_reals
from mathema.semantics.cases import build_case, fixed_points
from mathema.semantics.problem import Problem
from mathema.testing import prove


def _zero():
    return 0


def _goals(text, function):
    if function is None:  # a claim has to call its function
        text, function = f"{text} and f() == 0", _zero
    problem = Problem(function, mathema.claim(text))
    for fixed in fixed_points(problem):
        model = build_case(problem, fixed).model
        safe = [apply("not", failure.condition) for failure in model.failures]
        conclusion = conjunction([*safe, model.conclusion])
        yield over_the_reals(Goal(conclusion, model.box, model.premises))


@pytest.fixture(scope="session")
def proves():
    """Whether this plugin's provers alone prove a claim, with no search to overrule them."""
    others = [p.name for p in registry().providers("provers") if "mathema_sympy" not in p.target]

    def run(text, function=None, effort=7000):
        outcomes = (prove(goal, effort=effort, skip=others) for goal in _goals(text, function))
        return all(isinstance(outcome, Proof) for outcome in outcomes)

    return run
