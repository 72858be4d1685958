"""Containers that Python writes in C, and some of `itertools`, in plain Python for the lifter.

An imitation does what the real thing does wherever it has a method. It has no class that code can
ask for, and it is never returned, compared or written out.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .signals import hashable, unfollowed

_UNKNOWN = "this use of a set, a deque or a dict of `collections` is not lifted"


class Imitation:
    """Holds a list or a dict. Having each of these methods keeps Python's defaults out."""

    __slots__ = ("_held",)
    _held: Any

    def _refuse(self, *args: Any) -> Any:
        unfollowed(_UNKNOWN)

    __class__ = property(_refuse)
    __eq__ = __ne__ = __hash__ = __getattr__ = __repr__ = __iter__ = _refuse

    def __len__(self) -> int:
        return len(self._held)

    def __contains__(self, value: Any) -> bool:
        return value in self._held


class Set(Imitation):
    """Its order is not Python's, so it is never iterated over."""

    __slots__ = ()

    __ior__ = __iand__ = __isub__ = __ixor__ = Imitation._refuse  # or they would make a new one

    def __init__(self, source: Any = (), /) -> None:
        self._held = []
        self.update(source)

    def __contains__(self, value: Any) -> bool:
        hashable(value)
        return value in self._held

    def add(self, value: Any, /) -> None:
        if value not in self:
            self._held.append(value)

    def update(self, source: Any, /) -> None:
        for each in source:
            self.add(each)

    def discard(self, value: Any, /) -> None:
        if value in self:
            self._held = [each for each in self._held if each not in (value,)]


class Deque(Imitation):
    __slots__ = ("_changes", "_most")

    def __init__(self, iterable: Any = (), maxlen: Any = None) -> None:
        if maxlen is not None and (type(maxlen) is not int or not 0 <= maxlen < 2**31):
            unfollowed(_UNKNOWN)
        self._held, self._most, self._changes = [], maxlen, 0
        for each in iterable:
            self.append(each)

    def __iter__(self) -> Iterator[Any]:
        return self._read(self._changes)

    def _read(self, changes: int) -> Iterator[Any]:
        for each in list(self._held):
            self._expect(changes)
            yield each
        self._expect(changes)

    def _expect(self, changes: int) -> None:
        if changes != self._changes:
            unfollowed("changes a deque while iterating over it")

    def __getitem__(self, index: Any) -> Any:
        if type(index) is not int:
            unfollowed(_UNKNOWN)
        return self._held[index]

    def append(self, value: Any, /) -> None:
        self._changes += 1
        self._held.append(value)
        if self._most is not None and len(self._held) > self._most:
            self._held.pop(0)

    def appendleft(self, value: Any, /) -> None:
        self._changes += 1
        self._held.insert(0, value)
        if self._most is not None and len(self._held) > self._most:
            self._held.pop()

    def pop(self) -> Any:
        self._changes += 1
        return self._held.pop()

    def popleft(self) -> Any:
        self._changes += 1
        return self._held.pop(0)


class Table(Imitation):
    """A mapping that is only read."""

    __slots__ = ()

    def __getitem__(self, key: Any) -> Any:
        return self._held[key]

    def __iter__(self) -> Any:
        return iter(self._held)

    def get(self, key: Any, default: Any = None, /) -> Any:
        return self._held.get(key, default)

    def keys(self) -> Any:
        return self._held.keys()

    def values(self) -> Any:
        return self._held.values()

    def items(self) -> Any:
        return self._held.items()


class FilledTable(Table):
    """A `defaultdict` from outside the call, which a missing key would change."""

    __slots__ = ()

    def __getitem__(self, key: Any) -> Any:
        if key not in self._held:
            unfollowed("changes a dict that outlives the call")
        return self._held[key]


class OrderedDict(Table):
    __slots__ = ()

    def __init__(self, source: Any = (), /) -> None:
        self._held = dict(source)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._held[key] = value


class DefaultDict(OrderedDict):
    __slots__ = ("_make",)

    def __init__(self, make: Any, /) -> None:
        if not callable(make):
            unfollowed(_UNKNOWN)
        self._held, self._make = {}, make

    def __getitem__(self, key: Any) -> Any:
        if key not in self._held:
            self._held[key] = self._make()
        return self._held[key]


class Counter(OrderedDict):
    __slots__ = ()

    def __init__(self, elements: Any = (), /) -> None:
        self._held = {}
        for each in elements:
            self._held[each] = self._held.get(each, 0) + 1

    def __getitem__(self, key: Any) -> Any:
        return self._held.get(key, 0)

    def total(self) -> Any:
        return sum(self._held.values())


def islice(source: Iterator[Any], start: int, stop: int | None) -> Iterator[Any]:
    if stop == 0:
        return
    for at, each in enumerate(source):
        if at >= start:
            yield each
        if at + 1 == stop:
            return


def takewhile(test: Any, source: Iterator[Any]) -> Iterator[Any]:
    for each in source:
        if not test(each):
            return
        yield each


def dropwhile(test: Any, source: Iterator[Any]) -> Iterator[Any]:
    is_early = True
    for each in source:
        if not (is_early and test(each)):
            is_early = False
            yield each
