"""Read and write variables, and recover the formulas behind module constants."""

from __future__ import annotations

import ast
import gc
import math
import sys
from collections import OrderedDict, defaultdict
from importlib.util import resolve_name
from types import FunctionType, MappingProxyType, ModuleType
from typing import Any

from mathema import ir
from mathema.ir import Declined, Node, Value

from . import imitations
from .budgets import MAX_FORMULAS
from .machine import Machine
from .source import File, file_named
from .values import UNBOUND, Choice, Ref, Scope, is_key

READS_STATE = "is read as it stands, though other code can change it."
_FAMOUS = {math.pi: ir.PI, math.e: ir.apply("exp", 1), math.tau: ir.apply("mul", 2, ir.PI)}


class _Module(Scope):
    """The scope of a module-level assignment. Its names may be missing from a pickled function."""


def load(m: Machine, scope: Scope, name: str) -> Value:
    """A variable's value."""
    cell = scope.cells.get(name)
    if cell is None:
        return _outside(m, scope, name)
    value = m.heap[cell]
    if type(value) is Choice and any(each is UNBOUND for _, each in value.options):
        return m.split(value, lambda one: _bound(m, scope, name, one))
    return _bound(m, scope, name, value) if value is UNBOUND else value


def _bound(m: Machine, scope: Scope, name: str, value: Value) -> Value:
    if value is UNBOUND:
        # For a variable of an outer scope, the exception depends on the version of Python.
        error = UnboundLocalError if name in scope.own else ir.Unlifted
        m.fail(error, f"reads `{name}` before it is set")
    return value


def store(m: Machine, scope: Scope, name: str, value: Value) -> None:
    """Set a variable of this call."""
    if name not in scope.cells:
        raise Declined(f"changes `{name}`, which outlives the call")
    m.heap[scope.cells[name]] = value


def _outside(m: Machine, scope: Scope, name: str) -> Value:
    function, file = scope.function, m.where.file
    free = function.__code__.co_freevars
    if name in free:
        try:
            live = (function.__closure__ or ())[free.index(name)].cell_contents
        except ValueError:
            raise Declined(f"`{name}` is not set") from None
        if (ast.Nonlocal, name) in file.rebound or _is_state(live, name, file):
            raise Declined(f"reads `{name}`, which other calls may change")
        if m.remembers and name in file.rebound_locals:
            raise stale(name)
        return outer(live)
    if name in function.__globals__:
        if m.remembers and file.last_changes.get(name, 0) > m.where.lineno:
            raise stale(name)
        return module_value(m, function.__globals__, name, file)
    if isinstance(scope, _Module) and name in file.bindings:
        return _from_source(m, function.__globals__, name, file)
    built_ins: dict[str, Value] = getattr(function, "__builtins__")  # noqa: B009  (older stubs lack it)
    if name not in built_ins:
        raise Declined(f"`{name}` is not defined")
    return built_ins[name]


def stale(name: str) -> Declined:
    """The reason not to read something that changes, in code that may remember an earlier value."""
    return Declined(f"a cache or compiled code may hold an earlier value of `{name}`")


def _is_state(live: Value, name: str, file: File) -> bool:
    return not isinstance(live, int | float | str | ModuleType) and name in file.mutated


def outer(value: Value) -> Value:
    """A value from outside the call. A float that is exactly pi, e or tau stands for that."""
    if type(value) in (OrderedDict, defaultdict, MappingProxyType):
        return _as_table(value)
    return _FAMOUS.get(value, value) if type(value) is float else value


def _as_table(mapping: Any) -> Value:
    inner = gc.get_referents(mapping)[0] if type(mapping) is MappingProxyType else mapping
    is_usual = type(inner) in (dict, defaultdict) or (
        type(inner) is OrderedDict and not vars(inner)
    )
    if not is_usual or not all(map(is_key, dict.keys(inner))):
        return mapping
    kind = imitations.FilledTable if type(inner) is defaultdict else imitations.Table
    return ir.Instance(kind, {"_held": dict(inner.items())})


def module_value(m: Machine, namespace: dict[str, Any], name: str, file: File | None) -> Value:
    """A global, as the formula that it was computed from if that gives exactly its live value."""
    live = namespace[name]
    if file is None and not callable(live) and isinstance(namespace.get("__file__"), str):
        path = namespace["__file__"]
        if path not in m.memo:
            m.memo[path] = file_named(path, namespace) if path.endswith(".py") else None
        file = m.memo[path]
    if file and ((ast.Global, name) in file.rebound or _is_state(live, name, file)):
        if m.remembers:
            raise stale(name)
        # No path that is lifted can write it, so it stays as it is for as long as a claim is read.
        m.trust(f"The global `{name}` {READS_STATE}")
        return outer(live)
    if file is None or not _has_floats(live):
        return outer(live)
    key = id(namespace), name
    if key not in m.memo:
        m.memo[key] = outer(live)  # also what a formula that names itself reads
        trial = type(m)(m.context)
        trial.memo = m.memo
        ends = trial.attempt(lambda: _from_source(trial, namespace, name, file))
        if ends and not trial.failures:
            m.memo[key] = _explained(live, ends[0].value, trial)
    return m.memo[key]


def _has_floats(live: Value) -> bool:
    if type(live) in (tuple, list, dict) and len(live) <= MAX_FORMULAS:
        return any(type(x) is float for x in (live.values() if type(live) is dict else live))
    return type(live) is float and math.isfinite(live)


def _from_source(m: Machine, namespace: dict[str, Any], name: str, file: File) -> Value:
    binding = file.bindings.get(name) or file.bindings.get("*")
    m.tick()
    if isinstance(binding, ast.Import | ast.ImportFrom):
        alias = next(a for a in binding.names if (a.asname or a.name) in (name, "*"))
        module = imported(binding, alias, namespace.get("__package__"))
        if isinstance(binding, ast.Import):
            return module
        original = name if alias.name == "*" else alias.name
        if original in vars(module):
            return module_value(m, vars(module), original, None)
    if not isinstance(binding, ast.expr) or binding in m.calls:
        raise Declined(f"`{name}` has no formula")
    file.adopt(binding)
    m.calls.append(binding)
    try:
        return m.evaluate(_Module(FunctionType(_EMPTY, namespace)), binding)
    finally:
        m.calls.pop()


_EMPTY = (lambda: None).__code__


def _explained(live: Value, formula: Value, trial: Machine) -> Value:
    """The live value, with each float replaced by its formula where the two agree."""
    if type(formula) is Ref:
        formula = trial.heap[formula]
    if type(live) is float and type(formula) is Node and not formula.free:
        (value,) = ir.float_evaluator([formula])({})
        if type(value) is float and value == live:
            return formula
    if type(live) is dict and type(formula) is dict:
        return {key: _explained(each, formula.get(key), trial) for key, each in live.items()}
    if type(live) in (tuple, list) and type(formula) in (tuple, list) and len(live) == len(formula):
        return type(live)(_explained(a, b, trial) for a, b in zip(live, formula, strict=True))
    return live if type(formula) is float else outer(live)


def imported(node: ast.Import | ast.ImportFrom, alias: ast.alias, package: str | None) -> Any:
    """The module that an import reads. It must be loaded already, since importing runs code."""
    if isinstance(node, ast.Import):
        name = alias.name if alias.asname else alias.name.partition(".")[0]
    else:
        name = "." * node.level + (node.module or "")
        name = resolve_name(name, package) if package else name
    if name not in sys.modules or (isinstance(node, ast.Import) and alias.name not in sys.modules):
        raise Declined(f"imports `{name}`, which is not loaded yet")
    return sys.modules[name]
