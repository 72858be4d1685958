"""What other plugins may use to lift code that changes state, and to read its source."""

from .drivers import any_log, blank, drop_log, unless_refused
from .in_place import Changes, InPlace
from .lifter import YIELDS
from .names import READS_STATE
from .source import definition_of, file_named, own_nodes
from .values import INT_OR_FLOAT, is_float

__all__ = [
    "INT_OR_FLOAT",
    "READS_STATE",
    "YIELDS",
    "Changes",
    "InPlace",
    "any_log",
    "blank",
    "definition_of",
    "drop_log",
    "file_named",
    "is_float",
    "own_nodes",
    "unless_refused",
]
