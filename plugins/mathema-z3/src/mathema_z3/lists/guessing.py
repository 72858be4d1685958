"""Conditions of a few general forms that hold in every sampled state. None is trusted."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import combinations, combinations_with_replacement, pairwise, permutations, product
from typing import Any

from mathema import ir
from mathema.ir import UNDEFINED, Node, apply

from .samples import Env, Samples
from .terms import ZERO, over, plus
from .vocabulary import HOLE, Vocabulary

Column = tuple[Any, ...]  # a term's value in each state
Span = tuple[Node, Node]
WIDTH = 16  # A set of places in each state is one int, with this many bits for a state.
_HOLDS = {"lt": (0,), "eq": (1,), "gt": (2,), "le": (0, 1), "ge": (1, 2), "ne": (0, 2)}


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


class Guesser:
    """Guesses from the states of one frame in which some guard holds."""

    def __init__(self, words: Vocabulary, samples: Samples, states: list[Env]) -> None:
        self.words, self.samples, self.states = words, samples, states
        self.index, self.other = ir.fresh("int", "i"), ir.fresh("int", "i")
        self.varies = words.varies
        terms = [*words.numbers, *words.lists]
        self.columns = dict(zip(terms, samples.values(words.frame, terms, states), strict=True))
        self.numbers = [n for n in words.numbers if all(map(_is_number, self.columns[n]))]
        self.lists = [n for n in words.lists if all(type(v) is list for v in self.columns[n])]
        self.bases = [n for n in self.numbers if n.type == "int" and self._is_place(n)]

    def _is_place(self, term: Node) -> bool:
        return term in self.words.places and all(-2 <= v < WIDTH - 1 for v in self.columns[term])

    def _distinct(self, terms: Sequence[Node]) -> list[Node]:
        return list({self.columns[each]: each for each in reversed(terms)}.values())[::-1]

    @cached_property
    def places(self) -> list[Node]:
        """The ints that may begin or end a stretch of a list."""
        found = []
        for offset, base in product((0, 1), self.bases):
            found.append(plus(base, offset))
            self.columns[found[-1]] = tuple(each + offset for each in self.columns[base])
        return self._distinct(found)

    @cached_property
    def values(self) -> list[Node]:
        """The terms that an element may be compared with. Some have no value in some states."""
        found = [each for each in self.numbers if each is ZERO or each not in self.bases]
        found += [each for each in self.words.numbers if each.op == "item"]
        for items, base, offset in product(self.lists, self.bases, (0, -1)):
            if self.varies(base) and base.op == "var" and (not offset or self.varies(items)):
                found.append(self.words.read(items, plus(base, offset)))
                self.columns[found[-1]] = tuple(
                    row[i + offset] if 0 <= i + offset < len(row) else UNDEFINED
                    for row, i in zip(self.columns[items], self.columns[base], strict=True)
                )
        return list(dict.fromkeys(found))

    def on_numbers(self) -> Iterator[Node]:
        """Bounds of one number by another, and equal sums of two."""
        ints = [each for each in self.numbers if each.type == "int" and each.op != "item"]
        for a, b in permutations(ints, 2):
            if self.varies(a) or self.varies(b):
                gap = max(x - y for x, y in zip(self.columns[a], self.columns[b], strict=True))
                is_plain = plus(a, apply("neg", b)).op != "const"
                if -2 <= gap <= 1 and is_plain:
                    yield from (
                        apply("le", a, plus(b, g)) for g in dict.fromkeys([gap, max(gap, 0)])
                    )
        plain = self._distinct(
            [each for each in ints if each.op in ("var", "const", "get", "list.size")]
        )
        sums: dict[Column, tuple[Node, int]] = {}
        for a, b in combinations_with_replacement(plain, 2):
            column = [x + y for x, y in zip(self.columns[a], self.columns[b], strict=True)]
            total, shape = apply("add", a, b), tuple(each - column[0] for each in column)
            earlier, first = sums.setdefault(shape, (total, column[0]))
            if earlier is not total and (self.varies(total) or self.varies(earlier)):
                yield apply("eq", plus(total, 0), plus(earlier, column[0] - first))

    def on_lists(self) -> Iterator[Node]:
        """What holds of some element, of each, and of each two."""
        yield from self._on_values()
        for items in self.lists:
            yield from filter(self.varies, self._in_order(items))
        for items in self.lists:
            yield from self._against_lists(items)
        yield from self._from_the_code()
        for items in self.lists:
            yield from self._against_values(items)

    def _on_values(self) -> Iterator[Node]:
        for a, b in combinations(self.values, 2):
            is_state = any(each.op == "var" and self.varies(each) for each in (a, b))
            pairs = list(zip(self.columns[a], self.columns[b], strict=True))
            is_plain = a.type == b.type == "int" and "item" not in (a.op, b.op)
            if (is_state or (self.varies(a) != self.varies(b))) and not is_plain:
                for op in ("eq", "le", "ge"):
                    if all(
                        _is_number(x) and _is_number(y) and ir.COMPARE[op](x, y) for x, y in pairs
                    ):
                        yield apply(op, a, b)
                        break

    @cached_property
    def spans(self) -> dict[Span, int]:
        """The stretches that are seldom backwards and not of one length, the longest first."""
        found: dict[int, Span] = {}
        for low, high in permutations(self.places, 2):
            ends = list(zip(self.columns[low], self.columns[high], strict=True))
            if all(a <= b + 1 for a, b in ends) and len({max(b - a, 0) for a, b in ends}) > 1:
                bits = [max((1 << max(b, 0)) - (1 << max(a, 0)), 0) for a, b in ends]
                found.setdefault(_joined(bits), (low, high))
        return {found[bits]: bits for bits in sorted(found, key=int.bit_count, reverse=True)}

    def _widest(self, holds: int, known: list[int], is_fixed: bool) -> Iterator[Span]:
        """The stretches within `holds` that are in no other, nor in one that is `known`."""
        for span, bits in self.spans.items():
            if bits & holds == bits and not any(bits & each == bits for each in known):
                known.append(bits)
                if not is_fixed or any(map(self.varies, span)):
                    yield span

    def _signs(self, items: Node, other: Callable[[int, int], Any]) -> list[int]:
        """Where an element is less than, equal to and more than `other(state, place)`."""
        signs = [0, 0, 0]
        for state, row in enumerate(self.columns[items]):
            for place, x in enumerate(row[:WIDTH]):
                y = other(state, place)
                if _is_number(y) and _is_number(x):
                    signs[(x >= y) + (x > y)] |= 1 << (state * WIDTH + place)
        self.samples.work += len(self.states) * 4
        return signs

    def _against_values(self, items: Node) -> Iterator[Node]:
        element = self.words.read(items, self.index)
        counts = [each for each in self.bases if each.op == "var" and self.varies(each)]
        for value in [*self.values, *counts] if self.varies(items) else self.values:
            column = self.columns[value]
            signs = self._signs(items, lambda state, _: column[state])  # noqa: B023
            is_fixed = not (self.varies(items) or self.varies(value))
            found: dict[str, list[int]] = {}
            for op, parts in _HOLDS.items():
                # A strict bound may hold only by chance, so the weak one is guessed too.
                stronger = {"le": ["eq"], "ge": ["eq"], "ne": ["lt", "gt"]}.get(op, [])
                found[op] = [bits for each in stronger for bits in found[each]]
                for span in self._widest(sum(signs[p] for p in parts), found[op], is_fixed):
                    yield over("all", self.index, *span, apply(op, element, value))
            if value.op != "item":
                yield from self._somewhere(signs[1], apply("eq", element, value))
            if is_fixed and value.op == "var":
                yield from self._in_window(signs[1], apply("eq", element, value))

    def _in_window(self, holds: int, condition: Node) -> Iterator[Node]:
        """That what is anywhere in a list is in the stretch which a search has narrowed it to."""
        windows = [(s, bits) for s, bits in self.spans.items() if all(map(self.varies, s))]
        for (low, end), whole in self.spans.items():
            if low is ZERO and end.op == "var" and not self.varies(end):
                present = self._states_with(holds & whole)
                for span, bits in reversed(windows):
                    if present and present <= self._states_with(holds & bits):
                        anywhere = over("any", self.index, low, end, condition)
                        yield ir.implies(anywhere, over("any", self.index, *span, condition))
                        break

    def _states_with(self, places: int) -> set[int]:
        return {i for i in range(len(self.states)) if places >> (i * WIDTH) & (1 << WIDTH) - 1}

    def _somewhere(self, holds: int, condition: Node) -> Iterator[Node]:
        for (low, high), bits in reversed(self.spans.items()):
            if low is ZERO and len(self._states_with(bits & holds)) == len(self.states):
                yield over("any", self.index, low, high, condition)
                return

    def _against_lists(self, items: Node) -> Iterator[Node]:
        element = self.words.read(items, self.index)
        moves = [(1, ZERO, each) for each in (0, -1, 1)]
        moves += [
            (-1, each, offset) for each in self.bases for offset in (-1, 0) if each.op == "var"
        ]
        moves += [(1, each, 0) for each in self.bases if each.op == "var"]
        for source in self.lists if self.varies(items) else [items]:
            rows = self.columns[source]
            if source is items and self.varies(items):
                continue
            for sign, base, offset in moves:
                if source is items and (sign > 0 or self.varies(base)):
                    continue

                def other(state: int, place: int) -> Any:
                    at = sign * place + self.columns[base][state] + offset  # noqa: B023
                    return rows[state][at] if 0 <= at < len(rows[state]) else None  # noqa: B023

                signs = self._signs(items, other)
                place = plus(plus(apply("mul", sign, self.index), base), offset)
                read, known = self.words.read(source, place), list[int]()
                for op in ("eq", "le", "ge") if place is self.index else ("eq",):
                    for span in self._widest(sum(signs[p] for p in _HOLDS[op]), known, False):
                        yield over("all", self.index, *span, apply(op, element, read))
            if source is items:
                continue
            if self.words.asks_membership or self.words.in_recursion:
                yield from self._among(items, source)
            if self.words.asks_membership and not self.varies(source):
                yield from self._among(source, items)

    def _among(self, items: Node, source: Node) -> Iterator[Node]:
        """That each element of a stretch is in the first part of another list."""
        same = apply("eq", self.words.read(items, self.index), self.words.read(source, self.other))
        rows, known = self.columns[items], list[int]()
        for end in sorted(self.places, key=lambda each: sum(self.columns[each])):
            parts = list(zip(self.columns[source], self.columns[end], strict=True))
            if all(stop <= len(row) for row, stop in parts):
                firsts = [[*filter(_is_number, row[: max(stop, 0)])] for row, stop in parts]
                found = [
                    [int(_is_number(x) and x in part) for x in row[:WIDTH]]
                    for row, part in zip(rows, firsts, strict=True)
                ]
                for span in self._widest(_joined([_where(row, 1) for row in found]), known, False):
                    yield over("all", self.index, *span, over("any", self.other, ZERO, end, same))

    def _in_order(self, items: Node) -> Iterator[Node]:
        """That a stretch is sorted or has no repeats, or that all before a place are smaller."""
        rows = self.columns[items]
        first, second = (self.words.read(items, each) for each in (self.other, self.index))
        known: dict[str, list[int]] = {}
        for op in ("lt", "gt", "le", "ge", "ne"):
            compare, pair = ir.COMPARE[op], apply(op, first, second)
            known[op] = [*known.get({"le": "lt", "ge": "gt"}.get(op, ""), ())]
            for (low, high), bits in self.spans.items():
                if any(bits & each == bits for each in known[op]):
                    continue
                ends = zip(rows, self.columns[low], self.columns[high], strict=True)
                if all(_pairwise(compare, row, a, b) for row, a, b in ends):
                    known[op].append(bits)
                    ordered = (
                        pair if low is ZERO else ir.implies(apply("le", low, self.other), pair)
                    )
                    inner = over("all", self.other, ZERO, self.index, ordered)
                    yield over("all", self.index, ZERO, high, inner)
        whole = self._whole(items)
        if whole is None or not self.varies(items):
            return
        parts = self._parts(items, (ZERO, whole))
        if not known["ne"] and all(x != y for part in parts for x, y in pairwise(part)):
            differ = ir.implies(
                apply("eq", plus(self.other, 1), self.index), apply("ne", first, second)
            )
            yield over("all", self.index, ZERO, whole, over("all", self.other, ZERO, whole, differ))
        for cut in self.places:
            yield from self._all_before(items, cut, items, (cut, whole))
        for source in (each for each in self.lists if not self.varies(each)):
            known_bits: list[int] = []
            for span, bits in self.spans.items():
                is_rest = self.varies(span[0]) and not self.varies(span[1])
                if is_rest and not any(bits & each == bits for each in known_bits):
                    found = list(self._all_before(items, whole, source, span))
                    known_bits += [bits] * bool(found)
                    yield from found

    def _parts(self, items: Node, span: Span) -> list[list[Any]]:
        ends = zip(self.columns[items], *(self.columns[each] for each in span), strict=True)
        return [row[max(low, 0) : max(high, 0)] for row, low, high in ends]

    def _all_before(self, items: Node, end: Node, source: Node, span: Span) -> Iterator[Node]:
        """That a list's first elements are all smaller, or all larger, than those of a stretch."""
        ends = zip(self.columns[source], self.columns[span[1]], strict=True)
        if any(stop > len(row) for row, stop in ends):
            return
        sides = zip(self._parts(items, (ZERO, end)), self._parts(source, span), strict=True)
        pairs = [pair for side in sides for pair in product(*side) if all(map(_is_number, pair))]
        reads = self.words.read(items, self.other), self.words.read(source, self.index)
        for op in ("le", "ge") if pairs else ():
            if all(ir.COMPARE[op](x, y) for x, y in pairs):
                ordered = ir.implies(apply("le", span[0], self.index), apply(op, *reads))
                inner = over("all", self.other, ZERO, end, ordered)
                yield over("all", self.index, ZERO, span[1], inner)

    def _prefixes(self, items: Node) -> list[Node]:
        """The places up to which a list always has numbers."""
        counts = [
            next((i for i, x in enumerate(row) if not _is_number(x)), len(row))
            for row in self.columns[items]
        ]
        fitting = (
            each
            for each in self.places
            if all(0 <= a <= b for a, b in zip(self.columns[each], counts, strict=True))
        )
        return [each for each in fitting if any(self.columns[each])]

    def _whole(self, items: Node) -> Any:
        return max(self._prefixes(items), key=lambda each: sum(self.columns[each]), default=None)

    def _from_the_code(self) -> Iterator[Node]:
        """Where the tests of the code and the claim hold, and what the code stores."""
        conditions = list(self.words.conditions(self.index, self.lists))
        rows = [ir.bind("list.ints", [self.index], ir.number(c), WIDTH - 2) for c in conditions]
        columns = self.samples.values(self.words.frame, rows, self.states)
        self.samples.work += len(rows) * len(self.states) * WIDTH
        for condition, column in zip(conditions, columns, strict=True):
            for wanted, stated in ((1, condition), (0, apply("not", condition))):
                holds = _joined([_where(row, wanted) for row in column])
                for span in self._widest(holds, [], not self.varies(condition)):
                    yield over("all", self.index, *span, stated)
                if not self.varies(condition):
                    yield from self._somewhere(holds, stated)

    def on_totals(self) -> Iterator[Node]:
        """That a number or a sum over a list equals a sum over another, or over two."""
        yield from self._claimed_totals()
        for weight in self.words.weights:
            rows = [
                ir.bind("list.reals", [self.index], self._weighed(weight, items), WIDTH - 2)
                for items in self.lists
            ]
            weighed = dict(
                zip(
                    self.lists,
                    self.samples.values(self.words.frame, rows, self.states),
                    strict=True,
                )
            )
            totals: dict[tuple[Node, Node], Column] = {}
            for items in self.lists:
                for end in self._prefixes(items):
                    parts = zip(weighed[items], self.columns[end], strict=True)
                    column = [row[:stop] if type(row) is list else [None] for row, stop in parts]
                    if all(_is_number(x) for row in column for x in row):
                        totals[items, end] = tuple(map(sum, column))
            yield from self._equal_totals(weight, totals)

    def _claimed_totals(self) -> Iterator[Node]:
        """That a number is one of the claim's sums, as far as some place."""
        sums = []
        for total, place in product(self.words.totals, filter(self.varies, self.places)):
            (index,), (body, _) = ir.unbind(total)
            sums.append(ir.bind("sum", [index], body, place))
        columns = self.samples.values(self.words.frame, sums, self.states)
        for total, column in zip(sums, columns, strict=True):
            for number in self.numbers if all(map(_is_number, column)) else ():
                if self.varies(number) and self.columns[number] == column:
                    yield apply("eq", number, total)

    def _weighed(self, weight: Node, items: Node) -> Node:
        read = self.words.read(items, self.index)
        return (
            ir.substitute(weight, {HOLE[read.type]: read})
            if HOLE[read.type] in weight.free
            else ZERO
        )

    def _equal_totals(
        self, weight: Node, totals: dict[tuple[Node, Node], Column]
    ) -> Iterator[Node]:
        def total(items: Node, end: Node) -> Node:
            return ir.bind("sum", [self.index], self._weighed(weight, items), end)

        others = {total(*key): column for key, column in totals.items()}
        for number in filter(self.varies, dict.fromkeys([*self.numbers, *self.values])):
            if number.op in ("var", "item") and all(map(_is_number, self.columns[number])):
                counts = {
                    n: self.columns[n] for n in self.bases if n.op == "var" and n is not number
                }
                equal = _matches(number, self.columns[number], others | counts)
                yield from (each for each in equal if each.height)
        for items in filter(self.varies, self.lists):
            whole = self._whole(items)
            if (items, whole) not in totals:
                continue
            others = {total(*key): column for key, column in totals.items() if key[0] is not items}
            found = list(_matches(total(items, whole), totals[items, whole], others))
            yield from found or self._with_a_hole(weight, items, whole, others)

    def _with_a_hole(
        self, weight: Node, items: Node, whole: Node, others: dict[Node, Column]
    ) -> Iterator[Node]:
        """The same once a value that was taken out of the list is put back."""
        held = [v for v in self.values if v in self.words.numbers and v is not ZERO]
        sums = []
        for place, value in product(filter(self.varies, self.places), held):
            read = self.words.read(items, self.index)
            if value.type == read.type and HOLE[read.type] in weight.free:
                element = apply("ite", apply("eq", self.index, place), value, read)
                body = ir.substitute(weight, {HOLE[read.type]: element})
                sums.append(ir.bind("sum", [self.index], body, whole))
        columns = self.samples.values(self.words.frame, sums, self.states)
        for term, column in zip(sums, columns, strict=True):
            if all(map(_is_number, column)):
                yield from (apply("eq", term, t) for t, other in others.items() if other == column)


