"""The expression graph: immutable, hash-consed scalar nodes. Equal graphs are the same object."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import count
from typing import Any, Literal, TypeVar
from weakref import WeakValueDictionary

# A "real" node is a float in the running program, or an int that a branch put in a float's place.
# Only a variable can be a "seq", and only `loop`, `recursion` and `again` are a "tuple".
# "ints" and "reals" are the lists that a loop or a recursion changes.
Type = Literal["bool", "int", "real", "str", "seq", "tuple", "ints", "reals"]
T = TypeVar("T")

_interned: WeakValueDictionary[tuple[Any, ...], Node] = WeakValueDictionary()
_fresh_ids = count()
_NO_VARIABLES: frozenset[Node] = frozenset()


class Node:
    """One operation on earlier nodes. Build nodes with `apply`, never directly.

    `data` is a variable's name, a constant's exact value, `get`'s position or a library call's
    name. `binds` are the variables that a binder such as `sum` or `loop` introduces. `free`
    iterates in no fixed order: use `variables` where order could show.
    """

    __slots__ = ("__weakref__", "args", "binds", "data", "free", "height", "known", "op", "type")
    op: str
    args: tuple[Node, ...]
    type: Type
    data: Any
    binds: tuple[Node, ...]
    free: frozenset[Node]
    height: int  # how deeply binders nest below here
    known: Any  # cached values of a node without variables

    def __reduce__(self) -> tuple[Any, ...]:
        return intern, (self.op, self.args, self.type, self.data, self.binds)

    def __bool__(self) -> bool:
        raise TypeError("a node has no truth value; compare it with `is`")


def intern(
    op: str, args: tuple[Node, ...], type_: Type, data: Any = None, binds: tuple[Node, ...] = ()
) -> Node:
    """The one node with these parts."""
    key = (op, args, type_, data, binds)
    node = _interned.get(key)
    if node is None:
        node = Node()
        node.op, node.args, node.type, node.data, node.binds = key
        free = frozenset([node]) if op == "var" else _NO_VARIABLES
        for arg in args:
            if not arg.free <= free:
                free = arg.free if free <= arg.free else free | arg.free
        node.free = free.difference(binds) if binds else free
        node.height = max((arg.height for arg in args), default=0) + bool(binds)
        node.known = None
        _interned[key] = node
    return node


def var(name: str, type_: Type = "real") -> Node:
    """A variable."""
    return intern("var", (), type_, name)


def fresh(type_: Type = "real", hint: str = "t") -> Node:
    """A variable that occurs nowhere else."""
    return var(f"{hint}#{next(_fresh_ids)}", type_)


def const(value: bool | int | float | Fraction | str) -> Node:
    """A constant. A finite float is read as its shortest decimal, which rounds back to it."""
    if isinstance(value, bool):
        return intern("const", (), "bool", value)
    if isinstance(value, int):
        return intern("const", (), "int", int(value))
    if isinstance(value, str):
        return intern("const", (), "str", value)
    if isinstance(value, float):
        text = float.__repr__(value)
        if text == "-0.0":
            return intern("neg", (const(0.0),), "real")
        value = Fraction(text)
    if not hasattr(value, "denominator"):
        raise TypeError(f"a {type(value).__name__} is no number")
    return intern("const", (), "real", value)


def literal(value: int | Fraction) -> Node:
    """An exact number as a constant, which is an int if it can be."""
    return const(int(value) if value.denominator == 1 else value)


TRUE, FALSE = const(True), const(False)
PI = intern("pi", (), "real")
INFINITY = intern("inf", (), "real")  # only ever a bound of an integral or a limit


def postorder(
    roots: Iterable[Node], descend: Callable[[Node], bool] = lambda node: True
) -> Iterator[Node]:
    """Each node once, operands first, without recursion."""
    seen: set[Node] = set()
    stack = [(root, False) for root in reversed(list(roots))]
    while stack:
        node, expanded = stack.pop()
        if expanded:
            yield node
        elif node not in seen:
            seen.add(node)
            stack.append((node, True))
            if node.args and descend(node):
                stack.extend((arg, False) for arg in reversed(node.args))


def fold(root: Node, visit: Callable[[Node, list[T]], T], done: dict[Node, T] | None = None) -> T:
    """Visit each node with its operands' results. A binder is a leaf; `done` holds the results."""
    results = {} if done is None else done
    for node in postorder([root], lambda node: not node.binds and node not in results):
        if node not in results:
            results[node] = visit(node, [] if node.binds else [results[a] for a in node.args])
    return results[root]


def bound_operands(binder: Node) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
    """The operands of a loop, recursion or reduction that are run at each turn, and the others."""
    count = {"loop": len(binder.binds) + 1, "recursion": 2}.get(binder.op, 1)
    return binder.args[:count], binder.args[count:]


def variables(*roots: Node) -> list[Node]:
    """The free variables, in order of first use."""
    free = _NO_VARIABLES.union(*(root.free for root in roots))
    return [node for node in postorder(roots, lambda node: bool(node.free)) if node in free]


def operations(*roots: Node) -> set[str]:
    """The names of all operations used, inside binders too."""
    return {node.op for node in postorder(roots)}
