"""Keep the exponentials of a whole list in range, by taking its greatest element from each."""

from __future__ import annotations

import re
from collections.abc import Sequence

from mathema import ir
from mathema.ir import Node, Span, apply

from .shadow import Shadow, numbers
from .spelling import fitted, is_whole


def shifted_exponents(
    shadow: Shadow, path: Sequence[Node], value: Node
) -> tuple[str, Span, Node] | None:
    """For a ratio of sums or a log of one: the new text, its place, and the value with it there."""
    spans = shadow.lifted.spans
    guilty = next((node for node in reversed(path) if node.op == "exp"), None)
    if guilty is None or guilty.args[0].op != "var" or guilty not in spans:
        return None
    span, name = spans[guilty], guilty.args[0].data.rpartition("[")[0]
    elements = [ir.var(each) for each in shadow.inputs if each.rpartition("[")[0] == name]
    powers = [apply("exp", each) for each in elements]
    if not name or not re.fullmatch(r"[\w.]*exp\([^,]*\)", span.text):
        return None
    if any(spans.get(each) != span for each in powers):
        return None
    top = ir.Vector.of(elements).reduce("greatest")
    shifted = {each: apply("exp", apply("sub", each.args[0], top)) for each in powers}
    text = f"{span.text[:-1]} - max({name}))"
    log = next((n for n in path if n.op == "log" and _degree(n.args[0], powers) == 1), None)
    if log in spans and spans[log].text.count(span.text) == 1 and is_whole(spans[log]):
        text = fitted(f"max({name}) + {spans[log].text.replace(span.text, text)}", spans[log])
        span, shifted = spans[log], {log: apply("add", top, ir.substitute(log, shifted))}
    elif any(_degree(each, powers) != 0 for each in numbers(shadow.lifted.returns)):
        return None
    return text, span, ir.substitute(value, shifted)


def _degree(root: Node, scaled: Sequence[Node]) -> int | None:
    """The power of c by which the root grows if each of `scaled` is multiplied by c > 0."""

    def visit(node: Node, args: list[int | None]) -> int | None:
        known = [each for each in args if each is not None]
        if node in scaled:
            return 1
        if len(known) < len(args) or node.binds:
            return None
        if node.op in ("mul", "div"):
            return known[0] + known[1] * (1 if node.op == "mul" else -1)
        if node.op in ("add", "sub", "neg", "float", "library"):
            degrees = {d for d, a in zip(known, node.args, strict=True) if a.data != 0}
            return degrees.pop() if len(degrees) == 1 else None
        return None if any(known) else 0

    return ir.fold(root, visit)
