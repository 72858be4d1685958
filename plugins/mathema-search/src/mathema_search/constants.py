"""The numbers and strings that a claim and its code name, near which inputs are worth trying."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mathema.ir import postorder
from mathema.plain_data import leaves
from mathema.semantics.cases import Case
from mathema.semantics.problem import Problem
from mathema.semantics.value_reader import ConcreteReader
from mathema.signatures import constants_of


def constants(problem: Problem, cases: Sequence[Case]) -> list[Any]:
    """Each once, the claim's own first."""
    reader = ConcreteReader()
    found = [reader.literal(t) for t in problem.terms() if t.kind in ("number", "string")]
    for each in postorder(cases[0].nodes if cases else []):
        if each.op == "const" and each.type != "bool" and len(found) < 100:
            found.append(
                each.data
                if each.type != "real"
                else float(each.data)
                if abs(each.data) < 1e308
                else 0
            )
    code = getattr(problem.function, "__code__", None)
    written = constants_of(code) if code else ()
    found += [c for c in leaves(written) if c is not getattr(problem.function, "__doc__", None)]
    return list({(type(c), c): c for c in found if type(c) in (int, float, str)}.values())
