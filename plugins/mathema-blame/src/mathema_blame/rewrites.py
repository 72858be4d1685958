"""Well-known rewrites that keep a formula's value over the reals and round better."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from mathema import ir
from mathema.ir import Declined, Node, Span, apply
from mathema.plugin import Goal, Proof
from mathema.routing import ProofSession, over_the_reals
from mathema.semantics.cases import Case
from mathema.semantics.value_reader import Logged

from .factoring import factored, tidy
from .losses import ACCURATE
from .shadow import Shadow, evaluate, is_lost, nodes_of, numbers, relative_error
from .spelling import Spelling, fitted, from_python, is_whole, to_python

BETTER = 100  # times less error, for a rewrite to be worth suggesting
_MAX_PLACES, _PROOF_EFFORT = 8, 100


class Rule(NamedTuple):
    """`after` is defined and equals `before` wherever that is defined and `proviso` holds."""

    before: str
    after: str
    proviso: str = ""


_SHIFTED = "exp(x - max(x, y))", "exp(y - max(x, y))"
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
    Rule("1 - erf(x)", "erfc(x)"),
    Rule("1 + erf(x)", "erfc(-x)"),
    # Conjugates and half angles.
    Rule("sqrt(x) - sqrt(y)", "(x - y) / (sqrt(x) + sqrt(y))", "x + y > 0"),
    Rule("sqrt(x) - y", "(x - y * y) / (sqrt(x) + y)", "y > 0"),
    Rule("y - sqrt(x)", "(y * y - x) / (y + sqrt(x))", "y > 0"),
    Rule("sqrt(x) + y", "(x - y * y) / (sqrt(x) - y)", "0 > y"),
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


class Suggestion(NamedTuple):
    """Python text to put at a place, and the relative error of the result with it there."""

    text: str
    span: Span
    error: float
    proviso: str = ""  # what must hold for it to be equal, if that was not proven of the domain


def suggest(
    shadow: Shadow, path: Sequence[Node], value: Node, call: Logged, case: Case | None
) -> Suggestion | None:
    """The best rewrite of an expression at the end of `path`, measured on `value`."""
    spans, found = shadow.lifted.spans, []
    for node in [each for each in reversed(path) if each in spans][:_MAX_PLACES]:
        for spelling, after, proviso in _candidates(shadow, node):
            meant = ir.substitute(after, spelling.meanings)
            error = _error(shadow, ir.substitute(value, {node: meant}), value)
            if error < min(0.01, shadow.error(value) / BETTER):
                text = fitted(to_python(after, spelling.module), spans[node])
                rank = max(error, ACCURATE), len(text) - len(spans[node].text)
                found.append((rank, Suggestion(text, spans[node], error), spelling, proviso))
    if not found:
        return _shifted(shadow, path, value)
    _, best, spelling, proviso = min(found, key=lambda each: each[0])
    if proviso is None or _is_proven(ir.substitute(proviso, spelling.meanings), shadow, call, case):
        return best
    return best._replace(proviso=to_python(proviso, spelling.module))


def _error(shadow: Shadow, rewritten: Node, value: Node) -> float:
    computed = evaluate(nodes_of([rewritten]), shadow.inputs, exact=False)[rewritten]
    exact = shadow.exact[value]
    is_nearest = not is_lost(computed) and computed == ir.nearest_float(exact)
    return 0.0 if is_nearest else relative_error(computed, exact)


def _holds(shadow: Shadow, condition: Node) -> bool:
    return evaluate(nodes_of([condition]), shadow.inputs, exact=True)[condition] is True


def _candidates(shadow: Shadow, node: Node) -> Iterator[tuple[Spelling, Node, Node | None]]:
    seen: set[Node] = set()
    # In an unrolled loop, what a name was assigned holds for one turn only.
    for depth in (0, 1, 4) if shadow.is_general else (0,):
        with suppress(Declined):
            spelling = Spelling(node, shadow.lifted.spans, depth)
            for after, proviso in rewritings(spelling.formula):
                holds = ir.TRUE if proviso is None else ir.substitute(proviso, spelling.meanings)
                if after not in seen and _holds(shadow, holds):
                    seen.add(after)
                    yield spelling, after, proviso


def rewritings(formula: Node) -> Iterator[tuple[Node, Node | None]]:
    """Formulas equal to this one, each with its proviso."""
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
    if op in ("add", "mul"):
        yield op, args[::-1]
    if op == "add":
        yield from (("sub", (a, b.args[0])) for a, b in (args, args[::-1]) if b.op == "neg")
    if op == "pow" and args[1].op == "const" and args[1].data in (2, 0.5):
        yield ("mul", (args[0], args[0])) if args[1].data == 2 else ("sqrt", args[:1])


def _shifted(shadow: Shadow, path: Sequence[Node], value: Node) -> Suggestion | None:
    """Take a list's greatest element from each exponent, in a ratio of sums or a log of one."""
    spans = shadow.lifted.spans
    guilty = next((node for node in reversed(path) if node.op == "exp"), None)
    if guilty is None or guilty.args[0].op != "var" or guilty not in spans:
        return None
    span, name = spans[guilty], guilty.args[0].data.rpartition("[")[0]
    elements = [ir.var(each) for each in shadow.inputs if each.rpartition("[")[0] == name]
    powers = [apply("exp", each) for each in elements]
    if not name or not re.fullmatch(r"[\w.]*exp\([^,]*\)", span.text):
        return None
    if any(spans.get(each) != span for each in powers):
        return None
    top = ir.Vector.of(elements).reduce("greatest")
    shifted = {each: apply("exp", apply("sub", each.args[0], top)) for each in powers}
    text = f"{span.text[:-1]} - max({name}))"
    log = next((n for n in path if n.op == "log" and _degree(n.args[0], powers) == 1), None)
    if log in spans and spans[log].text.count(span.text) == 1 and is_whole(spans[log]):
        text = fitted(f"max({name}) + {spans[log].text.replace(span.text, text)}", spans[log])
        span, shifted = spans[log], {log: apply("add", top, ir.substitute(log, shifted))}
    elif any(_degree(each, powers) != 0 for each in numbers(shadow.lifted.returns)):
        return None
    error = _error(shadow, ir.substitute(value, shifted), value)
    return (
        Suggestion(text, span, error) if error < min(0.01, shadow.error(value) / BETTER) else None
    )


