"""What lifters, provers and samplers are handed, and what they give back."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from inspect import Parameter
from pathlib import Path
from random import Random
from typing import Any, Protocol

from .claims import Domain, Point
from .ir import Box, Environment, Failure, Lifted, Node, Require, Span, Value, conjuncts
from .results import Change, Finding, Record, Result


@dataclass(frozen=True)
class Axiom:
    """What a library callable computes, or else a `fact` about it, in the claim grammar."""

    callable: str  # dotted; resolved to the object and matched by identity
    signature: str  # as in Python, with constant defaults: "x, base=None, /"
    definition: str = ""  # a term over the parameters
    when: str = ""  # a relation that picks this row; it must not depend on symbolic values
    defined: str = ""  # a relation that must hold, beyond what the definition needs
    raises: str = "ValueError"  # what the library does where it is not defined; or "NotReal"
    integers: tuple[str, ...] = ()  # parameters that must be ints
    same_floats: bool = False  # the definition, run in floats, is bit for bit the library's result
    versions: str = ""  # a specifier such as ">=1.24,<3", on Python itself for its own library
    pack: str = ""
    # The rest is for array libraries, whose plugins apply the row.
    form: str = ""  # it is about "each" element, a vector "along" an axis, or the "whole" arrays
    ranks: tuple[int, ...] = ()  # how many axes the first arguments of a "whole" row have
    shape: tuple[str, ...] = ()  # the result's lengths; the definition is then of element `i, j`
    present: str = ""  # a relation; elsewhere the result is a missing value
    missing: str = ""  # missing values "spread", are "skipped" or compare "false" or "true"
    call: str = ""  # Python that reaches the row, for its test, if calling `callable` does not
    fact: str = ""  # a claim about `f`, which is pure and returns a number throughout its domain
    returns: str = "real"  # or "int": the type of that number


class Lifting(Protocol):
    """What a lifter may ask of the core."""

    box: Box

    def describe_call(
        self,
        function: Callable[..., Any],
        args: Sequence[Value],
        kwargs: Mapping[str, Value],
        require: Require,
    ) -> Value:
        """A library call's value by its axiom, or `NotImplemented` if no pack has the callable.

        Raises `Declined` if one has, but no row fits these arguments.
        """

    def run(
        self, function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> Any:
        """Call a function with limits on side effects and steps. Raises `Declined` if stopped."""

    def model_of(self, function: Any) -> Callable[..., Value] | None:
        """A library plugin's stand-in for a callable: see `mathema.libraries`."""


@dataclass(frozen=True)
class Goal:
    """Show `conclusion` at every point of `box` where the `assumptions` hold, over the reals.

    Int variables take whole values. A goal is well guarded: an operation that is reached, reading
    the assumptions in order and `and`, `or` and `ite` lazily, is defined. So the value of an
    undefined operation never matters, but one in a branch that is not taken says nothing about its
    operands. Subgoals must be well guarded too. Calculus binders are the exception: to prove a
    goal is also to show that each derivative, integral and limit in it exists.
    """

    conclusion: Node
    box: Box = field(default_factory=dict)
    assumptions: tuple[Node, ...] = ()

    def showing(self, conclusion: Node) -> Goal:
        """Another conclusion from the same assumptions."""
        return replace(self, conclusion=conclusion)

    def assuming(self, *conditions: Node) -> Goal:
        """The same conclusion from more assumptions."""
        more = [part for condition in conditions for part in conjuncts(condition)]
        return replace(self, assumptions=tuple(dict.fromkeys([*self.assumptions, *more])))

    @property
    def nodes(self) -> tuple[Node, ...]:
        """The assumptions, then the conclusion."""
        return (*self.assumptions, self.conclusion)


ALLOWANCE = "allowance"
# Among a lift's `computed`, library(SIZE_LIMIT, n, [most]) says that the run fails if |n| > most.
SIZE_LIMIT = "size limit"


