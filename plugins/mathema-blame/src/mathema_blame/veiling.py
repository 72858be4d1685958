"""Formulas in which a value from the environment or from a file is shown by its name."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mathema import ir
from mathema.ir import Node
from mathema.ir.nodes import intern
from mathema.registry import registry
from mathema.run.tasks import Source
from mathema.sources.claim import Claim


def veil_for(source: Source, claims: Sequence[Claim] = ()) -> Any:
    """What knows the private values of a function that is loaded. It is true if there are any."""
    return registry().service("veil")(source, claims)


def veiled(root: Node, veil: Any) -> Node:
    """A graph that is only for show, with a variable for each constant that is not public."""
    shown: dict[Node, Node] = {}
    for node in ir.postorder([root]):
        if node.op == "const" and not veil.is_public(node.data):
            shown[node] = ir.var(veil.name_of(node.data), node.type)
        else:
            args = tuple(shown[each] for each in node.args)
            shown[node] = intern(node.op, args, node.type, node.data, node.binds)
    return shown[root]
