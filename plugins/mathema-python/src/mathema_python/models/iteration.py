"""Iterators, and the built-ins that consume them."""

from __future__ import annotations

import functools
import itertools
import math
import operator
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import Any

from mathema import ir
from mathema.ir import Declined, Node, Value, Vector, apply
from mathema.libraries import Foreign

from .. import (
    arithmetic,
    imitations,
    indexing,
    libraries,
    loops,
    mappings,
    operators,
    sequences,
    slicing,
    views,
)
from ..budgets import MAX_ELEMENTS
from ..concrete import run_pure
from ..host import host_of
from ..machine import Machine
from ..sorts import (
    CLASS,
    INDEX,
    INTEGER,
    ITERABLE,
    LIBRARY,
    LIST,
    NONE,
    NUMBER,
    OBJECT,
    REAL,
    SEQUENCE,
    STR,
    TUPLE,
    Family,
    one_of,
    sort_of,
)
from ..values import (
    UNBOUND,
    Consumer,
    Items,
    Ref,
    Stream,
    floatness,
    is_number,
    is_view,
    kind_of,
    lower,
    may_be_int,
)
from .catalogue import ANY, model

_EXACT = one_of(Decimal, timedelta)  # whose operators a plugin may model
_END = NONE | one_of(int)
_COMPENSATED = sys.version_info >= (3, 12)


@model(range, first=INDEX | REAL, stop=INDEX | REAL, step=INDEX | REAL)
def _range(m: Machine, first: Value, stop: Value = UNBOUND, step: Value = 1, /) -> Value:
    ends = (0, first) if stop is UNBOUND else (first, stop)
    start, stop, step = (arithmetic.whole(m, each) for each in (*ends, step))
    m.require(apply("ne", step, 0), ValueError)
    return views.span(m, start, stop, step)


@model(len, value=ANY)
def _length(m: Machine, value: Value, /) -> Value:
    return sequences.length(m, value)


def _rearranged(m: Machine, sources: Sequence[Value], combine: Callable[..., Value]) -> Stream:
    """An iterator whose elements are a function of the views of other iterables."""
    sources = [_settled(m, sequences.iterable(m, each)) for each in sources]

    def view() -> Value:
        return m.split_all([sequences.view(m, s) for s in sources], lambda found: combine(*found))

    return m.stream(view=view, watched=tuple(r for s in sources for r in sequences.watched(s)))


def _settled(m: Machine, source: Value) -> Value:
    """An iterable that can be read in any order. A generator is run now, if nothing could tell."""
    if type(source) is not Stream:
        return source
    if source.view:
        sequences.use(m, source)
        return source
    m.note_timing(shifts_time=True)
    with m.reading() as read, m.out_of_order():
        items = sequences.collect(m, source)
    return _taken_early(m, items, read)


def _taken_early(m: Machine, items: Value, places: Iterable[Any]) -> Stream:
    """An iterator over items that were computed from these places, which must stay as they are."""

    def view() -> Value:
        if sequences.is_stale(m, stream):
            raise Declined("changes what an iterator has yet to read")
        return sequences.view(m, items)

    stream = m.stream(view=view, watched=tuple(place for place in places if place in m.heap))
    return stream


@model(iter, source=ITERABLE | NONE | NUMBER)
def _iter(m: Machine, source: Value, /) -> Value:
    source = sequences.iterable(m, source)
    is_iterator = type(source) is Stream and not is_view(source)
    if is_iterator or sort_of(source) not in SEQUENCE | STR:
        return source if is_iterator else _rearranged(m, [source], lambda items: items)
    taken = m.cell(0)

    def rest(items: Value) -> Value:
        count = m.heap[taken]
        if count == 0:
            return items
        return slicing.sliced(m, items, slice(count, None))

    stream = _rearranged(m, [source], rest)
    m.memo[stream] = taken  # how many elements `next` has taken
    return stream


@model(reversed, source=SEQUENCE | STR | LIBRARY)
def _reversed(m: Machine, source: Value, /) -> Value:
    is_array = kind_of(source) is getattr(sys.modules.get("numpy"), "ndarray", None)
    if sort_of(source) in LIBRARY and not is_array:  # a series is read by its labels
        raise Declined("reverses a library's value that is not an array")
    return _rearranged(m, [source], views.backwards)


