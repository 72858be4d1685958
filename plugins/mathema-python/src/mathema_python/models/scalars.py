"""Classes, attributes and conversions."""

from __future__ import annotations

import collections.abc
import dataclasses
import math
import operator
import os
import re
import typing
from collections.abc import Callable
from functools import partial
from types import FunctionType, UnionType
from typing import Any

from mathema import ir
from mathema.ir import Complex, Declined, Node, Value
from mathema.libraries import Foreign

from .. import (
    arithmetic,
    attributes,
    construction,
    generated,
    library_numbers,
    operators,
    sequences,
)
from ..classes import MISSING, defines, descends, is_class, lookup
from ..concrete import run_pure
from ..construction import SIMPLE_ERRORS
from ..machine import Machine
from ..protocol import special
from ..sorts import (
    CLASS,
    INTEGER,
    ITERABLE,
    LIBRARY,
    LIST,
    NONE,
    NUMBER,
    OBJECT,
    REAL,
    STAND_IN,
    STR,
    Family,
    not_understood,
    one_of,
    sort_of,
)
from ..values import (
    UNBOUND,
    Ref,
    Super,
    Unknown,
    floatness,
    is_float,
    is_input,
    is_number,
    is_plain,
    is_special,
    kind_of,
    may_be_int,
)
from . import reading
from .catalogue import ANY, model

_CONVERTIBLE = NONE | REAL | OBJECT | LIBRARY
_CLASSES = CLASS | one_of(tuple, UnionType)
_SELF_DESCRIBING = (
    NUMBER | NONE | STR | LIST | one_of(tuple)
)  # no attributes but those of their class
_STANDARD_HOOKS = [
    lookup(each, "__subclasshook__")
    for each in (object, *vars(collections.abc).values())
    if is_class(each)
]


def _by_class(m: Machine, value: Value, use: Callable[[type], Value]) -> Value:
    cls, sort = kind_of(value), sort_of(value)
    is_known = sort not in STAND_IN or sort in (Family.EXCEPTION, Family.OPAQUE_TEXT)
    if (not is_known and cls is not re.Match) or defines(cls, "__class__"):
        raise not_understood("the class of {}", value)
    # Which subclass a library's value has may not be known.
    subclasses = getattr(value, "subclasses", ()) if isinstance(value, Foreign) else ()
    if any(use(each) is not use(cls) for each in subclasses):
        raise not_understood("the class of {}", value)
    if cls is complex and use(complex) is not use(library_numbers.classes_of(m, value)[-1]):
        m.refuse_foreign("the class of a complex number")
    if type(value) is Node and value.op != "var" and use(complex) is not use(cls):
        m.inspects_numbers = True
    if type(value) is Node and value.type == "real" and use(int) is not use(float):
        if may_be_int(value):
            m.refuse_foreign("whether this number is an int")
        return m.branch(floatness(value), lambda: use(float), lambda: use(int))
    return use(cls)


@model(type, value=ANY)
def _type(m: Machine, value: Value, /) -> Value:
    if type(value) is Node:
        m.refuse_foreign("`type`")
    return _by_class(m, value, lambda cls: cls)


@model(isinstance, value=ANY, classes=_CLASSES)
def _is_instance(m: Machine, value: Value, classes: Value, /) -> Value:
    if m.compiled:
        raise Declined("numba gives a number one class for all paths")
    if type(value) is Node and (value.type == "bool" or not (is_input(value) or classes is float)):
        answers = {_is_subclass(m, cls, classes) for cls in library_numbers.classes_of(m, value)}
        if len(answers) > 1:
            m.refuse_foreign("`isinstance`")
    return _by_class(m, value, lambda cls: _is_subclass(m, cls, classes))


@model(issubclass, cls=CLASS, classes=_CLASSES)
def _is_subclass(m: Machine, cls: Value, classes: Value, /) -> bool:
    for each in _listed(classes):
        if sort_of(each) not in CLASS or lookup(each, "__subclasshook__") not in _STANDARD_HOOKS:
            raise Declined("this class decides for itself what its instances are")
    if not is_class(cls):
        raise not_understood("asking what {} descends from", cls)
    return issubclass(cls, classes)


def _listed(classes: Value) -> list[Value]:
    if type(classes) is UnionType:
        classes = typing.get_args(classes)
    if type(classes) is not tuple:
        return [classes]
    return [each for part in classes for each in _listed(part)]