def _matches(term: Node, column: Column, others: dict[Node, Column]) -> Iterator[Node]:
    """That a term is one of the others or, failing that, the sum or the difference of two."""
    same = [each for each, other in others.items() if other == column]
    yield from (apply("eq", term, each) for each in same)
    by_column = {other: each for each, other in reversed(others.items()) if any(other)}
    seen = set()
    for (first, a), sign in product(by_column.items(), () if same or not any(column) else (1, -1)):
        b = by_column.get(tuple(sign * (x - y) for x, y in zip(column, first, strict=True)))
        if b is not None and (sign, b, a) not in seen:
            seen.add((sign, a, b))
            yield apply("eq", term, apply("add" if sign > 0 else "sub", a, b))


def _pairwise(compare: Callable[[Any, Any], bool], row: list[Any], low: int, high: int) -> bool:
    part = row[max(low, 0) : max(high, 0)]
    if (high > len(row) and high > low) or not all(map(_is_number, part)):
        return False
    return all(compare(x, y) for x, y in combinations(part, 2))


def _where(row: Any, wanted: int) -> int:
    places = enumerate(row) if type(row) is list else ()
    return sum(1 << place for place, each in places if each is not UNDEFINED and each == wanted)


def _joined(sets: Sequence[int]) -> int:
    return sum(bits << (state * WIDTH) for state, bits in enumerate(sets))
