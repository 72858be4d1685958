"""Make sure that each argument of a claim's calls is what its parameter is annotated to be."""

from __future__ import annotations

import enum
import typing
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from fractions import Fraction
from functools import cached_property
from typing import Any, cast

from mathema.claims import Domain, Region, Term
from mathema.ir import MIRRORED
from mathema.plain_data import decimal_text, literal
from mathema.registry import registry
from mathema.semantics import parameters as signatures
from mathema.semantics.annotations import MAX_AXES, main_type, options, type_name
from mathema.semantics.resolver import Blueprint, Callee, passed
from mathema.semantics.variables import Variables

from .constraints import (
    Fit,
    Limit,
    fits,
    is_constrained,
    is_read_in_part,
    limits_of,
    takes_plain_values,
)
from .containers import described, guess, labelling, narrowed, provide
from .conversions import Typed, scalars_in
from .exact import Exact, Written
from .held import Rising
from .named import landmarks_in, named_by
from .sets import of_one_type
from .steps import Steps
from .times import DAY, Time, unix_landmarks

WORDS = ("a", "b", "c", "", " ", "A", "ab", "é")  # for text in a record, if no plugin draws text
MAX_STATED_LENGTH = 10_000


@dataclass(frozen=True)
class Argument:
    """A term that is passed for a parameter."""

    callee: Callee
    slot: str | int
    term: Term
    hint: Any  # the parameter's annotation


def arguments_in(terms: Sequence[Term], variables: Variables) -> Iterator[Argument]:
    """The arguments of every call and constructor among the terms."""
    hints: dict[Callee, dict[str, Any]] = {}
    for call in terms:
        if call.kind not in ("invoke", "record"):
            continue
        callee = call.value
        for slot, arg in zip(callee.slots(call), call.args, strict=True):
            if isinstance(callee, Blueprint):
                hint = variables.hints.get(f"{callee.variable}.{slot}")
            else:
                if callee not in hints:
                    hints[callee] = signatures.hints(callee.function)
                hint = hints[callee].get(str(slot)) or _variadic_hint(callee, hints[callee], slot)
            yield Argument(callee, slot, passed(arg), hint)


def _variadic_hint(callee: Callee, hints: dict[str, Any], slot: str | int) -> Any:
    declared = callee.parameters or {}
    kind = signatures.VARIADIC[isinstance(slot, str)]
    rest = (hints.get(p.name) for p in declared.values() if p.kind == kind)
    return None if slot in declared else next(rest, None)


