"""What can stand on the left of an assignment."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial

from mathema.ir import Value

from . import attributes, indexing, names, slicing
from .machine import Machine
from .values import Scope


def assign(m: Machine, scope: Scope, target: ast.expr, value: Value) -> None:
    """Bind a value to a name, an attribute, an element or several of those."""
    if type(target) is ast.Name:
        names.store(m, scope, target.id, value)
    elif isinstance(target, ast.Tuple | ast.List):
        starred = [type(each) is ast.Starred for each in target.elts]
        star = starred.index(True) if True in starred else None
        parts = slicing.unpack(m, value, len(starred), star)
        for each, part in zip(target.elts, parts, strict=True):
            assign(m, scope, each.value if type(each) is ast.Starred else each, part)
    else:
        place(m, scope, target)[1](value)


def place(
    m: Machine, scope: Scope, target: ast.expr
) -> tuple[Callable[[], Value], Callable[[Value], object]]:
    """How to read and write an attribute or an element."""
    assert isinstance(target, ast.Attribute | ast.Subscript)
    owner = m.evaluate(scope, target.value)
    if isinstance(target, ast.Attribute):
        at = m, owner, target.attr
        return partial(attributes.attribute, *at), partial(attributes.set_attribute, *at)
    key = m.evaluate(scope, target.slice)
    m.where = target
    return partial(indexing.subscript, m, owner, key), partial(indexing.store, m, owner, key)
