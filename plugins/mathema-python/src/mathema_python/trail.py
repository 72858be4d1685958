"""Where a lift went: the forks that it took and the lines that it followed."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from types import CodeType

from mathema import ir
from mathema.ir import FALSE, Fork, Node, Span

from .source import first_line, span_of

Place = tuple[str, int]  # a code object's file and first line


@dataclass(frozen=True)
class Turning:
    """A `Fork` whose path is still a list of conditions, since it may yet be undone."""

    path: tuple[Node, ...]
    condition: Node
    span: Span | None
    after: int
    summarised: bool


class Trail:
    """What the core needs to hold a lift against real runs."""

    def __init__(self) -> None:
        self.turnings: list[Turning] = []
        self._followed: dict[Place, set[ast.AST]] = {}
        self._partly_followed: set[Place] = set()

    def enter(self, code: ast.stmt | ast.expr) -> set[ast.AST]:
        """Begin on a function or a comprehension. Its statements are to be added to the result."""
        span = span_of(code)
        assert span
        followed = self._followed.setdefault((span.file, first_line(code)), set())
        followed.add(code)
        return followed

    def leave_out(self, code: CodeType) -> None:
        """Promise nothing of a function that a model or an axiom may stand for in other calls."""
        self._partly_followed.add((code.co_filename, code.co_firstlineno))

    def forks(self) -> tuple[Fork, ...]:
        """Each fork once, in the order in which they were taken."""
        first: dict[tuple[tuple[Node, ...], Node], Turning] = {}
        for turning in self.turnings:
            first.setdefault((turning.path, turning.condition), turning)
        forks = (
            Fork(ir.conjunction(t.path), t.condition, t.span, t.after, t.summarised)
            for t in first.values()
        )
        return tuple(fork for fork in forks if fork.path is not FALSE)

    def lines(self) -> dict[Place, frozenset[int]]:
        """The lines that were followed in each function."""
        return {
            place: frozenset(_lines(followed))
            for place, followed in self._followed.items()
            if place not in self._partly_followed
        }


def _lines(followed: Iterable[ast.AST]) -> Iterator[int]:
    """The lines of these nodes, without those of the blocks inside them."""
    stack = list(followed)
    while stack:
        node = stack.pop()
        if isinstance(node, ast.expr | ast.pattern):
            yield from range(node.lineno, (node.end_lineno or node.lineno) + 1)
            continue
        if isinstance(node, ast.stmt | ast.ExceptHandler):
            yield node.lineno
        stack += [each for each in ast.iter_child_nodes(node) if not isinstance(each, ast.stmt)]
