"""Nodes that bind variables, and rewriting that respects them.

| op | binds | args | value |
|---|---|---|---|
| sum, prod, least, greatest, all, any | i | body, count | over i = 0 .. count - 1 |
| kth | i | body, count, k | the k-th smallest of those, from 0 |
| list.ints, list.reals | i | body, count | the list of those |
| loop | state... | test, step..., start... | the state once `test` is false |
| recursion | parameter... | value, ok, guard, argument... | (value, ok), if `guard` holds |
| derivative | x | body, ok, at | d body / dx at x = at |
| integral | x | body, ok, low, high | the integral of body over x |
| limit | x | body, ok, to | the limit of body as x goes to `to`, from both sides |

`ok` says that the body is defined. `least` and `greatest` need count >= 1; below zero a count is 0.
`get` picks from a loop or a recursion, and `halts` says that it ends. Inside a recursion,
`again(guard, argument...)` is the recursive call, which is made only if its guard holds.

Bound variables are renamed by depth, so that equal binders are the same node. Never read a
binder's `args` directly: `unbind` it first.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping, Sequence

from .build import Operand, apply, instantiate, node
from .nodes import Node, Type, fold, fresh, intern, postorder, var
from .ops import OPS

_KEEPS_TYPE = frozenset(["item", "get", "again", "halts"])


def bind(op: str, bound: Sequence[Node], *operands: Operand) -> Node:
    """A binder over the variables `bound`, which occur only in the operands they range over."""
    args = [node(operand) for operand in operands]
    level = max(arg.height for arg in args)
    names = tuple(var(f"#{level}.{i}", each.type) for i, each in enumerate(bound))
    renaming = dict(zip(bound, names, strict=True))
    renamed = args if tuple(bound) == names else substitute_all(args, renaming)
    result = OPS[op].result
    type_ = args[0].type if result == "join" else result
    return intern(op, tuple(renamed), type_, None, names)


def unbind(binder: Node) -> tuple[list[Node], list[Node]]:
    """Fresh variables for a binder, and its operands in terms of them."""
    bound = [fresh(each.type, "i" if each.type == "int" else "t") for each in binder.binds]
    return bound, substitute_all(binder.args, dict(zip(binder.binds, bound, strict=True)))


def again(guard: Node, *arguments: Node) -> Node:
    """The recursive call inside a `recursion`. Pass `get` the type of what it returns."""
    return intern("again", (guard, *arguments), "tuple")


def get(source: Node, position: int, type_: Type | None = None) -> Node:
    """One result of a loop, a recursion or a recursive call."""
    if type_ is None:
        type_ = (source.binds if source.op == "loop" else source.args)[position].type
    return intern("get", (source,), type_, position)


def rebuild(original: Node, args: Sequence[Node]) -> Node:
    """The same operation on other operands. Not for binders."""
    if tuple(args) == original.args:
        return original
    if original.op in _KEEPS_TYPE:
        return intern(original.op, tuple(args), original.type, original.data)
    if original.op == "library":
        return intern("library", tuple(args), args[0].type, original.data)
    return apply(original.op, *args)


def substitute_all(roots: Sequence[Node], replacements: Mapping[Node, Node]) -> list[Node]:
    """Replace variables, or any other nodes, throughout several graphs at once."""
    done = dict(replacements)
    only_variables = all(key.op == "var" for key in replacements)
    mentioned = {v for pair in replacements.items() for each in pair for v in each.free}
    adds_binders = any(each.height for each in replacements.values())

    def affected(each: Node) -> bool:
        return not only_variables or not each.free.isdisjoint(replacements)

    def may_capture(each: Node) -> bool:
        """Only such a binder is opened, since doing so at every level takes exponential time."""
        return bool(each.binds) and (adds_binders or not mentioned.isdisjoint(each.binds))

    for each in postorder(roots, lambda n: n not in done and not may_capture(n) and affected(n)):
        if each in done:
            continue
        if not affected(each):
            done[each] = each
        elif may_capture(each):
            bound, args = unbind(each)
            done[each] = bind(each.op, bound, *substitute_all(args, replacements))
        elif each.binds:
            done[each] = bind(each.op, each.binds, *(done[arg] for arg in each.args))
        else:
            done[each] = rebuild(each, [done[arg] for arg in each.args])
    return [done[root] for root in roots]


def substitute(root: Node, replacements: Mapping[Node, Node]) -> Node:
    """Replace variables, or any other nodes, throughout a graph."""
    return substitute_all([root], replacements)[0]


def rewrite(root: Node, rule: Callable[[Node], Node], done: dict[Node, Node] | None = None) -> Node:
    """Apply `rule` to every node, operands first, inside binders too."""
    results = {} if done is None else done

    def visit(each: Node, args: list[Node]) -> Node:
        if not each.binds:
            return rule(rebuild(each, args))
        bound, operands = unbind(each)
        return rule(bind(each.op, bound, *(rewrite(arg, rule, results) for arg in operands)))

    return fold(root, visit, results)


def expand(root: Node, ops: Container[str], done: dict[Node, Node] | None = None) -> Node:
    """Replace each of `ops` that has a definition over the reals by it, until none is left."""
    results = {} if done is None else done

    def rule(each: Node) -> Node:
        means = OPS[each.op].means if each.op in ops and each.op in OPS else None
        return each if means is None else rewrite(instantiate(means, each.args), rule, results)

    return rewrite(root, rule, results)
