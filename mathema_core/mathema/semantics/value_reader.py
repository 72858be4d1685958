"""Read a claim on real values, by running the real function."""

from __future__ import annotations

import cmath
import copy
import dataclasses
import math
from collections.abc import Callable, Mapping, Sequence, Set
from contextlib import suppress
from datetime import date, timedelta
from fractions import Fraction
from functools import cached_property
from itertools import repeat
from typing import Any, NamedTuple

from ..claims import Term
from ..errors import ClaimError
from ..ir import CALCULUS, OPS, UNDEFINED, nearest_float
from ..ir.ops import Undecided
from ..plain_data import Returned, is_finite, literal, plain
from ..registry import registry
from ..sandbox.calling import Raised, call
from .allowance import EXACT, Allowance, Leeway, Policy, Within, is_plain_number
from .reader import Closure, Env, Lazy, Reader, Test
from .resolver import passed
from .state import RESULT, STATE, as_before, for_a_call, read_field, state_after

MAX_LENGTH = 200_000  # of a vector or a series that the claim builds
NO_VALUE = (ZeroDivisionError, ValueError, LookupError)  # as of `1/0`, `max([])` and `[][0]`
_ARITHMETIC = ("add", "sub", "mul", "div", "mod", "floordiv")
_NUMBER_TYPES = frozenset([float, int])
_NUMBERS = (float, int, complex, Fraction)
_RUN: dict[str, Any] = {name: op.run for name, op in OPS.items()}
_RUN["approx"] = _RUN["eq"]
_REDUCE: dict[str, Any] = {"prod": math.prod, "least": min, "greatest": max, "all": all, "any": any}


class Truth(NamedTuple):
    """A relation at one point: with the allowance, without it, and how far it is from failing."""

    lenient: bool
    strict: bool
    margin: float
    deciding: tuple[str, Any, Any] | None = None  # the comparison that settled it
    leeway: Leeway = EXACT  # and what that was allowed


class Logged(NamedTuple):
    """One real call."""

    term: Term
    env: Env
    values: list[Any]
    result: Any
    error: BaseException | None
    original: Any = None  # the result as it was returned
    remake: Mapping[int, Closure] = {}  # by an argument's `id`: its object as it was before
    left: Sequence[Any] = ()  # the arguments, as the call left them


class BadResult(Exception):
    """The function returned nan, an infinity or a complex number."""


class NoEvidence(Exception):
    """This point can say nothing about the claim."""


class NoValue(NoEvidence):
    """One of the claim's own terms has no value on these inputs, so they lie outside it."""


class Refused(NoEvidence):
    """A class does not let an object have these fields."""


def _exactly(holds: bool, deciding: tuple[str, Any, Any] | None = None) -> Truth:
    return Truth(holds, holds, 1.0 if holds else -1.0, deciding)


