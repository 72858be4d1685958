"""An invariant is not proven while a caller can do something that no step does."""

import functools
from dataclasses import dataclass
from typing import Annotated

import mathema
import pytest


class Base:
    def __init__(self):
        self.x = 0

    def up(self):
        self.x += 1

    def _spoil(self):
        self.x = -1


class Delegating(Base):
    def __getattr__(self, name):
        if name == "spoil":
            return self._spoil
        raise AttributeError(name)


class Gauge:
    def __get__(self, holder, owner=None):
        return holder and holder._spoil()

    def __set__(self, holder, value):
        pass


class Described(Base):
    level = Gauge()


class TakesNone(Base):
    def put(self, n: int | None):
        self.x = -1 if n is None else abs(n)


class Unannotated(Base):
    def put(self, n=None):
        self.x = 0 if n is None else n


@dataclass
class Order:
    units: int
    rebate: int = 0


class TakesRecord(Base):
    def put(self, order: Order):
        self.x = abs(order.units) - order.rebate


@dataclass(frozen=True)
class AtLeast:
    ge: int


class Sentinel(Base):
    def put(self, n: Annotated[int, AtLeast(0)] = -1):
        self.x = n


class Lazy(Base):
    def later(self):
        return (self._spoil() for _ in range(1))


class Stale(Base):
    @functools.cache  # noqa: B019
    def _first(self):
        return self.x

    def settle(self, n: int):
        first = self._first()
        if n * 7 == 513947:
            self.x = first - self.x


class Unread(Base):
    def put(self, n: int, note=None):
        self.x = abs(n)


class Hidden:
    def __init__(self, x: int):
        self._x = x

    def spoil(self):
        self._x = -1


def verdict(target, text):
    return mathema.check(target, claims=[mathema.claim(text, name="c")]).probes[0].verdict


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    ("cls", "wanted"),
    [
        (Delegating, "holds"),
        (Described, "falsified"),
        (TakesNone, "holds"),
        (Unannotated, "holds"),
        (TakesRecord, "holds"),
        (Sentinel, "falsified"),
        (Lazy, "holds"),
        (Stale, "holds"),
        (Unread, "proven"),
    ],
)
def test_an_invariant_needs_every_step(cls, wanted):
    assert verdict(cls, "always self.x >= 0") == wanted


def test_a_field_that_is_gone_after_the_call_is_not_proven_unchanged():
    text = "for self.x in [0, 9], after f(), self.x == old(self.x)"
    assert verdict(Hidden.spoil, text) != "proven"
