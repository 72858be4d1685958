"""The claims of the functions that a function calls, as facts once they are proven."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import dataclass, replace
from types import FunctionType
from typing import Any

from mathema import ir
from mathema.api import declared_claims, key_of
from mathema.errors import MathemaError
from mathema.origins import is_project_file
from mathema.plugin import Axiom
from mathema.registry import registry
from mathema.semantics.cases import Case
from mathema.semantics.problem import Problem
from mathema.settings import Settings
from mathema.signatures import signature
from mathema.sources.claim import Claim, named
from mathema.sources.docstrings import declared_in
from mathema.verdict.check import Check

from .facts import Fact

MAX_DEPTH = 6  # of proofs that wait for a helper's
_PYTHONS_OWN = ("builtins", "math", "cmath")
_open: list[Any] = []  # the functions whose proofs are under way, so that none vouches for itself


@dataclass(frozen=True)
class Lemmas:
    """What is proven of one helper."""

    facts: list[Fact]
    may_be_int: bool = False  # though its result has the type `real`
    uses_library: bool = False  # so that its result may be a library's scalar


class _Quick(Check):
    draws, shrinks = (100, 100, 0), False


class Helpers:
    """Proves the claims of each helper once, when a lift first reaches it."""

    def __init__(self, problem: Problem, settings: Settings, deadline: float) -> None:
        self._settings, self._deadline = settings, deadline
        self._subjects = [callee.function for callee in problem.callees.values()]
        self._found: dict[Any, Lemmas] = {}

    def lemmas(self, function: Any) -> Lemmas | None:
        """None if no claim of this function can serve."""
        is_helper = type(function) is FunctionType and len(_open) < MAX_DEPTH
        if not is_helper or any(function is each for each in (*self._subjects, *_open)):
            return None
        if function not in self._found:
            _open.append(self._subjects[0])
            try:
                self._found[function] = self._proven(function)
            finally:
                _open.pop()
        return self._found[function] if self._found[function].facts else None

    def _proven(self, function: FunctionType) -> Lemmas:
        claims, facts, cases = _claims_of(function), [], []
        for claim in claims:
            with suppress(MathemaError, ir.Declined):  # the helper's own check reports it
                row = Axiom(key_of(function), "", fact=claim.text, pack="a helper's proven claim")
                shape = signature(function, follow_wrapped=False)
                fact = Fact(row, function, Problem(function, claim), shape)
                if found := self._cases_of_proof(function, claim, claims):
                    fact.trusts = {c.lifted.assumes: None for each in found for c in each.calls}
                    fact.rows = [row for each in found for row in each.axioms]
                    facts.append(fact)
                    cases += found
        return _typed(facts, cases)

    def _cases_of_proof(self, function: Any, claim: Claim, claims: list[Claim]) -> list[Case]:
        seconds = (self._deadline - time.monotonic()) / 2  # the caller's own proof needs the rest
        if seconds <= 0 or claim.route == "probe":
            return []
        settings = replace(self._settings, timeout=seconds, too_long=())
        siblings = {each.name: each for each in claims}
        check = _Quick(function, replace(claim, route="derive"), settings, siblings)
        is_proven = check.run(observe_policy=False).probes[0].verdict == "proven"
        return check.proofs.over_reals.cases if is_proven else []


def _claims_of(function: FunctionType) -> list[Claim]:
    with suppress(MathemaError, OSError):
        is_ours = is_project_file(function.__code__.co_filename)
        return declared_claims(function) if is_ours else named(declared_in(function))
    return []


def _typed(facts: list[Fact], cases: list[Case]) -> Lemmas:
    """The facts with the type of the result, if the function always gives one kind of number."""
    results = [value for c in cases for call in c.calls for _, value in call.lifted.returns]
    if not results or not all(type(each) in (ir.Node, int, float) for each in results):
        return Lemmas([])
    if any(call.lifted.stands_in for c in cases for call in c.calls):
        return Lemmas([])
    numbers = [ir.node(each) for each in results]
    types = {each.type for each in numbers}
    uses_library = any(
        row.pack not in _PYTHONS_OWN and not row.fact for c in cases for row in c.axioms
    ) or any(call.lifted.computed is None for c in cases for call in c.calls)
    if not types <= {"int", "real"} or (uses_library and "int" in types):  # which may wrap around
        return Lemmas([])
    for fact in facts:
        fact.row = replace(fact.row, returns="int" if types == {"int"} else "real")
    is_float = registry().api("python").is_float
    return Lemmas(facts, "real" in types and not all(map(is_float, numbers)), uses_library)
