"""A problem as graphs: one model for each combination of the variables that cannot be symbolic."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import Any

from .. import ir
from ..claims import Point, Region
from ..contracts import Axiom, Model
from ..ir import FALSE, TRUE, Complex, Declined, Environment, Node, Range, Span, Vector, apply
from ..ir.ops import Undecided
from ..plain_data import leaves
from .domains import Member
from .graph_reader import Call, Choices, ClaimUndefined, Excluded, SymbolicReader, symbolic
from .lifting import LiftingContext
from .problem import Problem

MAX_CASES = 256
MAX_PARTS = 64  # of a conjunction, that are evaluated one by one
MAX_READINGS = 32  # combinations of the shapes that a claim's calls may return
Reading = Callable[..., SymbolicReader]


@dataclass(eq=False)
class Case:
    """A model, with what the core needs to hold it against real runs."""

    model: Model
    calls: list[Call] = field(default_factory=list)
    roundoffs: dict[int, Node] = field(default_factory=dict)
    axioms: list[Axiom] = field(default_factory=list)
    facts: list[Node] = field(default_factory=list)  # what axioms say of opaque library calls
    lines: dict[tuple[str, int], frozenset[int]] = field(default_factory=dict)  # that were lifted

    def take(self, reader: SymbolicReader) -> None:
        """Keep what a reader has lifted."""
        self.calls += reader.calls
        for lifted in reader.lifts:
            for function, lines in lifted.lines.items():
                self.lines[function] = lines | self.lines.get(function, frozenset())

    @property
    def nodes(self) -> list[Node]:
        """Every root of the model."""
        model = self.model
        return [*model.premises, *(each.condition for each in model.failures), model.conclusion]

    @cached_property
    def spans(self) -> dict[Node, Span]:
        """Where the code first computes each node."""
        return {n: span for call in reversed(self.calls) for n, span in call.lifted.spans.items()}

    @cached_property
    def judgement(self) -> tuple[Node, Node]:
        """That a point meets the premises and breaks the claim; that the graph cannot tell.

        It cannot in unlifted code, nor where a term of the claim has no value for the result.
        """
        return self._judgement(self.model.conclusion)

    def _judgement(self, conclusion: Node) -> tuple[Node, Node]:
        breaks, unlifted = apply("not", conclusion), FALSE
        for failure in reversed(self.model.failures):
            known = failure.error not in (ir.Unlifted, ClaimUndefined)
            breaks = apply("ite", failure.condition, known, breaks)
            unlifted = apply("ite", failure.condition, not known, unlifted)
        inside = ir.conjunction(self.model.premises)
        return apply("and", inside, breaks), apply("and", inside, unlifted)

    @cached_property
    def _evaluators(self) -> tuple[Any, ...]:
        return tuple(ir.exact_evaluator(self.judgement, bits) for bits in [(192,), (192, 2400)])

    @cached_property
    def _breaks_a_part(self) -> Any:
        """No precision shows that `sin(x)^2 + cos(x)^2 == 1`, which must not hide a later part."""
        parts = list(ir.conjuncts(self.model.conclusion))[1:MAX_PARTS]
        return ir.exact_evaluator([self._judgement(part)[0] for part in parts], (192,))

    @cached_property
    def _premises(self) -> Any:
        return ir.exact_evaluator([ir.conjunction(self.model.premises)], (192,))

    def _in_box(self, env: Environment) -> bool:
        box = self.model.box
        return all(each in box[v] for v in box for each in leaves(env.get(v.data, [])))

    def admits(self, env: Environment) -> bool:
        """Whether a point certainly lies in the domain and meets the premises, over the reals."""
        return self._in_box(env) and self._premises(env)[0] is True

    def fails_exactly(self, env: Environment, thorough: bool = True) -> bool | None:
        """Whether the claim is certainly false here over the reals; None in unlifted code."""
        if not self._in_box(env):
            return False
        breaks, unlifted = self._evaluators[thorough](env)
        if breaks is ir.UNDEFINED and unlifted is False:
            return any(each is True for each in self._breaks_a_part(env))
        return None if unlifted is True else breaks is True


def fixed_points(problem: Problem, also: Sequence[str] = ()) -> list[Point]:
    """Each combination of values for the variables over sets, and for those named."""
    names = [
        n for n, r in problem.regions.items() if (r.kind == "set" and not r.shape) or n in also
    ]
    members = [problem.domains[name].members() or () for name in names]
    if not also and math.prod(map(len, members)) > MAX_CASES:
        raise Declined(f"the claim has more than {MAX_CASES} combinations of listed values")
    return [dict(zip(names, values, strict=True)) for values in product(*members)]


def build_case(
    problem: Problem,
    fixed: Point,
    only_call: bool = False,
    reading: Reading = SymbolicReader,
    lifting: Callable[..., LiftingContext] = LiftingContext,
) -> Case:
    """Lift the claim and the code, or only the relation's first term. Raises `Declined`."""
    if problem.partly_drawn and not only_call:
        name = problem.partly_drawn[0]
        raise Declined(f"`{name}` ranges over only part of its annotation; give it a `for`")
    box: dict[Node, Range] = {}
    premises: list[Node] = []
    env = _lengths(problem, box)
    for name, region in problem.regions.items():
        if name in fixed:
            env[name] = symbolic(fixed[name])
        elif region.kind == "language":
            env[name] = _text_variable(name, problem.domains[name], premises)
        else:
            env[name] = _variable(name, region, env, box, premises)
        if region.coding:
            env[name] = _decoded(region.coding.symbolic, env[name])
    context = lifting(box, [env[name] for name in problem.dimensions])
    context.premises = tuple(premises)
    case = Case(Model(fixed, box, (), (), TRUE))
    try:
        reader = _reader(problem, context, reading)
        for term in (*problem.exact_ends, *problem.premises):
            reader.condition(replace(term, kind="not", args=(term,)))  # `P => Q` denies `P`
            holds, failures = reader.capture(lambda: reader.condition(term)(env))  # noqa: B023
            for failure in failures:
                if failure.error is ir.Unlifted:
                    raise Declined(failure.note, failure.span)
                premises.append(apply("not", failure.condition))
            premises.append(holds)
        case.take(reader)
        premises += [apply("not", each) for each in reader.outside]
        if only_call:
            reader.value(problem.relation.args[0])(env)
            case.calls, model = reader.calls, replace(case.model, premises=tuple(premises))
        else:
            model = _read_relation(problem, env, context, case, premises, reading)
    except (TypeError, ValueError, LookupError, RecursionError, Undecided) as error:
        raise Declined(
            f"the claim's terms do not fit what the function returns ({error})"
        ) from None
    case.model, case.axioms = model, list(context.used)
    return case


