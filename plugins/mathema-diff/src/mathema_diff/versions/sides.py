"""A version as the main process sees it: something to put questions to."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from mathema.run.supervisor import Pool
from mathema.run.tasks import Source
from mathema.settings import Settings

from .running import Job
from .usage import Usage

T = TypeVar("T")


@dataclass
class Version:
    """A function, and the workers that may load it. It remembers what they have said."""

    source: Source
    pool: Pool
    settings: Settings
    setup: Mapping[str, str] = field(default_factory=dict)  # what its import sets in libraries
    answers: dict[str, Any] = field(default_factory=dict)

    def ask(self, work: Callable[..., T], *args: Any) -> T:
        """`work(*args)` in a worker. Raises `Lost` or a `MathemaError`."""
        answer: T = self.pool.run(work, args, self.settings)
        return answer

    def recall(self, work: Callable[..., T], *args: Any) -> T:
        """The same, but asked only once."""
        key = repr((work, args))
        if key not in self.answers:
            self.answers[key] = self.ask(work, *args)
        answer: T = self.answers[key]
        return answer

    def called(self, usage: Usage) -> Side:
        """This version, called in one way."""
        return Side(self, Job(self.source, usage, self.settings))


@dataclass(frozen=True)
class Side:
    """A version, and how it is called."""

    version: Version
    job: Job

    def ask(self, work: Callable[..., T], *args: Any) -> T:
        """`work(job, *args)` in a worker."""
        return self.version.ask(work, self.job, *args)

    def recall(self, work: Callable[..., T], *args: Any) -> T:
        """The same, but asked only once."""
        return self.version.recall(work, self.job, *args)

    def reseeded(self) -> Side:
        """The same, for a search that draws other inputs."""
        settings = replace(self.job.settings, seed=self.job.settings.seed + 1)
        return replace(self, job=replace(self.job, settings=settings))
