"""The lock file. Format 1 is `numeric-claim`'s; format 2 adds each value's inputs and reference."""

from __future__ import annotations

import json
import math
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mathema.errors import MathemaError

from .declaring import KINDS
from .fingerprints import digest

FORMAT = 2
Number = int | float


@dataclass(frozen=True)
class Budget:
    """How a seeded value answers to small changes of its inputs, and to its settings."""

    nudge: float | None  # standard deviations
    jitter: float | None
    ladders: dict[str, list[tuple[Any, Number]]]

    @property
    def sigma(self) -> float:
        """The rounding noise."""
        return max(self.nudge or 0.0, self.jitter or 0.0)


@dataclass(frozen=True)
class Entry:
    """All that is known of one claim: enough to judge a printed number with no code run."""

    kind: str
    value: Number  # the mean, if it is random
    rtol: float = 0.0
    atol: float = 0.0
    reference: str | None = None
    budget: Budget | None = None
    sd: float = 0.0
    replicates: int = 1
    environment: dict[str, Any] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)
    volatile: str = ""  # why its inputs may be incomplete, so that it is never reused
    fingerprint: str = ""

    @property
    def standard_error(self) -> float:
        """Of a random claim's mean."""
        return self.sd / math.sqrt(self.replicates)

    def sealed(self, name: str) -> Entry:
        """With a fingerprint that also covers the result, so that an edited one is not trusted."""
        return replace(self, fingerprint=digest([name, encoded(replace(self, fingerprint=""))]))


@dataclass(frozen=True)
class Lock:
    """The entries, and what decided which claims there are."""

    entries: dict[str, Entry] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)
    fingerprint: str = ""


def _written(value: Number | None) -> Any:
    return {"hex": value.hex(), "repr": repr(value)} if isinstance(value, float) else value


def _number(data: Any) -> Number:
    value = data if type(data) is int else float.fromhex(data["hex"])
    if not math.isfinite(value):
        raise ValueError(f"{value} is not finite")
    return value


def encoded(entry: Entry) -> dict[str, Any]:
    """An entry as JSON."""
    beyond = {
        k: each for k, each in entry.inputs.items() if k.startswith(("library:", "variable:"))
    }
    data: dict[str, Any] = {
        **{key: getattr(entry, key) for key in ("kind", "environment", "fingerprint")},
        "inputs": {key: each for key, each in entry.inputs.items() if key not in beyond},
        **({"beyond": beyond} if beyond else {}),
        **{key: getattr(entry, key) for key in ("reference", "volatile") if getattr(entry, key)},
        "value": _written(entry.value),
    }
    if entry.kind != "exact" or entry.rtol or entry.atol:
        data.update(rtol=entry.rtol, atol=entry.atol)
    if entry.kind == "random":
        data.update(sd=_written(entry.sd), replicates=entry.replicates)
    if budget := entry.budget:
        data["budget"] = {
            "nudge": _written(budget.nudge),
            "jitter": _written(budget.jitter),
            "ladders": {
                key: [{"setting": setting, "value": _written(value)} for setting, value in rungs]
                for key, rungs in budget.ladders.items()
            },
        }
    return data


def _budget(data: Any) -> Budget:
    nudge, jitter = (data[key] and _number(data[key]) for key in ("nudge", "jitter"))
    ladders = {
        key: [(rung["setting"], _number(rung["value"])) for rung in rungs]
        for key, rungs in data["ladders"].items()
    }
    return Budget(nudge, jitter, ladders)


def _entry(data: Any) -> Entry:
    random = data["kind"] == "random"
    if data["kind"] not in KINDS or (random and data["replicates"] < 2):
        raise ValueError("an entry is of no known kind")
    return Entry(
        kind=data["kind"],
        value=_number(data["value"]),
        rtol=float(data.get("rtol", 0)),
        atol=float(data.get("atol", 0)),
        reference=data.get("reference"),
        budget=_budget(data["budget"]) if data.get("budget") else None,
        sd=_number(data["sd"]) if random else 0.0,
        replicates=int(data["replicates"]) if random else 1,
        environment=dict(data["environment"]),
        inputs={**data.get("inputs", {}), **data.get("beyond", {})},
        volatile=data.get("volatile", ""),
        fingerprint=data["fingerprint"],
    )


class Damaged(MathemaError):
    """A lock file that `lock` may replace."""


def parse(content: bytes, name: str) -> Lock:
    """Read a lock file of either format."""
    try:
        data = json.loads(content)
        if data["format"] not in (1, FORMAT):
            raise MathemaError(f"{name} is in format {data['format']}; upgrade mathema-numbers")
        declarations = data.get("declarations", {})
        entries = {key: _entry(each) for key, each in data["claims"].items()}
        return Lock(entries, dict(declarations.get("inputs", {})), declarations.get("fingerprint"))
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
        if content.strip() and b'"claims"' not in content:
            raise MathemaError(f"{name} is not a lock file") from None
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise Damaged(f"{name} is damaged ({cause}); run `mathema numbers lock`") from None


def read(path: Path) -> Lock:
    """The lock on disk, which is empty if there is none."""
    try:
        return parse(path.read_bytes(), str(path))
    except FileNotFoundError:
        return Lock()
    except OSError as error:
        raise MathemaError(f"cannot read {path}: {error.strerror}") from None


def write(path: Path, lock: Lock) -> None:
    """Replace the lock file in one step."""
    declarations = {"inputs": lock.inputs, "fingerprint": lock.fingerprint}
    claims = {name: encoded(entry) for name, entry in lock.entries.items()}
    write_json(path, {"format": FORMAT, "claims": claims, "declarations": declarations})


def write_json(path: Path, data: Any) -> None:
    """Write the same bytes on every platform, or none."""
    content = (json.dumps(data, indent=2, sort_keys=True) + "\n").encode()
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        if path.is_symlink() or (path.exists() and not path.is_file()):  # such as /dev/stdout
            path.write_bytes(content)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise MathemaError(f"cannot write {path}: {error.strerror}") from None
