"""Compare two versions of a function, and find the mutants that its claims miss."""

from mathema import Provider, hookimpl


@hookimpl
def mathema_commands() -> list[Provider]:
    """Neither stores anything, or changes any source."""
    return [
        Provider("diff", f"{__name__}.changes.command:command"),
        Provider("mutate", f"{__name__}.mutants.command:command"),
    ]


@hookimpl
def mathema_services() -> list[Provider]:
    """The work behind `Project.diff`, and what a tripped lock says of the new body."""
    return [
        Provider("diff", f"{__name__}.changes.diffing:diff_data"),
        Provider("since_locked", f"{__name__}.changes.since_locked:since_locked"),
    ]
