"""Read and set attributes, by Python's own rules of lookup."""

from __future__ import annotations

import builtins
import collections
import functools
import re
import sys
import threading
from enum import Enum, EnumMeta
from types import (
    ClassMethodDescriptorType,
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    MethodDescriptorType,
    ModuleType,
    SimpleNamespace,
    UnionType,
    WrapperDescriptorType,
)
from typing import Any
from weakref import WeakSet

from mathema import ir
from mathema.ir import Complex, Declined, Instance, Node, Unlifted, Value, apply
from mathema.libraries import Foreign

from . import imitations, libraries, library_numbers, names
from .classes import (
    CACHED,
    METHODS,
    MISSING,
    defines,
    descends,
    inherits,
    is_class,
    is_member,
    is_named_tuple,
    is_python,
    lookup,
)
from .host import host_of
from .machine import Machine
from .protocol import special
from .sorts import BUILT_IN, NUMBER, STAND_IN, Family, not_understood, sort_of
from .values import (
    Choice,
    Closure,
    Keywords,
    Partial,
    Raised,
    Ref,
    Super,
    Unknown,
    alternatives,
    floatness,
    is_data,
    is_float,
    is_special,
    kind_of,
    lower,
    may_be_int,
)

_FIELD = type(vars(collections.namedtuple("_Pair", "first"))["first"])


# The C classes that are known to read and set attributes as `object` does.
_USUAL = BUILT_IN | {object, slice, SimpleNamespace, FunctionType, BaseException, re.Pattern}
_USUAL |= {each for each in vars(builtins).values() if is_class(each) and descends(each, Exception)}

# The contexts in which a driver has left some fields of an object out.
hides_fields: WeakSet[object] = WeakSet()


def attribute(m: Machine, owner: Value, name: str) -> Value:
    """`owner.name`. An attribute that is not found is declined, since Python has fallbacks."""
    if type(owner) is Choice:
        return m.split(owner, lambda one: attribute(m, one, name))
    is_live = kind_of(owner) is type(owner)
    if m.remembers and is_live and m.where and name in m.where.file.reassigned:
        raise names.stale(name)
    if type(owner) is ModuleType:
        if name not in vars(owner):
            raise Declined(f"the attribute `{name}` of `{owner.__name__}` is not known")
        return names.module_value(m, vars(owner), name, None)
    if type(owner) is Super:
        return _of_super(m, owner, name)
    if is_class(owner):
        return _of_class(owner, name)
    if type(owner) is threading.local and name in _of_thread(m, owner):
        return names.outer(vars(owner)[name])
    if type(owner) is UnionType and name == "__args__":
        return owner.__args__
    if type(owner) is Raised and owner.fields:
        return attribute(m, owner.fields, name)
    if isinstance(owner, Foreign):
        found = owner.attribute(host_of(m), name)
        if found is not NotImplemented:
            return libraries.taken(m, found)
    if type(owner) is Unknown and owner.kind is bytes and name == "decode":
        return Partial(bytes.decode, (owner,))
    is_match = type(owner) is Unknown and owner.kind is re.Match
    if is_match and type(lookup(re.Match, name)) is MethodDescriptorType:
        return Partial(lookup(re.Match, name), (owner,))
    _check_not_imitated(m, owner, name)
    sort = sort_of(owner)
    if type(owner) is Closure or sort in STAND_IN - {Family.OPAQUE_TEXT}:
        raise not_understood(f"the attribute `{name}` of {{}}", owner)
    if sort in NUMBER:
        return _of_number(m, owner, name)
    return _of_instance(m, owner, name)


def _check_not_imitated(m: Machine, owner: Value, name: str) -> None:
    """The private parts of an imitation are not those of the real container."""
    is_private = name.startswith("_") and descends(kind_of(owner), imitations.Imitation)
    if is_private and getattr(getattr(m.where, "file", None), "name", "") != imitations.__file__:
        raise not_understood(f"the attribute `{name}` of {{}}", owner)


def is_missing(m: Machine, owner: Value, name: str) -> bool:
    """Whether reading an attribute is sure to raise `AttributeError`, with no code run."""
    cls, sort = kind_of(owner), sort_of(owner)
    if sort in STAND_IN | NUMBER or type(owner) is Closure or lookup(cls, name) is not MISSING:
        return False
    if defines(cls, "__getattr__"):
        return False
    if cls is threading.local:
        return name != "__dict__" and name not in _of_thread(m, owner)
    if type(owner) is ModuleType:
        return name not in vars(owner) and "__getattr__" not in vars(owner)
    if is_class(owner):
        return inherits(cls, type, "__getattribute__") and lookup(owner, name) is MISSING
    if isinstance(owner, Foreign):  # whose own attributes are not followed
        is_closed = inherits(cls, object, "__getattribute__") and not cls.__dictoffset__
        return is_closed and owner.attribute(host_of(m), name) is NotImplemented
    if m.context in hides_fields and (_is_object(owner) or type(owner) is Instance):
        return False
    if not _has_usual(cls, "__getattribute__"):
        return False
    return all(name not in fields for _, fields in alternatives(_fields_of(m, owner)))


