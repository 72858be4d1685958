"""Formatting and output. Text from an unusual format can be passed on, but not looked into."""

from __future__ import annotations

import itertools
import logging
import operator
import re
import string
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from types import BuiltinFunctionType, FunctionType, MethodDescriptorType, WrapperDescriptorType
from typing import Any

from mathema.ir import Declined, Node, Value, Vector, bounds, library, node, postorder

from .. import strings
from ..axioms import samples
from ..budgets import MAX_FORMAT_DIGITS, MAX_PADDING, MAX_WRITTEN, PYTHON_FRAMES, USUAL_NUMBER
from ..classes import defines, descends, inherits, is_class, lookup
from ..concrete import run_pure
from ..machine import LARGEST_FLOAT, Machine
from ..numerals import FIXED_POINT, WHOLE, WRITTEN
from ..protocol import special
from ..sorts import (
    BUILT_IN,
    CLASS,
    INTEGER,
    LIBRARY,
    NONE,
    OBJECT,
    STR,
    Family,
    not_understood,
    one_of,
    sort_of,
)
from ..values import (
    TEXT,
    Appended,
    Choice,
    Keywords,
    Ref,
    Sifted,
    Unknown,
    alternatives,
    is_float,
    is_number,
    is_plain,
    is_text,
    is_tuple,
    is_view,
    kind_of,
)
from .catalogue import ANY, model
from .methods import zero_filled

_SPEC = re.compile(r"(?s)(?:(.)?([<>^]))?(0)?([1-9][0-9]*)?[ds]?")
_PERCENT = re.compile(r"%([-+ 0]?)((?:[1-9][0-9]*)?)((?:\.[0-9])?)([sdixXof%])")
_ROUNDINGS = ("floor", "ceil", "trunc", "round")
_ANY_FLOAT = -LARGEST_FLOAT, LARGEST_FLOAT
_WIDTH_FROM_VALUE = re.compile(r"%[-+ #.0-9]*\*|\{[^{}]*:[^{}]*\{")
_ANY_TEXT = one_of(str, Family.OPAQUE_TEXT)
_SURROGATE = re.compile("[\ud800-\udfff]")
_LOOKS_INSIDE = re.compile(r"\{[^{}:!]*[.\[]")
# Writing one of these out cannot fail, and runs no code but that of its parts.
_WRITTEN_BY_PYTHON = (
    BUILT_IN
    | LIBRARY
    | one_of(type, FunctionType, BuiltinFunctionType, Family.MEMBER, Family.ITERATOR, Family.VIEW)
    | one_of(Family.OPAQUE_TEXT, Choice)
)
_LEVELS = ("debug", "info", "warning", "error", "critical")


def _formatted(function: Any, m: Machine, /, *args: Value, **kwargs: Value) -> Value:
    """A formatting call. It is tried on stand-ins, since a format can refuse a value's type."""
    if function is str and len(args) == 1 and not kwargs and sort_of(args[0]) in _ANY_TEXT:
        return args[0]
    if function not in (str, repr, ascii):
        for text in args[1:2] if function is format else args[:1]:
            _check_format(text)
    if function is str.format and _LOOKS_INSIDE.search(args[0]):
        raise Declined("this format reads a part of a value")
    if function is str.format and _takes_a_width(args[0]):
        args = (_with_fixed_widths(args[0], args[1:], kwargs), *args[1:])
        _check_format(args[0])
    given = [*args, *kwargs.values()]
    if (own := _by_own_method(m, function, args)) is not None:
        return own

    def attempt(values: list[Value]) -> Value:
        if not is_plain(values):
            _check_parts(m, _parts(m, values, set()))
            if function is operator.mod and any(map(_is_symbolic_bool, _parts(m, values, set()))):
                m.refuse_foreign("`%` of a bool")
            if function not in (str, repr, ascii, format) and _takes_a_width(values[0]):
                raise Declined("this format takes its width from a value")
        for real in (-1, 0.0):  # a real node may hold either
            stand_ins = [_stand_in(each, real) for each in values]
            keywords = dict(zip(kwargs, stand_ins[len(args) :], strict=True))
            if is_plain(values):
                return run_pure(m, function, *stand_ins[: len(args)], **keywords)
            try:
                function(*stand_ins[: len(args)], **keywords)
            except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
                raise Declined("this format may refuse its value") from None
        named = dict(zip(kwargs, values[len(args) :], strict=True))
        return _written(m, function, values[: len(args)], named)

    if function is operator.mod and type(args[1]) is tuple:
        return m.split_all(args[1], lambda fields: attempt([args[0], tuple(fields)]))
    return m.split_all(given, attempt)


