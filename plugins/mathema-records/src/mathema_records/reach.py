"""Fingerprint a live function and all that it reaches. This runs user code, so only in a worker."""

from __future__ import annotations

import ast
import builtins
import copyreg
import enum
import pickle
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cached_property
from hashlib import sha256
from types import FunctionType, MappingProxyType, MethodType, ModuleType
from typing import TYPE_CHECKING, Any

from mathema.errors import ClaimError
from mathema.origins import is_project_file, is_project_folder, is_project_module
from mathema.sandbox.calling import Interrupted
from mathema.semantics.parameters import namespace, parameters, record_fields, resolve
from mathema.signatures import annotations_of
from mathema.sources.claim import Claim
from mathema.sources.setups import loaded_with, setup_of

from .forms import Defined, Form, definitions, digest, form_of, innermost, source_of, statement_form
from .libraries import OUTSIDE, is_library_class, library_name, version
from .objects import attributes_of, bound_by_import, contents, instructions, is_authored, try_import
from .prints import BINDINGS, SIGNATURE, Fingerprint

if TYPE_CHECKING:
    from .private.origins import Origins

MAX_VALUES = 2_000_000
_WRAPPERS = ("staticmethod", "classmethod", "_lru_cache_wrapper")
_PYTHONS_OWN = re.compile(
    r"__(name|doc|package|loader|spec|file|cached|builtins|path|all|.*annot.*|warn.*)__"
)
_NOT_CONFIGURED = {"builtins", "logging", "sys", "warnings"}  # in a way that changes a result
_SCALARS = (type(None), bool, float, complex, str, bytes, type(...), type(NotImplemented))
_ADDRESS = re.compile(r" at 0x\w+")
_ABSENT = ("absent",)


def value_fingerprint(value: Any) -> str:
    """A hash of any value and all that it reaches; empty if no hash can stand for that."""
    reach = Reach(None, None)
    with reach.attempting():
        reach.add(BINDINGS, reach.token(value))
        reach.finish()
    return "" if reach.unpinned else digest(reach.digests())


def classes_fingerprint(function: Any) -> str:
    """The same for the project's classes of a function's parameters, less the function itself."""
    reach = Reach(function, None)
    with reach.attempting():
        for parameter in (parameters(function) or {}).values():
            reach.annotation(parameter.annotation)
        reach.finish()
    parts = {name: hashed for name, hashed in reach.digests().items() if name != BINDINGS}
    return "" if reach.unpinned else digest(parts)


def reach_of(
    function: Any, module: Any, claims: Sequence[Claim], origins: Origins | None = None
) -> Reach:
    """All that a function reaches. With `origins`, private values are masked."""
    reach, scope = Reach(function, origins), namespace(function)
    with reach.attempting():
        reach.add(BINDINGS, reach.token(function))
        declared = (parameters(function) or {}).values()
        reach.add(SIGNATURE, [(p.name, reach.annotation(p.annotation)) for p in declared])
        for chain in _named_in(claims, scope):
            reach.add(SIGNATURE, (chain, reach.named(chain, scope)))
            reach.named_in_claims.append(_value_of(chain, scope))
        reach.finish()
        reach.configuration(module)
    return reach


def summary(reach: Reach, module: Any, qualname: str) -> Fingerprint:
    """The part of a fingerprint that the live objects give."""
    function = reach.wrapped
    libraries = {name: version(name) for name in sorted(reach.packages - sys.stdlib_module_names)}
    unversioned = (f"the unversioned `{name}`" for name, each in libraries.items() if not each)
    return Fingerprint(
        form_of(function, module, qualname) or digest(library_name(function)),
        reach.digests(),
        libraries,
        reach.unpinned or next(unversioned, ""),
        getattr(module, "__file__", None) or "",
    )


