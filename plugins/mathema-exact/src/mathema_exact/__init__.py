"""Proofs about Decimal, Fraction, dates and durations."""

from mathema import Provider, hookimpl

_PACKAGES = ("decimal", "_decimal", "fractions", "numbers", "datetime", "calendar")
HIDDEN = ("int.hidden", "int.significant", "int.of_date")


@hookimpl
def mathema_models() -> list[Provider]:
    """What the standard library's exact types do, in whole numbers."""
    return [Provider("exact", f"{__name__}.models:model", triggers=_PACKAGES)]


@hookimpl
def mathema_provers() -> list[Provider]:
    """For the operations that only these models make."""
    return [Provider("exact", f"{__name__}.prover:prove", cost=15, triggers=HIDDEN)]


@hookimpl
def mathema_services() -> list[Provider]:
    """What a claim's own terms mean on those types."""
    return [Provider("exact_terms", f"{__name__}.terms")]