def _with_fixed_widths(template: str, values: Sequence[Value], named: Keywords) -> str:
    """A format whose inner fields are filled in, if each names an int that is a constant."""
    known = {str(at): each for at, each in enumerate(values)} | dict(named)

    def filled(inner: re.Match[str]) -> str:
        value = known.get(inner[1])
        return str(value) if type(value) is int and 0 <= value < MAX_PADDING else inner[0]

    try:
        parsed = list(string.Formatter().parse(template))
    except ValueError:
        return template
    if re.search(r"\{[:!}]", template) or not all(each.isidentifier() for each in named):
        return template  # its fields are numbered by their order, or a name is like a number
    parts = []
    for literal, name, spec, conversion in parsed:
        parts.append(literal.replace("{", "{{").replace("}", "}}"))
        if name is not None:
            fixed = re.sub(r"(?<!\{)\{(\w+)\}", filled, spec or "")
            parts.append(f"{{{name}{'!' + conversion if conversion else ''}:{fixed}}}")
    return "".join(parts)


def _by_own_method(m: Machine, function: Any, args: Sequence[Value]) -> Value:
    """What an object writes of itself by a method in Python, or None if it has none."""
    if function not in (str, repr, format) or sort_of(args[0]) is not Family.OBJECT:
        return None
    names = ["__format__", "__str__", "__repr__"][(format, str, repr).index(function) :]
    name = next((each for each in names if defines(kind_of(args[0]), each)), None)
    if name is None or (name != "__format__" and args[1:] not in ((), ("",))):
        return None
    spec = (args[1:] or [""]) if name == "__format__" else ()
    text = special(m, args[0], name, *spec)
    if not all(sort_of(each) in _ANY_TEXT for _, each in alternatives(text)):
        raise Declined(f"`{name}` returns what Python may refuse")
    return text


def _written(m: Machine, function: Any, values: list[Value], named: Keywords) -> Value:
    """The text itself, where the format is simple and its values are strings and bounded ints."""
    first, *rest = values
    if function in (str, format) and len(rest) <= (function is format):
        return _field(m, first, *rest)
    if function is operator.mod and type(first) is str:
        return _interpolated(m, first, rest[0] if type(rest[0]) is tuple else rest)
    if function is not str.format or type(first) is not str:
        return TEXT
    parts, positions = [], itertools.count()
    for literal, name, spec, conversion in string.Formatter().parse(first):
        if conversion or not (name in named or re.fullmatch("[0-9]*", name or "")):
            return TEXT
        parts.append(literal)
        if name and not name.isdecimal():
            parts.append(_field(m, named[name], spec))
        elif name is not None:
            parts.append(_field(m, rest[int(name) if name else next(positions)], spec))
    return strings.concatenate(m, *parts)


def _interpolated(m: Machine, template: str, fields: Sequence[Value]) -> Value:
    """`template % fields`, which is known to have a value for each field."""
    first, *rest = _PERCENT.split(template)
    parts, waiting = [first], list(fields)
    if any("%" in literal for literal in (first, *rest[4::5])):
        return TEXT
    for at in range(0, len(rest), 5):
        flag, width, places, kind, literal = rest[at : at + 5]
        value = "%" if kind == "%" else waiting.pop(0)
        if kind in "di" and is_number(value):
            value, kind = m.call(int, value), "d"
        if kind in "s%":
            text = _field(m, value)
            spec = ("<" if flag == "-" else ">") + width if width else ""
            parts.append(TEXT if places or not is_text(text) else _field(m, text, spec))
        elif kind == "f" or (kind_of(value) is int and not places):
            parts.append(_field(m, value, flag.replace("-", "<") + width + places + kind))
        else:
            return TEXT
        parts.append(literal)
    return strings.concatenate(m, *parts)