@dataclass(frozen=True)
class _Endless:
    """An iterator that never ends, and whose elements are known by their places."""

    at: Callable[[Node], Value]


def _endless_of(m: Machine, source: Value) -> _Endless | None:
    found = m.memo.get((_Endless, source)) if type(source) is Stream else None
    return found if type(found) is _Endless else None


def _zipped(m: Machine, columns: Sequence[Items], strict: bool = False) -> Value:
    sizes = [views.size(each) for each in columns]
    count = functools.reduce(lambda a, b: lower(views.extreme(m, "min", a, b)), sizes or [0])
    for size in sizes[1:] if strict else ():
        # Python raises only once the shorter one runs out, which a consumer may never reach.
        m.require(apply("eq", size, sizes[0]), ir.Unlifted, "zips sequences of different lengths")

    def row(index: Value) -> tuple[Value, ...]:
        return tuple(views.element(each, lower(index)) for each in columns)

    if type(count) is int and count <= MAX_ELEMENTS:
        return tuple(map(row, range(count)))
    return Vector(ir.node(count), row)


@model(zip, sources=ITERABLE, strict=one_of(bool))
def _zip(m: Machine, *sources: Value, strict: Value = False) -> Value:
    endless = {at: _endless_of(m, each) for at, each in enumerate(sources)}
    finite = [each for at, each in enumerate(sources) if not endless[at]]
    if len(finite) in (0, len(sources)) or strict is not False:
        return _rearranged(m, sources, lambda *columns: _zipped(m, columns, strict is not False))
    for at in filter(endless.get, endless):
        sequences.use(m, sources[at])

    def rows(*columns: Items) -> Value:
        rest, count = iter(columns), ir.node(views.size(columns[0]))
        return _zipped(m, [Vector(count, e.at) if e else next(rest) for e in endless.values()])

    return _rearranged(m, finite, rows)


@model(enumerate, iterable=ITERABLE, start=INDEX)
def _enumerate(m: Machine, iterable: Value, start: Value = 0) -> Value:
    first = arithmetic.whole(m, start)

    def numbered(items: Value) -> Value:
        count = ir.node(views.size(items))
        return _zipped(m, [views.progression(first, views.plus(count, first), 1, count), items])

    def step(index: Value, value: Value, emit: Consumer) -> Value:
        emit((index, value))
        return operators.binary(m, "add", index, 1)

    if type(iterable) is Stream and iterable.run:
        return m.stream(run=lambda emit: fold(m, iterable, lambda i, v: step(i, v, emit), first))
    return _rearranged(m, [iterable], numbered)


@model(itertools.pairwise, source=ITERABLE)
def _pairwise(m: Machine, source: Value, /) -> Value:
    source = _settled(m, sequences.iterable(m, source))
    items = sequences.collect(m, source)
    pairs = _zip(m, items, indexing.subscript(m, items, slice(1, None)))
    return _taken_early(m, pairs, sequences.watched(source))


@model(map, function=ANY, first=ITERABLE, others=ITERABLE)
def _map(m: Machine, function: Value, first: Value, /, *others: Value) -> Value:
    source = _zip(m, first, *others) if others else sequences.iterator(m, first)

    def run(emit: Consumer) -> None:
        sequences.each(
            m, source, lambda v: emit(m.call(function, *v) if others else m.call(function, v))
        )

    return m.stream(run=run)


@model(filter, function=ANY, source=ITERABLE)
def _filter(m: Machine, function: Value, source: Value, /) -> Value:
    source = sequences.iterator(m, source)

    def sift(emit: Consumer, value: Value) -> None:
        verdict = value if function is None else m.call(function, value)
        m.branch(operators.truth(m, verdict), lambda: emit(value), lambda: None)

    return m.stream(run=lambda emit: sequences.each(m, source, functools.partial(sift, emit)))


@model(itertools.chain, sources=ITERABLE)
def _chain(m: Machine, *sources: Value) -> Value:
    def run(emit: Consumer) -> None:
        for source in sources:
            sequences.each(m, source, emit)

    return m.stream(run=run)


