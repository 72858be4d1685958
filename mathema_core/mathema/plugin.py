"""What each kind of provider is handed and gives back, and `Project` for commands."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .claims import Domain, Point
from .contracts import (
    ALLOWANCE,
    SIZE_LIMIT,
    Axiom,
    Disproof,
    Executor,
    Fault,
    FloatGoal,
    Formula,
    Gate,
    Goal,
    Judge,
    Lifting,
    Model,
    Outcome,
    Proof,
    Scope,
    Search,
    Session,
    Subject,
)
from .ir import Failure, Lifted, Node, Span, conjuncts
from .registry import registry
from .results import Change, Finding, Record, Result
from .sources.docstrings import examples

__all__ = [
    "ALLOWANCE",
    "Axiom",
    "Change",
    "Disproof",
    "Domain",
    "Executor",
    "Failure",
    "Fault",
    "Finding",
    "FloatGoal",
    "Formula",
    "Function",
    "Gate",
    "Goal",
    "Judge",
    "Lifted",
    "Lifting",
    "Model",
    "Node",
    "Outcome",
    "Point",
    "Project",
    "Proof",
    "Record",
    "Result",
    "SIZE_LIMIT",
    "Scope",
    "Search",
    "Session",
    "Span",
    "Subject",
    "conjuncts",
    "examples",
]

if TYPE_CHECKING:
    from .run.project import Function, Project

    Inputs: Any
else:

    def __getattr__(name: str) -> Any:
        """These bring the engine with them, so they are loaded on first use."""
        if name == "Inputs":
            return registry().service("inputs")
        if name not in ("Function", "Project"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .run import project

        return getattr(project, name)
