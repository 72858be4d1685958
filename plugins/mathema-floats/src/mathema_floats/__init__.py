"""Proves that a claim is true of the float64 run."""

from mathema import Provider, hookimpl


@hookimpl
def mathema_services() -> list[Provider]:
    """The computation line, and the two helpers of `mathema.testing` for it."""
    return [
        Provider("computation", f"{__name__}.computation:Computation"),
        Provider("error_bound", f"{__name__}.computation:error_bound"),
        Provider("proof_in_floats", f"{__name__}.computation:prove_in_floats"),
    ]
