"""Specifications that code already has: guards, asserts, icontract and deal."""

from mathema import Provider, hookimpl


@hookimpl
def mathema_services() -> list[Provider]:
    """The built-in claims of a function, in the light of what it demands and promises."""
    return [Provider("specified", f"{__name__}.promises:specified")]


@hookimpl
def mathema_models() -> list[Provider]:
    """What the wrappers of the two libraries do."""
    return [Provider("contracts", f"{__name__}.decorators:model", triggers=("icontract", "deal"))]
