"""Python's operators, comparisons and truth, on any values."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable
from types import FunctionType

from mathema.ir import MIRRORED, Complex, Declined, Instance, Node, Unlifted, Value, Vector, apply
from mathema.libraries import Exact, Foreign

from . import arithmetic, library_numbers, names, questions, sequences, strings, views, words
from .budgets import MAX_BITS
from .classes import defines, descends, inherits, is_member, is_named_tuple, lookup
from .concrete import refuse, run_pure
from .host import as_number
from .machine import LARGEST_FLOAT, Machine
from .protocol import special
from .sorts import (
    BUILT_IN,
    INTEGER,
    LIBRARY,
    NONE,
    NUMBER,
    OBJECT,
    REAL,
    SEQUENCE,
    SET,
    STAND_IN,
    STR,
    TUPLE,
    Family,
    not_understood,
    one_of,
    sort_of,
)
from .values import (
    Choice,
    Ref,
    Truth,
    Unknown,
    alternatives,
    is_key,
    is_number,
    is_plain,
    is_special,
    is_text,
    kind_of,
    lower,
)

ARITHMETIC = (
    "add", "sub", "mul", "div", "floordiv", "mod", "pow", "matmul",
    "bitand", "bitor", "bitxor", "lshift", "rshift",
)  # fmt: skip
DUNDERS = {"div": "truediv", "bitand": "and", "bitor": "or", "bitxor": "xor"}
_BITWISE = {"bitand": "and", "bitor": "or", "bitxor": "ne", "lshift": "", "rshift": ""}
_MIRRORED = MIRRORED | {"eq": "eq", "ne": "ne"}
_ON_INTS = {name: getattr(operator, name) for name in ("add", "sub", "mul", *_MIRRORED)}
_ON_INTS |= {"bitand": operator.and_, "bitor": operator.or_, "bitxor": operator.xor}
_DIVISIONS = {"floordiv": operator.floordiv, "mod": operator.mod}
_CONVERSIONS: dict[type, Callable[[Value], Value]] = {
    int: lambda value: int.__add__(value, 0),
    float: float.__pos__,
    str: str.__str__,
    tuple: tuple,
}
_REPEATABLE = one_of(list, tuple, str)
# Python or the lifter may hold several copies of these, so their identity is not known.
_COPIED = (BUILT_IN - NONE) | TUPLE | LIBRARY | (STAND_IN - {Family.ITERATOR}) | one_of(slice)
_NEEDS_NO_METHOD = one_of(FunctionType, Family.BOUND, Family.ITERATOR)  # to be true


def binary(m: Machine, op: str, a: Value, b: Value) -> Value:
    """An arithmetic operator or a rich comparison."""
    if m.compiled:
        library_numbers.check_compiled(m, op, a, b)
    if type(a) is int and type(b) is int:
        library_numbers.check_arithmetic(m, op, a, b)
        if op in _ON_INTS and (op != "mul" or a.bit_length() + b.bit_length() < MAX_BITS):
            return _ON_INTS[op](a, b)
        if op in _DIVISIONS and b:
            return _DIVISIONS[op](a, b)
    if type(a) is Choice or type(b) is Choice:
        return m.split_all([a, b], lambda pair: binary(m, op, *pair))
    if op == "mod" and kind_of(a) is str:
        return m.call(str.__mod__, a, b)
    x, y = _as_built_in(m, a, op), _as_built_in(m, b, op)
    if all(kind_of(each) in BUILT_IN and sort_of(each) is not Family.OPAQUE for each in (x, y)):
        return _on_built_ins(m, op, x, y)
    if is_plain(a) and is_plain(b):
        return run_pure(m, _function(op), a, b)
    return _by_method(m, op, a, b)


def _function(op: str) -> Callable[[Value, Value], Value]:
    function: Callable[[Value, Value], Value] = getattr(operator, _method_names(op)[0])
    return function


def _method_names(op: str) -> tuple[str, str]:
    """The special methods of the left and of the right operand."""
    name = DUNDERS.get(op, op)
    return f"__{name}__", f"__{_MIRRORED.get(op, 'r' + name)}__"


def _as_built_in(m: Machine, value: Value, op: str) -> Value:
    """A named tuple or an enum's member as its base's value, if the operator is its base's."""
    cls = type(value)
    if cls is Ref:
        return sequences.settled_set(m, value)
    if isinstance(value, Exact) and descends(value.kind, int):
        return as_number(m, value) if inherits(value.kind, int, *_method_names(op)) else value
    if cls is Node or not (is_member(value) or is_named_tuple(value)):
        return value
    for base, convert in _CONVERSIONS.items():
        if descends(cls, base) and inherits(cls, base, *_method_names(op)):
            return convert(value)
    return value


