"""The first guard on `proven`: in floats, the graph must do what the real function did."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from .. import ir
from ..ir import UNDEFINED, Complex, Environment, Instance, Node, Vector, apply
from ..libraries import Exact
from ..plain_data import is_finite, plain
from ..semantics.graph_reader import Call
from ..semantics.value_reader import Logged

_UNMODELLED = (OverflowError, RecursionError, MemoryError)
_JITTER, _TRIES = 1e-13, 6
Path = tuple[Any, ...]  # how to reach a scalar inside a real result
_LEFT = object()  # begins a path into the arguments instead


class Agreement:
    """Compares one lifted call with its real runs."""

    def __init__(self, call: Call) -> None:
        self.call = call
        lifted = call.lifted
        self._parts = [list(_parts(value, ())) for _, value in lifted.returns]
        for parts, left in zip(self._parts, call.left, strict=False):
            parts += _parts(left, (_LEFT,))
        self._roots = [
            call.path,
            *(failure.condition for failure in lifted.failures),
            *(condition for condition, _ in lifted.returns),
            *(part for parts in self._parts for _, part in parts if isinstance(part, Node)),
        ]
        self._evaluate = ir.float_evaluator(self._roots)
        self._inexact = any(
            each.op in ("sum", "prod") or (each.op == "library" and len(each.args) == 1)
            for each in ir.postorder(self._roots)
        )
        self._has_root = any(each.op == "sqrt" for each in ir.postorder(self._roots))
        self._jittered: Any = None
        self._renamed = {n.data: name for name, n in call.bound.items() if n.op == "var"}
        self._renamed = {inner: name for inner, name in self._renamed.items() if inner != name}
        constants = ((name, n) for name, n in call.bound.items() if n.op == "const")
        self._indices = {name: n.data for name, n in constants if n.type == "int"}
        # What the roots before the last come to when a call returns one number.
        is_scalar = len(lifted.returns) == 1 and isinstance(lifted.returns[0][1], Node)
        is_scalar &= not call.left
        self._usual = repr((True, *[False] * len(lifted.failures), True)) if is_scalar else None

    def check(self, env: Environment, logged: Logged) -> bool | None:
        """Whether they agree; None if the graph says nothing here."""
        if any(logged.env.get(name, value) != value for name, value in self._indices.items()):
            return None  # this is another term of an unrolled sum
        if self._renamed:
            known = logged.env
            env = {**env, **{n: known[name] for n, name in self._renamed.items() if name in known}}
        results = self._evaluate(env)
        value, actual = results[-1], logged.result
        is_same = type(value) is type(actual) is float and value == actual and math.isfinite(value)
        if is_same and repr(results[:-1]) == self._usual:
            return True
        values = dict(zip(self._roots, results, strict=True))
        agrees = self._matches(values, logged, {})
        if agrees is False and self._inexact:
            return self._within_rounding(env, values, logged)
        return agrees

    def _values(self, evaluate: Any, env: Environment) -> dict[Node, Any]:
        return dict(zip(self._roots, evaluate(env), strict=True))

    def _within_rounding(
        self, env: Environment, values: dict[Node, Any], logged: Logged
    ) -> bool | None:
        """Allow as much as the graph itself moves when its reductions and library calls do."""
        random = Random(0)
        if self._jittered is None:

            def jitter(value: Any, size: float) -> Any:
                step = (size * _JITTER + 5e-324) * random.choice((-1, 1)) * random.uniform(0.5, 1)
                return value + step if isinstance(value, float) else value

            self._jittered = ir.float_evaluator(self._roots, jitter)
        slack: dict[Node, float] = {}
        for _ in range(_TRIES):
            for root, moved in self._values(self._jittered, env).items():
                value = values[root]
                if value is UNDEFINED and moved is UNDEFINED:
                    continue
                if isinstance(value, float) and isinstance(moved, float) and is_finite(moved):
                    slack[root] = max(slack.get(root, 0), 16 * abs(moved - value))
                elif value is UNDEFINED or moved is UNDEFINED or moved != value:
                    return None  # rounding decides a branch here
        residue = max((_residue(each, self._has_root) for each in env.values()), default=0.0)
        return self._matches(values, logged, {n: max(s, residue) for n, s in slack.items()})

    def _matches(
        self, values: dict[Node, Any], logged: Logged, slack: dict[Node, float]
    ) -> bool | None:
        lifted = self.call.lifted
        if values[self.call.path] is not True or isinstance(logged.error, _UNMODELLED):
            return None
        for failure in lifted.failures:
            happens = values[failure.condition]
            if happens is UNDEFINED or (happens and failure.error in (ir.Unlifted, ir.NotReal)):
                return None
            if happens:
                if logged.error is None:
                    return None if self._inexact and not is_finite(logged.result) else False
                return any(
                    cls.__name__ == failure.error.__name__ for cls in type(logged.error).__mro__
                )
        for (condition, _), parts in zip(lifted.returns, self._parts, strict=True):
            if values[condition] is UNDEFINED:
                return None
            if values[condition] or parts is self._parts[-1]:
                return self._same(parts, values, logged, slack)
        return False

    def _same(
        self,
        parts: Sequence[tuple[Path, Any]],
        values: dict[Node, Any],
        logged: Logged,
        slack: dict[Node, float],
    ) -> bool | None:
        expected = [values[part] if isinstance(part, Node) else part for _, part in parts]
        if any(each is UNDEFINED for each in expected) or not is_finite(expected):
            return None
        if logged.error is not None or not is_finite(logged.result):
            return None if self._inexact and logged.error is None else False
        for (path, part), value in zip(parts, expected, strict=True):
            try:
                is_left = path[:1] == (_LEFT,)
                actual = _follow(logged.left, path[1:]) if is_left else _follow(logged.result, path)
                allowed = slack.get(part, 0) if isinstance(part, Node) else 0
                if actual != value and not (allowed and abs(actual - value) <= allowed):
                    return False
            except IndexError:  # the lengths have agreed, so both vectors are empty
                continue
            except (LookupError, AttributeError, TypeError, ValueError):
                return False
        return True


def _residue(vector: Any, under_root: bool) -> float:
    """What a running sum, as of a rolling window, may keep of terms that have left it."""
    sizes = [abs(x) for x in vector if type(x) is float] if type(vector) is list else []
    largest = max(sizes, default=0.0)
    if under_root and len(set(sizes)) > 1:
        return math.sqrt(_JITTER) * largest
    return _JITTER * largest if any(size < 1e-3 * largest for size in sizes) else 0.0


def _parts(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, Vector) and (elements := value.elements()) is not None:
        value = elements
    if isinstance(value, Vector):
        yield (*path, len), value.length
        middle, last = apply("floordiv", value.length, 2), apply("sub", value.length, 1)
        for position, index in ((0, ir.const(0)), ("middle", middle), (-1, last)):
            yield from _parts(value.at(index), (*path, (position,)))
    elif isinstance(value, ir.Keyed):
        yield from _parts(value.members, (*path, list))
        yield from _parts(value.mapped, (*path, dict.values, list))
    elif isinstance(value, list | tuple | dict):
        yield (*path, len), len(value)
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _parts(each, (*path, [key]))
    elif isinstance(value, Instance | Complex):
        for name, each in (value.fields if isinstance(value, Instance) else vars(value)).items():
            yield from _parts(each, (*path, name))
    elif isinstance(value, Exact):
        yield from (((*path, name), each) for name, each in value.observed().items())
    elif value is None or isinstance(value, Node | int | float | str):
        yield path, value


def _follow(value: Any, path: Path) -> Any:
    for step in path:
        if callable(step):
            value = step(value)
        elif isinstance(step, str):
            value = getattr(value, step)
        else:
            value = value[len(value) // 2 if step == ("middle",) else step[0]]
        value = plain(value)
    return value
