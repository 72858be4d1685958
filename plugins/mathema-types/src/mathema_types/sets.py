"""Narrow a region to its whole numbers, or a set to one type."""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction

from mathema.claims import Region
from mathema.ir import Range, const, nearest_float
from mathema.semantics.domains import Member


def whole_numbers(region: Region) -> Region:
    """The integers of a region."""
    if region.kind == "set":
        numbers = (each for each in region.members if isinstance(each, int | float))
        return replace(region, members=tuple(int(each) for each in numbers if each % 1 == 0))
    low, high = region.range.low, region.range.high
    if not isinstance(low, float):
        low = math.floor(low) + 1 if region.range.low_open else math.ceil(low)
    if not isinstance(high, float):
        high = math.ceil(high) - 1 if region.range.high_open else math.floor(high)
    return replace(region, kind="int", range=Range(low, high))


def of_one_type(region: Region) -> Region:
    """A vector over a set that lists any float holds floats only, as its formula assumes."""
    if not region.shape or not any(isinstance(each, float) for each in region.members):
        return region
    members = (
        Member(nearest_float(m), const(Fraction(m))) if type(m) is int else m
        for m in region.members
    )
    return replace(region, members=tuple(members))
