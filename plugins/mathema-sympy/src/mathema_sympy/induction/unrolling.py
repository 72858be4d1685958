"""Write out a loop or a recursion that the variables' ranges keep short."""

from __future__ import annotations

from collections.abc import Iterator

from mathema import ir
from mathema.ir import Node, apply

from .. import budgets
from .recursion import RecursiveDefinition
from .scope import ProofScope, Reduced


def unrolled(scope: ProofScope, conclusion: Node, binder: Node) -> Iterator[Reduced]:
    """The goal with every turn or call written out, if the ranges show that there are few."""
    found = (_loop if binder.op == "loop" else _recursion)(scope, binder)
    if found is not None:
        values, count = found
        results = {ir.get(binder, position): value for position, value in enumerate(values)}
        what = "loop makes at most {} turns" if binder.op == "loop" else "calls go at most {} deep"
        sketch = f"within the variables' ranges the {what.format(count)}, which are written out"
        results[apply("halts", binder)] = ir.TRUE
        yield scope.reduced(conclusion, results, "unrolling", sketch)


def _is_small(scope: ProofScope, roots: list[Node]) -> bool:
    size = sum(1 for _ in ir.postorder(roots))
    scope.work.spend(budgets.unrolling(size))
    return size <= budgets.MAX_UNROLLED_NODES and not any(each.height for each in roots)


def _loop(scope: ProofScope, binder: Node) -> tuple[list[Node], int] | None:
    states, (test, *rest) = ir.unbind(binder)
    steps, values = rest[: len(states)], rest[len(states) :]
    passed: list[tuple[Node, list[Node]]] = []
    while len(passed) <= budgets.MAX_UNROLLED_TURNS and _is_small(scope, values):
        now = dict(zip(states, values, strict=True))
        going = scope.put(test, now)
        if going is ir.FALSE:
            for going, earlier in reversed(passed):
                values = [apply("ite", going, *pair) for pair in zip(values, earlier, strict=True)]
            return values, len(passed)
        passed.append((going, values))
        values = [scope.put(step, now) for step in steps]
    return None


def _recursion(scope: ProofScope, binder: Node) -> tuple[list[Node], int] | None:
    definition = RecursiveDefinition(binder)
    written: dict[tuple[Node, ...], tuple[list[Node], int] | None] = {}

    def call(arguments: tuple[Node, ...], depth: int) -> tuple[list[Node], int] | None:
        if (
            arguments in written
            or depth > budgets.MAX_UNROLLED_TURNS
            or len(written) > 2 * budgets.MAX_UNROLLED_TURNS
        ):
            return written.get(arguments)
        written[arguments] = None  # a call that comes back to itself never ends
        given, deepest = dict(zip(definition.parameters, arguments, strict=True)), 0
        for inner in definition.calls:
            guard, *passed = (scope.put(each, given) for each in inner.args)
            if not _is_small(scope, [guard, *passed]):
                return None
            found = None if guard is ir.FALSE else call(tuple(passed), depth + 1)
            if found is None and guard is not ir.FALSE:
                return None
            for place, part in enumerate(definition.body):
                unmade = {"bool": ir.FALSE, "str": ir.const("")}.get(part.type, ir.const(0))
                given[ir.get(inner, place, part.type)] = found[0][place] if found else unmade
            given[apply("halts", inner)] = ir.TRUE
            deepest = max(deepest, found[1] if found else 0)
        values = [scope.put(each, given) for each in definition.body]
        usable = _is_small(scope, values) and "again" not in ir.operations(*values)
        written[arguments] = (values, deepest + 1) if usable else None
        return written[arguments]

    return call(tuple(definition.arguments), 0) if definition.is_plain else None
