"""Lift a call again, in a slower way, where the first lift shows that this may get further.

Every way is exact, so choosing badly among them can only lose a proof.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy.polynomial  # noqa: F401 (numpy loads it on first use, which no lifter follows)
from mathema.ir import Declined, Lifted, NotReal, Unlifted, Value
from mathema.libraries import Host, Model
from mathema.plugin import Axiom

from . import budgets, catalogue, complexes, equivalents, singles, ways
from .arrays import OUTLIVES, Array
from .frames import Frame
from .tables import Table

Outcome = Lifted | Declined
# What the lifter says of a plain number that it would understand as one of numpy's scalars.
_OF_SCALARS = ("a library's scalar", "of `float` is not known", "may be numpy's", "known to take")
_declined: WeakKeyDictionary[object, set[Any]] = WeakKeyDictionary()  # functions, by context


def _reasons(outcome: Outcome) -> str:
    if isinstance(outcome, Declined):
        return outcome.reason
    return "\n".join(each.note for each in outcome.failures if each.error is Unlifted)


def _next_ways(taken: ways.Ways, outcome: Outcome, context: object) -> ways.Ways:
    """Functions are followed last, since a model may do once it is given numpy's scalars."""
    reasons, declined = _reasons(outcome), _declined.pop(context, set())
    # Python's arithmetic fails at once, where numpy's gives a value that `where` may leave out.
    failures = () if isinstance(outcome, Declined) else outcome.failures
    may_discard = context in ways.discarding and any(each.error is NotReal for each in failures)
    wider = ways.Ways(
        taken.keeps_scalars or may_discard or any(each in reasons for each in _OF_SCALARS),
        taken.copies_arguments or OUTLIVES in reasons,
        taken.followed,
    )
    return wider if wider != taken else replace(taken, followed=taken.followed | declined)


def _are_alike(a: Table, b: Table) -> bool:
    return a.shape == b.shape and a.cell == b.at(*a.index)


def _own_arguments(args: Sequence[Value], kwargs: Mapping[str, Value]) -> tuple[int | str, ...]:
    """The places of the arrays and frames that a claim makes anew for this call alone."""
    given: dict[int | str, Value] = dict([*enumerate(args), *kwargs.items()])
    arrays = {
        place: each.memory.fixed
        for place, each in given.items()
        if isinstance(each, Array) and each.memory.fixed and each.memory.is_argument
    }
    tables = list(arrays.values())
    if any(_are_alike(a, b) for at, a in enumerate(tables) for b in tables[:at]):
        return ()  # they may be one object
    frames = [place for place, each in given.items() if isinstance(each, Frame) and each.fixed]
    return tuple(place for place in (*arrays, *frames) if hasattr(given[place].kind, "copy"))


def _on_copies(function: Any, places: tuple[int | str, ...]) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        given = [each.copy() if at in places else each for at, each in enumerate(args)]
        named = {name: each.copy() if name in places else each for name, each in kwargs.items()}
        return function(*given, **named)

    return call if places else function


def _without_numpy(lifted: Lifted) -> Lifted:
    """A real run also enters numpy's Python on behalf of the calls that have models."""
    lines = {at: each for at, each in lifted.lines.items() if not equivalents.is_library(at[0])}
    return replace(lifted, lines=lines)


def _gets_as_far(second: Lifted, first: Outcome) -> bool:
    earlier = {} if isinstance(first, Declined) else _without_numpy(first).lines
    return all(lines <= second.lines.get(place, frozenset()) for place, lines in earlier.items())


def lift_again(
    first: Outcome,
    lifter: Callable[..., Lifted],
    function: Any,
    args: Sequence[Value],
    kwargs: Mapping[str, Value],
    context: object,
) -> Outcome:
    """The best of the lifts that are worth making."""
    best, latest, taken = first, first, ways.Ways()
    for _ in range(budgets.MAX_FURTHER_LIFTS):
        earlier, taken = taken, _next_ways(taken, latest, context)
        if taken == earlier:
            break
        places = _own_arguments(args, kwargs) if taken.copies_arguments else ()
        token = ways.WAYS.set(taken)
        try:
            latest = _without_numpy(lifter(_on_copies(function, places), args, kwargs, context))
        except Declined as declined:
            latest = declined
        finally:
            ways.WAYS.reset(token)
        if isinstance(latest, Lifted):
            latest = replace(latest, changes_arguments=bool(places))
            best = latest if _gets_as_far(latest, best) else best
        elif isinstance(best, Declined) and not taken.followed:
            best = latest  # a reason from inside numpy would say less than the first
    _declined.pop(context, None)
    return best


@dataclass(frozen=True)
class _Model:
    """A model as the lifter and the core see it."""

    function: Any
    run: Model
    again = staticmethod(lift_again)

    def __call__(self, host: Host, /, *args: Value, **kwargs: Value) -> Value:
        try:
            return self.run(host, *args, **kwargs)
        except Declined:
            if equivalents.is_dispatched(self.function):
                _declined.setdefault(host.context, set()).add(self.function)
            raise

    @property
    def equivalent(self) -> Callable[..., Any] | None:
        """Python for the lifter to follow, in place of calling this."""
        return equivalents.of(self.function)


def lookup(function: Any, described: Sequence[Axiom], library: Axiom) -> Model | None:
    """A callable's model. Rows of facts are left to the core."""
    if equivalents.is_written(function):
        return None
    found = singles.with_singles(function, catalogue.lookup(function, described, library))
    found = complexes.with_complexes(function, found)
    return found and _Model(function, found)
