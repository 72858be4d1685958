"""Graphs in the words of the claim that they came from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mathema import ClaimError, ir
from mathema.claims import Term
from mathema.ir import Node
from mathema.semantics.cases import Case
from mathema.semantics.problem import Problem

MAX_PREMISE, MAX_ARGUMENT = 80, 30  # characters
MAX_CASES = 8  # of which a sketch quotes the last


def call_names(cases: Sequence[Case]) -> dict[Node, str]:
    """The text of each call in a claim, by the graph of its result."""
    names: dict[Node, str] = {}
    for call in (call for case in cases[-MAX_CASES:] for call in case.calls):
        arguments = [
            _argument(*pair, names) for pair in zip(call.term.args, call.args, strict=False)
        ]
        if len(call.lifted.returns) != 1 or not all(arguments):
            continue
        result = call.lifted.returns[0][1]
        text = f"{call.term.value.name}({', '.join(arguments)})"
        parts = enumerate(result) if isinstance(result, tuple) else ()
        for name, node in [(text, result), *((f"{text}[{at}]", each) for at, each in parts)]:
            if isinstance(node, Node) and node.args:
                names |= {node: name, ir.expand(node, ("library", "float")): name}
    return names


def _argument(term: Term, value: Any, names: dict[Node, str]) -> str:
    """Empty if it has no short text."""
    if term.kind == "keyword":
        given = _argument(term.args[0], value, names)
        return given and f"{term.value}={given}"
    if term.kind == "name":
        return str(term.value)
    if not isinstance(value, Node | int | float):
        return ""
    text = names.get(value, repr(value)) if isinstance(value, Node) else repr(value)
    return text if len(text) <= MAX_ARGUMENT else ""


def premise(problem: Problem, condition: Node) -> str:
    """A condition as text that can follow `assuming` in this claim; empty if there is none."""
    text = ir.show(condition, MAX_PREMISE)
    is_in_counts = any(each.data in problem.codings for each in condition.free)  # of cents or days
    if len(text) > MAX_PREMISE or not condition.free or condition.height or is_in_counts:
        return ""
    try:
        claim = replace(problem.claim, text=f"assuming {text}, {problem.claim.statement.text}")
        has_new_names = Problem(problem.function, claim).regions.keys() != problem.regions.keys()
    except ClaimError:
        return ""
    return "" if has_new_names else text
