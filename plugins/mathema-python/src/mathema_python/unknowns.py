"""Calls that stand for an unknown value. Only the second attempt at a proof allows them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

from mathema import ir
from mathema.ir import Declined, Node, Value

from .machine import Machine
from .values import Keywords, is_input, is_number, is_text, may_be_int


def uninterpreted(
    m: Machine, name: str, run: Callable[..., Any], operands: Sequence[Value], result: ir.Type
) -> Node | None:
    """What a pure function that always returns gives on ints and texts, as a new variable.

    `name` shows its constant arguments too, since calls of one name are taken to agree.
    """
    make = getattr(m.context, "uninterpreted", None)
    nodes = [ir.node(each) for each in operands]
    if make is None or any(each.type not in ("int", "str") for each in nodes):
        return None
    found: Node | None = make(name, run, nodes, result)
    return found


def required(
    m: Machine, name: str, run: Callable[..., Any], operands: Sequence[Value], result: ir.Type
) -> Node:
    """The same, where there is no other way to go on."""
    found = uninterpreted(m, name, run, operands, result)
    if found is None:
        raise Declined(f"no axiom describes `{name}`")
    return found


def by_lemmas(
    m: Machine, function: FunctionType, args: Sequence[Value], kwargs: Keywords
) -> Node | None:
    """A helper's result, of which its proven claims are known."""
    apply = getattr(m.context, "by_lemmas", None)
    if apply is None or m.compiled or m.handlers:  # which may catch an overflow in the helper
        return None
    if m.changes_settings:  # its claims were proven under the thread's own settings
        return None
    if not all(_is_as_in_a_claim(m, each) for each in (*args, *kwargs.values())):
        return None

    def require(condition: Node, error: type[BaseException]) -> None:
        m.require(condition, error, f"may call `{function.__name__}` outside its claims")

    found: tuple[Node, bool] | None = apply(function, args, kwargs, require)
    if found is None:
        return None
    m.trail.leave_out(function.__code__)
    m.foreign |= found[1]
    return found[0]


def _is_as_in_a_claim(m: Machine, value: Value) -> bool:
    """A claim is about Python's own numbers, and says nothing of an int where it has a float."""
    if value is None or (type(value) is str and is_text(value)):
        return True
    is_pythons = not m.foreign or is_input(value)
    return is_number(value) and is_pythons and not may_be_int(value)
