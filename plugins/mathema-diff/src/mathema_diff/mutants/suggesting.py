"""True claims that would kill a function's surviving mutants."""

from __future__ import annotations

import doctest
import inspect
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from mathema import ir
from mathema.errors import ClaimError, MathemaError
from mathema.ir import Node
from mathema.registry import registry
from mathema.run.supervisor import Lost
from mathema.sources.claim import Claim
from mathema.sources.targets import Location

from .. import budgets
from ..versions import running
from ..versions.usage import usage_of
from .judging import Judge, Judged


def suggestions(judge: Judge, survivors: Sequence[Judged]) -> list[str]:
    """Each is checked on the function itself, and kills some survivor that no earlier one does."""
    chosen: list[str] = []
    left = list(survivors)
    with suppress(MathemaError, Lost):
        for text in _candidates(judge, left):
            killed = [each for each in left if _kills(judge, text, each)]
            if killed and judge.is_true(Claim(text)):
                chosen.append(text)
                left[:] = [each for each in left if each not in killed]
            if not left or len(chosen) == budgets.MAX_EXAMPLES:
                break
    return chosen


def _kills(judge: Judge, text: str, survivor: Judged) -> bool:
    witness = survivor.comparison and survivor.comparison.witness
    try:
        claim = Claim(Claim(text).statement.text)
    except ClaimError:  # a formula or a value that the grammar cannot write
        return False
    return not judge.is_true(claim, survivor.edit, [witness] if witness else [])


def _candidates(judge: Judge, left: list[Judged]) -> Iterator[str]:
    """What the author has written comes first. `left` shrinks as these are taken."""
    yield from judge.original.ask(_doctests, judge.found.location)
    yield from _formulas(judge)
    shapes = registry().service("suggest")(judge.run, judge.found)
    yield from (claim.text for claim, result in shapes if not claim.text.startswith("is_"))
    for survivor in list(left):
        if survivor in left and (found := survivor.comparison):
            yield _example(found.call, found.old)


def _doctests(location: Location, progress: Any = None) -> list[str]:
    function = location.load()[0]
    try:
        examples = doctest.DocTestParser().get_examples(inspect.getdoc(function) or "")
    except ValueError:  # its indentation is off
        return []
    name = location.qualname.rpartition(".")[2]
    calls = (each for each in examples if each.source.startswith(f"{name}(") and each.want)
    texts = [_example(each.source.strip(), f"returned {each.want.strip()}") for each in calls]
    return texts[: budgets.MAX_EXAMPLES]


def _example(call: str, did: str) -> str:
    call = re.sub(r"^[\w.]+\(", "f(", call)
    if raised := re.match(r"raised (\w+)", did):
        return f"raises({call}, {raised[1]})"
    return f"{call} == {did.removeprefix('returned ')}"


def _formulas(judge: Judge) -> Iterator[str]:
    version = judge.original
    for clauses in judge.domains:
        usage = version.recall(usage_of, version.source, clauses, version.settings)
        side = version.called(usage)
        searched = side.ask(running.search, (), budgets.FIRST_POINTS)
        points = [each.point for each in searched.outcomes]
        cases = side.ask(running.lift, points).graphs
        values = [value for graphs in cases for _, value in graphs.returns]
        if len(values) == 1 and isinstance(values[0], Node) and not values[0].height:
            formula = ir.show(values[0])
            if len(formula) <= budgets.MAX_FORMULA:
                right = (
                    f"({formula})" if values[0].op == "ite" or values[0].type == "bool" else formula
                )
                domains = ", ".join(usage.clauses).replace(", for ", ", ")
                yield f"{domains}{', ' * bool(domains)}{usage.call} == {right}"
