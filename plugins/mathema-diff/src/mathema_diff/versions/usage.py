"""How both versions are called, which the old one's signature decides. This runs in a worker."""

from __future__ import annotations

import inspect
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from inspect import Parameter
from itertools import combinations, islice, product
from types import FunctionType
from typing import Any

from mathema.errors import ClaimError
from mathema.origins import is_project_file
from mathema.plain_data import leaves, literal
from mathema.registry import registry
from mathema.run.tasks import Source
from mathema.sandbox.calling import guarding
from mathema.semantics.parameters import VARIADIC, parameters
from mathema.settings import Settings
from mathema.signatures import constants_of, nested_code, signature
from mathema.sources.claim import Claim, parse

from .. import budgets
from .coverage import Coverage, Reading, coverage_of, reading_of

_DEFAULT_DOMAINS = {bool: "{False, True}", int: "Z", float: "R"}
_FURTHER = (["R"], ["R", "R"], ["R", "R", "R"], ["Z", "Z", "Z"], ["R^3"])  # values for `*args`
_WORD = re.compile(r"[\w.-]{1,24}")


@dataclass(frozen=True)
class Declared:
    """One parameter, in plain data."""

    name: str
    kind: Any
    annotation: str  # empty if it has none
    default: str | None


@dataclass(frozen=True)
class Description:
    """What can be told of a version without running it."""

    parameters: tuple[Declared, ...]
    constants: tuple[Any, ...]  # the numbers and strings in it and in the helpers that it names
    reading: Reading
    is_async: bool


@dataclass(frozen=True)
class _Calling(Claim):
    """A claim that also draws some fields that have a default."""

    varied_defaults: tuple[str, ...] = ()


@dataclass(frozen=True)
class Usage:
    """One way to call a function, in the words of the claim language."""

    clauses: tuple[str, ...]
    passed: tuple[Declared, ...]
    call: str
    guesses: str = ""  # the domains that no annotation gave
    left_out: str = ""  # why these are not all the calls, so that nothing can be proven
    annotations: Mapping[str, str] = field(default_factory=dict)  # those that the new one lacks
    coverage: Coverage = field(default_factory=Coverage)
    forms: Mapping[str, int] = field(default_factory=dict)  # which type of each union is taken
    varies_fields: bool = False  # those that have a default

    @property
    def claim(self) -> Claim:
        """A claim that makes the call, whatever comes of it."""
        text = ", ".join([*self.clauses, f"raises({self.call})"])
        return _Calling(text, varied_defaults=tuple(self.coverage.fields) * self.varies_fields)


def describe(source: Source, progress: Any = None) -> Description:
    """A version's parameters and constants."""
    function = source.load()[0]
    declared = tuple(
        Declared(
            each.name,
            each.kind,
            "" if each.annotation is Parameter.empty else _written(each.annotation),
            None if each.default is Parameter.empty else literal(each.default),
        )
        for each in signature(function).parameters.values()
    )
    layers = function, inspect.unwrap(function)
    kinds = inspect.iscoroutinefunction, inspect.isasyncgenfunction
    is_async = any(is_kind(each) for each in layers for is_kind in kinds)
    return Description(declared, _constants(function), reading_of(function), is_async)


def _written(annotation: Any) -> str:
    return annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)


def _constants(function: Any) -> tuple[Any, ...]:
    found: dict[tuple[type, Any], Any] = {}
    pending = [inspect.unwrap(function)]
    for each in pending:
        if type(each) is not FunctionType or len(found) > budgets.MAX_CONSTANTS:
            continue
        codes = nested_code(each.__code__)
        named = [each.__globals__.get(name) for code in codes for name in code.co_names]
        written = [c for code in codes for c in constants_of(code) if c is not each.__doc__]
        tables = [list(value) if isinstance(value, dict) else () for value in named]
        for value in leaves([written, each.__defaults__, named, tables]):
            if type(value) in (int, float) or (type(value) is str and value in written):
                found[type(value), value] = value
        helpers = (inspect.unwrap(value) for value in named if type(value) is FunctionType)
        pending += [h for h in helpers if h not in pending and _is_project_function(h)]
    return tuple(found.values())[: budgets.MAX_CONSTANTS]


def _is_project_function(value: Any) -> bool:
    return type(value) is FunctionType and is_project_file(value.__code__.co_filename)


