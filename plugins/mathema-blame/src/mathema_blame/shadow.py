"""One real call, replayed on its graph in float64 and over the reals, side by side."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import is_dataclass
from fractions import Fraction
from typing import Any

from mathema import ir
from mathema.ir import UNDEFINED, Complex, Declined, Instance, Lifted, Node, Vector
from mathema.ir.exact import arb, ball
from mathema.semantics.lifting import LiftingContext
from mathema.semantics.value_reader import Logged

BITS = 2400  # enough to add the least float to the greatest; callers work at this precision
MAX_NODES = 3000
UNIT = Fraction(1, 2**53)  # the most that rounding moves a number, relatively
_MAX_NUDGES = 8
_WRITTEN_DIGITS, _WRITTEN_DENOMINATOR = 12, 10_000  # few floats are so short by chance
Values = dict[Node, Any]


class LiftedCall:
    """A call lifted with a variable for each number, named as the function knows it.

    A list keeps its length and, with `unrolled`, an int its value, so that loops are spelt out
    and each step has a place in the source. Raises `Declined`.
    """

    def __init__(self, call: Logged, unrolled: bool = False) -> None:
        self.inputs: dict[str, Any] = {}
        self.is_general = not unrolled  # whether the graph holds for any other arguments too
        self._unrolled = unrolled
        callee = call.term.value
        slots = callee.slots(call.term)
        self.arguments = [self._named(str(s), v) for s, v in zip(slots, call.values, strict=True)]
        args, kwargs = callee.arrange(call.term, self.arguments, _contained)
        self.lifted: Lifted = LiftingContext({}).lift(callee.function, args, kwargs)

    def _named(self, name: str, value: Any) -> Any:
        if isinstance(value, float) or (type(value) is int and not self._unrolled):
            self.inputs[name] = value if type(value) is int else float(value)
            return ir.var(name, "int" if type(value) is int else "real")
        if isinstance(value, complex):
            parts = (self._named(f"{name}.{p}", getattr(value, p)) for p in ("real", "imag"))
            return Complex(*parts)
        self.is_general = False
        if isinstance(value, list) or type(value) is tuple:
            items = [self._named(f"{name}[{i}]", each) for i, each in enumerate(value)]
            return Vector.of(items) if isinstance(value, list) else tuple(items)
        if hasattr(value, "__dict__") and (is_dataclass(value) or name == "self"):
            fields = {key: self._named(f"{name}.{key}", v) for key, v in vars(value).items()}
            return Instance(type(value), fields)
        return value


class Shadow:
    """A lifted call's values at some inputs.

    With `as_written`, the exact run takes 0.29 for 29/100, and not for the float nearest to that.
    Raises `Declined`.
    """

    def __init__(self, lifted: Lifted, inputs: Mapping[str, Any], as_written: bool = False) -> None:
        self.lifted, self.inputs = lifted, inputs
        conditions = [f.condition for f in lifted.failures]
        returned = [n for when, value in lifted.returns for n in (when, *numbers(value))]
        self.order = nodes_of([*conditions, *returned])
        if len(self.order) > MAX_NODES:
            raise Declined("too many operations")
        self.floats = evaluate(self.order, inputs, exact=False)
        self.meant = {n: written(v) if as_written else v for n, v in inputs.items()}
        self.exact = evaluate(self.order, self.meant, exact=True)

    def error(self, node: Node) -> float:
        """The relative error of a node's float value."""
        return relative_error(self.floats[node], self.exact[node])

    def sensitivity(self, node: Node, across_jumps: bool) -> Any:
        """How far the exact value moves if each float input moves by one rounding.

        Beside a jump, that depends on the direction; the calmer is taken unless `across_jumps`.
        """
        order = nodes_of([node])
        used = {variable.data for variable in node.free}
        names = [n for n, value in self.inputs.items() if n in used and type(value) is float]
        total = arb(0)
        for group in filter(None, (names[i::_MAX_NUDGES] for i in range(_MAX_NUDGES))):
            moves = []
            for nudge in (UNIT, -UNIT):
                nudged = {name: Fraction(self.meant[name]) * (1 + nudge) for name in group}
                moved = evaluate(order, self.meant | nudged, exact=True)[node]
                if moved is not UNDEFINED:
                    moves.append(distance(moved, self.exact[node]))
            total += (max if across_jumps else min)(moves, default=0)
        return total