def _of_thread(m: Machine, local: threading.local) -> Keywords:
    m.trust(f"A setting of the thread {names.READS_STATE}")
    return vars(local)


def _of_number(m: Machine, owner: Value, name: str) -> Value:
    cls = kind_of(owner)
    if type(owner) is Node and owner in m.memo and not hasattr(cls, name):
        return attribute(m, m.memo[owner], name)  # the library's scalar that this number stands for
    if library_numbers.may_be_count(m, owner):
        m.refuse_foreign(f"the attribute `{name}`")
    if name == "__class__":
        return m.call(type, owner)
    if may_be_int(owner) and not hasattr(int, name):
        m.require(floatness(owner), Unlifted, f"may be an int, which has no `{name}`")
    if name in ("real", "imag") and not is_special(owner):
        m.inspects_numbers = True
        if name == "imag" and cls is not complex and not is_float(ir.number(owner)):
            return m.branch(floatness(ir.number(owner)), lambda: 0.0, lambda: 0)
        return lower(getattr(Complex.of(owner), name))
    if may_be_int(owner) and name == "is_integer":  # an int's answer is that of its float
        owner = apply("float", owner)
    return _described(m, lookup(cls, name), owner, name)


def _has_usual(cls: type, hook: str) -> bool:
    """Whether a class's `__getattribute__` or `__setattr__` does what that of `object` does."""
    found = lookup(cls, hook)
    return type(found) is WrapperDescriptorType and found.__objclass__ in _USUAL


def _of_instance(m: Machine, owner: Value, name: str) -> Value:
    cls = kind_of(owner)
    found = lookup(cls, name)
    if not _has_usual(cls, "__getattribute__"):
        is_c_class = type(lookup(cls, "__getattribute__")) is WrapperDescriptorType
        is_modelled = isinstance(owner, Foreign) or libraries.is_exact(m.context.model_of(found))
        if is_c_class and (type(found) is MethodDescriptorType or is_modelled):
            return _described(m, found, owner, name)  # only a model or an axiom can go on from it
        raise Declined(f"`{cls.__name__}` has its own `__getattribute__`")
    if name == "__class__" and inherits(cls, object, name):
        return m.call(type, owner) if isinstance(owner, Foreign) else cls
    if type(owner) is FunctionType and name in ("__name__", "__qualname__"):
        return getattr(owner, name)
    if is_member(owner) and name in ("name", "value") and inherits(cls, Enum, name):
        return names.outer(vars(owner)[f"_{name}_"])

    def read(fields: Keywords) -> Value:
        if name in fields and (_is_slot(found, name) or not _is_data_descriptor(found)):
            return names.outer(fields[name])
        if not defines(cls, "__getattr__"):
            return _described(m, found, owner, name)
        with m.not_following(AttributeError):
            return _described(m, found, owner, name)

    if type(found) is MemberDescriptorType and type(owner) is cls:
        return _described(m, found, owner, name)
    return m.split(_fields_of(m, owner), read)


def _is_data_descriptor(found: object) -> bool:
    return defines(type(found), "__set__") or defines(type(found), "__delete__")


def _is_slot(found: object, name: str) -> bool:
    """Whether this is the entry of `__slots__` by that name, which is a field like any other."""
    if type(found) is not MemberDescriptorType:
        return False
    return found.__name__ == name and is_python(found.__objclass__)


def _is_object(value: Value) -> bool:
    """Whether this is an object that the call made, with its attributes in the heap."""
    return type(value) is Ref and value.kind not in (list, dict)


def _fields_of(m: Machine, owner: Value) -> Value:
    """An object's own attributes: a dict, or a choice of them."""
    if _is_object(owner):
        return m.heap[owner]
    if type(owner) is Instance:
        return owner.fields
    if kind_of(owner) is not type(owner) or not type(owner).__dictoffset__:
        return {}
    if type(lookup(type(owner), "__dict__")) not in (GetSetDescriptorType, MemberDescriptorType):
        raise Declined(f"`{type(owner).__name__}` has its own `__dict__`")
    return object.__getattribute__(owner, "__dict__")


def _of_super(m: Machine, proxy: Super, name: str) -> Value:
    instance = proxy.instance
    cls = instance if is_class(instance) else kind_of(instance)
    found = lookup(cls, name, cls.__mro__.index(proxy.after) + 1)
    if is_class(instance):
        return _unbound(found, cls, name)
    if type(found) is functools.cached_property:
        raise Declined("a cached property is read through `super`")
    return _described(m, found, instance, name)


