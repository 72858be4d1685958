"""What library functions compute, as data."""

from mathema import Provider, hookimpl

PACKS = (
    "builtins", "cmath", "math", "statistics", "bottleneck", "numpy", "pandas", "polars", "scipy",
)  # fmt: skip


@hookimpl
def mathema_axioms() -> list[Provider]:
    """One pack for each module that is described."""
    return [Provider(pack, f"{__name__}.reader:{pack}", triggers=(pack,)) for pack in PACKS]
