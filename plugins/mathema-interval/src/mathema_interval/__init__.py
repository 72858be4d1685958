"""Proofs by rigorous interval arithmetic."""

from mathema import Provider, hookimpl


@hookimpl
def mathema_provers() -> list[Provider]:
    steps = ("floor", "ceil", "trunc", "round", "floordiv", "mod", "bitand", "bitxor", "rshift")
    return [
        Provider("grids", f"{__name__}.grids:prove", cost=12, triggers=steps),
        Provider("interval", f"{__name__}.prover:prove", cost=30),
    ]


@hookimpl
def mathema_float_provers() -> list[Provider]:
    return [Provider("roundoff", f"{__name__}.roundoff.prover:prove")]


@hookimpl
def mathema_error_bounds() -> list[Provider]:
    return [Provider("roundoff-bound", f"{__name__}.roundoff.prover:bound")]
