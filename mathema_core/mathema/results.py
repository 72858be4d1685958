"""What checking gives back: probes, grouped by claim, grouped by function."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from .registry import registry

if TYPE_CHECKING:
    from .claims import Term
    from .ir import Node

Verdict = Literal["falsified", "unknown", "holds", "proven"]
Line = Literal["mathematics", "computation", "policy"]
WEAKEST_FIRST: tuple[Verdict, ...] = ("falsified", "unknown", "holds", "proven")
Loss = Literal[
    "cancellation", "absorption", "overflow", "underflow", "branch", "floor", "domain",
    "amplification", "accumulation", "rounding",
]  # fmt: skip


@dataclass(frozen=True)
class Blame:
    """Where a float64 run lost what is true over the reals. The probe's note says it in words."""

    kind: Loss
    fault: Literal["code", "input", "claim"]  # "claim": it asks for more than float64 can give
    condition: float  # κ: how many times the exact result magnifies a relative change of input
    error: float  # of the result, relative; infinite if there was none
    file: str = ""  # empty if no expression of the code is to blame
    line: int = 0
    column: int = 0  # in characters, from 0
    end_column: int = 0
    text: str = ""
    suggestion: str = ""  # Python that measured better: equal over the reals, or with a series
    replaces: str = ""  # the source text that the suggestion stands for


@dataclass(frozen=True)
class Probe:
    """One line of a verdict."""

    name: str
    verdict: Verdict
    line: Line = "mathematics"
    route: Literal["derive", "probe"] = "probe"
    method: str = ""  # of a proof
    sketch: str = ""
    counterexample: str = ""
    witness: dict[str, Any] | None = None
    n: int = 0  # distinct inputs run that met the premises
    note: str = ""
    reason: str = ""  # a stable code for why it is unknown
    blame: Blame | None = None  # if only the computation is falsified
    assumes: str = ""  # the part of the sketch that says what a proof takes on trust


@dataclass(frozen=True)
class Result:
    """The lines of one claim."""

    name: str
    statement: str
    probes: tuple[Probe, ...]
    builtin: bool = False  # nobody stated it, so a finding is only a warning
    description: bool = False  # a shape that the function may lack without fault
    file: str = ""  # where the claim was declared
    line: int = 0
    suggestion: str = ""  # of a built-in claim: text that states it, for a person to adopt
    provable: bool = True  # not so a printed number, which at best holds
    status: str = ""  # against its record: "invalidated" or "weakened"
    accepted: str = ""  # the kind of acceptance in force, or "lapsed"

    @property
    def verdict(self) -> Verdict:
        """The headline: falsified if any line is, otherwise the weakest that is not a policy."""
        lines = [p for p in self.probes if p.line != "policy" or p.verdict == "falsified"]
        return min((p.verdict for p in lines or self.probes), key=WEAKEST_FIRST.index)

    def passes(
        self, strict: bool = False, require_proven: bool = False, lenient: bool = False
    ) -> bool:
        """Whether this leaves the run clean."""
        if self.accepted not in ("", "lapsed") and (lenient or self.accepted != "risk"):
            return True
        if self.builtin:
            return self.description or not strict or self.verdict != "falsified"
        needs_proof = require_proven and self.provable
        return self.verdict == "proven" or (self.verdict == "holds" and not needs_proof)


@dataclass(frozen=True)
class Slice:
    """Real runs along one variable, with the others held. A value that is lacking is nan."""

    variable: str
    held: str  # the rest of the point, as `y=1, z=2`
    xs: tuple[float, ...]
    sides: tuple[tuple[Term, tuple[float, ...]], ...]  # what is compared, `f`'s side first
    broken: tuple[bool, ...]  # whether the run broke the claim
    errors: tuple[float, ...]  # of the function's result, relative to the exact one
    witness: float | None = None  # one of the `xs`
    knee: float = 0.0  # the `xs` are spaced by ratio above this size; evenly if it is 0


@dataclass(frozen=True)
class Exhibit:
    """What a reporter can draw for one claim."""

    formula: tuple[tuple[str, Node], ...] = ()  # what a call returns, then each named part
    slice: Slice | None = None


@dataclass(frozen=True, repr=False)
class Record:
    """All that was found about one function."""

    key: str
    results: tuple[Result, ...]
    form: str = ""
    effects: tuple[str, ...] = ()  # side effects seen while it ran
    file: str = ""
    line: int = 0
    why: str = ""  # from `verify`: "fresh", or why it was checked again
    lock: str = ""  # who locked it
    guard: str = ""  # what was in force against side effects, if it was run now
    # By claim name, if the reporter asks for them. None is one that a limit left out.
    exhibits: Mapping[str, Exhibit | None] = field(default_factory=dict, compare=False)

    @property
    def probes(self) -> list[Probe]:
        """One probe a line, in the order printed."""
        return [probe for result in self.results for probe in result.probes]

    @property
    def ok(self) -> bool:
        """Whether every stated claim is proven or holds."""
        return all(result.passes() for result in self.results)

    def __repr__(self) -> str:
        return str(registry().service("record_text")(self))

    def _repr_html_(self) -> str | None:
        for provider in registry().providers("reporters"):
            if "notebook" in provider.triggers and (render := registry().load(provider)):
                return str(render(Report([self])))
        return None


@dataclass(frozen=True)
class Finding:
    """Something that `verify` noticed about a record or a lock, and not about one claim."""

    kind: str  # lock, damaged, deleted, renamed, unattested, moved, removed or shard
    key: str  # empty if it is about no one function
    message: str
    file: str = ""
    line: int = 0
    fails: bool = True  # otherwise it is only a notice


@dataclass(frozen=True)
class Change:
    """One difference between two revisions of what is stored, for `review`."""

    key: str
    name: str  # of a claim or a number; empty if it is about the whole function
    kind: str  # such as added, removed or changed
    before: str = ""
    after: str = ""
    note: str = ""


@dataclass
class Report:
    """A whole run, as reporters get it."""

    records: list[Record] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # what could not be run
    strict: bool = False
    require_proven: bool = False
    width: int = 100
    colour: bool = False
    brief: bool = False  # leave out the argument for what passes
    lenient: bool = False
    findings: list[Finding] = field(default_factory=list)
    root: str = ""  # the project's folder
    options: tuple[str, ...] = ()  # what another command needs to see what this run saw

    def passes(self, result: Result) -> bool:
        """Whether a result leaves this run clean."""
        return result.passes(self.strict, self.require_proven, self.lenient)

    @property
    def exit_code(self) -> int:
        """2 if something could not run, 1 on a finding, otherwise 0."""
        results = [result for record in self.records for result in record.results]
        clean = all(map(self.passes, results)) and not any(each.fails for each in self.findings)
        return 2 if self.errors else int(not clean)
