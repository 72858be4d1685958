"""Lift a library call as an unknown number, of which only its axioms' facts are known."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations, islice, product
from typing import Any

from mathema import ir
from mathema.errors import ClaimError
from mathema.ir import Declined, Node, apply
from mathema.origins import is_project_file
from mathema.plugin import Axiom
from mathema.semantics.lifting import LiftingContext, axioms_for

from .facts import Arguments, Fact, Values

MAX_CALLS, MAX_INSTANCES = 16, 64  # opaque calls in one case, and instances of one fact


@dataclass
class OpaqueCall:
    """A call that the code makes. Where `covered` holds, some fact says that it returns."""

    facts: list[Fact]
    arguments: Arguments
    value: Node
    covered: Node


@dataclass
class Instance:
    """A fact at some values of its variables."""

    fact: Fact
    values: Values
    inside: Node
    stated: Node


class OpaqueContext(LiftingContext):
    """A lifting context in which facts take the place of a library's source."""

    def __init__(self, box: ir.Box, lengths: Sequence[Node] = ()) -> None:
        super().__init__(box, lengths)
        self.calls: dict[Node, OpaqueCall] = {}
        self._values: dict[tuple[int, str, Arguments], Node] = {}

    def describe_call(
        self,
        function: Callable[..., Any],
        args: Sequence[ir.Value],
        kwargs: Mapping[str, ir.Value],
        require: ir.Require,
    ) -> ir.Value:
        defined = super().describe_call(function, args, kwargs, require)
        facts = _facts_about(function) if defined is NotImplemented else []
        if not facts:
            return defined
        try:
            arguments = facts[0].bind(args, kwargs)
        except TypeError as error:
            raise Declined(f"no fact covers this call of `{facts[0].row.callable}`") from error
        if not all(map(self._is_settled, _nodes(arguments))) or len(self.calls) >= MAX_CALLS:
            raise Declined(f"facts about `{facts[0].row.callable}` are not used inside a loop")
        value = self._value(facts[0], arguments)
        covered = ir.disjunction(self._covering(facts, arguments))
        self.calls[value] = OpaqueCall(facts, arguments, value, covered)
        require(covered, ir.Unlifted)
        return value

    def _is_settled(self, argument: Node) -> bool:
        """Whether it has one value for each input. A variable could not follow a loop's state."""
        known = {*self.box, *self.calls}
        plain = not any(n.binds or n.op in ("item", "again") for n in ir.postorder([argument]))
        return plain and argument.free <= known

    def _value(self, fact: Fact, arguments: Arguments) -> Node:
        key = id(fact.function), fact.row.returns, arguments
        if key not in self._values:
            name = fact.row.callable.rpartition(".")[2] + f"_{len(self._values) + 1}"
            self._values[key] = ir.fresh("int" if fact.row.returns == "int" else "real", name)
        return self._values[key]

    def _covering(self, facts: list[Fact], arguments: Arguments) -> Iterator[Node]:
        for fact in facts:
            values = fact.match([arguments] * len(fact.patterns))
            if values is not None:
                inside, _, calls = fact.read(values, partial(self._value, fact))
                if any(made == arguments and call.path is ir.TRUE for made, call in calls):
                    yield inside

    def instances(self) -> Iterator[Instance]:
        """Each fact, at the arguments of the calls that were lifted."""
        for fact in dict.fromkeys(fact for call in self.calls.values() for fact in call.facts):
            made = [call.arguments for call in self.calls.values() if fact in call.facts]
            for calls in islice(product(made, repeat=len(fact.patterns)), MAX_INSTANCES):
                if (values := fact.match(calls)) is not None:
                    inside, stated, _ = fact.read(values, partial(self._value, fact))
                    self.used[fact.row] = None
                    yield Instance(fact, values, _if_defined(values.values(), inside), stated)

    def congruences(self) -> Iterator[Node]:
        """That equal arguments give equal results."""
        known = islice(self._values.items(), 2 * MAX_CALLS)
        for ((*kind, ours), first), ((*other, theirs), second) in combinations(known, 2):
            if kind == other and list(map(_shape, ours)) == list(map(_shape, theirs)):
                pairs = zip(_nodes(ours), _nodes(theirs), strict=True)
                same = ir.conjunction(apply("eq", a, b) for a, b in pairs)
                same = _if_defined(_nodes(ours + theirs), same)
                yield ir.implies(same, apply("eq", first, second))


def _nodes(arguments: Arguments) -> list[Node]:
    return [each for each in arguments if isinstance(each, Node)]


def _shape(argument: Any) -> Any:
    return (argument.type,) if isinstance(argument, Node) else argument


def _if_defined(operands: Any, condition: Node) -> Node:
    """The condition, and false wherever an operand may be undefined, as off a call's path."""
    operations = (each for each in ir.postorder(operands) if each.op in ir.OPS)
    needs = (need for each in operations for need, _ in ir.needs(each.op, *each.args))
    return ir.conjunction([*needs, condition])


def _facts_about(function: Any) -> list[Fact]:
    """Those that agree with the first on the signature and the type of the result."""
    facts = [fact for row in axioms_for(function) if row.fact and (fact := _fact(row, function))]
    kinds = [(each.signature, each.row.returns) for each in facts]
    return [fact for fact, kind in zip(facts, kinds, strict=True) if kind == kinds[0]]


@cache
def _fact(row: Axiom, function: Any) -> Fact | None:
    # A working copy keeps its version while its code changes, and would vouch for itself.
    home = getattr(sys.modules.get(row.callable.partition(".")[0]), "__file__", None)
    code = getattr(function, "__code__", None)
    if is_project_file(home) if home else code and is_project_file(code.co_filename):
        return None
    with suppress(ClaimError, SyntaxError, ValueError):  # `compendium verify` reports it
        return Fact(row, function)
    return None