@model(callable, value=ANY)
def _callable(m: Machine, value: Value, /) -> Value:
    if sort_of(value) is Family.BOUND:
        return True
    return _by_class(m, value, lambda cls: defines(cls, "__call__"))


@model(hasattr, owner=ANY, name=STR)
def _has_attribute(m: Machine, owner: Value, name: Value, /) -> Value:
    if type(name) is not str or sort_of(owner) not in _SELF_DESCRIBING:
        absent = Unknown("an attribute that is absent")
        return m.split(_get_attribute(m, owner, name, absent), lambda one: one is not absent)
    if sort_of(owner) in NUMBER and not is_input(owner):
        answers = {lookup(cls, name) is MISSING for cls in library_numbers.classes_of(m, owner)}
        if len(answers) > 1:
            m.refuse_foreign("`hasattr`")
    return _by_class(m, owner, lambda cls: lookup(cls, name) is not MISSING)


@model(getattr, owner=ANY, name=STR, default=ANY)
def _get_attribute(m: Machine, owner: Value, name: Value, default: Value = UNBOUND, /) -> Value:
    if type(name) is not str:
        raise Declined("the name of an attribute is not fixed")
    if default is not UNBOUND and _lacks(m, owner, name):
        return default
    with m.not_following(AttributeError):
        return attributes.attribute(m, owner, name)


def _lacks(m: Machine, owner: Value, name: str) -> bool:
    if sort_of(owner) not in NUMBER:
        return attributes.is_missing(m, owner, name)
    others = [] if is_input(owner) else library_numbers.classes_of(m, owner)
    return all(lookup(cls, name) is MISSING for cls in (int, float, complex, *others))


@model(setattr, owner=OBJECT, name=STR, value=ANY)
def _set_attribute(m: Machine, owner: Value, name: Value, value: Value, /) -> None:
    if type(name) is not str:
        raise Declined("the name of an attribute is not fixed")
    attributes.set_attribute(m, owner, name, value)


model(os.fspath, path=STR)(lambda m, path: path)


@model(object.__new__, cls=CLASS)
def _new_object(m: Machine, cls: Value, /) -> Value:
    return construction.blank(m, cls)


@model(tuple.__new__, cls=CLASS, source=ITERABLE)
def _new_tuple(m: Machine, cls: Value, source: Value, /) -> Value:
    if not is_class(cls) or not descends(cls, tuple):
        raise Declined("makes a tuple of a class that is not one")
    return m.split(sequences.elements(m, source), partial(generated.tuple_of, cls))


@model(object.__setattr__, owner=OBJECT, name=STR, value=ANY)
def _set_field(m: Machine, owner: Value, name: Value, value: Value, /) -> None:
    if type(name) is not str:
        raise Declined("the name of an attribute is not fixed")
    attributes.set_field(m, owner, name, value)


@model(object.__init__, owner=OBJECT)
def _initialise(m: Machine, owner: Value, /) -> None:
    return None


@model(*{lookup(cls, "__init__") for cls in SIMPLE_ERRORS}, owner=ANY, message=ANY)
def _initialise_error(m: Machine, owner: Value, /, *message: Value) -> None:
    if type(owner) is not Ref:
        raise Declined("initialises an exception that is already made")


@model(super, after=ANY, instance=ANY)
def _super(m: Machine, after: Value, instance: Value, /) -> Value:
    cls = instance if is_class(instance) else kind_of(instance)
    if sort_of(instance) in STAND_IN | NUMBER or not is_class(after) or not descends(cls, after):
        raise Declined("these arguments of `super` are not lifted")
    return Super(after, instance)


@model(dataclasses.replace, owner=OBJECT, changes=ANY)
def _replace(m: Machine, owner: Value, /, **changes: Value) -> Value:
    cls = kind_of(owner)
    if not dataclasses.is_dataclass(cls) or generated.init_only(cls) or defines(cls, "__class__"):
        raise not_understood("`replace` of {}", owner)
    fields = [each.name for each in dataclasses.fields(cls) if each.init]
    if not changes.keys() <= set(fields):
        raise Declined("replaces something that is not a field")
    kept = {name: attributes.attribute(m, owner, name) for name in fields if name not in changes}
    return m.call(cls, **changes, **kept)


@model(bool, value=ANY)
def _truth(m: Machine, value: Value = False, /) -> Value:
    return operators.truth(m, value)


