"""A model's arguments as this plugin's values."""

from __future__ import annotations

import math
from decimal import Decimal
from fractions import Fraction

from mathema.ir import Node, Value
from mathema.libraries import Host

from .amounts import Amount
from .ratios import Ratio
from .wholes import Whole, bounded


def integer(host: Host, value: Node | int) -> Whole:
    """An int or a bool."""
    return bounded(value, host.context.box)


def amount(host: Host, value: Value, kind: type) -> Amount:
    """Any number that an entry has accepted, as one of the class `kind`."""
    if isinstance(value, Amount):
        ratio = value.value
        if ratio.size == math.inf and ratio.bottom.constant == 1 and not value.error:
            # A claim made it of an int, where no ranges were at hand.
            return Amount.exactly(kind, Ratio.of(integer(host, ratio.top.node), ratio.unit))
        return Amount(kind, value.value, value.ideal, value.error, value.digits)
    if isinstance(value, Decimal | Fraction | float):
        return Amount.exactly(kind, Ratio.of(Fraction(value)))
    return Amount.exactly(kind, Ratio.of(integer(host, value)))