def _named_in(claims: Sequence[Claim], scope: dict[str, Any]) -> Iterator[tuple[str, ...]]:
    """The functions, enums, schemas and patterns that claims name. Most need not be parsed."""
    for claim in claims:
        if "let" in claim.text.lower():
            from mathema.semantics.resolver import dotted

            with suppress(ClaimError):  # reported when the claim is checked
                parsed = claim.statement
                yield from (tuple(dotted(b.term).split(".")) for b in parsed.lets if dotted(b.term))
        words = re.findall(r"\w+", claim.text)
        yield from ((w,) for w in words if issubclass(type(scope.get(w)), type | dict | re.Pattern))


def _value_of(chain: Sequence[str], scope: dict[str, Any]) -> Any:
    value = scope.get(chain[0], sys.modules.get(chain[0]))
    for name in chain[1:]:
        value = getattr(value, name, None)
    return value


def _fields_within(function: Defined) -> list[str]:
    """The annotated names of the classes in a function. Its form leaves annotations out."""
    classes = (each for each in ast.walk(function.node) if isinstance(each, ast.ClassDef))
    members = (member for each in classes for member in each.body)
    return [ast.unparse(each) for each in members if isinstance(each, ast.AnnAssign)]


class _TooLarge(Exception):
    pass


class Reach:
    """Turns values into tokens. Project code and global data are named in `parts` as well."""

    def __init__(self, function: Any, origins: Origins | None = None) -> None:
        self.wrapped, self.subject = function, innermost(function)
        self.parts: dict[str, set[str]] = defaultdict(set)
        self.packages: set[str] = set()
        self.unpinned = ""
        self.visited: list[Defined] = []
        self.modules: list[ModuleType] = []  # the project's, whose data is read
        self.imported: list[ModuleType] = []  # by statements inside functions
        self.named_in_claims: list[Any] = []
        self.met: dict[int, Any] = {}  # by id, all that is more than a scalar or a plain container
        self.shared: dict[int, tuple[str, int]] = {}  # each changeable value met again; how often
        self._changeable: dict[int, Any] = {}
        self.origins, self.is_masking, self.masked = origins, False, False
        self._names: dict[Any, tuple[Any, str]] = {}  # keeps each one alive, so ids stay unique
        self._namesakes: Counter[str] = Counter()
        self._annotated: set[type] = set()
        self._pending: list[Any] = []
        self._active: set[int] = set()
        self._globals: set[str] = set()
        self._count = 0

    def add(self, name: str, token: Any) -> None:
        self.parts[name.partition("#")[0]].add(digest((name, token)))

    def digests(self) -> dict[str, str]:
        return {name: digest(sorted(parts)) for name, parts in sorted(self.parts.items())}

    @contextmanager
    def attempting(self) -> Iterator[None]:
        """Looking at the user's values runs the user's code, which may fail in any way."""
        try:
            yield
        except (RecursionError, _TooLarge):
            self.unpinned = "a value too large to hash"
        except Interrupted:
            self.unpinned = "a module whose import has a side effect"
        except (Exception, SystemExit) as error:  # from `__getattr__`, `__reduce__` or an import
            self.unpinned = f"something that raises {type(error).__name__} when it is looked at"

    def _token_from(self, read: object, value: Any) -> Any:
        """If a read is behind a value, its token holds only what the source spells out."""
        before, self.is_masking = self.is_masking, self.is_masking or bool(read)
        try:
            return self.token(value)
        finally:
            self.is_masking = before

    def _is_private(self, value: Any) -> bool:
        if not (self.origins and (type(value) in _SCALARS or type(value) is int)):
            return False
        is_suspect = self.is_masking or self.origins.is_as_read(value)
        return is_suspect and not self.origins.is_public(value)

    def finish(self) -> None:
        while self._pending:
            self._pending.pop()()

    def configuration(self, module: ModuleType) -> None:
        """What the import sets in a library that is reached, such as the precision of decimals."""
        reached, unpinned = self.packages - _NOT_CONFIGURED, self.unpinned
        for name, each in loaded_with(module).items():
            for library, statement in setup_of(each).configures:
                form = statement_form(statement) if library in reached else None
                if form and not any("random" in chain for chain in form.uses):
                    token = form.digest, self.uses(form, vars(each))
                    self.add(f"{library}, as {name} sets it up", token)
        self.finish()
        self.unpinned = unpinned

    def unpin(self, what: str) -> None:
        """Note something that no hash can stand for."""
        self.unpinned = min(self.unpinned or what, what)

    def token(self, value: Any) -> Any:
        self._count += 1
        if self._count > MAX_VALUES:
            raise _TooLarge
        if self.origins and self._is_private(value):
            self.masked = True
            return ("private",)
        if type(value) is bytes:
            return (sha256(value).hexdigest(),)
        if type(value) in _SCALARS or type(value) is int:
            return (hex(value) if type(value) is int else ascii(value),)
        if id(value) in self._active:
            return ("cycle",)
        self._active.add(id(value))
        try:
            token = self._composite(value)
        finally:
            self._active.discard(id(value))
        self._note(value, token)
        return token

    def _note(self, value: Any, token: Any) -> None:
        """A token is the same for one list in two places as for two lists that are equal."""
        kind, identity = type(value), id(value)
        if kind not in (list, tuple, set, frozenset, dict):
            self.met[identity] = value
        is_own = not (isinstance(value, type | enum.Enum) or is_library_class(kind))
        if is_own or kind in (set, object) or hasattr(kind, "__setitem__"):
            if identity in self._changeable:
                hashed, times = self.shared.get(identity) or (digest(token), 1)
                self.shared[identity] = hashed, times + 1
            self._changeable[identity] = value  # kept alive, so that no other value gets its id

    def _composite(self, value: Any) -> Any:
        kind = type(value)
        if kind in (list, tuple, set, frozenset):
            tokens = [self.token(each) for each in value]
            return kind.__name__, sorted(tokens, key=ascii) if kind in (set, frozenset) else tokens
        if kind in (dict, MappingProxyType):
            return "dict", [(self.token(key), self.token(each)) for key, each in value.items()]
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, ModuleType):
            is_ours = is_project_module(value) or is_project_folder(value)
            return (
                self._once(value, value.__name__, self._module) if is_ours else self._known(value)
            )
        if isinstance(value, type):
            return self._class_name(value)
        if isinstance(value, enum.Enum):
            return self.token(kind), value.name, self.token(value.value)
        if isinstance(value, property):
            return "property", self.token((value.fget, value.fset))
        if isinstance(value, cached_property):
            return "property", self.token(value.func)
        if kind is MethodType:
            return "method", self.token((value.__func__, value.__self__))
        if kind.__name__ in _WRAPPERS and kind.__module__ in sys.stdlib_module_names:
            return kind.__name__, self.token(value.__wrapped__)
        if kind is Fraction:  # whose pickle differs between versions of Python
            return self.token((kind, value.numerator, value.denominator))
        return self._reduced(value)

    def _reduced(self, value: Any) -> Any:
        """Any other object, by what pickle would keep of it."""
        kind = self.token(type(value))
        if OUTSIDE.match(kind) and is_library_class(type(value)):
            return kind  # its state differs from run to run, and would only churn the record
        if kind in ("_thread.lock", "_thread.RLock"):
            return kind
        if not is_library_class(type(value)):  # it may keep some of its state out of a pickle
            kind = kind, self.token(attributes_of(value))
            if not any(map(is_library_class, type(value).__mro__[:-1])):
                return kind
        try:
            own = copyreg.dispatch_table.get(type(value))
            parts = own(value) if own else value.__reduce_ex__(4)
        except (TypeError, ValueError, AttributeError, RuntimeError, pickle.PickleError):
            self.unpin(f"a `{type(value).__name__}`")
            return kind
        if isinstance(parts, str):
            name = self._known(value) if is_library_class(type(value)) else parts
            inner = getattr(value, "__wrapped__", None)
            is_named = inner is None and isinstance(kind, str)
            return name if is_named else (kind, name, self.token(inner))
        return kind, self.token([list(p) if isinstance(p, Iterator) else p for p in parts[1:]])

    def _known(self, value: Any, name: str = "") -> str:
        """A library's object, which its name and the library's version stand for."""
        name = name or library_name(value)
        package = name.partition(".")[0]
        if OUTSIDE.match(name):
            self.unpin(f"`{name.removeprefix('builtins.')}`")
        if package in sys.modules and not is_project_module(sys.modules[package]):
            self.packages.add(package)
        return re.sub(r"\._\w+(?=\.)", "", name)  # private modules come and go

    def _once(self, value: Any, name: str, visit: Any, same: Any = None) -> str:
        """A name for some code. Namesakes, such as lambdas, are numbered so that a swap shows."""
        same = same or id(value)
        if same not in self._names:
            label = f"{name}#{self._namesakes[name]}"
            self._namesakes[name] += 1
            self._names[same] = value, label
            self._pending.append(lambda: visit(value, label))
        return self._names[same][1]

    def _function(self, function: FunctionType) -> Any:
        home = function.__globals__.get("__name__")
        if is_project_file(function.__code__.co_filename):
            found = source_of(function)
            own = f"{home}.{found[0].qualname if found else function.__name__}"
            same = id(function.__code__), id(function.__globals__), function is self.subject
            name = self._once(function, BINDINGS if same[2] else own, self._code, same)
        else:
            name = self._known(function, f"{home}.{function.__code__.co_name}")
            if not function.__closure__:
                return name
        cells = [contents(each) for each in function.__closure__ or ()]
        # A wrapper may keep the address of what it wraps, which differs from run to run.
        addresses = {id(each) for each in cells if callable(each)}
        cells = ["address" if type(each) is int and each in addresses else each for each in cells]
        # `singledispatch` keeps a cache in its closure, and its overloads in an attribute.
        cells = [] if home == "functools" else cells
        attributes = {
            k: v for k, v in vars(function).items() if home != "functools" or k == "registry"
        }
        state = function.__defaults__, function.__kwdefaults__, cells, attributes
        read = self.origins and self.origins.of_code(function)
        return (name, self._token_from(read, state)) if any(state) else name

    def _code(self, function: FunctionType, name: str) -> None:
        found, code = source_of(function), function.__code__
        if not found:
            self.unpin(f"`{function.__name__}`, which has no source")
        self.visited += found
        for each in found:
            self.add(name, self.uses(each.form, function.__globals__, code.co_freevars))
            if fields := _fields_within(each):
                self.add(name, fields)
            for attribute in each.form.attributes & {"__subclasses__", "__globals__"}:
                self.unpin(f"`{attribute}`")
        if function is not self.subject:
            passed = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
            self.add(name, ([each.form.digest for each in found], passed))
        if len(found) > 1:
            self.add(name, self.token(instructions(code)))

    def _class_name(self, cls: type) -> str:
        if is_library_class(cls):
            return self._known(cls)
        return self._once(cls, f"{cls.__module__}.{cls.__qualname__}", self._class)

    def _class(self, cls: type, name: str) -> None:
        scope = getattr(sys.modules.get(cls.__module__), "__dict__", {})
        written = definitions(scope.get("__file__") or "")
        for each in written:
            if each.qualname == cls.__qualname__:
                self.add(name, (each.form.digest, self.uses(each.form, scope)))
        defined = {each.qualname for each in written}
        members = sorted({**vars(cls), **getattr(cls, "__members__", {})}.items())
        kept = {
            k: v for k, v in members if f"{cls.__qualname__}.{k}" in defined or is_authored(k, v)
        }
        read = self.origins and self.origins.of_code(cls)
        self.add(name, self._token_from(read, (type(cls), cls.__bases__, kept)))

    def _module(self, module: ModuleType, name: str) -> None:
        scope = vars(module)
        names = sorted(each for each in scope if not _PYTHONS_OWN.fullmatch(each))
        if "__path__" in scope:  # which of its modules it holds depends on who imported them
            self.unpin(f"the whole package `{module.__name__}`")
            names = [each for each in names if f"{module.__name__}.{each}" not in sys.modules]
        self.add(name, [(each, self.named((each,), scope)) for each in names])

    def uses(self, form: Form, scope: dict[str, Any], cells: Sequence[str] = ()) -> list[Any]:
        """What each global name and each import of a definition stands for."""
        tokens = [self.named(chain, scope) for chain in form.uses if chain[0] not in cells]
        for node in form.imports:
            for alias in node.names:
                module, path = bound_by_import(node, alias, scope)
                whole = (alias.name, f"{getattr(module, '__name__', '')}.{alias.name}")
                self.imported += filter(None, [module, sys.modules.get(whole[bool(path)])])
                local = alias.asname or alias.name.partition(".")[0]
                rests = [chain[1:] for chain in form.chains if chain[0] == local]
                tokens += [self.named(("it", *path, *rest), {"it": module}) for rest in rests]
        return tokens

    def named(self, chain: Sequence[str], scope: dict[str, Any]) -> Any:
        """The token of `a.b.c`, followed through modules. Data becomes a dependency by name."""
        first, *rest = chain
        holder = str(scope.get("__name__"))
        if first[:2] == "__" and first not in scope:  # mangled, inside a class
            first = next((each for each in scope if each.endswith(first)), first)
        value = scope.get(first, vars(builtins).get(first, _ABSENT))
        if value is _ABSENT and rest:
            for end in range(1, len(chain)):
                try_import(".".join(chain[:end]), {})
            value = sys.modules.get(first, _ABSENT)
        while rest and isinstance(value, ModuleType):
            holder, first = value.__name__, rest.pop(0)
            value = getattr(value, first, _ABSENT)
        name = f"{holder}.{first}"
        if isinstance(value, type) and rest[:1] in (["now"], ["utcnow"], ["today"]):
            self.unpin(f"`{value.__name__}.{rest[0]}`")
        if is_project_folder(sys.modules.get(holder)):
            return self.token(value)
        if holder in sys.modules and not is_project_module(sys.modules[holder]):
            is_patch = isinstance(value, FunctionType) and is_project_file(
                value.__code__.co_filename
            )
            is_hashed = is_patch or type(value) is float
            read = self.origins and self.origins.of((holder, first))
            return self._known(value, name), is_hashed and self._token_from(read, value)
        if first == "__file__":  # which differs from one checkout to the next
            return name
        if value is _ABSENT or name in self._globals:
            return value is _ABSENT or name
        if value is self.wrapped:
            return BINDINGS
        self.modules += filter(None, [sys.modules.get(holder)])
        token = self._token_from(self.origins and self.origins.of((holder, first)), value)
        if isinstance(token, str):
            return token
        self._globals.add(name)
        self.add(name, token)
        return name

    def annotation(self, annotation: Any) -> Any:
        """A type, with the project's classes in it."""
        if isinstance(annotation, enum.Enum):
            return self.token(annotation)
        if origin := getattr(annotation, "__origin__", None):
            inner = origin, *getattr(annotation, "__args__", ())
            return [self.annotation(each) for each in inner]
        if not isinstance(annotation, type):
            inner = getattr(annotation, "__args__", ())
            return [self.annotation(each) for each in inner] or _ADDRESS.sub("", repr(annotation))
        has_no_fields = is_library_class(annotation) or isinstance(annotation, enum.EnumMeta)
        if has_no_fields or annotation in self._annotated:
            return self.token(annotation)
        self._annotated.add(annotation)  # an argument is built from its fields, by their types
        fields = [each.annotation for each in (record_fields(annotation) or {}).values()]
        for cls in (each for each in annotation.__mro__ if not is_library_class(each)):
            declared = annotations_of(cls).values()
            fields += [resolve(each, namespace(cls)) for each in declared]
        return self.token(annotation), [self.annotation(each) for each in fields]
