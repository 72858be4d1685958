"""Proves claims from the facts that axiom packs state."""

from mathema import Provider, hookimpl


@hookimpl
def mathema_services() -> list[Provider]:
    """The second attempt at a proof."""
    return [
        Provider("proof_by_facts", f"{__name__}.proving:prove_by_facts"),
    ]
