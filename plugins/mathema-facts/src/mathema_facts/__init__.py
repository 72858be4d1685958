"""The built-in claims: what can be asked of any function, with nothing stated."""

from mathema import Provider, hookimpl

NAMES = (
    "is_defined",
    "terminates",
    "is_pole_safe",
    "is_overflow_safe",
    "is_numerically_stable",
    "is_deterministic",
    "is_state_safe",
    "is_empty_safe",
    "is_representation_safe",
)


@hookimpl
def mathema_facts() -> list[Provider]:
    """One provider, so that the claims share their runs."""
    return [Provider("facts", f"{__name__}.questions:examine", cost=10, triggers=NAMES)]


@hookimpl
def mathema_services() -> list[Provider]:
    """The guess of how a function is called, which `diff` shares."""
    return [Provider("usage", f"{__name__}.usage:find_usage")]
