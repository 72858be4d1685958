"""Proofs by algebra, calculus and induction."""

from mathema import Provider, hookimpl

from .induction import PROVIDERS


@hookimpl
def mathema_provers() -> list[Provider]:
    """Only `calculus` imports sympy, and only when it needs an antiderivative."""
    binders = ("derivative", "integral", "limit")
    return [
        Provider("calculus", f"{__name__}.calculus.prover:prove", cost=5, triggers=binders),
        Provider("identities", f"{__name__}.identities:prove", cost=10),
        Provider("waves", f"{__name__}.waves:prove", cost=9, triggers=("sin", "cos")),
        Provider("signs", f"{__name__}.signs:prove", cost=35),
        Provider("cases", f"{__name__}.cases:prove", cost=40),
        Provider("rearrange", f"{__name__}.rearrange:prove", cost=50),
        *PROVIDERS,
    ]
