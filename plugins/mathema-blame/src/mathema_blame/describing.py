"""A function's formula and where it is defined, as text and as LaTeX, and its round-off."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from mathema import ir
from mathema.ir import Declined, Node
from mathema.libraries import Exact
from mathema.plain_data import assignments, literal
from mathema.run.tasks import Source
from mathema.sandbox.calling import guarding
from mathema.semantics.cases import Case, build_case, fixed_points
from mathema.semantics.objects import scalars
from mathema.semantics.problem import Problem, any_call, clauses_of
from mathema.sources.claim import Claim

from .measuring import Roundoff, measure
from .veiling import veil_for, veiled

NAMED_FROM = 6  # a repeated subexpression with this many operations is printed once, by name
MAX_CASES_SHOWN, MAX_PIECES = 12, 24
_ALIGNED = 48  # the longest value whose test is put in a column


@dataclass
class Formula:
    """What a call computes. `lines` and `defined` are in the format that was asked for."""

    call: str
    lines: list[str] = field(default_factory=list)
    defined: list[str] = field(default_factory=list)  # all must hold
    unlifted: list[str] = field(default_factory=list)  # where the formula says nothing, and why


@dataclass
class Description:
    """One formula for each combination of listed values, or the reason for having none."""

    formulas: list[Formula] = field(default_factory=list)
    declined: str = ""
    axioms: list[str] = field(default_factory=list)
    roundoff: Roundoff | None = None


def describe(
    source: Source,
    domain: str,
    latex: bool,
    claim: Claim | None = None,
    progress: Callable[[Description], None] = lambda description: None,
) -> Description:
    """Lift a function over its annotations, or over `domain`.

    Its round-off is measured over `domain`, or else over that of `claim`.
    """
    function = source.load()[0]
    problem = any_call(function, domain)
    with guarding(False), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        description = _lifted(problem, latex, lambda: veil_for(source, [problem.claim]))
        if domain or claim:
            progress(description)
            clauses = clauses_of(problem.claim if domain or not claim else claim)
            description.roundoff = measure(function, clauses)
            if veil := veil_for(source):
                description.roundoff = Roundoff(note=f"it depends on {veil.withheld}")
    return description


def _lifted(problem: Problem, latex: bool, veil: Callable[[], Any]) -> Description:
    if problem.unserved:
        name = problem.unserved[0].name
        return Description(declined=f"no installed plugin knows `{name}`; list its values in --for")
    try:
        shown = fixed_points(problem)[:MAX_CASES_SHOWN]
        cases = [build_case(problem, fixed, only_call=True) for fixed in shown]
    except Declined as declined:
        return Description(declined=veil().text(str(declined)))
    if any(is_in_counts(problem, case) for case in cases):
        return Description(declined="exact numbers and times are lifted as counts, not formulas")
    axioms = dict.fromkeys(axiom.callable for case in cases for axiom in case.axioms)
    formulas = [_formula(problem, case, latex, veil()) for case in cases]
    return Description(formulas, axioms=list(axioms))


def is_in_counts(problem: Problem, case: Case) -> bool:
    """Whether a call's graph counts cents or days, so that it would mislead if it were shown."""
    results = (each for _, value in case.calls[-1].lifted.returns for _, each in scalars(value, ""))
    is_coded = any(region.coding and region.scalar for region in problem.regions.values())
    return is_coded or any(isinstance(each, Exact) for each in results)


