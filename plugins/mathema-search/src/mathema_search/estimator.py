"""Read a claim's derivatives, integrals and limits from real runs, allowing for their errors."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any

from mathema.claims import Term
from mathema.ir import CALCULUS
from mathema.sandbox.calling import Raised
from mathema.semantics.allowance import Leeway
from mathema.semantics.reader import Closure, Env, Test
from mathema.semantics.value_reader import BadResult, ConcreteReader, NoEvidence, Truth, weakness

from . import numerics
from .beyond import exact_body

_OVERFLOWS = (OverflowError, BadResult)
_SHARES = (0.03, 0.29, 0.53, 0.71, 0.97)  # of a range, at which a function's size is sampled


class Estimator:
    """The part of one reader that deals with calculus."""

    def __init__(self, reader: ConcreteReader) -> None:
        self._reader = reader
        self._leans: dict[int, int] = {}  # to which end of its error each estimate is moved
        self._inner_error: float | None = None

    def comparison(self, term: Term, leeways: Sequence[Leeway]) -> Closure:
        """A chain of comparisons that has an estimate in it."""
        operands, estimated = [self._reader.value(arg) for arg in term.args], [*_outermost(term)]
        return lambda env: self._compare_estimates(term.value, operands, leeways, estimated, env)

    def widened(self, inside: Test) -> Test:
        """A test of membership that passes if the value is inside to within its error."""

        def test(value: Any, env: Env) -> Any:
            error = 100 * max((error for _, error in self._reader.estimates.values()), default=0)
            if not error or not isinstance(value, float):
                return inside(value, env)
            return max((inside(value + k * error, env) for k in (0, -1, 1)), key=weakness)

        return test

    def _compare_estimates(
        self,
        ops: Sequence[str],
        operands: list[Closure],
        leeways: Sequence[Leeway],
        estimated: list[Term],
        env: Env,
    ) -> Truth:
        """True unless the relation fails wherever within its error each estimate may lie."""
        if len(estimated) > 8:
            raise NoEvidence
        rows = []
        for leans in [(0,) * len(estimated), *product((-1, 1), repeat=len(estimated))]:
            self._leans = dict(zip(map(id, estimated), leans, strict=True))
            rows.append([operand(env) for operand in operands])
        self._leans = {}
        links: list[Truth] = []
        for i, op in enumerate(ops):
            truths = [self._reader.compare(op, row[i], row[i + 1], leeways[i]) for row in rows]
            gaps = [row[i] - row[i + 1] for row in rows]
            near = min(gaps) <= 0 <= max(gaps)
            possible = near or any(each.lenient for each in truths)
            certain = not near and all(each.strict for each in truths)
            links.append(truths[0]._replace(lenient=possible, strict=certain))
        return min(links, key=weakness)

    def estimate(self, term: Term, closures: list[Closure], env: Env) -> float:
        key = (id(term), *(value for value in env.values() if isinstance(value, int | float)))
        if key not in self._reader.estimates:
            outer, self._inner_error = self._inner_error, 0.0
            try:
                value, error = self._measure(term, closures, env)
                error += 1e3 * (self._inner_error or 0)
            finally:
                self._inner_error = outer
            if not math.isfinite(value + error):
                raise NoEvidence
            self._reader.estimates[key] = value, error
        value, error = self._reader.estimates[key]
        if self._inner_error is not None:
            self._inner_error = max(self._inner_error, error)
        return value + self._leans.get(id(term), 0) * error

    def _measure(self, term: Term, closures: list[Closure], env: Env) -> tuple[float, float]:
        body, *ends = closures
        places = [float(end(env)) for end in ends]
        names = list(dict.fromkeys(term.value)) if term.kind == "derivative" else [term.value]

        overflows: list[Sequence[float]] = []

        def probe(values: Sequence[float]) -> float:
            kept = len(self._reader.log)
            try:
                return float(body({**env, **dict(zip(names, values, strict=True))}))
            except (Raised, BadResult, NoEvidence) as error:
                if isinstance(error.error if type(error) is Raised else error, _OVERFLOWS):
                    overflows.append(values)
                raise ValueError from error
            finally:
                del self._reader.log[min(kept, 4) + 1 :]

        if term.kind != "derivative":
            method: Any = numerics.integral if term.kind == "integral" else numerics.limit
            finite = [
                place if math.isfinite(place) else math.copysign(1, place) for place in places
            ]
            first, last = finite if term.kind == "integral" else (finite[0] - 1, finite[0] + 1)
            spread = [first + (last - first) * share for share in _SHARES]

            def by(function: Callable[[float], float], *options: bool) -> numerics.Estimate:
                return numerics.in_own_units(
                    lambda f: method(f, *places, *options), function, spread
                )

            estimate = by(lambda x: probe([x]))
            exact = exact_body(term, env) if overflows and math.isinf(estimate[1]) else None
            if exact is None or not numerics.agree(exact, lambda x: probe([x]), spread):
                return estimate
            return by(exact, True) if term.kind == "limit" else by(exact)
        at = dict(zip(term.value, places, strict=True))
        body({**env, **at})  # a function that fails at the point has no derivative there
        centre, orders = list(at.values()), [term.value.count(name) for name in names]
        around = [[x + (share - 0.5) * max(abs(x), 1) / 4 for x in centre] for share in _SHARES]
        return numerics.in_own_units(
            lambda f: numerics.derivative(f, centre, orders), probe, around
        )


def _outermost(term: Term) -> Iterator[Term]:
    if term.kind in CALCULUS:
        yield term
    else:
        for arg in term.args:
            yield from _outermost(arg)
