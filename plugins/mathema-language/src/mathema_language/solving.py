"""Prove goals about lengths and positions: by arithmetic alone, and then with z3's sequences."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import cycle, islice
from string import ascii_lowercase
from typing import Any

from mathema import ir
from mathema.ir import Node, apply
from mathema.plugin import Disproof, Goal, Proof, Session
from mathema_z3.api import Lowering, Solver, Unencodable, general

from . import automata, budgets
from .axioms import axioms, size
from .sequences import Sequences

_SEQUENCES = general(budgets.SEQUENCE_UNITS)
_REWRITES = {f"str.{name}" for name in (*ir.strings.CASES, "sub", "map")}


def prove(goal: Goal, session: Session) -> Proof | None:
    """A model need not be a counterexample, as some operations are unknown. It is only a lead."""
    if not automata.is_plain(goal):
        return None
    goal = goal.assuming(*_growth(goal, session))
    informed = goal.assuming(*axioms(goal.nodes))
    claim = ir.show(goal.conclusion, 80)
    if _by_lengths(informed, session):
        return Proof("lengths", f"`{claim}` follows from what each operation does to a length")
    with suppress(Unencodable):
        if _by_sequences(informed, session):
            return Proof("strings", f"z3 finds that no text breaks `{claim}`")
    return None


def _growth(goal: Goal, session: Session) -> Iterator[Node]:
    """What the automata can show of how a rewrite of characters changes the length."""
    for node in ir.postorder(goal.nodes, lambda each: not each.binds):
        if node.op in _REWRITES:
            if node.op == "str.map":
                image, text = node.args
            else:
                text, image = node.args[0], node.args[-1]
            before, after = size(text), size(node)
            written = [n.data for n in ir.postorder([image]) if n.op == "const" and n.type == "str"]
            most = max(map(len, written), default=1)
            for op, factor in dict.fromkeys([("le", 1), ("ge", 1), ("le", most or 1)]):
                fact = apply(op, after, apply("mul", factor, before))
                if automata.prove(goal.showing(fact), session):
                    yield fact


def _by_lengths(goal: Goal, session: Session) -> bool:
    """Hand the other provers the goal with a new variable for each question about text."""
    unknowns: dict[Node, Node] = {}
    box = dict(goal.box)
    for node in ir.postorder(goal.nodes, lambda each: not each.binds):
        if node.type != "str" and any(arg.type == "str" for arg in node.args):
            unknowns[node] = variable = ir.fresh("int", "n")
            if node.type == "bool":
                box[variable], unknowns[node] = ir.Range(0, 1), apply("eq", variable, 1)
    *assumptions, conclusion = nodes = ir.substitute_all(goal.nodes, unknowns)
    for node in ir.postorder(nodes):  # what guarded an operation may have been lost
        needs = ir.needs(node.op, *node.args) if node.op in ir.OPS else []
        if not all(ir.decide(condition, box) for condition, _ in needs):
            return False
    outcome = session.prove(Goal(conclusion, box).assuming(*assumptions), session.effort // 2)
    if isinstance(outcome, Disproof):
        found = {node: outcome.point.get(v.data) for node, v in unknowns.items() if v.op == "var"}
        _suggest(goal, {v: outcome.point.get(v.data) for v in goal.box} | found, session)
    return isinstance(outcome, Proof)


def _by_sequences(goal: Goal, session: Session) -> bool:
    script = Sequences(Lowering(goal.box))
    for condition in (*goal.assumptions, apply("not", goal.conclusion)):
        script.require(condition)
    answer = Solver(session).solve(script, _SEQUENCES, session.effort) if session.effort else None
    if answer and answer.values is not None:
        _suggest(goal, {n: answer.values.get(name) for n, name in script.inputs.items()}, session)
    return answer is not None and answer.values is None


def _suggest(goal: Goal, model: Mapping[Node, Any], session: Session) -> None:
    """Offer a model's numbers, with text of the lengths that it has."""
    point = {}
    for variable in ir.variables(*goal.nodes):
        value = model.get(size(variable) if variable.type == "str" else variable)
        if value is not None and variable.type != "str":
            point[variable.data] = int(value) if variable.type == "int" else value
        elif value is not None and 0 <= value <= budgets.MAX_LENGTH:
            point[variable.data] = "".join(islice(cycle(ascii_lowercase), int(value)))
    session.suggest(point)
