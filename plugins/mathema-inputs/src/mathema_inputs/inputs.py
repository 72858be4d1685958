"""A claim's domain for a live function, for plugins that generate tests."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from mathema import api
from mathema.claims import Domain, Point, Term
from mathema.errors import ClaimError, MathemaError, did_you_mean
from mathema.registry import registry
from mathema.run.supervisor import Lost, shared_pool
from mathema.sandbox.calling import guard
from mathema.search.trials import Trials
from mathema.semantics.domains import is_empty
from mathema.semantics.problem import Problem, any_call, clauses_of
from mathema.semantics.resolver import passed
from mathema.semantics.value_reader import NoEvidence
from mathema.settings import Settings
from mathema.sources.builtin_names import is_builtin
from mathema.sources.claim import Claim

from .exploring import Visit, explore


class Inputs:
    """`claim` is a claim, the name of a declared one, or clauses alone, such as `for x in [0, 1]`.

    With none, the parameters range over their annotations. Raises `ClaimError` at a mistake.
    """

    def __init__(self, function: Callable[..., Any], claim: Claim | str = "") -> None:
        self._problem, self._only_call = _problem(function, claim)
        if unserved := self._problem.why_unserved():
            raise ClaimError(unserved[1])
        for name, region in self._problem.regions.items():
            if is_empty(region):
                raise ClaimError(f"the domain of `{name}` is empty")
        self._trials = Trials(self._problem, [], 0)
        self._runner = self._trials.runner
        self.domains: Mapping[str, Domain] = self._problem.domains

    def admits(self, point: Point) -> bool:
        """Whether a point lies in the domains and meets the premises, which may call `f` here."""
        if not all(name in point and point[name] in each for name, each in self.domains.items()):
            return False
        sizes = self._problem.sizes(point)
        for name, each in self.domains.items():
            size = next(iter(each.region.shape), None)
            if isinstance(size, str) and len(point[name]) != sizes[size]:
                return False
        if self._problem.only_where_defined:
            return bool(self._trials.endings.admits(point))
        try:
            self.build(point)
        except NoEvidence:  # a constructor refused the fields
            return False
        return not self._runner.shortfall(point)

    def build(self, point: Point) -> dict[str, Any]:
        """New values by name: each vector in its container, and fields joined into their object."""
        problem, built = self._problem, {}
        env = problem.environment(point)
        conversions = {
            _variable(passed(arg)): call.value.conversions.get(slot)
            for call in reversed(list(problem.terms()))
            if call.kind == "invoke"
            for slot, arg in zip(call.value.slots(call), call.args, strict=True)
        }
        for name, domain in self.domains.items():
            head = name.partition(".")[0]
            term = problem.names.get(head)
            key = head if term is not None and term.kind in ("record", "tuple") else name
            if key in built or name in problem.indices:
                continue
            is_whole = term is not None and key != name
            value = (
                self._runner.reader.value(term)(env)
                if term and is_whole
                else domain.build(env[name])
            )
            conversion = conversions.get(key)
            built[key] = conversion.build(value, env) if conversion else value
        return built

    def explore(self) -> list[Visit]:
        """The points that the samplers try, each with a number for every turn that the code takes.

        The function runs in a worker, under the guard on side effects.
        """
        function, claim = self._problem.function, self._problem.claim
        in_worker = guard.importing  # which is loading the very module that asks
        source, (claim,) = api.source_of(function, [claim], isolate=not in_worker)
        work: Any = [source, claim, self._only_call]
        try:
            visits = explore(*work) if in_worker else shared_pool().run(explore, work, Settings())
        except Lost as lost:
            raise MathemaError(f"`{self._problem.name}` {lost.how}; narrow the domain") from None
        return [(self._problem.restored(point), turns) for point, turns in visits]

    def witnesses(self) -> list[Point]:
        """Those stored for any claim of the function, cut down to these variables."""
        stored = registry().service("witnesses")(self._problem.function)
        return [point for point in map(self._problem.restored, stored) if point]


def _variable(term: Term) -> str:
    return str(term.value.variable if term.kind == "record" else term.value)


def _problem(function: Callable[..., Any], claim: Claim | str) -> tuple[Problem, bool]:
    """The problem, and whether its relation is only a stand-in for one call."""
    if isinstance(claim, str) and claim.replace("-", "_").isidentifier():
        declared = {each.name: each for each in api.declared_claims(function)}
        if claim not in declared:
            hint = did_you_mean(claim, declared)
            raise ClaimError(f"`{api.key_of(function)}` declares no claim `{claim}`{hint}")
        claim = declared[claim]
    elif isinstance(claim, str):
        try:
            one_call = api.claim(f"{claim}, f() == 0" if claim.strip() else "f() == 0")
        except ClaimError:  # it has a relation of its own, or a mistake
            claim = api.claim(claim)
        else:
            return Problem(function, one_call), True
    if is_builtin(claim) or claim.statement.relation.kind == "policy":
        return any_call(function, clauses_of(claim)), True
    return Problem(function, claim), False
