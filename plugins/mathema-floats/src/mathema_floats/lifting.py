"""The context of a lift that is made of the float64 run, and not of its mathematics."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Any

from mathema import ir
from mathema.ir import Box, Declined, Node, Value
from mathema.semantics.lifting import LiftingContext


class FloatLifting(LiftingContext):
    """A library's model that finds `inexact` here may write a call as it is run in floats."""

    max_lifters = 1  # a trace does not list what was computed, so it proves nothing in floats

    def __init__(self, box: Box, lengths: Sequence[Node] = ()) -> None:
        super().__init__(box, lengths)
        self.has_models = False
        self._calls = count()

    def inexact(self, how: str, value: Node, index: Sequence[Node]) -> Node:
        """An element of what a `ufunc` gives, or a `sum` that is added up in any order.

        The last digits may depend on where the operands lie in memory. So the mark holds the call
        and the element's index, and no two results are taken for one float.
        """
        return ir.library(f"inexact {how}", value, [ir.const(next(self._calls)), *index])

    def model_of(self, function: Any) -> Callable[..., Value] | None:
        found = super().model_of(function)
        self.has_models |= found is not None
        return found


def check_plain_numbers(roots: Iterable[Node]) -> None:
    """Decline what Python does another way if a number is a library's scalar."""
    for each in ir.postorder(list(roots)):
        is_sum = each.op == "library" and each.data in ("sum", "the claim's sum")
        if each.type == "real" and (is_sum or each.op == "round_to"):
            name = "sum" if is_sum else "round"
            raise Declined(f"how `{name}` rounds depends on whether a number is a library's scalar")
