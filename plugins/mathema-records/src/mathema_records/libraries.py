"""How a fingerprint speaks of code that is not the project's: by its name and its version."""

from __future__ import annotations

import re
import sys
from functools import cache
from types import ModuleType
from typing import Any

from mathema.origins import is_project_file, is_project_module

# What depends on the world beyond its arguments.
OUTSIDE = re.compile(
    r"(_?io(?!\.(String|Bytes)IO)|os|posix|nt|pathlib|glob|shutil|tempfile|time|_?random|secrets"
    r"|uuid|_?socket|urllib|http|requests|httpx|subprocess|sqlite3|shelve|fileinput|linecache"
    r"|_?locale|platform|getpass|ctypes|importlib|pkgutil|runpy|numpy\.random"
    r"|sys\.(argv|modules|stdin|_getframe)|builtins\.(open|input|eval|exec|globals|__import__)"
    r"|(posix|nt|generic)path\.(l?exists|is(file|dir|link)|get\w+|expand\w+|abspath|realpath)"
    r"|(numpy|pandas|polars)\b.*\.((read|scan)_\w+|load|loadtxt|genfromtxt|fromfile|memmap)"
    r"|.*\.((utc)?now|today))(\.|$)"
)


@cache
def version(library: str) -> str:
    """Empty if it has none, or if it is built in the project and may change under one."""
    module = sys.modules.get(library)
    file = getattr(module, "__file__", None) or ""
    if file and not file.endswith(".py") and is_project_file(file):
        return ""
    if isinstance(stated := getattr(module, "__version__", None), str):
        return stated
    import importlib_metadata as metadata

    return ", ".join(map(metadata.version, metadata.packages_distributions().get(library, ())))


def library_name(value: Any) -> str:
    """A module's, a class's or a function's dotted name."""
    if isinstance(value, ModuleType):
        return value.__name__
    owner = getattr(value, "__self__", None)
    owner = getattr(value, "__objclass__", value) if owner is None else owner
    module = getattr(value, "__module__", None) or type(owner).__module__
    return f"{module}.{getattr(value, '__qualname__', getattr(value, '__name__', ''))}"


def is_library_class(cls: type) -> bool:
    """Not so one that the project made by a call, or in a module that it loaded by hand."""
    if cls.__module__ in ("types", "abc"):
        is_compiled = not cls.__flags__ & 1 << 9
        return is_compiled or getattr(sys.modules[cls.__module__], cls.__name__, None) is cls
    module = sys.modules.get(cls.__module__)
    return not is_project_module(module) if module else cls.__module__.split(".")[0] in sys.modules
