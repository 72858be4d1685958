"""Read a claim as the graph of its float64 run: what `concrete` does, written as nodes."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from mathema import ir
from mathema.claims import Point, Region, Term
from mathema.ir import TRUE, Declined, Lifted, Node, Range, apply, const, nearest_float
from mathema.libraries import EXACT_VALUES
from mathema.plugin import ALLOWANCE, SIZE_LIMIT, FloatGoal
from mathema.semantics.allowance import EXACT, Allowance, Policy
from mathema.semantics.annotations import library_of
from mathema.semantics.cases import build_case
from mathema.semantics.domains import Member
from mathema.semantics.graph_reader import Excluded, Lift, SymbolicReader
from mathema.semantics.problem import Problem
from mathema.semantics.reader import Closure, Lazy

from .conversions import EXACT_INTS, NEVER, Conversions
from .lifting import FloatLifting, check_plain_numbers

Computed = dict[tuple[Node, Node], None]  # (path, node), in order
_PLAIN_NUMBERS = ("builtins.", "math.")  # other libraries return numbers that round their own way
_AS_INTS = ("decimal", "fractions", "datetime")  # the libraries whose values are lifted as ints
_PLAIN_TYPES = ("", "builtins", "typing", "types", "collections", "numbers", *_AS_INTS)


def is_allowance(each: Node) -> bool:
    """Whether a node is a comparison of the claim's that may miss by the allowance."""
    return each.op == "library" and each.data == ALLOWANCE


def strictly(truth: Node) -> Node:
    """A relation without its allowances."""
    if not any(map(is_allowance, ir.postorder([truth]))):
        return truth
    return ir.rewrite(truth, lambda each: each.args[0] if is_allowance(each) else each)


class FloatReader(SymbolicReader):
    """Marks the allowances, and notes every operation that is run, whether or not it is used."""

    def __init__(
        self,
        problem: Problem,
        numbers: Conversions,
        computed: dict[bool, Computed],
        lift: Lift,
        own_error: type[Exception],
    ) -> None:
        super().__init__(partial(self._noting, lift), own_error)
        self._problem, self._numbers, self._computed = problem, numbers, computed
        self._in_relation = False

    def _note(self, path: Node, each: Node) -> None:
        self._computed[self._in_relation][apply("and", self.path, path), each] = None

    def _noting(self, lift: Lift, function: Any, args: Sequence[Any], kwargs: Any) -> Lifted:
        lifted = lift(function, args, kwargs)
        if lifted.computed is None:
            raise Declined("the lifter does not say which operations are run")
        paths = {path: ir.conjunction(path) for path in {path for path, _ in lifted.computed}}
        for path, each in lifted.computed:
            if each.op != "library" or each.data != SIZE_LIMIT:
                self._note(paths[path], each)
            elif self._numbers.magnitude(each.args[0]) > each.args[1].data:
                raise Declined(f"`{ir.show(each, 60)}` may be too large for what is done with it")
        return lifted

    def condition(self, term: Term, policy: Policy = EXACT) -> Closure:
        if any(term is end for end in self._problem.exact_ends):
            return lambda env: TRUE  # runs are bounded by the rounded end instead
        self._in_relation |= term is self._problem.relation
        return super().condition(term, policy)

    def scalar(self, op: str, *operands: Any) -> Any:
        if op == "pow" and operands[0] is apply("exp", 1):  # a power of the float e, not `exp`
            operands = (apply("float", operands[0]), *operands[1:])
        result = super().scalar(op, *operands)
        if not isinstance(result, Node):
            return result
        self._note(TRUE, result := strictly(result) if result.type == "bool" else result)
        return result

    def reduce(self, op: str, vector: Any) -> Any:
        total = super().reduce(op, vector)
        if op != "sum" or not isinstance(total, Node) or total.type != "real":
            return total
        terms = self._vector(vector).elements()
        if terms is None:
            is_float = self._numbers.as_int(total) == NEVER
            return ir.library("math.fsum", total) if is_float else total
        if len(terms) <= 2:  # one rounding at most
            return total
        if self._numbers.as_int(ir.node(terms[0])) == NEVER:
            floats = ir.Vector.of([apply("float", each) for each in terms])
            return ir.library("math.fsum", apply("float", floats.reduce("sum")))
        return ir.library("the claim's sum", total)  # `fsum` or `sum`, as the first term falls

    def compare_scalars(self, op: str, left: Any, right: Any, allowance: Allowance) -> Node:
        result = super().compare_scalars(op, left, right, allowance)
        if isinstance(left, EXACT_VALUES) or isinstance(right, EXACT_VALUES):
            return result  # its sides are counts of some unit, to which no allowance applies
        wanted = "eq" if op == "approx" else op
        if result.op != wanted or wanted not in ("eq", "le", "ge"):
            return result
        if any(side.type not in ("int", "real") for side in result.args):
            return result
        absolute, relative = self._limits(allowance, *result.args)
        limits = [const(Fraction(absolute)), const(Fraction(relative))]
        return ir.library(ALLOWANCE, result, limits) if absolute or relative else result

    def _limits(self, allowance: Allowance, left: Node, right: Node) -> tuple[float, float]:
        """No more than a real run is allowed, whichever sides hold ints at the time."""
        absolute, relative = allowance.absolute, allowance.relative
        if left.type == right.type == "int":
            return absolute if allowance.for_exact_numbers else 0, 0
        sizes = [self._numbers.as_int(side) for side in (left, right)]
        if min(sizes) >= 0 and max(sizes) * relative > 0.5:  # two ints must be equal
            relative = 0
        if min(sizes) >= 0 and not allowance.for_exact_numbers:
            absolute = min(absolute, 0.5)
        share = 0.25 if max(sizes) > EXACT_INTS else 1  # taking the gap rounds a huge int
        return absolute * share, relative * share

    def connect(self, op: str, left: Any, right: Lazy) -> Node:
        if strictly(left) is left:
            return super().connect(op, left, right)
        # `or` goes on unless the left is strictly true, `and` whenever it is nearly so.
        reached = apply("not", strictly(left)) if op == "or" else TRUE
        earlier = len(self.failures)
        with self._guarded(reached):
            result = apply(op, left, right())
        if op == "and":  # an input is excluded only where the run is sure to get that far
            self.failures[earlier:] = [
                part for each in self.failures[earlier:] for part in _split(each, strictly(left))
            ]
        return result

    def negate(self, truth: Any) -> Any:
        return apply("not", strictly(truth))

    def boolean(self, truth: Any) -> Any:
        return strictly(truth)