@dataclass(frozen=True)
class FloatGoal:
    """Show that a float64 run is finite, meets no failure and makes `conclusion` true.

    That is, at every float in `box` where the `premises` hold in floats. Literals are rounded to
    the nearest float and each real operation rounds its result; a `float` node stands wherever
    converting an int may round. `library(ALLOWANCE, comparison, [absolute, relative])` is true if
    the comparison misses by at most `absolute`, or by `relative` times its larger side.
    """

    conclusion: Node
    box: Box = field(default_factory=dict)  # closed, with floats or ints for ends
    premises: tuple[Node, ...] = ()
    failures: tuple[Failure, ...] = ()
    computed: tuple[tuple[Node, Node], ...] = ()  # (when, what): run even if the value is unused
    proven: Box | None = None  # where the claim is proven over the reals, with no allowance
    spans: Mapping[Node, Span] = field(default_factory=dict)

    @property
    def nodes(self) -> tuple[Node, ...]:
        """Every root."""
        run = (node for pair in self.computed for node in pair)
        return (*self.premises, *(each.condition for each in self.failures), self.conclusion, *run)


@dataclass(frozen=True)
class Proof:
    """A finished argument. `method` is a word or two; `sketch` is a sentence for a person."""

    method: str
    sketch: str
    steps: tuple[Proof, ...] = ()  # the proofs of the subgoals that it rests on


@dataclass(frozen=True)
class Disproof:
    """The goal is certainly false at this point, or at an irrational one that it approximates."""

    point: Environment


class Session(Protocol):
    """A prover's link to the core and, through it, to every other prover."""

    memo: dict[Any, Any]  # where a prover may keep its work between the goals of one claim

    @property
    def effort(self) -> int:
        """The steps left for this call. A step is about a millisecond of work, but is counted."""

    def spend(self, steps: float) -> bool:
        """Count work done; False once the effort is used up, and the prover should return None."""

    def prove(
        self, goal: Goal, effort: int | None = None, skip: Collection[str] = ()
    ) -> Proof | Disproof | None:
        """Hand a subgoal to the provers not named in `skip`, at this call's expense."""

    def suggest(self, point: Environment) -> None:
        """Offer a lead, such as a model or the worst box. The core runs the real function on it."""


@dataclass(frozen=True)
class Model:
    """A claim and its function as graphs, with the variables in `fixed` held at one value each."""

    fixed: Point
    box: Box
    premises: tuple[Node, ...]
    failures: tuple[Failure, ...]
    conclusion: Node


class Search(Protocol):
    """A sampler's link to the core, which alone runs the function."""

    domains: Mapping[str, Domain]
    models: Sequence[Model]  # empty if the code could not be lifted
    random: Random
    draws: int  # about how many points this sampler should attempt
    proven: bool  # whether the mathematics is proven, so that only rounding is left to find
    settled: bool  # whether every line is proven, so that runs only guard against a fault
    constants: Sequence[Any]  # the numbers and strings written in the claim and the function

    def attempt(self, point: Point) -> float | None:
        """Run the claim on a point: its margin, which is lower the nearer it is to failing.

        None if the point is outside the domain or the premises. When the search should end, this
        raises an exception that the sampler must let pass.
        """

    def rehearse(self, point: Point) -> None:
        """Run an attempted point again with stand-ins for its values. It counts for nothing."""

    def shortfall(self, point: Point) -> float:
        """How far a point is from meeting the premises; 0 if it meets them."""

    def environment(self, point: Point) -> Environment:
        """A point as values for the variables of the models."""

    def attempt_near(self, model: Model, environment: Environment) -> None:
        """Attempt the floats around values for a model's variables; missing ones are filled in."""

    def solve(self, model: Model, condition: Node) -> Environment | None:
        """Ask the provers for values that meet the premises and `condition`, over the reals."""


@dataclass(frozen=True, eq=False)
class Outcome:
    """One real call, made by the core."""

    point: Point
    result: Any = None  # as plain data
    error: BaseException | None = None
    deliberate: bool = False  # the error came from a `raise` or an `assert`, not from an operation
    place: Span | None = None  # the last line of the function's own package that the error left
    stopped: bool = False  # the core ended the call, so it has neither a result nor an error
    effects: tuple[str, ...] = ()  # what it did, or tried to do, to the outside world
    arguments: Mapping[str, Any] = field(default_factory=dict)  # as the call left them

    @property
    def returned(self) -> bool:
        """Whether the call came back with a result."""
        return self.error is None and not self.stopped