def _arithmetic(m: Machine, op: str, a: Value, b: Value) -> Value:
    if _BITWISE.get(op) and kind_of(a) is bool and kind_of(b) is bool:
        return arithmetic.operate(m, _BITWISE[op], a, b)
    library_numbers.check_arithmetic(m, op, a, b)
    if op in _BITWISE:
        a, b = arithmetic.whole(m, a), arithmetic.whole(m, b)
    if op not in _MIRRORED and kind_of(a) is kind_of(b) is bool:
        m.refuse_foreign("arithmetic on two bools")
    on_ints = type(b) is Node and float not in (kind_of(a), kind_of(b))
    if op == "pow" and on_ints and m.known(apply("ge", b, 0)):
        result = apply("ipow", a, b)
        m.computed(result)
        return result
    return arithmetic.operate(m, op, a, b)


def _with_special(m: Machine, op: str, a: Value, b: Value) -> Value:
    """Beside an infinity or nan, any finite number compares and adds as 0 does."""
    x, y = (each if is_special(each) else 0.0 for each in (a, b))
    for each in (a, b):
        if op not in _MIRRORED and is_number(each):
            m.limit(each, LARGEST_FLOAT)
    if op in _MIRRORED or op in ("add", "sub"):
        return getattr(operator, op)(x, y)
    if op == "mul" and Node not in (type(a), type(b)):
        return run_pure(m, operator.mul, a, b)
    raise Declined("arithmetic on an infinity or nan")


def _on_built_ins(m: Machine, op: str, a: Value, b: Value) -> Value:
    left, right = kind_of(a), kind_of(b)
    if op != "matmul":
        if is_number(a) and is_number(b):
            return library_numbers.still_doubtful(m, _arithmetic(m, op, a, b), a, b)
        if left in REAL and right in REAL:
            return library_numbers.still_doubtful(m, _with_special(m, op, a, b), a, b)
        if left in NUMBER and right in NUMBER and not (is_special(a) or is_special(b)):
            return arithmetic.operate(m, op, a, b)
    kinds = {left, right}
    if kinds & NUMBER and kinds & SEQUENCE and (op != "mul" or kinds & {float, bool}):
        m.refuse_foreign("an operator between a number and a sequence")
    if op == "add" and left is right is str:
        return strings.concatenate(m, a, b)
    if op == "mul" and left in _REPEATABLE and right in REAL:
        return sequences.repeat(m, a, arithmetic.whole(m, b))
    if op == "mul" and left in REAL and right in _REPEATABLE:
        return sequences.repeat(m, b, arithmetic.whole(m, a))
    if left is right and left in (list, tuple):
        if op == "add":
            return sequences.concatenate(m, a, b)
        if op in _MIRRORED:
            return _compare_sequences(m, op, a, b)
    if left is right is dict and op in ("eq", "ne"):
        tables = [m.heap[each] if type(each) is Ref else each for each in (a, b)]
        equal: Truth = m.split_all(tables, lambda pair: _same_entries(m, *pair))
        return equal if op == "eq" else arithmetic.negate(equal)
    if op in ("mul", "mod") and bytes in kinds:
        raise Declined("repeating or formatting bytes is not lifted")
    if left in SET and right in SET and all(map(is_key, (*a, *b))):
        # Which of two equal members a new set keeps depends on their order.
        if op in _MIRRORED or len({type(each) for each in (*a, *b)} | {str}) == 1:
            return run_pure(m, _function(op), a, b)
    elif is_plain(a) and is_plain(b):
        return run_pure(m, _function(op), a, b)
    if op in ("lt", "le", "gt", "ge") and is_text(a) and is_text(b):
        return words.spelt(
            m, a, lambda x: words.spelt(m, b, lambda y: lower(questions.compared(op, x, y)))
        )
    if op in ("eq", "ne"):
        if is_text(a) and is_text(b):
            equal = arithmetic.operate(m, op, a, b)
            return lower(words.answered(m, equal)) if type(equal) is Node else equal
        if left is not right and not kinds <= SET:
            return op == "ne"
    return refuse(m, f"`{_function(op).__name__}` of {{}} and {{}}", _function(op), a, b)


