"""Find the mutants of a function that pass every one of its claims."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from mathema.claims import Point
from mathema.errors import MathemaError
from mathema.results import Result
from mathema.run.session import Session
from mathema.run.supervisor import Lost
from mathema.run.tasks import Source, Task, perform_isolated
from mathema.sources.claim import Claim
from mathema.sources.targets import Found

from ..versions.comparing import Comparison, Wanted, compare
from ..versions.sides import Version
from ..versions.usage import domain_clauses
from .making import Edit, Mutant, edits_of

Fate = Literal[
    "killed",  # some claim fails on it
    "survived",
    "equivalent",  # it is proven the same wherever a claim looks
    "undecided",  # every claim passes, but no input was found on which it differs
]


@dataclass(frozen=True)
class Judged:
    """What became of one mutant."""

    edit: Edit
    fate: Fate
    comparison: Comparison | None = None


@dataclass
class Mutated:
    """What became of one function's mutants."""

    found: Found
    mutants: list[Judged] = field(default_factory=list)
    suggestions: list[str] = field(default_factory=list)  # true claims that kill survivors

    def count(self, fate: Fate) -> int:
        """How many met this fate."""
        return sum(each.fate == fate for each in self.mutants)


class Judge:
    """Checks claims on one function and on its mutants."""

    def __init__(self, run: Session, found: Found, tasks: Sequence[Task]) -> None:
        self.run, self.found, self._tasks = run, found, tasks
        self.original = Version(found.location, run.pool, run.settings)
        self.domains = list(dict.fromkeys(domain_clauses(t.claim) for t in tasks if t.claim))

    def edits(self) -> list[Edit]:
        """Raises `MathemaError` unless the function itself passes its claims."""
        key = self.found.location.key
        for task in self._tasks:
            if not (result := self._result(task)).passes():
                cause = f"`{result.name}` is {result.verdict} before any mutation"
                raise MathemaError(f"{key}: {cause}; see `mathema check {key}`")
        try:
            return self.original.ask(edits_of, self.found.location)
        except (MathemaError, Lost) as error:
            raise MathemaError(f"{key}: {getattr(error, 'how', error)}") from None

    def _result(self, task: Task) -> Result:
        return perform_isolated(task, self.run.pool).results[0]

    def judged(self, edit: Edit) -> Judged:
        """Runs are cheaper than proofs, so an input on which it differs is looked for first."""
        mutant = Mutant(self.found.location, edit)
        compared = self._compared(mutant, explains=False)
        if compared.verdict in ("identical", "equivalent"):
            return Judged(edit, "equivalent")
        replay = [compared.witness] if compared.witness else []
        is_endless = compared.verdict == "unknown" and "did not return" in compared.reason
        if is_endless or not all(self._passes(task, mutant, replay) for task in self._tasks):
            return Judged(edit, "killed")
        if compared.verdict != "differs":
            return Judged(edit, "undecided", compared)
        explained = self._compared(mutant, explains=True)
        return Judged(edit, "survived", explained if explained.witness else compared)

    def _compared(self, mutant: Mutant, explains: bool) -> Comparison:
        """The first domain's comparison that shows a difference, or else the weakest."""
        version, found = Version(mutant, self.run.pool, self.run.settings), []
        for clauses in self.domains:
            # No claim can tell 0 from 0.0, or is about an input that it does not draw.
            wanted = Wanted(
                clauses, heeds_types=False, takes_all_inputs=False, shrinks=explains, explains=False
            )
            found.append(compare(self.original, version, wanted))
            if found[-1].verdict == "differs":
                return found[-1]
        return min(found, key=lambda each: each.verdict in ("identical", "equivalent"))

    def _passes(self, task: Task, source: Source, replay: Sequence[Point]) -> bool:
        try:
            return self._result(replace(task, source=source, replay=replay)).passes()
        except MathemaError:  # the claim does not even fit what the mutant returns
            return False

    def is_true(self, claim: Claim, edit: Edit | None = None, replay: Sequence[Point] = ()) -> bool:
        """Whether a further claim passes on the function, or on a mutant."""
        location = self.found.location
        task = Task(location.key, location, claim, self.run.settings)
        return self._passes(task, Mutant(location, edit) if edit else location, replay)
