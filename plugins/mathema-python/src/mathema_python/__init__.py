"""Lifts Python source to the expression graph by symbolic execution."""

from mathema import Provider, hookimpl


@hookimpl
def mathema_lifters() -> list[Provider]:
    """The lifter for Python source."""
    return [Provider("python", f"{__name__}.lifter:lift")]


@hookimpl
def mathema_provers() -> list[Provider]:
    """For text that is short enough to spell out."""
    return [Provider("spelling", f"{__name__}.prover:prove", 25, ("text",))]
