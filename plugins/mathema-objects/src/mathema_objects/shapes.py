"""The types of an object's fields. They are part of what an induction must show to be kept."""

from __future__ import annotations

import enum
import keyword
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import MemberDescriptorType
from typing import Any

from mathema import ir
from mathema.claims import Point
from mathema.ir import Declined, Instance, Node, Vector
from mathema.semantics.cases import Case

from . import lifter
from .scripts import Driver

NUMBER, EMPTY, NONE = "an int or a float", "an empty list", "None"
_SCALARS: dict[Any, Any] = {"int": int, "bool": bool, "str": str}


@dataclass(frozen=True)
class Part:
    """The form of a field that holds an object of its own."""

    cls: type


# The form of each field by its path: an annotation, a `Part` or one of the names above. A field of
# any other kind is left out, so that the lifter declines a step that reads it.
Shape = Mapping[str, Any]


def shapes_left(case: Case) -> Iterator[Shape]:
    """Each shape in which a driver can leave its object. Raises `Declined`."""
    for lifted in (call.lifted for call in case.calls if isinstance(call.lifted, lifter.Changes)):
        if lifted.result_shares:
            raise Declined("a field shares a list, a dict or an object with something else")
        if lifted.uses_library:
            raise Declined("a field may hold a library's number, which no induction follows")
        if lifted.stands_in:
            raise Declined("a field may hold any of too many members of an `IntEnum`")
        for _, made in lifted.returns:
            for subject in made:
                if not isinstance(subject, Instance):
                    raise Declined("the constructor gives no plain object")
                yield dict(_forms(subject, ""))


def _forms(subject: Instance, prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in sorted(subject.fields.items()):
        form = _form(value)
        hides = _is_in_class(subject.cls, name)
        if not name.isidentifier() or keyword.iskeyword(name) or (form is None and hides):
            raise Declined(f"the field `{name}` is of a kind that no proof follows")
        if form is not None:
            yield prefix + name, form
        if isinstance(value, Instance):
            yield from _forms(value, f"{prefix}{name}.")


def _form(value: Any) -> Any:
    if value is None:
        return NONE
    if isinstance(value, Node):
        return _SCALARS.get(value.type) or (float if lifter.is_float(value) else NUMBER)
    if type(value) in (bool, int, float, str):
        return type(value)
    if isinstance(value, enum.Enum) and not isinstance(value, enum.Flag):
        return type(value)
    if isinstance(value, Instance):
        return Part(value.cls)
    if type(value) is Vector and value.kind is list:
        value = [value.at(ir.fresh("int", "i"))]
    if type(value) is not list:
        return None
    elements = {_form(each) for each in value}
    if not elements:
        return EMPTY
    return list[int] if elements == {int} else list[float] if elements == {float} else None


def _joined_form(first: Any, second: Any) -> Any:
    pair = {first, second}
    if len(pair) == 1:
        return first
    if pair <= {int, float, NUMBER}:
        return NUMBER
    lists = pair - {EMPTY}
    return lists.pop() if len(lists) == 1 and lists <= {list[int], list[float]} else None


def joined(first: Shape, second: Shape) -> Shape | None:
    """One shape that covers both, if there is one."""
    if first.keys() != second.keys():
        return None
    both = {path: _joined_form(form, second[path]) for path, form in first.items()}
    return None if None in both.values() else both


def fits(shape: Shape, state: Mapping[str, Any]) -> bool:
    """Whether a real state has this shape."""
    for path, form in shape.items():
        value = state.get(path, ...)
        real = Part(type(value)) if isinstance(form, Part) else _form(value)
        if real is None or _joined_form(real, form) != form:
            return False
    return True


def has_floats(shape: Shape) -> bool:
    """Whether any field may hold a float."""
    return bool({float, NUMBER, list[float]} & {*shape.values()})


def _variables(shape: Shape) -> dict[str, str]:
    """The variable for each field that has one. Its name tells the lifter if it may be an int."""
    return {
        path: f"{lifter.INT_OR_FLOAT if form == NUMBER else 'self'}{i}_{path.replace('.', '_')}"
        for i, (path, form) in enumerate(shape.items())
        if form not in (EMPTY, NONE) and not isinstance(form, Part)
    }


def any_object(cls: type, shape: Shape) -> Driver:
    """The start of a driver: an object of this shape, with any values in its fields."""
    driver, variables = Driver(cls), _variables(shape)
    driver.lines.append(f"it = _blank({driver.named(cls)})")
    for path, form in shape.items():
        if isinstance(form, Part):
            value = f"_blank({driver.named(form.cls)})"
        elif path in variables:
            driver.parameters[variables[path]] = float if form == NUMBER else form
            is_list = form in (list[int], list[float])
            value = f"{driver.named(list)}({variables[path]})" if is_list else variables[path]
        else:
            value = "[]" if form == EMPTY else "None"
        holder, _, name = f"it.{path}".rpartition(".")
        driver.lines.append(f"_set({holder}, {name!r}, {value})")
    return driver


def logs_in(cls: type, states: Sequence[Mapping[str, Any]]) -> list[str]:
    """The fields that always held a list, at times of other things than numbers."""
    names = [name for name in (states[0] if states else ()) if name.isidentifier()]
    return [
        name
        for name in names
        if all(type(state.get(name)) is list for state in states)
        and any(_form(state[name]) is None for state in states)
        and not _is_in_class(cls, name)
    ]


def _is_in_class(cls: type, name: str) -> bool:
    """Whether a read of a field that is left out would find something else."""
    return hasattr(cls, name) and type(getattr(cls, name)) is not MemberDescriptorType


def as_point(shape: Shape, state: Mapping[str, Any]) -> Point | None:
    """A real state as values for the variables of `any_object`, if it has them all."""
    variables = _variables(shape)
    if not variables.keys() <= state.keys():
        return None
    point = {name: state[path] for path, name in variables.items()}
    for path, name in variables.items():
        if shape[path] == NUMBER and type(point[name]) is int and abs(point[name]) < 2**53:
            point[name] = float(point[name])
    return point
