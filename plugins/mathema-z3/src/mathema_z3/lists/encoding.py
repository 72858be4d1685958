"""SMT-LIB text for graphs with quantifiers, lists and sums.

Every operation is given a value everywhere, and a list has an element at every int. That agrees
with the graph wherever it is defined. A term that z3 has no theory for is an unknown function.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction
from itertools import permutations

from mathema import ir
from mathema.ir import FALSE, TRUE, Node, apply

from .. import budgets
from ..script import Unencodable
from .terms import ZERO, Reads, is_loose, outside_repeats, over, plus, replaced, slope, tidy

_SORTS = {"bool": "Bool", "int": "Int", "real": "Real"}
_SAME = {
    "add": "+", "sub": "-", "neg": "-", "mul": "*", "div": "/", "and": "and", "or": "or",
    "not": "not", "eq": "=", "ne": "distinct", "lt": "<", "le": "<=", "gt": ">", "ge": ">=",
}  # fmt: skip
_DEFINED = frozenset(["min", "max", "abs", "float", "library", "ceil", "trunc"])
_NAME = re.compile(r"\bn(\d+)")


class Encoding:
    """Names for terms, each with the statements that are true of it. No name is a user's."""

    def __init__(self, box: ir.Box) -> None:
        self.reads = Reads(box)
        self.work = 0  # terms encoded
        self._definitions: list[str] = []
        self._axioms: list[list[str]] = []
        self._terms: dict[Node, str] = {}
        self._symbols: dict[object, str] = {}
        self._bound: dict[Node, str] = {}

    def script(self, conditions: Sequence[Node], declared: Sequence[Node]) -> list[str]:
        """Lines that assert the conditions, with only the names that they need."""
        asserted = [self.term(each) for each in conditions]
        needed: set[int] = set()
        pending = [*asserted, *map(self.term, declared)]
        while pending:
            for number in set(map(int, _NAME.findall(pending.pop()))) - needed:
                needed.add(number)
                pending += [self._definitions[number], *self._axioms[number]]
        axioms = [each for number in sorted(needed) for each in self._axioms[number]]
        lines = [self._definitions[number] for number in sorted(needed)]
        return lines + [f"(assert {each})" for each in (*axioms, *asserted)]

    def mentions(self, root: Node) -> list[Node]:
        """Conditions that say nothing, but show z3 the reads that only a quantifier holds."""
        bodies = [each.args[0] for each in outside_repeats([root]) if each.op in ("all", "any")]
        reads = (each for each in outside_repeats(bodies) if each.op == "item")
        return [
            apply("eq", each, ir.item(ir.fresh("seq"), 0, type_=each.type))
            for each in reads
            if not is_loose(each)
        ]

    def term(self, node: Node, type_: str = "") -> str:
        """The text for a node, as a real if `type_` says so."""
        text = self._plain(self.reads(node))
        return f"(to_real {text})" if type_ == "real" and node.type == "int" else text

    def _plain(self, node: Node) -> str:
        if node not in self._terms:
            if node.type not in _SORTS:
                raise Unencodable
            self.work += 1
            text = self._encode(node)
            if len(text) > budgets.MAX_TEXT:
                raise Unencodable
            if node.args and self._is_closed(node):
                text = self._name("define-fun", f"() {_SORTS[node.type]} {text}")
            self._terms[node] = text
            if node.op in ("least", "greatest") and self._is_closed(node):
                self._attach(text, self._extreme(node))
        return self._terms[node]

    def _as(self, node: Node, type_: str) -> str:
        text = self._plain(node)
        return f"(to_real {text})" if type_ == "real" and node.type == "int" else text

    def _is_closed(self, *nodes: Node) -> bool:
        return not any(each in self._bound for node in nodes for each in node.free)

    def _name(self, command: str, rest: str) -> str:
        name = f"n{len(self._definitions)}"
        self._definitions.append(f"({command} {name} {rest})")
        self._axioms.append([])
        return name

    def _attach(self, name: str, *facts: Node | str) -> None:
        texts = [each if isinstance(each, str) else self.term(each) for each in facts]
        self._axioms[int(name[1:])] += texts

    def _encode(self, node: Node) -> str:
        op, args = node.op, node.args
        if op == "const":
            return _constant(node)
        if op == "var":
            return self._bound.get(node) or self._input(node, node, ())
        if op == "item":
            return self._input(node, args[0], args[1:])
        if op in ("all", "any"):
            return self._quantified(node)
        if op == "sum":
            index, body, (count,) = self.reads.unbind(node)
            return self._total(body, index, ZERO, apply("max", count, 0), node.type)
        if op == "kth":
            return self._kth(node)
        if op == "list.size":
            text, new = self._unknown(node, [], "int")
            if new and text == new:
                self._attach(new, f"(<= 0 {new})")
            return text
        if node.binds or op in ("get", "halts"):
            return self._unknown(node, [], node.type)[0]
        if op == "ite":
            yes, no = (self._as(each, node.type) for each in args[1:])
            return f"(ite {self._plain(args[0])} {yes} {no})"
        if op in _DEFINED:
            return self._as(ir.instantiate(ir.OPS[op].means, args), node.type)
        return self._operation(node)

    def _operation(self, node: Node) -> str:
        op, args = node.op, node.args
        shared = "real" if op == "div" or any(each.type == "real" for each in args) else ""
        operands = " ".join(self._as(each, shared) for each in args)
        small = args[-1].data if args and args[-1].op == "const" and not shared else 0
        if op in _SAME:
            return f"({_SAME[op]} {operands})"
        if op in ("floordiv", "mod") and small > 0:
            return f"({op.removeprefix('floor')} {operands})"
        if op == "rshift" and 0 < small <= budgets.MAX_WIDTH:
            return f"(div {self._plain(args[0])} {1 << small})"
        if op == "pow" and args[1] is ir.const(2):
            return self._as(apply("mul", args[0], args[0]), node.type)
        if op == "floor":
            return f"(to_int {self._as(args[0], 'real')})"
        sorts = [_SORTS[shared or each.type] for each in args]
        name, _ = self._symbol((op, node.type, *sorts), sorts, node.type)
        return f"({name} {operands})" if args else name

    def _symbol(self, key: object, sorts: Sequence[str], type_: str) -> tuple[str, bool]:
        is_new = key not in self._symbols
        if is_new:
            self._symbols[key] = self._name("declare-fun", f"({' '.join(sorts)}) {_SORTS[type_]}")
        return self._symbols[key], is_new

    def _unknown(self, node: Node, operands: Sequence[str], type_: str) -> tuple[str, str]:
        """A function of some ints and of the bound variables in a node; its name if that is new."""
        bound = [] if self._is_closed(node) else [v for v in ir.variables(node) if v in self._bound]
        key = ir.bind("sum", bound, node, 0) if bound else node
        operands = [*(self._bound[each] for each in bound), *operands]
        sorts = ["Int"] * len(operands)
        name, is_new = self._symbol((key, len(bound), len(operands), type_), sorts, type_)
        text = f"({name} {' '.join(operands)})" if operands else name
        return text, name if is_new else ""

    def _input(self, node: Node, owner: Node, indices: Sequence[Node]) -> str:
        text, new = self._unknown(owner, [self._plain(each) for each in indices], node.type)
        if new and owner in self.reads.box:
            places = [ir.fresh("int", "i") for _ in indices]
            general = ir.item(owner, *places, type_=node.type) if places else owner
            self._terms[general] = f"({new} {' '.join(map(self._bind, places))})" if places else new
            inside = ir.conjunction(self.reads.box[owner].conditions(general))
            if inside is not TRUE:
                self._attach(new, self._for_all(places, self._plain(inside)))
        return text

    def _bind(self, index: Node) -> str:
        return self._bound.setdefault(index, f"k{len(self._bound)}")

    def _for_all(self, indices: Sequence[Node], text: str) -> str:
        declared = " ".join(f"({self._bound[each]} Int)" for each in indices)
        return f"(forall ({declared}) {text})" if indices else text

    def _quantified(self, node: Node) -> str:
        """Nested quantifiers of one kind are one, so that z3 matches all of their reads at once."""
        op, indices, inside = node.op, [], []
        while node.op == op:
            index, node, (count,) = self.reads.unbind(node)
            indices.append(index)
            inside += [apply("ge", index, 0), apply("lt", index, self.reads(count))]
        body = ir.implies(ir.conjunction(inside), node if op == "all" else apply("not", node))
        text = self._every(indices, body)
        return text if op == "all" else f"(not {text})"

    def _every(self, indices: list[Node], body: Node) -> str:
        """z3 tries the places that are read, so a changed list is taken a part at a time."""
        self._count()
        for index in indices if len(indices) == 1 else ():
            for test in _tests(body, index):
                if found := _boundary(test, index):
                    yes, no = (replaced(body, {test: each}) for each in (TRUE, FALSE))
                    sides = [apply("or", test, no), ir.implies(test, yes)][: 1 + (test.op != "eq")]
                    there = self.term(ir.substitute(body, {index: found[1]}))
                    return f"(and {there} {' '.join(self._every(indices, s) for s in sides)})"
        places = []
        for index in indices:
            place, body, _, _ = self._by_place(body, index)
            places.append(place)
            self._bind(place)
        return self._for_all(places, self._plain(body))

    def _count(self) -> None:
        self.work += 1
        if self.work > budgets.MAX_ENCODED:
            raise Unencodable

    def _by_place(self, body: Node, index: Node) -> tuple[Node, Node, int, Node]:
        """A term by a place that it reads, which is `sign * index + rest`, and those two."""
        reads = (each for each in ir.postorder([body], lambda n: not n.binds) if each.op == "item")
        lines = [line for each in reads if (line := slope(each.args[-1], index))]
        sign, rest = lines[0] if lines and (1, ZERO) not in lines else (1, ZERO)
        place = ir.fresh("int", "i")
        moved = tidy(apply("mul", sign, apply("sub", place, rest)))
        return place, self.reads(ir.substitute(body, {index: moved})), sign, rest

    def _extreme(self, node: Node) -> Node:
        (index,), (body, count) = ir.unbind(node)
        bounds = apply("le" if node.op == "least" else "ge", node, body)
        is_reached = over("any", index, ZERO, count, apply("eq", node, body))
        facts = apply("and", over("all", index, ZERO, count, bounds), is_reached)
        return ir.implies(apply("ge", count, 1), facts)

    def _kth(self, node: Node) -> str:
        (index,), (body, count, rank) = ir.unbind(node)
        whole = ir.bind("kth", [index], body, count, 0)
        text, new = self._unknown(whole, [self.term(rank)], node.type)
        if new and self._is_closed(whole):
            inside = f"(and (<= 0 a) (<= a b) (< b {self.term(count)}))"
            self._attach(new, f"(forall ((a Int) (b Int)) (=> {inside} (<= ({new} a) ({new} b))))")
        return text

    def _total(self, body: Node, index: Node, low: Node, high: Node, type_: str) -> str:
        """The sum from `low` up to `high`, which is no less, by the sums of unchanged lists."""

        def total(part: Node, start: Node = low, stop: Node = high) -> str:
            return self._total(part, index, start, stop, type_)

        self._count()
        if index not in body.free:
            count = apply("sub", high, low)
            product = apply("mul", count, body)
            if body.op != "const":  # z3 is weak on products, and most such parts are one element
                product = apply("ite", apply("eq", count, 1), body, product)
                product = apply("ite", apply("eq", count, 0), 0, product)
            return self.term(product, type_)
        if body.op in ("add", "sub", "neg"):
            return f"({_SAME[body.op]} {' '.join(map(total, body.args))})"
        for factor, other in (body.args, body.args[::-1]) if body.op == "mul" else ():
            if factor.op == "const":
                return f"(* {self.term(factor, type_)} {total(other)})"
        for test in _tests(body, index):
            yes, no = (replaced(body, {test: each}) for each in (TRUE, FALSE))
            if index not in test.free:
                return f"(ite {self.term(test)} {total(yes)} {total(no)})"
            if not (found := _boundary(test, index)):
                continue
            sign, place = found
            if test.op == "eq":
                inside = apply("and", apply("le", low, place), apply("lt", place, high))
                change = ir.substitute(apply("sub", yes, no), {index: place})
                return f"(+ {total(no)} {self.term(apply('ite', inside, change, 0), type_)})"
            first, second = (yes, no) if (test.op == "lt") == (sign > 0) else (no, yes)
            middle = apply("max", low, apply("min", plus(place, sign < 0), high))
            return f"(+ {total(first, low, middle)} {total(second, middle, high)})"
        if body.op != "ite":
            return self._between_prefixes(body, index, low, high, type_)
        test, yes, no = _with_plain_test(*body.args)
        chosen = [self._where(test, each, index, low, high, type_) for each in (yes, no)]
        return f"(+ {total(no)} (- {' '.join(chosen)}))"

    def _where(self, test: Node, body: Node, index: Node, low: Node, high: Node, type_: str) -> str:
        """The sum of the terms that pass a test."""
        if body.op == "const" and not body.data:
            return self.term(ZERO, type_)
        is_count = body.op == "ite" and body.args[0].op == "eq" and body.args[2] is ZERO
        for element, value in permutations(body.args[0].args) if is_count else ():
            # Only the elements that equal one value count, so the test is of that value.
            if element.op == "item" and element.type == value.type and index not in value.free:
                fixed = replaced(test, {element: value})
                if index not in fixed.free:
                    total = self._total(body, index, low, high, type_)
                    return f"(ite {self.term(fixed)} {total} {self.term(ZERO, type_)})"
        return self._between_prefixes(apply("ite", test, body, 0), index, low, high, type_)

    def _between_prefixes(self, body: Node, index: Node, low: Node, high: Node, type_: str) -> str:
        """Count by the place that is read, so that a slice's sum is part of the whole list's."""
        place, body, sign, rest = self._by_place(body, index)
        tests = [n for n in ir.postorder([body], lambda n: not n.binds) if n.op == "eq"]
        turned = {n: apply("eq", *n.args[::-1]) for n in tests if place not in n.args[0].free}
        body = replaced(body, turned)
        if sign > 0:
            low, high = plus(low, rest), plus(high, rest)
        else:
            low, high = (plus(apply("sub", rest, end), 1) for end in (high, low))
        text = f"(- {self._prefix(body, place, high)} {self._prefix(body, place, low)})"
        if body.type == "int" and self._is_closed(body, low, high):
            text = self._name("define-fun", f"() Int {text}")
            count = self.term(apply("sub", high, low))
            for end, op in zip(ir.bounds(body, self.reads.box), ("<=", ">="), strict=True):
                if not isinstance(end, float):
                    bound = f"({op} (* {_constant(ir.const(int(end)))} {count}) {text})"
                    self._attach(text, f"(=> (<= 0 {count}) {bound})")
        return f"(to_real {text})" if type_ == "real" and body.type == "int" else text

    def _prefix(self, body: Node, place: Node, stop: Node) -> str:
        """P(stop), for the P on all ints with P(0) = 0 and P(i + 1) = P(i) + body(i)."""
        whole = ir.bind("sum", [place], body, 0)

        def at(end: Node) -> str:
            return self._unknown(whole, [self.term(end)], body.type)[0]

        if not self._is_closed(body, stop):
            return at(stop)
        if (whole, stop) not in self._symbols:
            name = self._name("define-fun", f"() {_SORTS[body.type]} {at(stop)}")
            self._symbols[whole, stop] = name
            self._attach(name, f"(= {at(ZERO)} 0)")
            for end in (plus(stop, -1), stop):
                term = self.term(ir.substitute(body, {place: end}))
                self._attach(name, f"(= {at(plus(end, 1))} (+ {at(end)} {term}))")
        return self._symbols[whole, stop]


