"""Evaluate expressions."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from mathema.ir import Declined, Value

from . import (
    arithmetic,
    attributes,
    indexing,
    library_numbers,
    mappings,
    names,
    operators,
    sequences,
    strings,
    targets,
)
from .machine import Machine
from .source import Definition
from .values import Closure, Consumer, Scope, Truth, Unknown, kind_of

OPERATORS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "div",
    ast.Pow: "pow",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.MatMult: "matmul",
    ast.BitAnd: "bitand",
    ast.BitOr: "bitor",
    ast.BitXor: "bitxor",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
    ast.USub: "neg",
    ast.UAdd: "pos",
    ast.Invert: "invert",
}
_Comprehension = ast.ListComp | ast.GeneratorExp | ast.DictComp | ast.SetComp


def evaluate(m: Machine, scope: Scope, node: ast.expr) -> Value:
    """An expression's value."""
    return _RULES.get(type(node), _unknown)(m, scope, node)


def test(m: Machine, scope: Scope, node: ast.expr) -> Truth:
    """An expression's truth."""
    if type(node) is ast.BoolOp:
        parts = [partial(test, m, scope, each) for each in node.values]
        return operators.truth(m, _short_circuit(m, node, parts))
    return operators.truth(m, evaluate(m, scope, node))


def _unknown(m: Machine, scope: Scope, node: ast.expr) -> Value:
    m.where = node
    raise Declined("this kind of expression is not lifted")


def _binary(m: Machine, scope: Scope, node: ast.BinOp) -> Value:
    left, right = evaluate(m, scope, node.left), evaluate(m, scope, node.right)
    m.where = node
    return operators.binary(m, OPERATORS[type(node.op)], left, right)


def _unary(m: Machine, scope: Scope, node: ast.UnaryOp) -> Value:
    if type(node.op) is ast.Not:
        return arithmetic.negate(test(m, scope, node.operand))
    operand = evaluate(m, scope, node.operand)
    m.where = node
    return operators.unary(m, OPERATORS[type(node.op)], operand)


def _short_circuit(m: Machine, node: ast.AST, parts: Sequence[Callable[[], Value]]) -> Value:
    """`or` if the node is one, otherwise `and`."""
    if len(parts) == 1:
        return parts[0]()
    stops_on = isinstance(getattr(node, "op", None), ast.Or)

    def decide(first: Value) -> Value:
        settled = stops_on if kind_of(first) is bool else first
        go_on = partial(_short_circuit, m, node, parts[1:])
        sides = (lambda: settled, go_on) if stops_on else (go_on, lambda: settled)
        result = m.branch(operators.truth(m, first), *sides)
        return library_numbers.still_doubtful(m, result, first)

    return m.split(parts[0](), decide)


def _boolean(m: Machine, scope: Scope, node: ast.BoolOp) -> Value:
    return _short_circuit(m, node, [partial(evaluate, m, scope, each) for each in node.values])


def _compare(m: Machine, scope: Scope, node: ast.Compare) -> Value:
    operands = {0: evaluate(m, scope, node.left)}

    def link(at: int) -> Value:
        a, op = operands[at], type(node.ops[at])
        b = operands[at + 1] = evaluate(m, scope, node.comparators[at])
        m.where = node
        if op in OPERATORS:
            return operators.binary(m, OPERATORS[op], a, b)
        asks_identity = op in (ast.Is, ast.IsNot)
        found = operators.identical(m, a, b) if asks_identity else indexing.contains(m, b, a)
        return found if op in (ast.Is, ast.In) else arithmetic.negate(found)

    if len(node.ops) == 1:
        return link(0)
    return _short_circuit(m, node, [partial(link, at) for at in range(len(node.ops))])


def _conditional(m: Machine, scope: Scope, node: ast.IfExp) -> Value:
    yes, no = (partial(evaluate, m, scope, side) for side in (node.body, node.orelse))
    return m.branch(test(m, scope, node.test), yes, no)


def _spread(m: Machine, scope: Scope, nodes: Sequence[ast.expr]) -> Value:
    """The values of a display or of positional arguments: a tuple, or a choice of them."""
    result: Value = ()
    for node in nodes:
        if type(node) is ast.Starred:
            more = sequences.elements(m, evaluate(m, scope, node.value))
        else:
            more = (evaluate(m, scope, node),)
        plain = type(result) is tuple and type(more) is tuple
        result = result + more if plain else operators.binary(m, "add", result, more)
    return result


def _await(m: Machine, scope: Scope, node: ast.Await) -> Value:
    if not isinstance(node.value, ast.Call):
        raise Declined("awaits something other than a call")
    return _call(m, scope, node.value, is_awaited=True)


def _call(m: Machine, scope: Scope, node: ast.Call, is_awaited: bool = False) -> Value:
    function = evaluate(m, scope, node.func)
    # Python spreads a lone `*args` only after the keywords.
    lone = node.args[0] if len(node.args) == 1 and type(node.args[0]) is ast.Starred else None
    args = evaluate(m, scope, lone.value) if lone else _spread(m, scope, node.args)
    kwargs: dict[str, Value] = {}
    for keyword in node.keywords:
        value = evaluate(m, scope, keyword.value)
        more = {keyword.arg: value} if keyword.arg else mappings.fixed_entries(m, value)
        if kwargs.keys() & more.keys():
            raise Declined("repeats a keyword")
        if any(type(name) is not str for name in more):
            raise Declined("passes a keyword that is not a string")
        kwargs.update(more)
    m.where = node
    if lone:
        args = sequences.elements(m, args)
    if function is super and not node.args:
        if scope.first is None:
            raise Declined("`super()` outside a method's own body")
        args = tuple(names.load(m, scope, name) for name in ("__class__", scope.first))
    call = m.awaited if is_awaited else m.call
    return m.split(args, lambda each: call(function, *each, **kwargs))


