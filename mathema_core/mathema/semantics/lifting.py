"""Ask the lifters for a call's graph, and answer their questions about library calls."""

from __future__ import annotations

import ast
import builtins
import inspect
import os
import platform
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from pkgutil import resolve_name
from typing import Any

from .. import ir
from ..contracts import Axiom
from ..errors import ClaimError
from ..hookspecs import Provider
from ..ir import Box, Declined, Lifted, Node, Require, Value, Vector
from ..origins import is_project_file
from ..registry import registry
from ..sandbox import calling
from ..sandbox.lines import line_limit
from ..signatures import bind
from ..sources.claim import parse
from .graph_reader import SymbolicReader, symbolic
from .resolver import resolve_definition

Parameter = inspect.Parameter
MAX_LINES = 200_000  # of the project's code, in all the runs that the lifters of one case make


class LiftingContext:
    """The core's side of `plugin.Lifting`. It notes which axioms were used."""

    max_lifters: int | None = None  # that are asked, the cheapest first
    premises: Sequence[Node] = ()  # what the domains say beyond the box, such as a text's pattern

    def __init__(self, box: Box, lengths: Sequence[Node] = ()) -> None:
        self.box, self.lengths = box, lengths
        self._models: dict[int, tuple[Any, Any]] = {}
        self.used: dict[Axiom, None] = {}
        self._lines = iter(range(MAX_LINES))

    def lift(self, function: Any, args: Sequence[Value], kwargs: dict[str, Value]) -> Lifted:
        """The first lifter's graph of a call, or the first lifter's reason for having none."""
        declined = []
        for provider, lifter in islice(registry().loaded("lifters"), self.max_lifters):
            try:
                with calling.guard.ambient():  # such as the caller's decimal context
                    return self._lift_by(lifter, function, args, kwargs)
            except Declined as error:
                declined.append(error)
            except Exception as error:
                if os.environ.get("MATHEMA_DEBUG"):
                    raise
                declined.append(Declined(registry().blame(provider, error)))
        raise declined[0] if declined else Declined("no lifter plugin could be loaded")

    def _lift_by(self, lifter: Callable[..., Lifted], *call: Any) -> Lifted:
        """A model may have `again`, which is given a lift or its decline and gives one as good."""
        try:
            outcome: Lifted | Declined = lifter(*call, self)
        except Declined as declined:
            outcome = declined
        for again in {model.again for _, model in self._models.values() if hasattr(model, "again")}:
            outcome = again(outcome, lifter, *call, self)
        if isinstance(outcome, Declined):
            raise outcome
        return outcome

    def run(
        self, function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> Any:
        def counts(frame: Any) -> bool:
            if str(frame.f_globals.get("__name__")).startswith("mathema"):
                return False
            own = frame.f_globals is getattr(function, "__globals__", None)
            return own or is_project_file(frame.f_code.co_filename)

        try:
            with calling.guarding(allow_effects=False), line_limit(self._lines, counts):
                return calling.call(function, args, kwargs)
        except calling.Interrupted as stopped:
            raise Declined(stopped.what) from None
        except calling.Raised as raised:
            raise raised.error from None

    def describe_call(
        self,
        function: Callable[..., Any],
        args: Sequence[Value],
        kwargs: Mapping[str, Value],
        require: Require,
    ) -> Value:
        rows = [row for row in axioms_for(function) if row.definition]
        if not rows:
            return NotImplemented
        for row, arguments in self.candidates(function, args, kwargs):
            if row.form:
                extra = row.pack if row.pack in ("pandas", "polars") else "numpy"
                raise Declined(f"a proof about `{row.callable}` needs the `{extra}` extra")
            self.used[row] = None
            return _instantiate(row, function, arguments, args if not kwargs else (), require)
        raise Declined(f"no axiom covers these arguments of `{rows[0].callable}`")

    def candidates(
        self, function: Any, args: Sequence[Value], kwargs: Mapping[str, Value]
    ) -> list[tuple[Axiom, dict[str, Value]]]:
        rows = [row for row in axioms_for(function) if not row.fact and is_readable(row)]
        bound = ((row, _bind(row, args, kwargs)) for row in rows)
        return [(row, names) for row, names in bound if names is not None and _applies(row, names)]

    def read(
        self, row: Axiom, text: str, names: Mapping[str, Value], require: Require | None = None
    ) -> Value:
        reader = _InRange()
        value = _read(text, {name: symbolic(each) for name, each in names.items()}, reader, False)
        for failure in reader.failures if require else ():
            require(ir.apply("not", failure.condition), failure.error)  # type: ignore[misc]
        return value

    def rely_on(self, row: Axiom) -> None:
        self.used[row] = None

    def model_of(self, function: Any) -> Callable[..., Value] | None:
        if id(function) not in self._models:
            self._models[id(function)] = function, _model_of(function)
        found: Callable[..., Value] | None = self._models[id(function)][1]
        return found


def packages_of(function: Any) -> set[str]:
    """The top-level packages that a callable, or its class, comes from."""
    owners = (getattr(function, name, None) for name in ("__objclass__", "fget"))
    owner = next(filter(callable, owners), function)
    homes = {
        str(getattr(each, "__module__", "")).partition(".")[0] for each in (owner, type(owner))
    }
    if inspect.isfunction(function):  # `wraps` gives another package's wrapper the same module
        homes = {str(function.__globals__.get("__name__")).partition(".")[0]}
    return homes


def _model_of(function: Any) -> Any:
    """Only a callable of a library's own wakes its plugin, so plain code never pays for one."""
    for _, model in registry().loaded("models", packages_of(function)):
        if found := model(function, axioms_for(function)):
            return found
    return None


class _InRange(SymbolicReader):
    """Reads a row about arrays, whose indices and slices are in range as they are written."""

    def _pick(self, subject: Any, position: Any) -> Any:
        if not isinstance(position, slice):
            return subject.at(position)
        if position.step is not None:
            return super()._pick(subject, position)
        start = ir.const(0) if position.start is None else position.start
        count = self.scalar("sub", position.stop, start)
        return Vector(count, lambda i: subject.at(self.scalar("add", i, start)))


def axioms_for(function: Any) -> list[Axiom]:
    """The rows that describe this very object at its library's installed version."""
    rows: list[Axiom] = []
    used = registry().used.copy()
    packs = []
    for provider in registry().providers("axioms", sys.modules):
        modules = tuple(name for name in _modules(provider) if name in sys.modules)
        if found := _index(provider, modules).get(id(function)):
            rows += found[1]
            packs.append(provider)
    registry().used &= used  # a pack takes part only if it knows the function
    for provider in packs:
        registry().load(provider)
    return rows


def installed_rows(present: Collection[str] | None = None) -> list[Axiom]:
    """The rows of every pack, or of those about the modules that are `present`."""
    used = registry().used.copy()
    rows = [row for each in registry().providers("axioms", present) for row in _rows(each)]
    registry().used &= used
    return rows


@cache
def _rows(provider: Provider) -> list[Axiom]:
    rows = registry().load(provider)
    try:
        return [replace(row, pack=row.pack or provider.name) for row in rows()] if rows else []
    except Exception as error:
        registry().blame(provider, error)
        return []


@cache
def _modules(provider: Provider) -> tuple[str, ...]:
    """Every module that a row's callable might live in; none is imported on a row's account."""
    paths = (row.callable.split(".") for row in _rows(provider))
    return tuple({".".join(path[:end]): None for path in paths for end in range(1, len(path))})


@cache
def _index(provider: Provider, loaded: tuple[str, ...]) -> dict[int, tuple[Any, list[Axiom]]]:
    index: dict[int, tuple[Any, list[Axiom]]] = {}
    for row in _rows(provider):
        target = _loaded_object(row.callable)
        if target is not None and covers_installed_version(row):
            index.setdefault(id(target), (target, []))[1].append(row)
    return index


def _loaded_object(dotted: str) -> Any:
    first, *rest = dotted.split(".")
    found: Any = sys.modules.get(first)
    for name in rest:
        found = vars(found).get(name) if inspect.ismodule(found) else getattr(found, name, None)
    # A patched module attribute is not the library's own.
    home = getattr(found, "__module__", None)
    if inspect.isfunction(found) and str(home).lstrip("_").partition(".")[0] != first:
        return None
    is_builtin = inspect.isbuiltin(found) and first in ("math", "builtins")
    return None if is_builtin and found.__name__ != rest[-1] else found


def covers_installed_version(row: Axiom) -> bool:
    """Whether the row's library is installed at a version that it covers."""
    if not row.versions:
        return True
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    library = row.callable.partition(".")[0]
    version = getattr(sys.modules.get(library), "__version__", None)
    if library in sys.stdlib_module_names:
        version = platform.python_version()
    elif version is None:
        import importlib_metadata as metadata

        names = metadata.packages_distributions().get(library)
        version = metadata.version(names[0]) if names else None
    try:
        covered = SpecifierSet(row.versions)
    except InvalidSpecifier:
        return False
    return version is not None and covered.contains(version, prereleases=True)


@cache
def is_readable(row: Axiom) -> bool:
    """Whether all of a defining row can be read. One from a newer pack may not be."""
    error = getattr(ir, row.raises, None) or getattr(builtins, row.raises, None)
    if not (isinstance(error, type) and issubclass(error, BaseException)):
        return False
    try:
        names = tuple(signature_of(row.signature).parameters)
        indices = ("i", "j")[: len(row.shape)]
        for text in (row.definition, *filter(None, [row.when, row.defined, row.present])):
            _term(text, (*names, *indices))
        for text in row.shape:
            _term(str(text), names)
    except (SyntaxError, ValueError, ClaimError):
        return False
    return set(row.integers) <= set(names)


@cache
def signature_of(text: str) -> inspect.Signature:
    """A row's signature."""
    function = ast.parse(f"def f({text}): pass").body[0]
    assert isinstance(function, ast.FunctionDef)
    spec = function.args
    positional = [(arg, Parameter.POSITIONAL_ONLY) for arg in spec.posonlyargs]
    listed: list[Any] = [*positional, *((a, Parameter.POSITIONAL_OR_KEYWORD) for a in spec.args)]
    defaults = [*[None] * (len(listed) - len(spec.defaults)), *spec.defaults]
    if spec.vararg:
        listed.append((spec.vararg, Parameter.VAR_POSITIONAL))
        defaults.append(None)
    listed += [(arg, Parameter.KEYWORD_ONLY) for arg in spec.kwonlyargs]
    values = [ast.literal_eval(d) if d else Parameter.empty for d in [*defaults, *spec.kw_defaults]]
    pairs = zip(listed, values, strict=True)
    return inspect.Signature([Parameter(arg.arg, kind, default=d) for (arg, kind), d in pairs])


def _bind(row: Axiom, args: Sequence[Value], kwargs: Mapping[str, Value]) -> dict[str, Any] | None:
    try:
        bound = bind(signature_of(row.signature), args, kwargs)
    except TypeError:
        return None
    bound.apply_defaults()
    arguments = {name: symbolic(value) for name, value in bound.arguments.items()}
    for name in row.integers:
        given = arguments[name]
        for value in given if isinstance(given, tuple) else [given]:
            if value is not None and getattr(symbolic(value), "type", "") not in ("int", "bool"):
                return None
    return arguments


def _read(text: str, arguments: dict[str, Any], reader: SymbolicReader, relation: bool) -> Any:
    term = _term(text, tuple(arguments))
    return (reader.condition if relation else reader.value)(term)(arguments)


@cache
def _term(text: str, names: tuple[str, ...]) -> Any:
    return resolve_definition(parse(text), names)


def _applies(row: Axiom, arguments: dict[str, Any]) -> bool:
    try:
        return not row.when or _read(row.when, arguments, SymbolicReader(), True) is ir.TRUE
    except Declined:
        return False


def _instantiate(
    row: Axiom, function: Any, arguments: dict[str, Any], args: Sequence[Value], require: Require
) -> Value:
    if row.callable.startswith("math.") and any(
        isinstance(a, ir.Complex) for a in arguments.values()
    ):
        raise Declined(f"`{row.callable}` takes no complex number")
    error = getattr(ir, row.raises, None) or getattr(builtins, row.raises)
    reader = SymbolicReader(own_error=None if error is ValueError else error)
    if row.defined:
        reader.require(_read(row.defined, arguments, reader, True), error)
    value = _read(row.definition, arguments, reader, False)
    for failure in reader.failures:
        require(ir.apply("not", failure.condition), failure.error)
    if row.same_floats:
        return value
    operands = [symbolic(each) for each in args]
    scalars = all(isinstance(each, Node) for each in operands) and isinstance(value, Node)
    direct = scalars and resolve_name(row.callable) is function
    return _marked(row.callable, value, operands if direct else [])


def _marked(name: str, value: Value, operands: Sequence[Node]) -> Value:
    """Mark each real number in a value as computed the library's own way."""
    if isinstance(value, Node):
        return value if value.type == "bool" else ir.library(name, value, operands)
    if isinstance(value, Vector):
        return replace(value, at=lambda i: _marked(name, value.at(i), []))
    if isinstance(value, tuple | list):
        return type(value)(_marked(name, each, []) for each in value)
    return value