class Supply:
    """Finds the domain of each variable. What that assumes of the inputs goes in `notes`."""

    def __init__(
        self, variables: Variables, arguments: Sequence[Argument], limit: float | None
    ) -> None:
        self.variables, self.arguments = variables, arguments
        self.domains: dict[str, Domain] = {}
        self.notes: list[str] = []
        self.indices = [name for name in variables.regions if self._is_index(name)]
        for name in variables.regions:
            self._fit_variable(name)
        for argument in arguments:
            self._check_computed(argument)
        lengths = list(self._stated_lengths())
        for name, region in variables.regions.items():
            sized = _with_lengths(replace(region, limit=limit or region.limit), lengths)
            self._provide(self._coded(sized))
            self._note_assumptions(variables.regions[name])
        scalars = [region.scalar for region in variables.regions.values()]
        scalars += [scalar for each in arguments for scalar in _exact_types(each.hint)]
        self.is_exact = any(isinstance(each, Exact) for each in scalars)
        for argument in arguments:
            self._choose_container(argument)
            self._choose_type(argument)
        self._label()

    @cached_property
    def _named(self) -> list[Any]:
        called = (each.callee for each in self.arguments if not isinstance(each.callee, Blueprint))
        return [each for callee in dict.fromkeys(called) for each in named_by(callee.function)]

    @cached_property
    def _landmarks(self) -> list[Any]:
        return list(landmarks_in(self._named))

    def _coded(self, region: Region) -> Region:
        """The region of the numbers that a point holds for a variable."""
        if region.kind not in ("real", "int"):
            return region
        if isinstance(region.scalar, Time):
            region = self._within_reach(region, region.scalar)
        if isinstance(region.scalar, Time | Exact):
            return region.scalar.coded(region, self._landmarks)
        if region.step:
            return Steps(region, region.step).region([])
        return replace(region, landmarks=unix_landmarks(region, self._landmarks))

    def _within_reach(self, region: Region, time: Time) -> Region:
        """Arithmetic overflows at the ends of the calendar, which nobody means to ask about."""
        bounded = time.bounded(region)
        if bounded != region:
            ends = (literal(time.at(Fraction(x))) for x in (bounded.range.low, bounded.range.high))
            self.notes.append(f"`{region.name}` is taken from {' to '.join(ends)}")
            self.variables.partly_drawn.append(region.name)
        if time.kind is datetime and time.zone is None and region.name not in self.indices:
            self.notes.append(f"`{region.name}` has no time zone")
        return bounded

    def _is_index(self, name: str) -> bool:
        head, _, field = name.rpartition(".")
        is_vector = head in self.variables.regions or labelling(self._kind_of(head))
        return field == "index" and bool(is_vector)

    def _kind_of(self, name: str) -> Any:
        """The class of a table or a series, as far as it is known yet."""
        region = self.variables.regions.get(name)
        return (region and region.annotation) or main_type(self.variables.hints.get(name))

    def _label(self) -> None:
        """Give each series and frame its index: its own, or else the one that they share."""
        kinds = [(each, labelling(self._class_passed(each))) for each in self.arguments]
        labelled = [(argument, labels) for argument, labels in kinds if labels]
        if self.indices and not labelled:
            cause = f"`{self.indices[0]}` is given, but no pandas series or frame is passed"
            raise self.variables.error(cause, self.variables.statement.relation)
        for argument, labels in labelled:
            own = _head(argument.term) or str(argument.slot)
            name = f"{own}.index"
            if not self.indices:
                choices = labels.choices({each for each in self._named if type(each) is str})
                self.variables.add(Region(name, "set", members=tuple(choices)))
                self._provide(self.variables.regions[name])
                self.indices.append(name)
                self.notes.append(f"`{own}` has {' or '.join(choices.values())}")
            variable = name if name in self.indices else self.indices[0]
            index = self.variables.regions[variable]
            usual = next(iter(index.members), "dates" if index.scalar else "default")
            argument.callee.conversions[argument.slot] = labels(variable, usual)

    def _class_passed(self, argument: Argument) -> Any:
        if argument.term.kind == "record":
            return self._kind_of(argument.term.value.variable)
        domain = argument.callee.containers.get(argument.slot)
        is_made_here = domain is not None and argument.term.kind != "invoke"
        return domain.container if domain and is_made_here else None

    def _choose_type(self, argument: Argument) -> None:
        """A number reaches a parameter as the class that the parameter's annotation names."""
        if not (self.is_exact or scalars_in(argument.hint)):
            return
        regions = self.variables.regions
        given = [regions[name] for name in _own_names(argument.term) if name in regions]
        earlier = getattr(argument.callee.conversions.get(argument.slot), "exact", None)
        exact = [_written_as(each) for each in given if isinstance(each.scalar, Exact)]
        widest = max(filter(None, [*exact, earlier]), key=lambda each: each.places, default=None)
        argument.callee.conversions[argument.slot] = Typed(argument.hint, widest)

    def _fit_variable(self, name: str) -> None:
        """Narrow a variable's region to what every parameter that is given it accepts."""
        variable, stated = Term("name", value=name), self.variables.regions[name]
        hints = [each.hint for each in self.arguments if each.term == variable and each.hint]
        own = self.variables.hints.get(name)
        if own and name not in self.variables.written:
            hints.insert(0, own)
        region = stated
        fit = None if hints else _best_fit(stated, main_type(own))
        if fit and not isinstance(fit.region.scalar, Exact):
            region = fit.region  # it only goes into other terms, so its namesake is only a guide
        for hint in reversed(hints):  # so that the first one has the last word on the container
            fit = _best_fit(region, hint)
            if fit is None:
                self.variables.unserved.append(replace(region, annotation=main_type(hint)))
                return
            region = fit.region
            premises = (_premise(variable, each) for each in fit.limits)
            self.variables.premises[:0] = [p for p in premises if p not in self.variables.premises]
        if not hints and not region.scalar and name not in self.indices:
            region = self._as_passed_on(region)
        if region.shape and region.annotation is None:
            region = replace(region, annotation=self._guessed_container(variable))
        if region.scalar == Time(date) and self._is_in_pandas(region):
            region = replace(region, scalar=Time(datetime), step=region.step or Fraction(DAY))
        self.variables.regions[name] = region = of_one_type(narrowed(region))
        if name in self.variables.written:
            self._note_narrowing(stated, region)
            is_narrower = (stated.kind, stated.range) != (region.kind, region.range)
            if is_narrower and any(map(_has_unlike_elements, hints)):
                self.variables.partly_drawn.append(name)

    def _as_passed_on(self, region: Region) -> Region:
        """A variable with no annotation is exact, if an argument that is computed from it is."""
        for argument in self.arguments:
            exact = _exact_types(argument.hint)
            if exact and region.kind != "int" and region.name in _own_names(argument.term):
                return exact[0].fit(region) or region
        return region

    def _is_in_pandas(self, region: Region) -> bool:
        """There a date is a moment at midnight, which does not equal the date."""
        kinds = (region.annotation, self._kind_of(region.name.rpartition(".")[0]))
        return region.name in self.indices or any(map(labelling, kinds))

    def _guessed_container(self, variable: Term) -> type | None:
        if f"{variable.value}.index" in self.indices:
            libraries = registry().loaded("containers", ["pandas"])
            return next((library.VECTOR for _, library in libraries), None)
        guesses = (
            guess(each.callee.function, str(each.slot))
            for each in self.arguments
            if each.term.kind != "record" and variable in each.term.walk()
        )
        return next(filter(None, guesses), None)

    def _note_narrowing(self, stated: Region, region: Region) -> None:
        annotated = f"`{region.name}` is annotated `{type_name(region.annotation)}`"
        if (stated.kind, region.kind) == ("real", "int"):
            self.notes.append(f"{annotated}, so it takes whole values only")
        low, high = region.range.low, region.range.high
        slack = 1 if region.kind != stated.kind else 0
        is_narrower = low - slack > stated.range.low or high + slack < stated.range.high
        if is_narrower and region.kind != "set" and not isinstance(region.scalar, Time):
            ends = f"{float(low):g} to {float(high):g}"
            self.notes.append(f"the annotation of `{region.name}` keeps it from {ends}")

    def _note_assumptions(self, region: Region) -> None:
        name, hint = region.name, self.variables.hints.get(region.name)
        has_any_length = any(isinstance(size, str) for size in region.shape)
        is_never_empty = has_any_length and not region.may_be_empty
        whole = self.variables.names.get(name.rpartition(".")[0])
        if is_never_empty and whole and whole.kind == "record" and whole.value.is_gathered:
            note, is_never_empty = f"`{whole.value.variable}` is never empty", False
            self.notes += [] if note in self.notes else [note]
        assumed = ["is never empty"] if is_never_empty and name not in self.indices else []
        if isinstance(region.coding, Written) and region.scalar.kind is not Fraction:
            assumed.append(f"is run with at most {region.coding.places} decimal places")
        assumed += filter(None, [getattr(self.domains.get(name), "assumes", "")])
        if assumed:
            self.notes.append(f"`{name}` {', '.join(assumed)}")
        if _is_only_partly_drawn(hint, has_domain=name in self.variables.written):
            self.variables.partly_drawn.append(name)
        if name in self.variables.written:
            return
        if len(region.shape) > 1 and has_any_length:
            self.notes.append(f"the rows of `{name}` have one length")
        kinds = {each.kind for each in options(hint)}
        if len(kinds) > 1 and kinds != {int, float}:
            self.notes.append(f"`{name}` is only taken as a {type_name(region.annotation)}")

    def _check_computed(self, argument: Argument) -> None:
        """An argument such as `x + 1` is a plain number or list, whatever its parameter wants."""
        regions, parts = self.variables.regions, list(argument.term.walk())
        names = [each.value for each in parts if each.kind == "name"]
        is_variable = argument.term.kind == "name" and argument.term.value in regions
        is_made = any(each.kind in ("invoke", "record", "object", "result") for each in parts)
        # An element or a list of records or of enum members is as good as they are.
        is_picked = argument.term.kind in ("list", "tuple", "index", "field") and any(
            regions[name].kind in ("set", "language") for name in names if name in regions
        )
        unserved = {region.name for region in self.variables.unserved}
        if is_variable or is_made or is_picked or unserved.intersection(names):
            return
        if not takes_plain_values(argument.hint):
            slot = str(argument.slot)
            self.variables.unserved.append(Region(slot, "set", annotation=main_type(argument.hint)))
        elif all(name in regions or name in self.variables.dimensions for name in names):
            for limit in limits_of(argument.hint):
                self._demand(_premise(argument.term, limit), argument)

    def _demand(self, premise: Term, argument: Argument) -> None:
        """Leave out the inputs that break a constraint, but only where the call is made."""
        variables = self.variables
        known = {*variables.regions, *variables.dimensions}
        relation = getattr(variables, "relation", argument.term)
        for path in list(_guards(relation, argument.term)) or [()]:
            guarded = premise
            for test in reversed(path):
                parts = list(test.walk())
                runs_code = any(each.kind in ("invoke", "record", "result") for each in parts)
                if runs_code or any(p.kind == "name" and p.value not in known for p in parts):
                    variables.partly_drawn.append(_head(argument.term) or str(argument.slot))
                else:
                    guarded = Term("implies", (test, guarded))
            variables.premises.append(guarded)

    def _stated_lengths(self) -> Iterator[tuple[str, str, int]]:
        """Premises such as `dim(v) == 3` and `n >= 0`, as (dimension, comparison, number)."""
        links = (link for each in self.variables.premises for link in _comparisons(each))
        for subject, comparison, size in links:
            name = subject.value if subject.kind == "name" else None
            if subject.kind == "call" and subject.value in ("dim", "len") and not subject.args[1:]:
                vector = subject.args[0]
                region = self.variables.regions.get(vector.value if vector.kind == "name" else "")
                name = region.shape[0] if region and region.shape else None
            if size.kind == "number" and size.value.isdigit() and name in self.variables.dimensions:
                yield name, comparison, int(size.value)

    def _provide(self, region: Region) -> None:
        self.variables.regions[region.name] = region
        if any(each.name == region.name for each in self.variables.unserved):
            return
        domain: Any = provide(region)
        is_unstated = "." in region.name and region.name not in self.variables.written
        if domain is None and is_unstated and region.language == "unicode":
            self.variables.partly_drawn.append(region.name)
            self.notes.append(f"`{region.name}` is only taken from a few words")
            self._provide(replace(region, kind="set", members=WORDS, language=None))
        elif domain and region.name in self.indices and region.name in self.variables.written:
            if region.kind != "int" or len(region.shape) != 1:
                cause = f"`{region.name}` is a vector of dates or of whole numbers"
                raise self.variables.error(cause, self.variables.statement.relation)
            self.domains[region.name] = cast("Domain", Rising(domain))
        elif domain:
            self.domains[region.name] = domain
        else:
            self.variables.unserved.append(region)

    def _choose_container(self, argument: Argument) -> None:
        """A vector reaches a parameter in the container that the parameter's annotation names."""
        names = (each.value for each in argument.term.walk() if each.kind == "name")
        vectors = [self.domains[n] for n in names if n in self.domains]
        own = next((each for each in vectors if each.region.shape), None)
        if own is None and not _may_be_vector(argument.term):
            return
        region = own.region if own else Region(str(argument.slot), "real", shape=("n",))
        fit = _best_fit(described(region), argument.hint) if argument.hint else None
        annotation = fit.region.annotation if fit else region.annotation
        is_same = own is not None and annotation == region.annotation
        if domain := own if is_same else provide(replace(region, annotation=annotation)):
            argument.callee.containers.setdefault(argument.slot, domain)