def _compare_sequences(m: Machine, op: str, a: Value, b: Value) -> Value:
    def compare(xs: tuple[Value, ...], ys: tuple[Value, ...]) -> Value:
        if not xs or not ys or (op in ("eq", "ne") and len(xs) != len(ys)):
            return _ON_INTS[op](len(xs), len(ys))
        return m.branch(
            same(m, xs[0], ys[0]),
            lambda: compare(xs[1:], ys[1:]),
            lambda: op == "ne" if op in ("eq", "ne") else binary(m, op, xs[0], ys[0]),
        )

    both = [sequences.elements(m, a), sequences.elements(m, b)]
    return m.split_all(both, lambda pair: compare(*pair))


def _same_entries(m: Machine, a: dict[Value, Value], b: dict[Value, Value]) -> Value:
    if not all(map(is_key, (*a, *b))):
        raise Declined("a key is not a constant")

    def compare(keys: list[Value]) -> Value:
        if not keys or keys[0] not in b:
            return not keys
        equal = same(m, names.outer(a[keys[0]]), names.outer(b[keys[0]]))
        return m.branch(equal, lambda: compare(keys[1:]), lambda: False)

    return len(a) == len(b) and compare(list(a))


def same(m: Machine, a: Value, b: Value) -> Truth:
    """Equality as containers test it."""
    if is_special(a) and math.isnan(a):
        raise Declined("nan is looked for in a container")
    if a is not b and Choice in (type(a), type(b)):  # each shape has an identity of its own
        return truth(m, m.split_all([a, b], lambda pair: same(m, *pair)))
    if a is not b and type(a) is type(b) is Instance and a.cls is b.cls:
        # The two may be one object, which a container takes as equal without asking it.
        m.require(
            truth(m, binary(m, "eq", a, a)), Unlifted, "looks for an object unequal to itself"
        )
    return (a is b and type(a) is not Unknown) or truth(m, binary(m, "eq", a, b))


def _by_method(m: Machine, op: str, a: Value, b: Value) -> Value:
    """An operator by the special methods of its operands, in the order that Python tries them."""
    declined = not_understood(f"`{_function(op).__name__}` of {{}} and {{}}", a, b)
    if sort_of(a) in STAND_IN or sort_of(b) in STAND_IN:
        raise declined
    left, right = kind_of(a), kind_of(b)
    if left is bytes or (op == "mul" and _may_repeat(a, b)):
        raise declined
    forward, reflected = _method_names(op)
    tries = [(a, forward, b)]
    if op in _MIRRORED or left is not right:
        tries.append((b, reflected, a))
    is_subclass = left is not right and descends(right, left)
    if is_subclass and (op in _MIRRORED or not inherits(right, left, reflected)):
        tries.reverse()

    def attempt(rest: list[tuple[Value, str, Value]]) -> Value:
        if rest:
            result = _try_method(m, *rest[0])
            return m.split(result, lambda one: attempt(rest[1:]) if one is NotImplemented else one)
        if op not in ("eq", "ne"):
            raise declined
        return identical(m, a, b) if op == "eq" else arithmetic.negate(identical(m, a, b))

    return attempt(tries)


def _may_repeat(a: Value, b: Value) -> bool:
    """Whether a product may be a sequence repeated by a library's integer, whatever its model."""
    for items, count in ((a, b), (b, a)):
        is_sequence = descends(kind_of(items), list, tuple, str, bytes)
        if is_sequence and sort_of(count) not in BUILT_IN | OBJECT | TUPLE:
            return True
    return False


def _try_method(m: Machine, owner: Value, name: str, other: Value) -> Value:
    """One operand's answer, which is `NotImplemented` if it has none."""
    cls = kind_of(owner)
    if cls in BUILT_IN and not _built_in_may_answer(m, cls, name, kind_of(other)):
        return NotImplemented
    if defines(cls, name):
        return special(m, owner, name, other)
    if name != "__ne__" or not defines(cls, "__eq__"):
        return NotImplemented
    equal = special(m, owner, "__eq__", other)
    return m.split(
        equal, lambda one: one if one is NotImplemented else arithmetic.negate(truth(m, one))
    )


def _built_in_may_answer(m: Machine, cls: type, name: str, other: type) -> bool:
    """A built-in class has operators only for the built-in classes and their subclasses."""
    if cls in INTEGER and descends(other, float):
        return False
    if cls is float and descends(other, float) and m.context.model_of(lookup(other, name)):
        return False  # a library's float, whose own method comes first
    return any(base in BUILT_IN for base in other.__mro__)


