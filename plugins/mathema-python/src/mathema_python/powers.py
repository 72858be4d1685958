"""A fractional power of a negative number, which Python makes complex and then carries on with.

That is an unlifted path, unless the call is sure to end badly: with a complex result, or with the
`TypeError` of an operation that refuses one. `abs(x ** 0.5)` does neither.
"""

from __future__ import annotations

from dataclasses import replace

from mathema import ir
from mathema.ir import Failure, Node, NotReal, Unlifted, Value, apply

from .machine import Machine

_MAKE_REAL = frozenset(["abs", "eq", "ne", "and", "or"])


def power(m: Machine, base: Value, exponent: Value) -> Node:
    """`base ** exponent` on real numbers."""
    result = apply("pow", base, exponent)
    for condition, error in ir.needs("pow", base, exponent):
        if error is not NotReal:
            m.require(condition, error)
            continue
        first = len(m.failures)
        m.require(condition, Unlifted, "may be a complex number")
        if not m.handlers:  # which could catch the `TypeError`
            m.powers.update(dict.fromkeys(m.failures[first:], result))
    return result


def settled(m: Machine, results: list[Value]) -> list[Failure]:
    """The failures, with `NotReal` for each complex power that must spoil every result."""

    def settle(failure: Failure) -> Failure:
        source = None if m.inspects_numbers else m.powers.get(failure)
        if source is None or not all(_spoils(source, each, failure) for each in results):
            return failure
        return replace(failure, error=NotReal, note="is not a real number", spoils_result=True)

    return [settle(each) for each in m.failures]


def _spoils(source: Node, result: Value, failure: Failure) -> bool:
    if type(result) in (tuple, list):
        return any(_spoils(source, each, failure) for each in result)
    facts = set(ir.conjuncts(failure.condition))

    def visit(each: Node, args: list[bool]) -> bool:
        if each.op == "ite":
            parts = ir.conjuncts(each.args[0])
            taken = facts.issuperset(parts)
            avoided = any(apply("not", part) in facts for part in (each.args[0], *parts))
            return args[0] or ((args[1] or avoided) and (args[2] or taken))
        if each.op in _MAKE_REAL or (each.op == "library" and each.data == "complex"):
            return False
        return each is source or any(args)

    return type(result) is Node and ir.fold(result, visit)