def _comparisons(premise: Term) -> Iterator[tuple[Term, str, Term]]:
    """Each comparison that a premise demands, both ways round."""
    if premise.kind == "and":
        yield from (link for arg in premise.args for link in _comparisons(arg))
    elif premise.kind == "compare":
        for op, left, right in zip(premise.value, premise.args, premise.args[1:], strict=False):
            yield from ((left, op, right), (right, MIRRORED.get(op, op), left))


def _exact_types(hint: Any) -> list[Exact]:
    """Those that an annotation allows, unless it takes floats too."""
    takes_floats = float in (each.kind for each in options(hint))
    return [each for each in scalars_in(hint) if isinstance(each, Exact) and not takes_floats]


def _may_be_vector(term: Term) -> bool:
    """Whether a term that mentions no vector of the claim's makes one, or is an element of one."""
    is_bound = any(each.kind == "name" and "@" in each.value for each in term.walk())
    is_built = term.kind == "call" and term.value in ("eye", "range")
    return is_bound or is_built or term.kind == "list"


def _own_names(term: Term) -> Iterator[str]:
    """The variables from which the claim itself computes a term."""
    if term.kind == "name":
        yield term.value
    elif term.kind not in ("invoke", "record"):
        yield from (name for arg in term.args for name in _own_names(arg))


