"""Taylor forms: bounds whose excess shrinks as a power of the box's width."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations_with_replacement

import numpy as np
from mathema.ir import Declined, Node, differentiate, expand, postorder

from . import budgets
from .enclosures import Values, enclose
from .functions import power
from .kernel import Interval, constant

_STEPWISE = frozenset(["mod", "floordiv", "ceil", "trunc", "round", "round_to", "library"])
_KINKED = frozenset(["abs", "min", "max"])


def size(*roots: Node) -> int:
    return sum(1 for node in postorder(roots) if node.free)


class Expansion:
    """A function's partial derivatives, up to an order that can be raised."""

    def __init__(self, function: Node, variables: Sequence[Node]) -> None:
        self.function = expand(function, _STEPWISE)
        self.variables = [each for each in variables if each in function.free]
        self.partials: dict[tuple[Node, ...], Node] = {(): expand(self.function, _KINKED)}
        self.order, self._highest = 0, budgets.MAX_TAYLOR_ORDER

    def raise_order(self) -> int:
        """Go one order up if that is possible and affordable; the number of nodes that it built."""
        keys = list(combinations_with_replacement(self.variables, self.order + 1))
        if self.order == self._highest or not 0 < len(keys) <= budgets.MAX_TAYLOR_TERMS:
            return 0
        try:
            more = {k: differentiate(self.partials[k[:-1]], k[-1], piecewise=True) for k in keys}
        except Declined:
            more = {}
        nodes = size(*more.values())
        if more and nodes <= budgets.MAX_TAYLOR_NODES:
            self.partials.update(more)
            self.order += 1
        else:
            self._highest = self.order
        return nodes

    def form(self, order: int, box: Values, centre: Values) -> tuple[Interval, int]:
        """The function's bounds where it is regular enough, and the operations that they took."""
        offsets = {each: box[each] - centre[each] for each in self.variables}
        terms, count = [], 0
        for key, partial in self.partials.items():
            if len(key) > order or (partial.op == "const" and partial.data == 0):
                continue
            values = box if len(key) == order else centre
            count += enclose([partial], values) + 2 * len(key)
            term = values[partial]
            for each, times in Counter(key).items():
                if times > 1:
                    term = term * constant(Fraction(1, math.factorial(times)))
                term = term * (
                    power(offsets[each], constant(times)) if times > 1 else offsets[each]
                )
            terms.append(term)
        return reduce(Interval.__add__, terms, Interval(np.zeros((2, 1)))), count
