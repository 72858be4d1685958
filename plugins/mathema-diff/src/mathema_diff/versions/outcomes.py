"""What a call did, as data that any process can read, and how two such outcomes differ."""

from __future__ import annotations

import dataclasses
import enum
import math
import re
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal
from fractions import Fraction
from itertools import islice
from typing import Any, Literal, NamedTuple

from mathema.claims import Point
from mathema.origins import is_project_class

from .. import budgets

_ATOMS = (type(None), bool, int, float, str, bytes)
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_UNROUNDED = Context(MAX_PREC, Emin=MIN_EMIN, Emax=MAX_EMAX, traps=[])
EXTREME = 1e30  # an input beyond this, or within its inverse of zero, may well overflow


class Tree(NamedTuple):
    """A value by its type's name and its contents. Classes of two versions are never the same."""

    kind: str
    parts: tuple[Any, ...]


@dataclass(frozen=True)
class Outcome:
    """One call of one version."""

    point: Point
    given: Any = None  # the arguments before the call
    value: Any = None  # what it returned
    error: str = ""  # the exception's class, by `error_name`
    message: str = ""
    left: Any = None  # the arguments after the call
    stopped: str = ""  # why mathema ended the call, or did not make it
    warned: str = ""  # "overflow" or "invalid", if numpy said so
    lines: int = 0
    env: Mapping[str, Any] = field(default_factory=dict)  # the point, for evaluating formulas


def error_name(kind: type[BaseException]) -> str:
    """A class's name, with those of Python's that it extends, since a caller may catch by those."""
    own = [each for each in kind.__mro__ if each.__module__ == "builtins"]
    nearest = [each for each in own if not any(each in other.__mro__[1:] for other in own)]
    name, library = kind.__name__, kind.__module__.partition(".")[0].lstrip("_")
    if library != "builtins" and not is_project_class(kind):  # many have an `Error`
        name = f"{library}.{name}"
    if nearest in ([kind], [Exception]):
        return name
    return f"{name} ({', '.join(each.__name__ for each in nearest)})"


def kind_name(kind: type) -> str:
    """A class's name. A named tuple's has its fields, since its elements are read by those."""
    fields = getattr(kind, "_fields", ()) if issubclass(kind, tuple) else ()
    return f"{kind.__name__}({', '.join(fields)})" if fields else kind.__name__


def tree_of(value: Any, depth: int = 0) -> Any:
    """A value of Python's own simple types as it is, and any other as a `Tree`."""
    kind = type(value)
    if kind in _ATOMS:
        return value
    if depth > budgets.MAX_DEPTH:
        return Tree(kind.__name__, ())
    parts = islice(_parts(value), budgets.MAX_ITEMS)
    return Tree(kind_name(kind), tuple(tree_of(each, depth + 1) for each in parts))


def _parts(value: Any) -> Iterator[Any]:
    library = type(value).__module__.partition(".")[0]
    if isinstance(value, enum.Enum):
        yield value.name
    elif isinstance(value, Decimal | Fraction):  # exact, and equal if their values are
        yield str(value.normalize(_UNROUNDED) or 0 if isinstance(value, Decimal) else value)
    elif isinstance(value, complex):
        yield from (float(value.real), float(value.imag))
    elif isinstance(value, Mapping):
        yield from sorted(value.items(), key=lambda item: repr(item[0]))
    elif isinstance(value, set | frozenset):
        yield from sorted(value, key=repr)
    elif isinstance(value, list | tuple | deque | range):
        yield from value
    elif library in ("numpy", "pandas", "polars", "jax", "jaxlib", "torch"):
        yield from _library_parts(value)
    elif plain := next((each for each in (int, float, str) if isinstance(value, each)), None):
        yield plain(value)
    elif dataclasses.is_dataclass(value):
        yield from ((f.name, getattr(value, f.name, None)) for f in dataclasses.fields(value))
    elif getattr(value, "__dict__", None) and not callable(value):
        yield from sorted(vars(value).items(), key=lambda item: item[0])
    else:
        yield _ADDRESS.sub("", repr(value))


