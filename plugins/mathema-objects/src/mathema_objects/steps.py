"""What can be done to an object from outside: its constructor and its public methods."""

from __future__ import annotations

import dis
import inspect
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from inspect import Parameter
from itertools import combinations
from types import FunctionType
from typing import Any

from mathema.claims import Point
from mathema.search.runs import Runner
from mathema.semantics.annotations import main_type, options
from mathema.semantics.parameters import VARIADIC, hints, record_fields, region_of
from mathema.semantics.problem import Problem
from mathema.signatures import signature

from .generating import generate
from .invariant import Clauses, Invariant, head, lengths

MAX_YIELDED = 100  # of a generator's values that a step takes
MAX_ODD_DEFAULTS = 3  # of one method, which is a step for each choice of them to leave out
# These make, describe, compare or copy an object. Any other special method is a step.
_NOT_STEPS = """init new del post_init attrs_post_init attrs_pre_init attrs_init init_subclass
class_getitem subclasshook set_name getattr getattribute setattr delattr dir repr str format bytes
hash eq ne lt le gt ge sizeof copy deepcopy replace reduce reduce_ex getstate setstate getnewargs
getnewargs_ex annotate annotate_func"""
_FRAMEWORKS = ("typing", "abc", "pydantic")  # their base classes add no behaviour of the object's
# Python's own protocols say no by these errors.
_PROTOCOLS: dict[str, tuple[type[Exception], ...]] = {
    "__getitem__": (LookupError,),
    "__delitem__": (LookupError,),
    "__next__": (StopIteration,),
}


@dataclass
class Step:
    """One statement of a script, in which `{}` stands for the object or for an argument."""

    name: str
    template: str
    function: Any = None
    parameters: dict[str, Any] = field(default_factory=dict)  # each with its annotation
    refusals: tuple[type[Exception], ...] = ()  # besides a `raise` or an `assert`
    kept_defaults: Sequence[str] = ()
    unproven: str = ""  # why runs of it do not stand for all that it can do
    unrun: str = ""  # why it cannot be run at all

    def text(self, subject: str, arguments: Sequence[str]) -> str:
        """The statement, with these in it."""
        return self.template.format(subject, *arguments)


def find_steps(invariant: Invariant) -> list[Step]:
    """The constructor, then every other step."""
    cls, ranging = invariant.cls, {head(each.name) for each in invariant.domains}
    first = _call("__init__", "{}", cls, ranging, is_constructor=True)
    first.refusals = (Exception,)  # then there is no object for the claim to be about
    steps = [first]
    members = {
        name: member
        for base in reversed(cls.__mro__[:-1])
        if base.__module__.partition(".")[0] not in _FRAMEWORKS
        for name, member in vars(base).items()
    }
    for name, member in sorted(members.items()):
        is_special = name.startswith("__") and name.endswith("__")
        is_public = not name.startswith("_") or (
            is_special and name[2:-2] not in _NOT_STEPS.split()
        )
        if is_public and name.isidentifier() and not inspect.isclass(member):
            steps += _steps_of(cls, name, member, ranging)
    for step in steps[1:]:
        own = step.refusals or _PROTOCOLS.get(step.name, ())
        step.refusals = (Exception,) if invariant.allows_errors else own
    for step in steps:
        step.unproven = step.unproven or _partly_drawn(step, ranging)
    first.unproven = first.unproven or _beyond_steps(members)
    return steps


def _partly_drawn(step: Step, ranging: set[str]) -> str:
    """A parameter with no `for` that does not take every value of its annotation."""
    for name, hint in step.parameters.items():
        kinds = {each.kind for each in options(hint, with_none=True)}
        if signature(step.function).parameters[name].default is None:
            kinds.discard(type(None))  # it is also left out
        fields = (each for kind in kinds for each in (record_fields(kind) or {}).values())
        has_defaults = any(each.default is not Parameter.empty for each in fields)
        keeps_defaults = has_defaults and region_of(name, hint) is None and step.name != "__init__"
        if name not in ranging and (keeps_defaults or (len(kinds) > 1 and kinds != {int, float})):
            return f"`{name}` of `{step.name}` takes only part of its annotation; give it a `for`"
    return ""


def _beyond_steps(members: Mapping[str, Any]) -> str:
    """What else a class offers or keeps, which neither its steps nor its fields show."""
    if "__getattr__" in members:
        return "`__getattr__` may offer further methods"
    for name, member in members.items():
        if hasattr(getattr(member, "fget", member), "cache_info"):
            return f"`{name}` remembers its results outside the object"
    return ""


