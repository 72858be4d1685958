"""A goal about text in z3's theory of sequences.

Text is a sequence of integers, since z3's own characters end before Unicode does. An operation
that z3 lacks, or defines otherwise than Python, is a function about which z3 knows nothing.
"""

from __future__ import annotations

from mathema import ir
from mathema.ir import Node, apply
from mathema_z3.api import MAX_NUMERAL_BITS, Lowering, Script, Unencodable

from . import budgets
from .axioms import position

_SORTS = {"bool": "Bool", "int": "Int", "str": "(Seq Int)"}
_FORMS = {
    "add": "(+ {} {})", "sub": "(- {} {})", "mul": "(* {} {})", "neg": "(- {})",
    "eq": "(= {} {})", "ne": "(distinct {} {})", "lt": "(< {} {})", "le": "(<= {} {})",
    "gt": "(> {} {})", "ge": "(>= {} {})", "and": "(and {} {})", "or": "(or {} {})",
    "not": "(not {})", "ite": "(ite {} {} {})", "abs": "(abs {})",
    "min": "(ite (< {0} {1}) {0} {1})", "max": "(ite (< {0} {1}) {1} {0})",
    "str.len": "(seq.len {})", "str.concat": "(seq.++ {} {})",
    "str.contains": "(seq.contains {} {})", "str.find": "(seq.indexof {} {} 0)",
    "str.startswith": "(seq.prefixof {1} {0})", "str.endswith": "(seq.suffixof {1} {0})",
}  # fmt: skip
_DIVISIONS = {"floordiv": "(div {} {})", "mod": "(mod {} {})"}  # Python's, for a positive divisor


class Sequences(Script):
    """Text, whole numbers and truth values."""

    def __init__(self, lowering: Lowering) -> None:
        super().__init__(lowering)
        self._functions: set[str] = set()

    def knows(self, node: Node) -> bool:
        return not node.binds

    def encode(self, node: Node) -> str:
        if node.type not in _SORTS:
            raise Unencodable
        sort = _SORTS[node.type]
        if node.op == "const":
            return _literal(node.data)
        if node.op == "var" or node.binds:
            return self.declare(sort)
        if node.op == "str.slice":
            return self._slice(*node.args)
        formula = self._formula(node, [self.terms[arg] for arg in node.args])
        if node.op != "str.len" or node.args[0].op != "var":
            return self.define(sort, formula)
        self.inputs[node] = name = self.declare(sort)
        self.reported.add(name)
        self.lines.append(f"(assert (= {name} {formula}))")
        return name

    def _slice(self, text: Node, start: Node, stop: Node) -> str:
        """The middle of three parts. z3 does better with such an equation than with `extract`."""
        low, high = position(start, text), position(stop, text)
        sizes = low, apply("max", apply("sub", high, low), 0)
        parts = [self.declare(_SORTS["str"]) for _ in range(3)]
        self.lines.append(f"(assert (= {self.terms[text]} (seq.++ {' '.join(parts)})))")
        for part, length in zip(parts, sizes, strict=False):
            self.lines.append(f"(assert (= (seq.len {part}) {self.term(length)}))")
        return parts[1]

    def _formula(self, node: Node, args: list[str]) -> str:
        if node.op in _FORMS:
            return _FORMS[node.op].format(*args)
        if node.op in _DIVISIONS and ir.decide(apply("gt", node.args[1], 0), self.lowering.box):
            return _DIVISIONS[node.op].format(*args)
        if not ir.strings.is_text(node):
            raise Unencodable
        name = f"python_{node.op.removeprefix('str.')}{len(args)}"
        if name not in self._functions:
            self._functions.add(name)
            sorts = " ".join(_SORTS[arg.type] for arg in node.args)
            self.lines.append(f"(declare-fun {name} ({sorts}) {_SORTS[node.type]})")
        return f"({name} {' '.join(args)})"


def _literal(value: bool | int | str) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        if value.bit_length() > MAX_NUMERAL_BITS:
            raise Unencodable
        return str(value) if value >= 0 else f"(- {-value})"
    if len(value) > budgets.MAX_CONSTANT:
        raise Unencodable
    units = [f"(seq.unit {ord(c)})" for c in value] or ["(as seq.empty (Seq Int))"]
    return units[0] if len(units) == 1 else f"(seq.++ {' '.join(units)})"
