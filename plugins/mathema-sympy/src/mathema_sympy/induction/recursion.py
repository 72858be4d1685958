"""Put in a recursion's place what holds of every call, by induction on a measure that falls."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from mathema import ir
from mathema.ir import Node, apply, implies

from .. import budgets
from . import invariants, rankings, terms
from .equations import equations
from .samples import Sample
from .scope import ProofScope, Reduced
from .terms import every, iterations, numeric, quoted, surface, unique


class RecursiveDefinition:
    """A recursion taken apart."""

    def __init__(self, binder: Node) -> None:
        self.parameters, (value, ok, self.guard, *self.arguments) = ir.unbind(binder)
        self.body = [value, ok]
        self.calls = [each for each in surface(value, ok) if each.op == "again"]
        hidden = ir.operations(*(each for each in surface(value, ok) if each.binds))
        self.is_plain = "again" not in hidden  # else a call is made from inside a binder

    def at(self, guard: Node, arguments: Sequence[Node]) -> Node:
        """The same function on other arguments."""
        return ir.bind("recursion", self.parameters, *self.body, guard, *arguments)

    def unfolded(self) -> list[Node]:
        """The value and whether it is defined, with the inner calls as recursions of their own."""
        given = dict(zip(self.parameters, self.arguments, strict=True))
        body = ir.substitute_all(self.body, given)

        def visit(each: Node, args: list[Node]) -> Node:
            if each.op == "again":
                return self.at(every(self.guard, args[0]), args[1:])
            return each if each.binds else ir.rebuild(each, args)

        return [ir.fold(each, visit) for each in body]


def _same_function(first: Node, second: Node) -> bool:
    return (first.op, first.binds, first.args[:2]) == (second.op, second.binds, second.args[:2])


def describe(scope: ProofScope, conclusion: Node, binder: Node) -> Iterator[Reduced]:
    """Goals without this recursion that each imply the conclusion, the cheapest first."""
    definition = RecursiveDefinition(binder)
    if not definition.is_plain:
        return
    calls = Calls(scope, conclusion, binder, definition)
    reason = calls.ending()
    if reason is None:
        return
    ending = f"the recursion ends, as {reason} with each call"
    tried = []
    for thorough in (False, True):
        kept = calls.properties(thorough)
        if kept not in tried:
            shown = invariants.shown(each for each in kept if each is not calls.results[1])
            sketch = calls.naming() + ending
            if shown:
                sketch += f". By induction on it, the result r of every call meets {shown}"
            yield calls.finished(kept, sketch)
        tried.append(kept)


class Calls:
    """Any call that a recursion makes."""

    def __init__(
        self, outer: ProofScope, conclusion: Node, binder: Node, definition: RecursiveDefinition
    ):
        self.outer, self.conclusion, self.binder = outer, conclusion, binder
        self.definition, self.scope = definition, outer.assuming(definition.guard)
        self.entry = self.scope
        named, self.first = {}, dict[Node, Node]()
        for place, (parameter, argument) in enumerate(
            zip(definition.parameters, definition.arguments, strict=True), 1
        ):
            if all(call.args[place] is parameter for call in definition.calls):
                named[parameter] = argument
            else:
                named[parameter] = self._declare(f"p{len(self.first)}", parameter.type)
                self.first[named[parameter]] = argument
        self.parameters = list(named.values())
        self.results = [self._declare("r", definition.body[0].type), self._declare("ok", "bool")]
        self.moves: list[tuple[Node, dict[Node, Node]]] = []
        for call in definition.calls:
            guard, *arguments = ir.substitute_all(call.args, named)
            pairs = zip(self.parameters, arguments, strict=True)
            move = {parameter: argument for parameter, argument in pairs if parameter in self.first}
            move.update({each: self._declare("r", each.type) for each in self.results})
            self.moves.append((guard, move))
            for each in surface(*definition.body):
                if each.op in ("get", "halts") and each.args[0] is call:
                    named[each] = move[self.results[each.data]] if each.op == "get" else ir.TRUE
        self.body = ir.substitute_all(definition.body, named)
        samples = [each for sample in self.entry.samples for each in self._trace(sample)]
        self.scope = replace(self.scope, samples=samples)
        self.scope = self.scope.assuming(*self._preconditions())

    def _declare(self, hint: str, type_: ir.Type) -> Node:
        self.scope, variable = self.scope.declare(hint, type_)
        return variable

    def _trace(self, sample: Sample) -> Iterator[Sample]:
        """Some of the calls made on a sample, each with its result and those of its own calls."""
        scope = self.scope
        whole = self.definition.at(ir.TRUE, self.parameters)
        pending = [{p: scope.value(argument, sample) for p, argument in self.first.items()}]

        def run(values: Sample) -> Sample:
            found = scope.value(whole, {**sample, **values}) or (None, None)
            return dict(zip(self.results, found, strict=True))

        for _ in range(budgets.MAX_TRACED_CALLS):
            values = pending.pop()
            now = {**sample, **values, **run(values)}
            for guard, move in self.moves:
                if scope.value(guard, now):
                    pending.append({p: scope.value(move[p], now) for p in self.first})
                    now.update({move[r]: value for r, value in run(pending[-1]).items()})
            yield now
            if not pending or now[self.results[0]] is None:
                return

    def _preconditions(self) -> list[Node]:
        """What is true of the arguments of the first call, and passed on to every other."""
        guesses: list[Node] = []
        for parameter, argument in self.first.items():
            ends = [argument, *invariants.limits(self.entry, argument), *self.first]
            ends += [each for each in self.parameters if each not in self.first]
            guesses += invariants.bounds(self.scope, parameter, ends)
        initial = (each for each in guesses if self.entry.lemma(ir.substitute(each, self.first)))

        def step(kept: list[Node]) -> invariants.Carries:
            moves = self._made(self.scope.assuming(*kept))
            return lambda each: all(s.lemma(ir.substitute(each, move)) for s, move in moves)

        return invariants.inductive(initial, step)

    def _made(self, scope: ProofScope) -> list[tuple[ProofScope, dict[Node, Node]]]:
        return [(scope.assuming(guard).thinned(), move) for guard, move in self.moves]

    def ending(self) -> str | None:
        """Why the recursion ends."""
        guards = [guard for guard, _ in self.moves]
        allowed = self.first.keys() | self.outer.box.keys()
        tests = [each for each in surface(*guards) if each.type == "bool" and each.free <= allowed]
        return rankings.ending(tests, list(self.first), self._made(self.scope), allowed)

    def properties(self, thorough: bool) -> list[Node]:
        """What is true of a call's result if it is true of those of the calls that it makes."""
        scope, computed = self.scope, dict(zip(self.results, self.body, strict=True))
        guesses = filter(scope.plausible, map(scope.simplify, self._guesses(thorough)))

        def step(kept: list[Node]) -> invariants.Carries:
            known = [implies(g, ir.substitute(every(*kept), move)) for g, move in self.moves]
            inside = scope.assuming(*known).thinned()
            return lambda each: bool(inside.lemma(ir.substitute(each, computed)))

        about = (each for each in guesses if not each.free.isdisjoint(self.results))
        return invariants.inductive(about, step)

    def _guesses(self, thorough: bool) -> Iterator[Node]:
        result, ok = self.results
        yield ok
        gets = {ir.get(self.binder, place): each for place, each in enumerate(self.results)}
        claim = self.entry.put(self.conclusion, {**gets, apply("halts", self.binder): ir.TRUE})
        moved = {}
        for parameter, argument in self.first.items():
            for each in ir.variables(argument)[:1] if numeric(argument) else ():
                line = terms.linear(argument, each)
                if line and line[0] == 1 and each.type == parameter.type:
                    moved[each] = apply("sub", parameter, line[1])
        general = ir.substitute(claim, moved)
        if not any(_same_function(each, self.binder) for each in iterations(claim)):
            yield from (general, claim)
            for carried in (p for p, start in self.first.items() if numeric(p) and not start.free):
                yield from self._carrying(general, carried)
        for _, move in self.moves if result.type == "int" else ():
            for pair in invariants.euclidean({p: move[p] for p in self.first}):
                yield apply("eq", result, apply("gcd", *pair))
        yield from invariants.bounds(self.scope, result, self.parameters if thorough else [])
        if thorough:
            sides = [side for _, *pair in terms.comparisons(claim) for side in pair]
            yield from invariants.bounds(self.scope, result, [s for s in sides if not s.free])
            atoms = [*self.parameters, result]
            yield from equations(self.scope, atoms)
            for op, left, right in terms.comparisons(general):
                positive = every(*(apply("gt", p, 0) for p in self.first if numeric(p)))
                yield implies(positive, apply(op, left, right))
            for parameter in filter(numeric, self.first) if numeric(result) else ():
                for bound in (apply("ge", result, 1), apply("le", result, parameter)):
                    yield implies(apply("gt", parameter, 0), bound)

    def _carrying(self, claim: Node, carried: Node) -> Iterator[Node]:
        """The claim of a call that is handed an accumulator."""
        result = self.results[0]
        found = terms.comparison(claim)
        if found and result in found[1:]:
            for op in ("add", "mul"):
                sides = [s if s is result else apply(op, carried, s) for s in found[1:]]
                yield apply(found[0], *sides)

    def naming(self) -> str:
        names = [f"{ir.show(p)} for {quoted([argument])}" for p, argument in self.first.items()]
        return f"writing {' and '.join(names)} in any call, "

    def finished(self, kept: Sequence[Node], sketch: str) -> Reduced:
        """The goal about the first call's result."""
        definition, binder, scope = self.definition, self.binder, self.outer
        scope, result = scope.declare("result", self.results[0].type)
        scope, ok = scope.declare("defined", "bool")
        scope, halts = scope.declare("ends", "bool")
        gets = {ir.get(binder, 0): result, ir.get(binder, 1): ok}
        values = [{new: scope.value(get, s) for get, new in gets.items()} for s in scope.samples]
        scope = replace(scope, samples=[s | v for s, v in zip(scope.samples, values, strict=True)])
        given = {**self.first, **dict(zip(self.results, (result, ok), strict=True))}
        known = every(halts, ir.substitute(every(*kept), given), *self._relations())
        scope = scope.assuming(implies(definition.guard, known))
        ended = ir.TRUE if definition.guard is ir.TRUE else halts
        gets[apply("halts", binder)] = ended
        return scope.reduced(self.conclusion, gets, "induction", sketch)

    def _relations(self) -> Iterator[Node]:
        """The definition, once over, tied to the other calls of this function in the claim."""
        binder, definition = self.binder, self.definition
        found = iterations(self.conclusion, *self.outer.assumptions)
        others = [e for e in found if _same_function(e, binder) and e is not binder]
        if not others or all(each not in iterations(self.conclusion) for each in [binder, *others]):
            return
        value = definition.unfolded()[0]
        yield apply("eq", ir.get(binder, 0), value)
        inner = [e for e in iterations(value) if _same_function(e, binder)]
        for call in unique([binder, *inner]):
            for other in others:
                same = [
                    apply("eq", x, y) for x, y in zip(call.args[3:], other.args[3:], strict=True)
                ]
                case = every(call.args[2], other.args[2], *same)
                yield implies(case, apply("eq", ir.get(call, 0), ir.get(other, 0)))
