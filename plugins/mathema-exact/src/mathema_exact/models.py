"""The provider of this plugin's models."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mathema.libraries import Model
from mathema.plugin import Axiom

from . import contexts, dates, decimals, durations, rationals
from .catalogue import CATALOGUE
from .weeks import EQUIVALENTS

__all__ = ["CATALOGUE", "contexts", "dates", "decimals", "durations", "model", "rationals"]


def model(function: Any, rows: Sequence[Axiom]) -> Model | None:
    """The catalogue's entry for this very object."""
    return CATALOGUE.get(id(function)) or EQUIVALENTS.get(id(function))
