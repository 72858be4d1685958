"""The domain for each `L[...]`."""

from __future__ import annotations

import json
import re
from dataclasses import replace
from typing import Any, NoReturn

from mathema.claims import Domain, Region
from mathema.errors import ClaimError, did_you_mean

from .domains import Characters, Drawn, Lists

_ALPHABETS = {"unicode": 0x110000, "ascii": 0x80, "latin-1": 0x100}
_JSON = ("json", "json-value")
_DOCUMENTS = ("{}", "[]", '""', "0", "null", "true", " 1 ", "-0", "1.0", "1e2", "[[]]", '{"":null}')
_DOCUMENTS += (
    '{"a":1,"a":2}',
    '{"b":1,"a":2}',
    '"\\ud800"',
    '"\\u0000"',
    '"é"',
    "9007199254740993",
)  # type: ignore[assignment]


def provide(region: Region) -> Domain | None:
    """None for a name that is not one of this plugin's."""
    language = region.language
    if region.kind != "language":
        return None
    if region.shape:
        element = provide(replace(region, shape=region.shape[1:], annotation=None))
        return element and Lists(region, element)
    if isinstance(language, str) and language not in _JSON:
        return Characters(region, _ALPHABETS[language]) if language in _ALPHABETS else None
    from .drawing import contained  # Hypothesis is slow to import, and plain text can do without

    with contained():
        from .records import records  # importing this makes Hypothesis write its table of Unicode

        if isinstance(language, re.Pattern):
            return _matching(region, language)
        return _json(region) if isinstance(language, str) else records(region)


def refuse(region: Region) -> NoReturn:
    """Raise the error for a name that no plugin has taken."""
    name, known = str(region.language), [*_ALPHABETS, *_JSON]
    hint = did_you_mean(name, known) or (
        f"; use {', '.join(known)}, a pattern in quotes, or a record of the function's module"
    )
    raise ClaimError(f"unknown language `{name}`{hint}")


def _matching(region: Region, pattern: re.Pattern[Any]) -> Drawn:
    from hypothesis import strategies

    if not isinstance(pattern.pattern, str):
        raise ClaimError("a language's pattern must be text, not bytes")
    strategy = strategies.from_regex(pattern, fullmatch=True)
    domain = Drawn(region, strategy, lambda text: isinstance(text, str) and pattern.fullmatch(text))
    if not pattern.flags & re.VERBOSE and re.compile(pattern.pattern).flags == pattern.flags:
        domain.pattern = pattern.pattern or "(?:)"
    return domain


def _json(region: Region) -> Drawn:
    from hypothesis import strategies as st

    numbers = st.integers() | st.floats(-region.limit, region.limit)
    values = st.recursive(
        st.none() | st.booleans() | numbers | st.text(),
        lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(), inner, max_size=4),
        max_leaves=8,
    )
    if region.language == "json-value":
        return Drawn(region, values, _is_value, first=map(json.loads, _DOCUMENTS))
    styles = {"indent": st.sampled_from([None, 1]), "ensure_ascii": st.booleans()}
    return Drawn(region, st.builds(json.dumps, values, **styles), _is_document, first=_DOCUMENTS)


def _is_document(text: Any) -> bool:
    try:
        return isinstance(text, str) and bool(json.dumps(json.loads(text), allow_nan=False))
    except (ValueError, RecursionError):
        return False


def _is_value(value: Any) -> bool:
    try:
        return bool(json.loads(json.dumps(value, allow_nan=False)) == value)
    except (TypeError, ValueError, RecursionError):
        return False