def _attribute(m: Machine, scope: Scope, node: ast.Attribute) -> Value:
    owner = evaluate(m, scope, node.value)
    m.where = node
    return attributes.attribute(m, owner, node.attr)


def _subscript(m: Machine, scope: Scope, node: ast.Subscript) -> Value:
    owner, key = evaluate(m, scope, node.value), evaluate(m, scope, node.slice)
    m.where = node
    return indexing.subscript(m, owner, key)


def _slice(m: Machine, scope: Scope, node: ast.Slice) -> Value:
    parts = node.lower, node.upper, node.step
    return slice(*(part and evaluate(m, scope, part) for part in parts))


def _dict(m: Machine, scope: Scope, node: ast.Dict) -> Value:
    result = m.new(dict, {})
    for key, value in zip(node.keys, node.values, strict=True):
        if key is None:
            more = m.split(evaluate(m, scope, value), partial(mappings.entries, m))
            m.split(more, partial(mappings.update, m, result))
        else:
            mappings.store(m, result, evaluate(m, scope, key), evaluate(m, scope, value))
    return result


def _name(m: Machine, scope: Scope, node: ast.Name) -> Value:
    m.where = node
    return names.load(m, scope, node.id)


def _named(m: Machine, scope: Scope, node: ast.NamedExpr) -> Value:
    value = evaluate(m, scope, node.value)
    targets.assign(m, scope, node.target, value)
    return value


def closure(m: Machine, scope: Scope, node: Definition) -> Closure:
    """The function that a `def` or a `lambda` makes."""
    a = node.args
    defaults = tuple(evaluate(m, scope, each) for each in a.defaults)
    pairs = zip(a.kwonlyargs, a.kw_defaults, strict=True)
    return Closure(node, scope, defaults, {k.arg: evaluate(m, scope, v) for k, v in pairs if v})


def _comprehension(m: Machine, outer: Scope, node: _Comprehension) -> Value:
    m.trail.enter(node)
    start = sequences.iterator if isinstance(node, ast.GeneratorExp) else sequences.iterable
    source = start(m, evaluate(m, outer, node.generators[0].iter))
    bound = [n for each in node.generators for n in ast.walk(each.target)]
    own = {n.id: m.cell() for n in bound if type(n) is ast.Name and type(n.ctx) is ast.Store}
    scope = Scope(outer.function, outer.cells | own)
    parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]

    def run(emit: Consumer, depth: int = 0) -> None:
        if depth == len(node.generators):
            values = tuple(evaluate(m, scope, part) for part in parts)
            emit(values if len(values) == 2 else values[0])
            return
        clause = node.generators[depth]

        def sift(at: int) -> None:
            if at == len(clause.ifs):
                return run(emit, depth + 1)
            m.branch(test(m, scope, clause.ifs[at]), lambda: sift(at + 1), lambda: None)
            return None

        def visit(value: Value) -> None:
            targets.assign(m, scope, clause.target, value)
            sift(0)

        sequences.each(m, evaluate(m, scope, clause.iter) if depth else source, visit)

    stream = m.stream(run=run)
    kind = {ast.ListComp: list, ast.DictComp: dict, ast.SetComp: set}.get(type(node))
    return m.call(kind, stream) if kind else stream


def _formatted(m: Machine, scope: Scope, node: ast.FormattedValue) -> Value:
    value = evaluate(m, scope, node.value)
    spec = evaluate(m, scope, node.format_spec) if node.format_spec else ""
    m.where = node
    if node.conversion != -1:
        value = m.call({"s": str, "r": repr, "a": ascii}[chr(node.conversion)], value)
    return m.call(format, value, spec)


def _joined(m: Machine, scope: Scope, node: ast.JoinedStr) -> Value:
    return strings.joined(m, [evaluate(m, scope, each) for each in node.values])


def _yield(m: Machine, scope: Scope, node: ast.Yield) -> None:
    assert scope.emit
    scope.emit(node.value and evaluate(m, scope, node.value))


def _yield_from(m: Machine, scope: Scope, node: ast.YieldFrom) -> Value:
    assert scope.emit
    sequences.each(m, evaluate(m, scope, node.value), scope.emit)
    return Unknown("what a generator returns")


_RULES: dict[type, Callable[[Machine, Scope, Any], Value]] = {
    ast.Constant: lambda m, scope, node: node.value,
    ast.Name: _name,
    ast.BinOp: _binary,
    ast.UnaryOp: _unary,
    ast.BoolOp: _boolean,
    ast.Compare: _compare,
    ast.IfExp: _conditional,
    ast.Call: _call,
    ast.Await: _await,
    ast.Attribute: _attribute,
    ast.Subscript: _subscript,
    ast.Slice: _slice,
    ast.Tuple: lambda m, scope, node: _spread(m, scope, node.elts),
    ast.List: lambda m, scope, node: m.new(list, _spread(m, scope, node.elts)),
    ast.Set: lambda m, scope, node: m.call(set, _spread(m, scope, node.elts)),
    ast.Dict: _dict,
    ast.NamedExpr: _named,
    ast.Lambda: closure,
    **dict.fromkeys([ast.ListComp, ast.GeneratorExp, ast.DictComp, ast.SetComp], _comprehension),
    ast.FormattedValue: _formatted,
    ast.JoinedStr: _joined,
    ast.Yield: _yield,
    ast.YieldFrom: _yield_from,
}
