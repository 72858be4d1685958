"""What a function's source shows without running it: effects, arithmetic and kinds of input."""

from __future__ import annotations

import ast
import builtins
import inspect
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from types import FunctionType, ModuleType
from typing import Any, Literal, cast, get_args

from mathema.origins import is_project_file

from .stored import innermost, source_of

Use = Literal["count", "vector", "matrix", "function"]  # the most telling last
MAX_REACHED, PASSED_DEPTH = 200, 3
_OF_VECTORS = {"shape", "ndim", "size", "sum", "mean", "std", "cumsum", "cumprod", "copy"}
_EFFECTFUL = re.compile(
    r"(_?io\.open|os|posix|nt|pathlib|shutil|tempfile|time|_?random|secrets|uuid|_?socket|urllib"
    r"|subprocess|sqlite3|logging|numpy\.random|sys\.(argv|std\w+|exit)"
    r"|builtins\.(print|open|input|eval|exec|globals)|datetime\..*\.(now|utcnow|today))(\.|$)"
)
_NUMERIC = re.compile(r"(c?math|numpy|scipy|statistics|builtins\.(abs|round|sum|pow|divmod))(\.|$)")
_CHANGERS = {name for cls in (list, dict, set) for name in vars(cls) if name[0] != "_"}
_CHANGERS -= {*dir(tuple), *dir(frozenset), "get", "items", "keys", "values", "fromkeys"}
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.MatMult)
_TAKE_VECTORS = {"len", "sum", "sorted", "zip", "enumerate", "list", "tuple", "iter", "reversed"}


@dataclass
class Traits:
    """`effect` is the first side effect seen, with its place."""

    effect: str = ""
    changes_argument: str = ""  # this is an effect only of the function itself, not of its callers
    computes: bool = False
    uses: dict[str, Use] = field(default_factory=dict)  # by name, the most telling
    passes: list[tuple[str, FunctionType, int | str]] = field(
        default_factory=list
    )  # a name, to whom, as what
    callees: list[FunctionType] = field(default_factory=list)


def traits_of(function: Any) -> Traits:
    """A function's traits, with the effects and arithmetic of what it calls in its own package."""
    inner = innermost(getattr(function, "__func__", function))
    if not isinstance(inner, FunctionType):
        return Traits()
    own, reached = _own(inner), [inner]
    for each in reached:
        if len(reached) < MAX_REACHED:
            reached += [callee for callee in _own(each).callees if callee not in reached]
    effect = next(filter(None, (_own(each).effect for each in reached)), own.changes_argument)
    computes = any(_own(each).computes for each in reached)
    return Traits(effect, own.changes_argument, computes, _uses(inner, PASSED_DEPTH))


@cache
def _uses(function: FunctionType, depth: int) -> dict[str, Use]:
    """How a function uses each name, itself or in the functions that it hands it to."""
    found = list(_own(function).uses.items())
    for name, callee, slot in _own(function).passes if depth else ():
        declared = callee.__code__.co_varnames[: callee.__code__.co_argcount]
        theirs = dict(enumerate(declared)).get(slot, "") if isinstance(slot, int) else slot
        if callee in _own(function).callees and (use := _uses(callee, depth - 1).get(theirs)):
            found.append((name, use))
    return _most_telling(found)


def _most_telling(uses: Iterable[tuple[str, Use]]) -> dict[str, Use]:
    return dict(sorted(uses, key=lambda pair: get_args(Use).index(pair[1])))


@cache
def _own(function: FunctionType) -> Traits:
    traits = Traits()
    for definition in source_of(function)[:1]:
        body = definition.node.body
        nodes = [n for top in (body if isinstance(body, list) else [body]) for n in ast.walk(top)]
        _read_names(function, nodes, traits)
        _read_changes(function, nodes, traits)
        traits.computes |= any(map(_is_arithmetic, nodes))
        traits.uses = _most_telling(use for node in nodes for use in _used_by(node))
        traits.passes = [each for node in nodes for each in _passed_by(function, node)]
    return traits


def _at(function: FunctionType, node: Any, what: str) -> str:
    name = re.split(r"[\\/]", function.__code__.co_filename)[-1]
    return f"{name}:{node.lineno} {what}"


def local_names(function: FunctionType, nodes: list[ast.AST]) -> set[str]:
    """The names that a function, or a scope inside it, binds."""
    code = function.__code__
    bound = {n.id for n in nodes if isinstance(n, ast.Name) and not isinstance(n.ctx, ast.Load)}
    bound |= {n.arg for n in nodes if isinstance(n, ast.arg)}
    return {*code.co_varnames, *code.co_cellvars, *bound}


