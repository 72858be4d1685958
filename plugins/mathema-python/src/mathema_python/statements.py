"""Run statements."""

from __future__ import annotations

import ast
import operator
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from mathema.ir import Declined, Value
from mathema.libraries import Foreign

from . import attributes, expressions, hints, loops, names, operators, patterns, sequences, targets
from .classes import descends, is_class
from .host import host_of
from .machine import Exit, Handler, Machine
from .source import own_nodes, span_of
from .values import UNBOUND, Manager, Raised, Scope, Unknown, alternatives


def run(m: Machine, scope: Scope, block: Sequence[ast.stmt]) -> None:
    """Run a block."""
    for node in block:
        m.tick()
        m.where = node
        scope.followed.add(node)
        _RULES.get(type(node), _unknown)(m, scope, node)


def _unknown(m: Machine, scope: Scope, node: ast.stmt) -> None:
    raise Declined("this kind of statement is not lifted")


def _assign(m: Machine, scope: Scope, node: ast.Assign | ast.AnnAssign) -> None:
    places = node.targets if isinstance(node, ast.Assign) else [node.target]
    if node.value:
        value = expressions.evaluate(m, scope, node.value)
        for target in places:
            targets.assign(m, scope, target, value)
    elif type(places[0]) is not ast.Name:  # Python evaluates such a target, to no purpose
        _unknown(m, scope, node)


def _augment(m: Machine, scope: Scope, node: ast.AugAssign) -> None:
    target = node.target
    if type(target) is ast.Name:
        old, write = names.load(m, scope, target.id), None
    else:
        read, write = targets.place(m, scope, target)
        old = read()
    operand = expressions.evaluate(m, scope, node.value)
    m.where = node
    value = operators.in_place(m, expressions.OPERATORS[type(node.op)], old, operand)
    if write:
        write(value)
    else:
        targets.assign(m, scope, target, value)


def _delete(m: Machine, scope: Scope, node: ast.Delete) -> None:
    for target in node.targets:
        if isinstance(target, ast.Name):
            names.load(m, scope, target.id)
            names.store(m, scope, target.id, UNBOUND)
        elif isinstance(target, ast.Subscript):
            owner, key = (expressions.evaluate(m, scope, n) for n in (target.value, target.slice))
            m.call(operator.delitem, owner, key)
        else:
            _unknown(m, scope, node)


def _if(m: Machine, scope: Scope, node: ast.If) -> None:
    condition = expressions.test(m, scope, node.test)
    if type(condition) is bool:
        run(m, scope, node.body if condition else node.orelse)
    else:
        m.branch(condition, lambda: run(m, scope, node.body), lambda: run(m, scope, node.orelse))


def _loop(m: Machine, scope: Scope, node: ast.For | ast.While) -> None:
    if "continues" not in vars(node):
        vars(node)["continues"] = any(type(n) is ast.Continue for n in own_nodes(node.body))
    body: Callable[[], Value] = partial(run, m, scope, node.body)
    if vars(node)["continues"]:
        body = partial(m.catch, (scope, ast.Continue), body)

    def visit(value: Value) -> None:
        targets.assign(m, scope, node.target, value)  # type: ignore[union-attr]
        body()

    def repeat() -> Value:
        if isinstance(node, ast.While):
            test = partial(expressions.test, m, scope, node.test)
            loops.while_loop(m, test, body, endless=type(node.test) is ast.Constant)
        else:
            source = expressions.evaluate(m, scope, node.iter)
            m.where = node
            sequences.each(m, source, visit)
        return bool(node.orelse)

    finished = m.catch((scope, ast.Break), repeat)
    m.branch(finished, lambda: run(m, scope, node.orelse), lambda: None)


def _return(m: Machine, scope: Scope, node: ast.Return) -> None:
    m.leave((scope, ast.Return), node.value and expressions.evaluate(m, scope, node.value))


def _raise(m: Machine, scope: Scope, node: ast.Raise) -> None:
    if node.exc is None:
        if scope.handling is None:
            raise Declined("a bare `raise` outside a handler")
        m.split(scope.handling, m.throw)
        return
    error = expressions.evaluate(m, scope, node.exc)
    cause = node.cause and expressions.evaluate(m, scope, node.cause)
    if not all(each is None or type(each) is Raised for _, each in alternatives(cause)):
        raise Declined("the cause of this exception was not made here")

    def throw(one: Value) -> None:
        one = m.call(one) if is_class(one) else one
        if not isinstance(one, Raised):
            raise Declined("what is raised here was not made here")
        is_meant, note = one.is_meant or one.span is None, f"raises {one.kind.__name__}"
        m.throw(replace(one, span=span_of(node), note=note, is_meant=is_meant))

    m.split(error, throw)


def _assert(m: Machine, scope: Scope, node: ast.Assert) -> None:
    def fail() -> None:
        if node.msg:
            expressions.evaluate(m, scope, node.msg)
        m.where = node
        m.throw(Raised(AssertionError, span_of(node), "fails its assertion", is_meant=True))

    if not sys.flags.optimize:
        m.branch(expressions.test(m, scope, node.test), lambda: None, fail)


