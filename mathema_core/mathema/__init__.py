"""State what a Python function should do; mathema proves it or finds an input that breaks it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import ClaimError, MathemaError, TargetError
from .hookspecs import Provider, hookimpl
from .version import __version__ as __version__

if TYPE_CHECKING:
    from .api import check, claim, write_spec
    from .results import Change, Finding, Probe, Record, Report, Result
    from .sources.claim import Claim
    from .tracing import explore, to_sympy

__all__ = [
    "Change", "Claim", "ClaimError", "Finding", "MathemaError", "Probe", "Provider", "Record",
    "Report", "Result", "TargetError", "check", "claim", "explore", "hookimpl",
    "to_sympy", "write_spec",
]  # fmt: skip

# Loaded on first use, so that `import mathema` stays cheap.
_HOMES = {
    **dict.fromkeys(["check", "claim", "write_spec"], "api"),
    **dict.fromkeys(["explore", "to_sympy"], "tracing"),
    "Claim": "sources.claim",
    **dict.fromkeys(["Change", "Finding", "Probe", "Record", "Report", "Result"], "results"),
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mathema' has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)
