"""Library callables that are structure rather than arithmetic, so that no axiom can state them."""

from . import (
    containers,
    contexts,
    encoding,
    functional,
    iteration,
    methods,
    reading,
    scalars,
    sorting,
    taking_apart,
    text,
)
from .catalogue import CATALOGUE, is_pure

__all__ = [
    "CATALOGUE", "containers", "contexts", "encoding", "functional", "is_pure", "iteration",
    "methods", "reading", "scalars", "sorting", "taking_apart", "text",
]  # fmt: skip
