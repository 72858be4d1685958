"""A claim's inputs, for plugins that generate tests."""

from mathema import Provider, hookimpl


@hookimpl
def mathema_services() -> list[Provider]:
    """The class that `mathema.plugin.Inputs` names."""
    return [
        Provider("inputs", f"{__name__}.inputs:Inputs"),
    ]
