"""The values that break text code, and ways to vary and to simplify plain data."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from . import budgets

TEXTS = (
    *("", "a", " ", "\n", "\0", "\ufeff", "\ud800", "e\u0301", "ß", "İ", "\u200f", "\t", "\r\n"),
    *("A", "0", " a ", "a b", "a  b", "Ab Cd", "a\n", "\x1f", "\x7f", "\x85", "\xa0", "\u2028"),
    *("ﬁ", "ǅ", "ΑΣ", "ı", "\u212a", "µ", "ÿ", "é", "²", "٣", "½", "\u0345", "\u202eab", "\u200b"),
    *("中", "\U0001f600", "\U0010ffff", "\udfff\ud800", "'", '"', "\\", "-", "_", ",", ".", "/"),
    *("&", "<", "%", "{}", "-1", "+1", "1_0", "1.5", "a" * 300),
)
NUMBERS = (0, 1, -1, 2, 10, 100, 0.5, -0.5, 0.1, 2**31, 2**53 + 1)
_SIMPLEST = "a0A -123456789"


def random_text(random: Random, words: Sequence[str]) -> str:
    """Text from a few words only, so that they often meet and repeat."""
    few = random.choices(words, k=random.randint(1, 4))
    if random.random() < 0.6:
        few.append("a")
    count = random.choice((1, 2, 2, 3, 3, 4, 5, 6, 8, 12, 20, 45))
    return "".join(random.choices(few, k=count))[:2000]


def varied(value: Any, random: Random, words: Sequence[str], numbers: Sequence[Any]) -> Any:
    """A copy with one small change, which may take it out of its domain."""
    if isinstance(value, str):
        word = random.choice(words) if random.random() < 0.7 else random_text(random, words)
        start = random.choice((0, len(value), random.randint(0, len(value))))
        stop = start + random.choice((0, 0, 1, len(value)))
        if random.random() < 0.2:
            return word
        return (value[:start] + word + value[stop:])[: budgets.MAX_LENGTH]
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return type(value)(random.choice([*numbers, value + 1, value - 1]))
    if not value:
        return value
    copy = value.copy()
    key = random.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    way = random.random()
    if way < 0.1:
        del copy[key]
    elif way < 0.25 and isinstance(copy, list):
        copy.append(copy[key])
    else:
        copy[key] = varied(copy[key], random, words, numbers)
    return copy


def simpler(value: Any) -> Iterator[Any]:
    """Strictly simpler data, the simplest first."""
    if type(value) in (str, list):
        run = len(value)
        while run:
            yield from (value[:at] + value[at + run :] for at in range(0, len(value), run))
            run //= 2
    if isinstance(value, str):
        yield from _plainer_text(value)
    elif isinstance(value, list):
        for at, each in enumerate(value):
            yield from ([*value[:at], other, *value[at + 1 :]] for other in simpler(each))
    elif isinstance(value, dict):
        yield from ({k: v for k, v in value.items() if k != key} for key in value)
        for key, each in value.items():
            yield from ({**value, key: other} for other in simpler(each))
    elif isinstance(value, int | float) and value and math.isfinite(min(abs(value), 1e308)):
        whole = int(abs(value)) * (1 if value > 0 else -1)
        steps = (whole // 2**power for power in range(1, min(whole.bit_length(), 64)))
        for each in (0, 1, -1, abs(value), whole, *(whole - step for step in steps), whole - 1):
            if _effort(type(value)(each)) < _effort(value):
                yield type(value)(each)


def _effort(number: float) -> tuple[bool, float, bool]:
    return number != int(number), abs(number), number < 0


def _plainer_text(text: str) -> Iterator[str]:
    def plainer(c: str) -> str:
        return _SIMPLEST.partition(c)[0]

    for c in dict.fromkeys(text):
        yield from (text.replace(c, other) for other in plainer(c))
    for at, c in enumerate(text):
        yield from (text[:at] + other + text[at + 1 :] for other in plainer(c))