@model(vars(itertools.chain)["from_iterable"], cls=CLASS, sources=ITERABLE)
def _flattened(m: Machine, cls: Value, sources: Value, /) -> Value:
    if cls is not itertools.chain:
        raise Declined("chains by a subclass")
    sources = sequences.iterator(m, sources)
    return m.stream(
        run=lambda emit: sequences.each(m, sources, lambda one: sequences.each(m, one, emit))
    )


@model(itertools.islice, source=ITERABLE, first=_END, stop=_END)
def _sliced(m: Machine, source: Value, first: Value, stop: Value = UNBOUND, /) -> Value:
    start, stop = (0, first) if stop is UNBOUND else (0 if first is None else first, stop)
    end = sys.maxsize if stop is None else stop
    fits = [apply("le", 0, start), apply("le", start, end), apply("le", end, sys.maxsize)]
    m.require(ir.conjunction(fits), ir.Unlifted, "may be given ends that are out of order")
    return m.call(imitations.islice, sequences.iterator(m, source), start, stop)


def _while(imitation: Any, m: Machine, test: Value, source: Value, /) -> Value:
    return m.call(imitation, test, sequences.iterator(m, source))


model(itertools.takewhile, test=ANY, source=ITERABLE)(
    functools.partial(_while, imitations.takewhile)
)
model(itertools.dropwhile, test=ANY, source=ITERABLE)(
    functools.partial(_while, imitations.dropwhile)
)


@model(itertools.zip_longest, sources=ITERABLE, fillvalue=ANY)
def _zip_longest(m: Machine, *sources: Value, fillvalue: Value = None) -> Value:
    def rows(*columns: Items) -> Value:
        fixed = [each for each in columns if type(each) is tuple]
        if len(fixed) < len(columns):
            raise Declined("needs sequences of fixed length")
        return tuple(itertools.zip_longest(*fixed, fillvalue=fillvalue))

    return _rearranged(m, sources, rows)


@model(itertools.product, sources=ITERABLE)
def _product(m: Machine, *sources: Value) -> Value:
    lists = [sequences.collect(m, each) for each in sources]

    def run(emit: Consumer, chosen: tuple[Value, ...] = ()) -> None:
        if len(chosen) == len(lists):
            emit(chosen)
        else:
            sequences.each(m, lists[len(chosen)], lambda value: run(emit, (*chosen, value)))

    return m.stream(run=run)


@model(itertools.count, start=one_of(int, float), step=one_of(int, float))
def _count(m: Machine, start: Value = 0, step: Value = 1) -> Value:
    if not is_number(start) or not is_number(step):
        raise Declined("counts from or by an infinity or nan")

    def run(emit: Consumer) -> None:
        current = m.cell(start)

        def advance() -> None:
            emit(m.heap[current])
            m.heap[current] = operators.binary(m, "add", m.heap[current], step)

        loops.while_loop(m, lambda: True, advance, endless=True)

    stream = m.stream(run=run)
    if kind_of(start) is int and type(step) is int and not m.foreign:
        m.memo[_Endless, stream] = _Endless(lambda at: views.plus(apply("mul", at, step), start))
    return stream


@model(itertools.cycle, source=TUPLE | STR | one_of(range))
def _cycle(m: Machine, source: Value, /) -> Value:
    items = sequences.contents(m, source)
    if type(items) is not tuple or not items:
        raise Declined("cycles through what is empty, or has no fixed length")

    def at(place: Value) -> Value:
        return views.select(items, lower(apply("mod", place, len(items))))

    stream = m.stream(run=lambda emit: sequences.each(m, _count(m), lambda place: emit(at(place))))
    m.memo[_Endless, stream] = _Endless(at)
    return stream


@model(itertools.repeat, value=ANY, times=INTEGER)
def _repeat(m: Machine, value: Value, times: Value = UNBOUND, /) -> Value:
    if times is not UNBOUND:
        m.limit(arithmetic.whole(m, times), sys.maxsize)
    turns = _count(m) if times is UNBOUND else _range(m, times)
    stream = m.stream(run=lambda emit: sequences.each(m, turns, lambda _: emit(value)))
    if times is UNBOUND:
        m.memo[_Endless, stream] = _Endless(lambda place: value)
    return stream


