"""Lift a pure call as an unknown value, of which only some facts are known."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import combinations, islice, product
from typing import Any

from mathema import ir
from mathema.errors import ClaimError
from mathema.ir import Declined, Node, apply
from mathema.libraries import Foreign, Host, Model
from mathema.origins import is_project_file
from mathema.plugin import Axiom
from mathema.registry import registry
from mathema.semantics.lifting import LiftingContext, axioms_for

from .facts import Arguments, Fact, Values
from .helpers import Helpers

MAX_CALLS, MAX_INSTANCES = 16, 64  # opaque calls in one case, and instances of one fact


@dataclass
class OpaqueCall:
    """A call that the code makes. Where `covered` holds, it is known to return."""

    name: str
    run: Callable[..., Any]  # given a real value for each argument
    arguments: Arguments
    value: Node
    covered: Node = ir.TRUE
    facts: list[Fact] = field(default_factory=list)


@dataclass
class Instance:
    """A fact at some values of its variables."""

    fact: Fact
    values: Values
    inside: Node
    stated: Node


class OpaqueContext(LiftingContext):
    """A lifting context in which facts take the place of source, but for the `followed`."""

    max_lifters = 1  # a tracer knows nothing of facts, and would only repeat its long work

    def __init__(
        self, helpers: Helpers, followed: Collection[Any], box: ir.Box, lengths: Sequence[Node] = ()
    ) -> None:
        super().__init__(box, lengths)
        self.calls: dict[Node, OpaqueCall] = {}
        self.contracts: list[Node] = []
        self.helpers_used: dict[Any, None] = {}
        self._helpers, self._followed = helpers, followed
        self._values: dict[tuple[Any, str, Arguments], Node] = {}
        self._may_be_int: set[int] = set()  # the functions whose real result may be an int

    def describe_call(
        self,
        function: Callable[..., Any],
        args: Sequence[ir.Value],
        kwargs: Mapping[str, ir.Value],
        require: ir.Require,
    ) -> ir.Value:
        defined = super().describe_call(function, args, kwargs, require)
        facts = _facts_about(function) if defined is NotImplemented else []
        return self._by_facts(facts, args, kwargs, require) if facts else defined

    def model_of(self, function: Any) -> Model | None:
        """A function of numpy's kind with facts takes its scalars, and gives one."""
        facts = _facts_about(function)
        own = super().model_of(function)
        if not facts or facts[0].row.pack not in ("numpy", "scipy"):
            return own
        numpy = sys.modules["numpy"]

        def run(host: Host, /, *args: ir.Value, **kwargs: ir.Value) -> ir.Value:
            if own:
                with suppress(Declined):
                    return own(host, *args, **kwargs)
            if kwargs or any(isinstance(a, Foreign) and a.kind is not numpy.float64 for a in args):
                raise Declined(f"no fact covers this call of `{facts[0].row.callable}`")
            numbers = [a.number(host) if isinstance(a, Foreign) else a for a in args]
            value = self._by_facts(facts, list(map(_as_float, numbers)), {}, host.require)
            # A ufunc gives a scalar, and numpy's other functions may give an array of no axes.
            kind = type(function(*[0.5] * len(args)))
            make = self.model_of(numpy.asarray if kind is numpy.ndarray else kind)
            assert make
            return make(host, value)

        return run

    def by_lemmas(
        self,
        function: Any,
        args: Sequence[ir.Value],
        kwargs: Mapping[str, ir.Value],
        require: ir.Require,
    ) -> tuple[Node, bool] | None:
        """A helper's result by its proven claims, and whether it may be a library's scalar."""
        is_free = function not in self._followed and not axioms_for(function)
        lemmas = self._helpers.lemmas(function) if is_free else None
        if lemmas is None:
            return None
        if lemmas.may_be_int:
            self._may_be_int.add(id(function))
        try:
            value = self._by_facts(lemmas.facts, args, kwargs, require)
        except Declined:
            return None
        self.helpers_used[function] = None
        return value, lemmas.uses_library

    def uninterpreted(
        self, name: str, run: Callable[..., Any], operands: Sequence[Node], type_: ir.Type
    ) -> Node | None:
        """The result of a pure function that always returns. Equal names mean equal functions."""
        if not all(map(self._is_settled, operands)) or len(self.calls) >= MAX_CALLS:
            return None
        key = name, type_, tuple(operands)
        if key not in self._values:
            value = self._values[key] = ir.fresh(type_, f"unknown_{len(self._values) + 1}")
            self.calls[value] = OpaqueCall(name, run, tuple(operands), value)
        return self._values[key]

    def bracketed(
        self,
        name: str,
        problem: tuple[Any, ...],
        run: Callable[..., Any],
        variables: Sequence[Node],
        reached: Node,
        contract: Callable[[Node], Node],
    ) -> Node:
        """A root finder's result. Where the call is `reached`, `run` finds it from `variables`."""
        if not all(map(self._is_settled, (*variables, reached))) or len(self.calls) >= MAX_CALLS:
            raise Declined(f"the contract of `{name}` is not used inside a loop")
        key = (name, *problem), "real", tuple(variables)
        value = self._values.setdefault(key, ir.fresh("real", f"root_{len(self._values) + 1}"))
        earlier = self.calls[value].covered if value in self.calls else ir.FALSE
        covered = apply("or", earlier, reached)
        self.calls[value] = OpaqueCall(name, run, tuple(variables), value, covered)
        # The claim's own arguments of the call may have no value where it is not made.
        self.contracts.append(_guarded(contract(value)))
        return value

    def _by_facts(
        self,
        facts: list[Fact],
        args: Sequence[ir.Value],
        kwargs: Mapping[str, ir.Value],
        require: ir.Require,
    ) -> Node:
        first, name = facts[0], facts[0].row.callable
        try:
            arguments = first.bind(args, kwargs)
        except TypeError as error:
            raise Declined(f"no fact covers this call of `{name}`") from error
        if not all(map(self._is_settled, _nodes(arguments))) or len(self.calls) >= MAX_CALLS:
            raise Declined(f"facts about `{name}` are not used inside a loop")
        value = self._value(first, arguments)
        covered = ir.disjunction(self._covering(facts, arguments))
        if covered is ir.FALSE:
            raise Declined(f"no fact covers this call of `{name}`")
        run = partial(_call_by_position, first)
        self.calls[value] = OpaqueCall(name, run, arguments, value, covered, facts)
        require(covered, ir.Unlifted)
        return value

    def _is_settled(self, argument: Node) -> bool:
        """Whether it has one value for each input. A variable could not follow a loop's state."""
        known = {*self.box, *self.calls}
        texts = {each for each in argument.free if each.type == "str" and "#" not in each.data}
        plain = not any(n.binds or n.op in ("item", "again") for n in ir.postorder([argument]))
        return plain and argument.free <= known | texts

    def _value(self, fact: Fact, arguments: Arguments) -> Node:
        key = id(fact.function), fact.row.returns, arguments
        if key not in self._values:
            name = f"result_of_{fact.row.callable.rpartition('.')[2]}_{len(self._values) + 1}"
            if id(fact.function) in self._may_be_int:
                name = f"{registry().api('python').INT_OR_FLOAT}_{name}"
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
                    self.used |= dict.fromkeys([fact.row, *fact.rows])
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


def _as_float(number: ir.Value) -> ir.Value:
    """A special function converts a small int."""
    return float(number) if type(number) is int and abs(number) < 2**53 else number


def _call_by_position(fact: Fact, *arguments: Any) -> Any:
    named: Any = dict(zip(fact.signature.parameters, arguments, strict=True))
    bound = inspect.BoundArguments(fact.signature, named)
    return fact.function(*bound.args, **bound.kwargs)


def _nodes(arguments: Arguments) -> list[Node]:
    return [each for each in arguments if isinstance(each, Node)]


def _shape(argument: Any) -> Any:
    return (argument.type,) if isinstance(argument, Node) else argument


def _guarded(statement: Node) -> Node:
    """A statement that says nothing wherever any of its operations may be undefined."""
    return ir.implies(_if_defined([statement], ir.TRUE), statement)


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
