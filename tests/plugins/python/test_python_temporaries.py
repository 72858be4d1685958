"""An object that a claim makes on the spot may cache what it computes."""

import mathema
import pytest
from mathema import ir
from mathema.semantics.lifting import LiftingContext
from mathema_python.lifter import lift

X, LOG = ir.var("x"), []


class Square:
    def __init__(self, side: float):
        self.side, self._area, self._reads = side, None, 0

    @property
    def area(self):
        if self._area is None:
            self._area = self.side * self.side
        return self._area

    @property
    def reads(self):
        self._reads += 1
        return self._reads

    @property
    def grown(self):
        self._area, self.side = None, self.side + 1
        return self.side


def logged(side):
    square = Square(side)
    square._log = LOG
    return square


def test_a_cached_property_is_proven():
    claim = "for side in [0, 9], f(side).area == side^2"
    assert mathema.check(Square, claim, isolate=False).results[0].probes[0].verdict == "proven"


def made(context, maker=Square):
    return lift(maker, [X], {}, context).returns[0][1]


def test_a_changed_object_is_not_used_again():
    context = LiftingContext({})
    square = made(context)
    assert lift(Square.reads.fget, [square], {}, context).returns == [(ir.TRUE, 1)]
    with pytest.raises(ir.Declined, match="earlier call"):
        lift(Square.reads.fget, [square], {}, context)


@pytest.mark.parametrize(("maker", "field"), [(Square, Square.grown), (logged, Square.area)])
def test_a_public_field_or_a_shared_part_is_declined(maker, field):
    context = LiftingContext({})
    with pytest.raises(ir.Declined, match="outlives"):
        lift(field.fget, [made(context, maker)], {}, context)
