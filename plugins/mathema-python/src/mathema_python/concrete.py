"""Ask Python itself, where that is safe, and do not predict it."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import NoReturn

from mathema.ir import Value

from .machine import Machine
from .sorts import BUILT_IN, NUMBER, not_understood, sort_of
from .values import kind_of, may_be_int


def run_pure(
    m: Machine, function: Callable[..., object], /, *args: Value, **kwargs: Value
) -> Value:
    """Really run a built-in that has no effects, on values that `is_plain` or `is_key` accepts."""
    try:
        result = function(*args, **kwargs)
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        m.fail_as(error)
    return m.new(list, tuple(result)) if type(result) is list else result


def refuse(m: Machine, use: str, function: Callable[..., object], *operands: Value) -> NoReturn:
    """End a path on which no rule fits: with a `TypeError` if Python gives one, or else declined.

    `function` is tried on specimens of the operands' classes, so it must be one that refuses an
    operand for its class alone. `use` is as for `not_understood`.
    """
    if any(sort_of(each) not in BUILT_IN for each in operands):
        raise not_understood(use, *operands)
    refusals = []
    for specimens in itertools.product(*(_specimens(m, each) for each in operands)):
        try:
            function(*specimens)
        except TypeError as error:
            refusals.append(error)
            continue
        except (ArithmeticError, LookupError, ValueError):
            pass
        raise not_understood(use, *operands)
    m.fail_as(refusals[0])


def _specimens(m: Machine, value: Value) -> list[object]:
    cls = kind_of(value)
    if cls in NUMBER:
        m.refuse_foreign("whether this is refused")
    if may_be_int(value):
        return [0, 0.0]
    return [range(0) if cls is range else cls()]
