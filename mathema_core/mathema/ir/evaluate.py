"""Evaluate graphs, in floats or over the reals, by compiling them to straight-line Python.

The generated source holds only numbered names: constants and variable names are passed as data.
Every node is evaluated. One that fails becomes `UNDEFINED`, which spreads unless a branch drops it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache, cmp_to_key, reduce
from itertools import count
from pkgutil import resolve_name
from typing import Any, NoReturn

from .nodes import Node, bound_operands, postorder
from .ops import LISTS, MAX_LIST, NEUTRAL, OPS, REDUCTIONS, STEPS, Undecided

Environment = Mapping[str, Any]  # a value for each variable's name; a list for a sequence
Evaluator = Callable[[Environment], tuple[Any, ...]]
Jitter = Callable[[float, float], float]  # (result, magnitude of its terms) -> another result

MAX_STEPS = 200_000  # iterations and recursive calls in one evaluation; bytes of an int in them
PRECISIONS = (192, 1536, 6144)
_LAZY = frozenset(["and", "or", "ite"])
# What an operation raises where it has no value, or where an operand is `UNDEFINED`.
_FAILURES = (ArithmeticError, ValueError, TypeError, LookupError, RecursionError, Undecided)


class _Undefined:
    """No value: outside an operation's domain, or beyond the evaluator."""

    def _refuse(self, *other: object) -> NoReturn:
        raise TypeError("undefined")

    __bool__ = __eq__ = __ne__ = _refuse
    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return "UNDEFINED"


UNDEFINED: Any = _Undefined()


@cache
def _functions(exact: bool) -> Mapping[str, Callable[..., Any]]:
    if not exact:
        return {name: op.run for name, op in OPS.items() if op.run}
    from .exact import FUNCTIONS  # which loads python-flint

    return FUNCTIONS


class _Compiler:
    def __init__(self, exact: bool, jitter: Jitter | None, limit: int = MAX_STEPS) -> None:
        self.exact, self.jitter, self.limit = exact, jitter, limit
        self.functions = _functions(exact)
        self.lines: list[str] = []
        self.ids = count()
        self.steps = [0]
        self.bits = 0  # the precision of the balls in an exact run
        self.scope: dict[str, Any] = {"U": UNDEFINED, "E": _FAILURES, "steps": self.steps}

    def name(self, value: Any = None) -> str:
        name = f"v{next(self.ids)}"
        self.scope[name] = value
        return name

    def compile(self, roots: Sequence[Node]) -> Evaluator:
        self.lines += ["def run(env):", " steps[0] = 0"]
        self.block(roots, {}, " ", "")
        exec(compile("\n".join(self.lines), "<graph>", "exec"), self.scope)
        evaluator: Evaluator = self.scope["run"]
        return evaluator

    def block(self, roots: Sequence[Node], names: dict[Node, str], pad: str, caller: str) -> None:
        self.emit(roots, names, pad, caller)
        self.lines.append(f"{pad}return ({''.join(names[root] + ', ' for root in roots)})")

    def emit(self, roots: Sequence[Node], names: dict[Node, str], pad: str, caller: str) -> None:
        for each in postorder(roots, lambda n: n not in names and not n.binds):
            if each in names:
                continue
            if each.op == "const":
                names[each] = self.name(evaluate_step(each, (), self.exact))
                continue
            if each.binds:
                source = self.binder(each, names, pad, caller)
            elif self.jitter and each.op == "library" and len(each.args) == 1:
                terms = [names[n] for n in (each.args[0], *_summands(each.args[0])) if n in names]
                source = self.call(self.disturb, terms)
            else:
                source = self.expression(each, [names[arg] for arg in each.args], caller)
            names[each] = name = self.name()
            self.lines += [f"{pad}try: {name} = {source}", f"{pad}except E: {name} = U"]

    def disturb(self, value: Any, *terms: Any) -> Any:
        """A compensated sum differs from a plain one by a share of its terms, not of its value."""
        assert self.jitter
        return self.jitter(value, max(map(abs, (value, *terms))))

    def call(self, function: Any, args: Sequence[str]) -> str:
        return f"{self.name(function)}({', '.join(args)})"

    def expression(self, each: Node, args: list[str], caller: str) -> str:
        op = each.op
        if op == "var":
            return f"env[{self.name(each.data)}]"
        if op == "item":
            return args[0] + "".join(f"[{index}]" for index in args[1:])
        if op == "get":
            return f"{args[0]}[{int(each.data)}]"
        if op == "halts":
            return f"len({args[0]}) > 0"
        if op == "again":
            return f"{caller or 'U'}({', '.join(args[1:])}) if {args[0]} else U"
        if op == "library":
            if self.exact:
                return args[0]
            if len(args) > 1:
                return self.call(resolve_name(each.data), args[1:])
            return args[0]
        if op in _LAZY or (op in OPS and OPS[op].syntax and not self.exact):
            return OPS[op].syntax.format(*args)
        return self.call(self.functions[op], args) if op in self.functions else "U"

    def binder(self, each: Node, names: dict[Node, str], pad: str, caller: str) -> str:
        if each.op not in (*REDUCTIONS, *LISTS, "loop", "recursion", "str.map"):
            return "U"
        body, outer = bound_operands(each)
        self.emit(outer, names, pad, caller)
        if each.op != "recursion":  # what does not vary is computed once, outside
            fixed = [
                n for n in postorder(body, lambda n: not n.binds) if n.free.isdisjoint(each.binds)
            ]
            self.emit(fixed, names, pad, caller)
        function = self.name()
        local = {n: name for n, name in names.items() if n.free.isdisjoint(each.binds)}
        if each.op == "recursion":
            local, caller = {n: name for n, name in local.items() if n.op == "var"}, function
        local.update({bound: self.name() for bound in each.binds})
        # An int that each turn squares would take for ever, long before the turns ran out.
        grown = [local[v] for v in each.binds if v.type == "int" and each.type == "tuple"]
        sizes = ["steps[0]", *(f"{name}.__sizeof__()" for name in grown)]
        self.lines += [
            f"{pad}def {function}({', '.join(local[bound] for bound in each.binds)}):",
            f"{pad} steps[0] += 1",
            f"{pad} if {' + '.join(sizes)} > {self.limit}: raise RecursionError",
        ]
        self.block(body, local, pad + " ", caller)
        args = [names[arg] for arg in outer]
        if each.op == "recursion":
            return f"{function}({', '.join(args[1:])}) if {args[0]} else U"
        if each.op == "str.map":
            return f"''.join([{function}(c)[0] for c in {args[0]}])"
        if each.op == "loop":
            return self.call(_loop, [function, *args])
        is_series = each.op in ("sum", "prod") and body[0].free <= {*each.binds}
        if is_series and not (caller or self.jitter):
            return self.call(self.series(each.op), [function, *args])
        return self.call(self.reduce, [self.name(each.op), function, *args])

    def series(self, op: str) -> Callable[[Any, int], Any]:
        """A reduction whose terms depend on the index alone, so that each is computed once."""
        step, by_precision = self.functions[STEPS[op]], dict[int, list[Any]]()

        def partial_result(body: Any, length: int) -> Any:
            results = by_precision.setdefault(self.bits, [NEUTRAL[op]])
            for i in range(len(results) - 1, min(length, MAX_STEPS)):
                results.append(step(results[-1], body(i)[0]))
            return results[max(length, 0)]

        return partial_result

    def reduce(self, op: str, body: Any, length: int, k: int = 0) -> Any:
        values = (body(i)[0] for i in range(length))
        if op in ("all", "any"):
            return all(values) if op == "all" else any(values)
        if op in LISTS:
            return list(values) if length <= MAX_LIST else UNDEFINED
        terms = list(values)
        if op == "kth":
            less = self.functions["lt"]
            return sorted(terms, key=cmp_to_key(lambda x, y: -less(x, y)))[k]
        if op in ("least", "greatest"):
            return reduce(self.functions[STEPS[op]], terms)
        total = reduce(self.functions[STEPS[op]], terms, NEUTRAL[op])
        if self.jitter and isinstance(total, float):
            return self.jitter(total, sum(map(abs, terms)) if op == "sum" else abs(total))
        return total