def _head(term: Term) -> str:
    return str(term.value.variable) if term.kind == "record" else next(_own_names(term), "")


def _written_as(region: Region) -> Exact:
    """On a step of 0.01, a Decimal has two places."""
    text = decimal_text(region.step or Fraction(1)) or ""
    scalar: Exact = region.scalar
    return replace(scalar, places=len(text.partition(".")[2]))


def _is_only_partly_drawn(hint: Any, has_domain: bool, depth: int = 0) -> bool:
    """Whether a variable, which takes one option of its annotation, misses values of another.

    A `for` chooses among the types, but not among the constraints on one type.
    """
    allowed = options(hint) if depth < MAX_AXES else []
    kinds = [each.kind for each in allowed]
    rivals = [each for each in allowed if kinds.count(each.kind) > 1]
    numbers = [each for each in allowed if each.kind in (int, float, typing.Literal)]
    rivals += numbers if numbers[1:] and any(map(is_constrained, numbers)) else []
    if any(map(is_constrained, rivals)) or any(map(is_read_in_part, allowed)):
        return True
    enums = [kind for kind in kinds if isinstance(kind, enum.EnumMeta)]
    has_words = bool(enums) or str in kinds or typing.Literal in kinds
    has_flags = any(issubclass(kind, enum.Flag) for kind in enums)  # which combine into others
    if not has_domain and (rivals or has_flags or (has_words and len(kinds) > 1)):
        return True
    containers = (each for each in allowed if each.kind is not typing.Literal)
    elements = (hint for each in containers for hint in each.arguments)
    return any(_is_only_partly_drawn(each, has_domain, depth + 1) for each in elements)


