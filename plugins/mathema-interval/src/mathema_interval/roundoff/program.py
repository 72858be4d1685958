"""The operations of a float64 run, as far as their rounding is understood."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from mathema import ir
from mathema.ir import Box, Declined, Node, Span
from mathema.plugin import ALLOWANCE

from ..functions import ENCLOSE
from ..kernel import ANY, Interval, between, constant, float_above, float_below
from .accuracy import UFUNC_ULPS, ULPS, is_trusted, is_trusted_ufunc

BASIC = frozenset(["add", "sub", "mul", "div", "sqrt", "float"])  # correctly rounded
ROUNDED = BASIC | {"mod", "round_to"}
SELECTIONS = frozenset(["neg", "abs", "min", "max", "ite", "same"])
STAIRS = frozenset(["floor", "ceil", "trunc", "round", "round_to"])
MEASURES = frozenset(["roundoff", "relative_roundoff"])
# Over a vector of any length. Their operands are one element that stands for all, and the count.
PICKS = frozenset(["least", "greatest", "kth"])
REDUCTIONS = PICKS | {"sum", "all", "any"}
_KNOWN = ROUNDED | SELECTIONS | MEASURES | {"floordiv", "total", "float32"}
_ANY_LENGTH = "rounding errors are not bounded over a loop of any length"
_PLAIN = {"const", *ENCLOSE} - {"library"}
_LIBRARY = {
    ALLOWANCE: ALLOWANCE,
    "math.hypot": "hypot",
    "mathema_numpy.singles.nearest": "float32",  # a float64, rounded again
    **dict.fromkeys(["math.copysign", "math.fmod"], "same"),  # their definitions do not round
    **dict.fromkeys(["math.fsum", "sum"], "total"),  # added up in some careful way
    **dict.fromkeys(["inexact sum", "running sum", "built-in sum"], "total"),  # in any order
    "inexact ufunc": "ufunc",
}


@dataclass(frozen=True, eq=False)
class Step:
    """A node, by what the run does for it. A "constant" is any real node without variables."""

    node: Node
    kind: str
    operands: tuple[Node, ...] = ()
    value: Interval = ANY  # of a constant: its float
    miss: Interval = ANY  # and that float minus its exact value
    is_numpy: bool = False  # equal operands may then give different floats, and products be fused

    @property
    def ulps(self) -> int | None:
        """The accuracy of a library's function."""
        return (UFUNC_ULPS if self.is_numpy else ULPS).get(self.kind)

    @property
    def is_real(self) -> bool:
        return self.node.type == "real"


