"""Checks that a provider keeps its contract. Each raises `AssertionError` at the first breach."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from fractions import Fraction
from functools import partial
from itertools import islice, product
from random import Random
from typing import Any

from mathema import ir
from mathema.claims import Domain, Term
from mathema.contracts import Axiom, Disproof, Goal, Proof, Session
from mathema.ir import Declined, Lifted, Value, Vector
from mathema.libraries import Model
from mathema.plain_data import plain
from mathema.registry import registry
from mathema.results import Report
from mathema.routing import ProofSession, Shared
from mathema.search.agreement import Agreement
from mathema.semantics.graph_reader import Call
from mathema.semantics.lifting import LiftingContext, axioms_for, packages_of
from mathema.semantics.value_reader import Logged

from . import samples

EFFORTS = (1, 200)  # one that runs out at once, and one that is enough for a small goal
MAX_REFUSALS = 100  # of `spend`, which each of a prover's nested loops may ask once more
NUMBERS = (0.0, 1.0, -1.0, 0.5, -2.5, 3.0)
DRAWS, MAX_VALUES = 30, 50  # the second is of those that one method offers
CHAINS, MAX_CHAIN = 5, 5000  # a float can be halved about 2,000 times
Function = Callable[..., Any]
Inputs = Sequence[Sequence[Any]]  # the positional arguments of each call


def _require(condition: object, breach: str) -> None:
    if not condition:
        raise AssertionError(breach)


@contextmanager
def _surviving(what: str) -> Iterator[None]:
    try:
        yield
    except (AssertionError, Declined):
        raise
    except Exception as error:
        raise AssertionError(f"{type(error).__name__} on {what}: {error}") from error


class _StrictSession(ProofSession):
    """Stops a prover that goes on working once its effort is used up."""

    refusals = 0

    def spend(self, steps: float) -> bool:
        may_go_on = super().spend(steps)
        self.refusals += not may_go_on
        _require(self.refusals <= MAX_REFUSALS, "the prover went on after `spend` returned False")
        return may_go_on


def check_prover(
    prover: Callable[[Goal, Session], object], goals: Iterable[tuple[Goal, bool]] = ()
) -> None:
    """A prover proves no false goal, disproves no true one, and stops when its effort is spent.

    `goals` are more to try, each with whether it is true.
    """
    for (goal, is_true), effort in product([*samples.goals(), *goals], EFFORTS):
        shown = f"`{ir.show(goal.conclusion)}`"
        with _surviving(f"the goal {shown}"):
            outcome = prover(goal, _StrictSession(effort, Shared()))
        is_outcome = outcome is None or isinstance(outcome, Proof | Disproof)
        _require(is_outcome, f"the prover returned {outcome!r} for {shown}")
        _require(is_true or not isinstance(outcome, Proof), f"proved the false goal {shown}")
        _require(not (is_true and isinstance(outcome, Disproof)), f"disproved the true {shown}")


def check_lifter(
    lifter: Callable[..., Lifted], calls: Iterable[tuple[Function, Inputs]] = ()
) -> None:
    """A lifter agrees with real runs or declines, and does not decline everything.

    `calls` are more functions to try, each with inputs of floats, ints and lists of those.
    """
    pairs = list(product(NUMBERS, repeat=2))
    _compare(lifter, [*((each, pairs) for each in samples.FUNCTIONS), *calls])


def check_model(
    model: Callable[[Any, Sequence[Axiom]], Model | None],
    packages: Collection[str],
    function: Function,
    inputs: Inputs,
) -> None:
    """With a provider of models in force, `function` lifts to what it really does, or is declined.

    `packages` are the provider's triggers. `function` is Python that calls something it models.
    """
    modelled = []

    class Context(LiftingContext):
        def model_of(self, function: Any) -> Model | None:
            is_triggered = not packages_of(function).isdisjoint(packages)
            found = model(function, axioms_for(function)) if is_triggered else None
            if found:
                modelled.append(function)
            return found or super().model_of(function)

    def lift(function: Function, args: Sequence[Value], kwargs: Any, context: Any) -> Lifted:
        # The first lifter alone: a later one could hide a fault by doing without the model.
        _, lifter = next(registry().loaded("lifters"))
        lifted: Lifted = lifter(function, args, kwargs, Context({}))
        return lifted

    _compare(lift, [(function, inputs)])
    _require(modelled, "nothing was checked: the provider models nothing that the function calls")


def _compare(lifter: Callable[..., Lifted], calls: Iterable[tuple[Function, Inputs]]) -> None:
    """Hold each call's lift against its real run. At least one must say something."""
    lifts: dict[tuple[Function, str], Lifted | None] = {}
    agreed, reason = 0, "no lift gave a value"
    for function, inputs in calls:
        for arguments in inputs:
            shown = f"`{function.__name__}({', '.join(map(repr, arguments))})`"
            env: dict[str, Any] = {}
            symbols = [_symbol(each, env) for each in arguments]
            key = function, repr(_kinds(arguments))
            if key not in lifts:
                try:
                    with _surviving(shown):
                        lifts[key] = found = lifter(function, symbols, {}, LiftingContext({}))
                    _require(isinstance(found, Lifted), f"the lifter returned {found!r}")
                except Declined as declined:
                    lifts[key], reason = None, str(declined)
            if lifted := lifts[key]:
                agreed += _agrees(lifted, env, partial(function, *deepcopy(arguments)), shown)
    _require(agreed, f"nothing was checked: {reason}")