def _has_unlike_elements(hint: Any, depth: int = 0) -> bool:
    """Whether there is a tuple such as `tuple[int, float]`, all of which one element narrows."""
    allowed = options(hint) if depth < MAX_AXES else []
    if any(each.kind is tuple and len(set(map(repr, each.arguments))) > 1 for each in allowed):
        return True
    containers = (each for each in allowed if each.kind is not typing.Literal)
    return any(_has_unlike_elements(h, depth + 1) for each in containers for h in each.arguments)


def _guards(term: Term, wanted: Term, path: tuple[Term, ...] = ()) -> Iterator[tuple[Term, ...]]:
    """For each place of one term in another, the conditions under which it is evaluated."""
    if term is wanted:
        yield path
    is_choice = (term.kind, term.value) == ("call", "ite")
    for place, arg in enumerate(term.args):
        test = term.args[0]
        if (term.kind == "implies" or is_choice) and place == 1:
            yield from _guards(arg, wanted, (*path, test))
        elif (term.kind == "or" or is_choice) and place:
            yield from _guards(arg, wanted, (*path, Term("not", (test,))))
        else:
            yield from _guards(arg, wanted, path)


def _best_fit(region: Region, hint: Any) -> Fit | None:
    """Of several containers that an annotation allows, the first that a plugin can make."""
    found = list(fits(region, hint))
    served = (each for each in found if len(found) == 1 or provide(each.region))
    return next(served, found[0] if found else None)


def _premise(subject: Term, limit: Limit) -> Term:
    measure, comparison, number = limit
    size = Term("number", value=literal(abs(number)))
    if isinstance(number, Fraction) and decimal_text(number) is None:
        size = Term(
            "div", tuple(Term("number", value=str(abs(n))) for n in number.as_integer_ratio())
        )
    bound = Term("neg", (size,)) if number < 0 else size
    if measure == "multiple":
        return Term("compare", (Term("mod", (subject, bound)), Term("number", value="0")), ("eq",))
    measured = Term("call", (subject,), "len") if measure == "length" else subject
    return Term("compare", (measured, bound), (comparison,))


def _with_lengths(region: Region, stated: list[tuple[str, str, int]]) -> Region:
    """Honour stated lengths that drawing would seldom or never meet."""
    for name, comparison, size in stated:
        if name in region.shape and comparison == "eq" and size <= MAX_STATED_LENGTH:
            region = replace(region, shape=tuple(size if s == name else s for s in region.shape))
        elif name in region.shape and (comparison, size) == ("ge", 0):
            region = replace(region, may_be_empty=True)
    return region
