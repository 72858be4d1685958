"""Tell a real difference between two runs from rounding."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from mathema import ir
from mathema.claims import Point
from mathema.ir import Node, apply
from mathema.plain_data import deeply
from mathema.semantics.cases import as_decimals

from .formulas import Graphs, Row
from .outcomes import Gap, Outcome, Tree, numbers_in

EXACT_SHARE = Fraction(1, 10**12)  # a smaller gap over the reals is that of a rounded constant
PLAIN_SHARE = 1e-6  # of the results and of the inputs: no rounding on everyday inputs is so large
STEADY_SHARE, STEADY_SPREAD = 1e-11, 0.3  # a gap above the first that varies less than the second
EVERYDAY = 1e-6, 1e7
NUDGES = (1 + 3.1e-6, 1 - 4.7e-5, 1 + 2.3e-4, 1 - 1.3e-3)


def differs_exactly(old: Sequence[Graphs], new: Sequence[Graphs], run: Outcome) -> bool | None:
    """Whether the formulas differ over the reals at a run's point; None if they cannot tell."""
    # A constant such as 3.3 is read as that decimal, so an input on a boundary must be too.
    return _differs(old, new, replace(run, env=as_decimals(run.env))) or _differs(old, new, run)


def _differs(old: Sequence[Graphs], new: Sequence[Graphs], run: Outcome) -> bool | None:
    first, second = (_exact_outcome(each, run) for each in (old, new))
    if first is None or second is None:
        return None
    if isinstance(first, str) or isinstance(second, str) or len(first) != len(second):
        return bool(repr(first) != repr(second))
    tests = [_are_apart(a, b) for a, b in zip(first, second, strict=True) if a is not b]
    answers = ir.exact_evaluator(tests)(run.env)
    if any(each is True for each in answers):
        return True
    return False if all(each is False for each in answers) else None


def _are_apart(old: Node, new: Node) -> Node:
    if "real" not in (old.type, new.type):
        return apply("ne", old, new) if old.type == new.type else ir.TRUE
    size = apply("max", apply("abs", old), apply("abs", new))
    return apply("gt", apply("abs", apply("sub", old, new)), apply("mul", EXACT_SHARE, size))


def _exact_outcome(cases: Sequence[Graphs], run: Outcome) -> str | list[Node] | None:
    """The name of the error, or each number of the result."""
    graphs = next((each for each in cases if each.covers(run.point)), None)
    if graphs is None:
        return None
    conditions = [*(each.condition for each in graphs.endings), *(c for c, _ in graphs.returns)]
    truths = ir.exact_evaluator(conditions)(run.env)
    at = next((i for i, each in enumerate(truths) if each is not False), None)
    if at is None or truths[at] is not True:
        return None
    if at < len(graphs.endings):
        return graphs.endings[at].error or None
    try:
        return list(_numbers(graphs.returns[at - len(graphs.endings)][1], run.env, {}))
    except TypeError:  # a length that has no value
        return None


def _numbers(shape: Any, env: Any, indices: dict[Node, Node]) -> Iterator[Node]:
    if isinstance(shape, Node):
        yield ir.substitute(shape, indices)
    elif isinstance(shape, Row):
        for at in range(ir.exact_evaluator([ir.substitute(shape.length, indices)])(env)[0]):
            yield from _numbers(shape.element, env, {**indices, shape.position: ir.const(at)})
    elif isinstance(shape, Tree):
        for each in shape.parts:
            yield from _numbers(each, env, indices)
    else:
        yield ir.const(repr(shape))


def is_everyday(run: Outcome) -> bool:
    """Whether no float among the inputs is very large, very small, or next to a round number."""
    floats = [abs(each) for each in numbers_in(run.given) if type(each) is float and each]
    return all(EVERYDAY[0] <= x <= EVERYDAY[1] and float(f"{x:.9g}") == x for x in floats)


def is_plainly_apart(gap: Gap, run: Outcome) -> bool:
    """Whether two floats are further apart than cancellation could have put them."""
    inputs = (abs(each) for each in numbers_in(run.given) if abs(each) < 1e300)
    size = max([1.0, *inputs, abs(gap.old), abs(gap.new)])
    return is_everyday(run) and abs(gap.old - gap.new) > PLAIN_SHARE * size


def nudged(point: Point) -> list[Point]:
    """Points close by, at which rounding errors are different ones."""
    return [{name: _scaled(value, share) for name, value in point.items()} for share in NUDGES]


def _scaled(value: Any, share: float) -> Any:
    return deeply(lambda each: each * share if type(each) is float else each, value)


def is_steady(gap: Gap, nearby: Sequence[Gap]) -> bool:
    """Whether a gap is much the same at points close by, as rounding's never is."""
    if gap.relative < STEADY_SHARE or gap.relative > 0.5:  # a result that rounds to 0 stays there
        return False
    gaps = [each.old - each.new for each in nearby if each.kind == "numbers"]
    is_close = (math.isclose(each, gap.old - gap.new, rel_tol=STEADY_SPREAD) for each in gaps)
    return len(set(gaps)) == len(nearby) and all(is_close)