def _reader(problem: Problem, context: LiftingContext, reading: Reading) -> SymbolicReader:
    reader = reading(context.lift, ClaimUndefined)
    reader.allow_complex, reader.is_exact = problem.has_complex, problem.is_exact
    reader.box = context.box
    return reader


def _read_relation(
    problem: Problem,
    env: dict[str, Any],
    context: LiftingContext,
    case: Case,
    premises: list[Node],
    reading: Reading,
) -> Model:
    failures: dict[Node, ir.Failure] = {}
    conclusion = TRUE
    choices: Choices | None = Choices()
    for _ in range(MAX_READINGS):
        assert choices
        reader = _reader(problem, context, reading)
        reader.choices, reader.assumed_defined = choices, problem.assumed_defined
        reader.allow_none = problem.has_none
        try:
            holds = reader.condition(problem.relation, problem.allowances)(env)
            if reader.calculus and not {*reader.calculus} <= {*ir.postorder([holds])}:
                raise Declined("the claim does not depend on the value of a calculus term in it")
        except Declined as error:
            if not choices.counts:
                raise
            holds = TRUE  # harmless if this shape of result cannot occur
            reader.failures.append(
                ir.Failure(choices.condition, ir.Unlifted, error.span, error.reason)
            )
        conclusion = apply("and", conclusion, ir.implies(choices.condition, holds))
        for failure in reader.failures:
            failures.setdefault(failure.condition, failure)
        premises += [apply("not", each) for each in reader.outside]
        case.take(reader)
        case.roundoffs |= reader.roundoffs
        if max(choices.counts, default=0) > MAX_READINGS:
            raise Declined("the function returns values of too many shapes")
        choices = choices.following()
        if choices is None:
            break
    else:
        raise Declined("the function returns values of too many shapes")
    is_empty = (apply("eq", env[name], 0) for name in problem.may_be_empty)
    kept = _without_excluded(failures.values(), ir.disjunction(is_empty), case.model.box, premises)
    parts = tuple(dict.fromkeys(part for each in premises for part in ir.conjuncts(each)))
    return replace(case.model, premises=parts, failures=tuple(kept), conclusion=conclusion)


def _without_excluded(
    failures: Iterable[ir.Failure], some_input_is_empty: Node, box: ir.Box, premises: list[Node]
) -> list[ir.Failure]:
    """The failures that count. Each of the others becomes a premise that it does not happen."""
    kept: list[ir.Failure] = []
    for failure in failures:
        outside = FALSE
        if isinstance(failure, Excluded):
            outside = failure.condition
        elif failure.error is ClaimUndefined:
            outside = apply("and", some_input_is_empty, failure.condition)
        may_happen = ir.decide(outside, box, {}) is not False
        if may_happen:
            earlier = (each.condition for each in kept)
            premises.append(ir.disjunction([*earlier, apply("not", outside)]))
        if not (may_happen and isinstance(failure, Excluded)):
            kept.append(failure)
    return kept


def _lengths(problem: Problem, box: dict[Node, Range]) -> dict[str, Any]:
    env = {}
    for name, (vector, axis) in problem.dimensions.items():
        region = problem.regions[vector]
        size = region.shape[axis]
        env[name] = ir.const(size) if isinstance(size, int) else ir.var(name, "int")
        if isinstance(size, str):
            box[env[name]] = Range(0 if region.may_be_empty else 1)
    return env


