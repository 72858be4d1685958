"""Follow an error back to the rounding that caused it, and name the kind of loss."""

from __future__ import annotations

import math
import re
import sys
from itertools import pairwise
from typing import Any, NamedTuple

from mathema.ir import COMPARISONS, UNDEFINED, Node, nearest_float
from mathema.ir.exact import ball
from mathema.plain_data import literal
from mathema.results import Loss

from .shadow import Shadow, distance, exactly, is_lost, is_opaque, operands, ratio, step

ACCURATE = 2.0**-50  # a relative error of a few roundings
_MAGNIFIES = 30  # times, for an operation to be blamed for its operands' error
_DWARFED = 1e-4  # a term this much smaller than another loses digits worth naming
_LEAST_NORMAL = sys.float_info.min
_SUMS = ("add", "sub")
_ARITHMETIC = (*_SUMS, "mul", "div", "neg", "pow", "float", "ite", "library")
_STEPS = ("floor", "ceil", "trunc", "round", "round_to", "floordiv", "mod")


class Culprit(NamedTuple):
    """The guilty operation, and what it does, as the end of a sentence about it."""

    kind: Loss
    path: list[Node]  # from the result down to the guilty operation
    does: str


def find_culprit(shadow: Shadow, target: Node) -> Culprit:
    """Why the float value of `target` is not its exact one."""
    path = [target]
    while (operand := _main_cause(shadow, path[-1])) is not None:
        path.append(operand)
    gains = [_gain(shadow, node, operand) for node, operand in pairwise(path)]
    magnifier = max(range(len(gains)), key=gains.__getitem__, default=None)
    if magnifier is not None and gains[magnifier] < _MAGNIFIES:
        magnifier = None
    return (
        _out_of_range(shadow, path)
        or _absorption(shadow, path, magnifier)
        or _flip(shadow, path, slight=True)
        or (magnifier is not None and _magnified(shadow, path[: magnifier + 1], gains[magnifier]))
        or _flip(shadow, path, slight=False)
        or _rounding(shadow, path)
    )


def _main_cause(shadow: Shadow, node: Node) -> Node | None:
    """The operand whose error matters most to a node; None if its own rounding matters more."""
    floats, exact, args = shadow.floats, shadow.exact, operands(node)
    if node.op == "ite":
        same_way = not shadow.error(args[0])
        return args[1 if floats[args[0]] else 2] if same_way else args[0]
    wrong = [arg for arg in args if exact[arg] is not UNDEFINED and shadow.error(arg)]
    if node.op == "library":
        explained = wrong and shadow.error(node) > ACCURATE
        return (
            max(wrong, key=shadow.error) if explained or len(node.args) == 1 == len(wrong) else None
        )
    if not wrong:
        return None

    def effect(operand: Node) -> tuple[Any, Any]:
        alone = [exactly(floats[a]) if a is operand else exact[a] for a in args]
        own = distance(floats[operand], exact[operand])
        return distance(step(node, alone, True), exact[node]), own

    worst = max(wrong, key=effect)
    unrounded = step(node, [exactly(floats[arg]) for arg in args], True)
    if unrounded is UNDEFINED or node.type == "bool":
        return worst
    inherited = distance(unrounded, exact[node])
    return None if distance(floats[node], unrounded) > inherited else worst


def _gain(shadow: Shadow, node: Node, operand: Node) -> float:
    """How many times an operation multiplies its operand's relative error."""
    before = shadow.error(operand)
    if node.type == "bool" or is_lost(shadow.floats[node]) or not 0 < before < math.inf:
        return 0.0
    return shadow.error(node) / before


def _out_of_range(shadow: Shadow, path: list[Node]) -> Culprit | None:
    source = path[-1]
    value, exact = shadow.floats[source], shadow.exact[source]
    if is_lost(value):
        too_large = math.isinf(nearest_float(exact))
        return Culprit("overflow", path, "overflows" + f" on its way to {short(exact)}" * too_large)
    is_tiny = type(value) is float and max(abs(value), abs(nearest_float(exact))) < _LEAST_NORMAL
    if is_tiny and shadow.error(source) > ACCURATE:
        rest = ", which has few digits" if value else f" from {short(exact)}"
        return Culprit("underflow", path, f"underflows to {literal(value)}{rest}")
    return None


