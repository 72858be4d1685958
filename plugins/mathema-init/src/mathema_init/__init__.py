"""Sets a project up for mathema."""

from mathema import Provider, hookimpl


@hookimpl
def mathema_commands() -> list[Provider]:
    """`mathema init` and `mathema pre-commit`."""
    return [
        Provider("init", f"{__name__}.command:command"),
        Provider("pre-commit", f"{__name__}.hook:command"),
    ]
