"""Read a claim as graphs, lifting each function that it calls."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial, reduce
from types import SimpleNamespace
from typing import Any

from .. import ir
from ..claims import Region, Term
from ..ir import FALSE, TRUE, Complex, Declined, Failure, Lifted, Node, Vector, apply, const
from ..libraries import EXACT_VALUES, Foreign
from ..plain_data import is_finite, plain
from ..registry import registry
from .allowance import EXACT, Allowance, Leeway, Policy, Within
from .domains import Member
from .objects import attribute, has_complex, plain_sequence, with_fields
from .reader import Closure, Env, Lazy, Reader
from .resolver import passed
from .state import RESULT, STATE, as_before

Lift = Callable[[Any, Sequence[Any], dict[str, Any]], Lifted]


class ClaimUndefined(Exception):
    """Marks a failure of the claim's own arithmetic, not the function's."""


class Excluded(Failure):
    """Where this happens, the input lies outside the claim."""


@dataclass
class Call:
    """One lifted call in a claim."""

    term: Term
    args: list[Any]
    path: Node
    lifted: Lifted
    bound: dict[str, Node]  # the variables of enclosing sums and calculus terms, by claim name
    left: Sequence[Any] = ()  # beside each return, the arguments as an `after` clause reads them


@dataclass
class Choices:
    """Which shape of result each call takes on this reading, where one has several."""

    taken: list[int] = field(default_factory=list)
    counts: list[int] = field(default_factory=list)
    condition: Node = TRUE

    def following(self) -> Choices | None:
        """The next combination, in order."""
        taken = self.taken[: len(self.counts)]
        while taken and taken[-1] + 1 == self.counts[len(taken) - 1]:
            taken.pop()
        return Choices([*taken[:-1], taken[-1] + 1]) if taken else None


def symbolic(value: Any) -> Any:
    """Plain data with its finite numbers as nodes."""
    if isinstance(value, Member):
        return value.node
    if type(value) in (bool, int) or (isinstance(value, float) and math.isfinite(value)):
        return const(value)
    return Complex.of(value) if isinstance(value, complex) else value


def _plain(value: Any) -> Any:
    """Constants that steer control flow go to a lifter as themselves."""
    if isinstance(value, Node) and value.op == "const" and value.type != "real":
        return value.data
    if type(value) in (tuple, list):
        return type(value)(map(_plain, value))
    return value


class SymbolicReader(Reader):
    """Builds nodes, and collects in `failures` where they are undefined."""

    most_work = 200_000
    box: ir.Box | None = None  # only a claim's reader has one, and takes exact values
    is_exact = False  # whether the claim is about Decimals or Fractions

    def __init__(self, lift: Lift | None = None, own_error: type[Exception] | None = None) -> None:
        self.lift, self.own_error = lift, own_error
        self.allow_complex = True
        self.allow_none = True  # whether `None` may be held against another value
        self.path = TRUE
        self.failures: list[Failure] = []
        self.calls: list[Call] = []
        self.lifts: list[Lifted] = []  # those of constructors and properties too
        self.choices = Choices()
        self.outside: list[Node] = []  # where a record's constructor refuses its fields
        self.roundoffs: dict[int, Node] = {}
        self.calculus: list[Node] = []  # the outermost terms, which a prover must show to exist
        self._binders = 0

    def require(self, condition: Node, error: type[BaseException], note: str = "") -> None:
        self._fail(Failure(apply("not", condition), self.own_error or error, note=note))

    def _fail(self, failure: Failure) -> None:
        condition = ir.conjunction([self.choices.condition, self.path, failure.condition])
        if condition is not FALSE:
            self.failures.append(replace(failure, condition=condition))

    @contextmanager
    def _guarded(self, condition: Node) -> Iterator[None]:
        before, self.path = self.path, apply("and", self.path, condition)
        try:
            yield
        finally:
            self.path = before

    def capture(self, compute: Lazy) -> tuple[Any, list[Failure]]:
        """A value and its failures, which are kept out of the list."""
        before, self.failures = self.failures, []
        self._binders += 1
        try:
            return compute(), self.failures
        finally:
            self.failures = before
            self._binders -= 1

    def literal(self, term: Term) -> Any:
        if term.kind == "number":
            text = term.value
            if text.endswith("j"):
                return Complex(const(0.0), const(Fraction(text[:-1])))
            return const(int(text) if text.isdigit() else Fraction(text))
        if term.kind == "constant":
            return {"pi": ir.PI, "e": apply("exp", 1), "tau": apply("mul", 2, ir.PI)}[term.value]
        return symbolic(term.value)

    def _exactly(self, op: str, *operands: Any) -> Any:
        """An operation on exact numbers or times; None if the operands are neither."""
        applies = self.is_exact or any(isinstance(each, EXACT_VALUES) for each in operands)
        if self.box is None or not applies:
            return None
        return registry().service("exact_terms").operate(self, op, operands)

    def _select(self, op: str, *operands: Any) -> Any:
        return apply(op, *operands) if (exact := self._exactly(op, *operands)) is None else exact

    def scalar(self, op: str, *operands: Any) -> Any:
        if (exact := self._exactly(op, *operands)) is not None:
            return exact
        values = [symbolic(each) for each in operands]
        if op == "neg" and values == [math.inf]:
            return -math.inf
        if op == "add" and all(isinstance(each, str) for each in values):
            return "".join(values)
        if op == "add" and all(map(_is_text, values)):
            return apply("str.concat", *values)
        if op in ("eq", "ne") and not all(map(_is_number, values)):
            return self.compare(op, values[0], values[1])
        if not all(map(_is_number, values)):
            raise Declined(f"the claim applies `{op}` to something that is not a finite number")
        if op in ("bitand", "bitor", "bitxor", "lshift", "rshift", "gcd", "factorial", "isqrt"):
            values = [self._whole(each) for each in values]
        if op == "pow" and isinstance(values[0], Node) and values[0] is apply("exp", 1):
            op, values = "exp", values[1:]
        if op == "mul" and const(1) in values and all(isinstance(v, Node) for v in values):
            return ir.number(values[values[0] is const(1)])
        if op in ("add", "sub") and values[1] is const(0) and isinstance(values[0], Node):
            return ir.number(values[0])
        if op in ("min", "max"):
            self._refuse_bools(values)
        note = f"the claim's own `{op}` is undefined"
        return ir.operate(op, values, lambda condition, error: self.require(condition, error, note))

    def _whole(self, value: Any) -> Node:
        result = ir.number(value)
        if result.type != "int":
            raise Declined("the claim needs an integer where it has a real number")
        return result

    def is_vector(self, value: Any) -> bool:
        return isinstance(value, Vector | list | tuple)

    def _vector(self, value: Any) -> Vector:
        if isinstance(value, list | tuple):
            return Vector.of([symbolic(each) for each in plain_sequence(value)], type(value))
        if not isinstance(value, Vector):
            raise Declined("the claim treats a value that is not a vector as one")
        return value

    def length(self, value: Any) -> Any:
        if isinstance(value, ir.Keyed):
            return value.size()
        if _is_text(value):
            return apply("str.len", value)
        return const(len(value)) if isinstance(value, dict) else self._vector(value).length

    def may_be_ragged(self, rows: Any) -> bool:
        vector = self._vector(rows)
        listed = vector.elements() or [vector.at(ir.fresh("int", "i")) for _ in range(2)]
        return len({self.length(row) if self.is_vector(row) else None for row in listed}) > 1

    def is_finite_number(self, value: Any) -> bool:
        return _is_number(symbolic(value)) or self._exactly("is_number", value) is True

    def elements(self, value: Any) -> Any:
        if not (
            isinstance(value, (Vector, list, tuple, *EXACT_VALUES)) or self.is_finite_number(value)
        ):
            raise Declined("the claim reads the elements of a value that is not a vector")
        return value

    def tabulate(self, count: Any, element: Callable[[Any], Any]) -> Vector:
        count = self._whole(count)
        if count.op == "const" and count.data <= ir.values.MAX_UNROLLED:
            self.spend(count.data)
            return Vector.of([element(const(i)) for i in range(count.data)])
        index = ir.fresh("int", "i")
        sample, failures = self.capture(lambda: element(index))
        for failure in failures:
            self._fail(
                replace(failure, condition=ir.bind("any", [index], failure.condition, count))
            )
        return Vector(count, lambda at: _substituted(sample, index, at))

    def mapped(self, function: Callable[..., Any], *values: Any) -> Any:
        vectors = [self._vector(each) if self.is_vector(each) else None for each in values]
        first, *others = (each for each in vectors if each is not None)
        for other in others:
            self.require(apply("eq", first.length, other.length), ValueError, "lengths differ")

        def element(i: Node) -> Any:
            return function(*(v.at(i) if v else x for v, x in zip(vectors, values, strict=True)))

        own = [first.length] if self.own_error is ClaimUndefined else []  # as in `[0] + xs`
        unequal = [each.length for each in others if each.length is not first.length]
        if unequal and not all(length.free for length in (*own, *unequal)):
            raise Declined("the claim combines vectors of different lengths")
        return self.tabulate(first.length, element)

    def index(self, value: Any, position: Any) -> Any:
        if _is_text(value):
            return self._of_text(value, position)
        if isinstance(value, dict) and not isinstance(position, slice):
            try:
                return symbolic(value[self.known(position)])
            except LookupError:
                raise Declined("the claim picks an entry that the result lacks") from None
        vector, position = self._vector(value), self._whole(symbolic(position))
        size = vector.length
        inside = apply(
            "and", apply("lt", position, size), apply("ge", position, apply("neg", size))
        )
        if inside is FALSE:
            raise Declined("the claim picks an element that the result lacks")
        self.require(inside, IndexError, "the claim's index is out of range")
        return vector.at(
            apply("ite", apply("lt", position, 0), apply("add", size, position), position)
        )

    def _of_text(self, text: Any, position: Any) -> Node:
        size = self.length(text)
        if isinstance(position, slice):
            if position.step is not None:
                raise Declined("the claim slices text with a step")
            ends = (position.start, const(0)), (position.stop, size)
            return apply("str.slice", text, *(d if e is None else self._whole(e) for e, d in ends))
        at = self._whole(position)
        inside = apply("and", apply("lt", at, size), apply("ge", at, apply("neg", size)))
        self.require(inside, IndexError, "the claim's index is out of range")
        stop = apply("ite", apply("eq", at, -1), size, apply("add", at, 1))
        return apply("str.slice", text, at, stop)

    def reduce(self, op: str, vector: Any) -> Any:
        vector = self._vector(vector)
        if op in ("least", "greatest"):
            self._refuse_bools(vector.elements() or [])
            self.require(
                apply("ge", vector.length, 1), ValueError, "an empty vector has no extreme"
            )
        elements = vector.elements()
        has_exact = any(isinstance(each, EXACT_VALUES) for each in elements or ())
        if elements and (op in ("sum", "prod") or has_exact):
            total = reduce(lambda a, b: self.scalar(ir.STEPS[op], a, b), elements)
            return ir.number(total) if isinstance(total, Node) else total
        if op in ("all", "any"):
            vector = self.mapped(self._as_truth, vector)
        return vector.reduce(op)

    def _refuse_bools(self, values: Sequence[Any]) -> None:
        """A real run picks the bool itself, where a graph would have 0 or 1."""
        if self.own_error is ClaimUndefined and any(
            getattr(v, "type", "") == "bool" for v in values
        ):
            raise Declined("the claim picks among bools by their size")

    def _as_truth(self, value: Any) -> Any:
        is_truth = isinstance(value, Node) and value.type == "bool"
        return value if is_truth else self.scalar("ne", value, 0)

    def ordered(self, vector: Any) -> Any:
        vector = self._vector(vector)
        elements = vector.elements()
        self._refuse_bools(elements or [])
        if elements is not None and len(elements) <= 8:
            for end in range(1, len(elements)):  # a sorting network
                for i in reversed(range(end)):
                    pair = elements[i : i + 2]
                    elements[i : i + 2] = self._select("min", *pair), self._select("max", *pair)
            return Vector.of(elements)
        index = ir.fresh("int", "i")
        body = vector.at(index)
        return Vector(vector.length, lambda k: ir.bind("kth", [index], body, vector.length, k))

    def known(self, value: Any) -> Any:
        if isinstance(value, Node) and value.op != "const":
            raise Declined("the claim needs a constant here")
        return value.data if isinstance(value, Node) else value

    def field(self, value: Any, name: str) -> Any:
        if isinstance(value, Node) and name in ("real", "imag"):
            value = Complex.of(value)
        if isinstance(value, EXACT_VALUES):
            return registry().service("exact_terms").field(value, name)
        found = attribute(value, name)
        if isinstance(found, property):
            return self._outcome(self._lift(found.fget, [value], {}))
        return symbolic(found)

    def choose(self, condition: Any, yes: Lazy, no: Lazy) -> Any:
        if self.is_vector(condition):
            return self.mapped(
                lambda c, a, b: apply("ite", self.truth(c), a, b), condition, yes(), no()
            )
        condition = self.truth(condition)
        if condition.op == "const":
            return yes() if condition.data else no()
        with self._guarded(condition):
            first = yes()
        with self._guarded(apply("not", condition)):
            second = no()
        if self.is_vector(first) or self.is_vector(second):
            one, other = self._vector(first), self._vector(second)
            is_alike = one.kind is other.kind and one.length is other.length
            if self.own_error is ClaimUndefined and not is_alike:
                raise Declined("the claim chooses between vectors of different shapes")
            either = self.mapped(partial(self._select, "ite", condition), first, second)
            return replace(either, kind=one.kind) if one.kind is tuple else either
        return self._select("ite", condition, first, second)

    def compare_scalars(self, op: str, left: Any, right: Any, allowance: Allowance) -> Node:
        if isinstance(exact := self._exactly(op, left, right), Node):
            return exact
        op = "eq" if op == "approx" else op
        left, right = symbolic(left), symbolic(right)
        if left is None or right is None:
            if op not in ("eq", "ne"):
                raise Declined("the claim orders a value that is None")
            if left is not right and not self.allow_none:
                self._fail(Failure(TRUE, ir.NotReal, note="returns None"))
            return const((left is right) == (op == "eq"))
        if _is_number(left) and _is_number(right):
            result: Node = ir.operate(op, [left, right], self.require)
            return result
        for infinite, other in ((left, right), (right, left)):
            if isinstance(infinite, float) and math.isinf(infinite) and isinstance(other, Node):
                if other.op == "limit" and op == "eq":
                    end = ir.INFINITY if infinite > 0 else apply("neg", ir.INFINITY)
                    return apply("eq", other, end)
                if ir.operations(other) & ir.CALCULUS:
                    raise Declined("only `lim(...) == oo` can be proven about an infinite value")
                return const(ir.OPS[op].run(*(v if v is infinite else 0 for v in (left, right))))  # type: ignore[misc]
        if op in ("eq", "ne"):
            if all(isinstance(v, ir.Keyed) and not v.mapped for v in (left, right)):
                same = apply("and", left.within(right), right.within(left))
                return same if op == "eq" else apply("not", same)
            if all(isinstance(v, str) or _is_text(v) for v in (left, right)):
                return apply(op, left, right)
            if not any(
                isinstance(v, Node | ir.Instance | Complex | dict | ir.Keyed) for v in (left, right)
            ):
                if not all(isinstance(v, float) or is_finite(plain(v)) for v in (left, right)):
                    raise Declined("the claim compares a nan or an infinity of another type")
                return const(bool(left == right) == (op == "eq"))
        raise Declined("the claim compares values that are not both numbers")

    def every_pair(self, left: Any, right: Any, test: Callable[[Any, Any], Any]) -> Any:
        sizes = [self.length(each) for each in (left, right) if self.is_vector(each)]

        def pairs() -> Node:
            a, b = (self._vector(v).at if self.is_vector(v) else None for v in (left, right))
            size = sizes[0] if sizes[0].op == "const" else sizes[-1]
            truths = self.tabulate(size, lambda i: test(a(i) if a else left, b(i) if b else right))
            return truths.reduce("all")

        return self.connect("and", apply("eq", sizes[0], sizes[-1]), pairs)

    def bounding(self, vector: Any) -> None:
        if self.length(vector) is const(0):
            self._fail(Failure(TRUE, ir.Unlifted, note="compares a number with an empty vector"))

    def any_of(self, truths: Sequence[Any], value: Any, members: Lazy) -> Any:
        return ir.disjunction(truths)

    def provided(self, conditions: Sequence[Closure], relation: Closure) -> Closure:
        if self.own_error is not ClaimUndefined:  # an axiom's term, whose failures are the code's
            return relation

        def read(env: Env) -> Any:
            calls = self.calls[:]
            for condition in conditions:
                for failure in self.capture(partial(condition, env))[1]:
                    is_own = failure.error is ClaimUndefined
                    self.failures.append(Excluded(**vars(failure)) if is_own else failure)
            self.calls = calls
            return relation(env)

        return read

    def condition(self, term: Term, policy: Policy = EXACT) -> Closure:
        # Reading `~=` as `==` says more than the claim does, unless it is denied.
        if any(map(_has_approximation, _denied_parts(term))) and not isinstance(policy, Within):
            raise Declined("over the reals, `~=` cannot be denied; write `within`")
        return super().condition(term, policy)

    def after(self, term: Term, policy: Policy) -> Closure:
        read: Closure = registry().service("lift_after")(self, term, policy)
        return read

    def contains(self, whole: Any, part: Any, leeway: Leeway = EXACT) -> Any:
        if isinstance(whole, str | dict) and isinstance(part, str):
            return const(part in whole)
        if isinstance(whole, ir.Keyed) and getattr(part, "type", None) == "int":
            return whole.has(part)
        if _is_text(whole) and _is_text(part):
            return apply("str.contains", whole, part)
        if isinstance(getattr(whole, "region", None), Region):  # a language
            if getattr(whole, "pattern", None) is None or not _is_text(part):
                raise Declined("no prover takes this language, as no pattern describes it")
            return apply("str.fullmatch", part, whole.pattern) if whole.pattern else TRUE
        equal = self.mapped(lambda each: self.is_member(part, each, leeway), self._vector(whole))
        return equal.reduce("any")

    def connect(self, op: str, left: Any, right: Lazy) -> Node:
        reached = left if op == "and" else apply("not", left)
        if reached is FALSE:
            return ir.node(left)
        with self._guarded(reached):
            return apply(op, left, right())

    def negate(self, truth: Any) -> Any:
        return apply("not", truth)

    def every(self, vector: Any, test: Callable[[Any], Any]) -> Any:
        return self.mapped(test, vector).reduce("all")

    def truth(self, value: Any, term: Term | None = None) -> Node:
        value = symbolic(value)
        if not isinstance(value, Node) or value.type != "bool":
            raise Declined("the claim uses a value that is not True or False as a relation")
        return value

    def boolean(self, truth: Any) -> Any:
        return truth

    def special(self, term: Term) -> Closure:
        args = [self.value(passed(arg)) for arg in term.args]
        handler = getattr(self, f"_{term.kind}")
        return lambda env: handler(term, args, env)

    def _arranged(self, term: Term, values: list[Any], env: Env) -> Any:
        given = [each.original if isinstance(each, ir.Exported) else each for each in values]
        return term.value.arrange(term, given, self._contained, env, is_symbolic=True)

    def _lift(self, function: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Lifted:
        if self.lift is None:
            raise Declined("a function cannot be called here")
        lifted = self.lift(function, args, kwargs)
        self.lifts.append(lifted)
        return lifted

    def _result(self, term: Term, closures: list[Closure], env: Env) -> Any:
        return env[RESULT]

    def _old(self, term: Term, closures: list[Closure], env: Env) -> Any:
        return closures[0](as_before(env))

    def _contained(self, value: Any, domain: Any) -> Any:
        if isinstance(value, list):
            value = self._vector(value)
        if not isinstance(value, Vector) or value.kind is not list:
            return value
        if hasattr(domain, "symbolic"):
            return domain.symbolic(value)
        return replace(value, kind=domain.container)

    def _invoke(self, term: Term, closures: list[Closure], env: Env) -> Any:
        values = [_plain(each(env)) for each in closures]
        args, kwargs = self._arranged(term, values, env)
        _decline_shared_objects(term)
        lifted = self._lift(term.value.function, args, kwargs)
        path = apply("and", self.choices.condition, self.path)
        bound = {name: value for name, value in env.items() if isinstance(value, Node)}
        self.calls.append(Call(term, values, path, lifted, bound))
        is_assumed = term.value in self.assumed_defined
        value = self._outcome(lifted, Excluded if is_assumed else Failure)
        if is_assumed and value is None:
            self._fail(Excluded(TRUE, ir.NotReal, note="returns None"))
            return const(0)
        return value

    def _outcome(self, lifted: Lifted, fails: type[Failure] = Failure) -> Any:
        for failure in lifted.failures:
            if fails is Excluded and failure.error is ir.NotReal and not failure.spoils_result:
                failure = replace(failure, error=ir.Unlifted)
            self._fail(failure if failure.error is ir.Unlifted else fails(**vars(failure)))
        returns, choices = lifted.returns or [(TRUE, const(0))], self.choices
        taken = 0
        if len(returns) > 1:
            if self._binders:
                raise Declined("the function returns values of several shapes")
            if len(choices.taken) == len(choices.counts):
                choices.taken.append(0)
            taken = choices.taken[len(choices.counts)]
            choices.counts.append(len(returns))
            earlier = [apply("not", condition) for condition, _ in returns[:taken]]
            own = [returns[taken][0]] if taken + 1 < len(returns) else []
            here = ir.implies(self.path, ir.conjunction([*earlier, *own]))
            choices.condition = apply("and", choices.condition, here)
        value = symbolic(returns[taken][1])
        if isinstance(value, float):  # an infinity or a nan
            self._fail(fails(TRUE, ir.NotReal, note=f"returns {value}"))
            return const(0)
        if not self.allow_complex and has_complex(value):
            self._fail(fails(TRUE, ir.NotReal, note="returns a complex number"))
            return const(0) if isinstance(value, Complex) else value
        return value

    def _record(self, term: Term, closures: list[Closure], env: Env) -> Any:
        blueprint = term.value
        if blueprint.is_gathered:
            raise Declined(f"`{blueprint.variable}` is a {blueprint.name}, which no prover takes")
        if blueprint.variable in env.get(STATE, ()):
            return env[STATE][blueprint.variable]
        _, fields = self._arranged(term, [_plain(each(env)) for each in closures], env)
        taken = {name: each for name, each in fields.items() if name not in blueprint.set_later}
        if blueprint.function is SimpleNamespace:
            return ir.Instance(SimpleNamespace, fields)
        lifted = self._lift(blueprint.function, [], taken)
        # Only an exception is a refusal: an object may well hold an infinity.
        unclear = any(each.error in (ir.Unlifted, ir.NotReal) for each in lifted.failures)
        if len(lifted.returns) != 1 or unclear:
            raise Declined(f"the constructor of `{blueprint.name}` is not understood")
        self.outside += [failure.condition for failure in lifted.failures]
        return with_fields(lifted.returns[0][1], blueprint, fields)

    def _raises(self, term: Term, closures: list[Closure], env: Env) -> Node:
        self._binders -= 1  # no variable is bound, so results of several shapes are fine
        _, failures = self.capture(lambda: closures[0](env))
        self._binders += 1
        none_yet, raised = TRUE, FALSE
        for failure in failures:
            here = apply("and", none_yet, failure.condition)
            if isinstance(failure, Excluded):
                self._fail(replace(failure, condition=here))
            elif failure.error in (ir.Unlifted, ir.NotReal, ClaimUndefined):
                self._fail(replace(failure, condition=here, error=ir.Unlifted))
            elif term.value.covers(failure.error):
                if "<locals>" in term.value.qualname:
                    raise Declined(f"several classes may be named `{term.value.qualname}`")
                raised = apply("or", raised, here)
            none_yet = apply("and", none_yet, apply("not", failure.condition))
        return raised

    def _roundoff(self, term: Term, closures: list[Closure], env: Env) -> Node:
        value = closures[0](env)
        if not isinstance(value, Node):
            raise Declined(f"`{term.value}` takes one number")
        self.roundoffs[id(term)] = value
        return apply(term.value, value)

    def _under(self, op: str, name: str, body: Closure, env: Env, *ends: Any) -> Node:
        """A calculus binder. Inside it the body is read without the conditions around it."""
        variable = ir.fresh("real", name)
        path, self.path = self.path, TRUE
        value, failures = self.capture(lambda: body({**env, name: variable}))
        self.path = path
        if not isinstance(value, Node) or not all(isinstance(e, Node | float) for e in ends):
            raise Declined(f"the {op} is not of one real number")
        unlifted = next((each for each in failures if each.error is ir.Unlifted), None)
        if unlifted and op != "integral":  # it would pass for a side on which there are no values
            raise Declined(unlifted.note, unlifted.span)
        ok = ir.conjunction(apply("not", failure.condition) for failure in failures)
        infinite = {math.inf: ir.INFINITY, -math.inf: apply("neg", ir.INFINITY)}
        nodes = [end if isinstance(end, Node) else infinite[end] for end in ends]
        if op == "derivative":
            for failure in failures:
                at_point = ir.substitute(failure.condition, {variable: nodes[0]})
                self._fail(replace(failure, condition=at_point))
        result = ir.bind(op, [variable], ir.number(value), ok, *nodes)
        self.calculus += [] if self._binders else [result]
        return result

    def _derivative(self, term: Term, closures: list[Closure], env: Env) -> Node:
        body, *points = closures
        start = {name: at(env) for name, at in zip(term.value, points, strict=True)}

        def nested(names: Sequence[str], inner: Env) -> Any:
            if not names:
                return body(inner)
            *rest, last = names
            return self._under("derivative", last, lambda e: nested(rest, e), inner, inner[last])

        result: Node = nested(term.value, {**env, **start})
        return result

    def _integral(self, term: Term, closures: list[Closure], env: Env) -> Node:
        body, *ends = closures
        return self._under(term.kind, term.value, body, env, *(end(env) for end in ends))

    _limit = _integral


def _decline_shared_objects(term: Term) -> None:
    """A lifter takes each argument for an object of its own, which `f(account, account)` is not."""
    records = [passed(a).value for a in term.args if passed(a).kind == "record"]
    if len(set(records)) < len(records):
        raise Declined("one object is passed twice")


def _denied_parts(term: Term) -> Sequence[Term]:
    """The parts of a relation whose being false can make it true."""
    if term.kind in ("not", "implies", "compare"):
        return term.args if term.kind == "compare" else term.args[:1]
    tests: list[Term] = []
    for each in term.walk():
        if (each.kind, each.value) == ("call", "ite"):
            tests.append(each.args[0])
        elif each.kind == "each":
            tests += each.args[2:]
    return tests


def _has_approximation(term: Term) -> bool:
    if term.kind == "compare" and "approx" in term.value:
        return True
    return term.kind != "within" and any(map(_has_approximation, term.args))


def _is_text(value: Any) -> bool:
    return type(value) is str or (isinstance(value, Node) and value.type == "str")


def _is_number(value: Any) -> bool:
    return isinstance(value, Complex) or (isinstance(value, Node) and value.type != "str")


def _substituted(value: Any, index: Node, at: Node) -> Any:
    if isinstance(value, Node):
        return ir.substitute(value, {index: at})
    if isinstance(value, Complex):
        return Complex(_substituted(value.real, index, at), _substituted(value.imag, index, at))
    if isinstance(value, Vector):
        other = ir.fresh("int", "j")  # so that a position which mentions `index` is left alone
        element = _substituted(value.at(other), index, at)
        size = _substituted(value.length, index, at)
        return Vector(size, lambda j: _substituted(element, other, j), value.kind)
    if isinstance(value, list | tuple):
        items = [_substituted(each, index, at) for each in plain_sequence(value)]
        return tuple.__new__(type(value), items) if isinstance(value, tuple) else items
    if isinstance(value, dict):
        return {key: _substituted(each, index, at) for key, each in value.items()}
    if isinstance(value, ir.Instance):
        return ir.Instance(value.cls, _substituted(value.fields, index, at))
    if isinstance(value, Foreign | ir.Keyed):
        raise Declined("the claim collects sets, dicts of symbolic size or values of a library")
    return value
