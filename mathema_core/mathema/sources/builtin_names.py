"""Whether a claim asks for built-in claims by name."""

from __future__ import annotations

from ..claims import Term
from ..registry import registry
from .claim import Claim


def requests(claim: Claim) -> dict[str, list[Term]]:
    """The built-in claims that a claim joins with `and`, each with the parameters it names."""
    known = {name for each in registry().providers("facts") for name in each.triggers}
    found: dict[str, list[Term]] = {}
    pending = [claim.statement.relation]
    while pending:
        term = pending.pop()
        if term.kind == "and":
            pending += reversed(term.args)
            continue
        head, *args = term.args if term.kind == "index" else (term, *term.args)
        if head.kind not in ("name", "call") or head.value not in known:
            return {}
        found.setdefault(head.value, []).extend(
            arg for arg in args if arg != Term("name", value="f")
        )
    return found


def is_builtin(claim: Claim) -> bool:
    """Whether a claim is one of the built-in ones, asked for by name."""
    return bool(requests(claim))
