"""The tracer as a lifter, for code that the lifter of Python source has declined.

Whatever no explored path covers is `Unlifted`, so a claim is proven only if the provers show that
the paths cover its domain.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from mathema.ir import FALSE, TRUE, Declined, Exported, Lifted, Value, Vector
from mathema.plugin import Lifting

from .screening import Screen

_TRUSTED = "The formula is traced, so a constant that the code works out is taken as its float."


def lift(
    function: Callable[..., Any],
    args: Sequence[Value],
    kwargs: Mapping[str, Value],
    context: Lifting,
) -> Lifted:
    """All that a call can do at a fixed shape. One that cannot gain is not run at all."""
    args, kwargs = [_plain(x) for x in args], {name: _plain(x) for name, x in kwargs.items()}
    vectors = [each for each in (*args, *kwargs.values()) if isinstance(each, Vector)]
    if any(each.length.op != "const" for each in vectors):
        raise Declined("a vector of any length cannot be traced")
    screen = Screen(function)
    if not (screen.gains or any(each.kind.__module__ == "numpy" for each in vectors)):
        raise Declined("the function calls no library that tracing would see through")
    from ..rounding import is_quiet
    from .covering import cover

    if not is_quiet(context):
        raise Declined("numpy is set to raise on errors that a trace passes over")

    def run(called: Callable[..., Any], given: Sequence[Any], named: Mapping[str, Any]) -> Any:
        try:
            return _finished(context.run(called, given, named))
        finally:
            screen.restore()

    return replace(cover(function, args, kwargs, context, run), assumes=_TRUSTED)


def _finished(result: Any) -> Any:
    """The result, unless reading it would run more code, outside the guard."""
    if isinstance(result, Iterator):
        raise Declined("the result holds an iterator")
    if type(result) in (tuple, list, dict):
        for each in result.values() if type(result) is dict else result:
            _finished(each)
    return result


def _plain(value: Value) -> Value:
    """An argument that this plugin holds as a symbolic array, as nested vectors."""
    value = value.original if isinstance(value, Exported) else value
    if not type(value).__module__.startswith(__name__.partition(".")[0]):
        return value
    from ..arrays import Array

    if type(value) is Array and value.memory.fixed:
        table = value.view(value.memory.fixed)
        complete = table.cell.missing is FALSE and not table.cell.faults and table.keep is TRUE
        if complete and table.shape and table.dtype == float:
            return replace(table.vector(lambda cell: cell.value), kind=value.kind)
    raise Declined("only arrays of float64 can be traced")
