"""Give each name in a claim its meaning, and spell out what the claim leaves implicit.

Resolved terms add these kinds to those of `claims.syntax`, and a `name` is always a variable:

| kind | args | value |
|---|---|---|
| constant | | `pi`, `e` or `tau` |
| object | | any Python value |
| invoke | arguments, then keywords | the `Callee` |
| record | a keyword for each field | the `Blueprint` |
| result | | what the call of an `after` clause returned |
| old | the term that is read before the call | |
| series | body, first, last | (`sum` or `prod`, the index's name) |
| each | element, collection, any condition | (the target, whether the element is a further `for`) |
| derivative | body, then a point for each name | the variables' names, innermost first |
| integral, limit | body, then the ends | the variable's name |
| raises | the term tried | the `ExceptionClass` |
| roundoff | the term measured | `roundoff` or `relative_roundoff` |
"""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from ..claims import Domain, Statement, Term
from ..errors import ClaimError, did_you_mean
from ..libraries import Conversion
from ..registry import registry
from .exceptions import ExceptionClass, classes_named
from .parameters import VARIADIC, Parameter
from .reader import FUNCTIONS, offered

_OBJECTS = {"True": True, "False": False, "None": None, "oo": math.inf, "nan": math.nan}
_CONSTANTS = ("pi", "e", "tau")
_BINDERS = {"Sum": 4, "Prod": 4, "integrate": 4, "lim": 3}
_FORMS = (*_BINDERS, "d", "raises", "roundoff", "relative_roundoff", "old")


@dataclass(eq=False)
class Callee:
    """Real code that a claim calls."""

    name: str
    function: Any
    parameters: dict[str, Parameter] | None
    containers: dict[str | int, Domain] = field(default_factory=dict)  # by position and by name
    returns_values: bool = True  # not so one that is called for what it changes
    conversions: dict[str | int, Conversion] = field(default_factory=dict)

    def slots(self, term: Term) -> list[str | int]:
        """The parameter that each argument of a call goes to; its position if it has no name."""
        named = [
            p.name for p in (self.parameters or {}).values() if p.kind < Parameter.VAR_POSITIONAL
        ]
        return [
            arg.value if arg.kind == "keyword" else named[i] if i < len(named) else i
            for i, arg in enumerate(term.args)
        ]

    def arrange(
        self,
        term: Term,
        values: Sequence[Any],
        contain: Callable[[Any, Domain], Any],
        env: Mapping[str, Any] | None = None,
        is_symbolic: bool = False,
    ) -> tuple[list[Any], dict[str, Any]]:
        """A call's arguments and keywords, each in the container and the type that it calls for.

        What another call returned is passed on unchanged.
        """
        values = list(values)
        for i, slot in enumerate(self.slots(term) if self.containers or self.conversions else ()):
            if passed(term.args[i]).kind == "invoke":
                continue
            if domain := self.containers.get(slot):
                values[i] = contain(values[i], domain)
            if conversion := self.conversions.get(slot):
                convert = conversion.symbolic if is_symbolic else conversion.build
                values[i] = convert(values[i], env or {})
        if not term.args or term.args[-1].kind != "keyword":
            return values, {}
        pairs = list(zip(term.args, values, strict=True))
        kwargs = {arg.value: value for arg, value in pairs if arg.kind == "keyword"}
        return values[: len(values) - len(kwargs)], kwargs


@dataclass(eq=False)
class Blueprint(Callee):
    """How an object of the claim is made: by its constructor, before any field is set."""

    variable: str = ""  # the claim's name for it
    fields: tuple[str, ...] = ()  # those that the claim gives a domain
    set_later: tuple[str, ...] = ()  # those of them that the constructor does not take
    is_gathered: bool = False  # a dict, a set or a list, which is put together from columns

    def make(self, /, **fields: Any) -> Any:
        """An object from its constructor. Then each field gets the claim's value for it."""
        made = self.function(**{n: value for n, value in fields.items() if n not in self.set_later})
        for name in self.fields:
            value = fields[name]
            stored = getattr(made, name, value) if type(value) in (int, float) else value
            was_changed = type(stored) in (int, float) and stored != value
            if name in self.set_later or was_changed:
                object.__setattr__(made, name, value)
        return made