def _degree(root: Node, scaled: Sequence[Node]) -> int | None:
    """The power of c by which the root grows if each of `scaled` is multiplied by c > 0."""

    def visit(node: Node, args: list[int | None]) -> int | None:
        known = [each for each in args if each is not None]
        if node in scaled:
            return 1
        if len(known) < len(args) or node.binds:
            return None
        if node.op in ("mul", "div"):
            return known[0] + known[1] * (1 if node.op == "mul" else -1)
        if node.op in ("add", "sub", "neg", "float", "library"):
            degrees = {d for d, a in zip(known, node.args, strict=True) if a.data != 0}
            return degrees.pop() if len(degrees) == 1 else None
        return None if any(known) else 0

    return ir.fold(root, visit)


def _is_proven(proviso: Node, shadow: Shadow, call: Logged, case: Case | None) -> bool:
    """Whether a proviso holds for every input that the claim makes this call with."""
    lifted = [each for each in case.calls if each.term is call.term] if case else []
    if not case or len(lifted) != 1:
        return False
    passed = {
        variable: ir.node(arg)
        for variable, arg in zip(shadow.arguments, lifted[0].args, strict=True)
        if isinstance(variable, Node) and isinstance(arg, Node | int | float)
    }
    if not proviso.free <= passed.keys():
        return False
    model = case.model
    defined = [apply("not", failure.condition) for failure in model.failures]
    goal = Goal(ir.substitute(proviso, passed), model.box, (*model.premises, *defined))
    if ir.operations(proviso) - {"var", "const", "add", "sub", "mul", "neg", "gt"}:
        return False  # only a polynomial is sure to be defined on every path
    return isinstance(ProofSession(_PROOF_EFFORT).prove(over_the_reals(goal)), Proof)