def written(value: Any) -> Any:
    """The short decimal or simple fraction that a float stands for, if there is one."""
    if type(value) is not float or not math.isfinite(value):
        return value
    decimal = Fraction(f"{value:.{_WRITTEN_DIGITS}g}")
    simple = Fraction(value).limit_denominator(_WRITTEN_DENOMINATOR)
    return next((each for each in (decimal, simple) if ir.nearest_float(each) == value), value)


def _contained(value: Any, domain: Any) -> Any:
    if isinstance(value, Vector) and hasattr(domain, "symbolic"):
        return domain.symbolic(value)
    if isinstance(value, Vector) and domain.container:
        return Vector.of([_contained(v, domain) for v in value.elements() or ()], domain.container)
    return value


def numbers(value: Any) -> Iterator[Node]:
    """The nodes in a symbolic value."""
    if isinstance(value, Vector):
        value = value.elements() or ()
    elif isinstance(value, Instance | Complex):
        value = value.fields if isinstance(value, Instance) else vars(value)
    if isinstance(value, list | tuple | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from numbers(each)
    elif isinstance(value, Node) and value.type != "str":
        yield value


def is_opaque(node: Node) -> bool:
    """Whether a node stands for a whole loop, whose steps are not followed."""
    return bool(node.binds) or node.op in ("get", "halts")


def operands(node: Node) -> tuple[Node, ...]:
    """What a node's float value is computed from."""
    if is_opaque(node):
        return ()
    return node.args[1:] or node.args if node.op == "library" else node.args


def nodes_of(roots: Sequence[Node]) -> list[Node]:
    """Every step that the roots need, operands first."""
    return list(ir.postorder(roots, lambda each: not is_opaque(each)))


def evaluate(order: Sequence[Node], inputs: Mapping[str, Any], exact: bool) -> Values:
    """Each node's value; `UNDEFINED` where it has none."""
    values: Values = {}
    for node in order:
        if node.op == "var":
            values[node] = exactly(inputs[node.data]) if exact else inputs[node.data]
        elif is_opaque(node):
            run = ir.exact_evaluator([node], (BITS,)) if exact else ir.float_evaluator([node])
            values[node] = run(inputs)[0]
        else:
            values[node] = step(node, [values[arg] for arg in node.args], exact)
    return values


def step(node: Node, args: Sequence[Any], exact: bool) -> Any:
    """One operation on the values of its arguments.

    Unlike a proof, an explanation may take numbers that agree to `BITS` bits as equal.
    """
    value = ir.evaluate_step(node, args, exact)
    if value is UNDEFINED and any(isinstance(x, arb) for x in args):
        rounded = [exactly(float(x)) if isinstance(x, arb) else x for x in args]
        value = ir.evaluate_step(node, rounded, exact)
    return 0 if isinstance(value, arb) and value.contains(0) else value


def is_lost(value: Any) -> bool:
    """Whether a float run gave no number here."""
    return value is UNDEFINED or (isinstance(value, float) and not math.isfinite(value))


def exactly(value: Any) -> Any:
    """A float as the real number that it is."""
    return UNDEFINED if is_lost(value) else Fraction(value) if isinstance(value, float) else value


def distance(first: Any, second: Any) -> Any:
    """How far apart two values are, as a ball, which cannot overflow or underflow."""
    if is_lost(first) or is_lost(second):
        return arb("inf")
    if isinstance(first, str):
        return arb(int(first != second))
    gap = abs(ball(first + 0) - ball(second + 0))
    return arb(0) if gap.contains(0) else gap.mid()


def ratio(size: Any, value: Any) -> float:
    """A distance relative to a value."""
    if size.is_zero():
        return 0.0
    scale = distance(value, 0) if not isinstance(value, str) else arb(0)
    finite = size.is_finite() and scale.is_finite() and not scale.is_zero()
    return float(size / scale) if finite else math.inf


def relative_error(computed: Any, exact: Any) -> float:
    """Infinite if there is no computed value, or if the exact one alone is zero."""
    return ratio(distance(computed, exact), exact)
