"""Make sure that each argument of a claim's calls is what its parameter is annotated to be."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..claims import Domain, Region, Term
from . import parameters as signatures
from .annotations import is_only_partly_drawn, main_type, options, type_name
from .constraints import Fit, Limit, fits, limits_of, takes_plain_values
from .containers import guess, narrowed, provide
from .domains import of_one_type
from .resolver import Blueprint, Callee, passed
from .variables import Variables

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
        for name in variables.regions:
            self._fit_variable(name)
        for argument in arguments:
            self._check_computed(argument)
        lengths = list(self._stated_lengths())
        for name, region in variables.regions.items():
            self._provide(_with_lengths(replace(region, limit=limit or region.limit), lengths))
            self._note_assumptions(variables.regions[name])
        for argument in arguments:
            self._choose_container(argument)

    def _fit_variable(self, name: str) -> None:
        """Narrow a variable's region to what every parameter that is given it accepts."""
        variable, stated = Term("name", value=name), self.variables.regions[name]
        hints = [each.hint for each in self.arguments if each.term == variable and each.hint]
        own = self.variables.hints.get(name)
        if own and name not in self.variables.written:
            hints.insert(0, own)
        region = stated
        if not hints and (fit := _best_fit(stated, main_type(own))):
            region = fit.region  # it only goes into other terms, so its namesake is only a guide
        for hint in reversed(hints):  # so that the first one has the last word on the container
            fit = _best_fit(region, hint)
            if fit is None:
                self.variables.unserved.append(replace(region, annotation=main_type(hint)))
                return
            region = fit.region
            premises = (_premise(variable, each) for each in fit.limits)
            self.variables.premises[:0] = [p for p in premises if p not in self.variables.premises]
        if region.shape and region.annotation is None:
            region = replace(region, annotation=self._guessed_container(variable))
        self.variables.regions[name] = region = of_one_type(narrowed(region))
        if name in self.variables.written:
            self._note_narrowing(stated, region)

    def _guessed_container(self, variable: Term) -> type | None:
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
        if is_narrower and region.kind != "set":
            ends = f"{float(low):g} to {float(high):g}"
            self.notes.append(f"the annotation of `{region.name}` keeps it from {ends}")

    def _note_assumptions(self, region: Region) -> None:
        name, hint = region.name, self.variables.hints.get(region.name)
        has_any_length = any(isinstance(size, str) for size in region.shape)
        is_never_empty = has_any_length and not region.may_be_empty
        assumed = ["is never empty"] if is_never_empty else []
        assumed += filter(None, [getattr(self.domains.get(name), "assumes", "")])
        if assumed:
            self.notes.append(f"`{name}` {', '.join(assumed)}")
        if is_only_partly_drawn(hint, has_domain=name in self.variables.written):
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
            limits = limits_of(argument.hint)
            self.variables.premises += [_premise(argument.term, each) for each in limits]

    def _stated_lengths(self) -> Iterator[tuple[str, str, int]]:
        """Premises such as `dim(v) == 3` and `n >= 0`, as (dimension, comparison, number)."""
        for premise in self.variables.premises:
            if premise.kind != "compare" or len(premise.args) != 2:
                continue
            subject, size = premise.args
            name = subject.value if subject.kind == "name" else None
            if subject.kind == "call" and subject.value in ("dim", "len") and not subject.args[1:]:
                vector = subject.args[0]
                region = self.variables.regions.get(vector.value if vector.kind == "name" else "")
                name = region.shape[0] if region and region.shape else None
            if size.kind == "number" and size.value.isdigit() and name in self.variables.dimensions:
                yield name, premise.value[0], int(size.value)

    def _provide(self, region: Region) -> None:
        self.variables.regions[region.name] = region
        if any(each.name == region.name for each in self.variables.unserved):
            return
        if domain := provide(region):
            self.domains[region.name] = domain
        else:
            self.variables.unserved.append(region)

    def _choose_container(self, argument: Argument) -> None:
        """A vector reaches a parameter in the container that the parameter's annotation names."""
        names = (each.value for each in argument.term.walk() if each.kind == "name")
        vectors = [self.domains[n] for n in names if n in self.domains]
        own = next((each for each in vectors if each.region.shape), None)
        if own is None and argument.term.kind != "list":
            return
        region = own.region if own else Region(str(argument.slot), "real", shape=("n",))
        fit = _best_fit(region, argument.hint) if argument.hint else None
        annotation = fit.region.annotation if fit else region.annotation
        is_same = own is not None and annotation == region.annotation
        if domain := own if is_same else provide(replace(region, annotation=annotation)):
            argument.callee.containers.setdefault(argument.slot, domain)


def _best_fit(region: Region, hint: Any) -> Fit | None:
    """Of several containers that an annotation allows, the first that a plugin can make."""
    found = list(fits(region, hint))
    served = (each for each in found if len(found) == 1 or provide(each.region))
    return next(served, found[0] if found else None)


def _premise(subject: Term, limit: Limit) -> Term:
    measure, comparison, number = limit
    size = Term("number", value=repr(abs(number)))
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
