"""Accounts for the text that reads as a claim, so that none goes unchecked."""

from mathema import Provider, hookimpl


@hookimpl
def mathema_services() -> list[Provider]:
    """What the core asks about source files before and after it imports them."""
    return [Provider("declarations", f"{__name__}.service:Declarations")]
