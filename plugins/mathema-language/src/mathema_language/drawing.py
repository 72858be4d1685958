"""Run Hypothesis's generators and shrinker from a seed, leaving nothing in the user's project."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any
from unittest.mock import patch

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity, configuration
from hypothesis.errors import Flaky, HypothesisWarning, Unsatisfiable
from hypothesis.strategies import SearchStrategy

from . import budgets


class _Broke(Exception):
    """Tells the shrinker that a value still breaks the claim."""


@contextmanager
def contained() -> Iterator[None]:
    """Keep Hypothesis's tables in the user's cache, and its draws a matter of the seed alone."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    with ExitStack() as stack:
        home = Path(cache, "mathema", "hypothesis")
        stack.enter_context(patch.object(configuration, "__hypothesis_home_directory", home))
        providers: Any = sys.modules.get("hypothesis.internal.conjecture.providers")
        if hasattr(providers, "_get_local_constants"):  # it would draw on whatever is imported
            nothing = providers.Constants()
            stack.enter_context(patch.object(providers, "_get_local_constants", lambda: nothing))
            providers.CONSTANTS_CACHE.cache.clear()
        stack.enter_context(warnings.catch_warnings())
        warnings.simplefilter("ignore", HypothesisWarning)
        yield


def _run(strategy: SearchStrategy[Any], seed: int, visit: Callable[[Any], None]) -> None:
    @hypothesis.seed(seed)
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=budgets.BATCH,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
        report_multiple_bugs=False,
        verbosity=Verbosity.quiet,
    )
    @hypothesis.given(strategy)
    def run(value: Any) -> None:
        visit(value)

    with contained(), suppress(_Broke, Flaky, Unsatisfiable):
        run()


def examples(strategy: SearchStrategy[Any], seed: int) -> list[Any]:
    """A batch of values, the simplest first."""
    found: list[Any] = []
    _run(strategy, seed, found.append)
    return found


def shrunk(
    strategy: SearchStrategy[Any], seed: int, witness: Any, breaks: Callable[[Any], bool]
) -> Any:
    """Draw a batch again as far as its witness, and shrink from there."""
    known, best, stopped = {repr(witness): True}, list[Any](), list[BaseException]()

    def visit(value: Any) -> None:
        key = repr(value)
        if best and key not in known and len(known) < budgets.MAX_SHRINKS and not stopped:
            try:
                known[key] = breaks(value)
            except BaseException as error:  # the core's own signals, which Hypothesis would report
                stopped.append(error)
        if known.get(key):
            best.append(value)
            raise _Broke

    _run(strategy, seed, visit)
    if stopped:
        raise stopped[0]
    return best[-1] if best else witness
