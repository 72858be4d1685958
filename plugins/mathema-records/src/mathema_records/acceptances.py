"""What people have accepted, and whether it still applies."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from mathema.errors import TargetError
from mathema.results import WEAKEST_FIRST, Finding
from mathema.sources.claim import Claim

from .entries import claim_of, identity, result_of, verdicts
from .people import is_attested
from .store import Damaged, Data, Stored

# The verdict that each kind of acceptance is for.
KINDS = {
    "evidence": "holds",
    "risk": "unknown",
    "discovery": "falsified",
    "historical": "",
    "reconciled": "",
}


def in_force(record: Stored, form: str) -> dict[str, Data]:
    """The acceptance of each claim that was made for this form, this claim and this verdict."""
    found = {}
    for each in record.acceptances:
        entry = record.claims.get(each.get("claim", ""), {})
        if (
            "lines" in entry
            and each["form"] == form
            and each["of"] == identity(claim_of("", entry))
        ):
            same = each["as"] == "historical" or _is_covered(entry, each["verdicts"])
            found.update({each["claim"]: each} if same else {})
    return found


def _is_covered(entry: Data, accepted: str) -> bool:
    """Whether the claim's verdict is the one accepted, with no line weaker than it was then."""
    if verdicts(entry) == accepted:
        return True
    ranks: dict[str, int] = {verdict: rank for rank, verdict in enumerate(WEAKEST_FIRST)}
    then = [ranks.get(each, -1) for each in accepted.split("/")]
    now = [ranks[each] for each in verdicts(entry).split("/")]
    if len(now) != len(then) or min(now) != min(then):
        return False
    return all(new >= old for old, new in zip(then, now, strict=True))


def is_retired(record: Stored | None, form: str, claim: Claim) -> bool:
    """Whether a claim was accepted as historical for this form."""
    accepted = in_force(record, form).values() if record else ()
    return any(each["as"] == "historical" and each["of"] == identity(claim) for each in accepted)


def unattested(record: Stored, keys: dict[str, str]) -> Iterator[Finding]:
    """With keys registered, the decisions that none of them signed."""
    if not keys:
        return
    key, stamps = record.key, [each for each in record.acceptances if each["as"] == "reconciled"]
    for each in [*in_force(record, record.form).values(), *stamps]:
        if not is_attested(each, keys):
            what = " ".join(filter(None, [key, each.get("claim"), "--as", each["as"]]))
            message = f"no registered key signed `mathema accept {what}`; repeat it with a PIN"
            yield Finding("unattested", key, message)
    vouched = max((each["at"] for each in stamps if is_attested(each, keys)), default="")
    for each in record.lock_history:
        if each["at"] > vouched and not is_attested(each, keys):
            remedy = f"a person with one runs `mathema accept {key} --as reconciled`"
            message = f"no registered key signed the unlock of {each['at']}; {remedy}"
            yield Finding("unattested", key, message)


def salvage(key: str, damaged: Damaged) -> Stored:
    """The decisions and witnesses in a damaged record, from both sides of a conflict."""
    record = Stored(key)
    content = damaged.path.read_bytes() if damaged.path.is_file() else b""
    conflict = re.compile(rb"^<{7}.*?\n(.*?)(?:^\|{7}.*?)?^={7}.*?\n(.*?)^>{7}.*?$\n?", re.M | re.S)
    for side in (rb"\1", rb"\2"):
        data = _longest_start(damaged, conflict.sub(side, content).splitlines(keepends=True))
        for name, needed in (("acceptances", ("as", "at", "form")), ("lock_history", ("at",))):
            kept = getattr(record, name)
            kept += [each for each in _events(data.get(name), needed) if each not in kept]
        record.lock = record.lock or next(iter(_events([data.get("lock")], ["checksum"])), {})
        claims = data.get("claims")
        for name, entry in claims.items() if isinstance(claims, dict) else ():
            with suppress(AttributeError, KeyError, TypeError, ValueError):
                retired = (a.get("claim") for a in record.acceptances if a["as"] == "historical")
                _salvage_entry(record.claims.setdefault(str(name), {}), entry, name in retired)
    record.acceptances = [
        each
        for each in record.acceptances
        if each["as"] in KINDS and ("claim" not in each or {"of", "verdicts"} <= each.keys())
    ]
    return record


def _salvage_entry(kept: Data, entry: Data, is_retired: bool) -> None:
    found = [each for each in entry.get("witnesses", ()) if isinstance(each, str)]
    kept["witnesses"] = list(dict.fromkeys([*kept.get("witnesses", ()), *found]))
    if entry.get("kept") and claim_of("", entry):
        kept |= {k: entry[k] for k in ("statement", "route", "tolerance", "kept") if k in entry}
    # Checking afresh would bring neither of these back.
    if is_retired or entry.get("status") == "invalidated":
        said = {*f"{verdicts(entry)}/{entry.get('was', 'holds')}/{entry['verdict']}".split("/")}
        if said <= {*WEAKEST_FIRST} and result_of("", entry) and identity(claim_of("", entry)):
            kept |= {**entry, **kept}


def _longest_start(damaged: Damaged, lines: list[bytes]) -> Data:
    from mathema.sources.yaml_nodes import load

    for end in range(len(lines), max(0, len(lines) - 50), -1):
        with suppress(TargetError):
            data = load(damaged.path, b"".join(lines[:end]))
            return data if isinstance(data, dict) else {}
    return {}


def _events(listed: Any, needed: Sequence[str]) -> list[Data]:
    return [
        each
        for each in (listed if isinstance(listed, list) else ())
        if isinstance(each, dict)
        and all(name in each for name in needed)
        and all(isinstance(part, str) for pair in each.items() for part in pair)
    ]