@model(itertools.starmap, function=ANY, source=ITERABLE)
def _starmap(m: Machine, function: Value, source: Value, /) -> Value:
    source = sequences.iterator(m, source)

    def result(row: Value) -> Value:
        return m.split(sequences.elements(m, row), lambda args: m.call(function, *args))

    return m.stream(run=lambda emit: sequences.each(m, source, lambda row: emit(result(row))))


@model(itertools.combinations, source=ITERABLE, size=one_of(int))
def _combinations(m: Machine, source: Value, size: Value, /) -> Value:
    def rows(items: tuple[Value, ...]) -> Value:
        is_fixed = type(size) is int and 0 <= size <= MAX_ELEMENTS
        if not is_fixed or math.comb(len(items), size) > MAX_ELEMENTS:
            raise Declined("these combinations are too many to follow")
        return tuple(itertools.combinations(items, size))

    return _iter(m, m.split(sequences.elements(m, source), rows))


@model(itertools.accumulate, iterable=ITERABLE, func=ANY, initial=ANY)
def _accumulate(m: Machine, iterable: Value, func: Value = None, *, initial: Value = None) -> Value:
    iterable = sequences.iterator(m, iterable)

    def run(emit: Consumer) -> None:
        def step(total: Value, value: Value) -> Value:
            if total is not UNBOUND:
                value = m.call(operator.add if func is None else func, total, value)
            emit(value)
            return value

        fold(m, iterable, step, UNBOUND if initial is None else step(UNBOUND, initial))

    return m.stream(run=run)


def fold(m: Machine, source: Value, step: Callable[[Value, Value], Value], start: Value) -> Value:
    """Combine the elements from the left."""
    total = m.cell(start)

    def add(value: Value) -> None:
        result = m.split(m.heap[total], lambda so_far: step(so_far, value))
        m.heap[total] = result

    sequences.each(m, source, add)
    return m.heap.pop(total)


def _fold_from_first(
    m: Machine, source: Value, step: Callable[[Value, Value], Value], empty: Callable[[], Value]
) -> Value:
    result = fold(m, source, lambda a, b: b if a is UNBOUND else step(a, b), UNBOUND)
    return m.split(result, lambda one: empty() if one is UNBOUND else one)


@model(functools.reduce, function=ANY, source=ITERABLE, initial=ANY)
def _reduce(m: Machine, function: Value, source: Value, initial: Value = UNBOUND, /) -> Value:
    def step(total: Value, value: Value) -> Value:
        return m.call(function, total, value)

    if initial is not UNBOUND:
        return fold(m, source, step, initial)
    return _fold_from_first(m, source, step, lambda: run_pure(m, functools.reduce, max, ()))


@model(sum, defers=True, source=ITERABLE, start=NUMBER | LIST | TUPLE | OBJECT | LIBRARY | _EXACT)
def _sum(m: Machine, source: Value, /, start: Value = 0) -> Value:
    if isinstance(source, Vector) and sort_of(source) not in SEQUENCE:
        return NotImplemented
    if isinstance(source, Foreign) and type(start) is int and start == 0:
        total = source.attribute(host_of(m), "__sum__")
        if total is not NotImplemented:
            m.foreign = True
            return libraries.taken(m, total)
    if _COMPENSATED and may_be_int(start):
        return m.branch(
            floatness(start),
            lambda: _sum(m, source, apply("float", start)),
            lambda: _sum(m, source, lower(apply("trunc", start))),
        )
    terms = 0

    def add(total: Value, value: Value) -> Value:
        nonlocal terms
        terms += 1
        plain = type(total) is int and total == 0 and kind_of(value) is int
        return value if plain else operators.binary(m, "add", total, value)

    if _COMPENSATED and type(start) is Node and start.type == "real":
        start = ir.apply("float", start)  # so that it is not taken for this sum's first terms
    total = fold(m, source, add, start)
    if _COMPENSATED and type(total) is Node and total.type == "real":
        if type(start) is not int or start != 0:
            terms += 1
        exact = terms <= 2 and not total.height  # compensation changes nothing in one addition
        return total if exact else ir.library("sum", total)
    return total


