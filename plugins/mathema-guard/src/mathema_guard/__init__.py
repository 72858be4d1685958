"""What keeps the user's code from harming anything, and one claim from bearing on another."""

from mathema import Provider, hookimpl


@hookimpl
def mathema_services() -> list[Provider]:
    """The core calls no function of the user's unless these load."""
    return [
        Provider("awaited", f"{__name__}.awaiting:awaited"),
        Provider("confirm", f"{__name__}.confirming:confirm"),
        Provider("effects", f"{__name__}.effects"),
        Provider("is_inert", f"{__name__}.inertness:is_inert"),
        Provider("keeper", f"{__name__}.keeping:Keeper"),
        Provider("live_handle", f"{__name__}.handles:live_handle"),
        Provider("vet_import", f"{__name__}.marks:vet_import"),
    ]
