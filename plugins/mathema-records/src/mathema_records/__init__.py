"""Records, acceptances, locks and review."""

from mathema import Provider, hookimpl


@hookimpl
def mathema_commands() -> list[Provider]:
    """Those that read or write `.mathema/`."""
    return [
        Provider("accept", f"{__name__}.commands.accept:command"),
        Provider("lock", f"{__name__}.commands.lock:command"),
        Provider("pin", f"{__name__}.commands.pin:command"),
        Provider("review", f"{__name__}.commands.review:command"),
        Provider("unlock", f"{__name__}.commands.unlock:command"),
        Provider("verify", f"{__name__}.commands.verify:command"),
    ]


@hookimpl
def mathema_services() -> list[Provider]:
    """The work behind the core's own names."""
    return [
        Provider("form", f"{__name__}.forms:form_of"),
        Provider("lock", f"{__name__}.services:lock"),
        Provider("reads", f"{__name__}.reads.api"),
        Provider("recall", f"{__name__}.recalling:check_recalling"),
        Provider("remedy", f"{__name__}.remedies:remedy"),
        Provider("scheduler", f"{__name__}.remote:delegating"),
        Provider("value_fingerprint", f"{__name__}.reach:value_fingerprint"),
        Provider("veil", f"{__name__}.private.veil:veil_for"),
        Provider("verify", f"{__name__}.gate:gate"),
        Provider("watch_import", f"{__name__}.watching:watch_import"),
        Provider("watch_task", f"{__name__}.watching:watch_task"),
        Provider("witnesses", f"{__name__}.services:witnesses"),
        Provider("write_spec", f"{__name__}.services:write_spec"),
    ]