model(operator.truth, value=ANY)(lambda m, value, /: operators.truth(m, value))


@model(float, defers=True, value=_CONVERTIBLE | STR)
def _float(m: Machine, value: Value = 0.0, /) -> Value:
    if type(value) is str:
        return run_pure(m, float, value)
    if type(value) is Node and value.type == "str":
        return reading.read_float(m, value)
    if type(value) is float:
        return value
    if type(value) in (int, bool) and abs(value) <= 2**53:
        return float(value)
    if type(value) is Node and value.op in ("var", "item") and is_float(value):
        return value
    return _convert(float, m, value)


def _convert(function: Callable[[Any], object], m: Machine, value: Value, /) -> Value:
    """A function of one number. An object's special method answers, and on numbers an axiom."""
    name, sort = f"__{function.__name__}__", sort_of(value)
    if value is None:
        return run_pure(m, function, None)
    if function is abs and type(value) is float:
        return abs(value)
    is_overloaded = type(lookup(kind_of(value), name)) is FunctionType
    if sort is Family.OBJECT or is_overloaded or (function is abs and isinstance(value, Foreign)):
        return special(m, value, name)
    return NotImplemented


model(abs, defers=True, value=_CONVERTIBLE | NUMBER)(partial(_convert, abs))


@model(int, defers=True, value=_CONVERTIBLE | STR, base=one_of(int))
def _int(m: Machine, value: Value = 0, /, base: Value = UNBOUND) -> Value:
    if base is not UNBOUND and is_plain((value, base)):
        return run_pure(m, int, value, base)
    if type(value) is Node and value.type == "str" and type(base) is not Node:
        return reading.read_int(m, value, 10 if base is UNBOUND else base)
    if base is not UNBOUND:
        raise Declined("reads a number in a base that is not fixed")
    return _convert(int, m, value)


for _function in (math.floor, math.ceil, math.trunc):
    model(_function, defers=True, value=_CONVERTIBLE)(partial(_convert, _function))


@model(round, defers=True, number=_CONVERTIBLE, ndigits=NONE | INTEGER | LIBRARY)
def _round(m: Machine, number: Value, ndigits: Value = None) -> Value:
    if ndigits is None:
        return _convert(round, m, number)
    if type(lookup(kind_of(number), "__round__")) is FunctionType:
        return special(m, number, "__round__", ndigits)
    return NotImplemented


@model(divmod, defers=True, a=REAL | LIBRARY, b=REAL | LIBRARY)
def _divmod(m: Machine, a: Value, b: Value, /) -> Value:
    return NotImplemented


@model(pow, base=ANY, exp=ANY, mod=NONE | INTEGER)
def _power(m: Machine, base: Value, exp: Value, mod: Value = None) -> Value:
    if mod is None:
        return operators.binary(m, "pow", base, exp)
    if is_plain((base, exp, mod)):
        return run_pure(m, pow, base, exp, mod)
    if not {sort_of(base), sort_of(exp)} <= INTEGER:
        raise not_understood("a modular power of {} and {}", base, exp)
    if any(library_numbers.may_be_count(m, each) for each in (base, exp, mod)):
        m.refuse_foreign("a modular power")
    base, exp, mod = (arithmetic.whole(m, each) for each in (base, exp, mod))
    m.require(ir.apply("ne", mod, 0), ValueError)
    m.require(ir.apply("ge", exp, 0), ir.Unlifted, "takes a modular inverse")
    return arithmetic.operate(m, "mod", ir.apply("ipow", base, exp), mod)


@model(complex, real=REAL, imag=REAL)
def _complex(m: Machine, real: Value = 0.0, imag: Value = 0.0) -> Value:
    if not is_number(real) or not is_number(imag):
        raise Declined("a complex number has an infinite or nan part")
    return Complex(*(ir.node(m.call(float, each)) for each in (real, imag)))


@model(complex.conjugate, value=one_of(complex))
def _conjugate(m: Machine, value: Value, /) -> Value:
    return Complex(Complex.of(value).real, ir.apply("neg", Complex.of(value).imag))


def _classify(test: Callable[[float], bool], m: Machine, value: Value, /) -> Value:
    return test(value) if is_special(value) else NotImplemented


for _test in (math.isnan, math.isinf, math.isfinite):
    model(_test, defers=True, value=REAL | LIBRARY)(partial(_classify, _test))
