"""Looks at a whole code base: audit, coverage, docsync and axiom packs."""

from mathema import Provider, hookimpl


@hookimpl
def mathema_commands() -> list[Provider]:
    """Those that survey many functions."""
    return [
        Provider("audit", f"{__name__}.commands.audit:command"),
        Provider("claims", f"{__name__}.commands.claims:command"),
        Provider("compendium", f"{__name__}.commands.compendium:command"),
        Provider("coverage", f"{__name__}.commands.coverage:command"),
        Provider("docsync", f"{__name__}.commands.docsync:command"),
    ]


@hookimpl
def mathema_services() -> list[Provider]:
    """The work behind the core's own names."""
    return [
        Provider("audit", f"{__name__}.auditing:audit"),
        Provider("suggest", f"{__name__}.suggesting:suggestions"),
    ]
