"""What the provers can show of a rewrite: that its provisos hold, and how far it may err."""

from __future__ import annotations

import math
from fractions import Fraction

from mathema import ir
from mathema.ir import Declined, Failure, Node, Range, apply
from mathema.plugin import FloatGoal, Goal, Proof
from mathema.registry import registry
from mathema.routing import ProofSession, over_the_reals

from .forms import Form, Site
from .samples import Domain

_PROVISO_EFFORT, _BOUND_EFFORT = 100, 30
_MARGIN = 20  # times the worst error found: bounds are seldom closer
_WORTH_PROVING = 1e-12


def is_proven(proviso: Node, domain: Domain) -> bool:
    """Whether a condition holds at every input of the domain at which the code is defined."""
    if domain.model.fixed or not proviso.free <= domain.passed.keys():
        return False
    model = domain.model
    defined = [apply("not", failure.condition) for failure in model.failures]
    conclusion = ir.substitute(apply("and", _defined(proviso), proviso), domain.passed)
    goal = Goal(conclusion, model.box, (*model.premises, *defined))
    return isinstance(ProofSession(_PROVISO_EFFORT).prove(over_the_reals(goal)), Proof)


def proven_bound(site: Site, form: Form, domain: Domain, worst: float) -> float | None:
    """A bound on the result's relative error all over the domain, with an equal form in place."""
    result, box = site.result(form), domain.model.box
    if domain.is_everyday or worst > _WORTH_PROVING or not registry().providers("float_provers"):
        return None
    # The graph has the form wherever the site's value occurs, and the source only at one place.
    uses = ir.fold(site.value, lambda node, counts: 1 if node is site.node else sum(counts))
    meant = [domain.passed.get(each, ir.FALSE) for each in result.free]
    if uses != 1 or any(each not in box or each.type != "real" for each in meant):
        return None
    result = ir.substitute(result, domain.passed)
    bound = float(f"1e{math.ceil(math.log10(_MARGIN * max(worst, 1e-16)))}")
    goal = FloatGoal(
        apply("le", apply("relative_roundoff", result), bound),
        {each: _outwards(box[each]) for each in ir.variables(result)},
        failures=(Failure(apply("not", _defined(result)), ArithmeticError),),
    )
    try:
        registry().service("proof_in_floats")(goal, ProofSession(_BOUND_EFFORT))
    except Declined:
        return None
    return bound


def _defined(root: Node) -> Node:
    """Where each operation that is run is defined."""

    def visit(node: Node, inner: list[Node]) -> Node:
        if node.op == "ite":
            return apply("and", inner[0], apply("ite", node.args[0], *inner[1:]))
        return ir.conjunction([*inner, ir.defined(node)])

    return ir.fold(root, visit)


def _outwards(known: Range) -> Range:
    """A closed range of finite floats that holds each float that the domain's ends round to."""
    most = math.nextafter(math.inf, 0)
    low, high = (max(-most, min(most, ir.nearest_float(end))) for end in (known.low, known.high))
    return Range(Fraction(low), Fraction(high))