@model(math.prod, source=ITERABLE, start=NUMBER | OBJECT | LIBRARY | _EXACT)
def _multiplied(m: Machine, source: Value, /, *, start: Value = 1) -> Value:
    return fold(m, source, functools.partial(operators.binary, m, "mul"), start)


class _NotAllReal(Exception):
    """An element's comparison could fail, or could depend on when it is made."""


def _collected_if_real(m: Machine, source: Value) -> Value:
    """The elements as a list, unless they are a generator's and must be compared as they come."""

    def vet(value: Value) -> None:
        if sort_of(value) not in REAL:
            raise _NotAllReal

    restore = m.checkpoint()
    try:
        return sequences.collect(m, sequences.vetted(m, source, vet))
    except _NotAllReal:
        restore()
        return source


def _extreme(op: str) -> Callable[..., Value]:
    better = "lt" if op == "min" else "gt"

    def keep(m: Machine, best: Value, value: Value) -> Value:
        """The better of two (key, element) pairs."""
        x, y = best[0], value[0]
        numbers = is_number(x) and is_number(y) and bool not in (kind_of(x), kind_of(y))
        if numbers and x is best[1] and y is value[1] and Node in (type(x), type(y)):
            return (arithmetic.operate(m, op, x, y),) * 2
        wins = operators.truth(m, operators.binary(m, better, y, x))
        return m.branch(wins, lambda: value, lambda: best)

    def run(
        m: Machine, first: Value, /, *rest: Value, key: Value = None, default: Value = UNBOUND
    ) -> Value:
        if rest and default is not UNBOUND:
            raise Declined("gives a default beside several values")
        source = (first, *rest) if rest else first
        if isinstance(source, Vector) and sort_of(source) not in SEQUENCE:
            return NotImplemented
        if mappings.is_set(source) and key is None:
            source = m.new(list, mappings.ordered_members(m, source))

        def empty() -> Value:
            return m.fail(ValueError, "is given nothing") if default is UNBOUND else default

        if key is None:
            if not rest:
                source = _collected_if_real(m, source)
            items = m.heap[source] if type(source) is Ref else source
            if type(items) is Vector and kind_of(items.at(ir.fresh("int"))) in (int, float):
                whole = functools.partial(items.reduce, "least" if op == "min" else "greatest")
                return m.branch(apply("ge", items.length, 1), whole, empty)
            return _fold_from_first(
                m,
                source,
                lambda a, b: m.split(b, lambda one: keep(m, (a, a), (one, one))[1]),
                empty,
            )

        def pairs(emit: Consumer) -> None:
            sequences.each(m, source, lambda v: emit((m.call(key, v), v)))

        best = _fold_from_first(
            m, m.stream(run=pairs), functools.partial(keep, m), lambda: (None, empty())
        )
        return m.split(best, lambda pair: pair[1])

    return run


for _function in (min, max):
    model(_function, defers=True, first=ANY, rest=ANY, key=ANY, default=ANY)(
        _extreme(_function.__name__)
    )


@model(any, source=ITERABLE)
def _any(m: Machine, source: Value, /) -> Value:
    return indexing.find(m, source, functools.partial(operators.truth, m))


@model(all, source=ITERABLE)
def _all(m: Machine, source: Value, /) -> Value:
    return arithmetic.negate(
        indexing.find(m, source, lambda v: arithmetic.negate(operators.truth(m, v)))
    )


@model(next, source=one_of(Family.ITERATOR), default=ANY)
def _next(m: Machine, source: Value, default: Value = UNBOUND, /) -> Value:
    def missing() -> Value:
        return m.fail(StopIteration, "finds nothing") if default is UNBOUND else default

    def first() -> Value:
        sequences.each(m, source, lambda value: m.leave(source, value))
        return missing()

    def advance(items: Value) -> Value:
        def taken() -> Value:
            place = m.memo[source]
            m.heap[place] = lower(views.plus(m.heap[place], 1))
            return views.element(items, 0)

        return m.branch(apply("gt", views.size(items), 0), taken, missing)

    if source not in m.memo or m.rehearsals:
        return m.catch(source, first)
    sequences.use(m, source)
    m.heap[source] = False  # the rest may still be read
    return m.split(source.view(), advance)