def _field(m: Machine, value: Value, spec: Value = "") -> Value:
    found = _SPEC.fullmatch(spec) if type(spec) is str else None
    is_whole = type(value) is int or (type(value) is Node and value.type == "int")
    if spec == "" and _is_whole_float(m, value):
        return strings.concatenate(m, _field(m, value.args[0]), ".0")
    in_decimal = type(spec) is not str or not spec.endswith(tuple("boxX"))
    if is_whole and in_decimal and not _is_writable(m, node(value)):
        return TEXT
    if type(spec) is str and is_number(value) and kind_of(value) is not bool:
        is_short = is_whole and max(map(abs, bounds(node(value), m.box))) < USUAL_NUMBER**3
        is_new = not found or (is_short and spec not in ("", "d"))
        if (is_whole and is_new and WHOLE.fullmatch(spec)) or FIXED_POINT.fullmatch(spec):
            # The mark keeps a proof over the reals from covering -0.0, which is written apart.
            number = value if is_whole else library(WRITTEN, node(value))
            return strings.operate(m, "format", number, spec)
    if not found or not (is_whole or is_text(value)):
        return TEXT
    text = strings.operate(m, "decimal", value) if is_whole else value
    fill, align, zero, width = found.groups()
    if zero:
        return zero_filled(m, text, int(width or 0)) if is_whole and not align else TEXT
    align = align or (">" if is_whole else "<")
    return strings.padded(m, text, int(width), fill or " ", align) if width else text


def _is_whole_float(m: Machine, value: Value) -> bool:
    """Whether this is a float that was made of an int, and is written with all of its digits."""
    is_converted = type(value) is Node and value.op == "float" and value.args[0].type == "int"
    return is_converted and max(map(abs, m.bounds(value.args[0]))) < 2**53


def _is_writable(m: Machine, number: Node) -> bool:
    """Whether an int has few enough digits. One that was a float has at most 309."""
    rounded = {each: _ANY_FLOAT for each in postorder([number]) if each.op in _ROUNDINGS}
    rounded |= {each: (0, sys.maxsize) for each in postorder([number]) if m.is_count(each)}
    spans = bounds(number, m.box), bounds(number, m.box, rounded), m.bounds(number)
    return bool(min(max(map(abs, span)) for span in spans) <= MAX_WRITTEN)


def _parts(m: Machine, value: Value, seen: set[Ref]) -> Iterator[Value]:
    """A value, and all that writing it out would write too."""
    yield value
    inner: Iterable[Value] = ()
    if type(value) is Ref and value.kind in (list, dict) and value not in seen:
        seen.add(value)
        inner = [m.heap[value]]
    elif type(value) is Choice:
        inner = [each for _, each in value.options]
    elif is_view(value):
        inner = [value.view()]
    elif type(value) is dict:
        inner = [*value, *value.values()]
    elif type(value) in (Appended, Sifted):
        raise Declined("writes out a list whose length depends on a loop's conditions")
    elif isinstance(value, Vector):
        inner = samples(value)
    elif is_tuple(value) or type(value) in (list, set, frozenset):
        inner = value
    for each in inner:
        yield from _parts(m, each, seen)


def _check_parts(m: Machine, parts: Iterable[Value]) -> None:
    """Writing a value may run its own code, or turn a long int into a float or into text."""
    for each in parts:
        if type(each) in (Node, int) and kind_of(each) is int:
            m.limit(each, LARGEST_FLOAT)
            m.unless_caught(each, LARGEST_FLOAT, ValueError)  # for an int of too many digits
        if not _is_written_by_python(each):
            raise not_understood("writing out {}", each)


def _is_symbolic_bool(value: Value) -> bool:
    return type(value) is Node and value.type == "bool"


def _takes_a_width(template: Value) -> bool:
    return type(template) is str and bool(_WIDTH_FROM_VALUE.search(template))


def _check_format(text: Value) -> None:
    if type(text) is Unknown:
        raise Declined(text.reason)
    if type(text) is Node:
        raise Declined("this format is not fixed")
    runs = "".join(c if c.isdigit() else " " for c in text).split() if type(text) is str else []
    if any(len(run) > MAX_FORMAT_DIGITS for run in runs):
        raise Declined("this format is too wide")


def _stand_in(value: Value, real: float) -> Any:
    cls = kind_of(value)
    if is_plain(value) or type(value) is float:
        return value
    if type(value) is tuple:
        return tuple(_stand_in(each, real) for each in value)
    if type(value) is Node and cls is float and not is_float(value):
        return real
    if cls is int:
        return -1  # which no format takes for a character
    if cls in (bool, float, complex, str, list, dict):
        return cls()
    # These decide for themselves which formats they take, or how many values they are.
    if descends(cls, tuple) or type(value) in (Unknown, Choice) or _has_own_writing(cls):
        raise not_understood("formatting {}", value)
    return object()


