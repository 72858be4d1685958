"""Cancel what two versions share and no formula describes, such as the work of pandas.

A function is split into arithmetic on plain numbers, and the other statements. If two versions have
the same other statements in the same order, and hand each the same numbers, those do the same in
both, whatever that is. So each such statement is replaced by

    if stop == 3:
        return ("stop", 3, the numbers that it is handed)

for a new parameter `stop`, and a number that it makes becomes a new parameter too. If the two
functions that are left are equal for all inputs, so are the versions.
"""

from __future__ import annotations

import ast
import builtins
import linecache
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from types import FunctionType, ModuleType
from typing import Any

from mathema.ir import Declined
from mathema.origins import is_project_file, is_project_module
from mathema.registry import registry
from mathema.run.tasks import Source
from mathema.semantics.parameters import hints
from mathema.signatures import nested_code, signature

from .coverage import has_odd_default

_NUMBERS = (int, float, bool)
_CONVERSIONS = {float: "float", int: "int", len: "int", bool: "bool"}
_PURE = (abs, min, max, round, int, float, bool, pow)
_GIVE_PAIRS = (math.frexp, math.modf)
_UNTRACEABLE = (ast.Global, ast.Nonlocal, ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.Await)
_READS_LOCALS = ("locals", "vars", "eval", "exec", "dir", "super")
_LATER = (ast.Lambda, ast.FunctionDef, ast.ClassDef, ast.GeneratorExp, ast.AsyncFunctionDef)
_SOMETIMES = (*_LATER, ast.IfExp, ast.BoolOp, ast.ListComp, ast.SetComp, ast.DictComp)
_SIMPLE = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Expr, ast.Return, ast.Raise)
_ARITHMETIC = (ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp)
STOP = "stop_"


@dataclass(frozen=True)
class Abstracted:
    """The source of what is left of a function."""

    source: Source

    def load(self) -> tuple[Any, Mapping[str, Mapping[str, Any]]]:
        """The function. Raises `Declined`."""
        return _Splitter(self.source.load()[0]).function(), {}


@dataclass(frozen=True)
class Skeleton:
    """What must be the same in both versions."""

    statements: tuple[str, ...]
    classes: str  # the fingerprint of the arguments' classes, whose methods they may call
    floats: tuple[str, ...]  # the variables that they give, which are taken to be finite


def skeleton_of(source: Source, progress: Any = None) -> Skeleton | None:
    """None if the function cannot be split."""
    function = source.load()[0]
    try:
        splitter = _Splitter(function)
    except Declined:
        return None
    classes = registry().api("records").classes_fingerprint(function)
    return (
        Skeleton(tuple(splitter.statements), classes, tuple(splitter.floats)) if classes else None
    )


