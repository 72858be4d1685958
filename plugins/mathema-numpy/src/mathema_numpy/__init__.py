"""Claims about functions of numpy arrays."""

from mathema import Provider, hookimpl


@hookimpl
def mathema_tracers() -> list[Provider]:
    """`mathema.to_sympy` and `mathema.explore`."""
    return [
        Provider("to_sympy", f"{__name__}.tracer.formula:to_sympy"),
        Provider("explore", f"{__name__}.tracer.paths:explore"),
    ]


@hookimpl
def mathema_containers() -> list[Provider]:
    """Vectors as ndarrays. It comes first when a container has to be guessed."""
    return [Provider("ndarray", f"{__name__}.containers", cost=40, triggers=("numpy",))]


@hookimpl
def mathema_scalars() -> list[Provider]:
    """Parameters such as `np.float32` and `np.int32`."""
    return [Provider("numpy scalars", f"{__name__}.scalar_types:scalar", triggers=("numpy",))]


@hookimpl
def mathema_terms() -> list[Provider]:
    """`eigvalsh` in claims."""
    return [Provider("eigenvalues", f"{__name__}.claim_terms:TERMS", triggers=("eigvalsh",))]


@hookimpl
def mathema_models() -> list[Provider]:
    """Arrays, and the rows that are about them."""
    packages = ("numpy", "scipy", "bottleneck")
    return [Provider("arrays", f"{__name__}.models:model", triggers=packages)]


@hookimpl
def mathema_lifters() -> list[Provider]:
    """The tracer, for a call of a fixed shape that no other lifter can read."""
    return [Provider("tracer", f"{__name__}.tracer.lifter:lift", cost=90)]


@hookimpl
def mathema_commands() -> list[Provider]:
    """`mathema trace`."""
    return [Provider("trace", f"{__name__}.tracer.command:trace")]
