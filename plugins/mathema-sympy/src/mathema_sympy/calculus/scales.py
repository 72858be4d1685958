"""Rates of growth, as a variable `w` grows without bound: `w^p`, `log(w)^q`, `exp(r * w^2)`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from mathema.ir.polynomials import Ratio

from .. import budgets
from ..effort import charge
from ..laws import Laws


@dataclass(frozen=True)
class Scale:
    """The exponential of a sum of multiples of things that tend to infinity.

    Each of those is a scale itself, or a number: 0 for `log(w)`, 1 for `log(log(w))`, and so on.
    """

    key: frozenset[tuple[Scale | int, str]]
    parts: dict[Scale | int, Ratio] = field(compare=False)


ONE = Scale(frozenset(), {})


class Scales:
    """Builds and compares scales, whose multiples may depend on a goal's variables."""

    def __init__(self, laws: Laws) -> None:
        self.laws = laws
        self._trends: dict[Scale, int | None] = {ONE: 0}

    def exp(self, terms: Iterable[tuple[Scale | int, Ratio]]) -> Scale:
        """The exponential of a sum."""
        charge(self.laws.session, budgets.NEW_SCALE)
        total: dict[Scale | int, Ratio] = {}
        for thing, multiple in terms:
            total[thing] = total[thing] + multiple if thing in total else multiple
        parts = {thing: multiple for thing, multiple in total.items() if multiple}
        return Scale(frozenset((thing, each.key) for thing, each in parts.items()), parts)

    def as_scale(self, thing: Scale | int) -> Scale:
        """The same thing as a scale; -1 gives `w`."""
        return (
            self.exp([(thing + 1, self.laws.ring.number(1))]) if isinstance(thing, int) else thing
        )

    def as_part(self, scale: Scale) -> Scale | int:
        """The one way to write a growing scale inside an exponential."""
        for thing, multiple in scale.parts.items():
            if (
                len(scale.parts) == 1
                and isinstance(thing, int)
                and thing
                and multiple.constant == 1
            ):
                return thing - 1
        return scale

    def times(self, a: Scale, b: Scale) -> Scale:
        """The product."""
        return self.exp([*a.parts.items(), *b.parts.items()])

    def power(self, scale: Scale, exponent: Ratio | int) -> Scale:
        """A constant power."""
        return self.exp((t, self.laws.reduce(c * exponent)) for t, c in scale.parts.items())

    def sign(self, value: Ratio) -> int | None:
        """1 or -1, if the value has that sign throughout the goal's domain."""
        if value.constant:
            return 1 if value.constant > 0 else -1
        return next((s for s, op in ((1, "gt"), (-1, "lt")) if self.laws.shows(op, value)), None)

    def trend(self, scale: Scale) -> int | None:
        """1 if the scale tends to infinity, -1 if to zero, 0 if it is one; None if unsure."""
        if scale not in self._trends:
            fastest = self.greatest(list(scale.parts))
            self._trends[scale] = None if fastest is None else self.sign(scale.parts[fastest])
        return self._trends[scale]

    def exceeds(self, a: Scale | int, b: Scale | int) -> bool:
        """Whether `a / b` certainly tends to infinity."""
        if isinstance(a, int) and isinstance(b, int):
            return a < b
        below = ((thing, -multiple) for thing, multiple in self.as_scale(b).parts.items())
        return self.trend(self.exp([*self.as_scale(a).parts.items(), *below])) == 1

    def greatest(self, things: list[Scale | int]) -> Scale | int | None:
        """The one that outgrows all the others, if one certainly does."""
        return next((a for a in things if all(a == b or self.exceeds(a, b) for b in things)), None)
