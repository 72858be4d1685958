"""The meaning of a resolved claim, written once for both ways of reading it.

A reader compiles a term to a closure over an environment. `concrete` supplies the primitives for
real runs and `symbolic` those for graphs.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from fractions import Fraction
from functools import partial, reduce
from typing import Any

from ..claims import DOMAIN_KINDS, Term
from ..ir import COMPARISONS, OPS
from ..ir.ops import Undecided
from ..registry import registry
from .allowance import EXACT, Allowance, Leeway, Policy, Within

Env = dict[str, Any]
Closure = Callable[[Env], Any]
Lazy = Callable[[], Any]

Test = Callable[[Any, Env], Any]  # of a value

_CONNECTIVES = ("and", "or", "implies", "not")
CONDITIONS = frozenset([*_CONNECTIVES, "compare", "in", "not in", "raises", "within", "after"])
_LEAVES = ("number", "string", "constant", "object", "name")
_ON_DEMAND = (*_CONNECTIVES, "series", "derivative", "integral", "limit", "raises", "old", "each")
_REAL_CODE = frozenset(["invoke", "record", "result"])
_SPECIAL = (*_REAL_CODE, "derivative", "integral", "limit", "roundoff", "old")
_ALIASES = {"fabs": "abs", "ln": "log", "int": "trunc", "len": "dim"}
_BINARY = "add sub mul div floordiv mod pow atan2 round_to bitand bitor bitxor lshift rshift"
_SCALAR = {
    name: 2 if name in _BINARY.split() or name in COMPARISONS else 1
    for name, op in OPS.items()
    if op.run and name not in ("pi", "not", "ipow") and "." not in name
}
_MANY = 1 << 30

# The least and the most arguments that each function of the claim language takes.
FUNCTIONS: dict[str, tuple[int, int]] = {
    **{name: (count, count) for name, count in _SCALAR.items()},
    **dict.fromkeys(["fabs", "ln", "int", "exp2", "degrees", "radians", "sign", "det"], (1, 1)),
    **dict.fromkeys(["sum", "fsum", "prod", "mean", "norm", "len", "all", "any"], (1, 1)),
    **dict.fromkeys(["isfinite", "isnan", "isinf", "median", "sorted"], (1, 1)),
    **dict.fromkeys(["log", "round", "dim", "var", "std"], (1, 2)),
    **dict.fromkeys(["dot", "sumprod", "dist", "copysign", "fmod", "remainder"], (2, 2)),
    **dict.fromkeys(["comb", "perm", "ldexp", "isclose"], (2, 2)),
    **dict.fromkeys(["min", "max", "hypot", "gcd", "lcm"], (1, _MANY)),
    **dict.fromkeys(["ite", "fma"], (3, 3)),
}


def offered(name: str) -> Callable[..., Any] | None:
    """A function of the claim language that a plugin adds. It takes the reader first."""
    tables = (table for _, table in registry().loaded("terms", [name]))
    return next((table[name] for table in tables if name in table), None)


class Reader(ABC):
    """Compiles terms. Subclasses say what numbers, vectors, truth and calls are."""

    assumed_defined: Collection[Any] = ()  # the functions of which `is_defined` is a premise
    work, most_work = 0, 6_000_000  # elements that the claim's own terms compute for one input

    def spend(self, elements: int) -> None:
        """Count the claim's own work."""
        self.work += elements
        if self.work > self.most_work:
            raise Undecided("too many terms")

    @abstractmethod
    def literal(self, term: Term) -> Any: ...
    @abstractmethod
    def scalar(self, op: str, *operands: Any) -> Any: ...
    @abstractmethod
    def is_vector(self, value: Any) -> bool: ...
    @abstractmethod
    def length(self, value: Any) -> Any: ...
    @abstractmethod
    def tabulate(self, count: Any, element: Callable[[Any], Any]) -> Any: ...
    @abstractmethod
    def index(self, value: Any, position: Any) -> Any: ...
    @abstractmethod
    def reduce(self, op: str, vector: Any) -> Any: ...
    @abstractmethod
    def ordered(self, vector: Any) -> Any: ...
    @abstractmethod
    def mapped(self, function: Callable[..., Any], *values: Any) -> Any:
        """Apply elementwise to vectors of one length; a scalar stands for every element."""

    @abstractmethod
    def known(self, value: Any) -> Any:
        """A constant as a Python value."""

    @abstractmethod
    def field(self, value: Any, name: str) -> Any: ...
    @abstractmethod
    def choose(self, condition: Any, yes: Lazy, no: Lazy) -> Any: ...
    @abstractmethod
    def compare_scalars(self, op: str, left: Any, right: Any, allowance: Allowance) -> Any:
        """Compare two values of which neither is a vector."""

    @abstractmethod
    def every_pair(self, left: Any, right: Any, test: Callable[[Any, Any], Any]) -> Any:
        """Whether a test passes at each position. Vectors of two lengths fail it."""

    @abstractmethod
    def is_finite_number(self, value: Any) -> bool: ...

    @abstractmethod
    def elements(self, value: Any) -> Any:
        """A collection as a vector, and a number as it is."""

    @abstractmethod
    def provided(self, conditions: Sequence[Closure], relation: Closure) -> Closure:
        """A relation that says nothing at an input where one of the `conditions` has no value."""

    @abstractmethod
    def bounding(self, vector: Any) -> None:
        """Note that a vector stands where a number could, which says nothing if it is empty."""

    @abstractmethod
    def contains(self, whole: Any, part: Any, leeway: Leeway = EXACT) -> Any: ...
    @abstractmethod
    def connect(self, op: str, left: Any, right: Lazy) -> Any: ...
    @abstractmethod
    def negate(self, truth: Any) -> Any: ...
    @abstractmethod
    def every(self, vector: Any, test: Callable[[Any], Any]) -> Any: ...
    @abstractmethod
    def truth(self, value: Any, term: Term | None = None) -> Any: ...
    @abstractmethod
    def boolean(self, truth: Any) -> Any: ...
    @abstractmethod
    def special(self, term: Term) -> Closure:
        """A call of real code, a record, calculus, `raises` or a round-off term."""

    def condition(self, term: Term, policy: Policy = EXACT) -> Closure:
        """A term as a relation. `policy` gives each comparison its leeway."""
        kind = term.kind
        if kind == "within":
            amount = self.value(term.args[1])({})
            return self.condition(term.args[0], Within(amount, term.value == "relative"))
        if kind == "after":
            return self.after(term, policy)
        if compound := _is_compound(term) and registry().service("compound")(self, term, policy):
            return compound  # type: ignore[no-any-return]
        if kind not in _CONNECTIVES:
            conditions = [self.value(each) for each in self._preconditions(term)]
            atom = self._atom(term, policy)
            return self.provided(conditions, atom) if conditions else atom
        left = self.condition(term.args[0], policy)
        if kind == "not":
            return lambda env: self.negate(left(env))
        right = self.condition(term.args[1], policy)
        if kind == "implies":
            return lambda env: self.connect("or", self.negate(left(env)), lambda: right(env))
        return lambda env: self.connect(kind, left(env), lambda: right(env))

    @abstractmethod
    def after(self, term: Term, policy: Policy) -> Closure:
        """A relation on the state that a call leaves."""

    def _preconditions(self, atom: Term) -> list[Term]:
        """The parts of a relation that must have a value for an input to lie in the claim."""
        calls = [each for each in atom.walk() if each.kind == "invoke"]
        has_other_calls = any(each.value not in self.assumed_defined for each in calls)

        def parts(term: Term) -> Iterator[Term]:
            kinds = {each.kind for each in term.walk()}
            is_value = term.kind not in (*DOMAIN_KINDS, *CONDITIONS, "keyword", "slice")
            if is_value and not kinds & _REAL_CODE:
                if term.kind not in _LEAVES and "name" in kinds:
                    yield term
            elif term.kind not in _ON_DEMAND and (term.kind, term.value) != ("call", "ite"):
                for arg in term.args:
                    yield from parts(arg)
                if has_other_calls and term.kind == "invoke" and term.value in self.assumed_defined:
                    yield term

        roots = atom.args if atom.kind in CONDITIONS else (atom,)
        return [part for root in roots for part in parts(root)]

    def _atom(self, term: Term, policy: Policy) -> Closure:
        if term.kind == "raises":
            return self.special(term)
        if term.kind == "compare":
            links = zip(term.value, term.args, term.args[1:], strict=False)
            return self.comparison(term, [policy.between(*link) for link in links])
        if term.kind in ("in", "not in"):
            element = self.value(term.args[0])
            test = self.membership(term.args[0], term.args[1], term.kind == "in", policy)
            return lambda env: test(element(env), env)
        value = self.value(term)
        return lambda env: self.truth(value(env), term)

    def comparison(self, term: Term, leeways: Sequence[Leeway]) -> Closure:
        """A chain of comparisons, which evaluates each operand once."""
        operands = [self.value(arg) for arg in term.args]
        if len(operands) == 2:
            (op,), (left, right), (leeway,) = term.value, operands, leeways
            return lambda env: self.compare(op, left(env), right(env), leeway)
        return lambda env: self.chain(term.value, [each(env) for each in operands], leeways)

    def chain(self, ops: Sequence[str], values: Sequence[Any], leeways: Sequence[Leeway]) -> Any:
        first = self.compare(ops[0], values[0], values[1], leeways[0])
        if len(ops) == 1:
            return first
        return self.connect("and", first, lambda: self.chain(ops[1:], values[1:], leeways[1:]))

    def compare(self, op: str, left: Any, right: Any, leeway: Leeway = EXACT) -> Any:
        """Compare any two values. A vector is held against a number element by element."""
        vectors = [each for each in (left, right) if self.is_vector(each)]
        if vectors and left is not None and right is not None:
            return self._compare_vectors(op, left, right, vectors, leeway)
        if isinstance(leeway, Allowance):
            return self.compare_scalars(op, left, right, leeway)
        if self.is_finite_number(left) and self.is_finite_number(right):
            return self.compare_within(op, left, right, leeway)
        return self.compare_scalars(op, left, right, EXACT)

    def _compare_vectors(
        self, op: str, left: Any, right: Any, vectors: Sequence[Any], leeway: Leeway
    ) -> Any:
        if len(vectors) == 2 and op == "ne":
            return self.negate(self.compare("eq", left, right, leeway))

        def each_element() -> Any:
            return self.every_pair(left, right, lambda a, b: self.compare(op, a, b, leeway))

        if len(vectors) == 2:
            return each_element()
        if op in ("eq", "approx"):  # an empty vector equals no number
            return self.connect("and", self.has_elements(vectors[0], op, left, right), each_element)
        self.bounding(vectors[0])
        return each_element()

    def has_elements(self, vector: Any, op: str, left: Any, right: Any) -> Any:
        """Whether the vector in a comparison is not empty."""
        return self.compare("ge", self.length(vector), 1)

    def compare_within(self, op: str, left: Any, right: Any, within: Within) -> Any:
        """A comparison of two numbers that may miss by a stated amount."""
        room = within.amount
        if within.is_relative:
            larger = self.scalar("max", self.scalar("abs", left), self.scalar("abs", right))
            room = self.scalar("mul", room, larger)
        excess = self.scalar("sub", *((right, left) if op in ("gt", "ge") else (left, right)))
        if op in ("eq", "approx", "ne"):
            excess = self.scalar("abs", excess)
        sign = {"lt": "lt", "gt": "lt", "ne": "gt"}.get(op, "le")
        return self.compare_scalars(sign, excess, room, EXACT)

    def membership(self, subject: Term, domain: Term, wanted: bool, policy: Policy) -> Test:
        """Whether a value is in a domain or, if that is not `wanted`, outside it.

        A vector is held against a domain of numbers element by element, either way.
        """
        inside = self._inside(subject, domain, policy)
        base = domain
        while base.kind in ("integers", "without", "step"):
            base = base.args[0]
        lists_vectors = any(each.kind in ("list", "tuple") for each in base.args)
        of_numbers = base.kind in DOMAIN_KINDS and base.kind != "array" and not lists_vectors

        def test(value: Any, env: Env) -> Any:
            if of_numbers and self.is_vector(value):
                self.bounding(value)
                return self.every(value, lambda each: test(each, env))
            return inside(value, env) if wanted else self.negate(inside(value, env))

        return test

    def _inside(self, subject: Term, domain: Term, policy: Policy) -> Test:
        kind = domain.kind
        if kind not in DOMAIN_KINDS:
            whole, leeway = self.value(domain), policy.between("member", subject, domain)
            return lambda value, env: self.contains(whole(env), value, leeway)
        if kind == "set":
            return self._in_set(subject, domain.args, policy)
        if kind == "interval":
            low, high = map(self.value, domain.args)
            ops = ["lt" if is_open else "le" for is_open in domain.value]
            leeways = [
                policy.between(ops[0], domain.args[0], subject),
                policy.between(ops[1], subject, domain.args[1]),
            ]
            return lambda value, env: self.chain(ops, [low(env), value, high(env)], leeways)
        if kind == "space":
            return lambda value, env: self._in_space(domain.value, value)
        inner = self._inside(subject, domain.args[0], policy)
        if kind == "array":
            sizes = [self.value(each) for each in domain.args[1:]]
            nested = domain.args[0].kind == "array"
            return lambda value, env: self._in_array(
                value, [size(env) for size in sizes], lambda each: inner(each, env), nested
            )
        if kind == "integers":
            further = self.membership(subject, Term("space", value="Z"), True, EXACT)
        elif kind == "step":
            further = partial(self._on_step, Fraction(domain.args[1].value))
        else:
            further = self.membership(subject, domain.args[1], False, EXACT)
        return lambda value, env: self.connect(
            "and", inner(value, env), lambda: further(value, env)
        )

    def _on_step(self, step: Fraction, value: Any, env: Env) -> Any:
        """Whether a number is a multiple of the step or, if it is a float, the nearest to one."""
        top, bottom = step.as_integer_ratio()
        count = self.op("round", self.op("div", self.op("mul", value, bottom), top))
        return self.compare("eq", value, self.op("div", self.op("mul", count, top), bottom))

    def is_member(self, value: Any, member: Any, leeway: Leeway) -> Any:
        """Whether a value is this member of a collection. A number is never a vector."""
        if self.is_vector(value) != self.is_vector(member):
            return self.truth(False)
        return self.compare("eq", value, member, leeway)

    def _in_set(self, subject: Term, listed: Sequence[Term], policy: Policy) -> Test:
        members = [(self.value(m), policy.between("member", subject, m)) for m in listed]

        def test(value: Any, env: Env) -> Any:
            truths = [self.is_member(value, m(env), leeway) for m, leeway in members]
            return self.any_of(truths, value, lambda: [m(env) for m, _ in members])

        return test

    @abstractmethod
    def any_of(self, truths: Sequence[Any], value: Any, members: Lazy) -> Any:
        """Whether a value equals one of the members, given the truth of each equality."""

    def _in_array(
        self, value: Any, sizes: Sequence[Any], inside: Callable[[Any], Any], nested: bool
    ) -> Any:
        """Whether a value has these sizes, no further axis unless `nested`, and elements inside."""
        if self.is_vector(value) != bool(sizes or nested):
            return self.truth(False)
        if not sizes:
            return inside(value)
        return self.connect(
            "and",
            self.compare("eq", self.length(value), sizes[0]),
            lambda: self.every(value, lambda each: self._in_array(each, sizes[1:], inside, nested)),
        )

    def _in_space(self, space: str, value: Any) -> Any:
        if isinstance(value, str):
            return self.truth(False)
        if space in ("R", "C"):
            size = self.scalar("abs" if space == "C" else "neg", value)  # only a number has these
            return self.compare("le", size, size)
        whole = self.negate(self.compare("ne", self.scalar("floor", value), value))
        return self.connect(
            "and", whole, lambda: self.compare("ge", value, 0 if space == "N" else value)
        )

    def value(self, term: Term) -> Closure:
        """A term as a value."""
        kind = term.kind
        if kind in CONDITIONS:
            condition = self.condition(term)
            return lambda env: self.boolean(condition(env))
        if kind in ("number", "string", "constant", "object"):
            literal = self.literal(term)
            return lambda env: literal
        if kind == "name":
            name = term.value
            return lambda env: env[name]
        if kind in _SPECIAL:
            return self.special(term)
        if kind == "each" or (_is_compound(term) and term.value != "ite"):
            comprehension: Closure = registry().service("comprehension")(self, term)
            return comprehension
        args = [self.value(arg) for arg in term.args]
        if kind == "series":
            return self._series(term, *args)
        if kind == "call" and term.value == "ite":
            return lambda env: self.choose(args[0](env), lambda: args[1](env), lambda: args[2](env))
        function = self.function(term)
        if len(args) == 2:
            left, right = args
            return lambda env: function(left(env), right(env))
        return lambda env: function(*[arg(env) for arg in args])

    def _series(self, term: Term, body: Closure, low: Closure, high: Closure) -> Closure:
        op, name = term.value

        def series(env: Env) -> Any:
            first = low(env)
            count = self.scalar("max", self.op("add", self.op("sub", high(env), first), 1), 0)
            terms = self.tabulate(count, lambda i: body({**env, name: self.op("add", first, i)}))
            return self.reduce(op, terms)

        return series

    def function(self, term: Term) -> Callable[..., Any]:
        """What a term does with the values of its operands."""
        if term.kind == "field":
            read = offered(f".{term.value}")
            return partial(read, self) if read else lambda subject: self.field(subject, term.value)
        if term.kind in ("tuple", "list", "slice"):
            build: Any = {"tuple": tuple, "list": list, "slice": lambda ends: slice(*ends)}
            return lambda *items: build[term.kind](items)
        if term.kind == "index":
            return lambda subject, *positions: self._subscript(subject, positions)
        if term.kind == "call" and term.value not in FUNCTIONS and (read := offered(term.value)):
            return partial(read, self)
        name = _ALIASES.get(term.value, term.value) if term.kind == "call" else term.kind
        derived = getattr(self, f"_fn_{name}", None)
        return derived or (lambda *operands: self.op(name, *operands))

    def _subscript(self, subject: Any, positions: Sequence[Any]) -> Any:
        picked, rest = self._pick(subject, positions[0]), positions[1:]
        if rest and isinstance(positions[0], slice):  # as in `A[:, 0]`
            return self.mapped(lambda row: self._subscript(row, rest), picked)
        return self._subscript(picked, rest) if rest else picked

    def _pick(self, subject: Any, position: Any) -> Any:
        if not isinstance(position, slice) or not self.is_vector(subject):
            return self.index(subject, position)
        size = self.length(subject)
        step = 1 if position.step is None else self.known(position.step)
        if type(step) is not int or not step:
            raise ValueError("a slice's step is a whole number other than 0")
        least, most = (0, size) if step > 0 else (-1, self.op("sub", size, 1))

        def clamp(end: Any, default: Any) -> Any:
            if end is None:
                return default
            counted = self.choose(
                self.scalar("lt", end, 0), lambda: self.op("add", size, end), lambda: end
            )
            return self.op("min", self.op("max", counted, least), most)

        first, last = (least, most) if step > 0 else (most, least)
        start, stop = clamp(position.start, first), clamp(position.stop, last)
        return self.tabulate(
            self.steps(start, stop, step),
            lambda i: self.index(subject, self.op("add", start, self.op("mul", i, step))),
        )

    def steps(self, start: Any, stop: Any, step: int) -> Any:
        """The length of `range(start, stop, step)`."""
        span = self.op("sub", *((stop, start) if step > 0 else (start, stop)))
        if abs(step) > 1:
            span = self.op("floordiv", self.op("add", span, abs(step) - 1), abs(step))
        return self.op("max", span, 0)

    def op(self, name: str, *operands: Any) -> Any:
        """An operation on scalars, or elementwise on vectors."""
        for operand in operands:
            if self.is_vector(operand):
                return self.mapped(lambda *each: self.op(name, *each), *operands)
        return self.scalar(name, *operands)

    def total(self, op: str, value: Any) -> Any:
        """A reduction over every element of a vector or a matrix."""
        value = self.elements(value)
        if not self.is_vector(value):
            return value

        def inner(each: Any) -> Any:
            return each if type(each) in (float, int, str) else self.total(op, each)

        return self.reduce(op, self.mapped(inner, value))

    def _combine(self, op: str, reduction: str, values: Sequence[Any]) -> Any:
        if len(values) == 1:
            return self.total(reduction, values[0])
        return reduce(lambda a, b: self.op(op, a, b), values)

    def _size(self, value: Any) -> Any:
        value = self.elements(value)
        if not self.is_vector(value):
            return 1
        first = self.index(value, 0)
        if self.is_vector(first) and self.may_be_ragged(value):
            return self.reduce("sum", self.mapped(self._size, value))
        return self.op("mul", self.length(value), self._size(first))

    def may_be_ragged(self, rows: Any) -> bool:
        """Whether the rows of a matrix may differ in length."""
        return True

    def _pi(self) -> Any:
        return self.literal(Term("constant", value="pi"))

    def _fn_min(self, *values: Any) -> Any:
        return self._combine("min", "least", values)

    def _fn_max(self, *values: Any) -> Any:
        return self._combine("max", "greatest", values)

    def _fn_sum(self, vector: Any) -> Any:
        return self.total("sum", vector)

    _fn_fsum = _fn_sum

    def _fn_prod(self, vector: Any) -> Any:
        return self.total("prod", vector)

    def _fn_all(self, vector: Any) -> Any:
        return self.total("all", vector)

    def _fn_any(self, vector: Any) -> Any:
        return self.total("any", vector)

    def _fn_dim(self, value: Any, axis: Any = 0) -> Any:
        for _ in range(self.known(axis)):
            value = self.index(value, 0)
        return self.length(value)

    def _fn_mean(self, vector: Any) -> Any:
        return self.op("div", self._fn_sum(vector), self._size(vector))

    def _fn_var(self, vector: Any, ddof: Any = 0) -> Any:
        vector = self.elements(vector)
        squares = self._fn_sum(self.op("pow", self.op("sub", vector, self._fn_mean(vector)), 2))
        return self.op("div", squares, self.op("sub", self._size(vector), ddof))

    def _fn_std(self, vector: Any, ddof: Any = 0) -> Any:
        return self.op("sqrt", self._fn_var(vector, ddof))

    def _fn_sorted(self, vector: Any) -> Any:
        return self.ordered(vector)

    def _fn_median(self, vector: Any) -> Any:
        ordered, size = self.ordered(vector), self.length(vector)
        middles = (self.op("floordiv", end, 2) for end in (self.op("sub", size, 1), size))
        return self.op("div", self.op("add", *(self.index(ordered, i) for i in middles)), 2)

    def _fn_norm(self, vector: Any) -> Any:
        return self.op("sqrt", self._fn_sum(self.op("mul", vector, vector)))

    def _fn_hypot(self, *sides: Any) -> Any:
        return self._fn_norm(sides[0] if len(sides) == 1 else sides)

    def _fn_dist(self, p: Any, q: Any) -> Any:
        return self._fn_norm(self.op("sub", p, q))

    def _fn_dot(self, a: Any, b: Any) -> Any:
        if self.is_vector(self.index(a, 0)):
            return self.mapped(lambda row: self._fn_dot(row, b), a)
        first = self.index(b, 0)
        if not self.is_vector(first):
            return self._fn_sum(self.op("mul", a, b))
        return self.tabulate(
            self.length(first),
            lambda j: self._fn_dot(a, self.mapped(lambda r: self.index(r, j), b)),
        )

    _fn_sumprod = _fn_dot

    def _fn_det(self, matrix: Any) -> Any:
        size = self.known(self.length(matrix))
        if size != self.known(self._fn_dim(matrix, 1)) or size > 12:
            raise ValueError("`det` takes a square matrix of at most 12 rows")
        minors: dict[tuple[int, ...], Any] = {(): 1}

        def minor(columns: tuple[int, ...]) -> Any:
            if columns not in minors:
                row, total = self.index(matrix, size - len(columns)), 0
                for k, column in enumerate(columns):
                    rest = minor(columns[:k] + columns[k + 1 :])
                    term = self.op("mul", self.index(row, column), rest)
                    total = self.op("sub" if k % 2 else "add", total, term)
                minors[columns] = total
            return minors[columns]

        return minor(tuple(range(size)))

    def _fn_log(self, x: Any, base: Any = None) -> Any:
        natural = self.op("log", x)
        return natural if base is None else self.op("div", natural, self.op("log", base))

    def _fn_round(self, x: Any, digits: Any = None) -> Any:
        return self.op("round", x) if digits is None else self.op("round_to", x, digits)

    def _fn_exp2(self, x: Any) -> Any:
        return self.op("pow", 2.0, x)

    def _fn_ldexp(self, x: Any, exponent: Any) -> Any:
        return self.op("mul", x, self._fn_exp2(exponent))

    def _fn_fma(self, x: Any, y: Any, z: Any) -> Any:
        return self.op("add", self.op("mul", x, y), z)

    def _fn_degrees(self, x: Any) -> Any:
        return self.op("mul", x, self.op("div", 180.0, self._pi()))

    def _fn_radians(self, x: Any) -> Any:
        return self.op("mul", x, self.op("div", self._pi(), 180.0))

    def _fn_sign(self, x: Any) -> Any:
        return self.op("sub", self.op("gt", x, 0), self.op("lt", x, 0))

    def _fn_copysign(self, x: Any, y: Any) -> Any:
        return self.op(
            "mul", self.op("abs", x), self.op("sub", 1.0, self.op("mul", 2, self.op("lt", y, 0)))
        )

    def _fn_fmod(self, x: Any, y: Any) -> Any:
        return self._fn_copysign(self.op("mod", self.op("abs", x), self.op("abs", y)), x)

    def _fn_remainder(self, x: Any, y: Any) -> Any:
        return self.op("sub", x, self.op("mul", y, self.op("round", self.op("div", x, y))))

    def _fn_gcd(self, *values: Any) -> Any:
        return reduce(
            lambda a, b: self.op("gcd", a, b),
            values[1:],
            values[0] if values[1:] else self.op("abs", values[0]),
        )

    def _fn_lcm(self, *values: Any) -> Any:
        def lcm(a: Any, b: Any) -> Any:
            divisor = self.op("max", self.op("gcd", a, b), 1)
            return self.op("floordiv", self.op("abs", self.op("mul", a, b)), divisor)

        return reduce(lcm, values, 1)

    def _fn_perm(self, n: Any, k: Any) -> Any:
        def ways() -> Any:
            rest = self.op("factorial", self.op("sub", n, k))
            return self.op("floordiv", self.op("factorial", n), rest)

        return self.choose(self.op("gt", k, n), lambda: 0, ways)

    def _fn_comb(self, n: Any, k: Any) -> Any:
        return self.op("floordiv", self._fn_perm(n, k), self.op("factorial", k))

    def _fn_isclose(self, a: Any, b: Any) -> Any:
        scale = self.op("max", self.op("abs", a), self.op("abs", b))
        return self.op("le", self.op("abs", self.op("sub", a, b)), self.op("mul", 1e-9, scale))

    def _fn_isfinite(self, x: Any) -> Any:
        return self.op("eq", self.op("sub", x, x), 0)

    def _fn_isnan(self, x: Any) -> Any:
        return self.op("ne", x, x)

    def _fn_isinf(self, x: Any) -> Any:
        return self.op("ne", self._fn_isfinite(x), self.op("eq", x, x))


def _is_compound(term: Term) -> bool:
    """Whether a call is a choice, or is of one comprehension."""
    is_of_each = [arg.kind for arg in term.args] == ["each"]
    return term.kind == "call" and (term.value == "ite" or is_of_each)
