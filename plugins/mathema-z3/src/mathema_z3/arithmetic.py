"""Encode lowered graphs as polynomial constraints over the reals and the integers.

z3's own `/`, `div`, `mod` and `^` differ from Python's, so each result is an unknown held by
constraints that apply only where the operation is defined.
"""

from __future__ import annotations

from fractions import Fraction

from mathema.ir import COMPARISONS, Node

from . import budgets
from .facts import enclosure
from .lowering import Lowering, residue_table
from .script import Script, Unencodable, is_input

_SYMBOLS = {
    "add": "+", "sub": "-", "mul": "*", "neg": "-", "and": "and", "or": "or", "not": "not",
    "eq": "=", "ne": "distinct", "lt": "<", "le": "<=", "gt": ">", "ge": ">=",
}  # fmt: skip
_ROOTS = {"sqrt": Fraction(1, 2), "cbrt": Fraction(1, 3)}
_KNOWN = frozenset([*_SYMBOLS, *_ROOTS, "ite", "div", "floor", "floordiv", "mod"])


class Arithmetic(Script):
    """With `relaxed`, integers are reals that keep a unit apart where they are compared."""

    def __init__(self, lowering: Lowering, relaxed: bool = False) -> None:
        super().__init__(lowering)
        self.relaxed = relaxed
        self.unknowns: list[Node] = []  # the terms whose meaning z3 is not told
        self.has_integers = self.is_nonlinear = False
        self._degrees: dict[Node, int] = {}
        self._shared: dict[object, tuple[str, str]] = {}
        self._strings: dict[str, int] = {}
        self._watched: dict[Node, str] = {}
        self.is_exact = not relaxed

    def watch(self, node: Node) -> str:
        """A name under which models give a number's value."""
        if node not in self._watched:
            self.term(node)
            self._watched[node] = name = self.declare("Real")
            self.reported.add(name)
            self._assert(f"(= {name} {self._as('Real', node)})")
        return self._watched[node]

    def knows(self, node: Node) -> bool:
        if node.op != "pow" or node.args[1].op != "const":
            return node.op in _KNOWN
        exponent = node.args[1].data
        return bool(
            exponent.denominator <= budgets.MAX_ROOT
            and abs(exponent.numerator) <= budgets.MAX_DEGREE
        )

    def _sort(self, node: Node) -> str:
        if node.type == "bool":
            return "Bool"
        return "Int" if node.type == "int" and not self.relaxed else "Real"

    def _as(self, sort: str, node: Node) -> str:
        if node.op == "const" and node.type in ("int", "real"):
            return _numeral(node.data, sort)
        return self.terms[node] if self._sort(node) == sort else f"(to_real {self.terms[node]})"

    def _assert(self, text: str) -> None:
        self.lines.append(f"(assert {text})")

    def encode(self, node: Node) -> str:
        if node.op == "const":
            self._degrees[node] = 0
            if node.type == "str":
                return f"{self._strings.setdefault(node.data, len(self._strings))}.0"
            is_bool = node.type == "bool"
            return str(node.data).lower() if is_bool else _numeral(node.data, self._sort(node))
        self.has_integers |= node.type == "int" and node.op != "ite"
        self._degrees[node] = 1
        if self.knows(node) and (degree := self._degree(node)) <= budgets.MAX_DEGREE:
            self._degrees[node] = degree
            self.is_nonlinear |= degree > 1
            return self._operation(node)
        return self.declare(self._sort(node)) if is_input(node) else self._unknown(node)

    def _unknown(self, node: Node) -> str:
        """A name for a term of which z3 is told only its bounds."""
        self.is_exact = False
        self.unknowns.append(node)
        sort = self._sort(node)
        name = self.declare(sort)
        if node.type in ("int", "real"):
            is_constant = not node.free and not node.height
            low, high = (is_constant and enclosure(node)) or self.lowering.bounds(node)
            real = name if sort == "Real" else f"(to_real {name})"
            for relation, end in ((">=", low), ("<=", high)):
                if low <= high and not isinstance(end, float):
                    self._assert(f"({relation} {real} {_numeral(end, 'Real')})")
        return name

    def _degree(self, node: Node) -> int:
        degrees = [self._degrees[arg] for arg in node.args]
        if node.op == "mul":
            return sum(degrees)
        if node.op == "pow":
            exponent = node.args[1].data
            return int(abs(exponent.numerator) * (degrees[0] if exponent.denominator == 1 else 1))
        if node.op in (*_ROOTS, "floor", "floordiv", "mod") or (node.op == "div" and degrees[1]):
            return 1
        return max(degrees[1:] if node.op == "ite" else degrees)

    def _operation(self, node: Node) -> str:
        op, args, sort = node.op, node.args, self._sort(node)
        if op in COMPARISONS:
            return self._comparison(node)
        if op in ("floordiv", "mod"):
            quotient, remainder = self._divmod(*args)
            return remainder if op == "mod" else quotient
        if op == "div":
            return self._quotient(self._as("Real", args[0]), args[1])
        if op == "floor":
            whole, x = self.declare(sort), self._as("Real", args[0])
            real = whole if self.relaxed else f"(to_real {whole})"
            self._assert(f"(and (<= {real} {x}) (< {x} (+ {real} 1.0)))")
            return whole
        if op in _ROOTS or op == "pow":
            return self._power(node)
        operands = (self._as("Bool" if a.type == "bool" else sort, a) for a in args)
        return self.define(sort, f"({_SYMBOLS.get(op, op)} {' '.join(operands)})")

    def _comparison(self, node: Node) -> str:
        sorts = {self._sort(arg) for arg in node.args}
        sort = sorts.pop() if len(sorts) == 1 else "Real"
        x, y = (self._as(sort, arg) for arg in node.args)
        if self.relaxed and all(arg.type == "int" for arg in node.args):
            self._assert(f"(or (= {x} {y}) (<= (+ {x} 1.0) {y}) (<= (+ {y} 1.0) {x}))")
        return self.define("Bool", f"({_SYMBOLS[node.op]} {x} {y})")

    def _quotient(self, x: str, divisor: Node) -> str:
        if divisor.op == "const" and divisor.data != 0:
            return self.define("Real", f"(* {x} {_numeral(1 / Fraction(divisor.data), 'Real')})")
        return self._divide(x, self._as("Real", divisor))

    def _divide(self, x: str, y: str) -> str:
        self.is_nonlinear = True
        quotient = self.declare("Real")
        self._assert(f"(or (= {y} 0.0) (= (* {quotient} {y}) {x}))")
        return quotient

    def _divmod(self, dividend: Node, divisor: Node) -> tuple[str, str]:
        if (dividend, divisor) not in self._shared:
            sort, x, y = self._sort(dividend), self.terms[dividend], self.terms[divisor]
            q, r = self._shared[dividend, divisor] = self.declare(sort), self.declare(sort)
            zero, one = _numeral(0, sort), _numeral(1, sort)
            self.is_nonlinear |= divisor.op != "const"
            self._assert(f"(or (= {y} {zero}) (= {x} (+ (* {q} {y}) {r})))")
            self._assert(f"(=> (> {y} {zero}) (and (<= {zero} {r}) (<= {r} (- {y} {one}))))")
            self._assert(f"(=> (< {y} {zero}) (and (<= (+ {y} {one}) {r}) (<= {r} {zero})))")
            if (table := residue_table(dividend, divisor)) is not None:
                self._assert(f"(= {r} {self.term(self.lowering(table))})")
            if self.relaxed:
                self._assert(f"(or (= {q} 0.0) (<= {q} (- 1.0)) (>= {q} 1.0))")
        return self._shared[dividend, divisor]

    def _power(self, node: Node) -> str:
        exponent = _ROOTS.get(node.op) or node.args[1].data
        sort = self._sort(node)
        base = self._as(sort, node.args[0])
        if exponent.denominator > 1:
            base = self._root(base, exponent.denominator, is_signed=node.op == "cbrt")
        power = self.define(sort, _product(base, abs(exponent.numerator), sort))
        return power if exponent >= 0 else self._divide("1.0", power)

    def _root(self, x: str, degree: int, is_signed: bool) -> str:
        if (x, degree, is_signed) not in self._shared:
            self.is_nonlinear = True
            root = self.declare("Real")
            holds = f"(= {_product(root, degree, 'Real')} {x})"
            self._assert(holds if is_signed else f"(or (< {x} 0.0) (and (>= {root} 0.0) {holds}))")
            self._shared[x, degree, is_signed] = root, x
        return self._shared[x, degree, is_signed][0]


def _product(factor: str, count: int, sort: str) -> str:
    return f"(* {_numeral(1, sort)} {' '.join([factor] * count)})" if count else _numeral(1, sort)


def _numeral(value: int | Fraction, sort: str) -> str:
    size = abs(Fraction(value))
    if max(size.numerator, size.denominator).bit_length() > budgets.MAX_NUMERAL_BITS:
        raise Unencodable
    text = str(size.numerator) if sort == "Int" else f"{size.numerator}.0"
    if size.denominator != 1:
        text = f"(/ {text} {size.denominator}.0)"
    return f"(- {text})" if value < 0 else text
