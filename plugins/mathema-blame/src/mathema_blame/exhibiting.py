"""Exhibits for reporters that draw. They are gathered after the verdicts, and never change one."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from mathema.errors import MathemaError
from mathema.results import WEAKEST_FIRST, Exhibit, Record, Result
from mathema.run.exhibits import Origin
from mathema.run.session import Session
from mathema.run.supervisor import Lost
from mathema.run.tasks import Source
from mathema.settings import Settings
from mathema.sources.claim import Claim, named

if TYPE_CHECKING:
    from mathema.ir import Node
    from mathema.semantics.problem import Problem

MAX_EXHIBITS, MAX_NODES = 50, 300
_UNSAFE_TO_RUN = ("timeout", "crash", "side-effect")


def with_exhibits(
    run: Session, records: Sequence[Record], sources: Mapping[str, Origin], isolate: bool = True
) -> list[Record]:
    """The records, with an exhibit for each of the gravest stated claims and warnings."""

    def gather(item: tuple[int, Result]) -> Exhibit:
        record, result = records[item[0]], item[1]
        may_run = not record.effects and all(p.reason not in _UNSAFE_TO_RUN for p in result.probes)
        args: Any = [*sources[record.key], result, may_run, run.settings]
        try:
            return run.pool.run(exhibit, args, run.settings) if isolate else exhibit(*args)
        except Lost as lost:
            return lost.progress or Exhibit()
        except MathemaError:
            if os.environ.get("MATHEMA_DEBUG"):
                raise
            return Exhibit()

    wanted = [
        (i, result)
        for i, record in enumerate(records)
        if record.key in sources
        for result in [each for each in record.results if _is_notable(each)] or record.results[:1]
    ]
    wanted.sort(key=lambda item: (item[1].passes(), WEAKEST_FIRST.index(item[1].verdict)))
    found: list[dict[str, Exhibit | None]] = [{} for _ in records]
    for i, result in wanted:
        found[i][result.name] = None
    chosen = wanted[:MAX_EXHIBITS]
    done = run.each(gather, chosen) if isolate else ((each, gather(each)) for each in chosen)
    for (i, result), gathered in done:
        found[i][result.name] = gathered
    return [replace(record, exhibits=each) for record, each in zip(records, found, strict=True)]


def _is_notable(result: Result) -> bool:
    return not result.builtin or (result.verdict == "falsified" and not result.description)


def exhibit(
    source: Source,
    claims: Sequence[Claim],
    result: Result,
    may_run: bool,
    settings: Settings,
    progress: Callable[[Exhibit], None] = lambda found: None,
) -> Exhibit:
    """Gather one in this process. A built-in claim has no sides, so its function is shown."""
    from mathema.ir import Declined
    from mathema.sandbox.calling import Interrupted, guarding
    from mathema.semantics.problem import Problem, any_call

    from .slicing import slice_of
    from .veiling import veil_for, veiled

    function, funcs = source.load()
    found = Exhibit()
    witness = next((p.witness for p in result.probes if p.verdict == "falsified"), None)
    # Whatever goes wrong here costs a picture and nothing else.
    failures = (MathemaError, Declined) if os.environ.get("MATHEMA_DEBUG") else (Exception,)
    with guarding(False), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        with suppress(Interrupted, *failures):
            formula, veil = _formula(any_call(function)), veil_for(source, claims)
            found = Exhibit(tuple((veil.text(head), veiled(node, veil)) for head, node in formula))
        progress(found)
        with suppress(Interrupted, *failures):
            if may_run:
                claim = {c.name: c for c in named(claims)}.get(result.name, Claim(""))
                bound = funcs.get(result.name, claim.funcs)
                claim = replace(claim, text=result.statement, funcs=bound)
                problem = any_call(function) if result.builtin else Problem(function, claim)
                sliced = slice_of(problem, witness, not result.builtin, settings)
                if not veil_for(source, claims):  # a curve would give its constants away
                    found = replace(found, slice=sliced)
    return found


def _formula(problem: Problem) -> tuple[tuple[str, Node], ...]:
    """Empty unless one small formula says all that the function returns."""
    from mathema import ir
    from mathema.semantics.cases import build_case, fixed_points
    from mathema.semantics.objects import scalars

    from .describing import is_in_counts, shared_parts

    if problem.unserved or fixed_points(problem) != [{}]:
        return ()
    case = build_case(problem, {}, only_call=True)
    if is_in_counts(problem, case):
        return ()
    call = case.calls[-1]
    returns, failures = call.lifted.returns, call.lifted.failures
    if len(returns) != 1 or any(each.error is ir.Unlifted for each in failures):
        return ()
    parts = dict(scalars(returns[0][1], ""))
    nodes = [each for each in parts.values() if isinstance(each, ir.Node)]
    if len(nodes) < len(parts) or len([*ir.postorder(nodes)]) > MAX_NODES:
        return ()
    names = shared_parts(nodes)
    head = f"f({', '.join(map(str, problem.subject.slots(call.term)))})"
    results = [(head + path, ir.substitute(node, names)) for path, node in parts.items()]
    definitions = []
    while names:  # last first, so that each is written in the names before it
        shared, name = names.popitem()
        definitions.append((name.data, ir.substitute(shared, names)))
    return (*results, *reversed(definitions))
