"""Keeps what a function was told in private out of all that is said about it.

What is computed from a secret can look like anything. So of a function that takes a private value,
only values that are known to be public are shown: those that its source or its claims spell out,
and those that are too simple to tell anything. A search for the private values themselves names
them, and is the backstop where their origin is not known.
"""

from __future__ import annotations

import ast
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any

from mathema.plain_data import literal
from mathema.results import Probe, Result
from mathema.sources.claim import Claim
from mathema.sources.targets import Location, imported

from ..reads.journal import TASK, is_telling, journal
from ..reads.recorder import is_about_machine
from .origins import Origins, is_anything_read

MAX_NAMED, MAX_FILE = 2000, 1 << 16  # values that get a name; bytes of a file that are searched for
MAX_SIMPLE_ITEMS = 4  # a longer run of simple values may spell something out
PIECE = 6  # so many characters of a secret are taken for a part of it
_CREDENTIAL = re.compile(r"TOKEN|SECRET|PASSW|CREDENTIAL|PRIVATE|(^|_)(KEY|PASS|AUTH|DSN)$", re.I)
_STRING = r"""(?<!\w)b?(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_NUMBER = r"(?<![\w.])(?<!line )(?<!\.py:)(?:0x[\da-f]+|\d+(?:\.\d+)?(?:e[-+]?\d+)?(?:/\d+)?)"
_RUN = rf"[\[({{](?:(?:'.'|\d+), ){{{MAX_SIMPLE_ITEMS},}}(?:'.'|\d+)[\])}}]"
_VALUE = re.compile(f"{_RUN}|{_STRING}|{_NUMBER}")
_MESSAGE = re.compile(r"\b(raise[ds] [\w.]+|[\w.]+(?:Error|Exception))(: |\()(.+)", re.S)
_WORD = re.compile(r"[\w+/=@!#%&*~^-]+")


class Veil:
    """It is true if the function takes a private value. Otherwise it is only the backstop."""

    def __init__(
        self, origins: Origins | None = None, reads: Iterable[str] = (), said: str = ""
    ) -> None:
        self._origins, self.reads, self._said = origins, sorted(reads), said

    def __bool__(self) -> bool:
        return bool(self.reads)

    @cached_property
    def withheld(self) -> str:
        """What stands for a value that may have been computed from a private one."""
        return f"<withheld: {', '.join(dict.fromkeys(map(_label, self.reads[:2])))}>"

    @cached_property
    def _public(self) -> set[Any]:
        values = {*(self._origins.literals if self._origins else ())}
        for found in re.findall(f"{_STRING}|{_NUMBER}", self._said):
            values.add(_parsed(found))
        return values - {None}

    @cached_property
    def _names(self) -> dict[Any, str]:
        """The name of each private value. A name in the source comes before a variable's."""
        names: dict[Any, str] = {}
        for home, name in self._origins.names if self._origins and self else ():
            value = getattr(sys.modules.get(home), "__dict__", {}).get(name)
            for path, part in islice(_parts(name, value), MAX_NAMED):
                names.setdefault(part if isinstance(part, str | bytes) else abs(part), path)
        for name, value in os.environ.items():
            is_read = f"variable:{name}" in self.reads and not is_about_machine(name)
            if is_read or (len(value) >= 8 and _CREDENTIAL.search(name)):
                names.setdefault(value, f"${name}")
                names.setdefault(_parsed(value), f"${name}")
        for path in (each[len("read:") :] for each in self.reads if each.startswith("read:")):
            with suppress(OSError), open(path, "rb") as file:
                words = re.findall(r"[\w+/.-]{6,}", file.read(MAX_FILE).decode(errors="replace"))
                for word in islice((each for each in words if not each.isalpha()), MAX_NAMED):
                    names.setdefault(word, Path(path).name)
        return {
            value: f"<{name}>"
            for value, name in names.items()
            if value is not None and value not in self._public and not _is_slight(value)
        }

    @cached_property
    def _texts(self) -> list[tuple[str, str]]:
        texts = (each for each in self._names.items() if isinstance(each[0], str))
        return sorted((each for each in texts if len(each[0]) >= 4), key=lambda e: -len(e[0]))

    @cached_property
    def _pieces(self) -> set[str]:
        def pieces(texts: Iterable[Any]) -> set[str]:
            return {p for each in texts if isinstance(each, str) for p in _pieces_of(each)}

        return pieces(self._names) - pieces(self._public)

    def is_public(self, value: Any) -> bool:
        """Whether a value, or all that is in it, may be shown."""
        if isinstance(value, dict):
            return all(map(self.is_public, [*value, *value.values()]))
        if isinstance(value, list | tuple | set | frozenset):
            is_varied = bool(self) and len(set(map(repr, value))) > MAX_SIMPLE_ITEMS
            return not is_varied and all(map(self.is_public, value))
        if isinstance(value, str | bytes):
            if not self:
                return not (isinstance(value, str) and any(t in value for t, _ in self._texts))
            return len(value) < 2 or value in self._public
        if not self or value is None:
            return True
        if isinstance(value, int | float | Fraction):
            size = abs(value.real)  # a search may hand over a subclass that has no hash
            return size not in self._names and (size in self._public or _is_round(size))
        return self.text(shown := literal(value)) == shown

    def name_of(self, value: Any) -> str:
        """What is shown in a value's place."""
        rounded = float(value) if isinstance(value, Fraction) and abs(value) < 1e300 else value
        return self._names.get(value) or self._names.get(rounded) or self.withheld

    def text(self, text: str) -> str:
        """Text that mathema wrote about the function."""
        if self:
            text = _VALUE.sub(self._value, _MESSAGE.sub(self._message, text))
        return self.without_values(text)

    def without_values(self, text: str) -> str:
        """Any text, without the private values themselves or pieces of them."""
        for value, name in self._texts:
            text = text.replace(value, name)
        if not self:
            return text
        parts = re.split(r"(<[^<>]*>)", text)  # names stand as they are
        parts[::2] = [_WORD.sub(self._word, each) for each in parts[::2]]
        return "".join(parts)

    def _word(self, found: re.Match[str]) -> str:
        return found[0] if self._pieces.isdisjoint(_pieces_of(found[0])) else self.withheld

    def _value(self, found: re.Match[str]) -> str:
        value = _parsed(found[0])
        if value is not None and self.is_public(value):
            return found[0]
        return self.name_of(value) if isinstance(value, str | bytes | Fraction) else self.withheld

    def _message(self, found: re.Match[str]) -> str:
        """An exception's message is the user's own text, in which a value needs no quotes."""
        return found[0] if found[3].rstrip(")").strip("'\"") in self._public else found[1]

    def shows(self, point: Any) -> bool:
        """Whether an input may be shown and stored."""
        return all(map(self.is_public, point.values()))

    def result(self, result: Result) -> Result:
        """A result with the same verdicts."""
        if not (self or self._names):
            return result
        is_safe = self.text(result.suggestion) == result.suggestion
        return replace(
            result,
            probes=tuple(map(self._probe, result.probes)),
            statement=self.text(result.statement) if result.builtin else result.statement,
            suggestion=result.suggestion if is_safe else "",
        )

    def _probe(self, probe: Probe) -> Probe:
        blame = probe.blame
        if blame and self.text(blame.suggestion) != blame.suggestion:
            blame = replace(blame, suggestion="", replaces="")
        return replace(
            probe,
            sketch=self.text(probe.sketch),
            assumes=self.text(probe.assumes),
            counterexample=self.text(probe.counterexample),
            note=self.text(probe.note),
            witness=probe.witness if self.shows(probe.witness or {}) else None,
            blame=blame,
        )