class _Splitter:
    def __init__(self, function: Any) -> None:
        found = registry().api("records").source_of(function)
        is_plain = type(function) is FunctionType and not hasattr(function, "__wrapped__")
        if not is_plain or function.__closure__ or len(found) != 1:
            raise Declined("it is not a plain function")
        self._original, self._node = function, found[0].node
        nodes = list(ast.walk(self._node))
        if not isinstance(self._node, ast.FunctionDef) or self._node.decorator_list:
            raise Declined("it is not a plain function")
        if any(isinstance(n, _UNTRACEABLE) or getattr(n, "id", "") in _READS_LOCALS for n in nodes):
            raise Declined("its variables cannot be followed")
        self._locals = {*function.__code__.co_varnames, *function.__code__.co_cellvars}
        file = (
            registry().api("python").file_named(function.__code__.co_filename, function.__globals__)
        )
        if file is None or any((ast.Global, n) in file.rebound for n in _names_in(self._node)):
            raise Declined("it reads a global that one of its statements may assign")
        declared = signature(function).parameters
        self._parameters = {
            name: hint.__name__
            for name, hint in hints(function).items()
            if hint in _NUMBERS and not has_odd_default(declared[name], hint)
        }
        self._stores = Counter(each for node in nodes[1:] for each in _bound_by(node))
        unbound = {name for code in nested_code(function.__code__) for name in code.co_names}
        if any(name in function.__globals__ for name in unbound & self._stores.keys()):
            raise Declined("a name is local in one scope, and may be global in another")
        self._numbers = self._number_variables()
        self._labels = {name: name for name in declared}
        self._made: dict[str, str] = {}  # the new parameters, with their types
        self.statements: list[str] = []
        self.floats: list[str] = []
        self._body = self._block(self._node.body)
        self.statements += self._tests_of_floats()

    def _value_of(self, node: ast.expr) -> Any:
        """What a global name, or a member of `math`, stands for; otherwise None."""
        if isinstance(node, ast.Name) and node.id not in self._locals:
            return self._original.__globals__.get(node.id, getattr(builtins, node.id, None))
        if isinstance(node, ast.Attribute) and self._value_of(node.value) is math:
            return getattr(math, node.attr, None)
        return None

    def _number_variables(self) -> set[str]:
        """The local variables that nothing but arithmetic, or a conversion, ever assigns."""
        arguments = {each.arg for each in ast.walk(self._node.args) if isinstance(each, ast.arg)}
        self._numbers = self._locals - arguments | self._parameters.keys()
        while True:
            plain = Counter(self._parameters.keys())
            for target, value in map(_assignment, _outside_loops(self._node.body)):
                if value and (self._is_number(value) or self._converted_by(value)):
                    plain[target] += 1
            kept = {name for name in self._numbers if plain[name] == self._stores[name]}
            if kept == self._numbers:
                return kept
            self._numbers = kept

    def _converted_by(self, node: ast.expr) -> str:
        called = self._value_of(node.func) if isinstance(node, ast.Call) else None
        return next((kind for each, kind in _CONVERSIONS.items() if each is called), "")

    def _is_number(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Constant):
            return type(node.value) in _NUMBERS
        if isinstance(node, ast.Name | ast.Attribute):
            is_variable = isinstance(node, ast.Name) and node.id in self._numbers
            return is_variable or type(self._value_of(node)) in _NUMBERS
        if isinstance(node, ast.Call):
            called = self._value_of(node.func)
            is_math = getattr(called, "__self__", None) is math and called not in _GIVE_PAIRS
            is_pure = is_math or any(called is each for each in _PURE)
            return is_pure and not node.keywords and all(map(self._is_number, node.args))
        operands = (each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr))
        return isinstance(node, _ARITHMETIC) and all(map(self._is_number, operands))

    def _block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        return [made for each in statements for made in self._statement(each)] or [ast.Pass()]

    def _statement(self, node: ast.stmt) -> list[ast.stmt]:
        target, value = _assignment(node)
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            return []
        if isinstance(node, ast.If):
            before, test = ([], node.test) if self._is_number(node.test) else self._test(node.test)
            return [*before, ast.If(test, self._block(node.body), self._block(node.orelse))]
        if value and target in self._numbers:
            if self._is_number(value):
                return [_parsed(f"{target} = {ast.unparse(value)}")]
            kind = self._converted_by(value)
            self.floats += [target] * (kind == "float")
            return [self._stop_at(ast.Expr(value)), _parsed(f"{target} = {self._new(kind)}")]
        if isinstance(node, ast.Pass) or self._is_plain_exit(node):
            return [node]
        stop = self._stop_at(node)
        ends = isinstance(node, ast.Return | ast.Raise)
        return [stop, _parsed(f"return ({STOP!r}, {-len(self.statements)})")] if ends else [stop]

    def _is_plain_exit(self, node: ast.stmt) -> bool:
        if isinstance(node, ast.Return):
            values = getattr(node.value, "elts", [node.value]) if node.value else []
            return not isinstance(node.value, ast.Set) and all(map(self._is_number, values))
        call = node.exc if isinstance(node, ast.Raise) and not node.cause else None
        is_constant = isinstance(call, ast.Call) and all(
            isinstance(each, ast.Constant) for each in (*call.args, *call.keywords)
        )
        return is_constant and isinstance(self._value_of(call.func), type)  # type: ignore[union-attr]

    def _test(self, test: ast.expr) -> tuple[list[ast.stmt], ast.expr]:
        stop = self._stop_at(ast.Expr(ast.Call(ast.Constant("truth"), [test], [])))
        return [stop], ast.parse(f"{self._new('int')} > 0", mode="eval").body

    def _new(self, kind: str) -> str:
        name = f"made_{len(self.statements)}_"
        self._made[name] = "int" if kind == "bool" else kind
        return f"({name} > 0)" if kind == "bool" else name

    def _stop_at(self, node: ast.stmt) -> ast.stmt:
        """Add a statement to the skeleton. Gives what returns the numbers that it is handed."""
        handed: list[str] = []
        self.statements.append(repr(self._spelt(node, handed, isinstance(node, _SIMPLE), False)))
        at = len(self.statements)
        return _parsed(f"if {STOP} == {at}: return ({STOP!r}, {at}, {', '.join(handed)})")

    def _spelt(self, node: Any, handed: list[str], is_sure: bool, is_later: bool) -> Any:
        """A node as data. `is_sure`: it is certain to be evaluated, and just once."""
        if isinstance(node, list):
            return [self._spelt(each, handed, is_sure, is_later) for each in node]
        if not isinstance(node, ast.AST):
            return repr(node)
        is_read = isinstance(node, ast.expr) and not isinstance(getattr(node, "ctx", 0), ast.Store)
        if is_read and (is_sure or isinstance(node, ast.Name)) and self._is_number(node):  # type: ignore[arg-type]
            if is_later and self._stores[getattr(node, "id", "")] > 1:
                raise Declined("an inner function reads a variable that changes")
            handed.append(ast.unparse(node))
            return "a number"
        if isinstance(node, ast.Name):
            return self._label(node.id), type(node.ctx).__name__
        is_chain = isinstance(node, ast.Compare) and len(node.ops) > 1
        is_sure &= not (is_chain or isinstance(node, _SOMETIMES))
        is_later |= isinstance(node, _LATER)
        if isinstance(node, ast.Import | ast.ImportFrom):
            self._refuse_project_import(node)
        parts = [self._spelt(each, handed, is_sure, is_later) for _, each in ast.iter_fields(node)]
        return type(node).__name__, parts, [self._label(each) for each in _bound_by(node)]

    def _refuse_project_import(self, node: ast.Import | ast.ImportFrom) -> None:
        names = (
            [node.module or ""]
            if isinstance(node, ast.ImportFrom)
            else [a.name for a in node.names]
        )
        if getattr(node, "level", 0) or not all(map(_is_library, names)):
            raise Declined("it imports a module of the project, which may have changed")

    def _label(self, name: str) -> Any:
        """A local by the order of its first use, and a global by all that it stands for."""
        if name in self._locals or name in self._stores:
            return self._labels.setdefault(name, f"local {len(self._labels)}")
        value = self._value_of(ast.Name(name))
        if isinstance(value, ModuleType) and not is_project_module(value):
            return value.__name__
        taken = registry().api("records").value_fingerprint(value)
        if not taken:
            raise Declined(f"`{name}` cannot be compared between the versions")
        return taken

    def _tests_of_floats(self) -> Iterator[str]:
        """Each use of a made float that would tell nan from a number. These too must not change."""
        tainted = set(self.floats)
        nodes = [node for each in self._body for node in ast.walk(each)]
        for _ in self._numbers:
            for target, value in map(_assignment, nodes):
                if value and not tainted.isdisjoint(_names_in(value)):
                    tainted.add(target)
        for node in nodes:
            is_choice = isinstance(node, ast.Call) and self._value_of(node.func) in _PURE[1:]
            test = node.test if isinstance(node, ast.If | ast.IfExp) else node
            is_test = test is not node or isinstance(node, ast.Compare | ast.BoolOp) or is_choice
            if is_test and not tainted.isdisjoint(_names_in(test)):
                yield ast.dump(test)

    def function(self) -> FunctionType:
        """What is left, with the original's globals."""
        typed = {**self._parameters, STOP: "int", **self._made}
        if not self._locals.isdisjoint([STOP, *self._made]):
            raise Declined("a variable's name is taken")
        heading = ", ".join(f"{name}: {kind}" for name, kind in typed.items())
        definition: Any = _parsed(f"def {self._original.__name__}({heading}): pass")
        definition.body = self._body
        text = ast.unparse(ast.fix_missing_locations(definition)) + "\n"
        name = f"<what is left of {self._original.__qualname__}, {hash(text):x}>"
        linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
        made: dict[str, Any] = {}
        exec(compile(text, name, "exec", dont_inherit=True), {}, made)  # only a `def` is run
        left = made[self._original.__name__]
        function = FunctionType(left.__code__, self._original.__globals__)
        function.__annotations__ = {name: getattr(builtins, kind) for name, kind in typed.items()}
        return function