def passed(arg: Term) -> Term:
    """An argument without its keyword."""
    return arg.args[0] if arg.kind == "keyword" else arg


# The variables of enclosing binders: each name as it is written, and as it is resolved.
Bound = Mapping[str, str]


class Resolver:
    """Resolves terms that call no real code. A subclass adds functions and variables."""

    def __init__(self, statement: Statement, variables: Sequence[str] = ()) -> None:
        self.statement = statement
        self.names: dict[str, Term] = {name: Term("name", value=name) for name in variables}
        self.callees: dict[str, Callee] = {}

    def error(self, cause: str, at: Any) -> ClaimError:
        """A mistake at the place of a term or a binding."""
        return ClaimError(cause, self.statement.source, at.at)

    def undeclared(self, name: str, term: Term) -> Term | None:
        """The meaning of a name that the claim does not declare, if it has one."""
        return None

    def language(self, term: Term) -> Term:
        """A language after `in`, as something that can be asked what it contains."""
        raise self.error("a language can only be a variable's domain", term)

    def known_names(self) -> list[str]:
        """What a misspelt name might have been."""
        return [*self.names, *_CONSTANTS, *_OBJECTS]

    def passed_anyway(self, name: str) -> bool:
        """Whether a parameter with a default is passed although the call leaves it out."""
        return False

    def exception_named(self, path: str) -> Any:
        """What a name or a dotted name means in the function's module, if anything."""
        return None

    def resolve(self, term: Term, bound: Bound | None = None) -> Term:
        """A term with every name resolved."""
        bound = bound or {}
        if term.kind == "name" and term.value in bound:
            return replace(term, value=bound[term.value])
        if term.kind == "name":
            return self._uncaptured(self._name(term.value, term), term, bound)
        if term.kind == "field":
            path = "" if dotted(term).partition(".")[0] in bound else dotted(term)
            meaning = path and (self.names.get(path) or self.undeclared(path, term))
            if meaning:
                return replace(meaning, at=term.at)
            is_chain = term.args[0].kind == "field" and not offered(f".{term.value}")
            if is_chain or term.value.startswith("_"):
                raise self.error("a claim may name one public field, not a chain of them", term)
        if term.kind in ("choice", "each", "matmul", "method"):
            return self._by_plugin(term, bound)
        if term.kind == "language":
            return self.language(term)
        if term.kind == "call":
            return self._call(term, bound)
        if term.kind == "prime":
            return self._prime(term, bound)
        if term.kind == "equivalent":
            return self._equivalence(term, bound)
        if term.kind == "policy":
            raise self.error("a policy must be the whole claim", term)
        return replace(term, args=tuple(self.resolve(arg, bound) for arg in term.args))

    def _by_plugin(self, term: Term, bound: Bound) -> Term:
        resolved: Term = registry().service("resolve_term")(self, term, bound)
        return resolved

    def _uncaptured(self, meaning: Term, written: Term, bound: Bound) -> Term:
        """A name's meaning, unless a binder around it would take over one of its variables."""
        inside = {each.value for each in meaning.walk() if each.kind == "name"}
        if taken := inside.intersection(bound.values()):
            cause = f"`{written.value}` mentions `{min(taken)}`, which is bound here"
            raise self.error(f"{cause}; write the term out, or rename one of the two", written)
        return meaning

    def _name(self, name: str, term: Term) -> Term:
        meaning = self.names.get(name) or self.undeclared(name, term)
        if meaning:
            return replace(meaning, at=term.at) if meaning.kind != "record" else meaning
        if name in _CONSTANTS:
            return Term("constant", value=name, at=term.at)
        if name in _OBJECTS:
            return Term("object", value=_OBJECTS[name], at=term.at)
        if name in self.callees or name in FUNCTIONS:
            raise self.error(f"`{name}` is a function; call it, as in `{name}(x)`", term)
        raise self.error(f"unknown name `{name}`{did_you_mean(name, self.known_names())}", term)

    def _call(self, term: Term, bound: Bound) -> Term:
        name = term.value
        if name in self.callees:
            return self.invoke(self.callees[name], term, bound)
        if name in _FORMS:
            return self._form(term, bound)
        has_axis = any(arg.kind == "keyword" and arg.value == "axis" for arg in term.args)
        if has_axis if name in FUNCTIONS else offered(name):
            return self._by_plugin(term, bound)
        if name not in FUNCTIONS:
            facts = [each for p in registry().providers("facts") for each in p.triggers]
            if name in facts:
                raise self.error("a built-in claim can only be joined to another, by `and`", term)
            terms = [each for p in registry().providers("terms") for each in p.triggers]
            named = [*self.callees, *FUNCTIONS, *_FORMS, *filter(str.isidentifier, terms), *facts]
            hint = did_you_mean(name, named) or f"; begin with `let {name} = MODULE.{name},`"
            raise self.error(f"unknown function `{name}`{hint}", term)
        args = term.args
        if args and args[-1].kind == "keyword" and args[-1].value in ("ddof", "ndigits", "base"):
            args = (*args[:-1], args[-1].args[0])
        least, most = FUNCTIONS[name]
        if any(arg.kind == "keyword" for arg in args):
            raise self.error(f"`{name}` takes no such keyword", term)
        if not least <= len(args) <= most:
            count = (
                least
                if least == most
                else f"at least {least}"
                if len(args) < least
                else f"at most {most}"
            )
            raise self.error(f"`{name}` takes {count} argument{'s' * (most > 1)}", term)
        return replace(term, args=tuple(self.resolve(arg, bound) for arg in args))

    def invoke(self, callee: Callee, term: Term, bound: Bound) -> Term:
        """A call of real code, with the required parameters that it leaves out passed by name."""
        args = list(term.args)
        declared = list((callee.parameters or {}).values())
        own = Term("name", value="self", at=term.at)
        lacks_self = declared and declared[0].name == "self" and args[:1] != [own]
        is_full = len(args) == len(declared) and not any(p.kind in VARIADIC for p in declared)
        # With no room for `self`, or none in the claim, the first argument is the method's object.
        if lacks_self and not is_full and (self.names.get("self") or self.undeclared("self", term)):
            args.insert(0, own)
        call = Term("invoke", tuple(args), callee, term.at)
        given = callee.slots(call)
        for parameter in declared:
            required = parameter.default is Parameter.empty and parameter.kind not in VARIADIC
            if parameter.name not in given and (required or self.passed_anyway(parameter.name)):
                value = Term("name", value=parameter.name, at=term.at)
                by_position = parameter.kind == Parameter.POSITIONAL_ONLY
                args.append(value if by_position else Term("keyword", (value,), parameter.name))
        keywords = [arg.value for arg in args if arg.kind == "keyword"]
        if len(set(keywords)) < len(keywords):
            raise self.error("a keyword is given twice", term)
        if callee.parameters is not None:
            try:
                positional = [0] * (len(args) - len(keywords))
                inspect.Signature(declared).bind(*positional, **dict.fromkeys(keywords))
            except TypeError as error:
                signature = f"{callee.name}({', '.join(callee.parameters)})"
                raise self.error(f"this call does not fit `{signature}`: {error}", term) from None
        return replace(call, args=tuple(self._argument(arg, bound) for arg in args))

    def _argument(self, arg: Term, bound: Bound) -> Term:
        """Only as an argument is a function a value."""
        if arg.kind == "keyword":
            return replace(arg, args=(self._argument(arg.args[0], bound),))
        if arg.kind == "name" and arg.value not in bound and self.is_function(arg.value):
            return Term("object", value=self.callees[arg.value].function, at=arg.at)
        return self.resolve(arg, bound)

    def is_function(self, name: str) -> bool:
        """Whether the claim gives this name to a function that it may pass."""
        return False

    def _callee(self, name: str, term: Term) -> Callee:
        if name not in self.callees:
            hint = did_you_mean(name, self.callees) or f"; name it with `let {name} = ...`"
            raise self.error(f"unknown function `{name}`{hint}", term)
        return self.callees[name]

    def _equivalence(self, term: Term, bound: Bound) -> Term:
        first, second = (self._callee(arg.value, arg) for arg in term.args)
        subject = second if second is self.callees["f"] else first
        args = tuple(
            Term("name", value=p.name, at=term.at)
            for p in (subject.parameters or {}).values()
            if p.kind < Parameter.VAR_POSITIONAL and p.default is Parameter.empty
        )
        calls = (self.invoke(each, replace(term, args=args), bound) for each in (first, second))
        return Term("compare", tuple(calls), ("eq",), term.at)

    def _prime(self, term: Term, bound: Bound) -> Term:
        name, order = term.value
        if not term.args or term.args[0].kind == "keyword":
            raise self.error("say where the derivative is taken, as in `f'(x)`", term)
        variable = f"x'{len(bound)}"
        call = Term("call", (Term("name", value=variable), *term.args[1:]), name, term.at)
        point = self.resolve(term.args[0], bound)
        body = self._call(call, {**bound, variable: variable})
        return Term("derivative", (body, *[point] * order), (variable,) * order, term.at)

    def _form(self, term: Term, bound: Bound) -> Term:
        name, args = term.value, term.args
        if name == "d":
            return self._derivative(term, bound)
        if name == "raises":
            if len(args) not in (1, 2) or (args[1:] and not dotted(args[1])):
                raise self.error("write `raises(f(x), ValueError)`", term)
            error = self._exception(args[1]) if args[1:] else ExceptionClass.of(Exception)
            return Term("raises", (self.resolve(args[0], bound),), error, term.at)
        if name not in _BINDERS:
            if len(args) != 1:
                raise self.error(f"write `{name}({'xs' if name == 'old' else 'f(x)'})`", term)
            kind = "old" if name == "old" else "roundoff"
            return Term(kind, (self.resolve(args[0], bound),), name, term.at)
        if len(args) != _BINDERS[name] or args[1].kind != "name":
            ends = "oo" if name == "lim" else "a, b"
            raise self.error(f"write `{name}(f(x), x, {ends})`", term)
        written = args[1].value
        # Under another name, it cannot take over the claim's own variable inside a `let`.
        variable = written + "'" * (len(bound) + 1) if self.is_declared(written) else written
        parts = (
            self.resolve(args[0], {**bound, written: variable}),
            *(self.resolve(a, bound) for a in args[2:]),
        )
        if name in ("Sum", "Prod"):
            return Term("series", parts, (name.lower(), variable), term.at)
        return Term("limit" if name == "lim" else "integral", parts, variable, term.at)

    def is_declared(self, name: str) -> bool:
        """Whether the claim itself gives a name a domain or a value."""
        return False

    def _exception(self, term: Term) -> ExceptionClass:
        path = dotted(term)
        found = self.exception_named(path)
        if isinstance(found, type) and issubclass(found, BaseException):
            return ExceptionClass.of(found)
        known = classes_named(path)
        if len(known) > 1:
            example = min(f"{each.module}.{each.qualname}" for each in known)
            cause = f"several exceptions are named `{path}`; name its module, as in `{example}`"
            raise self.error(cause, term)
        if not known:
            hint = did_you_mean(path, {each.name for each in classes_named("")})
            raise self.error(f"unknown exception `{path}`{hint}", term)
        return known.pop()

    def _derivative(self, term: Term, bound: Bound) -> Term:
        variables: list[Term] = []
        for arg in term.args[1:]:
            is_order = variables and arg.kind == "number" and arg.value in list("12345678")
            variables += variables[-1:] * (int(arg.value) - 1) if is_order else [arg]
        points = tuple(self.resolve(each, bound) for each in variables)
        if not points or any(point.kind != "name" for point in points):
            raise self.error("write `d(f(x), x)`, with a variable after the comma", term)
        body = self.resolve(term.args[0], bound)
        names = tuple(point.value for point in points)
        if body.kind == "derivative" and tuple(p.value for p in body.args[1:]) == body.value:
            return Term("derivative", (*body.args, *points), body.value + names, term.at)
        return Term("derivative", (body, *points), names, term.at)


def dotted(term: Term) -> str:
    """A name or a chain of fields as dotted text; nothing for any other term."""
    if term.kind == "field":
        head = dotted(term.args[0])
        return head and f"{head}.{term.value}"
    return str(term.value) if term.kind == "name" else ""


@cache
def resolve_definition(statement: Statement, parameters: tuple[str, ...]) -> Term:
    """An axiom's term, over its parameters."""
    return Resolver(statement, parameters).resolve(statement.relation)
