"""A loop over symbolic text, where each turn adds to strings or lists a piece of its own.

One turn is rehearsed on any character. The first rehearsal shows what changes, and later ones put
something general there, until nothing else does.
"""

from __future__ import annotations

import functools
from functools import partial

from mathema import ir
from mathema.ir import Declined, Node, Unlifted, Value, apply

from . import strings
from .budgets import MAX_TEXT_ROUNDS
from .machine import Heap, Machine, Rehearsal, Thunk
from .values import (
    UNBOUND,
    Appended,
    Cell,
    Consumer,
    Ref,
    Unknown,
    alternatives,
    is_text,
    lower,
    merge,
)

_LOST = Unknown("a value that a loop over text changes is not followed")


def each(m: Machine, text: Node, consume: Consumer) -> None:
    """Pass every character to a consumer, which may neither fail nor leave early."""
    character, before = ir.fresh("str", "c"), dict(m.heap)
    general: Heap = {}
    for _ in range(MAX_TEXT_ROUNDS):
        turn = _turn(m, general, lambda: consume(character))
        assert turn.end
        end = turn.end.heap
        changed = [k for k, old in before.items() if end.get(k, old) is not general.get(k, old)]
        wider = {key: _general(key, before[key]) for key in changed if key not in general}
        carried = {each for each in general.values() if type(each) is Node}
        pieces = {key: _added(start, end[key], carried) for key, start in general.items()}
        lost = [key for key, piece in pieces.items() if piece is None and general[key] is not _LOST]
        if not wider and not lost:
            m.trail.turnings += turn.turnings
            for key, piece in pieces.items():
                whole = None if piece is None else ir.bind("str.map", [character], piece, text)
                m.heap[key] = _final(m, key, before[key], whole, text)
            return
        if any(type(key) is Ref for key in lost):
            break
        general |= wider | dict.fromkeys(lost, _LOST)
    raise Declined("this loop over text does more than add a piece for each character")


def _turn(m: Machine, general: Heap, body: Thunk) -> Rehearsal:
    def run() -> None:
        m.heap.update(general)
        body()

    turn = m.rehearse(run)
    for failure in turn.failures:
        reason = failure.note if failure.error is Unlifted else "this may fail on some character"
        raise Declined(reason, failure.span)
    if not turn.end or turn.exits:
        raise Declined("this loop over text may end early")
    return turn


def _general(key: object, old: Value) -> Value:
    if type(key) is Cell:
        return ir.fresh("str") if is_text(old) else _LOST
    if type(key) is Ref and key.kind is list and type(old) is tuple and all(map(is_text, old)):
        return Appended()
    raise Declined("this loop over text changes more than strings and lists of them")


def _added(start: Value, end: Value, carried: set[Node]) -> Node | None:
    """What a turn adds, if that does not depend on the earlier turns."""
    if type(start) is Appended:
        piece = _one_text(end)
    else:
        piece = _after(start, end) if type(start) is Node and type(end) is Node else None
    return piece if piece is not None and piece.free.isdisjoint(carried) else None


def _after(start: Node, end: Node) -> Node | None:
    if end is start:
        return ir.const("")
    if end.op == "str.concat" and (first := _after(start, end.args[0])) is not None:
        return end.args[1] if first is ir.const("") else apply(end.op, first, end.args[1])
    parts = [_after(start, each) for each in end.args[1:]] if end.op == "ite" else [None]
    return None if None in parts else apply("ite", end.args[0], *parts)


def _one_text(value: Value) -> Node | None:
    """Text, or what was appended to a list, in whichever shape it has."""
    result: Node | None = None
    for condition, one in reversed(alternatives(value)):
        if type(one) is Appended:
            parts = [part for part in map(_one_text, one) if part is not None]
            if len(parts) < len(one):
                return None
            piece = functools.reduce(partial(apply, "str.concat"), parts or [ir.const("")])
        elif is_text(one):
            piece = ir.node(one)
        else:
            return None
        result = piece if result is None else apply("ite", condition, piece, result)
    return result


def _final(m: Machine, key: object, old: Value, added: Node | None, text: Node) -> Value:
    if added is None:
        unset = any(one is UNBOUND for _, one in alternatives(old))
        perhaps = apply("str.contains", text, ir.fresh("str"))  # no prover can say either way
        return merge(perhaps, UNBOUND, _LOST) if unset else _LOST
    if type(key) is Cell:
        return strings.concatenate(m, old, lower(added))

    def joined(glue: Value) -> Value:
        if glue != "":
            raise Declined("joins the characters of symbolic text with a separator")
        return strings.concatenate(m, *old, added)

    return strings.as_list(m, strings.Pieces(joined))
