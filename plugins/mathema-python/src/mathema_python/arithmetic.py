"""Operations on numbers, and numbers that are used as integers."""

from __future__ import annotations

import operator

from mathema import ir
from mathema.ir import Complex, Value, apply
from mathema.libraries import Foreign

from . import powers, views
from .classes import descends
from .concrete import run_pure
from .machine import Machine
from .protocol import special
from .sorts import not_understood
from .values import Choice, Truth, Whole, floatness, is_number, kind_of, lower, may_be_int


def operate(m: Machine, op: str, *operands: Value) -> Value:
    """One operation of the graph, with its failures."""
    is_power = op == "pow" and all(map(is_number, operands)) and not m.foreign
    result = powers.power(m, *operands) if is_power else ir.operate(op, operands, m.require)
    for part in (result.real, result.imag) if isinstance(result, Complex) else (result,):
        if part.op != "const":
            m.computed(part)
    return lower(result)


def negate(condition: Truth) -> Truth:
    """Not."""
    return not condition if isinstance(condition, bool) else apply("not", condition)


def whole(m: Machine, value: Value) -> Value:
    """A value that Python needs to be an int, such as an index."""
    if kind_of(value) is bool:
        m.refuse_foreign("a bool as an integer")
    if descends(type(value), int):  # Python reads a subclass's int without asking it
        return int.__add__(value, 0)
    if type(value) is Choice:
        return m.split(value, lambda one: whole(m, one))
    if isinstance(value, Foreign):
        return special(m, value, "__index__")
    if not is_number(value):
        raise not_understood("using {} as an integer", value)
    number = ir.number(value)
    if may_be_int(number):
        m.refuse_foreign("whether this number is an int")
    if number.type == "real":
        m.branch(floatness(number), lambda: run_pure(m, operator.index, 0.0), lambda: None)
    return lower(apply("trunc", number))


def position(m: Machine, count: Whole, key: Value) -> Value:
    """An index counted from 0, with the failure if it is out of range."""
    index = whole(m, key)
    if type(index) is int and type(count) is int:
        return index % count if -count <= index < count else m.fail(IndexError)

    def backward() -> Value:
        distance = -index if type(index) is int else operate(m, "neg", index)
        m.require(apply("ge", count, distance), IndexError)
        return lower(views.plus(count, index))

    def forward() -> Value:
        m.require(apply("lt", index, count), IndexError)
        return index

    return m.branch(apply("ge", index, 0), forward, backward)