def usage_of(
    source: Source, narrowed: Sequence[str], settings: Settings, progress: Any = None
) -> Usage:
    """A call that passes every parameter that it can. Raises `ClaimError` if none is found.

    `narrowed` are clauses such as `for x in [0, 1]`. Those on other parameters are left out.
    """
    function = source.load()[0]
    typed = {n: p for n, p in (parameters(function) or {}).items() if p.kind not in VARIADIC}
    clauses = [each for each in narrowed if _named_by(each) <= typed.keys()]
    given = {name for each in clauses for name in _named_by(each)}
    described, guessed, unguided = describe(source), [], []
    kept: dict[str, str] = {}  # the parameters that keep their defaults, or take only samples
    for name, parameter in typed.items():
        is_drawn = parameter.annotation is not str or "language" in registry().plugins
        if name in given or (parameter.annotation is not None and is_drawn):
            continue
        if type(parameter.default) in _DEFAULT_DOMAINS:
            guessed.append(f"for {name} in {_DEFAULT_DOMAINS[type(parameter.default)]}")
        elif parameter.default is Parameter.empty:
            unguided.append(name)
        elif type(parameter.default) is str:
            guessed.append(f"for {name} in {_words(parameter.default, described.constants)}")
            kept[name] = f"`{name}` is only sampled"
        else:
            kept[name] = f"`{name}` has no annotation, and keeps its default"
    guesses = [each.removeprefix("for ") for each in guessed]
    left_out = list(kept.values())
    if unguided:
        asked = Claim(", ".join([*clauses, *guessed, "is_defined(f)"]))
        with guarding(settings.allow_effects):
            subject = registry().service("examination")(function, asked, settings)
            found = registry().service("usage")(subject)
        guessed += found.clauses
        guesses += [found.guesses, *(f"{n} in R" for n in unguided if not found.kinds.get(n))]
        left_out += ["text is only sampled"] if found.has_text else []
    every = described.parameters
    left_out += [f"only a few calls fill `{p.name}`" for p in every if p.kind in VARIADIC]
    drawn = {name for name in typed if name not in kept or type(typed[name].default) is str}
    passed = tuple(each for each in every if each.name in drawn)
    shown = ", ".join(filter(None, guesses))
    usage = Usage((*clauses, *guessed), passed, call_of(every, passed), shown, "; ".join(left_out))
    variables = {name for each in clauses for name in _variables_of(each)}
    return replace(usage, coverage=coverage_of(function, drawn, variables))


def _words(default: str, constants: Sequence[Any]) -> str:
    plain = (each for each in constants if type(each) is str and _WORD.fullmatch(each))
    words = islice(dict.fromkeys([default, *plain]), budgets.MAX_WORDS)
    return "{" + ", ".join(map(json.dumps, words)) + "}"


def variants(usage: Usage, old: Sequence[Declared], new: Sequence[Declared]) -> Iterator[Usage]:
    """The usual call, and then others in which the versions may differ."""
    ways = list(islice(_ways(usage, old, new), budgets.MAX_WAYS + 1))
    if len(ways) > budgets.MAX_WAYS:
        left_out = "its unions and defaults allow too many ways to call it"
        ways = [replace(each, left_out=each.left_out or left_out) for each in ways]
    yield from ways
    usage = ways[0]
    if whole := usage.coverage.whole_defaults:
        yield _with_choices(usage, old, dict.fromkeys(whole))
    if _has_moved_a_parameter(old, new):
        keywords = (
            p.name if p.kind == Parameter.POSITIONAL_ONLY else f"{p.name}={p.name}"
            for p in usage.passed
        )
        yield replace(usage, call=f"f({', '.join(keywords)})")
    for each in old:
        if each.default == "None" and each not in usage.passed:
            passed = tuple(other for other in old if other in usage.passed or other is each)
            clauses = (*usage.clauses, f"for {each.name} in R")
            yield replace(usage, clauses=clauses, passed=passed, call=call_of(old, passed))
        elif each.kind == Parameter.VAR_POSITIONAL:
            yield from (_with_further(usage, old, each.name, domains) for domains in _FURTHER)


def _ways(usage: Usage, old: Sequence[Declared], new: Sequence[Declared]) -> Iterator[Usage]:
    """Each choice of the types and of the defaults to use, those nearest the usual call first."""
    coverage, defaults = usage.coverage, {each.name: each.default for each in new}
    others: dict[str, list[int | None]] = {}  # a type of the union, or None for the default
    for each in usage.passed:
        others[each.name] = list(range(1, coverage.forms.get(each.name, 1)))
        has_changed = each.default is not None and each.default != defaults.get(each.name)
        if has_changed or each.name in coverage.odd_defaults:
            others[each.name].append(None)
    open_names = [name for name in others if others[name]]
    for count in range(len(open_names) + 1):
        for names in combinations(open_names, count):
            for choices in product(*(others[name] for name in names)):
                way = _with_choices(usage, old, dict(zip(names, choices, strict=True)))
                yield way
                yield from [replace(way, varies_fields=True)] if coverage.fields else []


