"""Follow a long run with affine arithmetic, in which what one turn adds and takes away cancels.

Ranges alone take the two `x` of `x + 0.1 * (a - x)` for unrelated, and grow with every turn. Here
each value, and each error, is also a sum of multiples of unknowns between -1 and 1. Each operation
brings one new unknown, for its rounding and for all that is not linear.
"""

from __future__ import annotations

import math
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from mathema.ir import Box, Node

from ..functions import ENCLOSE
from ..kernel import Array, Interval, between
from .adjoints import Run
from .errors import Error
from .floats import TINY, UNIT, largest
from .program import BASIC, Program, Step
from .slopes import slopes

# The operations whose slopes are finite only over ranges on which they are defined.
_FOLLOWED = BASIC - {"float"} | {"neg", "abs", "min", "max", "pow", "exp", "sin", "cos", "tanh"}
_KEPT = 256  # forms; one that has not been used for so long starts again from its range
_PAD = 1 + 2.0**-30  # for adding up the sizes of up to a million terms in plain floats


class _Form(NamedTuple):
    """A number is `centre` plus each coefficient times its unknown, so within `radius` of it."""

    centre: float
    coefficients: Array
    radius: float


def _middle(x: Interval) -> tuple[float, float]:
    """A centre and a radius that cover a range. The radius is not finite if the range is not."""
    low, high = float(x.lo[0]), float(x.hi[0])
    if low == high and math.isfinite(low):
        return low, 0.0
    centre = low / 2 + high / 2
    return centre, max(high - centre, centre - low) * _PAD


def _point(value: float) -> Interval:
    return between(value, value)


class _Forms:
    """The forms of the nodes that were used last."""

    def __init__(self) -> None:
        self._forms: OrderedDict[Node, _Form] = OrderedDict()
        self._unknowns = 0

    def get(self, node: Node, centre: float, radius: float) -> _Form:
        """A node's form, or else a new one that covers this much."""
        if node not in self._forms:
            self.keep(node, self.combined(centre, [], radius))
        self._forms.move_to_end(node)
        return self._forms[node]

    def keep(self, node: Node, form: _Form) -> None:
        self._forms[node] = form
        if len(self._forms) > _KEPT:
            self._forms.popitem(last=False)

    def combined(self, centre: float, terms: Sequence[tuple[float, _Form]], rest: float) -> _Form:
        """A centre, multiples of other forms less their centres, and anything up to `rest`."""
        self._unknowns += 1
        coefficients = np.zeros(self._unknowns if terms or rest else 0)
        for factor, form in terms:
            coefficients[: len(form.coefficients)] += factor * form.coefficients
            rest += 4 * UNIT * abs(factor) * form.radius + TINY  # the rounding of the line above
        if rest:
            coefficients[-1] = rest * _PAD
        return _Form(centre, coefficients, float(np.abs(coefficients).sum()) * _PAD)


def _linear(
    each_slope: Sequence[Interval], forms: Sequence[_Form], reaches: Sequence[float]
) -> tuple[list[tuple[float, _Form]], float]:
    """Each form with the middle of its slope, and the most that the slopes' spread can add."""
    terms, rest = [], 0.0
    for slope, form, reach in zip(each_slope, forms, reaches, strict=True):
        if form.radius != 0:
            middle, spread = _middle(slope)
            terms.append((middle, form))
            rest += spread * min(form.radius, reach) + TINY
    return terms, rest


class LongRun(Run):
    """A run on a single box, whose ranges and errors are cut down to what their forms allow."""

    def __init__(
        self,
        program: Program,
        box: Mapping[Node, Interval],
        premises: Sequence[Node],
        exact_box: Box | None,
    ) -> None:
        super().__init__(program, box, premises, exact_box)
        self._values, self._misses = _Forms(), _Forms()

    def _is_followed(self, step: Step) -> bool:
        known = (self.ranges[each] for each in step.operands)
        is_smooth = step.is_real and step.kind in _FOLLOWED and not step.is_numpy
        return is_smooth and all(np.isfinite(each.ends).all() for each in known)

    def _range(self, step: Step, args: list[Interval]) -> Interval:
        plain = super()._range(step, args)
        if not self._is_followed(step):
            return plain
        self.operations += 3
        forms = [self._values.get(n, *_middle(x)) for n, x in zip(step.operands, args, strict=True)]
        centres = [_point(form.centre) for form in forms]
        hulls = [x | centre for x, centre in zip(args, centres, strict=True)]
        reaches = [_reach(hull, form.centre) for hull, form in zip(hulls, forms, strict=True)]
        terms, rest = _linear(slopes(step, hulls), forms, reaches)
        centre, spread = _middle(ENCLOSE[step.kind](*centres))
        rounding = (4 * step.ulps if step.ulps else 1) * UNIT * float(largest(plain)[0]) + TINY
        rest += spread + rounding
        # A form that is mostly new says no more than the range; nor does one that is not finite.
        if not (terms and rest < _middle(plain)[1] < math.inf):
            return plain
        form = self._values.combined(centre, terms, rest)
        if not form.radius < math.inf:
            return plain
        self._values.keep(step.node, form)
        low, high = (_point(centre) + between(-form.radius, form.radius)).ends
        low, high = np.maximum(low, plain.lo), np.minimum(high, plain.hi)
        return between(low, high) if low <= high else plain

    def _error(self, step: Step) -> Error:
        plain = super()._error(step)
        if not self._is_followed(step):
            return plain
        distances = [float(self.distance(each)[0]) for each in step.operands]
        most = float((plain.relative * largest(self.ranges[step.node]) + plain.absolute)[0])
        if not (0 < most < math.inf and max(distances) < math.inf):
            return plain
        self.operations += 3
        forms = [self._misses.get(n, 0.0, d) for n, d in zip(step.operands, distances, strict=True)]
        hulls = [self.hull(each) for each in step.operands]
        terms, rest = _linear(slopes(step, hulls), forms, distances)
        rest += float(np.max(self._noise(step)))
        if not rest < 2 * most:
            return plain
        form = self._misses.combined(0.0, terms, rest)
        if not form.radius < math.inf:
            return plain
        self._misses.keep(step.node, form)
        return Error(absolute=np.array([form.radius])) if form.radius < most else plain


def _reach(hull: Interval, centre: float) -> float:
    return max(float(hull.hi[0]) - centre, centre - float(hull.lo[0])) * _PAD
