"""Scalar and list domains, and the search for inputs that break a claim."""

from mathema import Provider, hookimpl


@hookimpl
def mathema_domains() -> list[Provider]:
    """Numbers, sets, and lists of those. Any more particular provider comes first."""
    return [Provider("plain", f"{__name__}.domains:provide", cost=90)]


@hookimpl
def mathema_samplers() -> list[Provider]:
    """The cheap, likely inputs before the provers; the longer searches after them."""
    return [
        Provider("corners", f"{__name__}.corners:sample", cost=10),
        Provider("landmarks", f"{__name__}.landmarks:sample", cost=15),
        Provider("thresholds", f"{__name__}.thresholds:sample", cost=20),
        Provider("boundaries", f"{__name__}.boundaries:sample", cost=50),
        Provider("tracing", f"{__name__}.tracing:sample", cost=55),
        Provider("roundoff", f"{__name__}.roundoff:sample", cost=58),
        Provider("draws", f"{__name__}.draws:sample", cost=60),
        Provider("sweeping", f"{__name__}.sweeping:sample", cost=70),
        Provider("long vectors", f"{__name__}.long_vectors:sample", cost=80),
    ]


@hookimpl
def mathema_services() -> list[Provider]:
    """What further runs can tell of a claim or of a witness."""
    return [
        Provider("constants", f"{__name__}.constants:constants"),
        Provider("estimator", f"{__name__}.estimator:Estimator"),
        Provider("exact_result", f"{__name__}.balls:exact_result"),
        Provider("rounding_judge", f"{__name__}.rounding:RoundingJudge"),
        Provider("shrink", f"{__name__}.shrinking:shrink"),
        Provider("sizing", f"{__name__}.sizing:Sizing"),
    ]