def in_place(m: Machine, op: str, a: Value, b: Value) -> Value:
    """An augmented assignment's operator, which may change its left operand."""
    if is_number(a):
        return binary(m, op, a, b)
    if type(a) is Choice:
        return m.split(a, lambda one: in_place(m, op, one, b))
    name = f"__i{DUNDERS.get(op, op)}__"
    if op == "mul" and kind_of(a) not in BUILT_IN and sort_of(b) in SEQUENCE | STR | one_of(bytes):
        raise not_understood("multiplying {} in place by {}", a, b)  # Python never repeats `b`
    if sort_of(a) is Family.OPAQUE_TEXT or not defines(kind_of(a), name):
        return binary(m, op, a, b)
    if kind_of(a) is list:  # the right operand's reflected method comes before the list's own
        kinds = {kind_of(each) for _, each in alternatives(b)} - BUILT_IN
        if any(defines(kind, _method_names(op)[1]) for kind in kinds):
            raise Declined("this operand may not change the list in place")
    result = special(m, a, name, b)
    return m.split(result, lambda one: binary(m, op, a, b) if one is NotImplemented else one)


def unary(m: Machine, op: str, value: Value) -> Value:
    """`-`, `+` or `~`."""
    if type(value) is Choice:
        return m.split(value, lambda one: unary(m, op, one))
    if type(value) is int or (type(value) is float and op != "invert"):
        return getattr(operator, op)(value)
    sort = sort_of(value)
    if sort not in BUILT_IN:
        return special(m, value, f"__{op}__")
    if sort not in NUMBER:
        refuse(m, f"`{op}` of {{}}", getattr(operator, op), value)
    if kind_of(value) is bool:
        m.refuse_foreign("this operator on a bool")
    if op == "invert":
        return binary(m, "sub", unary(m, "neg", arithmetic.whole(m, value)), 1)
    if op == "neg":
        return arithmetic.operate(m, "neg", value)
    return arithmetic.whole(m, value) if kind_of(value) is bool else value


def identical(m: Machine, a: Value, b: Value) -> Truth:
    """`is`."""
    if type(a) is Choice or type(b) is Choice:
        return truth(m, m.split_all([a, b], lambda pair: identical(m, *pair)))
    kinds = {kind_of(a), kind_of(b)}
    if kinds == {bool}:
        if Node in (type(a), type(b)):
            m.refuse_foreign("`is`")
        return truth(m, arithmetic.operate(m, "eq", a, b))
    if any(type(each) is Unknown and each.kind is object for each in (a, b)):
        raise Declined(a.reason if type(a) is Unknown else b.reason)
    if any(isinstance(each, Foreign) and each.kind is object for each in (a, b)):
        raise Declined("`is` on a library's value whose class is not known")
    if any(isinstance(each, Foreign) for each in (a, b)) and kinds & NUMBER:
        raise Declined("`is` between a number and a library's value")
    if len(kinds) > 1 and kinds != {int, float}:
        return False
    if Ref in (type(a), type(b)) and Vector not in (type(a), type(b)):
        return a is b
    if any(sort_of(each) in _COPIED or type(each) is Instance for each in (a, b)):
        raise Declined("`is` between values that Python may or may not share")
    return a is b


def truth(m: Machine, value: Value) -> Truth:
    """What `if` makes of a value."""
    result: Truth = _truth(m, value)
    return result


def _truth(m: Machine, value: Value) -> Value:
    if type(value) is bool:
        return value
    if type(value) is Node:
        nothing = "" if value.type == "str" else 0
        return value if value.type == "bool" else arithmetic.operate(m, "ne", value, nothing)
    if type(value) is Choice:
        return m.split(value, lambda one: truth(m, one))
    if type(value) is Complex:
        return arithmetic.operate(m, "ne", value, 0)
    if type(value) in BUILT_IN:
        return bool(value)
    cls, sort = kind_of(value), sort_of(value)
    if sort in _NEEDS_NO_METHOD or cls is re.Match:
        return True
    if sort is Family.VIEW:
        return binary(m, "gt", m.split(sequences.view(m, value), views.size), 0)
    if sort in (Family.OPAQUE, Family.OPAQUE_TEXT):
        raise not_understood("the truth of {}", value)
    if defines(cls, "__bool__") and sort is not range:
        return truth(m, special(m, value, "__bool__"))
    if defines(cls, "__len__"):
        return binary(m, "gt", sequences.length(m, value), 0)
    return True
