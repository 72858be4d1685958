"""Reports as text and as JSON."""

from ..hookspecs import Provider, hookimpl


@hookimpl
def mathema_services() -> list[Provider]:
    """A `Record` prints itself through this, since results lie below the code that shows them."""
    return [Provider("record_text", f"{__name__}.text:record_text")]
