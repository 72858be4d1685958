"""Encode goals on bounded integers as signed bit-vectors, each wide enough never to wrap."""

from __future__ import annotations

import math

from mathema.ir import COMPARISONS, Node

from . import budgets
from .script import Script, Unencodable, is_input

BITWISE = frozenset(["bitand", "bitor", "bitxor", "bit_count"])
KEPT = BITWISE | {"lshift", "rshift", "bit_length"}  # what need not be lowered

_SYMBOLS = {
    "add": "bvadd", "sub": "bvsub", "mul": "bvmul", "neg": "bvneg", "mod": "bvsmod",
    "bitand": "bvand", "bitor": "bvor", "bitxor": "bvxor", "lshift": "bvshl", "rshift": "bvashr",
    "eq": "=", "ne": "distinct", "lt": "bvslt", "le": "bvsle", "gt": "bvsgt", "ge": "bvsge",
    "and": "and", "or": "or", "not": "not", "ite": "ite",
}  # fmt: skip
_KNOWN = frozenset([*_SYMBOLS, "floordiv", "bit_count", "bit_length"])


class Bits(Script):
    """An operation is done at the widest of its operands and result, then cut to the result's."""

    def knows(self, node: Node) -> bool:
        if node.op == "pow":
            return node.args[1].op == "const" and 0 <= node.args[1].data <= budgets.MAX_WIDTH
        return node.op in _KNOWN

    def _width(self, node: Node) -> int:
        low, high = self.lowering.bounds(node)
        if low == -math.inf or high == math.inf or low > high:
            raise Unencodable
        width = max(int(low).bit_length(), int(high).bit_length()) + 1
        if width > budgets.MAX_WIDTH:
            raise Unencodable
        return width

    def _at(self, width: int, node: Node) -> str:
        if node.type == "bool":
            return self.terms[node]
        return f"((_ sign_extend {width - self._width(node)}) {self.terms[node]})"

    def encode(self, node: Node) -> str:
        if node.type not in ("bool", "int"):
            raise Unencodable
        width = self._width(node)
        sort = "Bool" if node.type == "bool" else f"(_ BitVec {width})"
        if node.op == "const":
            return str(node.data).lower() if sort == "Bool" else _numeral(node.data, width)
        if is_input(node):
            return self.declare(sort)
        if not self.knows(node):
            raise Unencodable
        room = max(width, *map(self._width, node.args)) + (node.op not in COMPARISONS)
        text = self._operation(node, [self._at(room, arg) for arg in node.args], room)
        return self.define(sort, text if sort == "Bool" else f"((_ extract {width - 1} 0) {text})")

    def _operation(self, node: Node, args: list[str], room: int) -> str:
        op, x = node.op, args[0]
        zero, one = _numeral(0, room), _numeral(1, room)
        if op == "pow":
            return f"(bvmul {one} {one} {' '.join([x] * int(node.args[1].data))})"
        if op in ("floordiv", "mod"):
            y = args[1]
            if all(self.lowering.bounds(arg)[0] >= 0 for arg in node.args):
                return f"({'bvurem' if op == 'mod' else 'bvudiv'} {x} {y})"
            if op == "floordiv":
                exact = f"(= (bvsrem {x} {y}) (bvsmod {x} {y}))"
                return f"(bvsub (bvsdiv {x} {y}) (ite {exact} {zero} {one}))"
        if op in ("bit_count", "bit_length"):
            size = self.define(f"(_ BitVec {room})", f"(ite (bvslt {x} {zero}) (bvneg {x}) {x})")
            spans = ((bit if op == "bit_count" else room - 1, bit) for bit in range(room))
            tests = (f"(= ((_ extract {a} {b}) {size}) {_numeral(0, a - b + 1)})" for a, b in spans)
            return f"(bvadd {' '.join(f'(ite {test} {zero} {one})' for test in tests)})"
        return f"({_SYMBOLS[op]} {' '.join(args)})"


def _numeral(value: int, width: int) -> str:
    return f"(_ bv{value % (1 << width)} {width})"
