"""A claim set against one function: its variables and their domains, and its resolved terms."""

from __future__ import annotations

import importlib.util
import inspect
import math
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from pkgutil import resolve_name
from typing import Any, get_origin

from ..claims import DOMAIN_KINDS, Binding, Coding, Domain, Point, Term
from ..errors import ClaimError, did_you_mean
from ..ir import Node, nearest_float
from ..origins import is_project_file
from ..plain_data import CodedPoint, deeply, portable
from ..registry import registry
from ..signatures import annotations_of
from ..sources.claim import Claim, parse
from . import parameters as signatures
from .allowance import Allowances
from .annotations import is_array, library_of, type_name
from .lifting import axioms_for
from .resolver import Callee, dotted
from .state import POINT
from .variables import Variables

MAX_TERMS = 20_000  # after each `let` is written out
_ARITHMETIC = ("add", "sub", "mul", "div", "floordiv", "mod", "pow", "neg", "abs", "factorial")
_NOT_RELATIONS = {*_ARITHMETIC, "number", "string", "constant", "tuple", "list", "series", "each"}
_NOT_RELATIONS |= {"derivative", "integral", "limit", "roundoff", *DOMAIN_KINDS}

_OPEN_KINDS = {"name", "invoke", "record", "result", "derivative", "integral", "limit", "roundoff"}
_EXTRAS = ("numpy", "pandas", "polars")
_SMALL = 1e-9  # the constant `ε`, unless the claim has a tolerance