def _symbol(value: Any, env: dict[str, Any]) -> Value:
    """A variable for a number, or a vector of them for a list. Their values go into `env`."""
    if isinstance(value, list):
        return Vector.of([_symbol(each, env) for each in value])
    name = f"x{len(env)}"
    env[name] = value
    return ir.var(name, "int" if isinstance(value, int) else "real")


def _kinds(values: Sequence[Any]) -> list[Any]:
    return [_kinds(each) if isinstance(each, list) else type(each) for each in values]


def _agrees(lifted: Lifted, env: dict[str, Any], run: Callable[[], Any], shown: str) -> bool:
    """Whether a lift says anything of one run. Raises if what it says is wrong."""
    result, error = None, None
    try:
        result = plain(run())
    except Exception as raised:  # the lift must foresee whatever this is
        error = raised
    term = Term("call")
    agreement = Agreement(Call(term, [], ir.TRUE, lifted, {}))
    agrees = agreement.check(env, Logged(term, env, [], result, error))
    if error and not isinstance(error, OverflowError):
        happens = ir.float_evaluator([each.condition for each in lifted.failures])(env)
        agrees = any(each is True for each in happens) and agrees
    did = f"raises {error!r}" if error else f"returns {result!r}"
    _require(agrees is not False, f"{shown} {did}, and its lift does not")
    return bool(agrees)


def check_domain(domain: Domain, length: int = 3) -> None:
    """Every value that a domain offers is a member, and chains of `simpler` end.

    `length` is that of each named dimension.
    """
    sizes = {name: length for name in domain.region.shape if isinstance(name, str)}

    def members(method: str, values: Iterable[Any]) -> list[Any]:
        found = list(islice(values, MAX_VALUES))
        for value in found:
            _require(value in domain, f"`{method}` gave {value!r}, which is not in the domain")
        return found

    random = Random(0)
    with _surviving(f"the domain of `{domain.region.name}`"):
        members("members", domain.members() or ())
        drawn = members("draw", (domain.draw(random, sizes) for _ in range(DRAWS)))
        values = members("edges", domain.edges(sizes)) + drawn
        is_number = domain.region.kind in ("real", "int") and not domain.region.shape
        from_solvers = (
            [Fraction(1, 3), Fraction(10**400), Fraction(-(10**400))] if is_number else []
        )
        for value in values + from_solvers:
            members("nearest", domain.nearest(value))
        for start in values[:: max(1, len(values) // CHAINS)]:
            domain.build(start)
            value = start
            for _ in range(MAX_CHAIN):
                simpler = members("simpler", domain.simpler(value))
                if not simpler:
                    break
                value = simpler[0]
            else:
                raise AssertionError(f"the chain of `simpler` values from {start!r} does not end")


def check_reporter(
    render: Callable[[Report], str], parse: Callable[[str], object] | None = None
) -> None:
    """A reporter renders any report as text, shows errors, and keeps the user's text harmless.

    `parse` reads the format, as `json.loads` does, and raises if the output is not well formed.
    """
    for what, report in samples.reports():
        with _surviving(what):
            text = render(report)
            _require(isinstance(text, str), f"the reporter returned {text!r} for {what}")
            if parse:
                parse(text)
        _require(samples.ESCAPE not in text, f"a terminal's escape code got through in {what}")
        is_markup = text.lstrip().startswith("<")
        _require(not (is_markup and samples.MARKUP in text), f"markup got through in {what}")
        _require(not report.errors or text != render(Report()), f"{what} is not shown")
