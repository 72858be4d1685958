"""Every callable that the lifter models or really runs, by identity, with what it accepts.

A model is reached only through its entry, which declines any argument of a sort that it does not
list. The tests run every entry against the real callable.
"""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from types import ClassMethodDescriptorType
from typing import TypeVar

from mathema.ir import Declined, Value
from mathema.signatures import bind

from ..classes import descends, name_of
from ..machine import Machine
from ..sorts import Sorts, not_understood, one_of, sort_of
from ..values import Keywords, alternatives, kind_of

F = TypeVar("F", bound=Callable[..., Value])

# For an argument that a model only stores, or hands to a rule that declines for itself.
ANY = one_of(object)

_PURE_METHODS = """capitalize casefold count endswith find index isalnum isalpha isdigit islower
isspace isupper join lower lstrip partition removeprefix removesuffix replace rfind rpartition
rsplit rstrip split splitlines startswith strip swapcase title upper __contains__ rindex
isdecimal isnumeric isascii isidentifier istitle"""
# These have no effects and make no float, so they are really run on what `is_plain` accepts.
PURE = [abs, bin, bool, chr, divmod, hex, int, len, oct, ord, range, int.bit_length, re.escape]
PURE += [vars(str)[name] for name in _PURE_METHODS.split()]
_PURE_IDS = frozenset(map(id, PURE))


def is_pure(function: object) -> bool:
    """Whether this very object is one of `PURE`."""
    return id(function) in _PURE_IDS


@dataclass
class Entry:
    """A callable and its model, which takes the machine and then the callable's arguments."""

    real: object
    run: Callable[..., Value]
    takes: Mapping[str, Sorts]  # for each parameter of the model
    splits: bool  # whether each argument has one shape by the time it runs
    defers: bool  # whether it may give `NotImplemented`, to leave a call to the axioms
    _accepted: dict[tuple[int, tuple[str, ...]], list[Sorts]] = field(default_factory=dict)

    @cached_property
    def signature(self) -> inspect.Signature:
        """The ways of calling that are understood."""
        signature = inspect.signature(partial(self.run, None))
        if signature.parameters.keys() != self.takes.keys():
            raise TypeError(f"the entry for {self.real} does not list its model's parameters")
        return signature

    def accepted(self, count: int, keywords: tuple[str, ...]) -> list[Sorts]:
        """The sorts that each argument may have, in a call of this shape."""
        if (count, keywords) not in self._accepted:
            self._accepted[count, keywords] = self._bind(count, keywords)
        return self._accepted[count, keywords]

    def _bind(self, count: int, keywords: tuple[str, ...]) -> list[Sorts]:
        signature = self.signature
        numbered = {name: count + at for at, name in enumerate(keywords)}
        try:
            bound = bind(signature, range(count), numbered)
        except TypeError:
            raise Declined(f"these arguments of `{name_of(self.real)}` are not lifted") from None
        found: dict[int, Sorts] = {}
        for name, places in bound.arguments.items():
            if type(places) is dict:
                places = places.values()
            elif type(places) is int:
                places = [places]
            found |= dict.fromkeys(places, self.takes[name])
        return [found[at] for at in sorted(found)]

    def call(self, m: Machine, args: Sequence[Value], kwargs: Keywords) -> Value:
        """Run the model, if it understands every argument."""
        accepted = self.accepted(len(args), tuple(kwargs))
        for value, allowed in zip((*args, *kwargs.values()), accepted, strict=True):
            if allowed is not ANY:
                self._check(value, allowed)
        is_of_class = type(self.real) is ClassMethodDescriptorType
        owner = None if is_of_class else getattr(self.real, "__objclass__", None)
        if owner and not all(descends(kind_of(each), owner) for _, each in alternatives(args[0])):
            raise Declined(f"a method of `{owner.__name__}` is called on something else")
        return self.run(m, *args, **kwargs)

    def _check(self, value: Value, allowed: Sorts) -> None:
        for _, each in alternatives(value):
            if sort_of(each) not in allowed:
                raise not_understood(f"passing {{}} to `{name_of(self.real)}`", each)


CATALOGUE: dict[int, Entry] = {}


def model(
    *callables: object, splits: bool = True, defers: bool = False, **takes: Sorts
) -> Callable[[F], F]:
    """Register a model of these callables, with the sorts that each parameter accepts."""

    def register(run: F) -> F:
        for real in callables:
            if id(real) in CATALOGUE:
                raise ValueError(f"{real} has two models")
            CATALOGUE[id(real)] = Entry(real, run, takes, splits, defers)
        return run

    return register