class Problem(Variables):
    """Raises `ClaimError` on a mistake. A variable that no plugin can run is in `unserved`."""

    def __init__(self, function: Any, claim: Claim) -> None:
        super().__init__(function, claim.statement)
        self.claim = claim
        self.callees = {name: _callee(name, each) for name, each in claim.funcs.items()}
        self.callees |= {self.name: self.subject, "f": self.subject}
        self.names["ε"] = Term("number", value=repr(claim.tolerance or _SMALL))
        self.lemmas: list[Term] = []
        self.assumed_defined: list[Callee] = []  # an input at which one of these fails is outside
        self.assumed_ending: list[Callee] = []  # and so is one at which one of these never returns
        self.limit: float | None = None
        self.allowances = Allowances(claim.tolerance)
        self._read()
        supply = self.inputs.supply(list(self.terms()), self.limit)
        self.domains: dict[str, Domain] = supply.domains
        self.notes: list[str] = supply.notes
        self.is_exact: bool = supply.is_exact  # whether it is about Decimals or Fractions
        self.indices: list[str] = supply.indices  # the variables that label series and frames
        self.codings: dict[str, Coding] = {n: r.coding for n, r in self.regions.items() if r.coding}

    @property
    def only_where_defined(self) -> bool:
        """Whether the claim assumes `is_defined` or `terminates`."""
        return bool(self.assumed_defined or self.assumed_ending)

    @property
    def may_be_empty(self) -> list[str]:
        """The lengths that can be 0."""
        return [
            n for n, (vector, _) in self.dimensions.items() if self.regions[vector].may_be_empty
        ]

    @cached_property
    def has_complex(self) -> bool:
        """Whether the claim is about complex numbers, so that a result may be one."""
        return (
            annotations_of(self.function).get("return") in (complex, "complex")
            or any(r.kind == "complex" or r.annotation is complex for r in self.regions.values())
            or any(t.kind == "number" and t.value.endswith("j") for t in self.terms())
        )

    @cached_property
    def has_none(self) -> bool:
        """Whether the claim is about `None`, so that a result may be that."""
        is_written = any(each.kind == "object" and each.value is None for each in self.terms())
        return is_written or any(None in region.members for region in self.regions.values())

    def why_unserved(self) -> tuple[str, str] | None:
        """A reason's code and a sentence, if some input cannot be made."""
        for region in self.unserved:
            library = library_of(region.annotation)
            is_container = is_array(get_origin(region.annotation) or region.annotation)
            lacks_plugin = library in _EXTRAS and not registry().providers("containers", [library])
            if (region.kind == "language" and "language" not in registry().plugins) or (
                is_container and lacks_plugin
            ):
                extra = "language" if region.kind == "language" else library
                cause = f"no installed plugin can draw `{region.name}`"
                return "needs-extra", f"{cause}; it needs the `{extra}` extra"
            kind = type_name(region.annotation)
            return "unsupported-type", (
                f"`{region.name}` is annotated `{kind}`, and mathema cannot make such values; "
                f"pass it the result of a helper that does, as in `let g = helper, f(g(x))`"
            )
        return None

    def _read(self) -> None:
        statement = self.statement
        declared = [*statement.domains, *(b for b in statement.lets if b.term.kind in DOMAIN_KINDS)]
        self._mentioned = {dotted(term) for term in self._written_terms()}
        self._ranging = {binding.name.partition(".")[0] for binding in declared}
        seen: set[str] = set()
        for binding in (*statement.domains, *statement.lets):
            if binding.name in seen:
                raise self.error(f"`{binding.name}` is given twice", binding)
            seen.add(binding.name)
        declared = self.inputs.spelt_out(declared)
        self.names |= {binding.name: Term("name", value=binding.name) for binding in declared}
        for binding in statement.lets:
            if binding.term.kind not in DOMAIN_KINDS:
                self._let(binding)
        lengths = {
            size.value
            for binding in declared
            for term in binding.term.walk()
            if term.kind == "array"
            for size in term.args[1:]
            if size.kind == "name"
        }
        self.names = {name: Term("name", value=name) for name in lengths} | self.names
        for binding in declared:
            if binding.name in lengths:
                length = Term("name", value=binding.name)
                self.premises.append(Term("in", (length, self.resolve(binding.term))))
            else:
                self.inputs.declare(binding)
        for premise in statement.premises:
            self._premise(premise)
        self.policy = statement.relation if statement.relation.kind == "policy" else None
        call = Term("call", value="f", at=statement.relation.at)
        self.relation = self._relation(call if self.policy else statement.relation)
        self._validate()

    def _relation(self, written: Term) -> Term:
        if written.kind == "always":
            cause = f"`always` is about the objects of a class, and `{self.name}` is a function"
            raise self.error(f"{cause}; leave the word out, or write `after f(...)`", written)
        if written.kind != "after":
            return self.resolve(written)
        call = self.resolve(written.args[0])
        if call.kind != "invoke":
            raise self.error("`after` takes a call of the code, as in `after f(x)`", call)
        call.value.returns_values = False
        if "result" not in self.parameters:
            self.names.setdefault("result", Term("result"))
        return Term("after", (call, self.resolve(written.args[1])), at=written.at)

    def _written_terms(self) -> Iterator[Term]:
        lets = (binding.term for binding in self.statement.lets)
        for root in (self.statement.relation, *self.statement.premises, *lets):
            yield from root.walk()

    def terms(self) -> Iterator[Term]:
        """Every resolved term of the premises and the relation."""
        for root in (*self.premises, self.relation):
            yield from root.walk()

    def kinds(self) -> set[str]:
        """The kinds of term that the claim uses."""
        return {term.kind for term in self.terms()}

    def environment(self, point: Point) -> dict[str, Any]:
        """What a claim reads at a point: its values, and the lengths of its vectors."""
        env = {**point, **self.sizes(point)}
        for name, coding in self.codings.items():
            env[name], env[POINT] = deeply(coding.read, point[name]), point
        return env

    def presentable(self, point: Point) -> Point:
        """The same point, which is shown and stored as the values that it stands for."""
        if not self.codings:
            return point
        coded = CodedPoint(point)
        coded.stored = lambda: {
            name: deeply(self.codings[name].stored, value) if name in self.codings else value
            for name, value in point.items()
        }
        return coded

    def restored(self, stored: Point) -> Point:
        """The part of a stored witness that is about these variables, as a point."""
        point = {n: self.regions[n].members[0] for n in self.indices if self.regions[n].members}
        for name in filter(stored.__contains__, self.domains):
            restore = partial(_as_member, self.regions[name].members)
            coding = self.codings.get(name)
            point[name] = deeply(coding.code_of, stored[name]) if coding else restore(stored[name])
        return point

    def sizes(self, point: Point) -> dict[str, int]:
        """The length of each named dimension."""
        env = {}
        for name, (vector, axis) in self.dimensions.items():
            value = point[vector]
            for _ in range(axis):
                value = value[0] if value else []
            env[name] = len(value)
        return env

    def passed_anyway(self, name: str) -> bool:
        has_value = name in self.written and name not in self._mentioned
        return name in self._ranging or has_value

    def is_function(self, name: str) -> bool:
        is_given = name in self.written or name in self.claim.funcs
        return is_given and name in self.callees and name not in self.names

    def _let(self, binding: Binding) -> None:
        path = dotted(binding.term)
        if binding.name == "|inf|":
            value = self.constant(binding.term)
            if not (isinstance(value, Node) and value.type in ("int", "real")):
                raise self.error("`|inf|` must be a positive number", binding)
            self.limit = nearest_float(self.run_constant(self.resolve(binding.term)))
            if not 0 < self.limit < math.inf:
                raise self.error("`|inf|` must be a positive, finite number", binding)
        elif path in self.callees or binding.name in self.claim.funcs:
            self.callees.setdefault(binding.name, self.callees.get(path, self.subject))
        elif path and (self._is_called(binding.name) or self._is_passed_function(path)):
            self.callees[binding.name] = _callee(binding.name, self._function(path, binding))
        else:
            self.names[binding.name] = value = self.resolve(binding.term)
            self._limit_size(value)

    def _is_passed_function(self, path: str) -> bool:
        """Whether a `let` names something that can only be a function, though it is not called."""
        head, *rest = path.split(".")
        if head in self.names or head in self.parameters or head in self.written:
            return False
        found = signatures.namespace(self.function).get(head)
        if rest:
            return inspect.ismodule(found) or (found is None and _may_import(head))
        return callable(found)

    def _is_called(self, name: str) -> bool:
        return any(
            (term.kind == "call" and term.value == name)
            or (term.kind == "prime" and term.value[0] == name)
            or (term.kind == "equivalent" and name in (arg.value for arg in term.args))
            for term in self._written_terms()
        )

    def _function(self, path: str, binding: Binding) -> Any:
        """A callable of the project or of the function's package, or one that has an axiom."""
        names = signatures.namespace(self.function)
        head, *rest = path.split(".")
        package = str(getattr(self.function, "__module__", "")).partition(".")[0]
        found = names.get(head)
        for name in rest:
            found = getattr(found, name, None)
        # A module may have a function of its own name, as `calendar` does.
        if found is None and rest and (head == package or _may_import(head)):
            with suppress(ImportError, AttributeError, ValueError):
                found = resolve_name(path)
        if not callable(found):
            known = [name for name, each in names.items() if inspect.isfunction(each)]
            raise self.error(f"no function `{path}`{did_you_mean(path, known)}", binding.term)
        home = str(getattr(found, "__module__", ""))
        code = getattr(inspect.unwrap(found), "__code__", None)
        # A class or a callable object has no code of its own, so its module speaks for it.
        file = code.co_filename if code else str(getattr(sys.modules.get(home), "__file__", ""))
        is_own = home.partition(".")[0] == package or is_project_file(file)
        if not ((is_own and (code or file.endswith(".py"))) or axioms_for(found)):
            cause = f"`{path}` is neither the project's nor in the compendium; bind it from Python"
            raise self.error(f"{cause} with `funcs=`", binding.term)
        return found

    def _premise(self, premise: Term) -> None:
        is_variable = premise.value in self.names or premise.value in self.parameters
        assumed = {"is_defined": self.assumed_defined}
        if "terminates" not in signatures.namespace(self.function):  # the word is not reserved
            assumed["terminates"] = self.assumed_ending
        if premise.kind == "name" and not is_variable:
            self.lemmas.append(premise)
        elif premise.kind == "call" and premise.value in assumed:
            named = [self.callees.get(arg.value) for arg in premise.args] or [self.subject]
            if None in named:
                cause = f"`{premise.value}` takes a function, as in `{premise.value}(f)`"
                raise self.error(cause, premise)
            assumed[premise.value] += filter(None, named)
        else:
            self.premises.append(self.resolve(premise))

    def _limit_size(self, root: Term) -> None:
        pending, count = [(root, 0)], 0
        while pending:
            term, depth = pending.pop()
            pending += [(arg, depth + 1) for arg in term.args]
            count += 1
            if count > MAX_TERMS or depth > 150:
                raise self.error(
                    f"written out, this exceeds {MAX_TERMS:,} terms or 150 levels", root
                )

    def _validate(self) -> None:
        for root in (*self.premises, self.relation):
            self._limit_size(root)
            self._check_constants(root)
            if (root.args[1] if root.kind == "after" else root).kind in _NOT_RELATIONS:
                raise self.error("this is a value, not a relation; compare it with something", root)
        for term in self.terms():
            domains = [arg for arg in term.args if arg.kind in DOMAIN_KINDS]
            if domains and term.kind not in ("in", "not in", *DOMAIN_KINDS):
                raise self.error("a domain can only follow `in`", domains[0])
            if term.kind == "mapping":
                raise self.error("`dict[...]` can only be a variable's domain", term)
            if term.kind == "step" and not _is_plain_step(term.args[1]):
                raise self.error("here a step is a plain number above 0, such as 0.01", term)
            if term.kind == "within":
                self._check_amount(term.args[1])
        if not any(t.kind == "invoke" and t.value is self.subject for t in self.terms()):
            raise self.error("the claim never calls `f`, so it would check nothing", self.relation)

    def _check_amount(self, amount: Term) -> None:
        is_closed = not any(each.kind in _OPEN_KINDS for each in amount.walk())
        size = self.run_constant(amount) if is_closed else math.nan
        if type(size) not in (int, float) or not 0 <= size < math.inf:
            raise self.error("`within` takes a number from 0 up, such as 1e-9", amount)

    def _check_constants(self, term: Term) -> None:
        if term.kind in (*_ARITHMETIC, "call") and not _OPEN_KINDS & {t.kind for t in term.walk()}:
            self.run_constant(term)
        else:
            for arg in term.args:
                self._check_constants(arg)


