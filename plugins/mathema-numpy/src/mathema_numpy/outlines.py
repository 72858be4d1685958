"""Learn the class and dtype of a result from the installed library, by calling it on samples."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from mathema import ir
from mathema.ir import Declined, Node, Value, Vector
from mathema.libraries import FOLDED_COUNT, Foreign, Host

from .arrays import Array, Flavour, may_be_int, table_of
from .dtypes import modelled
from .rehearsal import elements, really, refused
from .tables import INT

_NUMBERS = {"real": 1.0, "int": 1, "bool": True}
_TRUTHS = (True, False, True)  # out of order either way
_RUNNING = ("cumsum", "cumprod", "accumulate")
VARYING = "the dtype of this result depends on the values"


@dataclass(frozen=True)
class Outline:
    """What a call gives, apart from the numbers."""

    kind: type
    dtype: np.dtype[Any]
    relabelled: bool  # its labels are not those of its argument, in their order


def _may_be_numpy_int(host: Host, value: Value) -> bool:
    """A count of comparisons may be an int64, which widens a narrower array beside it."""
    if type(value) is int:
        return FOLDED_COUNT in host.notes and abs(value) <= np.iinfo(INT).max
    if type(value) is not Node or value.type != "int":
        return False
    return FOLDED_COUNT in host.notes or any(each.type == "bool" for each in ir.postorder([value]))


def sample(host: Host, value: Value, mixed: bool = False) -> Any:
    """A real value of the same class, dtype and number of axes.

    Unless `mixed`, bools are true, and what may be an int or a float is a float.
    """
    if mixed and _may_be_numpy_int(host, value):
        return np.int64(value if type(value) is int else 1)
    if isinstance(value, Node):
        return _NUMBERS.get("int" if mixed and may_be_int(host, value) else value.type, "")
    if not isinstance(value, Array | Vector | np.ndarray) and type(value) is not tuple:
        if isinstance(value, Foreign):
            raise Declined(f"passes a `{value.kind.__name__}` where it has no model")
        return value
    table = table_of(host, value)
    shape = (3,) * len(table.shape)
    if mixed and table.dtype.kind == "b":
        real = np.resize(_TRUTHS, shape)
    else:
        real = elements(shape, INT if mixed and may_be_int(host, value) else table.dtype)
    if not isinstance(value, Array):
        return real if isinstance(value, np.ndarray) else real.tolist()
    return real[()] if issubclass(value.kind, np.generic) else value.flavour.make(real)


def outline(
    host: Host, run: Callable[..., Any], args: Sequence[Value], kwargs: Mapping[str, Value]
) -> Outline:
    """Raises `Declined` if the library refuses such arguments."""
    first = _rehearse(host, run, args, kwargs, False)
    given = (*args, *kwargs.values())
    bools = any(isinstance(x, Array) and table_of(host, x).dtype.kind == "b" for x in given)
    uncertain = any(may_be_int(host, each) or _may_be_numpy_int(host, each) for each in given)
    if not bools and not uncertain:
        return first
    second = _rehearse(host, run, args, kwargs, True)
    if (first.kind, first.dtype) != (second.kind, second.dtype):
        raise Declined(VARYING)
    return first if first.relabelled else second


def _rehearse(
    host: Host,
    run: Callable[..., Any],
    args: Sequence[Value],
    kwargs: Mapping[str, Value],
    mixed: bool,
) -> Outline:
    given = [sample(host, each, mixed) for each in args]
    keywords = {name: sample(host, each, mixed) for name, each in kwargs.items()}
    # Before 2.5, numpy's running sums and products crash the process on such an `out`.
    is_running = getattr(run, "__name__", "") in _RUNNING
    if is_running and keywords.get("out") is not None and not np.ndim(keywords["out"]):
        raise Declined("stores a running sum or product in an `out` that has no axis")
    try:
        real = really(run, given, keywords)
    except Exception as error:  # each library has errors of its own
        raise refused(error) from None
    flavour = Flavour.known.get(type(real))
    if flavour is None and not isinstance(real, np.generic | int | float):
        raise Declined(f"gives a `{type(real).__name__}`, which has no model")
    dtype = modelled(flavour.dtype(real) if flavour else np.asarray(real).dtype)
    relabelled = bool(flavour and flavour.labelled and list(real.index) != [0, 1, 2])
    return Outline(type(real), dtype, relabelled)
