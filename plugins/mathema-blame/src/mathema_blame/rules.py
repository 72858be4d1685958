"""Identities over the reals that round better, and the formulas that are one of them away."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, reduce
from itertools import combinations
from typing import NamedTuple

from mathema import ir
from mathema.ir import Node, apply

from .factoring import factored, over_one_denominator, tidy
from .spelling import from_python

_MAX_TERMS = 6  # of a sum whose pairs are each tried
Rewriting = tuple[Node, Node | None]  # a formula, and the proviso on which it is equal


class Rule(NamedTuple):
    """`after` is defined and equals `before` wherever that is defined and `proviso` holds."""

    before: str
    after: str
    proviso: str = ""


_SHIFTED = "exp(x - max(x, y))", "exp(y - max(x, y))"
_SINES = "(x - y) * (x + y) / (x * sqrt(1 {0} y * y) + y * sqrt(1 {0} x * x))"
RULES = (
    Rule("log(1 + x)", "log1p(x)"),
    Rule("log(1 - x)", "log1p(-x)"),
    Rule("exp(x) - 1", "expm1(x)"),
    Rule("1 - exp(x)", "-expm1(x)"),
    Rule("exp(x) - exp(-x)", "2 * sinh(x)"),
    Rule("exp(x) - exp(y)", "exp(y) * expm1(x - y)"),
    Rule("log(x) - log(y)", "log1p((x - y) / y)"),
    Rule("(1 + x) ** y - 1", "expm1(y * log1p(x))", "x > -1"),
    Rule("1 - (1 + x) ** y", "-expm1(y * log1p(x))", "x > -1"),
    Rule("1 - (1 - x) ** y", "-expm1(y * log1p(-x))", "1 > x"),
    Rule("(1 + x) ** y", "exp(y * log1p(x))", "x > -1"),
    Rule("log(x)", "log1p(x - 1)"),
    Rule("log2(x)", "log1p(x - 1) / log(2)"),
    Rule("log10(x)", "log1p(x - 1) / log(10)"),
    Rule("log(x) + log(y)", "log1p(x * y - 1)"),
    Rule("x ** y - 1", "expm1(y * log(x))", "x > 0"),
    Rule("1 - x ** y", "-expm1(y * log(x))", "x > 0"),
    Rule("x ** z - y ** z", "y ** z * expm1(z * log1p((x - y) / y))", "x * y > 0"),
    Rule("x ** y - x ** z", "x ** z * expm1((y - z) * log(x))", "x > 0"),
    Rule("x ** y - x", "x * expm1((y - 1) * log(x))", "x > 0"),
    Rule("x - x ** y", "-x * expm1((y - 1) * log(x))", "x > 0"),
    Rule("erf(x) - erf(y)", "erfc(y) - erfc(x)"),
    Rule("1 - erf(x)", "erfc(x)"),
    Rule("1 + erf(x)", "erfc(-x)"),
    # Conjugates and half angles.
    Rule("sqrt(x) - sqrt(y)", "(x - y) / (sqrt(x) + sqrt(y))", "x + y > 0"),
    Rule("sqrt(x) - y", "(x - y * y) / (sqrt(x) + y)", "y > 0"),
    Rule("y - sqrt(x)", "(y * y - x) / (y + sqrt(x))", "y > 0"),
    Rule("sqrt(x) + y", "(x - y * y) / (sqrt(x) - y)", "0 > y"),
    Rule("cbrt(x) - cbrt(y)", "cbrt(y) * expm1(log1p((x - y) / y) / 3)", "x * y > 0"),
    Rule("x * x - y * y", "(x - y) * (x + y)"),
    Rule("1 - x * x", "(1 - x) * (1 + x)"),
    Rule("x * x - 1", "(x - 1) * (x + 1)"),
    Rule("1 / x - 1 / y", "(y - x) / (x * y)"),
    Rule("1 - cos(x)", "2 * sin(x / 2) ** 2"),
    Rule("cos(x) - 1", "-2 * sin(x / 2) ** 2"),
    Rule("cosh(x) - 1", "2 * sinh(x / 2) ** 2"),
    Rule("1 - tanh(x)", "2 * exp(-2 * max(x, 0)) / (1 + exp(-2 * abs(x)))"),
    Rule("sin(x) - sin(y)", "2 * cos((x + y) / 2) * sin((x - y) / 2)"),
    Rule("cos(x) - cos(y)", "-2 * sin((x + y) / 2) * sin((x - y) / 2)"),
    Rule("tan(x) - tan(y)", "sin(x - y) / (cos(x) * cos(y))"),
    Rule("sinh(x) - sinh(y)", "2 * cosh((x + y) / 2) * sinh((x - y) / 2)"),
    Rule("cosh(x) - cosh(y)", "2 * sinh((x + y) / 2) * sinh((x - y) / 2)"),
    Rule("tanh(x) - tanh(y)", "sinh(x - y) / (cosh(x) * cosh(y))"),
    Rule("atan(x) - atan(y)", "atan((x - y) / (1 + x * y))", "x * y > -1"),
    Rule("asin(x) - asin(y)", f"asin({_SINES.format('-')})", "x * y * (1 - x * y) > 0"),
    Rule("acos(x) - acos(y)", f"-asin({_SINES.format('-')})", "x * y * (1 - x * y) > 0"),
    Rule("asinh(x) - asinh(y)", f"asinh({_SINES.format('+')})", "x * y > 0"),
    Rule("pi / 2 - atan(x)", "atan(1 / x)", "x > 0"),
    Rule("pi / 2 + atan(x)", "-atan(1 / x)", "0 > x"),
    Rule("1 + cos(x)", "2 * cos(x / 2) ** 2"),
    Rule("1 - sin(x)", "cos(x) ** 2 / (1 + sin(x))", "sin(x) > 0"),
    Rule("1 - cos(x) * cos(x)", "sin(x) ** 2"),
    Rule("1 - sin(x) * sin(x)", "cos(x) ** 2"),
    Rule("1 - tanh(x) * tanh(x)", "4 * exp(-2 * abs(x)) / (1 + exp(-2 * abs(x))) ** 2"),
    Rule("cosh(x) - sinh(x)", "exp(-x)"),
    Rule("acos(x)", "2 * asin(sqrt((1 - x) / 2))"),
    Rule("acosh(x)", "2 * asinh(sqrt((x - 1) / 2))"),
    Rule("log(x + sqrt(x * x + 1))", "asinh(x)"),
    Rule("log((1 + x) / (1 - x))", "2 * atanh(x)"),
    # Staying within the range of floats.
    Rule("sqrt(x * x + y * y)", "hypot(x, y)"),
    Rule("sqrt(x * x + y * y + z * z)", "hypot(x, y, z)"),
    Rule("sqrt(x * x + 1)", "hypot(x, 1)"),
    Rule("sqrt(x * y)", "sqrt(abs(x)) * sqrt(abs(y))"),
    Rule("log(x * y)", "log(abs(x)) + log(abs(y))"),
    Rule("(x + y) / 2", "x / 2 + y / 2"),
    Rule("x * y / z", "x * (y / z)"),
    Rule("exp(x) / exp(y)", "exp(x - y)"),
    Rule("exp(x) * exp(y)", "exp(x + y)"),
    Rule("(exp(x) - exp(-x)) / (exp(x) + exp(-x))", "tanh(x)"),
    Rule("(exp(x) - 1) / (exp(x) + 1)", "tanh(x / 2)"),
    # Shifted exponents.
    Rule("y / (1 + exp(x))", "y * exp(-max(x, 0)) / (1 + exp(-abs(x)))"),
    Rule("exp(x) / (1 + exp(x))", "exp(min(x, 0)) / (1 + exp(-abs(x)))"),
    Rule("log(1 + exp(x))", "max(x, 0) + log1p(exp(-abs(x)))"),
    Rule("log(exp(x) + exp(y))", "max(x, y) + log1p(exp(-abs(x - y)))"),
    Rule("exp(x) / (exp(x) + exp(y))", "{0} / ({0} + {1})".format(*_SHIFTED)),
    # Any sum or difference, which `factored` then multiplies out.
    Rule("x + y", "x + y"),
    Rule("x - y", "x - y"),
)
_parsed = cache(from_python)


def rewritings(formula: Node) -> Iterator[Rewriting]:
    """Formulas equal to this one that differ from it at the top."""
    yield from _by_rules(formula)
    if formula.op in ("add", "sub", "mul", "div"):
        yield over_one_denominator(formula), None
    terms = list(_terms(formula, 1))
    for pair in combinations(range(len(terms)), 2) if 2 < len(terms) <= _MAX_TERMS else ():
        others = [term for i, term in enumerate(terms) if i not in pair]
        for after, proviso in _by_rules(_total([terms[i] for i in pair])):
            yield _total([(1, after), *others]), proviso


def _terms(node: Node, sign: int) -> Iterator[tuple[int, Node]]:
    if node.op in ("add", "sub"):
        yield from _terms(node.args[0], sign)
        yield from _terms(node.args[1], sign if node.op == "add" else -sign)
    elif node.op == "neg":
        yield from _terms(node.args[0], -sign)
    else:
        yield sign, node


def _total(terms: list[tuple[int, Node]]) -> Node:
    (sign, first), *rest = sorted(terms, key=lambda term: -term[0])
    start = first if sign > 0 else apply("neg", first)
    return reduce(lambda total, t: apply("add" if t[0] > 0 else "sub", total, t[1]), rest, start)


def _by_rules(formula: Node) -> Iterator[Rewriting]:
    for rule in RULES:
        for binding in _matches(_parsed(rule.before), formula, {}):
            after = ir.substitute(_parsed(rule.after), binding)
            proviso = tidy(ir.substitute(_parsed(rule.proviso), binding)) if rule.proviso else None
            yield tidy(after), proviso
            yield factored(after), proviso


def _matches(pattern: Node, node: Node, binding: dict[Node, Node]) -> Iterator[dict[Node, Node]]:
    if pattern.op == "var":
        if binding.get(pattern, node) is node:
            yield binding | {pattern: node}
    elif pattern.op == "const":
        if node.op == "const" and node.data == pattern.data:
            yield binding
    else:
        for op, args in _readings(node):
            if op == pattern.op:
                bindings = [binding]
                for part, arg in zip(pattern.args, args, strict=True):
                    bindings = [more for each in bindings for more in _matches(part, arg, each)]
                yield from bindings


def _readings(node: Node) -> Iterator[tuple[str, tuple[Node, ...]]]:
    """The ways to see a node as an operation: `b + a`, `a * a` for `a ** 2`, and so on."""
    op, args = node.op, node.args
    yield op, args
    if op == "library":
        yield from _readings(tidy(args[0]))
    if op in ("add", "mul"):
        yield op, args[::-1]
    if op == "add":
        yield from (("sub", (a, b.args[0])) for a, b in (args, args[::-1]) if b.op == "neg")
        for a, b in (args, args[::-1]):
            if b.op == "const" and b.data < 0:
                yield "sub", (a, ir.literal(-b.data))
    if op == "pow" and args[1].op == "const" and args[1].data in (2, 0.5):
        yield ("mul", (args[0], args[0])) if args[1].data == 2 else ("sqrt", args[:1])
