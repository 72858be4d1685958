"""A claim's entry in a record: its verdicts, how they compare with the last, and its witnesses."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from typing import Any

from mathema.plain_data import literal
from mathema.results import WEAKEST_FIRST, Probe, Result
from mathema.sources.claim import Claim

from .forms import digest
from .store import Data

MAX_WITNESSES, MAX_RUN = 20, 200_000
_TEXTS = ("method", "sketch", "counterexample", "reason", "note")


def identity(claim: Claim) -> str:
    """A hash of what a claim says, whatever its spacing."""
    has_strings = any(quote in claim.text for quote in "\"'“‘")
    text = claim.text.strip() if has_strings else "".join(claim.text.split())
    return digest((text, claim.route, claim.tolerance and float(claim.tolerance)))


def claim_of(name: str, entry: Data) -> Claim:
    """The claim that an entry is about."""
    return Claim(entry["statement"], name, entry.get("route", "both"), entry.get("tolerance"))


def verdicts(entry: Data) -> str:
    """An entry's lines in brief, such as `proven/holds`."""
    return "/".join(line["verdict"] for line in entry["lines"].values())


def _storable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def entry_of(claim: Claim, result: Result, before: Data | None) -> Data:
    """The entry for a new result. A policy that was only observed is not kept."""
    kept = [p for p in result.probes if p.line != "policy" or p.verdict != "holds"]
    entry: Data = {"statement": _storable(claim.text.strip())}
    entry |= {"route": claim.route} if claim.route != "both" else {}
    entry |= {"tolerance": float(claim.tolerance)} if claim.tolerance is not None else {}
    entry |= {"builtin": True} if result.builtin else {}
    entry["verdict"] = result.verdict
    lines = {_label(probe): _line(probe) for probe in kept or result.probes}
    before = before or {}
    if "lines" in before and identity(claim_of("", before)) == identity(claim):
        entry |= _decline(before.get("was") or verdicts(before), lines)
    entry["lines"] = lines
    found = [witness_text(p.witness) for p in kept if p.verdict == "falsified" and p.witness]
    witnesses = list(dict.fromkeys([*before.get("witnesses", ()), *found]))[-MAX_WITNESSES:]
    return entry | ({"witnesses": witnesses} if witnesses else {})


def without_weakening(entry: Data) -> Data:
    """The entry as its own best. A proof under other rules is no mark to fall short of."""
    if entry.get("status") != "weakened":
        return entry
    return {name: value for name, value in entry.items() if name not in ("status", "was")}


def _label(probe: Probe) -> str:
    return _storable(probe.name) if probe.line == "policy" else probe.line


def _line(probe: Probe) -> Data:
    texts = {name: _storable(text) for name in _TEXTS if (text := getattr(probe, name))}
    return {
        "verdict": probe.verdict,
        **({"n": probe.n} if probe.verdict == "holds" else {}),
        **texts,
    }


def _decline(was: str, lines: Data) -> Data:
    """How the lines stand against the best that they have been."""
    then, now = was.split("/"), [line["verdict"] for line in lines.values()]
    rank: Any = WEAKEST_FIRST.index
    if min(map(rank, then)) < rank("holds"):
        return {}
    if "falsified" in now:
        return {"status": "invalidated", "was": was}
    fell = any(rank(new) < rank(old) for old, new in zip(then, now, strict=False))
    return {"status": "weakened", "was": was} if fell else {}


def result_of(name: str, entry: Data) -> Result:
    """An entry as a result. The witness is the last one found."""
    probes: list[Probe] = []
    for label, line in entry["lines"].items():
        kind: Any = label if label in ("mathematics", "computation") else "policy"
        own = label if kind == "policy" else f"{name}[float]" if probes else name
        broke = line["verdict"] == "falsified"
        witness = next(iter(witnesses(entry.get("witnesses", ()) if broke else ())), None)
        route: Any = "derive" if line["verdict"] == "proven" else "probe"
        probes.append(Probe(own, line=kind, route=route, witness=witness, **line))
    return Result(name, entry["statement"], tuple(probes), builtin=entry.get("builtin", False))


def witness_text(point: dict[str, Any]) -> str:
    """A point as ASCII Python, which keeps every float and lone surrogate."""
    parts = (f"{name!r}: {literal(value)}" for name, value in point.items())
    return f"{{{', '.join(parts)}}}".encode("ascii", "backslashreplace").decode()


def earlier(claims: dict[str, Data], claim: Claim) -> Data:
    """The entry of a claim; if its name is new, the witnesses that it had under another."""
    if claim.name in claims:
        return claims[claim.name]
    same = (
        e for e in claims.values() if "lines" in e and identity(claim_of("", e)) == identity(claim)
    )
    return {"witnesses": [text for entry in same for text in entry.get("witnesses", ())]}


class _SpeltOut(ast.NodeTransformer):
    """Makes literals of `inf`, `nan` and `[0.5] * 30 + [1.0]`."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        match node.left, node.op, node.right:
            case ast.List(first), ast.Add(), ast.List(rest):
                return ast.List([*first, *rest])
            case ast.List([ast.Constant() | ast.UnaryOp() as one]), ast.Mult(), ast.Constant(
                int(n)
            ):
                return ast.List([one] * n) if n <= MAX_RUN else node
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Constant(float(node.id))


def witnesses(texts: Iterable[str]) -> list[dict[str, Any]]:
    """The points that can be read, the latest first."""
    points = []
    for text in texts:
        try:
            points.append(dict(ast.literal_eval(_SpeltOut().visit(ast.parse(text, mode="eval")))))
        except (SyntaxError, ValueError, TypeError):
            continue
    return points[::-1]