def _read_names(function: FunctionType, nodes: list[ast.AST], traits: Traits) -> None:
    package, own = str(function.__module__).partition(".")[0], local_names(function, nodes)
    for node in nodes:
        first, *rest = chain_of(node) or [""]
        if not first or first in own:
            continue
        value = function.__globals__.get(first, vars(builtins).get(first))
        name = name_of(value)
        while rest and isinstance(value, ModuleType):
            name, value = f"{value.__name__}.{rest[0]}", vars(value).get(rest.pop(0))
        name = ".".join([name, *rest])
        if isinstance(value, FunctionType):
            is_near = str(value.__module__).partition(".")[0] == package
            if is_near or is_project_file(value.__code__.co_filename):
                traits.callees += filter(inspect.isfunction, [inspect.unwrap(value)])
                continue
        if not isinstance(value, ModuleType) and _EFFECTFUL.match(name):
            shown = name.removeprefix("builtins.")
            traits.effect = traits.effect or _at(function, node, f"uses `{shown}`")
        traits.computes |= bool(_NUMERIC.match(name))


def name_of(value: Any) -> str:
    """The dotted name of a module or a callable; of its class, for anything else."""
    if isinstance(value, ModuleType):
        return value.__name__
    if not (inspect.isroutine(value) or isinstance(value, type) or type(value).__name__ == "ufunc"):
        return f"{type(value).__module__}.{type(value).__name__}"
    home = getattr(value, "__module__", None) or type(getattr(value, "__self__", 0)).__module__
    return f"{home}.{getattr(value, '__name__', '')}"


def chain_of(node: ast.AST) -> list[str]:
    """The parts of `a.b.c`; nothing for any other expression."""
    if isinstance(node, ast.Attribute):
        head = chain_of(node.value)
        return head and [*head, node.attr]
    return [node.id] if isinstance(node, ast.Name) else []


def _read_changes(function: FunctionType, nodes: list[ast.AST], traits: Traits) -> None:
    code, own = function.__code__, local_names(function, nodes)
    stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    passed = set(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]) - stored
    for node in nodes:
        changed = _changed_by(node)
        if isinstance(node, ast.Global | ast.Nonlocal):
            outer = (n for n in node.names if isinstance(node, ast.Global) or n in code.co_freevars)
            changed, own = next((name for name in outer if name in stored), ""), own - {*node.names}
        is_module = isinstance(function.__globals__.get(changed), ModuleType)
        if changed in passed and not traits.changes_argument:
            traits.changes_argument = _at(function, node, f"changes its argument `{changed}`")
        elif changed and changed not in own and not (is_module and isinstance(node, ast.Call)):
            traits.effect = traits.effect or _at(function, node, f"changes `{changed}`")


def _changed_by(node: ast.AST) -> str:
    """The name at the root of what a node assigns into, or calls a changing method of."""
    if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in _CHANGERS:
        node = node.func
    elif not isinstance(node, ast.Attribute | ast.Subscript) or isinstance(node.ctx, ast.Load):
        return ""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _is_arithmetic(node: ast.AST) -> bool:
    if isinstance(node, ast.Compare):
        return isinstance(node.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE)
    if not isinstance(node, ast.BinOp | ast.AugAssign) or not isinstance(node.op, _ARITHMETIC):
        return False
    texts = (
        isinstance(each, ast.JoinedStr | ast.List) or isinstance(getattr(each, "value", 0), str)
        for each in ast.iter_child_nodes(node)
    )
    return not any(texts)


def _used_by(node: ast.AST) -> Iterator[tuple[str, Use]]:
    parts: list[tuple[Any, Use]] = []
    match node:
        case ast.Subscript(value=ast.Subscript(value=whole)):
            parts = [(whole, "matrix"), (node.slice, "count")]
        case ast.Subscript():
            parts = [(node.value, "vector"), (node.slice, "count")]
        case ast.For(iter=whole) | ast.comprehension(iter=whole):
            parts = [(whole, "vector")]
        case ast.Assign(targets=[ast.Tuple()]):
            parts = [(node.value, "vector")]
        case ast.Attribute(attr=name) if name in _OF_VECTORS:
            parts = [(node.value, "vector")]
        case ast.Call(func=ast.Name(id="range")):
            sums = (each for each in node.args if isinstance(each, ast.BinOp))
            parts = [(each, "count") for each in (*node.args, *(each.left for each in sums))]
        case ast.Call(func=ast.Name(id=name)):
            parts = [(node.func, "function")]
            parts += [(each, "vector") for each in node.args if name in _TAKE_VECTORS]
    return ((part.id, use) for part, use in parts if isinstance(part, ast.Name))


def _passed_by(
    function: FunctionType, node: ast.AST
) -> Iterator[tuple[str, FunctionType, int | str]]:
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        callee = function.__globals__.get(node.func.id)
        slots: list[Any] = [
            *enumerate(node.args),
            *((each.arg, each.value) for each in node.keywords),
        ]
        for slot, value in slots if isinstance(callee, FunctionType) else ():
            if isinstance(value, ast.Name) and slot is not None:
                yield value.id, cast("FunctionType", callee), slot