def _summands(total: Node) -> Iterator[Node]:
    while total.op in ("add", "float"):
        yield from total.args
        total = total.args[0]


def _loop(body: Any, *state: Any) -> Any:
    while True:
        test, *following = body(*state)
        if not test:
            return state
        state = tuple(following)


def nearest_float(value: Any) -> float:
    """The float nearest to an exact value; an infinity beyond the largest."""
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def evaluate_step(each: Node, args: Sequence[Any], exact: bool) -> Any:
    """One node's value from those of its operands, or `UNDEFINED`. Not for variables or binders.

    An exact value has the precision that is in force.
    """
    op = each.op
    if op == "const":
        return nearest_float(each.data) if each.type == "real" and not exact else each.data
    with suppress(*_FAILURES):
        if op == "ite":
            return args[1] if args[0] else args[2]
        if op == "and":
            return args[0] and args[1]
        if op == "or":
            return args[0] or args[1]
        if op == "library":
            is_called = len(args) > 1 and not exact
            return resolve_name(each.data)(*args[1:]) if is_called else args[0]
        if all(arg is not UNDEFINED for arg in args):
            return _functions(exact)[op](*args)
    return UNDEFINED


def float_evaluator(
    roots: Sequence[Node], jitter: Jitter | None = None, limit: int = MAX_STEPS
) -> Evaluator:
    """A function from an environment to each root's value, computed as Python would.

    `jitter` disturbs each result whose order of rounding the graph does not fix. Loops that
    take more than about `limit` turns in all have no value.
    """
    return _Compiler(False, jitter, limit).compile(roots)


def _exactly(value: Any) -> Any:
    if isinstance(value, float):
        return Fraction(value) if math.isfinite(value) else UNDEFINED
    return [_exactly(each) for each in value] if isinstance(value, list | tuple) else value


def exact_evaluator(roots: Sequence[Node], precisions: Sequence[int] = PRECISIONS) -> Evaluator:
    """A function from an environment to each root's value over the reals.

    A number comes back as an int, a `Fraction` or an Arb ball that contains it. A float in the
    environment stands for its exact binary value. A bool is certain; if no precision settles it,
    it is `UNDEFINED`.
    """
    from .exact import precision

    compiler = _Compiler(True, None)
    run = compiler.compile(roots)

    def evaluate(environment: Environment) -> tuple[Any, ...]:
        exact = {name: _exactly(value) for name, value in environment.items()}
        for bits in precisions:
            compiler.bits = bits
            with precision(bits):
                values = run(exact)
            if not any(value is UNDEFINED for value in values):
                break
        return values

    return evaluate
