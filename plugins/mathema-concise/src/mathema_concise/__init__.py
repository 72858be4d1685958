"""Reports as file:line:column: message, which editors understand."""

from mathema import Provider, hookimpl


@hookimpl
def mathema_reporters() -> list[Provider]:
    """`--format concise`."""
    return [Provider("concise", f"{__name__}.report:render")]