def _is_library(module: str) -> bool:
    spec = find_spec(module.partition(".")[0])
    return bool(spec and spec.origin and not (spec.has_location and is_project_file(spec.origin)))


def _parsed(text: str) -> ast.stmt:
    return ast.parse(text).body[0]


def _names_in(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _outside_loops(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    for each in statements:
        yield each
        if isinstance(each, ast.If):
            yield from _outside_loops([*each.body, *each.orelse])


def _assignment(node: ast.AST) -> tuple[str, ast.expr | None]:
    """The one variable that a statement assigns, and the value."""
    targets = node.targets if isinstance(node, ast.Assign) else [getattr(node, "target", None)]
    if len(targets) != 1 or not isinstance(target := targets[0], ast.Name):
        return "", None
    if isinstance(node, ast.AugAssign):
        return target.id, ast.BinOp(ast.Name(target.id, ast.Load()), node.op, node.value)
    return target.id, node.value if isinstance(node, ast.Assign | ast.AnnAssign) else None


def _bound_by(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Name):
        return [] if isinstance(node.ctx, ast.Load) else [node.id]
    if isinstance(node, ast.alias):
        return [node.asname or node.name.partition(".")[0]]
    names = (getattr(node, field, None) for field in ("name", "rest"))
    return [node.arg] if isinstance(node, ast.arg) else [n for n in names if isinstance(n, str)]
