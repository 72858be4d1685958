"""How both versions are called, which the old one's signature decides. This runs in a worker."""

from __future__ import annotations

import inspect
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from inspect import Parameter
from types import CodeType, FunctionType
from typing import Any

from mathema.errors import ClaimError
from mathema.origins import is_project_file
from mathema.plain_data import leaves, literal
from mathema.registry import registry
from mathema.run.tasks import Source
from mathema.sandbox.calling import guarding
from mathema.semantics.parameters import VARIADIC, parameters
from mathema.settings import Settings
from mathema.signatures import constants_of, signature
from mathema.sources.claim import Claim, parse

from .. import budgets

_DEFAULT_DOMAINS = {bool: "{False, True}", int: "Z", float: "R"}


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


@dataclass(frozen=True)
class Usage:
    """One way to call a function, in the words of the claim language."""

    clauses: tuple[str, ...]
    passed: tuple[Declared, ...]
    call: str
    guesses: str = ""  # the domains that no annotation gave
    is_sample: bool = False  # a few strings stand for all of them, so that nothing can be proven
    annotations: Mapping[str, str] = field(default_factory=dict)  # those that the new one lacks

    @property
    def claim(self) -> Claim:
        """A claim that makes the call, whatever comes of it."""
        return Claim(", ".join([*self.clauses, f"raises({self.call})"]))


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
    return Description(declared, _constants(function))


def _written(annotation: Any) -> str:
    return annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)


def _constants(function: Any) -> tuple[Any, ...]:
    found: dict[tuple[type, Any], Any] = {}
    pending = [inspect.unwrap(function)]
    for each in pending:
        if type(each) is not FunctionType or len(found) > budgets.MAX_CONSTANTS:
            continue
        codes = [each.__code__]
        for code in codes:
            codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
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
    guessed, unguided, left_out = [], [], set()
    for name, parameter in typed.items():
        is_drawn = parameter.annotation is not str or "language" in registry().plugins
        if name in given or (parameter.annotation is not None and is_drawn):
            continue
        if type(parameter.default) in _DEFAULT_DOMAINS:
            guessed.append(f"for {name} in {_DEFAULT_DOMAINS[type(parameter.default)]}")
        elif parameter.default is Parameter.empty:
            unguided.append(name)
        else:
            left_out.add(name)
    guesses, is_sample = [each.removeprefix("for ") for each in guessed], False
    if unguided:
        asked = Claim(", ".join([*clauses, *guessed, "is_defined(f)"]))
        with guarding(settings.allow_effects):
            subject = registry().service("examination")(function, asked, settings)
            found = registry().service("usage")(subject)
        guessed += found.clauses
        guesses += [found.guesses, *(f"{n} in R" for n in unguided if not found.kinds.get(n))]
        is_sample = found.has_text
    every = describe(source).parameters
    passed = tuple(each for each in every if each.name in typed.keys() - left_out)
    shown = ", ".join(filter(None, guesses))
    return Usage((*clauses, *guessed), passed, call_of(every, passed), shown, is_sample)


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
    return {each.name.partition(".")[0] for each in parse(f"{clause}, f() == 0").domains}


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
