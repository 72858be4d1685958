"""The two provers: one tells z3 the whole goal, the other tells it facts about the rest."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import wraps
from typing import Any, TypeVar

from mathema.ir import (
    NOT_VALUES,
    Environment,
    Node,
    Range,
    apply,
    exact_evaluator,
    operations,
    postorder,
    show,
    variables,
)
from mathema.ir.laws import NEAR_A_POINT
from mathema.plugin import Disproof, Goal, Proof, Session

from . import budgets
from .arithmetic import Arithmetic
from .bits import BITWISE, KEPT, Bits
from .facts import facts, near
from .lowering import Lowering, narrowed
from .script import Script, Unencodable, is_input
from .solving import (
    BLASTING,
    CELLS,
    CELLS_AS_WRITTEN,
    GENERAL,
    GENERAL_ON_CURVES,
    Answer,
    Assignment,
    Solver,
    Strategy,
)

S = TypeVar("S", bound=Script)
Attempt = tuple[Script, Strategy]
Prover = Callable[[Goal, Session], Proof | Disproof | None]


def _where_suitable(prover: Prover) -> Prover:
    @wraps(prover)
    def guarded(goal: Goal, session: Session) -> Proof | Disproof | None:
        nodes = list(postorder(goal.nodes))
        if len(nodes) <= budgets.MAX_NODES and not any(node.op in NOT_VALUES for node in nodes):
            with suppress(Unencodable):
                if session.spend(len(nodes) * budgets.PER_NODE):
                    return prover(goal, session)
        return None

    return guarded


@_where_suitable
def decide(goal: Goal, session: Session) -> Proof | Disproof | None:
    """Settle a goal made of polynomials, roots, branches and integer arithmetic."""
    lowering = Lowering(narrowed(goal))
    script = _negation(goal, Arithmetic(lowering))
    attempts = list(_attempts(goal, script)) if script.is_exact else []
    if script.has_integers and (script.is_nonlinear or operations(*goal.nodes) & KEPT):
        with suppress(Unencodable):
            bits = _negation(goal, Bits(Lowering(lowering.box, KEPT)))
            attempts.insert(0 if operations(*goal.nodes) & BITWISE else 2, (bits, BLASTING))
    for used, answer in _answers(attempts, Solver(session)):
        if answer.values is None:
            return _proof(goal, used)
        if used.is_exact:
            return Disproof(_point(goal, used, answer.values))
    return None


@_where_suitable
def prove_from_facts(goal: Goal, session: Session) -> Proof | Disproof | None:
    """Prove a goal from what is known of the terms that z3 has no theory for."""
    lowering, solver = Lowering(narrowed(goal)), Solver(session)
    script = _negation(goal, Arithmetic(lowering))
    if script.is_exact:
        return None
    known: dict[Node, None] = {}
    values: Assignment = {}
    refinements = budgets.MAX_REFINEMENTS if session.effort > budgets.LONG_LOOK else 0
    # The first turn gives the linear facts, the second all, and each later one adds tangents.
    for turn in range(2 + refinements):
        offered = _facts(script, linear=turn == 0) if turn < 2 else _tangents(script, values, turn)
        new = [fact for fact in offered if fact not in known]
        if turn and not new:
            continue
        known.update(dict.fromkeys(new))
        for fact in new:
            script.require(fact)
        for term in _smooth(script):
            script.watch(term.args[0])
        attempts = list(_attempts(goal, script, list(known)))
        if turn >= 2:
            attempts = attempts[:1]
        answers = _answers(attempts, solver, budgets.STEPS_A_TURN)
        answer = next((a for used, a in answers if used is script or a.values is None), None)
        if answer is None and turn:
            return None
        if answer is not None:
            if answer.values is None:
                return _proof(goal, script)
            values, point = answer.values, _point(goal, script, answer.values)
            if _refutes(goal, point):
                return Disproof(point)
            session.suggest(point)
    return None


def _smooth(script: Arithmetic) -> list[Node]:
    return [term for term in script.unknowns if term.op in NEAR_A_POINT and term.free]


def _tangents(script: Arithmetic, values: Assignment, turn: int) -> list[Node]:
    """Facts that pin each function down near where a model took a liberty with it."""
    at = {term: values.get(script.watch(term.args[0]), 0) for term in _smooth(script)}
    found = (fact for term, x in at.items() for fact in near(term, _shortened(x, turn)))
    return [script.lowering(fact) for fact in found]


def _negation(goal: Goal, script: S, known: Sequence[Node] = ()) -> S:
    """Fill a script with the statement that the goal has a counterexample."""
    for condition in (*goal.assumptions, apply("not", goal.conclusion)):
        script.require(script.lowering(condition))
    for fact in known:
        script.require(fact)
    return script


def _facts(script: Arithmetic, linear: bool) -> list[Node]:
    """Lowered facts about a script's unknowns, and about those that the facts bring in."""
    lowering, found = script.lowering, dict[Node, None]()
    terms: list[Node] = []
    for _ in range(budgets.FACT_ROUNDS):
        if terms == script.unknowns:
            break
        terms = list(script.unknowns)
        items = [node for node in script.inputs if node.op == "item"]
        for fact in facts([*terms, *items], lowering, linear):
            found[lowering(fact)] = None
            script.term(lowering(fact))
    return list(found)