def _with_choices(
    usage: Usage, every: Sequence[Declared], choices: Mapping[str, int | None]
) -> Usage:
    unpassed = {name for name, choice in choices.items() if choice is None}
    passed = tuple(each for each in usage.passed if each.name not in unpassed)
    clauses = tuple(each for each in usage.clauses if not _named_by(each) & unpassed)
    forms = {name: choices.get(name) or 0 for name in usage.coverage.forms}
    return replace(usage, clauses=clauses, passed=passed, call=call_of(every, passed), forms=forms)


def _has_moved_a_parameter(old: Sequence[Declared], new: Sequence[Declared]) -> bool:
    """Whether a call by keyword may give the new version other values than one by position."""
    places = {each.name: at for at, each in enumerate(new)}
    either = Parameter.POSITIONAL_OR_KEYWORD
    return any(p.kind == either and places.get(p.name, at) != at for at, p in enumerate(old))


def _with_further(
    usage: Usage, every: Sequence[Declared], name: str, domains: Sequence[str]
) -> Usage:
    """With arguments for `*name`, if the call passes all that come before by position."""
    first = [each for each in every if each.kind < Parameter.VAR_POSITIONAL]
    if not all(each in usage.passed for each in first):
        return usage
    further = {f"{name}_{at}": domain for at, domain in enumerate(domains, 1)}
    keywords = [f"{each.name}={each.name}" for each in usage.passed if each not in first]
    call = ", ".join([*(each.name for each in first), *further, *keywords])
    clauses = [f"for {variable} in {domain}" for variable, domain in further.items()]
    return replace(usage, clauses=(*usage.clauses, *clauses), call=f"f({call})")


def domain_clauses(claim: Claim) -> tuple[str, ...]:
    """Each domain of a claim, as a clause of its own."""
    found, pending = [], ""
    for piece in claim.statement.text.split(", "):
        pending = f"{pending}, {piece}" if pending else piece.removeprefix("for ")
        with suppress(ClaimError):
            parsed = parse(f"for {pending}, f() == 0")
            if len(parsed.domains) == 1 and not (parsed.lets or parsed.premises):
                found.append(f"for {pending}")
                pending = ""
    return tuple(found) if len(found) == len(claim.statement.domains) else ()


def _named_by(clause: str) -> set[str]:
    return {name.partition(".")[0] for name in _variables_of(clause)}


def _variables_of(clause: str) -> list[str]:
    return [each.name for each in parse(f"{clause}, f() == 0").domains]


def call_of(every: Sequence[Declared], passed: Sequence[Declared]) -> str:
    """The call as claim text: by position as far as it can be, and then by keyword."""
    parts, is_in_order = [], True
    for each in every:
        is_in_order &= each in passed and each.kind < Parameter.VAR_POSITIONAL
        if each in passed:
            parts.append(each.name if is_in_order else f"{each.name}={each.name}")
    return f"f({', '.join(parts)})"


def broken_call(old: Sequence[Declared], new: Sequence[Declared]) -> tuple[str, str] | None:
    """Arguments that the old version takes and the new one refuses, and why."""
    declared = inspect.Signature(
        [
            Parameter(p.name, p.kind, default=Parameter.empty if p.default is None else 0)
            for p in new
        ]
    )
    named = [each for each in old if each.kind not in VARIADIC]
    for passed in (named, [each for each in named if each.default is None]):
        for last in (Parameter.POSITIONAL_OR_KEYWORD, Parameter.POSITIONAL_ONLY):
            args = [each.name for each in passed if each.kind <= last or each.name == "self"]
            keywords = [each.name for each in passed if each.name not in args]
            try:
                declared.bind(*args, **dict.fromkeys(keywords))
            except TypeError as error:
                shown = ", ".join([*args, *(f"{name}=..." for name in keywords)])
                return f"({shown})", f"is no longer a valid call: {error}"
    lost = {p.kind for p in old if p.kind in VARIADIC} - {p.kind for p in new}
    return ("(...)", "no longer takes further arguments") if lost else None