def _try(m: Machine, scope: Scope, node: ast.Try) -> None:
    if not node.finalbody:
        return _try_except(m, scope, node)
    if scope.emit:
        raise Declined("`finally` in a generator")
    path, waiting, everything = m.path, len(m.exits), Handler((BaseException,))
    with m.handling((*m.handlers, everything)):
        ends = m.attempt(lambda: _try_except(m, scope, node))
    leaving, m.exits[waiting:] = m.exits[waiting:], []

    def finish(state: Exit) -> None:
        m.path, m.heap = state.path, state.heap
        outer = scope.handling
        scope.handling = state.value if state.target is everything else outer
        try:
            run(m, scope, node.finalbody)
        finally:
            scope.handling = outer
        if state.target is everything:
            m.throw(state.value)
        if state.target is not None:
            m.leave(state.target, state.value)

    finished = [end for state in leaving + ends for end in m.attempt(partial(finish, state))]
    m.resume(finished, path, waiting)
    return None


def _try_except(m: Machine, scope: Scope, node: ast.Try) -> None:
    clauses = [(Handler(_caught(m, scope, clause)), clause) for clause in node.handlers]
    if scope.emit and any(issubclass(GeneratorExit, handler.catches) for handler, _ in clauses):
        raise Declined("a generator catches its own closing")
    path, waiting = m.path, len(m.exits)
    with m.handling((*m.handlers, *(handler for handler, _ in reversed(clauses)))):
        ends = m.attempt(lambda: run(m, scope, node.body))
    caught = [(m.take(handler, waiting), clause) for handler, clause in clauses]
    if ends:
        ends = m.attempt(lambda: run(m, scope, node.orelse))
    for states, clause in caught:
        ends = m.attempt(partial(_handle, m, scope, clause, states)) + ends
    m.resume(ends, path, waiting)


def _caught(m: Machine, scope: Scope, clause: ast.ExceptHandler) -> tuple[type, ...]:
    # Python evaluates this only after the body, which may have changed what it reads.
    with m.reading() as read, m.out_of_order():
        named = expressions.evaluate(m, scope, clause.type) if clause.type else BaseException
    classes = named if type(named) is tuple else (named,)
    if read or not all(is_class(c) and descends(c, BaseException) for c in classes):
        raise Declined("what this handler catches is not a fixed class")
    return classes


def _handle(m: Machine, scope: Scope, clause: ast.ExceptHandler, states: list[Exit]) -> None:
    outer, scope.handling, waiting = scope.handling, m.resume(states), len(m.exits)
    try:
        if clause.name:
            names.store(m, scope, clause.name, scope.handling)
        run(m, scope, clause.body)
        if clause.name:
            names.store(m, scope, clause.name, UNBOUND)
    finally:
        scope.handling = outer
        if clause.name and clause.name in scope.cells:
            for state in m.exits[waiting:]:
                state.heap[scope.cells[clause.name]] = UNBOUND


def _with(m: Machine, scope: Scope, node: ast.With, at: int = 0) -> None:
    if at == len(node.items):
        return run(m, scope, node.body)
    manager = expressions.evaluate(m, scope, node.items[at].context_expr)
    target = node.items[at].optional_vars
    m.where = node
    known = m.memo.get(manager) if type(manager) is Unknown else None
    if type(known) is Manager and target is None and not scope.emit:
        return known.within(lambda: _with(m, scope, node, at + 1))
    if not isinstance(manager, Foreign) or scope.emit or not isinstance(target, ast.Name | None):
        return _unknown(m, scope, node)
    if target is None:
        return manager.within(host_of(m), lambda: _with(m, scope, node, at + 1))

    def body(bound: Value) -> None:
        names.store(m, scope, target.id, bound)
        _with(m, scope, node, at + 1)

    return manager.entered(host_of(m), body)


def _define(m: Machine, scope: Scope, node: ast.FunctionDef) -> None:
    if getattr(node, "type_params", None):
        raise Declined("a nested function with type parameters")
    decorators = [expressions.evaluate(m, scope, each) for each in node.decorator_list]
    function = expressions.closure(m, scope, node)
    hints.check(m, scope, node)
    for decorator in reversed(decorators):
        function = m.call(decorator, function)
    names.store(m, scope, node.name, function)


def _import(m: Machine, scope: Scope, node: ast.Import | ast.ImportFrom) -> None:
    for alias in node.names:
        value = names.imported(node, alias, scope.function.__globals__.get("__package__"))
        if isinstance(node, ast.ImportFrom):
            value = attributes.attribute(m, value, alias.name)
        names.store(m, scope, alias.asname or alias.name.partition(".")[0], value)


_RULES: dict[type, Callable[[Machine, Scope, Any], object]] = {
    ast.Expr: lambda m, scope, node: expressions.evaluate(m, scope, node.value),
    **dict.fromkeys([ast.Assign, ast.AnnAssign], _assign),
    ast.AugAssign: _augment,
    ast.Delete: _delete,
    ast.If: _if,
    **dict.fromkeys([ast.For, ast.While], _loop),
    **dict.fromkeys([ast.Break, ast.Continue], lambda m, s, node: m.leave((s, type(node)), False)),
    ast.Return: _return,
    ast.Raise: _raise,
    ast.Assert: _assert,
    ast.Try: _try,
    ast.With: _with,
    ast.Match: lambda m, scope, node: patterns.run_match(m, scope, node, partial(run, m, scope)),
    ast.FunctionDef: _define,
    **dict.fromkeys([ast.Import, ast.ImportFrom], _import),
    **dict.fromkeys([ast.Pass, ast.Global, ast.Nonlocal], lambda m, scope, node: None),
}