@dataclass(frozen=True, eq=False)
class Formula:
    """All that a call does, with the variables in `model.fixed` held at one value each."""

    model: Model
    lifted: Lifted


@dataclass(frozen=True)
class Fault:
    """What is wrong with a run, in words, and where."""

    text: str
    note: str = ""


# A fault; otherwise whether the run counts as evidence that there is none.
Judge = Callable[[Outcome], Fault | bool]


class Scope(Protocol):
    """One way to call a function, over some domains."""

    domains: Mapping[str, Domain]

    @property
    def formulas(self) -> Sequence[Formula]:
        """One for each case. Empty unless all of the code was lifted and every run has agreed."""

    @property
    def obstacle(self) -> str:
        """Why there are no formulas."""

    def admits(self, point: Point) -> bool:
        """Whether a point lies in the domains and meets the premises."""

    def meets_premises(self, point: Point) -> bool:
        """The same for the premises alone, among which are some constraints of annotations."""

    @property
    def constrained(self) -> Collection[str]:
        """The variables that the premises mention."""

    def run(self, point: Point, again: bool = False) -> Outcome:
        """Call the function. The first outcome at a point is remembered, unless asked `again`."""

    def arguments(self, point: Point) -> Mapping[str, Any]:
        """New objects like those that a call at this point is handed, by parameter."""

    def describe(self, outcome: Outcome) -> str:
        """The call as it could be typed, and what it did."""

    def environment(self, point: Point) -> Environment:
        """A point as values for the variables of the formulas."""

    def rules_out(self, formula: Formula, condition: Node) -> bool:
        """Whether the provers show that a well guarded condition never holds."""

    def never(
        self,
        name: str,
        statement: str,
        judge: Judge,
        points: Sequence[Point],
        conditions: Sequence[tuple[Formula, Node]] | None = None,
        doubts: Sequence[tuple[Formula, Node]] = (),
    ) -> Result:
        """The verdict on "no run has this fault", from runs on these points.

        With `conditions`, the caller vouches that over the reals the fault needs one of them. If
        the provers rule them all out, and the guards pass, the mathematics is proven.
        Under `doubts` the fault is merely possible: a proof must rule them out too, but if one can
        be met, only the run there counts.
        """


class Subject(Protocol):
    """What a built-in claim may ask of the core, which alone runs the function and gives verdicts.

    When a person stated the claim, its own clauses apply to every scope and every check.
    """

    function: Any  # to inspect, never to call
    parameters: Mapping[str, Parameter]  # with their annotations resolved
    asked: Mapping[str, Sequence[str]]  # each stated name with its parameters; empty if none is
    declared: Collection[str]  # the names that the stated claim gives a domain or a value
    random: Random

    def scope(self, clauses: Sequence[str], call: str) -> Scope:
        """A call such as `f(x, n)` under clauses such as `for n in Z`. Raises `ClaimError`."""

    def check(self, name: str, text: str, points: Sequence[Point] | None = None) -> Result:
        """The verdict on an ordinary claim.

        With `points` it is a glance at the mathematics alone: those are run first, and only a claim
        that survives them gets a short search and a short attempt at a proof.
        """

    def unknown(self, name: str, reason: str, note: str) -> Result:
        """The result of a claim that could not be examined."""


class Gate(Protocol):
    """Something besides functions that `verify` keeps true. A module will do."""

    def verify(self, root: Path, everything: bool) -> Sequence[Record | Finding]:
        """How it stands now; `everything` forbids reuse. Raises `MathemaError` if it cannot run."""

    def review(self, root: Path, ref: str) -> Sequence[Change]:
        """What differs in its stored results since a git revision. It computes nothing."""


class Executor(Protocol):
    """Other machines. A job is a callable that pickles, and needs mathema installed there."""

    width: int  # how many jobs to keep under way

    def run(self, job: Callable[[], Any]) -> Any:
        """A job's result, or its `MathemaError` raised. Many threads call this at once."""

    def run_everywhere(self, job: Callable[[], None]) -> None:
        """Tidy up on each machine that can still be reached."""
