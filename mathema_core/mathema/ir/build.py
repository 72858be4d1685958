"""Build nodes. Nothing is simplified that could change a float result or hide a failure."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, cast

from .evaluate import UNDEFINED, evaluate_step
from .nodes import FALSE, TRUE, Node, Type, const, intern, postorder
from .ops import COMPARISONS, OPS, Formula

Operand = Node | bool | int | float | Any  # also a Fraction or a str
_FOLDING_BITS = 256  # of the balls that settle a comparison of constants
_WHOLE = frozenset(["floor", "ceil", "trunc", "round"])
_TAKES_BOOLS = frozenset(["and", "or", "not", "ite", "eq", "ne", "library"])


def node(value: Operand) -> Node:
    """A node as it is, or a Python constant as a node."""
    return value if isinstance(value, Node) else const(value)


def number(value: Operand) -> Node:
    """The same, with a bool counted as 0 or 1."""
    result = node(value)
    return apply("ite", result, 1, 0) if result.type == "bool" else result


def join(operands: Iterable[Node]) -> Type:
    """The type that holds every operand."""
    types = {operand.type for operand in operands}
    if len(types) == 1:
        return types.pop()
    if types != {"int", "real"}:
        raise TypeError(f"cannot mix {' and '.join(sorted(types))}")
    return "real"


def apply(op: str, *operands: Operand) -> Node:
    """An operation on nodes or Python constants. It does not say where it is defined: see `needs`.

    An int, bool or str result without variables is folded, if floats and the reals agree on it.
    """
    args = tuple(map(node if op in _TAKES_BOOLS else number, operands))
    if op in ("eq", "ne") and args[0].type != args[1].type:
        args = tuple(map(number, args))
    shortcut = _shortcut(op, args)
    if shortcut is not None:
        return shortcut
    result = intern(op, args, _result_type(op, args))
    if result.type in ("int", "bool", "str") and not result.free:
        as_float, as_real = _closed_values(result)
        if as_float is not UNDEFINED and type(as_float) is type(as_real) and as_float == as_real:
            return const(as_float)
    return result


def _result_type(op: str, args: tuple[Node, ...]) -> Type:
    if op == "pow" and join(args) == "int" and args[1].op == "const" and args[1].data >= 0:
        return "int"
    result = args[0].type if op == "list.put" else OPS[op].result
    if result != "join":
        return result
    return join(args[1:] if op == "ite" else args)


def _shortcut(op: str, args: tuple[Node, ...]) -> Node | None:
    if op in ("and", "or"):
        neutral, absorbing = (TRUE, FALSE) if op == "and" else (FALSE, TRUE)
        first, second = args
        if absorbing in args:
            return absorbing
        if first is neutral or first is second:
            return second
        if second is neutral:
            return first
        if any(a.op == "not" and a.args[0] is b for a, b in (args, args[::-1])):
            return absorbing
    elif op == "not" and args[0].op == "not":
        return args[0].args[0]
    elif op == "ite":
        condition, yes, no = args
        if condition is TRUE or yes is no:
            return yes
        if condition is FALSE:
            return no
        if (yes, no) in ((TRUE, FALSE), (FALSE, TRUE)):
            return condition if yes is TRUE else apply("not", condition)
    elif op in _WHOLE and args[0].type == "int":
        return args[0]
    elif op == "neg" and _is_int_negation(args[0]):
        return args[0].args[0]
    elif op in COMPARISONS and args[0] is args[1] and args[0].type != "real":
        return const(op in ("eq", "le", "ge"))
    return None


def _is_int_negation(operand: Node) -> bool:
    return operand.op == "neg" and operand.type == "int"


def _closed_values(root: Node) -> tuple[Any, Any]:
    """The float and the exact value of a node without variables."""
    for each in postorder([root], lambda n: n.known is None and not n.binds):
        if each.known is None:
            each.known = _closed_step(each)
    return cast("tuple[Any, Any]", root.known)


def _closed_step(each: Node) -> tuple[Any, Any]:
    is_function = each.op in OPS and OPS[each.op].run is not None
    if not is_function and each.op != "const":
        return UNDEFINED, UNDEFINED
    as_float = evaluate_step(each, [arg.known[0] for arg in each.args], exact=False)
    if each.op == "const":
        return as_float, each.data
    has_no_reals = each.type != "real" and all(
        arg.op == "const" and arg.type != "real" for arg in each.args
    )
    if as_float is UNDEFINED or has_no_reals:
        return as_float, as_float
    from .exact import precision  # which loads python-flint

    with precision(_FOLDING_BITS):
        return as_float, evaluate_step(each, [arg.known[1] for arg in each.args], exact=True)


def conjunction(conditions: Iterable[Node]) -> Node:
    """All of the conditions, in order."""
    result = TRUE
    for condition in conditions:
        result = apply("and", result, condition)
    return result


def disjunction(conditions: Iterable[Node]) -> Node:
    """Any of the conditions, in order."""
    result = FALSE
    for condition in conditions:
        result = apply("or", result, condition)
    return result


def implies(premise: Node, conclusion: Node) -> Node:
    """The conclusion, wherever the premise holds."""
    return apply("or", apply("not", premise), conclusion)


def conjuncts(condition: Node) -> list[Node]:
    """The parts of a conjunction, in order, looking through `not (a or b)`."""
    parts: dict[Node, None] = {}
    stack, seen = [condition], set()
    while stack:
        part = stack.pop()
        if part in seen:
            continue
        seen.add(part)
        if part.op == "and":
            stack.extend(reversed(part.args))
        elif part.op == "not" and part.args[0].op == "or":
            stack.extend(apply("not", arg) for arg in reversed(part.args[0].args))
        elif part is not TRUE:
            parts[part] = None
    return list(parts)


def instantiate(formula: Formula, operands: Sequence[Node]) -> Node:
    """A formula from the table of operations, on these operands."""
    if isinstance(formula, tuple):
        return apply(formula[0], *(instantiate(part, operands) for part in formula[1:]))
    return operands["xy".index(formula)] if isinstance(formula, str) else const(formula)


def needs(op: str, *operands: Operand) -> list[tuple[Node, type[Exception]]]:
    """What must hold for the operation to be defined, each with what Python raises otherwise."""
    if not OPS[op].needs:
        return []
    args = [number(operand) for operand in operands]
    conditions = [(instantiate(formula, args), error) for formula, error in OPS[op].needs]
    return [(condition, error) for condition, error in conditions if condition is not TRUE]


def defined(term: Node) -> Node:
    """Where a term's outermost operation is defined."""
    if term.op not in OPS or term.binds:
        return TRUE
    return conjunction(condition for condition, _ in needs(term.op, *term.args))


def item(sequence: Node, *indices: Operand, type_: Type = "real") -> Node:
    """An element of a sequence variable or of a list."""
    return intern("item", (sequence, *map(node, indices)), type_)


def library(name: str, definition: Node, operands: Sequence[Node] = ()) -> Node:
    """A library call that equals `definition` over the reals but is computed another way.

    Pass `operands` only if calling the dotted `name` on them gives the float result.
    """
    return intern("library", (definition, *operands), definition.type, name)
