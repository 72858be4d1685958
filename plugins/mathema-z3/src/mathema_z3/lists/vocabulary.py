"""The terms of a frame's code and of the claim, from which guesses are made."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

from mathema import ir
from mathema.ir import Node, apply

from .. import budgets
from .frames import Frame
from .terms import (
    LIST_TYPES,
    ONE,
    REPEATS,
    ZERO,
    has_repeat,
    is_loose,
    linear,
    outside_repeats,
    plus,
    replaced,
    slope,
    tidy,
)

_WHOLE = ("var", "get", "list.size")
HOLE = {"int": ir.var("element#int", "int"), "real": ir.var("element#real", "real")}


class Vocabulary:
    """What a guess may speak of. `results` are a recursion's, if the guess is about them."""

    def __init__(self, frame: Frame, claim: Node, results: Sequence[Node] = ()) -> None:
        self.frame, self.claim, self.results = frame, claim, results
        roots = [*frame.body, *frame.start.values.values(), frame.when]
        self._code = list(ir.postorder(roots, lambda n: n.op not in REPEATS or frame.varies(n)))
        self._claim = list(outside_repeats([claim]))
        own = [*frame.variables, *results]
        outer = [v for each in frame.lineage[:-1] for v in each.variables]
        self._visible = {*own, *outer, *frame.binder.free, *claim.free}
        leaves = [each for each in self._code if each.op in ("var", "get") and self._is_plain(each)]
        sizes = [each.args[1] for each in self._claim if each.op in ir.REDUCTIONS]
        sizes = [v for each in sizes if not has_repeat(each) for v in ir.variables(each)]
        inherited = [v for each in frame.lineage[:-1] for v in ir.variables(each.binder)]
        leaves = list(dict.fromkeys([*own, *leaves, *outer, *inherited, *sizes]))
        leaves = [each for each in leaves if not is_loose(each)]
        self._reads = {n.args[0]: n for n in (*self._claim, *self._code) if n.op == "item"}
        self.lists = [each for each in leaves if self._is_list(each)]
        sized = [apply("list.size", each) for each in results if each.type in LIST_TYPES]
        sized += [each for each in self._code if each.op == "list.size" and self._is_plain(each)]
        scalars = [each for each in (*leaves, *sized) if each.type in ("int", "real")]
        places = list(dict.fromkeys(self._places()))[: budgets.MAX_PLACES]
        elements = [each for each in self._code if each.op == "item" and self._is_plain(each)]
        elements = [each for each in elements if not frame.varies(each)]
        self.numbers = list(dict.fromkeys([ZERO, *scalars, *places, *elements]))
        del self.numbers[budgets.MAX_NUMBERS :], self.lists[budgets.MAX_LISTS :]
        self.places = {ZERO, *places, *(each for each in scalars if each.type == "int")}
        quantified = (each for each in self._claim if each.op == "any")
        self.asks_membership = any(len(_items(each.args[0])) > 1 for each in quantified)
        self.in_recursion = not all(each.is_loop for each in frame.lineage)
        sums = [each.args[0] for each in self._claim if each.op == "sum"]
        whole = (each for each in self._claim if each.op == "sum" and self._is_plain(each))
        self.totals = [e for e in whole if not has_repeat(e) and not self._weights(e.args[0])]
        self.weights = list(dict.fromkeys(each for body in sums for each in self._weights(body)))

    def varies(self, node: Node) -> bool:
        """Whether a guess that mentions this says anything new."""
        if self.results:
            return not node.free.isdisjoint(self.results)
        return not node.free.isdisjoint(self.frame.variables)

    def _is_plain(self, node: Node) -> bool:
        """Whether it has a value at the start of a turn that rests on no work of that turn."""
        repeats = (each for each in outside_repeats([node]) if each.op in REPEATS)
        return node.free <= self._visible and not any(map(self.frame.varies, repeats))

    def _is_list(self, node: Node) -> bool:
        is_flat = node in self._reads and len(self._reads[node].args) == 2
        return node.type in LIST_TYPES and (node.type != "seq" or is_flat)

    def read(self, items: Node, place: Node) -> Node:
        """An element of one of the lists."""
        is_int = items.type == "ints" or (items.type == "seq" and self._reads[items].type == "int")
        return ir.item(items, place, type_="int" if is_int else "real")

    def _places(self) -> Iterator[Node]:
        for test in (each for each in ir.conjuncts(self.frame.test) if each.op == "lt"):
            if test.args[1].type == "int" and not _items(test) and self._is_plain(test):
                yield tidy(test.args[1])
        for each in self._code:
            found: Sequence[Node] = ()
            if each.op in ("item", "list.put") or each.op in ir.LISTS:
                found = each.args[1:2]
            elif each.op in ir.COMPARISONS:
                found = each.args
            elif each.op == "loop":
                found = each.args[len(each.binds) + 1 :]
            for term in found:
                while term.op in ("ite", "max"):  # an index from the end, or an empty range
                    term = term.args[term.op == "ite"]
                is_linear = term.type == "int" and all(
                    n is ONE or n.op in _WHOLE for n in linear(term)
                )
                if is_linear and term.free and self._is_plain(term):
                    yield tidy(term)

    def _abstracted(self, node: Node) -> list[Node]:
        """A term of one element as a term of any."""
        surface = ir.postorder([node], lambda each: not each.binds and each.op != "get")
        results = [each for each in surface if each.op == "item" and each.args[0].op == "get"]
        items = results or _items(node)  # a result's element may be a place in another list
        if len(items) != 1:
            return []
        general = replaced(node, {items[0]: HOLE[items[0].type]})
        is_plain = general.free - {*HOLE.values()} <= self._visible and not has_repeat(general)
        return [general] if is_plain else []

    def _weights(self, body: Node) -> list[Node]:
        """What a sum adds for each element, also where its list is made of several."""
        for each in ir.postorder([body], lambda n: not n.binds):
            if each.op == "ite" and not _items(each.args[0]) and _items(each):
                return [
                    w for side in each.args[1:] for w in self._weights(replaced(body, {each: side}))
                ]
        return self._abstracted(body)

    def conditions(self, index: Node, lists: Sequence[Node]) -> Iterator[Node]:
        """Conditions on the place `index`, from the tests and the stores that are written."""
        found: dict[Node, None] = {}
        tests = [each.args[0] for each in self._code if each.op == "ite"]
        tests += [each for each in ir.conjuncts(self.frame.test) if _items(each)]
        stated = [each for each in self._claim if each.type == "bool" and not each.binds]
        for general in (g for each in (*tests, *stated) for g in self._abstracted(each)):
            compared = general.args if general.op in ir.COMPARISONS else ()
            if compared and all(each.op == "var" or each is ZERO for each in compared):
                continue  # such comparisons are guessed anyway
            for read in (self.read(items, index) for items in lists):
                if HOLE[read.type] in general.free:
                    found[ir.substitute(general, {HOLE[read.type]: read})] = None
        for counter in self._counters():
            for test in tests:
                if _items(test) and self._only_by(counter, test):
                    found[ir.substitute(test, {counter: index})] = None
            found.update(dict.fromkeys(self._stored(counter, index)))
        yield from list(found)[: budgets.MAX_CONDITIONS]

    def _counters(self) -> list[Node]:
        """The variables that go up by 1 at each turn."""
        steps = self.frame.moves[0].values if self.frame.is_loop else {}
        return [v for v, step in steps.items() if v.type == "int" and tidy(step) is plus(v, 1)]

    def _only_by(self, counter: Node, node: Node) -> bool:
        return self._is_plain(node) and node.free & {*self.frame.variables} <= {counter}

    def _stored(self, counter: Node, index: Node) -> Iterator[Node]:
        """That a place holds what was stored there, read from the lists as they were or are."""
        starts = {v: s for v, s in self.frame.start.values.items() if v.type in LIST_TYPES}
        for store in (each for each in self._code if each.op == "list.put"):
            items, place, value = store.args
            while place.op == "ite":
                place = place.args[1]
            if items in starts and self._is_plain(store):
                line = slope(place, counter)
                sign, rest = line if line and not self.frame.varies(line[1]) else (1, ZERO)
                turn = {counter: tidy(apply("mul", sign, apply("sub", index, rest)))}
                for lists in (starts, {}):
                    yield apply("eq", self.read(items, index), ir.substitute(value, turn | lists))

    def sums(self) -> Iterator[Node]:
        """That a variable is its start and all that was added to it."""
        for counter in self._counters():
            start, index = self.frame.start.values[counter], ir.fresh("int", "i")
            for variable, step in self.frame.moves[0].values.items():
                added = _added(step, variable) if variable.type in ("int", "real") else None
                if added is not None and counter in added.free and self._only_by(counter, added):
                    term = ir.substitute(added, {counter: plus(index, start)})
                    total = ir.bind("sum", [index], term, plus(counter, apply("neg", start)))
                    yield apply(
                        "eq", variable, apply("add", self.frame.start.values[variable], total)
                    )
                if step.op == "ite" and step.args[1].op == "list.put" and start is ZERO:
                    yield from self._sums_of_kept(counter, *step.args[:2])
                if step.op == "ite" and step.args[2].op == "list.put" and start is ZERO:
                    otherwise = apply("not", step.args[0])
                    yield from self._sums_of_kept(counter, otherwise, step.args[2])

    def _sums_of_kept(self, counter: Node, test: Node, store: Node) -> Iterator[Node]:
        """That a sum over a list is that over the values which passed its test."""
        (items, length, value), index = store.args, ir.fresh("int", "i")
        hole = HOLE[value.type]
        for weight in (each for each in self.weights if hole in each.free):
            added = apply("ite", test, ir.substitute(weight, {hole: value}), 0)
            if length.op == "var" and self._only_by(counter, added):
                held = ir.substitute(weight, {hole: self.read(items, index)})
                passed = ir.bind("sum", [index], ir.substitute(added, {counter: index}), counter)
                yield apply("eq", ir.bind("sum", [index], held, length), passed)

    def guards(self) -> Iterator[Node]:
        """Tests of a flag, or of a mark such as -1 for "not found"."""
        own = self.results[:1] or self.frame.variables
        for variable in own:
            start = self.frame.start.values.get(variable, ir.const(-1))
            is_marked = variable.type == "int" and start.op == "const" and start.data < 0
            is_marked |= variable.data.startswith("form#")
            if variable.type == "bool" or is_marked:
                test = apply("eq", variable, start) if is_marked else variable
                yield from (test, apply("not", test))

    def ranks(self) -> Iterator[Node]:
        """Ints that may fall at each turn or call."""
        tests = [each.guard for each in self.frame.moves]
        compared = [n for n in outside_repeats(tests) if n.op in ir.COMPARISONS and not _items(n)]
        pairs = [each.args for each in compared if all(a.type == "int" for a in each.args)]
        pairs += permutations([ZERO, *(v for v in self.frame.variables if v.type == "int")], 2)
        gaps = [tidy(apply("sub", *ends)) for pair in pairs for ends in (pair[::-1], pair)]
        gaps = [each for each in dict.fromkeys(gaps) if self.varies(each) and self._is_plain(each)]
        yield from gaps
        yield from (plus(a, b) for a, b in combinations(gaps[: budgets.MAX_PLACES], 2))


def _items(node: Node) -> list[Node]:
    surface = ir.postorder([node], lambda each: not each.binds and each.op != "item")
    return [each for each in surface if each.op == "item"]


def _added(step: Node, variable: Node) -> Node | None:
    if step is variable:
        return ZERO
    if step.op == "add" and variable in step.args:
        return step.args[step.args[0] is variable]
    if step.op != "ite":
        return None
    yes, no = (_added(each, variable) for each in step.args[1:])
    return None if yes is None or no is None else apply("ite", step.args[0], yes, no)
