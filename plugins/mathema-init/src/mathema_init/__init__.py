"""Sets a project up for mathema."""

from mathema import Provider, hookimpl


@hookimpl
def mathema_commands() -> list[Provider]:
    """`mathema init`."""
    return [
        Provider("init", f"{__name__}.command:command"),
    ]
