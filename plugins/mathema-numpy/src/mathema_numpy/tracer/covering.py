"""Join the explored paths of a call into one graph, with what they leave uncovered."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from mathema import ir
from mathema.ir import Declined, Failure, Lifted, Node, Value, Vector
from mathema.plugin import Lifting

from .. import budgets
from .array import Traced
from .checking import agree
from .paths import Explorer, Path, covered, variables_of
from .running import Call, Invoke, Variable, flattened
from .screening import as_written
from .tape import Refusal


def cover(
    function: Callable[..., Any],
    args: Sequence[Value],
    kwargs: Mapping[str, Value],
    context: Lifting,
    run: Invoke,
) -> Lifted:
    """The graph of a call whose vectors have fixed lengths."""
    meaning: dict[Node, Node] = {}
    shapes: dict[str, tuple[int, ...]] = {}

    def abstract(value: Value) -> Any:
        if isinstance(value, Node) and value.op == "const":
            value = float(value.data) if value.type == "real" else value.data
        if value is None or isinstance(value, int | float | str):
            return as_written(value)
        if type(value) in (tuple, list):
            return type(value)(map(abstract, value))
        name, nodes = f"#{len(shapes)}", np.array(_nested(value), object)
        shapes[name] = nodes.shape
        meaning.update(zip(variables_of(name, nodes.shape), nodes.flat, strict=True))
        return Variable(name, value.kind if isinstance(value, Vector) else float)

    given = [abstract(each) for each in args], {key: abstract(x) for key, x in kwargs.items()}
    if not 0 < len(meaning) <= budgets.MAX_VARIABLES:
        raise Declined(f"a traced call takes 1 to {budgets.MAX_VARIABLES} real numbers")
    box = {
        variable: context.box.get(node) or ir.Range(*ir.bounds(node, context.box))
        for variable, node in meaning.items()
    }
    explorer = Explorer(Call(function, *given, context, run), shapes, box)
    try:
        explorer.explore(_first_path(explorer))
        return _joined(explorer, meaning)
    except Refusal as refusal:
        raise Declined(refusal.reason, refusal.span) from None


def _nested(value: Value) -> Any:
    if isinstance(value, Node) and value.type == "real":
        return value
    known = isinstance(value, Vector) and value.kind in (list, tuple, np.ndarray)
    if not known or not (elements := value.elements()):
        raise Declined("only floats, and lists and arrays of a fixed shape, can be traced")
    return [_nested(each) for each in elements]


def _first_path(explorer: Explorer) -> Path:
    values = explorer.steering.draw()
    _outcome(explorer, values)  # first, so that no module is imported during a trace
    return explorer.follow(values)


def _outcome(explorer: Explorer, values: Any) -> Any:
    try:
        return flattened(explorer.call.real(explorer.point(values)))
    except (Declined, Refusal):
        raise
    except Exception as error:  # the boundary with the user's code
        return type(error)


def _value(thing: Any, path: Path) -> Any:
    """A traced result as nodes and vectors."""
    if type(thing) is Traced:
        return _array(thing.ids, thing.dtype.kind, path)
    if isinstance(thing, tuple | list):
        return type(thing)(_value(each, path) for each in thing)
    if isinstance(thing, dict):
        return {key: _value(each, path) for key, each in thing.items()}
    return thing


def _array(ids: Any, kind: str, path: Path) -> Any:
    if ids.ndim:
        return Vector.of([_array(each, kind, path) for each in ids], np.ndarray)
    node = path.reader.node(int(ids))
    if kind == "b":
        return node if node.type == "bool" else ir.apply("ne", node, 0)
    return ir.const(int(node.data)) if kind != "f" and node.op == "const" else ir.number(node)


def _mapped(change: Callable[..., Node], first: Value, *others: Value) -> Value:
    """Combine the nodes of results of one shape. Raises `Refusal` if the shapes differ."""
    every = (first, *others)
    if all(isinstance(x, Node) and (x.type == "bool") == (first.type == "bool") for x in every):
        return change(*every)
    if any(type(each) is not type(first) for each in others):
        raise Refusal("the function returns values of several shapes")
    if isinstance(first, Vector):
        return Vector.of(_mapped(change, *(each.elements() for each in every)), first.kind)
    if isinstance(first, list | tuple) and all(len(each) == len(first) for each in others):
        return type(first)(_mapped(change, *parts) for parts in zip(*every, strict=True))
    if isinstance(first, dict) and all(each.keys() == first.keys() for each in others):
        return {key: _mapped(change, *(each[key] for each in every)) for key in first}
    if (first is None or isinstance(first, str)) and all(each == first for each in others):
        return first
    raise Refusal("the function returns values of several shapes")


def _ending(explorer: Explorer, path: Path) -> Any:
    """What a path returns, or the class of what it raises; the real function must do the same."""
    real = _outcome(explorer, path.values)
    if explorer.follow(path.values).tests != path.tests:
        raise Refusal("the function takes two paths for the same numbers")
    if path.run.error is not None:
        return real
    ours = flattened(path.run.result)
    if isinstance(real, type) or not agree(ours, real, [np.float64(1e-13)] * len(ours)):
        raise Refusal("the traced run does not give the function's own result")
    if not all(np.isfinite(each).all() for each in ours):
        return ir.NotReal
    return _value(path.run.result, path)


def _joined(explorer: Explorer, meaning: Mapping[Node, Node]) -> Lifted:
    def meant(node: Node) -> Node:
        return ir.substitute(node, meaning)

    endings = [(path.tests, _ending(explorer, path)) for path in explorer.paths]
    # The reals do not say which infinity a division by zero gives, so what follows is not known.
    pairs = zip(explorer.paths, endings, strict=True)
    endings = [
        end for path, end in pairs if isinstance(end[1], type) or not path.run.tape.signed_zero
    ]
    for path in explorer.paths:
        if path.run.tape.unfit_for_proof:
            raise Refusal(path.run.tape.unfit_for_proof)
        if path.reader.rounded is not None:
            raise Refusal(f"the constant {path.reader.rounded!r} was rounded before it was traced")
    failures = []
    if (known := covered([tests for tests, _ in endings])) is not ir.TRUE:
        why = (
            explorer.refused[0][1]
            if explorer.refused
            else Refusal("tracing did not reach every path")
        )
        failures.append(Failure(meant(ir.apply("not", known)), ir.Unlifted, why.span, why.reason))
    result, returns = None, False
    for tests, ending in reversed(endings):
        taken = ir.conjunction(tests)
        if isinstance(ending, type):
            failures.append(Failure(meant(taken), ending))
        elif returns:
            result = _mapped(lambda x, y, c=taken: ir.apply("ite", c, x, y), ending, result)
        else:
            result, returns = ending, True
    return Lifted([(ir.TRUE, _mapped(meant, result))] if returns else [], failures)