def _library_parts(value: Any) -> Iterator[Any]:
    if hasattr(value, "collect"):
        value = value.collect()
    labels: Any = getattr(value, "index", None)
    if hasattr(labels, "tolist"):
        yield labels.tolist()
    if hasattr(value, "columns"):
        yield from ((name, value[name]) for name in value.columns)
    elif listed := getattr(value, "tolist", None) or getattr(value, "to_list", None):
        yield from (str(getattr(value, "dtype", "")), listed())
    else:
        yield _ADDRESS.sub("", repr(value))


class Gap(NamedTuple):
    """How two outcomes differ."""

    kind: Literal["none", "unrun", "message", "overflow", "numbers", "outright"]
    old: float = 0.0  # for `numbers`, the two floats that are furthest apart for their size
    new: float = 0.0

    @property
    def relative(self) -> float:
        """The distance between the floats, as a share of the larger."""
        size = max(abs(self.old), abs(self.new))
        return abs(self.old - self.new) / size if size else 0.0


def gap_between(old: Outcome, new: Outcome, heed_types: bool = True) -> Gap:
    """`numbers` may be rounding. `outright` is a difference in anything but a float's value."""
    if old.stopped or new.stopped or repr(old.given) != repr(new.given):
        return Gap("unrun")
    floats: list[tuple[float, float]] = []
    is_alike = old.error == new.error and _alike(old.value, new.value, floats, heed_types)
    is_alike = is_alike and _alike(old.left, new.left, floats, heed_types)
    unequal = [(a, b) for a, b in floats if a != b and not (math.isnan(a) and math.isnan(b))]
    if is_alike and not unequal:
        return Gap("none" if old.message == new.message else "message")
    if _has_overflowed(old) or _has_overflowed(new):
        return Gap("overflow")
    if not is_alike or not all(math.isfinite(a) and math.isfinite(b) for a, b in unequal):
        return Gap("outright")
    return max((Gap("numbers", a, b) for a, b in unequal), key=lambda gap: gap.relative)


def _alike(old: Any, new: Any, floats: list[tuple[float, float]], heed_types: bool) -> bool:
    """Whether two values are the same but for their floats, which are put in pairs."""
    kinds = {type(old), type(new)}
    if kinds == {float} or (kinds == {int, float} and not heed_types and abs(old - new) < 1e300):
        floats.append((float(old), float(new)))
        return True
    if kinds != {Tree}:
        return len(kinds) == 1 and bool(old == new)
    if old.kind != new.kind or len(old.parts) != len(new.parts):
        return False
    pairs = zip(old.parts, new.parts, strict=True)
    return all(_alike(a, b, floats, heed_types) for a, b in pairs)


def numbers_in(value: Any) -> Iterator[int | float]:
    """The ints and floats of a tree."""
    if type(value) is Tree:
        for each in value.parts:
            yield from numbers_in(each)
    elif type(value) in (int, float):
        yield value


def kinds_in(value: Any) -> set[str]:
    """The names of the types in a tree."""
    if type(value) is not Tree:
        return {type(value).__name__}
    return {value.kind}.union(*map(kinds_in, value.parts))


def _has_overflowed(outcome: Outcome) -> bool:
    if outcome.error in ("OverflowError", "MemoryError") or outcome.warned == "overflow":
        return True
    floats = (each for each in numbers_in(outcome.value) if type(each) is float)
    if outcome.warned or all(map(math.isfinite, floats)):
        return False
    # Python's own products overflow in silence.
    sizes = [abs(each) for each in numbers_in(outcome.given) if each]
    return outcome.lines > budgets.QUICK_LINES / 10 or not all(
        1 / EXTREME < each < EXTREME for each in sizes
    )
