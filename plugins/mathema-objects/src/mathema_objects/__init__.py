"""Claims about state: what a call leaves, and the invariants of a class."""

from mathema import Provider, hookimpl


@hookimpl
def mathema_services() -> list[Provider]:
    """The graphs of an `after` clause, and the verdict on an `always` claim."""
    return [
        Provider("lift_after", f"{__name__}.after:lift_after"),
        Provider("invariant", f"{__name__}.invariants:check_invariant"),
    ]