class Program:
    """Reads nodes as steps. Raises `Declined` for one whose result in floats is not known."""

    def __init__(self, spans: Mapping[Node, Span] | None = None, box: Box | None = None) -> None:
        self.spans, self._box = spans or {}, box or {}
        self.steps: dict[Node, Step] = {}

    def __getitem__(self, node: Node) -> Step:
        if node not in self.steps:
            self.steps[node] = self._read(node)
        return self.steps[node]

    def order(
        self, roots: Iterable[Node], done: Mapping[Node, Any] | None = None
    ) -> Iterator[Step]:
        """The steps under the roots that are not done, operands first."""
        seen: set[Node] = set()
        stack = [(root, False) for root in reversed(list(roots))]
        while stack:
            node, expanded = stack.pop()
            if expanded:
                yield self[node]
            elif node not in seen and not (done and node in done):
                seen.add(node)
                stack.append((node, True))
                stack.extend((each, False) for each in reversed(self[node].operands))

    def is_strict(self, node: Node) -> bool:
        """Whether there is no allowance in a node."""
        return all(step.kind != ALLOWANCE for step in self.order([node]))

    def decline(self, reason: str, node: Node) -> Declined:
        return Declined(reason, self.spans.get(node))

    def _read(self, node: Node) -> Step:
        if node.op in REDUCTIONS and not (node.op == "sum" and node.type == "real"):
            return self._reduction(node, node)
        if node.op == "item" and node.args[0] in self._box and is_unrounded(*node.args[1:]):
            known = self._box[node.args[0]]
            return Step(
                node, "element", (), between(float_below(known.low), float_above(known.high))
            )
        if node.binds or node.op in ("get", "halts", "item") or node.type in ("seq", "str"):
            raise self.decline(_ANY_LENGTH, node)
        if node.op == "const":
            return _literal(node)
        if node.op == "var":
            return Step(node, "var")
        if node.type == "real" and not node.free and ir.operations(node) <= _PLAIN:
            return _closed(node)
        step = self._library(node) if node.op == "library" else Step(node, node.op, node.args)
        trusted = is_trusted_ufunc if step.is_numpy else is_trusted
        if step.is_real and step.kind not in _KNOWN | {"sum"} and not trusted(step.kind):
            why = "misses its stated" if step.ulps else "has no stated"
            raise self.decline(f"`{step.kind}` {why} accuracy on this machine", node)
        if not step.is_real and step.kind not in ENCLOSE and step.kind != ALLOWANCE:
            raise self.decline(f"`{step.kind}` has no model in floats", node)
        return step

    def _reduction(self, node: Node, binder: Node) -> Step:
        (index,), operands = ir.unbind(binder)
        if not is_unrounded(operands[1]):
            raise self.decline("the length of a vector depends on rounding", node)
        self.steps[index] = Step(index, "index", (operands[1],))
        return Step(node, binder.op, tuple(operands))

    def reduces(self, roots: Iterable[Node]) -> bool:
        """Whether some step under the roots stands for every element of a vector."""
        return any(step.kind in REDUCTIONS | {"index", "element"} for step in self.order(roots))

    def _library(self, node: Node) -> Step:
        kind, definition = _LIBRARY.get(node.data), node.args[0]
        if kind == ALLOWANCE and definition.op in ir.COMPARISONS:
            return Step(node, kind, definition.args)
        if kind in (ALLOWANCE, "same"):
            return Step(node, "same", (definition,))
        if kind == "float32":
            return Step(node, kind, (definition,))
        if kind == "hypot" and len(node.args) == 3:
            return Step(node, kind, node.args[1:])
        if kind == "ufunc" and definition.op == "library":
            return replace(self._library(definition), node=node, is_numpy=True)
        if kind == "ufunc" and definition.op in UFUNC_ULPS:
            return Step(node, definition.op, definition.args, is_numpy=True)
        if kind == "total":
            terms = _terms(definition)
            if node.data != "sum" and len(terms) == 1 and terms[0].op == "sum":
                return self._reduction(node, terms[0])
            # Built-in `sum` starts from a constant. If that is hidden, then so are other terms.
            if node.data != "sum" or terms[0].op == "const" or terms[0].type == "int":
                return Step(node, kind, terms, is_numpy=node.data == "inexact sum")
        raise self.decline(f"no accuracy is known for `{node.data}` here", node)


def is_unrounded(*numbers: Node) -> bool:
    """Whether ints are made of ints alone, and so are the same in floats and over the reals."""
    return all(each.type != "real" for each in ir.postorder(numbers))


def shown(node: Node) -> str:
    return ir.show(ir.expand(node, ("library", "float")), 60)


def _terms(total: Node) -> tuple[Node, ...]:
    total, later = total.args[0] if total.op == "float" else total, []
    while total.op == "add" and total.type == "real":
        total, last = total.args
        later.append(last)
    return (total, *reversed(later))


def _literal(node: Node) -> Step:
    if node.type != "real":
        return Step(node, "constant", (), constant(int(node.data)), constant(0))
    return _known(node, ir.nearest_float(node.data), node.data)


def _closed(node: Node) -> Step:
    """This machine's own result stands, however accurate its library is."""
    (run,), (exact,) = ir.float_evaluator([node])({}), ir.exact_evaluator([node], (192,))({})
    return _known(node, run, exact)


def _known(node: Node, run: Any, exact: Any) -> Step:
    if run is ir.UNDEFINED or not abs(run) < math.inf:
        return Step(node, "constant")
    miss = ANY
    if isinstance(exact, int | Fraction):
        miss = constant(Fraction(run) - exact)
    elif exact is not ir.UNDEFINED and exact.is_finite() and abs(exact) < 1e308:
        gap = run - exact
        ends = float(gap.lower()), float(gap.upper())
        miss = between(math.nextafter(ends[0], -math.inf), math.nextafter(ends[1], math.inf))
    return Step(node, "constant", (), constant(Fraction(run)), miss)