def _with_plain_test(test: Node, yes: Node, no: Node) -> tuple[Node, Node, Node]:
    """A choice that uses `<` or `==`, so that a test and its opposite are one."""
    if test.op == "not":
        return _with_plain_test(test.args[0], no, yes)
    if test.op in ("ne", "le", "ge"):
        return _with_plain_test(apply(ir.NEGATED[test.op], *test.args), no, yes)
    return apply("lt", *test.args[::-1]) if test.op == "gt" else test, yes, no


def _tests(body: Node, index: Node) -> list[Node]:
    """The tests of the choices that depend on an index, outermost first."""
    surface = ir.postorder([body], lambda each: not each.binds and index in each.free)
    return [each.args[0] for each in surface if each.op == "ite" and index in each.free][::-1]


def _boundary(test: Node, index: Node) -> tuple[int, Node] | None:
    """If a test compares `index` with a fixed place: on which side the index is, and that place."""
    if test.op not in ("eq", "lt", "ge") or test.args[0].type != "int":
        return None
    line = slope(apply("sub", *test.args), index)
    return line and (line[0], tidy(apply("mul", -line[0], line[1])))


def _constant(node: Node) -> str:
    if node.type == "bool":
        return "true" if node.data else "false"
    top, bottom = Fraction(node.data).as_integer_ratio()
    if max(top.bit_length(), bottom.bit_length()) > budgets.MAX_NUMERAL_BITS:
        raise Unencodable
    text = str(abs(top)) if node.type == "int" else f"(/ {abs(top)}.0 {bottom}.0)"
    return f"(- {text})" if top < 0 else text
