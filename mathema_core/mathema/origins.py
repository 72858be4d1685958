"""Tell the project's own code from installed libraries."""

from __future__ import annotations

import os
import sys
import sysconfig
from functools import cache
from typing import Any

_INSTALLED = ("site-packages", "dist-packages")
# Found now, since `sysconfig` imports modules and a worker's import hook asks about each import.
_STANDARD_LIBRARY = os.path.realpath(sysconfig.get_path("stdlib")) + os.sep


@cache
def is_project_file(path: str) -> bool:
    """Whether a source file is neither part of Python nor an installed package."""
    real = os.path.realpath(path)
    installed = any(part in _INSTALLED for part in real.split(os.sep))
    return not (installed or real.startswith(_STANDARD_LIBRARY) or path.startswith("<frozen"))


def is_project_class(cls: type) -> bool:
    """Whether a class is the user's, even if it came to this process without its module."""
    module = sys.modules.get(cls.__module__)
    is_library = hasattr(module, "__file__") and not is_project_module(module)
    return cls.__module__ == "__main__" or not (is_library or cls.__module__ == "builtins")


def is_project_folder(module: Any) -> bool:
    """Whether a module is a package of the user's that has no `__init__.py`."""
    fields = getattr(module, "__dict__", {})
    if "__path__" not in fields or fields.get("__file__"):
        return False
    folders = getattr(fields["__path__"], "_path", ())  # iterating would look for its parent
    return not fields["__name__"].startswith("mathema") and any(map(is_project_file, folders))


def is_project_module(module: Any) -> bool:
    """Whether a module is the user's, which mathema's own are not, however they are installed."""
    fields = getattr(module, "__dict__", {})
    name, path = str(fields.get("__name__")), fields.get("__file__")
    ours = name.partition(".")[0].partition("_")[0] == "mathema"
    return isinstance(path, str) and path.endswith(".py") and not ours and is_project_file(path)
