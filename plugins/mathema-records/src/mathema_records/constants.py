"""The constants that a function's own body reads, which a lock pins with its form."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from types import ModuleType
from typing import TYPE_CHECKING, Any

from mathema.origins import is_project_folder, is_project_module

from .forms import digest, innermost, source_of
from .libraries import is_library_class
from .objects import bound_by_import, contents
from .reach import Reach

if TYPE_CHECKING:
    from .private.origins import Origins

_NOTHING: Any = object()
_MODULE_OF_NAME = re.compile(r"[\w.]+\.(?=\w+#\d)")  # left out, so that a move trips nothing


def constants(function: Any, module: Any, qualname: str, origins: Origins | None) -> dict[str, str]:
    """A hash of each, by the name that the body has for it. A private value has none."""
    inner, found = innermost(function), {}
    reads: list[tuple[str, Any, Sequence[str]]] = []
    with Reach(None).attempting():
        reads += _reads(inner, module, qualname)
    for name, start, rest in reads:
        value, path = _followed(start, rest)
        is_code = inspect.isroutine(value) or isinstance(value, type | ModuleType | property)
        if is_code or value is _NOTHING:
            continue
        reach = Reach(None, origins)
        reach.is_masking = bool(origins and origins.of_code(inner))
        with reach.attempting():
            token = reach.token(value)
            if not (reach.masked or reach.unpinned):
                found[".".join([name, *path])] = digest(_MODULE_OF_NAME.sub("", ascii(token)))
    return dict(sorted(found.items()))


def _reads(function: Any, module: Any, qualname: str) -> Iterator[tuple[str, Any, Sequence[str]]]:
    """Each dotted name of the body: its first part, what that stands for, and the rest."""
    for name, member in vars(function).items() if isinstance(function, type) else ():
        parts = (member.fget, member.fset) if isinstance(member, property) else (member,)
        for part in (innermost(getattr(each, "__func__", each)) for each in parts):
            yield from (
                _reads(part, module, f"{qualname}.{name}") if inspect.isfunction(part) else ()
            )
    for defined in source_of(function):
        form, scope = defined.form, function.__globals__
        known = {name: scope[name] for name, *_ in form.uses if name in scope and name[:2] != "__"}
        cells = map(contents, function.__closure__ or ())
        known |= dict(zip(function.__code__.co_freevars, cells, strict=True))
        yield from ((name, known[name], rest) for name, *rest in form.uses if name in known)
        for node, alias in ((each, name) for each in form.imports for name in each.names):
            home, path = bound_by_import(node, alias, scope)
            local = alias.asname or alias.name.partition(".")[0]
            for first, *rest in form.chains:
                if first == local and home:
                    yield home.__name__, home, [*path, *rest]
        owner = _followed(module, qualname.split(".")[:-1])[0]
        if isinstance(owner, type):
            receiver = function.__code__.co_varnames[: min(function.__code__.co_argcount, 1)]
            own = (chain[1:] for chain in form.chains if chain[:1] == receiver)
            yield from (("self", owner, rest) for rest in own)


def _followed(value: Any, names: Sequence[str]) -> tuple[Any, list[str]]:
    """Go on through the project's modules, classes and objects for as long as they hold data."""
    path: list[str] = []
    for name in names:
        if isinstance(value, ModuleType):
            is_own = is_project_module(value) or is_project_folder(value)
        else:
            is_own = not is_library_class(value if isinstance(value, type) else type(value))
        member = _NOTHING
        with suppress(AttributeError):
            member = inspect.getattr_static(value, name) if is_own else member
        if inspect.ismemberdescriptor(member) and not isinstance(value, type):
            member = getattr(value, name, _NOTHING)
        elif isinstance(value, type) and name in getattr(value, "__members__", ()):
            member = getattr(value, name)
        elif member is _NOTHING or hasattr(type(member), "__get__"):
            break
        value = member
        path.append(name)
    return value, path
