"""Small functions that drive an object. The lifter reads them as it does any other source."""

from __future__ import annotations

import linecache
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from types import FunctionType
from typing import Any

from . import lifter


def own_functions(cls: type) -> Iterator[FunctionType]:
    """The plain functions in a class's body."""
    return (each for each in vars(cls).values() if type(each) is FunctionType)


def generate(
    cls: type, parameters: Mapping[str, Any], body: Sequence[str], names: Mapping[str, Any] = {}
) -> FunctionType:
    """A function with these annotated parameters. A claim about it sees the class's module.

    Only identifiers go into the source: every value is one of the `names`.
    """
    lines = [f"def f({', '.join(parameters)}):\n", *(f"    {line}\n" for line in body)]
    source = "".join(lines)
    file = f"<driver {sha256(source.encode()).hexdigest()[:12]}>"
    linecache.cache[file] = (len(source), None, lines, file)
    scope: dict[str, Any] = {}
    for each in own_functions(cls):
        scope |= each.__globals__ if each.__module__ == cls.__module__ else {}
    scope |= {"__name__": cls.__module__, "_unless_refused": lifter.unless_refused}
    scope |= {"_blank": lifter.blank, "_set": object.__setattr__, **names}
    made: dict[str, FunctionType] = {}
    exec(compile(source, file, "exec", dont_inherit=True), scope, made)
    function = made["f"]
    function.__annotations__ = {name: h for name, h in parameters.items() if h is not None}
    return function