class ConcreteReader(Reader):
    """Evaluates in float64, as Python would. `log` lists the calls made since it was cleared."""

    def __init__(self, allow_complex: bool = False) -> None:
        self.allow_complex = allow_complex
        self.log: list[Logged] = []
        self.handed: dict[str, Any] = {}  # the object that a call was last given for each variable
        self.vacuous = False  # whether a number was held against a vector with no element
        self.exact_values: dict[int, Callable[[Env], Any]] = {}  # for each round-off term
        self.estimates: dict[Any, tuple[float, float]] = {}  # at this point, with their errors
        self.builders: dict[str, Callable[[Any], Any]] = {}  # for variables that hold records
        self._makers: dict[int, Closure] = {}
        self.is_exact = False  # whether the claim is about Decimals or Fractions

    def reset(self) -> None:
        """Get ready for another point."""
        self.log, self.handed, self.vacuous, self.work = [], {}, False, 0
        self.estimates.clear()

    def value(self, term: Term) -> Closure:
        if term.kind == "name" and term.value in self.builders:
            build, name = self.builders[term.value], term.value
            # A record is built afresh wherever it is named, so no call can change it.
            return lambda env: env[STATE][name] if name in env.get(STATE, ()) else build(env[name])
        if term.kind in _ARITHMETIC and (self.is_exact or any(map(is_plain_number, term.args))):
            return self._beside_a_literal(term)
        return super().value(term)

    def _beside_a_literal(self, term: Term) -> Closure:
        """Beside a Decimal or a Fraction, a literal such as 0.01 is exact.

        In a claim about such numbers it is so beside an int too, and so is a quotient of ints.
        """
        left, right = map(self.value, term.args)
        written = [is_plain_number(arg) for arg in term.args]

        def compute(env: Env) -> Any:
            a, b = left(env), right(env)
            has_fraction = any(written) and Fraction in (type(a), type(b))
            is_rational = (written[0] or type(a) is int) and (written[1] or type(b) is int)
            if has_fraction or (self.is_exact and is_rational):
                a, b = _as_written(a), _as_written(b)
                a = Fraction(a) if term.kind == "div" and type(a) is int else a
            return self.op(term.kind, a, b)

        return compute

    def literal(self, term: Term) -> Any:
        if term.kind == "number":
            text = term.value
            return (
                complex(text)
                if text.endswith("j")
                else int(text)
                if text.isdigit()
                else float(text)
            )
        return getattr(math, term.value) if term.kind == "constant" else term.value

    def scalar(self, op: str, *operands: Any) -> Any:
        if op == "mul" and any(isinstance(each, str) for each in operands):
            raise TypeError("text cannot be multiplied")
        if self.allow_complex and any(isinstance(each, complex) for each in operands):
            return (pow if op == "pow" else getattr(cmath, op, _RUN[op]))(*operands)
        return _RUN[op](*operands)

    def is_vector(self, value: Any) -> bool:
        return isinstance(value, list | tuple)

    def length(self, value: Any) -> Any:
        return len(value)

    def is_finite_number(self, value: Any) -> bool:
        return isinstance(value, _NUMBERS) and is_finite(value)

    def elements(self, value: Any) -> Any:
        if isinstance(value, (list, tuple, date, timedelta, *_NUMBERS)):
            return value
        if isinstance(value, Set | Mapping | str):
            return [plain(each) for each in value]
        raise TypeError(f"a {type(value).__name__} has no elements that a claim can read")

    def tabulate(self, count: Any, element: Callable[[Any], Any]) -> Any:
        if count > MAX_LENGTH:
            raise Undecided("too many terms")
        self.spend(count)
        return [element(i) for i in range(count)]

    def mapped(self, function: Callable[..., Any], *values: Any) -> Any:
        lengths = {len(each) for each in values if self.is_vector(each)}
        if len(lengths) != 1:
            raise ValueError("the claim needs vectors of one length here")
        self.spend(lengths.pop())
        return list(map(function, *(v if self.is_vector(v) else repeat(v) for v in values)))

    def index(self, value: Any, position: Any) -> Any:
        return plain(value[position])

    def reduce(self, op: str, vector: Any) -> Any:
        if op != "sum":
            return _REDUCE[op](vector)
        if vector and isinstance(vector[0], timedelta):
            return sum(vector, timedelta())
        # Correctly rounded, so that the claim's own sum is never what loses precision.
        return math.fsum(vector) if vector and type(vector[0]) is float else sum(vector)

    def _fn_dot(self, a: Any, b: Any) -> Any:
        is_flat = isinstance(a, list) and isinstance(b, list) and len(a) == len(b)
        if is_flat and {*map(type, a + b)} == {float}:
            self.spend(len(a))  # the same sum, without the cost of the general case
            return math.fsum(map(_RUN["mul"], a, b))
        return super()._fn_dot(a, b)

    def ordered(self, vector: Any) -> Any:
        return sorted(vector)

    def known(self, value: Any) -> Any:
        return value

    def field(self, value: Any, name: str) -> Any:
        return plain(read_field(value, name))

    def choose(self, condition: Any, yes: Lazy, no: Lazy) -> Any:
        if self.is_vector(condition):
            return self.mapped(lambda c, a, b: a if c else b, condition, yes(), no())
        return yes() if condition else no()

    def compare_scalars(self, op: str, left: Any, right: Any, allowance: Allowance) -> Truth:
        if not (isinstance(left, _NUMBERS) and isinstance(right, _NUMBERS)):
            return self._compare_others(op, left, right, allowance)
        deciding = (op, left, right)
        if type(left) is Fraction or type(right) is Fraction:
            left, right = _beside_exact(left, right, allowance)
        strict = _RUN[op](left, right)
        try:
            gap = right - left if op in ("lt", "le") else left - right
            margin = float(-abs(gap) if op in ("eq", "approx") else abs(gap) if op == "ne" else gap)
            may_miss = not strict and op not in ("lt", "gt", "ne")
            lenient = strict or (may_miss and _is_allowed(-margin, left, right, allowance))
        except OverflowError:
            margin, lenient = 1e308 if strict else -1e308, strict
        return Truth(lenient, strict, margin, deciding, allowance)

    def compare_within(self, op: str, left: Any, right: Any, within: Within) -> Truth:
        exact = type(left) is Fraction or type(right) is Fraction
        a, b, amount = map(_as_written if exact else _same, (left, right, within.amount))
        truth: Truth = super().compare_within(op, a, b, Within(amount, within.is_relative))
        return truth._replace(deciding=(op, left, right), leeway=within)

    def _compare_others(self, op: str, left: Any, right: Any, allowance: Allowance) -> Truth:
        truth = _exactly(bool(_RUN[op](left, right)), (op, left, right))
        if type(left) is type(right) and isinstance(left, date | timedelta):
            with suppress(TypeError):  # only one of them has a zone
                gap = abs((left - right).total_seconds())
                return truth._replace(margin=gap if truth.strict else -gap)
        first, second = _parts(left), _parts(right)
        is_alike = type(left) is type(right) and bool(first) and first.keys() == second.keys()
        if truth.strict or op not in ("eq", "approx") or not is_alike:
            return truth
        # The numbers inside two dicts or two records get the allowance too.
        worst = self._all([self.compare(op, first[key], second[key], allowance) for key in first])
        return truth if worst.strict else worst

    def every_pair(self, left: Any, right: Any, test: Callable[[Any, Any], Any]) -> Truth:
        if self.is_vector(left) and self.is_vector(right) and len(left) != len(right):
            return _exactly(False, ("lengths", left, right))
        return self._all(self.mapped(test, left, right))

    def has_elements(self, vector: Any, op: str, left: Any, right: Any) -> Truth:
        return Truth(True, True, math.inf) if len(vector) else _exactly(False, (op, left, right))

    def provided(self, conditions: Sequence[Closure], relation: Closure) -> Closure:
        def read(env: Env) -> Any:
            try:
                return relation(env)
            except (Raised, BadResult, TypeError, AttributeError, *NO_VALUE):
                self._require_values(conditions, env)
                raise

        return read

    def _require_values(self, conditions: Sequence[Closure], env: Env) -> None:
        log, self.log = self.log, []
        try:
            for condition in conditions:
                with suppress(Raised, BadResult, TypeError, AttributeError, OverflowError):
                    condition(env)
        except NO_VALUE as error:
            raise NoValue(error) from None
        finally:
            self.log = log

    def after(self, term: Term, policy: Policy) -> Closure:
        state, relation = self.state_left_by(term.args[0]), self.condition(term.args[1], policy)
        return lambda env: relation(state(env))

    def state_left_by(self, call_term: Term) -> Callable[[Env], Env]:
        """Make a call, and give the environment as it leaves it."""
        make_call = self.value(call_term)

        def state(env: Env) -> Env:
            result = make_call(env)
            return {**state_after(env, self.handed, self.builders), RESULT: result}

        return state

    def bounding(self, vector: Any) -> None:
        self.vacuous |= not len(vector)

    def _all(self, truths: Sequence[Truth]) -> Truth:
        return min(truths, key=weakness, default=_exactly(True))

    def contains(self, whole: Any, part: Any, leeway: Leeway = EXACT) -> Truth:
        if not self.is_vector(whole):
            return _exactly(part in whole, ("in", part, whole))
        truths = [self.is_member(part, each, leeway) for each in whole]
        return self.any_of(truths, part, lambda: whole)

    def any_of(self, truths: Sequence[Any], value: Any, members: Lazy) -> Truth:
        best: Truth = max(truths, key=weakness, default=_exactly(False))
        return best._replace(deciding=("in", value, members()))

    def connect(self, op: str, left: Any, right: Lazy) -> Any:
        if op == "and":
            return min(left, right(), key=weakness) if left.lenient else left
        return left if left.strict else max(right(), left, key=weakness)

    def negate(self, truth: Any) -> Truth:
        deciding = truth.deciding and (f"not {truth.deciding[0]}", *truth.deciding[1:])
        leeway = truth.leeway if isinstance(truth.leeway, Within) else EXACT
        return Truth(not truth.strict, not truth.strict, -truth.margin, deciding, leeway)

    def every(self, vector: Any, test: Callable[[Any], Any]) -> Any:
        return self._all([test(each) for each in vector])

    def truth(self, value: Any, term: Term | None = None) -> Truth:
        if not isinstance(value, bool):
            found = literal(value, 40)
            raise ClaimError(f"the claim is {found}, not True or False; compare it with something")
        return _exactly(value)

    def boolean(self, truth: Any) -> Any:
        return truth.strict

    @cached_property
    def _estimator(self) -> Any:
        """What reads derivatives, integrals and limits from runs, each with its error."""
        return registry().service("estimator")(self)

    def comparison(self, term: Term, leeways: Sequence[Leeway]) -> Closure:
        if _has_calculus(term):
            estimated: Closure = self._estimator.comparison(term, leeways)
            return estimated
        return super().comparison(term, leeways)

    def membership(self, subject: Term, domain: Term, wanted: bool, policy: Policy) -> Test:
        test = super().membership(subject, domain, wanted, policy)
        is_estimated = _has_calculus(subject) or _has_calculus(domain)
        return self._estimator.widened(test) if is_estimated else test

    def special(self, term: Term) -> Closure:
        args = [self.value(passed(arg)) for arg in term.args]
        for arg, closure in zip(term.args, args, strict=True):
            if passed(arg).kind == "record":
                self._makers[id(arg)] = closure
        is_calculus = term.kind in CALCULUS
        handler = self._estimator.estimate if is_calculus else getattr(self, f"_{term.kind}")
        return lambda env: handler(term, args, env)

    def _result(self, term: Term, closures: list[Closure], env: Env) -> Any:
        return env[RESULT]

    def _old(self, term: Term, closures: list[Closure], env: Env) -> Any:
        return closures[0](as_before(env))

    def _invoke(self, term: Term, closures: list[Closure], env: Env) -> Any:
        env = for_a_call(env)
        values = [self._argument(a, each, env) for a, each in zip(term.args, closures, strict=True)]
        if not all(map(is_finite, values)) and not any(t.kind == "object" for t in term.walk()):
            raise OverflowError("an argument is not finite")
        if term.value not in self.assumed_defined:
            return self.run(term, values, env)
        try:
            result = self.run(term, values, env)
        except (Raised, BadResult):
            raise NoEvidence from None
        if result is None and term.value.returns_values:
            raise NoEvidence
        return result

    def _argument(self, arg: Term, closure: Closure, env: Env) -> Any:
        value = closure(env)
        return self.log[-1].original if passed(arg).kind == "invoke" else value

    def run(self, term: Term, values: list[Any], env: Env) -> Any:
        """Call real code on these values, and log it."""
        callee = term.value
        args, kwargs = callee.arrange(term, values, _contained, env)
        if not _NUMBER_TYPES.issuperset(map(type, values)):
            args, kwargs = self._handed_over(term, [*args, *kwargs.values()], list(kwargs))
            values = [_as_it_was(a, v) for a, v in zip(term.args, values, strict=True)]
        try:
            original = call(callee.function, args, kwargs)
        except Raised as raised:
            self.log.append(Logged(term, env, values, None, raised.error, None, self._makers))
            raise
        result = plain(original)
        left = (*args, *kwargs.values())
        self.log.append(Logged(term, env, values, result, None, original, self._makers, left))
        if not is_finite(result, self.allow_complex):
            raise BadResult
        return result

    def _handed_over(
        self, term: Term, values: list[Any], keywords: list[str]
    ) -> tuple[list[Any], dict[str, Any]]:
        """Objects of the call's own. A variable that is passed twice is one object."""
        own: dict[str, Any] = {}
        objects = []
        for arg, value in zip(map(passed, term.args), values, strict=True):
            name: str = arg.value if arg.kind == "name" else getattr(arg.value, "variable", "")
            if not name or name not in own or type(own[name]) is not type(value):
                own[name] = value if arg.kind == "invoke" else _own_copy(value)
            objects.append(own[name])
        own.pop("", None)
        self.handed |= own
        count = len(objects) - len(keywords)
        return objects[:count], dict(zip(keywords, objects[count:], strict=True))

    def _record(self, term: Term, closures: list[Closure], env: Env) -> Any:
        blueprint = term.value
        if blueprint.variable in env.get(STATE, ()):
            return env[STATE][blueprint.variable]
        _, given = blueprint.arrange(term, [each(env) for each in closures], _contained, env)
        fields = {name: _own_copy(value) for name, value in given.items()}
        try:
            return call(blueprint.make, (), fields)
        except Raised as raised:
            cause = f"{type(raised.error).__name__}: {raised.error}".partition("\n")[0]
            raise Refused(f"no `{blueprint.name}` could be made: {cause}") from None

    def _raises(self, term: Term, closures: list[Closure], env: Env) -> Truth:
        deciding = ("raises", term.value.name, None)
        try:
            closures[0](env)
        except Raised as raised:
            return _exactly(term.value.covers(type(raised.error)), deciding)
        except BadResult:
            pass
        return _exactly(False, deciding)

    def _roundoff(self, term: Term, closures: list[Closure], env: Env) -> float:
        from ..ir.exact import ball, precision

        computed = closures[0](env)
        exact = self.exact_values[id(term)](env) if id(term) in self.exact_values else UNDEFINED
        if exact is UNDEFINED:
            raise NoEvidence
        with precision(256):
            error = abs(ball(computed) - ball(exact))
            if term.value == "relative_roundoff" and not error.is_zero():
                if ball(exact).is_zero():
                    return 1e308
                error /= abs(ball(exact))
            if not error.is_finite():
                raise NoEvidence
            return max(0.0, math.nextafter(nearest_float(error.lower()), 0))