def _formula(problem: Problem, case: Case, latex: bool, veil: Any) -> Formula:
    call, fixed = case.calls[-1], case.model.fixed
    returns = [(when, list(scalars(value, ""))) for when, value in call.lifted.returns]
    slots = problem.subject.slots(call.term)
    passed = (assignments({s: fixed[s]}) if s in fixed else str(s) for s in map(str, slots))
    formula = Formula(f"{problem.name}({', '.join(passed)})")
    needs = _needs(call.lifted.failures, case.model.box)
    unlifted = [each for each in call.lifted.failures if each.error is ir.Unlifted]
    nodes = [part for _, parts in returns for _, part in parts if isinstance(part, Node)]
    nodes += [*(n for need in needs for n in need), *(each.condition for each in unlifted)]
    names = {} if latex else shared_parts([*nodes, *(when for when, _ in returns)])

    def write(node: Node) -> str:
        shown = veiled(ir.substitute(node, names), veil)
        return _latex(shown) if latex else ir.show(shown)

    def equation(head: str, node: Node) -> list[str]:
        pieces = [] if latex else _pieces(node, names)
        if len(pieces) < 2:
            return [f"{head} = {write(node)}"]
        values = [write(value) for _, value in pieces]
        tests = [*(f"if {write(test)}" for test, _ in pieces[:-1]), "otherwise"]
        width = max((len(each) for each in values if len(each) <= _ALIGNED), default=0)
        rows = zip(values, tests, strict=True)
        return [f"{head} =", *(f"    {value:<{width}}  {test}" for value, test in rows)]

    for position, (when, parts) in enumerate(returns, 1):
        if len(returns) > 1:
            formula.lines.append("otherwise" if position == len(returns) else f"if {write(when)}")
        for path, part in parts:
            head = formula.call + veil.text(path)
            head = rf"\mathrm{{{head}}}".replace("_", r"\_") if latex else head
            is_node = isinstance(part, Node)
            lines = equation(head, part) if is_node else [f"{head} = {veil.text(literal(part))}"]
            formula.lines += ["  " * (len(returns) > 1) + line for line in lines]
    for need, path_ in needs:
        formula.defined.append(write(need) + (path_ is not ir.TRUE) * f", if {write(path_)}")
    for failure in unlifted:
        where = f"{failure.span} " if failure.span else ""
        formula.unlifted.append(f"{write(failure.condition)} ({where}{veil.text(failure.note)})")
    definitions: list[str] = []
    while names:  # last first, so that each is written in the names before it
        shared, name = names.popitem()
        definitions[:0] = [f"  {line}" for line in equation(f"where {name.data}", shared)]
    formula.lines += definitions
    return formula


def _needs(failures: Sequence[ir.Failure], box: ir.Box) -> list[tuple[Node, Node]]:
    """What must hold, each with the path on which it must; what is already said is left out."""
    needs: dict[tuple[Node, Node], None] = {}

    def is_given(condition: Node) -> bool:
        return (condition, ir.TRUE) in needs or ir.decide(condition, box) is True

    for failure in failures:
        if failure.error is ir.Unlifted or ir.decide(failure.condition, box) is False:
            continue
        *before, last = ir.conjuncts(failure.condition) or [ir.TRUE]
        path = ir.conjunction(each for each in before if not is_given(each))
        for need in ir.conjuncts(ir.apply("not", last)):
            if not is_given(need):
                needs[need, path] = None
    return list(needs)


def _pieces(node: Node, names: Mapping[Node, Node]) -> list[tuple[Node, Node]]:
    """A choice as rows of a test and a value, of which the first that applies counts."""
    pieces: list[tuple[Node, Node]] = []
    pending = [(ir.TRUE, node)]
    while pending:
        path, each = pending.pop()
        if each.op == "ite" and each not in names and len(pieces) + len(pending) < MAX_PIECES:
            test, yes, no = each.args
            pending += [(path, no), (ir.conjunction([path, *ir.conjuncts(test)]), yes)]
        else:
            pieces.append((path, each))
    return pieces


def _latex(node: Node) -> str:
    import sympy

    return str(sympy.latex(ir.to_sympy(node)))


def shared_parts(roots: Sequence[Node]) -> dict[Node, Node]:
    """A name for each large subexpression that is used more than once."""
    order = list(ir.postorder(roots, lambda each: not each.binds))
    operands = {n: n.args[:1] if n.op == "library" else n.args for n in order}
    uses = Counter([*roots, *(arg for each in order for arg in operands[each])])
    taken = {variable.data for variable in ir.variables(*roots)}
    free_names = (f"t{i}" for i in range(1, 10_000) if f"t{i}" not in taken)
    sizes: dict[Node, int] = {}
    names: dict[Node, Node] = {}
    for each in order:
        sizes[each] = bool(each.args) + sum(sizes.get(arg, NAMED_FROM) for arg in operands[each])
        if uses[each] > 1 and sizes[each] >= NAMED_FROM and each.type != "tuple" and each.free:
            names[each], sizes[each] = ir.var(next(free_names), each.type), 0
    return names
