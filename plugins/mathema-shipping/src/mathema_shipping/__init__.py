"""Carries a live function to a worker, with its libraries' settings."""

from mathema import Provider, hookimpl


@hookimpl
def mathema_services() -> list[Provider]:
    """How `mathema.check` hands a function over."""
    return [
        Provider("ship", f"{__name__}.shipping:source_for"),
    ]