def _decoded(decode: Callable[[Node], Any], value: Any) -> Any:
    if not isinstance(value, Vector):
        return decode(value)
    if (elements := value.elements()) is not None:
        return Vector.of([_decoded(decode, each) for each in elements], value.kind)
    _decoded(decode, value.at(ir.fresh("int", "i")))  # so that it declines now, if it ever would
    return replace(value, at=lambda i: _decoded(decode, value.at(i)))


def _text_variable(name: str, domain: Any, premises: list[Node]) -> Node:
    if domain.region.shape:
        raise Declined(f"`{name}` is a vector of texts or records, which no prover takes")
    variable = ir.var(name, "str")
    premises.append(SymbolicReader().contains(domain, variable))
    premises += [apply("ne", variable, x) for x in domain.region.excluded if isinstance(x, str)]
    return variable


def _variable(
    name: str,
    region: Region,
    lengths: Mapping[str, Node],
    box: dict[Node, Range],
    premises: list[Node],
) -> Any:
    if region.shape and _is_spelt_out(region):
        inner = replace(region, shape=region.shape[1:])
        names = [f"{name}[{i}]" for i in range(int(region.shape[0]))]
        return Vector.of([_variable(n, inner, lengths, box, premises) for n in names])
    if region.kind == "complex":
        if region.shape:
            raise Declined("a complex vector needs a fixed length")
        number = Complex(ir.var(f"{name}.real"), ir.var(f"{name}.imag"))
        premises += [
            ir.operate("ne", [number, symbolic(x)], lambda *_: None) for x in region.excluded
        ]
        return number
    members = [symbolic(each) for each in region.members]
    if not all(isinstance(each, Node) and each.type in ("int", "real") for each in members):
        raise Declined("a vector over a set can only be lifted if the set holds numbers")
    whole = region.kind == "int" or (members and all(each.type == "int" for each in members))
    type_: ir.Type = "int" if whole else "real"
    variable = ir.var(name, "seq" if region.shape else type_)
    is_listed = members and whole  # the ends are then exact
    box[variable] = Range(min(region.members), max(region.members)) if is_listed else region.range
    sizes = [lengths[s] if isinstance(s, str) else ir.const(s) for s in region.shape]

    def element(indices: tuple[Node, ...]) -> Any:
        if len(indices) < len(sizes):
            return Vector(sizes[len(indices)], lambda i: element((*indices, i)))
        return ir.item(variable, *indices, type_=type_) if indices else variable

    indices = [ir.fresh("int", "i") for _ in sizes]
    any_element = element(tuple(indices))
    allowed = ir.conjunction(apply("ne", any_element, symbolic(x)) for x in region.excluded)
    if members:
        allowed = ir.disjunction(apply("eq", any_element, each) for each in members)
    if allowed is not TRUE:
        for index, size in reversed(list(zip(indices, sizes, strict=True))):
            allowed = ir.bind("all", [index], allowed, size)
        premises.append(allowed)
    return element(())


def _is_spelt_out(region: Region) -> bool:
    """Whether each element of a vector is a variable of its own."""
    fixed = [size for size in region.shape if isinstance(size, int)]
    return len(fixed) == len(region.shape) and math.prod(fixed) <= 64


def environment(problem: Problem, point: Point) -> dict[str, Any]:
    """A point as values for the variables of the problem's models."""
    env = {**point, **problem.sizes(point)}

    def spread(name: str, value: Any, coding: Any) -> None:
        env[name] = value
        if coding and type(value) is float:  # the graph holds an exact number as two ints
            ratio = coding.read(value).as_integer_ratio()
            env[f"{name}.numerator"], env[f"{name}.denominator"] = ratio
        if isinstance(value, complex):
            env[f"{name}.real"], env[f"{name}.imag"] = value.real, value.imag
        elif isinstance(value, list | tuple):
            for i, each in enumerate(value):
                spread(f"{name}[{i}]", each, coding)

    for name, region in problem.regions.items():
        if region.kind == "complex" or ((region.shape or region.coding) and _is_spelt_out(region)):
            spread(name, point[name], region.coding)
    return env


def gather(name: str, region: Region, env: Environment, default: Any) -> Any:
    """The inverse of `environment` for one variable; `default` fills what is missing."""
    if region.shape and _is_spelt_out(region):
        inner = replace(region, shape=region.shape[1:])
        return [gather(f"{name}[{i}]", inner, env, each) for i, each in enumerate(default)]
    if region.kind == "complex" and not region.shape:
        real, imag = env.get(f"{name}.real", default.real), env.get(f"{name}.imag", default.imag)
        return complex(ir.nearest_float(real), ir.nearest_float(imag))
    if region.coding and f"{name}.numerator" in env:
        return Fraction(env[f"{name}.numerator"], max(env.get(f"{name}.denominator", 1), 1))
    return env.get(name, default)


def as_decimals(value: Any) -> Any:
    """Floats read as the decimals that they print as."""
    if isinstance(value, Mapping):
        return {name: as_decimals(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [as_decimals(each) for each in value]
    is_number = isinstance(value, float) and math.isfinite(value) and not isinstance(value, Member)
    return Fraction(repr(value)) if is_number else value
