"""A test kit for plugin authors."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any

from .contracts import Disproof, FloatGoal, Goal, Proof, Session
from .ir import Box, Environment, Lifted, Node, Value
from .registry import registry
from .routing import TOTAL_EFFORT, ProofSession, Shared
from .semantics.lifting import LiftingContext

__all__ = [
    "Prover",
    "check_domain",
    "check_lifter",
    "check_model",
    "check_prover",
    "check_reporter",
    "error_bound",
    "lift",
    "prove",
    "prove_in_floats",
]

Prover = Callable[[Goal, Session], Proof | Disproof | None]

check_domain = registry().service("check_domain")
check_lifter = registry().service("check_lifter")
check_model = registry().service("check_model")
check_prover = registry().service("check_prover")
check_reporter = registry().service("check_reporter")


def prove(
    goal: Goal,
    prover: Prover | None = None,
    *,
    effort: int = TOTAL_EFFORT,
    skip: Collection[str] = (),
    leads: list[Environment] | None = None,
) -> Proof | Disproof | None:
    """Hand a goal to one prover, or to all that are installed. Suggestions go into `leads`."""
    shared = Shared() if leads is None else Shared(leads.append)
    session = ProofSession(effort, shared, skip=frozenset(skip))
    outcome = prover(goal, session) if prover else session.prove(goal)
    if shared.faults:
        raise AssertionError(shared.faults[0])
    return outcome


def prove_in_floats(goal: FloatGoal, *, effort: int = 4000) -> Proof:
    """Hand a goal to the installed float provers. Raises `Declined` with what stopped them."""
    shared = Shared()
    try:
        proof: Proof = registry().service("proof_in_floats")(goal, ProofSession(effort, shared))
        return proof
    finally:
        if shared.faults:
            raise AssertionError(shared.faults[0])


def error_bound(value: Node, box: Box, *, effort: int = 400) -> float | None:
    """The best bound that the installed plugins prove on a node's absolute round-off error."""
    bound: float | None = registry().service("error_bound")(value, box, effort)
    return bound


def lift(function: Any, *args: Value, box: Box | None = None, **kwargs: Value) -> Lifted:
    """Lift a call with the installed lifters and axioms. Raises `Declined`."""
    return LiftingContext(box or {}).lift(function, args, kwargs)
