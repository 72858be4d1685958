"""What the encodings share: SMT-LIB text for a graph, one definition a node."""

from __future__ import annotations

from mathema.ir import Node, Range, postorder

from . import budgets
from .lowering import Lowering


class Unencodable(Exception):
    """The goal has a term that this encoding cannot hold."""


class Script:
    """Text in which every name is generated, so that nothing a user wrote reaches the parser."""

    def __init__(self, lowering: Lowering) -> None:
        self.lowering = lowering
        self.lines: list[str] = []
        self.terms: dict[Node, str] = {}
        self.inputs: dict[Node, str] = {}  # variables, and the elements of sequences
        self.reported: set[str] = set()  # the names whose values are read from a model
        self.is_exact = True  # whether each model is a real counterexample

    def require(self, condition: Node) -> None:
        """Assert a lowered condition."""
        self.lines.append(f"(assert {self.term(condition)})")

    def term(self, root: Node) -> str:
        """The name or literal that stands for a lowered node."""
        terms = self.terms
        if root not in terms:
            for node in postorder([root], lambda each: each not in terms and self.knows(each)):
                if node not in terms:
                    terms[node] = self.encode(node)
                    if is_input(node):
                        self.inputs[node] = terms[node]
                        self.reported.add(terms[node])
                    if node.op in ("var", "item") and node.type in ("int", "real"):
                        self._confine(node)
        return terms[root]

    def _confine(self, node: Node) -> None:
        owner = node.args[0] if node.op == "item" else node
        for condition in self.lowering.box.get(owner, Range()).conditions(node):
            self.require(condition)

    def declare(self, sort: str) -> str:
        """A new unknown."""
        name = f"u{len(self.lines)}"
        self.lines.append(f"(declare-const {name} {sort})")
        return name

    def define(self, sort: str, text: str) -> str:
        """A name for a term."""
        name = f"d{len(self.lines)}"
        self.lines.append(f"(define-fun {name} () {sort} {text})")
        return name

    def knows(self, node: Node) -> bool:
        """Whether the node is encoded in terms of its operands."""
        raise NotImplementedError

    def encode(self, node: Node) -> str:
        """The term for a node, once those of its operands are in `terms`."""
        raise NotImplementedError


def is_input(node: Node) -> bool:
    """Whether a node is a variable, or an element of one at a fixed place."""
    if node.op == "item":
        return all(
            index.op == "const" and 0 <= index.data < budgets.MAX_INDEX for index in node.args[1:]
        )
    return node.op == "var" and node.type in ("bool", "int", "real")
