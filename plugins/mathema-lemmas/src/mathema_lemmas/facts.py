"""An axiom that states a fact about a library callable, read as a claim about it."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from mathema import ir
from mathema.claims import Term
from mathema.errors import ClaimError
from mathema.ir import Node, apply
from mathema.plugin import Axiom
from mathema.semantics.graph_reader import Call, ClaimUndefined, Excluded, SymbolicReader, symbolic
from mathema.semantics.lifting import signature_of
from mathema.semantics.problem import Problem
from mathema.sources.claim import Claim

Arguments = tuple[Any, ...]  # one for each parameter: a node, a string or None
Values = dict[str, Node]  # for a fact's variables
_UNFIT = {"series", "derivative", "integral", "limit", "raises", "roundoff", "record", "after"}


class Fact:
    """Raises `ClaimError` if the row is not of a kind that a proof can assume.

    A helper's claim comes with the problem that was proven, and with the helper's own signature.
    """

    def __init__(
        self,
        row: Axiom,
        function: Any,
        problem: Problem | None = None,
        signature: inspect.Signature | None = None,
    ) -> None:
        self.row, self.function = row, function
        self.signature = signature_of(row.signature) if signature is None else signature
        if problem is None:
            subject = stand_in(row, function, dict.fromkeys(row.integers, int))
            problem = Problem(subject, Claim(row.fact))
        self.problem = problem
        self.trusts: dict[str, None] = {}  # what the proof of a helper's claim took as given
        self.rows: list[Axiom] = []  # and the axioms that it used
        if unfit := self._unfit():
            raise ClaimError(unfit)
        self.variables = {
            name: ir.var(name, "int" if region.kind == "int" else "real")
            for name, region in problem.regions.items()
        }
        try:
            calls = self.read(self.variables, lambda arguments: ir.fresh())[2]
        except (ir.Declined, TypeError) as error:
            raise ClaimError(f"a fact is about calls on numbers ({error})") from None
        own = set(self.variables.values())
        self.patterns = [  # the calls that say what the variables stand for
            arguments
            for arguments in dict.fromkeys(arguments for arguments, _ in calls)
            if all(not isinstance(a, Node) or a in own or not a.free for a in arguments)
        ]
        for name, variable in self.variables.items():
            if not any(variable in pattern for pattern in self.patterns):
                raise ClaimError(f"`{name}` is never an argument of a call on plain variables")

    def _unfit(self) -> str:
        problem = self.problem
        if self.row.returns not in ("real", "int"):
            return "a fact's callable returns a `real` or an `int`"
        if any(r.shape or r.kind not in ("real", "int") for r in problem.regions.values()):
            return "a fact's variables range over intervals of reals or integers"
        if problem.kinds() & _UNFIT or problem.policy or problem.only_where_defined:
            return "a fact has no sum, calculus, `raises`, `roundoff`, policy or `is_defined`"
        if problem.has_none or problem.has_complex or problem.unserved or problem.partly_drawn:
            return "a fact is about real numbers"
        if problem.codings or any(hasattr(each, "held") for each in problem.domains.values()):
            return "a fact is about Python's own numbers"
        written = (term for each in problem.statement.premises for term in each.walk())
        names_itself = any(t.kind == "name" and t.value in ("f", problem.name) for t in written)
        if problem.lemmas or names_itself or any(_calls(each) for each in problem.premises):
            return "a fact's premises name no call and no other claim"
        if any(each.value is not problem.subject for each in _calls(problem.relation)):
            return "a fact calls only its own function"
        return ""

    def bind(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Arguments:
        """A call's arguments, with the defaults. Raises `TypeError` unless all are scalars."""
        bound = self.signature.bind(*args, **kwargs)
        bound.apply_defaults()
        arguments = tuple(map(symbolic, bound.arguments.values()))
        if not all(each is None or type(each) in (Node, str) for each in arguments):
            raise TypeError("an argument is not a number, a string or None")
        return arguments

    def match(self, calls: Sequence[Arguments]) -> Values | None:
        """The variables' values if each pattern is the call beside it, type for type."""
        values: Values = {}
        for pattern, call in zip(self.patterns, calls, strict=True):
            if len(pattern) != len(call):
                return None
            for wanted, given in zip(pattern, call, strict=True):
                if isinstance(wanted, Node) and wanted.free:
                    if getattr(given, "type", "") != wanted.type:
                        return None
                    values.setdefault(wanted.data, given)
        return values

    def read(
        self, values: Values, result: Callable[[Arguments], Node]
    ) -> tuple[Node, Node, list[tuple[Arguments, Call]]]:
        """That the values lie in the domain; what then holds; and the calls that it speaks of."""
        made: list[Arguments] = []

        def lift(function: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> ir.Lifted:
            made.append(self.bind(args, kwargs))
            return ir.Lifted([(ir.TRUE, result(made[-1]))])

        def holds(term: Term) -> Node:
            truth, failures = reader.capture(lambda: reader.condition(term)(values))
            return ir.conjunction([*(apply("not", each.condition) for each in failures), truth])

        problem, reader, inside = self.problem, SymbolicReader(lift), []
        for name, region in problem.regions.items():
            inside += region.range.conditions(values[name])
            inside += [apply("ne", values[name], symbolic(each)) for each in region.excluded]
        inside += map(holds, (*problem.exact_ends, *problem.premises))
        inside += self._with_values(values, result)
        # Where one of its own terms has no value, a fact says nothing.
        relation = reader.condition(problem.relation, problem.allowances)
        truth, failures = reader.capture(lambda: relation(values))
        stated = ir.disjunction([*(each.condition for each in failures), truth])
        return ir.conjunction(inside), stated, list(zip(made, reader.calls, strict=True))

    def _with_values(self, values: Values, result: Callable[[Arguments], Node]) -> list[Node]:
        """That its terms on the inputs have values. Elsewhere a call was never shown to return."""

        def lift(function: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> ir.Lifted:
            return ir.Lifted([(ir.TRUE, result(self.bind(args, kwargs)))])

        reader = SymbolicReader(lift, ClaimUndefined)
        reader.condition(self.problem.relation, self.problem.allowances)(values)
        return [apply("not", e.condition) for e in reader.failures if isinstance(e, Excluded)]


def stand_in(row: Axiom, function: Any, annotations: Mapping[str, Any]) -> Callable[..., Any]:
    """A callable with its row's signature, since a compiled one may have none."""

    def forward(*args: Any, **kwargs: Any) -> Any:
        return function(*args, **kwargs)

    declared = signature_of(row.signature).parameters.values()
    typed = [each.replace(annotation=annotations.get(each.name, each.empty)) for each in declared]
    vars(forward)["__signature__"] = inspect.Signature(typed)
    forward.__name__ = row.callable.rpartition(".")[2]
    return forward


def _calls(term: Term) -> list[Term]:
    return [each for each in term.walk() if each.kind == "invoke"]
