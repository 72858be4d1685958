"""Whether a claim given for a whole module is meant for one of its functions."""

from __future__ import annotations

from typing import Any

from ..claims import Term
from ..errors import ClaimError
from ..semantics.parameters import Parameter, parameters, region_of
from ..semantics.problem import Problem
from ..semantics.resolver import dotted
from ..sources.builtin_names import requests
from ..sources.claim import Claim

_NUMERIC = ("real", "int", "complex")


def misfit(function: Any, claim: Claim) -> str:
    """Why the claim does not fit the function's signature; nothing if it does."""
    if asked := requests(claim):
        named = {dotted(term).partition(".")[0] for terms in asked.values() for term in terms}
        absent = named - {*(parameters(function) or ())}
        return f"no parameter `{min(absent)}`" if absent else ""
    try:
        problem = Problem(function, claim)
    except ClaimError as error:
        return str(error)
    written = {t.value for t in claim.statement.relation.walk() if t.kind == "name"}
    written |= {b.name.partition(".")[0] for b in (*claim.statement.domains, *claim.statement.lets)}
    has_call = any(term.kind in ("call", "prime") for term in claim.statement.relation.walk())
    for name in problem.regions if has_call and not problem.policy else ():
        if name.partition(".")[0] not in written and name in problem.names:
            return f"the claim does not pass `{name}`"
    for call in problem.terms():
        if call.kind == "invoke" and call.value is problem.subject:
            for slot, arg in zip(call.value.slots(call), call.args, strict=True):
                if _clashes(problem, problem.parameters.get(str(slot)), arg):
                    return f"`{slot}` takes another kind of value"
    return ""


def _clashes(problem: Problem, parameter: Parameter | None, arg: Term) -> bool:
    given = problem.regions.get(arg.value) if arg.kind == "name" else None
    if given is None or parameter is None or parameter.annotation is None or given.kind == "set":
        return False
    expected = region_of(parameter.name, parameter.annotation)
    if expected is None or bool(expected.shape) != bool(given.shape):
        return True
    both_numeric = given.kind in _NUMERIC and expected.kind in _NUMERIC
    return (
        (given.kind, expected.kind) == ("real", "int")
        if both_numeric
        else given.kind != expected.kind
    )