def _of_class(cls: type, name: str) -> Value:
    meta = type(cls)
    if not inherits(meta, type, "__getattribute__"):
        raise Declined(f"the attributes of `{cls.__name__}` are computed by its metaclass")
    if name in ("__name__", "__qualname__") and inherits(meta, type, name):
        return vars(type)[name].__get__(cls)
    if _is_data_descriptor(lookup(meta, name)):
        raise Declined(f"the attribute `{name}` of `{cls.__name__}` is computed by its metaclass")
    if isinstance(cls, EnumMeta) and name in vars(cls).get("_member_map_", ()):
        return vars(cls)["_member_map_"][name]
    return _unbound(lookup(cls, name), cls, name)


def _unbound(found: Any, cls: type, name: str) -> Value:
    """What a class attribute gives when it is read from the class."""
    if found is MISSING:
        raise Declined(f"the attribute `{name}` of `{cls.__name__}` is not known")
    if type(found) in (*METHODS, property):
        return found
    if type(found) is staticmethod:
        return found.__func__
    if type(found) is classmethod and type(found.__func__) in (FunctionType, CACHED):
        return Partial(found.__func__, (cls,))
    if type(found) is ClassMethodDescriptorType:
        return Partial(found, (cls,))
    if defines(type(found), "__get__"):
        raise Declined(f"the attribute `{name}` of `{cls.__name__}` is computed by a descriptor")
    return names.outer(found)


def _described(m: Machine, found: Any, owner: Value, name: str) -> Value:
    """What a class attribute gives when it is read from an instance."""
    cls = kind_of(owner)
    if type(found) in METHODS:
        return Partial(found, (owner,))
    if type(found) is property:
        if found.fget is None:
            raise Declined(f"the property `{name}` cannot be read")
        return m.call(found.fget, owner)
    if type(found) is functools.cached_property:
        return _cached_property(m, found, owner, name)
    if type(found) is _FIELD and is_named_tuple(owner) and found.__reduce__()[1][0] < len(owner):
        return owner[found.__reduce__()[1][0]]
    if type(found) is MemberDescriptorType and type(owner) is cls:
        try:
            return names.outer(found.__get__(owner))
        except AttributeError:
            raise Declined(f"the attribute `{name}` of `{cls.__name__}` is not set") from None
    if type(found) is GetSetDescriptorType:
        return m.call(found, owner)
    return _unbound(found, cls, name)


def _cached_property(
    m: Machine, found: functools.cached_property[Value], owner: Value, name: str
) -> Value:
    if found.attrname != name or not kind_of(owner).__dictoffset__:
        raise Declined(f"the property `{name}` has nowhere to keep its value")
    value = m.call(found.func, owner)
    if _is_object(owner):
        m.update(owner, lambda fields: {**fields, name: value})
    elif not is_data(value):  # anything else may as well be computed again at each reading
        raise Declined(f"`{name}` caches something that can change, and outlives the call")
    return value


def set_attribute(m: Machine, owner: Value, name: str, value: Value) -> None:
    """`owner.name = value`."""
    if type(owner) is Choice:
        m.split(owner, lambda one: set_attribute(m, one, name, value))
    elif _is_closed_number(m, owner, name):
        m.fail_as(AttributeError())
    elif _has_usual(kind_of(owner), "__setattr__") or is_class(owner):
        set_field(m, owner, name, value)
    else:
        special(m, owner, "__setattr__", name, value)


def _is_closed_number(m: Machine, owner: Value, name: str) -> bool:
    """Whether this is a number or an array, none of whose classes has room for an attribute."""
    numpy = sys.modules.get("numpy")
    if sort_of(owner) in NUMBER:
        classes = [int, *library_numbers.classes_of(m, owner)]
    elif isinstance(owner, Foreign) and numpy and owner.kind in (numpy.ndarray, numpy.float64):
        classes = [owner.kind]
    else:
        return False
    return all(lookup(each, name) is MISSING for each in classes)


def set_field(m: Machine, owner: Value, name: str, value: Value) -> None:
    """`object.__setattr__`."""
    if not _is_object(owner):
        m.sets_outside |= type(owner) is Instance and name.startswith("_")
        raise Declined(f"sets `{name}` on an object that outlives the call")
    found = lookup(owner.kind, name)
    goes_in_dict = owner.kind.__dictoffset__ and not _is_data_descriptor(found)
    if type(found) is property and found.fset:
        m.call(found.fset, owner, value)
    elif goes_in_dict or _is_slot(found, name):
        m.update(owner, lambda fields: {**fields, name: value})
    else:
        raise Declined(f"the attribute `{name}` is not a plain one")
