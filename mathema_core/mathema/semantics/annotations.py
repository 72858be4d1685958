"""Read an annotation as the types that it allows, through aliases, unions and constraints."""

from __future__ import annotations

import ast
import inspect
import linecache
import numbers
import re
import types
import typing
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

MAX_DEPTH = 12  # of aliases within aliases; a recursive one never ends
MAX_AXES = 4  # a recursive alias has no end to them
_WRAPPERS = ("Final", "ClassVar", "Required", "NotRequired", "ReadOnly")


@dataclass(frozen=True)
class Unimportable:
    """A type that the module imports only for the type checker, and that is not installed."""

    __name__: str


@dataclass(frozen=True)
class Option:
    """One type that an annotation allows, with what `Annotated` says of it."""

    annotation: Any  # such as `float` or `list[int]`; None for anything
    marks: tuple[Any, ...] = ()

    @property
    def kind(self) -> Any:
        """The class, without its arguments."""
        return typing.get_origin(self.annotation) or self.annotation

    @property
    def arguments(self) -> tuple[Any, ...]:
        """The annotations of its elements."""
        return tuple(each for each in typing.get_args(self.annotation) if each is not ...)


def evaluate(annotation: Any, names: dict[str, Any]) -> Any:
    """An annotation as an object, even if it is quoted. None if it says nothing."""
    if annotation is inspect.Parameter.empty:
        return None
    holder = types.SimpleNamespace(__annotations__={"it": annotation})
    deferred: dict[str, Any] = {}
    while True:
        try:
            return typing.get_type_hints(holder, names, deferred, include_extras=True)["it"]
        except NameError as error:
            name = _missing_name(error)
            found = _for_type_checker(name, names) if name not in deferred else None
            if found is None or isinstance(found, Unimportable):
                return found
            deferred[name] = found
        except (AttributeError, TypeError, SyntaxError):
            return None  # prose, such as "in metres"


def _missing_name(error: NameError) -> str:
    quoted = re.search(r"'(\w+)'", str(error))
    return quoted[1] if quoted else ""


def _for_type_checker(name: str, names: dict[str, Any], depth: int = 0) -> Any:
    """What a name is bound to under `if TYPE_CHECKING:`; None if it is not bound there."""
    statement = next((each for each in _guarded_statements(names) if _binds(each, name)), None)
    if statement is None:
        return None
    if isinstance(statement, ast.ImportFrom | ast.Import):
        statement.names = [alias for alias in statement.names if _bound_name(alias) == name]
    scope = dict(names)
    code = compile(ast.Module([statement], []), "<TYPE_CHECKING>", "exec")
    while True:
        try:
            exec(code, scope)
            return scope[name]
        except NameError as error:
            needed = _missing_name(error)
            found = _for_type_checker(needed, names, depth + 1) if depth < MAX_DEPTH else None
            if found is None or isinstance(found, Unimportable) or needed in scope:
                return Unimportable(name)
            scope[needed] = found
        except (ImportError, AttributeError, TypeError, KeyError):
            return Unimportable(name)


def _guarded_statements(names: dict[str, Any]) -> Iterator[ast.stmt]:
    source = "".join(linecache.getlines(names.get("__file__") or ""))
    for each in ast.parse(source).body:
        if isinstance(each, ast.If) and ast.unparse(each.test).endswith("TYPE_CHECKING"):
            yield from (inner for inner in ast.walk(each) if isinstance(inner, ast.stmt))


def _bound_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _binds(statement: ast.stmt, name: str) -> bool:
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return name in map(_bound_name, statement.names)
    targets = [
        *getattr(statement, "targets", ()),
        getattr(statement, "target", None),
        getattr(statement, "name", None),  # of a `type` statement
    ]
    return any(isinstance(each, ast.Name) and each.id == name for each in targets)


def options(
    hint: Any, marks: tuple[Any, ...] = (), depth: int = 0, with_none: bool = False
) -> list[Option]:
    """Each type that an evaluated annotation allows, but that of None only if asked."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if depth > MAX_DEPTH or (hint is type(None) and not with_none):
        return []
    if origin is typing.Annotated:
        return options(arguments[0], (*marks, *arguments[1:]), depth + 1, with_none)
    meanings = _meanings(hint)
    if meanings is None:
        return [Option(None if hint in (Any, object) else hint, marks)]
    inner = (options(meaning, marks, depth + 1, with_none) for meaning in meanings)
    return _united([each for allowed in inner for each in allowed])


def _united(allowed: list[Option]) -> list[Option]:
    """A union with its literals as one option, and without those that another option covers."""
    whole = [each.kind for each in allowed if not each.marks and each.kind in (int, str)]
    literals = [each for each in allowed if each.kind is typing.Literal and not each.marks]
    values = tuple(v for each in literals for v in each.arguments if type(v) not in whole)
    literal: Any = typing.Literal
    united = []
    for each in allowed:
        if literals and each is literals[0] and values:
            united.append(Option(literal[values]))
        elif each not in literals and not (each.kind is bool and int in whole):
            united.append(each)
    return united


def _meanings(hint: Any) -> tuple[Any, ...] | None:
    """What a union, an alias or a type variable stands for; None for any other annotation."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType) or getattr(origin, "_name", "") in _WRAPPERS:
        return arguments
    if isinstance(hint, typing.TypeVar):
        return hint.__constraints__ or (hint.__bound__,)
    if isinstance(hint, typing.ForwardRef | str):
        return (None,)
    if type(hint).__name__ == "InitVar":
        return (hint.type,)
    if type(origin or hint).__name__ == "TypeAliasType":
        return (_alias_value(origin or hint, arguments),)
    return (hint.__supertype__,) if isinstance(hint, typing.NewType) else None


def _alias_value(alias: Any, arguments: tuple[Any, ...]) -> Any:
    try:
        value = alias.__value__
    except NameError as error:
        return Unimportable(_missing_name(error))
    given = dict(zip(alias.__type_params__, arguments, strict=False))
    if isinstance(value, typing.TypeVar):
        return given.get(value, value)
    free = getattr(value, "__parameters__", ())
    return value[tuple(given.get(each, each) for each in free)] if given and free else value


def main_type(hint: Any) -> Any:
    """The one type that stands for an annotation: `float` if it allows that, else its first."""
    allowed = [each.annotation for each in options(hint)]
    return float if float in allowed else next(iter(allowed), None)


def library_of(annotation: Any) -> str:
    """The top-level module that an annotation comes from."""
    kind = typing.get_origin(annotation) or annotation
    return str(getattr(kind, "__module__", "")).partition(".")[0]


def is_array(kind: Any) -> bool:
    """Whether a class is a library's container of numbers, which a plugin may be able to make."""
    is_scalar = isinstance(kind, type) and issubclass(kind, numbers.Number)
    has_elements = hasattr(kind, "__len__") or getattr(kind, "_is_protocol", False)
    is_abstract = (library_of(kind), getattr(kind, "__name__", "")) == ("jax", "Array")
    return is_abstract or (hasattr(kind, "__array__") and has_elements and not is_scalar)


def type_name(annotation: Any) -> str:
    """An annotation as a person would write it."""
    if typing.get_origin(annotation) is None and hasattr(annotation, "__name__"):
        return str(annotation.__name__)
    return re.sub(r"\b(?:\w+\.)+(?=\w)", "", str(annotation))
