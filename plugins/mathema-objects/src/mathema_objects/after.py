"""Read `after CALL, RELATION` as graphs: what `semantics.state` does on real values."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from mathema import ir
from mathema.claims import Term
from mathema.ir import Complex, Declined, Failure, Instance, Node, apply
from mathema.semantics.allowance import Policy
from mathema.semantics.graph_reader import Call, Excluded, SymbolicReader, _plain, symbolic
from mathema.semantics.reader import Closure, Env
from mathema.semantics.resolver import passed
from mathema.semantics.state import BEFORE, RESULT, STATE

from . import lifter


def lift_after(reader: SymbolicReader, term: Term, policy: Policy) -> Closure:
    """The relation, on the state that the call leaves."""
    call, relation = term.args
    for each in relation.walk():
        names_result = any(part.kind == "result" for part in each.walk())
        if each.kind == "invoke" and len(each.args) > 1 and names_result:
            raise Declined("`result` is passed on beside a value that it may be a part of")
    arguments = [reader.value(passed(arg)) for arg in call.args]
    holds = reader.condition(relation, policy)

    def read(env: Env) -> Any:
        result, handed = _make_call(reader, call, [_plain(each(env)) for each in arguments], env)
        if handed is None:  # the call never returns, so only its failures matter
            return ir.TRUE
        changed = _read_back(reader, env, handed)
        for name in _read_afterwards(relation):
            if name in env and name.partition(".")[0] in handed and name not in changed:
                raise Declined(f"`{name}` is no field after the call; write `old({name})`")
        before = {name: env[name] for name in changed}
        return holds({**env, **changed, STATE: handed, BEFORE: before, RESULT: result})

    return read


def _read_afterwards(term: Term) -> Iterator[str]:
    """The variables that a term reads outside any `old`. An object is read as a whole."""
    if term.kind == "name":
        yield term.value
    elif term.kind not in ("old", "record"):
        yield from (name for arg in term.args for name in _read_afterwards(arg))


def _variable(arg: Term) -> str:
    return str(arg.value if arg.kind == "name" else getattr(arg.value, "variable", ""))


def _is_scalar(value: Any) -> bool:
    return value is None or isinstance(value, Node | Complex | int | float | str)


def _make_call(
    reader: SymbolicReader, call: Term, values: list[Any], env: Env
) -> tuple[Any, dict[str, Any] | None]:
    """What a call returns, and what it leaves of each variable that it can change."""
    args, kwargs = reader._arranged(call, values, env)
    names, objects, first = [], [], dict[str, Any]()
    arranged = [*args, *kwargs.values()]
    for arg, read, value in zip(map(passed, call.args), values, arranged, strict=True):
        is_fixed = _is_scalar(read) or arg.kind == "object"
        name = "" if is_fixed else _variable(arg)
        if not (is_fixed or name.isidentifier()):
            raise Declined("the call of `after` is given something that is not a variable")
        if name:  # a variable that is passed twice is one object
            if getattr(first.setdefault(name, value), "kind", 0) != getattr(value, "kind", 0):
                raise Declined(f"`{name}` is passed in two kinds of container")
            value = first[name]
        names.append(name)
        objects.append(value)
    keywords = dict(zip(kwargs, objects[len(args) :], strict=True))
    lifted = reader._lift(lifter.InPlace(call.value.function), objects[: len(args)], keywords)
    if not isinstance(lifted, lifter.Changes):
        raise Declined("the lifter does not say what the call leaves of its arguments")
    path = apply("and", reader.choices.condition, reader.path)
    bound = {name: value for name, value in env.items() if isinstance(value, Node)}
    left = [
        [each if name else ... for name, each in zip(names, shape, strict=True)]
        for shape in lifted.left
    ]
    reader.calls.append(Call(call, values, path, lifted, bound, left))
    fails = Excluded if call.value in reader.assumed_defined else Failure
    shape = reader.choices.taken[len(reader.choices.counts) :][:1] if left[1:] else []
    result = reader._outcome(lifted, fails)
    if not left:
        return result, None
    pairs = zip(names, left[shape[0] if shape else 0], strict=True)
    return result, {name: each for name, each in pairs if name}


def _read_back(reader: SymbolicReader, env: Env, handed: dict[str, Any]) -> Env:
    """Each variable that is one of these objects, or a field of one."""
    changed = {}
    for name in env:
        head, *path = name.split(".")
        if head not in handed:
            continue
        value = handed[head]
        for field in path:
            if isinstance(value, Instance) and not _has(value, field):
                break  # the constructor keeps it by another name
            value = reader.field(value, field)
        else:
            changed[name] = symbolic(value)
    return changed


def _has(value: Instance, field: str) -> bool:
    return field in value.fields or hasattr(value.cls, field) or hasattr(value.cls, "__getattr__")
