"""What a claim's variables range over, and the terms for collections, matrices and time."""

from mathema import Provider, hookimpl

_COLLECTIONS = ("range", "zip", "enumerate", "reversed", "list", "set", "count", ".truth")
_COLLECTIONS += (".keys()", ".values()", ".items()")  # type: ignore[assignment]
_MATRICES = ("eye", "trace", "inv", ".T", ".shape", ".along")
TIME_FIELDS = ("year", "month", "day", "hour", "minute", "second", "microsecond")
TIME_FIELDS += ("days", "seconds", "microseconds")  # type: ignore[assignment]
TIME_METHODS = ("weekday", "isoweekday", "toordinal", "total_seconds", "date")
_TIME = ("date", "datetime", "timedelta", *(f".{name}" for name in TIME_FIELDS))
_TIME += tuple(f".{name}()" for name in TIME_METHODS)


@hookimpl
def mathema_scalars() -> list[Provider]:
    """Exact numbers, dates and durations."""
    return [
        Provider("exact numbers", f"{__name__}.exact:scalar", triggers=("decimal", "fractions")),
        Provider("times", f"{__name__}.times:scalar", triggers=("datetime",)),
    ]


@hookimpl
def mathema_containers() -> list[Provider]:
    """Arrays that are run, and never lifted."""
    return [
        Provider("jax arrays", f"{__name__}.jax_arrays", cost=60, triggers=("jax",)),
        Provider("torch tensors", f"{__name__}.torch_tensors", cost=60, triggers=("torch",)),
    ]


@hookimpl
def mathema_terms() -> list[Provider]:
    """The functions, fields and methods of the claim language beyond those on numbers."""
    return [
        Provider("collections", f"{__name__}.terms.collections:TERMS", triggers=_COLLECTIONS),
        Provider("matrices", f"{__name__}.terms.matrices:TERMS", triggers=_MATRICES),
        Provider("time", f"{__name__}.terms.time:TERMS", triggers=_TIME),
    ]


@hookimpl
def mathema_services() -> list[Provider]:
    """Reading domains and annotations, and the terms that bind names."""
    return [
        Provider("variables", f"{__name__}.declaring:Declarer"),
        Provider("resolve_term", f"{__name__}.terms.resolving:resolve"),
        Provider("comprehension", f"{__name__}.terms.comprehensions:value"),
        Provider("compound", f"{__name__}.terms.comprehensions:relation"),
    ]