def _split(failure: ir.Failure, is_reached: Node) -> list[ir.Failure]:
    if not isinstance(failure, Excluded):
        return [failure]
    surely = replace(failure, condition=apply("and", is_reached, failure.condition))
    return [surely, ir.Failure(**vars(failure))]


def float_range(region: Region) -> Range:
    """The closed range of the values that are run: ends rounded, and `|inf|` for a missing one."""
    span, limit = region.range, nearest_float(region.limit)
    low, high = span.low, span.high
    if region.kind == "set":
        return Range(Fraction(min(region.members)), Fraction(max(region.members)))
    if region.kind == "int":
        most = int(Fraction(repr(limit)))
        low = min(-most, high) if low == -math.inf else low
        return Range(low, max(most, low) if high == math.inf else high)
    low, high = nearest_float(low), nearest_float(high)
    low = math.nextafter(low, math.inf) if span.low_open else low
    high = math.nextafter(high, -math.inf) if span.high_open else high
    low = min(-limit, high) if span.low == -math.inf else low
    high = max(limit, low) if span.high == math.inf else high
    return rounded(Range(low, high))


def rounded(span: Range) -> Range:
    """A closed range with the nearest finite floats for ends."""
    most = sys.float_info.max
    low, high = (min(max(nearest_float(end), -most), most) for end in (span.low, span.high))
    return Range(Fraction(low), Fraction(high))


def _is_narrow(region: Region) -> bool:
    """Whether a variable is any one float of a library's own width."""
    return hasattr(region.scalar, "bits") and region.kind == "real" and not region.shape


def _as_held(problem: Problem, fixed: Point) -> dict[Node, Node]:
    """Each narrow variable as rounded to its width, which tells provers that it is so already."""
    held: dict[Node, Node] = {}
    for name, region in problem.regions.items():
        if _is_narrow(region) and name not in fixed:
            rounded = region.scalar.symbolic(ir.var(name)).number(None)
            held |= {ir.var(name): rounded, rounded: rounded}
    return held