def _is_plain_step(step: Term) -> bool:
    return step.kind == "number" and not step.value.endswith("j") and float(step.value) > 0


def _as_member(members: tuple[Any, ...], value: Any) -> Any:
    """A set's member may have been stored as text."""
    for member in members:
        if ascii(portable(member)) == ascii(value):
            return member
    is_vector = bool(members) and type(value) is list
    return [_as_member(members, each) for each in value] if is_vector else value


def _callee(name: str, function: Any) -> Callee:
    return Callee(name, function, signatures.parameters(function))


def _may_import(package: str) -> bool:
    if any(package in provider.triggers for provider in registry().providers("axioms")):
        return True
    spec = None if package in sys.stdlib_module_names else importlib.util.find_spec(package)
    places = (
        [spec.origin] if spec and spec.origin else spec.submodule_search_locations if spec else []
    )
    return bool(places) and all(map(is_project_file, places or []))


def any_call(function: Any, domain: str = "") -> Problem:
    """A problem that calls the function once, over a domain such as `x in [0, 1]`."""
    clause = domain if domain.split()[:1] in ([], ["for"], ["let"], ["∀"]) else f"for {domain}"
    return Problem(function, Claim(f"{clause}{', ' * bool(clause)}f() == 0"))


def clauses_of(claim: Claim) -> str:
    """A claim's text up to its relation."""
    statement = claim.statement
    pieces = statement.text.split(", ")
    counts = len(statement.lets), len(statement.domains), len(statement.premises)
    for end in range(1, len(pieces)):
        clauses = ", ".join(pieces[:end])
        with suppress(ClaimError):
            part = parse(f"{clauses}, f() == 0")
            if (len(part.lets), len(part.domains), len(part.premises)) == counts:
                return clauses
    return ""
