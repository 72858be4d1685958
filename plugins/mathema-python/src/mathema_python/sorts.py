"""The sort of a value, by which every rule and model says what it understands.

A sort is a value's exact class, so that a subclass is never taken for its base. Only classes whose
whole behaviour the lifter knows are gathered into a `Family`.
"""

from __future__ import annotations

import cmath
from abc import ABCMeta
from enum import Enum, EnumMeta
from types import NoneType

from mathema.ir import Declined, Value, Vector
from mathema.libraries import Foreign

from .classes import is_class, is_member, is_named_tuple, is_python_above, plain_metaclass
from .values import Choice, Partial, Raised, Stream, Super, Unknown, is_plain, kind_of


class Family(Enum):
    """A sort that is not one class."""

    NAMED_TUPLE = "named tuple"
    MEMBER = "member of an enum"  # with no special methods of its own
    OBJECT = "object"  # whose class is written in Python throughout, so its source is followed
    LIBRARY = "value of a library"  # whose methods a plugin or an axiom pack may describe
    ITERATOR = "iterator"
    VIEW = "view of a dict"
    BOUND = "callable"  # a method or a partial call that was made during the call
    EXCEPTION = "exception"
    OPAQUE_TEXT = "text made from a symbolic value"
    OPAQUE = "value that is not followed"


Sort = type | Family
Sorts = frozenset[Sort]


def one_of(*members: Sort) -> Sorts:
    """A set of sorts."""
    return frozenset(members)


NONE = one_of(NoneType)
INTEGER = one_of(bool, int)
REAL = INTEGER | one_of(float)  # a symbolic real has the sort `float`, though it may hold an int
NUMBER = REAL | one_of(complex)
STR = one_of(str)
LIST = one_of(list)
DICT = one_of(dict)
SET = one_of(set, frozenset)
TUPLE = one_of(tuple, Family.NAMED_TUPLE)
SEQUENCE = TUPLE | one_of(list, range)
BUILT_IN = NONE | NUMBER | SET | one_of(str, bytes, tuple, list, dict, range)
OBJECT = one_of(Family.OBJECT)
LIBRARY = one_of(Family.LIBRARY)
CLASS = one_of(type, ABCMeta, EnumMeta)
INDEX = INTEGER | LIBRARY | one_of(Family.MEMBER)
# What the lifter puts in the place of a real value whose exact class it does not know.
STAND_IN = one_of(
    Family.ITERATOR,
    Family.VIEW,
    Family.BOUND,
    Family.EXCEPTION,
    Family.OPAQUE_TEXT,
    Family.OPAQUE,
    Super,
)
LIVE_VIEW = one_of(type({}.keys()), type({}.values()), type({}.items()))
ITERABLE = SEQUENCE | OBJECT | LIBRARY | LIVE_VIEW
ITERABLE |= one_of(str, bytes, dict, EnumMeta, Family.ITERATOR, Family.VIEW)


def sort_of(value: Value) -> Sort:
    """The sort of a value of one shape."""
    if type(value) is complex and not cmath.isfinite(value):
        return Family.OPAQUE
    if type(value) is Unknown:
        return Family.OPAQUE_TEXT if value.kind is str else Family.OPAQUE
    if type(value) is Stream:
        return Family.VIEW if value.reusable else Family.ITERATOR
    if type(value) is Partial:
        return Family.BOUND
    if type(value) is Raised:
        return Family.EXCEPTION
    cls = kind_of(value)
    if isinstance(value, Foreign):
        return Family.OPAQUE if cls is object else Family.LIBRARY  # it does not say its class
    if cls in BUILT_IN or cls in (Super, Choice):
        return cls
    if isinstance(value, Vector):
        return Family.LIBRARY
    if is_class(value) and (plain := plain_metaclass(cls)):
        return plain
    if is_named_tuple(value):
        return Family.NAMED_TUPLE
    if is_member(value) and is_plain(value):
        return Family.MEMBER
    return Family.OBJECT if is_python_above(cls) else cls


def not_understood(use: str, *values: Value) -> Declined:
    """The reason to decline a use of these values. `use` has a `{}` for each."""
    for value in values:
        if type(value) is Unknown:
            return Declined(value.reason)
    for value in values:
        use = use.replace("{}", _named(value), 1)
    return Declined(f"{use} is not lifted")


def _named(value: Value) -> str:
    sort = sort_of(value)
    if sort in STAND_IN and isinstance(sort, Family):
        return f"this {sort.value}"
    return f"a `{kind_of(value).__name__}`"
