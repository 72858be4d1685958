"""Says where precision was lost, suggests rewrites, and shows formulas."""

from mathema import Provider, hookimpl


@hookimpl
def mathema_commands() -> list[Provider]:
    """`mathema describe`."""
    return [
        Provider("describe", f"{__name__}.command:command"),
    ]


@hookimpl
def mathema_services() -> list[Provider]:
    """The work behind the core's own names."""
    return [
        Provider("blame", f"{__name__}.blame:blamed"),
        Provider("rewrite", f"{__name__}.blame:mended"),
        Provider("exhibits", f"{__name__}.exhibiting:with_exhibits"),
    ]
