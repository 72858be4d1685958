"""Find out how a function is meant to be called, so that no finding rests on a wrong type."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from inspect import Parameter
from itertools import chain, islice, product
from typing import Any

from mathema import ClaimError
from mathema.plugin import Outcome, Scope, Subject, examples

from . import hints
from .values import Values, numbers

MAX_GUESSES = 60
REAL, VECTOR, TEXT = "", "R^{n}", "text"  # a real needs no clause
_KINDS = (REAL, "Z", VECTOR, "R^2", "R^3", TEXT, "R^({m},{n})")
_WORDS = ("a", "abc", "Hello, World", "", " ", "42", "3.5", "a b  c", "x-y_z", "A", "é", "a\nb")
_NUMBERS = (int, float)
_GUESSABLE = (int, float, complex, str, list, tuple, type(None))
_VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


@dataclass
class Usage:
    """A way to call the function: each parameter passed, with a domain if one was guessed."""

    subject: Subject
    kinds: Mapping[str, str]
    example: Mapping[str, Any]
    anchors: list[Outcome] = field(default_factory=list)  # ordinary calls that went through

    def __post_init__(self) -> None:
        sizes = {size: self.unused(size) for size in "mn"}
        self.clauses = [
            f"for {name} in {self._words() if kind == TEXT else kind.format(**sizes)}"
            for name, kind in self.kinds.items()
            if kind
        ]
        self.scope: Scope = self.subject.scope(self.clauses, self.call())

    @property
    def has_text(self) -> bool:
        """Whether a few strings stand in for all of them, so that nothing can be proven."""
        return TEXT in self.kinds.values()

    @property
    def guesses(self) -> str:
        """The guessed domains, in words."""
        pairs = zip((k for k in self.kinds.values() if k), self.clauses, strict=True)
        return ", ".join(
            f"{clause.split()[1]} in sample strings" if kind == TEXT else clause[4:]
            for kind, clause in pairs
        )

    def unused(self, name: str) -> str:
        """A name like this one that is free for a new variable."""
        while name in self.subject.parameters or name in self.subject.declared:
            name += "_"
        return name

    def call(self, changes: Mapping[str, str] | None = None) -> str:
        """The call as claim text, with other terms in place of some parameters."""
        parts, in_order = [], True
        for name, parameter in self.subject.parameters.items():
            in_order &= name in self.kinds and parameter.kind < Parameter.VAR_POSITIONAL
            if name in self.kinds:
                parts.append(f"{name}=" * (not in_order) + (changes or {}).get(name, name))
        return f"f({', '.join(parts)})"

    def _words(self) -> str:
        written = [*self.example.values(), *hints.constants(self.subject.function)]
        plain = [w for w in written if isinstance(w, str) and re.fullmatch(r"[\w .,:/-]{1,24}", w)]
        words = dict.fromkeys([*plain[:12], *_WORDS])
        return "{" + ", ".join(json.dumps(word, ensure_ascii=False) for word in words) + "}"


def find_usage(subject: Subject) -> Usage:
    """The first guess on which ordinary calls go through. Raises `ClaimError` if there is none."""
    example = next(examples(subject.function, subject.parameters), {})
    first: Outcome | None = None
    fallback, cause = None, "no ordinary input meets the premises"
    for kinds in islice(_guesses(subject, example), MAX_GUESSES):
        usage = Usage(subject, kinds, example)
        outcomes = _ordinary_calls(usage)
        if outcomes and not first:
            first = next(filter(is_misuse, outcomes), outcomes[0])
            cause = usage.scope.describe(first)
        if any(map(is_misuse, outcomes)):
            continue
        usage.anchors = [each for each in outcomes if each.returned or each.effects]
        if usage.anchors and not any(isinstance(each.error, IndexError) for each in outcomes):
            return usage
        if usage.anchors and not (fallback and fallback.anchors[0].returned):
            fallback = usage
        elif outcomes and subject.asked and not any(kinds.values()):
            usage.anchors, fallback = outcomes, usage  # failing everywhere may be the finding
    if fallback:
        return fallback
    raise ClaimError(f"found no input that it takes ({cause}); a `for` clause can give one")


def is_misuse(outcome: Outcome) -> bool:
    """Whether a call failed because the function does not take that kind of value."""
    error = outcome.error
    if isinstance(error, RecursionError):  # on small numbers, it has missed its base case
        return all(0 <= x <= 10 for x in numbers(outcome.point) if not isinstance(x, complex))
    return isinstance(error, TypeError | AttributeError) or (
        isinstance(error, ValueError) and "values to unpack" in str(error)
    )


def _ordinary_calls(usage: Usage) -> list[Outcome]:
    outcomes: list[Outcome] = []
    points = Values(usage.subject, usage.scope).ordinary(usage.example)
    for point in islice(filter(usage.scope.admits, points), 60):
        outcomes.append(usage.scope.run(point))
        if is_misuse(outcomes[-1]) or sum(each.stopped for each in outcomes) > 3:
            break
        if len(outcomes) >= 12 and any(each.returned for each in outcomes):
            break
    # A complex number can cause a TypeError in code that takes floats, given the wrong ones.
    return [each for each in outcomes if "complex" not in str(each.error)] or outcomes


def _guesses(subject: Subject, example: Mapping[str, Any]) -> Iterator[dict[str, str]]:
    """A kind for each parameter that is passed, the likeliest combinations first."""
    named = {name.partition(".")[0] for name in chain(subject.declared, *subject.asked.values())}
    plain = [each for each in subject.parameters.values() if each.kind not in _VARIADIC]
    if all(each.default is not Parameter.empty for each in plain):  # or nothing would vary
        named |= {p.name for p in plain if p.annotation in _NUMBERS or type(p.default) in _NUMBERS}
    shown = {name for name in example if _kinds_like(example[name])[:1] not in ([], [TEXT])}
    options = {
        p.name: _options(subject, p, example.get(p.name))
        for p in plain
        if p.default is Parameter.empty
        or p.name in named
        or (p.default is None and p.name in shown)
    }
    usual = {name: kinds[0] for name, kinds in options.items()}
    alike = ({n: k if k in options[n] else usual[n] for n in options} for k in _KINDS)
    one = ({**usual, name: kind} for kind in _KINDS for name in options if kind in options[name])
    rest = (dict(zip(options, kinds, strict=True)) for kinds in product(*options.values()))
    seen = []
    for guess in chain([usual], alike, one, rest):
        if guess not in seen:
            seen.append(guess)
            yield guess


def _options(subject: Subject, parameter: Parameter, shown: Any) -> list[str]:
    if any(name.partition(".")[0] == parameter.name for name in subject.declared):
        return [REAL]
    if parameter.annotation is not None:
        return [TEXT if parameter.annotation is str else REAL]
    for value in (shown, parameter.default):
        if value is not Parameter.empty and not isinstance(value, _GUESSABLE):
            cause = f"`{parameter.name}` is shown to take a {type(value).__name__}"
            raise ClaimError(f"{cause}, and mathema has no domain for that")
    return _kinds_like(shown) or list(_KINDS)


def _kinds_like(value: Any) -> list[str]:
    if isinstance(value, bool):
        return ["{{False, True}}"]
    if isinstance(value, int | float):
        return [REAL, "Z"]
    if isinstance(value, list | tuple) and value and all(type(v) in (int, float) for v in value):
        fixed = f"R^{len(value)}"
        return [fixed, VECTOR] if isinstance(value, tuple) else [VECTOR, fixed, "Z^{n}"]
    return [TEXT] if isinstance(value, str) else []