def _steps_of(cls: type, name: str, member: Any, ranging: set[str]) -> Iterator[Step]:
    kind = type(member)
    if isinstance(member, property | cached_property):
        if getter := getattr(member, "fget", None) or getattr(member, "func", None):
            yield Step(name, f"{{}}.{name}", getter)
        if setter := getattr(member, "fset", None):
            value, hint = [*hints(setter).items()][1]
            yield Step(f"{name} =", f"{{}}.{name} = {{}}", setter, {value: hint})
        if deleter := getattr(member, "fdel", None):
            yield Step(f"del {name}", f"del {{}}.{name}", deleter)
    elif name == "__exit__":
        unproven = "`__exit__` reads its arguments, and is only run with no exception"
        template = "{}.__exit__(None, None, None)"
        yield Step(name, template, member, unproven=unproven * _reads_arguments(member))
    elif isinstance(member, classmethod | staticmethod):
        yield from _variants(cls, name, getattr(cls, name), ranging, 0)
    elif callable(member) and hasattr(kind, "__get__"):
        yield from _variants(cls, name, member, ranging, 1)
    elif type(getattr(kind, "__get__", None)) is FunctionType and hasattr(kind, "__set__"):
        yield Step(name, f"{{}}.{name}", refusals=(AttributeError,))  # reading it runs code
    elif hasattr(kind, "__get__") and not hasattr(kind, "__set__"):  # a field has both
        yield Step(name, "", unrun=f"`{name}` is a `{kind.__name__}`, which mathema cannot call")


def _reads_arguments(method: Any) -> bool:
    """Whether a method may look at any parameter but its first."""
    if type(method) is not FunctionType:
        return True
    names = list(inspect.signature(method, follow_wrapped=False).parameters)
    if not names or inspect.getfullargspec(method).args[:1] != names[:1]:
        return True
    used = _names_used(method)
    return any(name in used for name in (*names[1:], "locals", "vars"))


def _names_used(function: FunctionType) -> list[Any]:
    operands = [each.argval for each in dis.get_instructions(function)]
    # Newer Pythons load two variables in one instruction.
    return [name for each in operands for name in (each if type(each) is tuple else (each,))]


def _odd_defaults(step: Step, ranging: set[str]) -> list[str]:
    """The parameters that vary, and whose default is not among the values that they take."""
    declared = signature(step.function).parameters

    def is_odd(name: str, default: Any) -> bool:
        if default is Parameter.empty or (name in ranging and default is not None):
            return False
        is_finite = type(default) is not float or math.isfinite(default)
        is_constrained = any(each.marks for each in options(step.parameters[name]))
        return is_constrained or not (
            is_finite and type(default) is main_type(step.parameters[name])
        )

    return [name for name in step.parameters if is_odd(name, declared[name].default)]


def _never_given(step: Step) -> str:
    """A parameter that a caller could pass and that the method reads, but that no step passes."""
    inner = inspect.unwrap(step.function)
    inner = getattr(inner, "__func__", inner)
    used = _names_used(inner) if type(inner) is FunctionType else step.kept_defaults
    own = signature(step.function, follow_wrapped=False).parameters.values()
    added = [
        each.name for each in own if each.kind not in VARIADIC and each.default is not each.empty
    ]
    unknown = [name for name in added if name not in signature(step.function).parameters]
    for name in (*filter(used.__contains__, step.kept_defaults), *unknown):
        return f"`{name}` of `{step.name}` only has its default; annotate it, or give it a `for`"
    return ""


def _variants(cls: type, name: str, function: Any, ranging: set[str], skip: int) -> Iterator[Step]:
    inner = inspect.unwrap(function)
    step = _call(name, f"{{}}.{name}", function, ranging, skip)
    peers = [n for n, h in step.parameters.items() if any(o.kind is cls for o in options(h))]
    if inspect.iscoroutinefunction(inner) or inspect.isasyncgenfunction(inner):
        step.unrun = f"`{name}` is async"
    elif peers:
        step.unrun = f"`{name}` takes another `{cls.__name__}`, and a script drives only one"
    elif inspect.isgeneratorfunction(function):
        step.template = f"list(zip(range({MAX_YIELDED}), {step.template}))"
        step.unproven = f"`{name}` is a generator, so other steps may come between its own"
    elif inspect.isgeneratorfunction(inner):
        step.unrun = f"`{name}` wraps a generator, so a call alone does not run it"
    elif not step.unrun:
        step.unproven = step.unproven or _never_given(step)
    odd = [] if step.unrun or step.unproven else _odd_defaults(step, ranging)
    if len(odd) > MAX_ODD_DEFAULTS:
        step.unproven = f"`{name}` has too many defaults that its annotations do not cover"
    yield step
    for count in range(1 if step.unproven and odd else len(odd)):
        for given in combinations(odd, count):
            label, left_out = f"{name}({', '.join(given)})", set(odd) - set(given)
            variant = _call(label, f"{{}}.{name}", function, ranging, skip, left_out=left_out)
            if not variant.unrun:  # or Python has no way to make that call
                yield variant