class PremiseReader(ConcreteReader):
    """Keeps the claim's own rounding from making a constant vector vary, or a matrix regular."""

    FUNCTIONS = ("mean", "var", "std", "det")

    def _fn_mean(self, vector: Any) -> Any:
        mean = super()._fn_mean(vector)
        if isinstance(mean, float):
            return min(max(mean, self._fn_min(vector)), self._fn_max(vector))
        return mean

    def _fn_det(self, matrix: Any) -> Any:
        rounded = super()._fn_det(matrix)
        if isinstance(rounded, float) and is_finite(matrix):
            return rounded if super()._fn_det([[*map(Fraction, row)] for row in matrix]) else 0.0
        return rounded


def weakness(truth: Truth) -> tuple[bool, bool, float]:
    return truth[:3]


def _is_allowed(miss: float, left: Any, right: Any, allowance: Allowance) -> bool:
    are_exact = isinstance(left, int | Fraction) and isinstance(right, int | Fraction)
    size = max(abs(left), abs(right))
    if size == math.inf or (are_exact and not allowance.for_exact_numbers):
        return False
    return 0 < miss <= max(allowance.absolute, size * allowance.relative)


def _beside_exact(left: Any, right: Any, allowance: Allowance) -> tuple[Any, Any]:
    """A number that the claim writes out is exact beside a Decimal or a Fraction."""
    is_computed = allowance.sides and not any(map(is_plain_number, allowance.sides))
    may_miss = is_computed and allowance.relative
    return (left, right) if may_miss else (_as_written(left), _as_written(right))


def _as_written(value: Any) -> Any:
    return Fraction(repr(value)) if type(value) is float and math.isfinite(value) else value


def _same(value: Any) -> Any:
    return value


def _parts(value: Any) -> Mapping[Any, Any]:
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        compared = (each.name for each in dataclasses.fields(value) if each.compare)
        return {name: plain(getattr(value, name, None)) for name in compared}
    return {}


def _as_it_was(arg: Term, value: Any) -> Any:
    """An argument as the log keeps it: the call may change a list that another one returned."""
    return (
        _own_copy(plain(value)) if passed(arg).kind == "invoke" and type(value) is list else value
    )


def _has_calculus(term: Term) -> bool:
    return any(each.kind in CALCULUS for each in term.walk())


def _contained(value: Any, domain: Any) -> Any:
    return domain.build(value) if type(value) is list else value


def _own_copy(value: Any) -> Any:
    """A call must not be able to change the claim's variables."""
    if type(value) is Returned:
        return copy.deepcopy(value.original)
    return [*map(_own_copy, value)] if type(value) is list else value
