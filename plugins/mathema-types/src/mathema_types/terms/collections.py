"""Ranges, sets and dicts, and going through any collection."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Set
from functools import reduce
from typing import Any, NoReturn

from mathema.ir import Declined, Keyed, Node, Vector, fresh
from mathema.plain_data import plain
from mathema.sandbox.calling import call
from mathema.semantics.allowance import EXACT
from mathema.semantics.graph_reader import SymbolicReader, symbolic
from mathema.semantics.objects import plain_sequence
from mathema.semantics.reader import Reader


class _View:
    """A lifted dict's keys or items. They compare as a set does, so they are only gone through."""

    def __init__(self, elements: list[Any] | Vector) -> None:
        self.elements = elements

    def __eq__(self, other: object) -> NoReturn:
        raise Declined("the claim compares the keys or the items of a dict")


def iterated(reader: Reader, value: Any) -> Any:
    """What Python's `for` would give: a list, or a `Vector` for graphs."""
    if not isinstance(reader, SymbolicReader):
        if not isinstance(value, list | tuple | Set | Mapping | str):
            raise TypeError(f"a {type(value).__name__} has no elements that a claim can read")
        reader.spend(len(value))
        return [plain(each) for each in value]
    if isinstance(value, _View):
        value = value.elements
    elif isinstance(value, Keyed) and value.mapped:
        value = value.members
    elif isinstance(value, dict):
        value = list(_entries(reader, value))
    if isinstance(value, list | tuple):
        value = Vector.of(plain_sequence(value))
    if not isinstance(value, Vector):
        raise Declined("the claim goes through a value that is not a vector")
    return Vector(value.length, lambda i: symbolic(value.at(i)))


def _at(vector: Any, position: Any) -> Any:
    return vector.at(position) if isinstance(vector, Vector) else vector[position]


def _whole(reader: Reader, value: Any) -> Any:
    if type(value) is not int and getattr(value, "type", None) != "int":
        raise TypeError("`range` and `enumerate` take whole numbers")
    return value


def _range(reader: Reader, first: Any, stop: Any = None, step: Any = 1) -> Any:
    start, stop = (0, first) if stop is None else (first, stop)
    start, stop, step = (_whole(reader, each) for each in (start, stop, step))
    stride = reader.known(step)
    if not stride:
        raise ValueError("a range's step cannot be 0")
    count = reader.steps(start, stop, stride)
    if not isinstance(reader, SymbolicReader):
        return reader.tabulate(count, range(start, stop, stride).__getitem__)
    return reader.tabulate(count, lambda i: reader.op("add", reader.op("mul", i, stride), start))


def _zip(reader: Reader, first: Any, *others: Any) -> Any:
    vectors = [iterated(reader, each) for each in (first, *others)]
    lengths = dict.fromkeys(map(reader.length, vectors))
    count = reduce(lambda a, b: reader.op("min", a, b), lengths)
    return reader.tabulate(count, lambda i: tuple(_at(each, i) for each in vectors))


def _enumerate(reader: Reader, collection: Any, start: Any = 0) -> Any:
    vector, start = iterated(reader, collection), _whole(reader, start)
    count = reader.length(vector)
    return reader.tabulate(count, lambda i: (reader.op("add", i, start), _at(vector, i)))


def _reversed(reader: Reader, collection: Any) -> Any:
    vector = iterated(reader, collection)
    count = reader.length(vector)
    last = reader.op("sub", count, 1)
    return reader.tabulate(count, lambda i: _at(vector, reader.op("sub", last, i)))


def _set(reader: Reader, collection: Any) -> Any:
    if isinstance(reader, SymbolicReader):
        members = iterated(reader, collection)
        if getattr(members.at(fresh("int")), "type", None) != "int":
            raise Declined("no prover takes a set of anything but ints")
        return Keyed(members)
    return set(iterated(reader, collection))


def _count(reader: Reader, collection: Any, value: Any) -> Any:
    if isinstance(collection, str) and isinstance(value, str):
        return collection.count(value)

    def one_if_equal(each: Any) -> Any:
        is_equal = reader.boolean(reader.is_member(value, each, EXACT))
        return reader.choose(is_equal, lambda: 1, lambda: 0)

    return reader.reduce("sum", reader.mapped(one_if_equal, iterated(reader, collection)))


def _truth(reader: Reader, value: Any) -> Any:
    if not isinstance(reader, SymbolicReader):
        return bool(value)
    value = symbolic(value)
    if isinstance(value, Node) and value.type != "str":
        return value if value.type == "bool" else reader.op("ne", value, 0)
    return reader.op("gt", reader.length(value), 0)


def _entries(reader: Reader, mapping: Any) -> dict[Any, Any]:
    if isinstance(reader, SymbolicReader):
        if type(mapping) is not dict or not all(type(key) in (str, int) for key in mapping):
            raise Declined("the claim reads a dict whose keys are not known")
        return {key: symbolic(each) for key, each in mapping.items()}
    if not isinstance(mapping, Mapping):
        raise TypeError(f"a {type(mapping).__name__} is not a dict")
    reader.spend(len(mapping))
    return {key: plain(each) for key, each in call(dict, (mapping,), {}).items()}


def _values(reader: Reader, mapping: Any) -> Any:
    if isinstance(mapping, Keyed) and mapping.mapped:
        return mapping.mapped
    return list(_entries(reader, mapping).values())


def _view(method: Callable[[dict[Any, Any]], Any]) -> Callable[[Reader, Any], Any]:
    def read(reader: Reader, mapping: Any) -> Any:
        if isinstance(mapping, Keyed) and mapping.mapped:
            keys = mapping.members
            return _View(keys if method is dict.keys else _zip(reader, keys, mapping.mapped))
        view = method(_entries(reader, mapping))
        return _View(list(view)) if isinstance(reader, SymbolicReader) else view

    return read


TERMS: dict[str, Callable[..., Any]] = {
    "range": _range,
    "zip": _zip,
    "enumerate": _enumerate,
    "reversed": _reversed,
    "list": iterated,
    "set": _set,
    "count": _count,
    ".truth": _truth,
    ".keys()": _view(dict.keys),
    ".items()": _view(dict.items),
    ".values()": _values,
}
