"""Every value that a place takes in a loop or a recursion, as one value over variables."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from mathema import ir
from mathema.ir import FALSE, Complex, Node, Value, apply

from .budgets import MAX_FORMS
from .classes import is_member
from .values import (
    INT_OR_FLOAT,
    UNBOUND,
    Choice,
    Unknown,
    alternatives,
    is_float,
    is_number,
    is_plain,
    is_special,
    is_tuple,
    kind_of,
    lower,
)

LOST = Unknown("a value that a loop or a recursion changes is not followed")
Reading = Callable[[Node], Node]  # what to put for each variable


class Shape:
    """The forms that a value may have, and a variable that tells them apart.

    A shape begins as one fixed value, and `widen` makes it just general enough for another.
    """

    def __init__(self, start: Value) -> None:
        self.forms: list[_Form] = []
        self.tag = ir.fresh("int", "form")
        self.start, self.fixed = start, True

    def widen(self, value: Value) -> bool:
        """Make room for a value; whether that changed anything."""
        was_fixed = self.fixed
        if was_fixed:
            if value is self.start or _equal(value, self.start):
                return False
            self.loosen(lasting=True)
        return self._add(value, lasting=False) or was_fixed

    def loosen(self, lasting: bool) -> None:
        """Stop being fixed. `lasting` says that the first value was made before the first turn."""
        self.fixed = False
        self._add(self.start, lasting)

    def _add(self, value: Value, lasting: bool) -> bool:
        grown = False
        for _, one in alternatives(value):
            form = self._form(one)
            if form is None:
                room = len(self.forms) < MAX_FORMS or one is UNBOUND
                followed = room and (lasting or _is_followed(one))
                self.forms.append(_Form(one if followed else LOST, lasting))
            grown |= form is None or form.widen(one)
        return grown

    def _form(self, value: Value) -> _Form | None:
        lost = next((form for form in self.forms if form.key is LOST), None)
        found = next((form for form in self.forms if form.fits(value)), None)
        return found or (None if value is UNBOUND else lost)

    def variables(self) -> list[Node]:
        """The variables that `value` is made of."""
        own = [each for form in self.forms for each in form.variables()]
        return [self.tag, *own] if len(self.forms) > 1 else own

    def value(self, read: Reading = lambda variable: variable) -> Value:
        """The general value."""
        if self.fixed:
            return self.start
        if len(self.forms) == 1:
            return self.forms[0].value(read)
        tag, last = read(self.tag), len(self.forms) - 1
        tests = [apply("eq", tag, i) for i in range(last)]
        tests.append(apply("not", ir.disjunction(tests)))
        return Choice([(t, form.value(read)) for t, form in zip(tests, self.forms, strict=True)])

    def encode(self, value: Value) -> dict[Node, Node]:
        """What each variable is for a value that fits."""
        if self.fixed:
            return {}
        found: dict[Node, Node] = {}
        for when, one in reversed(alternatives(value)):
            form = self._form(one)
            assert form
            parts = {self.tag: ir.const(self.forms.index(form)), **form.encode(one)}
            for key, part in parts.items():
                found[key] = apply("ite", when, part, found[key]) if key in found else part
        return {each: found.get(each, _unused(each)) for each in self.variables()}


class _Form:
    """A number, a tuple or a complex number of shapes, or one particular object."""

    def __init__(self, first: Value, lasting: bool) -> None:
        self.first, self.key = first, _key(first)
        self.parts = [Shape(part) for part in _parts(first)]
        if not lasting:  # these numbers are one turn's own
            for part in self.parts:
                part.loosen(lasting)
        self.kind = _number_kind(first) if is_number(first) else None
        self.variable = _variable(self.kind) if self.kind else None

    def fits(self, value: Value) -> bool:
        key = _key(value)
        return key is self.key or (type(key) is type(self.key) is list and key == self.key)

    def widen(self, value: Value) -> bool:
        if self.kind and self.kind not in (_number_kind(value), INT_OR_FLOAT):
            self.kind, self.variable = INT_OR_FLOAT, _variable(INT_OR_FLOAT)
            return True
        return any([shape.widen(part) for shape, part in self._pairs(value)])  # noqa: C419

    def _pairs(self, value: Value) -> list[tuple[Shape, Value]]:
        return list(zip(self.parts, _parts(value), strict=True)) if self.parts else []

    def variables(self) -> list[Node]:
        if self.variable is not None:
            return [self.variable]
        return [each for part in self.parts for each in part.variables()]

    def value(self, read: Reading) -> Value:
        if self.variable is not None:
            return lower(read(self.variable))
        parts = [part.value(read) for part in self.parts]
        if type(self.first) is Complex:
            return Complex(*map(ir.node, parts))
        return tuple.__new__(type(self.first), parts) if parts else self.first

    def encode(self, value: Value) -> Mapping[Node, Node]:
        if self.variable is not None:
            return {self.variable: ir.node(value)}
        return {k: v for shape, part in self._pairs(value) for k, v in shape.encode(part).items()}


def _key(value: Value) -> Value:
    """What two values of one form share: a list that is equal, or else the object itself."""
    if is_number(value):
        return ["bool" if kind_of(value) is bool else "number"]
    if is_tuple(value) or type(value) is Complex:
        return [type(value), len(_parts(value))]
    if type(value) in (str, bytes) or is_special(value):
        return [type(value), repr(value)]
    return [id(value)] if type(value) is list else value


def _parts(value: Value) -> tuple[Value, ...]:
    if type(value) is Complex:
        return value.real, value.imag
    return tuple(value) if is_tuple(value) else ()


def _is_followed(value: Value) -> bool:
    """Whether a value means the same on every turn, as one made during a turn does not."""
    if is_tuple(value) or type(value) is Complex:
        return all(_is_followed(one) for part in _parts(value) for _, one in alternatives(part))
    plain = is_member(value) or (is_plain(value) and type(value) is not range)
    return plain or value is UNBOUND or is_number(value) or is_special(value)


def _equal(a: Value, b: Value) -> bool:
    return type(a) is type(b) and type(a) in (int, float, str) and repr(a) == repr(b)


def _number_kind(value: Value) -> str:
    node = ir.node(value)
    return node.type if node.type != "real" or is_float(node) else INT_OR_FLOAT


def _variable(kind: str) -> Node:
    types: dict[str, ir.Type] = {"int": "int", "bool": "bool"}
    return ir.fresh(types.get(kind, "real"), kind)


def _unused(variable: Node) -> Node:
    return FALSE if variable.type == "bool" else ir.const(0 if variable.type == "int" else 0.0)