def _has_own_writing(cls: type) -> bool:
    methods = (lookup(cls, name) for name in ("__str__", "__repr__", "__format__"))
    return any(type(each) not in (WrapperDescriptorType, MethodDescriptorType) for each in methods)


def _is_written_by_python(value: Value) -> bool:
    cls, sort = kind_of(value), sort_of(value)
    if sort is Family.EXCEPTION:
        return value.printable and not _has_own_writing(cls)
    if sort is Family.OBJECT:
        return inherits(cls, object, "__str__", "__repr__", "__format__")
    return sort in _WRITTEN_BY_PYTHON


def _as_text(function: Callable[[Any], str], m: Machine, value: Value, /) -> Value:
    return _formatted(function, m, value)


for _function in (str, repr, ascii):
    model(_function, value=ANY)(partial(_as_text, _function))


@model(format, value=ANY, spec=STR)
def _format(m: Machine, value: Value, spec: Value = "", /) -> Value:
    return _formatted(format, m, value, spec)


@model(str.format, template=STR, values=ANY, named=ANY)
def _fill(m: Machine, template: Value, /, *values: Value, **named: Value) -> Value:
    return _formatted(str.format, m, template, *values, **named)


@model(str.__mod__, template=STR, values=ANY)
def _percent(m: Machine, template: Value, values: Value, /) -> Value:
    return _formatted(operator.mod, m, template, values)


def _report(m: Machine, *values: Value) -> None:
    """What is written out does not change the result, unless writing it runs code or fails."""
    parts = list(_parts(m, values, set()))
    _check_parts(m, parts)
    for each in parts:
        is_symbolic = type(each) is Node and any(free.type == "str" for free in each.free)
        if is_symbolic or (type(each) is str and _SURROGATE.search(each)):
            raise Declined("writes out text that the stream may be unable to encode")


@model(
    print,
    splits=False,
    values=ANY,
    sep=_ANY_TEXT | NONE,
    end=_ANY_TEXT | NONE,
    file=ANY,
    flush=INTEGER,
)
def _print(
    m: Machine,
    *values: Value,
    sep: Value = None,
    end: Value = None,
    file: Value = None,
    flush: Value = False,
) -> None:
    if not any(file is each for each in (None, sys.stdout, sys.stderr)):
        raise Declined("prints to a file")
    _report(m, *values, sep, end)


@model(
    warnings.warn,
    splits=False,
    message=_ANY_TEXT | one_of(Family.EXCEPTION),
    category=CLASS,
    stacklevel=one_of(int),
)
def _warn(m: Machine, message: Value, category: Value = UserWarning, stacklevel: Value = 1) -> None:
    if not is_class(category) or not descends(category, Warning) or not _is_level(stacklevel):
        raise Declined("this warning is not understood")
    is_text = sort_of(message) is not Family.EXCEPTION  # else it has a category of its own
    errors = [kind for action, _, kind, *_ in warnings.filters if action == "error"]
    if any(not is_text or issubclass(category, each) for each in errors):
        raise Declined("warns, and a filter makes such warnings errors")
    m.call(category, TEXT)
    _report(m, message)


@model(
    *(vars(logging)[name] for name in _LEVELS),
    splits=False,
    msg=ANY,
    values=ANY,
    exc_info=NONE | one_of(bool),
    stacklevel=one_of(int),
)
def _log(
    m: Machine, msg: Value, *values: Value, exc_info: Value = None, stacklevel: Value = 1
) -> None:
    if not _is_level(stacklevel):
        raise Declined("this log entry is not understood")
    _report(m, msg, *values)


@model(
    *(vars(logging.Logger)[name] for name in _LEVELS),
    splits=False,
    logger=OBJECT,
    args=ANY,
    kwargs=ANY,
)
def _log_to(m: Machine, logger: Value, /, *args: Value, **kwargs: Value) -> None:
    if type(logger) not in (logging.Logger, logging.RootLogger):
        raise not_understood("logging to {}", logger)
    m.call(logging.info, *args, **kwargs)


def _is_level(stacklevel: Value) -> bool:
    return type(stacklevel) is int and 0 <= stacklevel <= PYTHON_FRAMES
