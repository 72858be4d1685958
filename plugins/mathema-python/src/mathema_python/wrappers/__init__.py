"""Libraries' own Python is followed, and plain stand-ins take the place of its plumbing.

A stand-in is written for the lifter to read. It does what the real function does on the arguments
that it accepts, and calls `unfollowed` on any other.
"""

from __future__ import annotations

import importlib
import sys
from types import FunctionType

from mathema.plugin import Axiom

from ..classes import is_class, is_python_above, lookup
from ..host import host_of
from ..machine import Machine
from ..source import home_of

# The module of stand-ins for each library, and the first minor version of 1.x that they fit.
_LIBRARIES = {"scipy": ("for_scipy", 15), "sklearn": ("for_sklearn", 6)}
# Their plugin models some calls. The classes of others keep state that a model does not show.
_FOLLOWED = ("numpy", "scipy")


def is_followed(function: object) -> bool:
    """Whether a library function's source is read where its model declines."""
    if type(function) is not FunctionType:
        return False
    return home_of(function).partition(".")[0] in _FOLLOWED


def is_distribution(value: object) -> bool:
    """Whether calling this object runs the Python of `scipy.stats`."""
    return home_of(lookup(type(value), "__call__")).startswith("scipy.stats.")


def is_plain_class(value: object) -> bool:
    """Whether this is one of scipy's classes with no C in it, such as those of its results."""
    is_scipys = is_class(value) and str(value.__module__).startswith("scipy.")
    return is_scipys and is_class(value) and is_python_above(value, tuple)


def stand_in_for(m: Machine, function: object) -> FunctionType | None:
    """The plain function to follow in place of a library's."""
    home = home_of(function)
    library = home.partition(".")[0]
    if library not in _LIBRARIES:
        return None
    assert isinstance(function, FunctionType)
    module, first = _LIBRARIES[library]
    row = Axiom(library, "", versions=f">=1.{first},<2", pack="the stand-ins of mathema-python")
    if (stand_in_for, function) not in m.memo:
        table = importlib.import_module(f"{__name__}.{module}").STAND_INS
        make = table.get((home, function.__qualname__)) or table.get(
            (home, function.__code__.co_name)
        )
        major, minor, *_ = sys.modules[library].__version__.split(".")
        fits = make and major == "1" and int(minor) >= first
        m.memo[stand_in_for, function] = make(function) if fits else None
    found: FunctionType | None = m.memo[stand_in_for, function]
    if found:
        host_of(m).context.rely_on(row)
        m.trail.leave_out(function.__code__)
    return found