def _attempts(goal: Goal, script: Arithmetic, known: Sequence[Node] = ()) -> Iterator[Attempt]:
    """The ways to put a script to z3, the most promising first."""
    if not script.is_nonlinear:
        yield script, GENERAL
    elif not script.has_integers:
        yield from ((script, each) for each in (CELLS, CELLS_AS_WRITTEN, GENERAL_ON_CURVES))
    else:
        yield script, GENERAL
        yield _negation(goal, Arithmetic(script.lowering, relaxed=True), known), CELLS


def _answers(
    attempts: Sequence[Attempt], solver: Solver, longest: float = math.inf
) -> Iterator[tuple[Script, Answer]]:
    """Give each attempt a short turn, then share out the effort that is left."""
    waiting = list(attempts)
    for most in (budgets.FIRST_TURN, longest) if len(attempts) > 1 else (longest,):
        for rivals, attempt in zip(range(len(waiting), 0, -1), list(waiting), strict=True):
            steps = min(most, solver.session.effort / min(rivals, 2))
            if steps >= 1 and (answer := solver.solve(*attempt, steps)):
                waiting.remove(attempt)
                yield attempt[0], answer


def _proof(goal: Goal, script: Script) -> Proof:
    claim = f"z3 finds that no values in range break `{show(goal.conclusion, 80)}`"
    if not isinstance(script, Arithmetic):
        return Proof("bit-vectors", f"{claim}, in words wide enough never to wrap")
    if not script.unknowns:
        return Proof(f"{'integer' if script.has_integers else 'real'} arithmetic", claim)
    names = ", ".join(dict.fromkeys(_name(term) for term in script.unknowns))
    return Proof("known facts", f"{claim}, given the signs, bounds and identities of {names}")


def _name(term: Node) -> str:
    plain = {"item": "the elements", "get": "the loop's result", "ipow": "pow", "mul": "products"}
    return plain.get(term.op, term.op)


def _shortened(value: int | Fraction, turn: int) -> Fraction:
    """A nearby value with few digits, which keep the solver fast; more of them each turn."""
    if not (1e-30 < value < 1e30 or -1e30 < value < -1e-30):
        return Fraction(0)
    unit = Fraction(2) ** (min(math.frexp(value)[1], 2) - 1 - 2 * turn)
    return Fraction(round(value / unit) * unit)


def _point(goal: Goal, script: Script, values: Assignment) -> Environment:
    """A model by variable name. What the solver did not need takes any value in range."""
    box = script.lowering.box

    def value(node: Node, owner: Node) -> Any:
        found = values.get(script.inputs.get(node, ""))
        if found is None:
            found = _inside(box.get(owner, Range()), node.type == "int")
        return {"bool": bool, "int": int}.get(node.type, Fraction)(found)

    every = dict.fromkeys([*variables(*goal.nodes), *box])
    point = {each.data: value(each, each) for each in every if is_input(each)}
    for node in postorder([*goal.nodes, *script.inputs], lambda each: not each.binds):
        if node.op == "item" and is_input(node):
            owner, *indices = node.args
            filler = _inside(box.get(owner, Range()), node.type == "int")
            path = [index.data for index in indices]
            point[owner.data] = _placed(point.get(owner.data), path, value(node, owner), filler)
    return point


def _placed(rows: Any, path: Sequence[int], value: Any, filler: Any) -> Any:
    """Nested lists with `value` at `path`, grown as far as that takes."""
    if not path:
        return value
    rows = list(rows) if isinstance(rows, list) else []
    rows += [_placed(None, path[1:], filler, filler)] * (path[0] + 1 - len(rows))
    rows[path[0]] = _placed(rows[path[0]], path[1:], value, filler)
    return rows


def _inside(span: Range, is_whole: bool) -> int | Fraction:
    ends = [end for end in (span.low, span.high) if not isinstance(end, float)]
    candidates = [0, *(math.floor(end) + step for end in ends for step in (0, 1, -1))]
    if not is_whole and ends:
        candidates.append(Fraction(sum(ends)) / len(ends))
    return next((each for each in candidates if each in span), 0)


def _refutes(goal: Goal, point: Environment) -> bool:
    """Whether a model of the facts is, by luck, a counterexample with the true values too."""
    if any(node.height for node in goal.nodes) or "item" in operations(*goal.nodes):
        return False
    *premises, conclusion = exact_evaluator(goal.nodes, precisions=(192,))(point)
    in_range = all(point.get(v.data) in span for v, span in goal.box.items() if is_input(v))
    return in_range and conclusion is False and all(each is True for each in premises)