def _arrays(problem: Problem) -> list[Any]:
    """The containers of libraries that the function and the claim's other callees are handed."""
    found = [domain.container for domain in problem.domains.values()]
    for callee in problem.callees.values():
        found += [each.container for each in callee.containers.values()]
    return [each for each in found if each not in (None, list, tuple)]


def _has_rounding(container: Any) -> bool:
    """Only the models of numpy and pandas say how they round."""
    return library_of(container) in ("numpy", "pandas")


def _check_runnable(problem: Problem) -> None:
    for name, region in problem.regions.items():
        if region.kind == "complex":
            raise Declined("complex arithmetic has no model in floats")
        foreign = region.kind != "set" and library_of(region.annotation) not in _PLAIN_TYPES
        foreign = foreign and not _is_narrow(region)
        container = problem.domains[name].container
        if (foreign or container not in (None, list, tuple)) and not _has_rounding(container):
            raise Declined(f"the arithmetic of `{name}`'s library has no model in floats")
        kinds = {isinstance(each, float) for each in region.members}
        if region.shape and len(kinds) > 1:
            raise Declined(f"`{name}` mixes ints and floats")
        for each in (*region.members, *region.excluded):
            if isinstance(each, Member) and each.node.op != "const":
                (value,) = ir.float_evaluator([each.node])({})
                if value is ir.UNDEFINED or value != each:
                    raise Declined(f"a listed value of `{name}` is not a plain number")
    if not all(map(_has_rounding, _arrays(problem))):
        raise Declined("the arithmetic of these series has no model in floats")


def _proven_box(problem: Problem, box: ir.Box, run: ir.Box) -> ir.Box:
    """Where a proof of the mathematics holds. An irrational end is moved in, to be safe."""
    irrational = {end.args[0].value for end in problem.exact_ends}

    def inner(variable: Node) -> Range:
        if variable.data.partition("[")[0] not in irrational:
            return box[variable]
        low, high = float(run[variable].low), float(run[variable].high)
        low, high = math.nextafter(low, math.inf), math.nextafter(high, -math.inf)
        if variable.type == "int" or low > high:
            raise Declined(f"an end of `{variable.data}` is irrational")
        return Range(Fraction(low), Fraction(high))

    return {variable: inner(variable) for variable in box}


def read_in_floats(problem: Problem, fixed: Point, proven: bool) -> list[FloatGoal]:
    """What must be shown of one case: that the premises can be evaluated, and then the claim."""
    _check_runnable(problem)
    computed: dict[bool, Computed] = {False: {}, True: {}}
    ranges = {n: float_range(r) for n, r in problem.regions.items() if n not in fixed}
    numbers = Conversions(
        {ir.var(n, "int"): r for n, r in ranges.items() if problem.regions[n].kind == "int"}
    )
    contexts: list[FloatLifting] = []

    def lifting(box: ir.Box, lengths: Sequence[Node]) -> FloatLifting:
        contexts.append(FloatLifting(box, lengths))
        return contexts[-1]

    reading = partial(FloatReader, problem, numbers, computed)
    case = build_case(problem, fixed, reading=reading, lifting=lifting)
    for axiom in case.axioms:
        if not axiom.callable.startswith(_PLAIN_NUMBERS):
            raise Declined(f"no accuracy is known for `{axiom.callable}`")
    model, held = case.model, _as_held(problem, fixed)

    def explicit(root: Node) -> Node:
        return numbers.explicit(ir.substitute(root, held) if held else root)

    box = {v: ranges.get(v.data.partition("[")[0], known) for v, known in model.box.items()}
    before, during = (
        tuple((explicit(path), explicit(each)) for path, each in computed[stage])
        for stage in (False, True)
    )
    premises = tuple(map(explicit, model.premises))
    failures = tuple(replace(each, condition=explicit(each.condition)) for each in model.failures)
    known = _proven_box(problem, model.box, box) if proven else None
    spans = {explicit(each): span for each, span in case.spans.items()}
    claim = FloatGoal(explicit(model.conclusion), box, premises, failures, during, known, spans)
    goals = [FloatGoal(TRUE, box, computed=before, spans=spans), claim] if before else [claim]
    if _arrays(problem) or any(each.has_models for each in contexts):
        check_plain_numbers(node for goal in goals for node in goal.nodes)
    return goals
