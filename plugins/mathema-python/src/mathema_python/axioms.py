"""Library calls by their compendium rows.

Methods, attributes and operators of values that the lifter does not model, such as arrays, come
here too, as the objects that their class holds. So a pack can describe a new library unaided.
"""

from __future__ import annotations

import cmath
import inspect
import math
from collections.abc import Mapping, Sequence
from typing import Any

from mathema import ir
from mathema.ir import Complex, Declined, Node, Value, Vector
from mathema.libraries import Foreign
from mathema.signatures import bind

from . import library_numbers, sequences, views
from .classes import descends, is_python, name_of
from .machine import LARGEST_EXPONENT, Machine
from .sorts import LIBRARY, LIST, NUMBER, not_understood, sort_of
from .values import Keywords, Ref, Stream, Unknown, is_number, kind_of, lower, may_be_int

# A definition treats a vector and a scalar alike, and names every parameter. These modules do not.
_STRICT = ("builtins", "math", "cmath", "statistics")
# With a `ValueError`.
_REFUSE_INFINITY = [math.sin, math.cos, math.tan, math.fmod, math.remainder, math.fsum, math.gamma]
_REFUSE_NAN = [int, round, math.floor, math.ceil, math.trunc]
_SUM_OF_PRODUCTS = getattr(math, "sumprod", NotImplemented)
_TAKE_SEQUENCES = [getattr(math, name, None) for name in ("fsum", "dist", "sumprod")]


def by_axiom(
    m: Machine, function: Any, args: Sequence[Value], kwargs: Mapping[str, Value]
) -> Value:
    """A call's value, or `NotImplemented` if no pack describes the callable."""
    if function is _SUM_OF_PRODUCTS and Stream in map(type, args):
        m.note_timing(shifts_time=True)
        with m.out_of_order():  # Python draws from the two in turn
            args = [sequences.collect(m, each) for each in args]
    needs: list[tuple[Node, type[BaseException]]] = []
    given = [_given(m, each) for each in args]
    keywords = {name: _given(m, each) for name, each in kwargs.items()}
    try:
        result = m.context.describe_call(function, given, keywords, lambda *n: needs.append(n))
        if result is not NotImplemented and not _fits(function, given, keywords):
            raise Declined(f"no axiom covers these arguments of `{name_of(function)}`")
    except Declined:
        if not _reads_elements(function, given):
            raise
        first = sequences.contents(m, sequences.vetted(m, args[0], _need_number))
        return m.split(first, lambda one: by_axiom(m, function, [one, *args[1:]], kwargs))
    if result is not NotImplemented and getattr(function, "__module__", None) == "statistics":
        data = [each for vector in given if isinstance(vector, Vector) for each in samples(vector)]
        if any(library_numbers.may_be_count(m, each) for each in data):
            m.refuse_foreign("a statistic of bools or counts")  # it takes the class of its data
    for condition, error in needs:
        m.require(condition, error, "is not described here" if error is ir.Unlifted else "")
    if result is not NotImplemented and kind_of(result) is not int:
        for each in (*given, *keywords.values()):
            for number in filter(is_number, samples(each) if isinstance(each, Vector) else [each]):
                m.converted(number)
    if result is not NotImplemented:
        _check_infinities(m, function, given)
    if function is math.exp and m.catches_overflow and type(result) is Node and result.op == "exp":
        m.require(ir.apply("le", result.args[0], LARGEST_EXPONENT), OverflowError, "overflows")
    return _taken(m, result)


def _check_infinities(m: Machine, function: Any, args: Sequence[Value]) -> None:
    """The reals do not overflow, so the graph cannot say when an infinity or a nan is refused."""
    refuses_nan = any(function is each for each in _REFUSE_NAN)
    is_complex = getattr(function, "__module__", None) == "cmath"
    if not (refuses_nan or is_complex or any(function is each for each in _REFUSE_INFINITY)):
        return
    numbers = [n for each in args for n in (samples(each) if isinstance(each, Vector) else [each])]
    parts = [p for n in numbers for p in ((n.real, n.imag) if type(n) is Complex else (n,))]
    for part in (each for each in parts if type(each) is Node):
        is_one_step = refuses_nan and part.op in ("add", "sub", "mul", "div")
        for each in part.args if is_one_step else [part]:  # only an infinity leads to a nan
            m.unless_infinity_caught(each)


def _need_number(value: Value) -> None:
    if sort_of(value) not in NUMBER | LIBRARY:
        raise not_understood("using {} as a number", value)


def _reads_elements(function: Any, given: Sequence[Value]) -> bool:
    """Whether a callable treats its first argument as it would the list of its elements."""
    if not given or not isinstance(given[0], Stream | Ref | Foreign):
        return False
    if sort_of(given[0]) in LIST | LIBRARY:
        return True
    return len(given) == 1 and getattr(function, "__module__", None) in _STRICT


def _fits(function: Any, args: Sequence[Value], kwargs: Keywords) -> bool:
    """Whether the real callable takes these arguments as the numbers that a definition reads."""
    arguments = [*args, *kwargs.values()]
    owner = getattr(function, "__objclass__", None)
    module = getattr(owner or function, "__module__", None)
    if module not in _STRICT:
        return not any(map(_is_disguised, arguments))
    if kwargs and not _takes_keywords(function, args, kwargs):
        return False
    if owner and (not args or may_be_int(args[0]) or not descends(kind_of(args[0]), owner)):
        return False
    if module == "statistics" or function in _TAKE_SEQUENCES:
        return all(isinstance(v, Vector) and all(map(is_number, samples(v))) for v in arguments)
    if function is round:
        arguments = [each for each in arguments if each is not None]
    takes_complex = function is abs or (module == "cmath" and function is not cmath.rect)
    return all(is_number(v) or (takes_complex and sort_of(v) is complex) for v in arguments)


def _is_disguised(value: Value) -> bool:
    """Whether this is of a subclass of a number, whose own methods a library may call."""
    return descends(type(value), int, float, complex) and is_python(type(value))


def _takes_keywords(function: Any, args: Sequence[Value], kwargs: Keywords) -> bool:
    try:
        bind(inspect.signature(function), args, kwargs)
    except (TypeError, ValueError):  # the second if it has no signature
        return False
    return True


def samples(vector: Vector) -> list[Value]:
    """Every element, or one that stands for them all."""
    fixed = vector.elements()
    return [vector.at(ir.fresh("int"))] if fixed is None else fixed


def _given(m: Machine, value: Value) -> Value:
    if type(value) is Ref and value.kind is list and type(m.heap[value]) in (tuple, Vector):
        value = m.heap[value]
        value = list(value) if type(value) is tuple else value
    if type(value) in (list, tuple):
        return Vector.of([_given(m, each) for each in value], type(value))
    if type(value) is range:
        return views.vector(value)
    is_infinite = descends(type(value), float, complex) and not cmath.isfinite(value)
    return Unknown("an infinity or nan") if is_infinite else value


def _taken(m: Machine, value: Value) -> Value:
    if type(value) is tuple:
        return tuple(_taken(m, each) for each in value)
    for part in (value.real, value.imag) if isinstance(value, Complex) else (value,):
        if type(part) is Node:
            m.computed(part)
    return lower(value)
