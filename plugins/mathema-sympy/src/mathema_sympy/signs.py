"""Prove comparisons by showing that their negation and the assumptions have no solution."""

from __future__ import annotations

from fractions import Fraction

from mathema.ir import FALSE, Environment, Node, apply, decide, operations, show, variables
from mathema.ir.polynomials import fraction
from mathema.plugin import Goal, Proof, Session

from . import budgets
from .cases import is_plain, plain_cases, plain_facts, split, with_branches
from .effort import Outcome, algebraic, disproof
from .facts import comparison
from .systems import SystemSolver


class _Argument:
    """One attempt at a goal, with what it used and the last point that it could not rule out."""

    def __init__(self, goal: Goal, session: Session) -> None:
        self.goal, self.session = goal, session
        self.methods: dict[str, None] = {}
        self.cases = 0
        self.guess: Environment = {}
        self.refuted: Outcome = None

    def shows(self, goal: Goal, lemmas: bool) -> bool:
        return all(self._shows_case(case, lemmas) for case in plain_cases(goal, self.session))

    def _shows_case(self, goal: Goal, lemmas: bool) -> bool:
        for negation in _negations(goal.conclusion):
            facts = plain_facts(goal, self.session, *negation)
            found = SystemSolver(facts.ring, self.session, self.methods).solve(facts.system)
            if found is not None:
                break
        else:
            self.cases += 1
            return True
        if not all(map(is_plain, goal.assumptions)):
            return all(self.shows(case, lemmas) for case in split(goal, self.session))
        values = {facts.ring.atoms[position]: fraction(x) for position, x in found.items()}
        self.guess = {
            each.data: _typed(each, values.get(each, 0))
            for each in variables(*self.goal.nodes)
            if each.type in ("int", "real", "bool")
        }
        if not lemmas:
            return False
        self.refuted = disproof(self.goal, [self.guess], self.session)
        known = facts.lemmas()[: budgets.MAX_LEMMAS]
        if self.refuted or not known:
            return False
        self.methods["the monotonicity and tangents of the functions in it"] = None
        return self.shows(goal.assuming(*known), lemmas=False)


def _typed(variable: Node, value: int | Fraction) -> bool | int | Fraction:
    if variable.type == "bool":
        return bool(value)
    return round(value) if variable.type == "int" else value


def _negations(conclusion: Node) -> list[list[Node]]:
    compared = comparison(conclusion)
    if compared is not None and compared.op == "eq":
        return [[apply(op, *compared.args)] for op in ("lt", "gt")]
    return [[] if conclusion is FALSE else [apply("not", conclusion)]]


def holds(goal: Goal, session: Session) -> bool:
    """Whether a small side condition can be shown here, without asking other provers."""
    if (evident := decide(goal.conclusion, goal.box)) is not None:
        return evident
    periodic = bool(operations(goal.conclusion) & {"sin", "cos", "tan"})  # bounds say too little
    return _Argument(goal, session).shows(with_branches(goal), lemmas=periodic)


@algebraic
def prove(goal: Goal, session: Session) -> Outcome:
    """Split at the branches, and rule out a counterexample in each case."""
    argument = _Argument(goal, session)
    if not argument.shows(with_branches(goal), lemmas=True):
        return argument.refuted
    how = ", ".join(argument.methods) or "exact linear arithmetic"
    where = f" in each of {argument.cases} cases" if argument.cases > 1 else ""
    claim = show(goal.conclusion, 80)
    return Proof("algebra", f"no point in range can break `{claim}`, by {how}{where}")
