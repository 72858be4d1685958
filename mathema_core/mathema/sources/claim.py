"""A claim as it was declared."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from hashlib import sha256
from typing import Any

from ..claims.syntax import Statement
from ..errors import ClaimError, MathemaError, did_you_mean
from ..registry import registry

ROUTES = ("both", "derive", "probe")


@lru_cache(maxsize=4096)
def parse(text: str) -> Statement:
    """Parse claim text with the installed grammar."""
    for _, parser in registry().loaded("grammars"):
        statement: Statement = parser(text)
        return statement
    raise MathemaError("no grammar plugin could be loaded; `mathema plugins` says why")


@dataclass(frozen=True)
class Claim:
    """Claim text with its name and options. Make one with `mathema.claim`."""

    text: str
    name: str = ""
    route: str = "both"
    tolerance: float | None = None
    funcs: Mapping[str, Callable[..., Any]] = field(default_factory=dict, hash=False)
    file: str = field(default="", compare=False)
    line: int = field(default=0, compare=False)

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise ClaimError(f"a claim is text, not {type(self.text).__name__}")
        if not isinstance(self.name, str):
            raise ClaimError(f"a claim's name is text, not {type(self.name).__name__}")
        if self.route not in ROUTES:
            hint = did_you_mean(str(self.route), ROUTES)
            raise ClaimError(f"the route is `derive`, `probe` or `both`, not `{self.route}`{hint}")
        tolerance: object = 0 if self.tolerance is None else self.tolerance
        is_number = isinstance(tolerance, int | float) and not isinstance(tolerance, bool)
        if not (is_number and 0 <= tolerance < math.inf):  # type: ignore[operator]
            raise ClaimError(f"a tolerance is a finite number from 0 up, not {tolerance!r}")

    @property
    def statement(self) -> Statement:
        """The parsed text."""
        return parse(self.text)

    @property
    def is_invariant(self) -> bool:
        """Whether it is an `always` claim, which is about a class."""
        return self.statement.relation.kind == "always"


def named(claims: Sequence[Claim]) -> list[Claim]:
    """The claims without repeats, each with a name. One without gets it from its canonical text."""
    by_name: dict[str, Claim] = {}
    for claim in claims:
        name = claim.name or "claim_" + sha256(ascii(claim.statement.text).encode()).hexdigest()[:6]
        claim = replace(claim, name=name)
        first = by_name.setdefault(name, claim)
        if first is not claim and (
            first.statement != claim.statement or replace(first, text=claim.text) != claim
        ):
            places = " and ".join(f"{c.file}:{c.line}" for c in (first, claim) if c.file)
            where = f" ({places})" if places else ""
            raise ClaimError(f"two different claims are named `{name}`{where}")
    return list(by_name.values())