def _absorption(shadow: Shadow, path: list[Node], magnifier: int | None) -> Culprit | None:
    source = path[-1]
    if source.op not in _SUMS or source.type != "real":
        return None
    small, large = sorted((shadow.floats[arg] for arg in source.args), key=abs)
    if not 0 < abs(small) <= _DWARFED * abs(large):
        return None
    wholly = abs(shadow.floats[source]) == abs(large)
    if magnifier is None:
        if not wholly:
            return None
    elif path[magnifier].op in _SUMS and any(n.op not in _ARITHMETIC for n in path[magnifier:]):
        return None  # as in sqrt(x + 1) - sqrt(x), where it is the difference that needs rewriting
    does = "loses the" if wholly else "loses digits of the"
    return Culprit("absorption", path, f"{does} {short(small)} beside {short(large)}")


def _flip(shadow: Shadow, path: list[Node], slight: bool) -> Culprit | None:
    """The first place where an error, or only a `slight` one, carries a value across an edge."""
    for depth in reversed(range(len(path) - 1)):
        node, operand, upto = path[depth], path[depth + 1], path[: depth + 1]
        value, exact = shadow.floats[operand], shadow.exact[operand]
        if is_lost(value) or (slight and 1e-6 < shadow.error(operand) < math.inf):
            continue
        instead = f"{literal(value)} in place of {apart(exact, value)}"
        if node.op in COMPARISONS:
            return Culprit("branch", upto, f"goes the other way, given {instead}")
        if is_lost(shadow.floats[node]):
            return Culprit("domain", upto, f"is not defined, given {instead}")
        jumps = node.op != "mod" or shadow.error(node) > 0.1
        if node.op in _STEPS and jumps and shadow.error(node) > ACCURATE:
            result = f"{short(shadow.floats[node])}, not {short(shadow.exact[node])}"
            return Culprit("floor", upto, f"gives {result}, given {instead}")
    return None


def _magnified(shadow: Shadow, path: list[Node], gain: float) -> Culprit:
    node = path[-1]
    if node.op not in _SUMS:
        times = f" {gain:.1g} times".replace("e+0", "e").replace("e+", "e") * (gain < math.inf)
        return Culprit("amplification", path, f"magnifies its operand's rounding error{times}")
    size = short(abs(shadow.floats[node.args[0]]))
    digits = 6 if shadow.error(node) > 1e-4 else 17
    left = " in place of ".join(short(v[node], digits) for v in (shadow.floats, shadow.exact))
    return Culprit("cancellation", path, f"cancels two numbers near {size}, leaving {left}")


def _rounding(shadow: Shadow, path: list[Node]) -> Culprit:
    source = path[-1]
    value = shadow.floats[source]
    exact = apart(shadow.exact[source], value)
    if is_opaque(source) or shadow.error(source) > ACCURATE:
        return Culprit("accumulation", path, f"comes to {literal(value)}, not {exact}")
    if shadow.error(path[0]) > ACCURATE:
        does = f"makes the largest of many small errors, rounding {exact} to {literal(value)}"
        return Culprit("accumulation", path, does)
    return Culprit("rounding", path, f"rounds {exact} to {literal(value)}")


def short(value: Any, digits: int = 6) -> str:
    """A number of any size, to a few digits."""
    near = nearest_float(value)
    if isinstance(value, int) and abs(value) < 1e15:
        return str(value)
    if not isinstance(value, float) and not _LEAST_NORMAL <= abs(near) < math.inf:
        size, sign = distance(value, 0), "-" * bool(value < 0)
        text = size.str(2, radius=False).replace("e+", "e").replace(".0e", "e")
        power = float(size.log()) / math.log(10) if len(text) > 20 else 0
        return f"{sign}10^{short(power, 2)}" if power else sign + text
    text = repr(near) if digits > 15 or (near.is_integer() and abs(near) < 1e6) else None
    return re.sub(r"e\+?(-?)0*", r"e\1", text or f"{near:.{digits}g}")


def apart(exact: Any, computed: Any) -> str:
    """An exact value, written so that it can be told from the float beside it."""
    gap = distance(exact, computed)
    if ratio(gap, exact) > 1e-5 or gap.is_zero():
        return short(exact)
    if nearest_float(exact) != computed:
        return short(exact, 17)
    return f"{literal(computed)} {'+' if ball(exact) > computed else '-'} {short(gap, 2)}"
