"""A list of numbers that a loop or a recursion changes, as a list variable and a length.

The variable may hold more elements than the length says. They are never read.
"""

from __future__ import annotations

from mathema import ir
from mathema.ir import Declined, Node, Value, Vector, apply

from . import views
from .machine import Heap
from .shapes import Reading
from .values import Ref, Sifted, alternatives, is_float, is_number, kind_of, lower, merge_contents

UNFOLLOWED = "reads a list whose length depends on a loop's conditions"
_MIXED = "changes a list that is not all ints, all floats or all bools"


class ListShape:
    """All that a list may hold in a loop. It is used as a `Shape` is."""

    def __init__(self, start: Value) -> None:
        self.start, self.tag = start, ir.fresh("int", "form")
        self.kind: type | None = None
        self.items, self.length = ir.fresh("ints", "items"), ir.fresh("int", "length")
        first = _vector(alternatives(start)[0][1]).length
        self.fixed_length = first if first.free else None
        self.widen(start)

    def widen(self, contents: Value) -> bool:
        """Make room for a list; whether that changed anything."""
        before = self.kind, self.fixed_length
        for _, one in alternatives(contents):
            if _vector(one).length is not self.fixed_length:
                self.fixed_length = None
            for element in one if type(one) is tuple else [_vector(one).at(ir.fresh("int"))]:
                kind = _kind(element)
                if self.kind is None and kind is float:
                    self.items = ir.fresh("reals", "items")
                if self.kind not in (None, kind):
                    raise Declined(_MIXED)
                self.kind = kind
        return before[0] is not self.kind or before[1] is not self.fixed_length

    def variables(self) -> list[Node]:
        """The variables that `value` is made of."""
        return [self.items, self.length] if self.fixed_length is None else [self.items]

    def value(self, read: Reading = lambda variable: variable) -> Value:
        """The general contents."""
        if self.kind is None:
            return ()
        length = read(self.length) if self.fixed_length is None else self.fixed_length
        return _elements(read(self.items), length, self.kind)

    def encode(self, contents: Value) -> dict[Node, Node]:
        """What each variable is for contents that fit."""
        found: dict[Node, Node] = {}
        for when, one in reversed(alternatives(contents)):
            parts = {self.items: _list(one, self.items.type), self.length: _vector(one).length}
            for key in self.variables():
                part = parts[key]
                found[key] = apply("ite", when, part, found[key]) if key in found else part
        return found


class ListResult(ListShape):
    """The same for what a recursion returns, which is one value: a list of just that length."""

    def variables(self) -> list[Node]:
        return [self.items]

    def value(self, read: Reading = lambda variable: variable) -> Value:
        items = read(self.items)
        return () if self.kind is None else _elements(items, apply("list.size", items), self.kind)

    def encode(self, contents: Value) -> dict[Node, Node]:
        *others, (_, last) = alternatives(contents)
        whole = _list(last, self.items.type, is_exact=True)
        for when, one in reversed(others):
            whole = apply("ite", when, _list(one, self.items.type, is_exact=True), whole)
        return {self.items: whole}


def _kind(element: Value) -> type:
    if not is_number(element) or (kind_of(element) is float and not is_float(ir.node(element))):
        raise Declined(_MIXED)
    return kind_of(element)


def _vector(contents: Value) -> Vector:
    if type(contents) is Sifted:
        return kept(contents)
    if type(contents) not in (tuple, Vector):
        raise Declined(_MIXED)
    return views.vector(contents)


def _elements(items: Node, length: Node, kind: type) -> Vector:
    def at(index: Node) -> Node:
        element = ir.item(items, index, type_="real" if kind is float else "int")
        return apply("ne", element, 0) if kind is bool else element

    return Vector(length, at)


def _list(contents: Value, type_: ir.Type, is_exact: bool = False) -> Node:
    index = ir.fresh("int", "i")
    if type(contents) is tuple and not contents:
        return ir.bind(f"list.{type_}", [index], 0 if type_ == "ints" else 0.0, 0)
    vector = _vector(contents)
    if is_exact:
        return ir.bind(f"list.{type_}", [index], ir.number(vector.at(index)), vector.length)
    return _as_changes(ir.node(vector.at(index)), index, vector.length, type_)


def _as_changes(element: Node, index: Node, length: Node, type_: ir.Type) -> Node:
    """The list of an element at each index, as changes to another list where that is plain."""
    # In a list of bools, any int but 0 stands for True.
    stored = element.args[0] if element.op == "ne" and element.args[1] is ir.const(0) else element
    is_read = stored.op == "item" and stored.args[1:] == (index,) and stored.args[0].type == type_
    if is_read and index not in stored.args[0].free:
        return stored.args[0]
    if element.op == "ite":
        test, yes, no = element.args
        if index not in test.free:
            return apply("ite", test, *(_as_changes(e, index, length, type_) for e in (yes, no)))
        if test.op in ("eq", "lt") and test.args[0] is index and index not in test.args[1].free:
            place = test.args[1]
            if test.op == "lt" and index not in no.free and views.plus(place, 1) is length:
                return apply("list.put", _as_changes(yes, index, place, type_), place, no)
            if test.op == "eq" and index not in yes.free:
                return apply("list.put", _as_changes(no, index, length, type_), place, yes)
    return ir.bind(f"list.{type_}", [index], ir.number(element), length)


def contents_of(value: Value, heap: Heap) -> Value:
    """What a list holds, whichever of several it is."""
    result = None
    for when, one in reversed(alternatives(value)):
        if not is_list(one):
            raise Declined("a value is a list in only some calls of a recursion")
        contents = heap[one] if type(one) is Ref else one
        result = contents if result is None else merge_contents(when, contents, result)
    return result


def is_list(value: Value) -> bool:
    """Whether this is a list that the call made, or one of symbolic length that it was given."""
    return all(type(one) in (Ref, Vector) and one.kind is list for _, one in alternatives(value))


def kept(sifted: Sifted) -> Vector:
    """The elements of a list that a loop appended to under a condition."""
    index, length, pairs = ir.fresh("int", "i"), ir.fresh("int", "length"), sifted.pairs
    when, element = pairs.at(index)
    if not is_number(element):
        raise Declined(UNFOLLOWED)
    kind = _kind(element)
    items = ir.fresh("reals" if kind is float else "ints", "items")
    steps = [
        apply("add", index, 1),
        apply("ite", when, apply("list.put", items, length, element), items),
        apply("ite", when, apply("add", length, 1), length),
    ]
    more, starts = apply("lt", index, pairs.length), [0, _list((), items.type), 0]
    loop = ir.bind("loop", [index, items, length], more, *steps, *starts)
    count = Vector(pairs.length, lambda i: lower(pairs.at(i)[0])).reduce("sum")
    return _elements(ir.get(loop, 1), count, kind)
