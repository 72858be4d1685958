"""What the core needs to know of a region."""

from __future__ import annotations

from ..claims import Region
from ..ir import Node


class Member(float):
    """A number listed in a set: the float that is run, with the real number that was written."""

    node: Node

    def __new__(cls, value: float, node: Node) -> Member:
        member = super().__new__(cls, value)
        member.node = node
        return member


def is_empty(region: Region) -> bool:
    """Whether a region plainly has no value."""
    if region.kind == "set":
        return not region.members
    low, high = region.range.low, region.range.high
    return bool(low > high or (low == high and (low not in region.range or low in region.excluded)))
