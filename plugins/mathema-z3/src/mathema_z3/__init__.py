"""Proofs and counterexamples from the z3 solver."""

from mathema import Provider, hookimpl

_ON_LISTS = ("list.ints", "list.reals", "loop", "recursion", "all", "any")


@hookimpl
def mathema_provers() -> list[Provider]:
    """Goals that z3 can be told in full, then those where it sees some terms as unknowns."""
    return [
        Provider("z3", f"{__name__}.provers:decide", cost=20),
        Provider("z3-facts", f"{__name__}.provers:prove_from_facts", cost=45),
        Provider("lists", f"{__name__}.lists:prove", cost=7, triggers=_ON_LISTS),
    ]
