"""The checks that `mathema.testing` makes of a plugin."""

from mathema import Provider, hookimpl

KINDS = ("domain", "lifter", "model", "prover", "reporter")


@hookimpl
def mathema_services() -> list[Provider]:
    """The check of each kind of provider."""
    return [Provider(f"check_{kind}", f"{__name__}.checks:check_{kind}") for kind in KINDS]