def _label(read: str) -> str:
    kind, _, text = read.partition(":")
    if kind == "variable":
        return "the environment" if text == "*" else f"${text}"
    return Path(text).name


def _parsed(text: str) -> Any:
    """A literal's value, with a number as a fraction; None if it is no literal."""
    with suppress(ValueError, SyntaxError, ZeroDivisionError):
        if re.fullmatch(r"[-+]?[\d.]+(e[-+]?\d{1,3})?", text := text.strip()):
            return abs(Fraction(float(text) if re.search("[.e]", text) else int(text)))
        if re.fullmatch(r"\d+/\d+", text):
            return Fraction(text)
        return ast.literal_eval(text) if re.fullmatch(f"{_STRING}", text) else None
    return None


def _is_round(size: Any) -> bool:
    """Whether a number has two digits at most, or is none at all."""
    with suppress(OverflowError):
        is_simple_ratio = isinstance(size, Fraction) and max(size.as_integer_ratio()) < 10
        return is_simple_ratio or size != size or float(f"{float(size):.1e}") == float(size)
    return False


def _is_slight(value: Any) -> bool:
    if isinstance(value, str | bytes):
        return len(value) < 3
    return bool(value != value or (value < 100 and value == int(value)))


def _pieces_of(text: str) -> list[str]:
    lower = text[:MAX_FILE].lower()
    return [lower[at : at + PIECE] for at in range(len(lower) - PIECE + 1)]


def _parts(path: str, value: Any, depth: int = 0) -> Iterator[tuple[str, Any]]:
    """The texts and numbers in a value, each with the way to it. A key may be private itself."""
    if type(value) in (str, bytes, int, float):
        yield path, value
    elif depth > 3 or isinstance(value, ModuleType):
        return
    elif isinstance(value, dict | list | tuple | set | frozenset):
        for each in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _parts(path, each, depth + 1)
    else:
        for name, each in getattr(value, "__dict__", {}).items():
            if not str(name).startswith("__"):
                yield from _parts(f"{path}.{name}", each, depth + 1)


def veil_for(source: Any, claims: Sequence[Claim] = ()) -> Veil:
    """The veil for a function, by what its import and its calls have read so far."""
    reads = {each for each in journal.reads.get(TASK, ()) if is_telling(each)}
    if not isinstance(source, Location) or not (reads or is_anything_read()):
        return Veil()
    module, said = imported(source), " ".join(each.text for each in claims)
    named = (sys.modules.get(each.rpartition(".")[0]) for each in re.findall(r"[\w.]+", said))
    loaded = [sys.modules.get(each) for each in journal.loads.get(TASK, ())]
    origins = Origins(filter(None, [module, *named, *loaded]))
    reads = {each for each in reads if not origins.is_spelt_out(each)}
    others = re.sub(r"(?<![\w.])(f\b|L(?=\[))", "", said)  # these are words of the claim's own
    reads |= origins.of_text(module, f"{source.qualname} {others}")
    reads |= {origins.of((each.__name__, "*")) for each in loaded if each} - {""}
    return Veil(origins, {"variable:*"} if "variable:*" in reads else reads, said)


def veil_for_import(files: Iterable[str]) -> Veil:
    """The veil for the error of an import that failed in these files."""
    reads = {read for each in journal.lines.values() for read in each.values()}
    said = " ".join(Path(e).read_text("utf-8", "replace") for e in files if e in journal.sources)
    return Veil(None, reads, said)
