"""Split a goal at its branches, dropping the cases that cannot occur."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from mathema.ir import (
    FALSE,
    TRUE,
    Node,
    apply,
    conjuncts,
    expand,
    postorder,
    show,
    substitute_all,
)
from mathema.ir.polynomials import Intractable
from mathema.plugin import Goal, Proof, Session

from . import budgets
from .effort import Outcome, algebraic, charge
from .facts import Facts, comparison
from .systems import SystemSolver
from .terms import eager

BRANCHING = frozenset(["abs", "min", "max", "trunc", "library"])


def first_test(condition: Node) -> Node:
    """A test with no branch in it that is reached whenever the condition is."""
    while True:
        if condition.op in ("not", "and", "or", "ite"):
            condition = condition.args[0]
            continue
        if condition.op in ("eq", "ne") and condition.args[0].type == "bool":
            operands = [each for each in condition.args if each.op != "const"]
        elif condition.op in ("eq", "ne") or comparison(condition) is not None:
            operands = [each for each in postorder(condition.args, eager) if each.op == "ite"]
        else:
            operands = []
        if not operands:
            return condition
        condition = operands[0]


def is_plain(condition: Node) -> bool:
    """Whether this is one test with no branch in it, or the negation of one."""
    inner = condition.args[0] if condition.op == "not" else condition
    return first_test(inner) is inner


def with_branches(goal: Goal) -> Goal:
    """The same goal with every hidden branch written as an `ite`."""
    done: dict[Node, Node] = {}
    *assumptions, conclusion = (expand(each, BRANCHING, done) for each in goal.nodes)
    return Goal(conclusion, goal.box).assuming(*assumptions)


def plain_facts(goal: Goal, session: Session, *more: Node) -> Facts:
    """The constraints from the assumptions that have no branches."""
    return Facts([*filter(is_plain, goal.assumptions), *more], goal.box, session)


def split(goal: Goal, session: Session) -> Iterator[Goal]:
    """The cases that may occur of the conclusion's first test, or else of an assumption's."""
    nodes = goal.nodes
    place = len(nodes) - 1
    if is_plain(goal.conclusion):
        place = next(i for i, each in enumerate(nodes) if not is_plain(each))
    test = first_test(nodes[place])
    for truth, case in ((TRUE, test), (FALSE, apply("not", test))):
        charge(session, sum(1 for _ in postorder(nodes[place:])) * budgets.PER_NODE_SPLIT)
        *later, conclusion = substitute_all(nodes[place:], {test: truth})
        # The case goes just before the node that reaches it, which keeps the goal well guarded.
        result = Goal(conclusion, goal.box, nodes[:place]).assuming(case, *later)
        if conclusion is not TRUE and FALSE not in result.assumptions:
            facts = plain_facts(result, session)
            solver = SystemSolver(facts.ring, session, {})
            if solver.solve(facts.system, thorough=False) is not None:
                yield result


def plain_cases(goal: Goal, session: Session, depth: int = 0) -> Iterator[Goal]:
    """Goals whose conclusions have no branches, and which together imply this one."""
    if depth > budgets.MAX_CASES_DEEP:
        raise Intractable
    for part in conjuncts(goal.conclusion):
        if is_plain(part):
            yield goal.showing(part)
        else:
            for case in split(goal.showing(part), session):
                yield from plain_cases(case, session, depth + 1)
        goal = goal.assuming(part)  # it may guard the next part


@algebraic
def prove(goal: Goal, session: Session) -> Outcome:
    """Hand each case to the other provers."""
    whole = with_branches(goal)
    if all(map(is_plain, whole.nodes)):
        return None
    cases = split(whole, session) if is_plain(whole.conclusion) else plain_cases(whole, session)
    proofs = []
    for case in cases:
        outcome = session.prove(case)
        if not isinstance(outcome, Proof):
            return outcome
        added = [show(each, 60) for each in case.assumptions if each not in whole.assumptions]
        where = f"where `{' and '.join(added)}`: " if added and outcome.sketch else ""
        proofs.append(replace(outcome, sketch=where + outcome.sketch))
    sketch = f"splitting at each branch leaves {len(proofs)} possible case(s), and it holds in each"
    return Proof("cases", sketch, tuple(proofs))