def _call(
    name: str,
    callee: str,
    function: Any,
    ranging: set[str],
    skip: int = 0,
    is_constructor: bool = False,
    left_out: Collection[str] = (),
) -> Step:
    """A method's parameters all vary. A constructor's keep their defaults, unless given a `for`."""
    try:
        declared = list(signature(function).parameters.values())
    except (TypeError, ValueError):
        return Step(name, "", unrun=f"the parameters of `{name}` are not known")
    step, written, known = Step(name, "", function), [], hints(function)
    kept: list[str] = []
    for each in declared[skip:]:
        has_default, hint = each.default is not Parameter.empty, known[each.name]
        if hint is None and type(each.default) in (bool, int, float, str):
            hint = (
                None if each.name in ranging and type(each.default) is int else type(each.default)
            )
        varies = each.name in ranging or (not is_constructor and main_type(hint) is not None)
        if each.kind in VARIADIC:
            step.unproven = f"`{name}` takes any number of arguments, and is only run with none"
        elif has_default and (not varies or each.name in left_out):
            kept.append(each.name)
        elif kept and each.kind == Parameter.POSITIONAL_ONLY:
            step.unrun = f"`{name}` cannot be given `{each.name}` without `{kept[0]}`"
        else:
            by_name = kept or each.kind == Parameter.KEYWORD_ONLY
            written.append(f"{each.name}={{}}" if by_name else "{}")
            step.parameters[each.name] = hint
    step.template = f"{callee}({', '.join(written)})"
    step.kept_defaults = () if left_out else kept
    return step


class Action:
    """A step with the domains of its arguments, ready to be run or put in a driver."""

    def __init__(self, invariant: Invariant, step: Step, clauses: Clauses) -> None:
        self.step, self.clauses, cls = step, clauses, invariant.cls
        self.guessed = [
            name
            for name, hint in step.parameters.items()
            if main_type(hint) is None and not any(head(b.name) == name for b in clauses.domains)
        ]
        names = [f"_{i}" for i in range(len(step.parameters))]
        statement = step.text("it", names)
        body = [f"return {statement}" if step.name == "__init__" else statement]
        self.perform: FunctionType = generate(cls, dict.fromkeys(["it", *names]), body)
        # Runs also look at what a step returns, which would only burden a formula.
        is_statement = step.name.startswith("del ") or step.name.endswith(" =")
        run = [statement if is_statement else f"return {statement}"]
        self.run: FunctionType = generate(cls, dict.fromkeys(["it", *names]), run)
        listed = "".join(f"{name}, " for name in step.parameters)
        taker = generate(cls, step.parameters, [f"return ({listed})"])
        self.problem = Problem(taker, invariant.calling(clauses))
        self.unserved = self.problem.why_unserved()
        if not self.unserved:
            self._runner = Runner(self.problem)
            self._take = self._runner.reader.value(self.problem.relation.args[0])

    def admits(self, point: Point) -> bool:
        """Whether a point lies in the domains and meets the premises."""
        domains, problem = self.problem.domains, self.problem
        if point.keys() != domains.keys() or not all(point[n] in d for n, d in domains.items()):
            return False
        sizes = problem.environment(point)
        named = ((n, r.shape[0]) for n, r in problem.regions.items() if r.shape)
        if any(len(point[name]) != sizes[size] for name, size in named if isinstance(size, str)):
            return False
        return not (problem.premises and self._runner.shortfall(point))

    def arguments(self, point: Point) -> Sequence[Any]:
        """New values for the parameters. Raises `NoEvidence` if a class refuses to make one."""
        reader = self._runner.reader
        reader.reset()
        self._take(self.problem.environment(point))
        values: Sequence[Any] = reader.log[-1].original
        return values

    def renaming(self, position: int) -> Mapping[str, str]:
        """The names of its variables at this place in a driver."""
        own = [*self.step.parameters, *lengths(self.clauses.domains)]
        return {name: f"{name}_{position}" for name in own}
