"""Read the wrappers of icontract and deal, and say in plain Python what each does."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import CodeType, FunctionType, SimpleNamespace
from typing import Any, NoReturn

from mathema.ir import Declined
from mathema.signatures import nested_code, signature

Named = dict[str, Any]
Test = Callable[[Sequence[Any], Named, Named], Any]  # of `args`, `kwargs` and every value by name
_DEAL = "__deal_contract"


@dataclass(frozen=True)
class Condition:
    """One precondition or postcondition."""

    written: Any  # the user's function
    test: Test | None  # None if it is of a kind that is not understood
    error: Any


@dataclass(frozen=True)
class Contract:
    """What one wrapper checks of the function inside it."""

    function: Any
    demands: tuple[tuple[Condition, ...], ...]  # a call must meet all of some one group
    promises: tuple[Condition, ...]
    snapshots: tuple[tuple[str, Test], ...] = ()
    judges_errors: bool = False  # it may replace an exception with one of its own
    is_followed: bool = True  # the wrapper does no more and no less than this says


def contract_of(wrapper: Any) -> Contract | None:
    """The contract, if this very function is one library's checker."""
    if type(wrapper) is not FunctionType:
        return None
    # `functools.wraps` copies the libraries' attributes to other wrappers, but not the globals.
    home = wrapper.__globals__.get("__name__")
    if home == "icontract._checkers" and "kwdefaults" in wrapper.__code__.co_freevars:
        return _of_icontract(wrapper)
    if str(home).startswith("deal.") and getattr(vars(wrapper).get(_DEAL), "wrapped", 0) is wrapper:
        return _of_deal(vars(wrapper)[_DEAL])
    return None


def contracts_of(function: Any) -> Iterator[Contract]:
    """Those of each wrapper round a function."""
    layers: list[Any] = []
    inspect.unwrap(function, stop=lambda each: bool(layers.append(each)))  # type: ignore[func-returns-value]
    return filter(None, map(contract_of, layers))


def _by_name(written: Any, names: tuple[str, ...]) -> Test:
    return lambda args, kwargs, named: written(**{n: named[n] for n in names if n in named})


def _of_icontract(wrapper: Any) -> Contract:
    violation = sys.modules["icontract"].ViolationError

    def condition(each: Any) -> Condition:
        names = tuple(each.condition_args)
        is_plain = not {"_ARGS", "_KWARGS"} & {*names}
        test = _by_name(each.condition, names) if is_plain else None
        return Condition(each.condition, test, each.error or violation)

    demands = tuple(tuple(map(condition, group)) for group in wrapper.__preconditions__)
    promises = tuple(map(condition, wrapper.__postconditions__))
    taken = wrapper.__postcondition_snapshots__ if promises else ()
    snapshots = tuple((each.name, _by_name(each.capture, tuple(each.args))) for each in taken)
    # While a function is being checked, further calls of it are not.
    code = [wrapper.__wrapped__, *(c.written for group in (*demands, promises) for c in group)]
    recurs = any(wrapper.__name__ in names for names, _ in _reached(code))
    return Contract(wrapper.__wrapped__, demands, promises, snapshots, is_followed=not recurs)


def _of_deal(contracts: Any) -> Contract:
    def conditions(validators: Sequence[Any], test: Callable[[Any], Test]) -> Iterator[Condition]:
        for each in validators:
            written = each.raw_validator
            is_plain = type(written) is FunctionType
            is_short = is_plain and [*signature(written).parameters] == ["_"]
            is_known = is_plain and not (is_short and test is _of_result)
            own = _or_message((_of_namespace if is_short else test)(written)) if is_known else None
            yield Condition(written, own, each.exception_type)

    demands = tuple(conditions(contracts.pres, _of_call))
    promises = (*conditions(contracts.posts, _of_result), *conditions(contracts.ensures, _of_both))
    # While a condition is being checked, no other is.
    in_conditions = _reached([each.written for each in (*demands, *promises)])
    nests = any(_DEAL in vars(each) for _, each in in_conditions)
    is_muted = contracts.patcher and any("print" in n for n, _ in _reached([contracts.func]))
    is_on = sys.modules["deal._state"].state.debug
    return Contract(
        contracts.func,
        (demands,),
        promises,
        judges_errors=bool(contracts.raises or contracts.reasons),
        is_followed=is_on and not (nests or is_muted),
    )


def _of_call(written: Any) -> Test:
    return lambda args, kwargs, named: written(*args, **kwargs)


def _of_result(written: Any) -> Test:
    return lambda args, kwargs, named: written(named["result"])


def _of_both(written: Any) -> Test:
    return lambda args, kwargs, named: written(*args, **kwargs, result=named["result"])


def _of_namespace(written: Any) -> Test:
    return lambda args, kwargs, named: written(SimpleNamespace(**named))


def _or_message(test: Test) -> Test:
    """deal takes any text for the message of a failure."""

    def passes(args: Sequence[Any], kwargs: Named, named: Named) -> Any:
        answer = test(args, kwargs, named)
        return not isinstance(answer, str) and answer

    return passes


def _reached(functions: Sequence[Any]) -> Iterator[tuple[set[str], FunctionType]]:
    """These functions and those that they may call, each with the names in its code."""
    pending, seen = list(functions), set()
    while pending:
        each = pending.pop()
        if type(each) is not FunctionType or each in seen:
            continue
        seen.add(each)
        inner = inspect.unwrap(each)
        names = set(_names(inner.__code__)) if type(inner) is FunctionType else set()
        yield names, each
        scope = getattr(inner, "__globals__", {})
        holders = [scope.get(each.__qualname__.partition(".")[0]), *map(scope.get, names)]
        members = (vars(h) for h in holders if inspect.isclass(h) or inspect.ismodule(h))
        pending += [found.get(name) for found in (scope, *members) for name in names]


def _names(code: CodeType) -> Iterator[str]:
    return (name for each in nested_code(code) for name in (*each.co_names, *each.co_freevars))


def binder(function: Any) -> Callable[[Sequence[Any], Named], Named]:
    """What gives each value of a call by its name."""
    declared = signature(function).parameters
    order = tuple(declared)
    defaults = tuple((n, p.default) for n, p in declared.items() if p.default is not p.empty)
    return lambda args, kwargs: {**dict(defaults), **dict(zip(order, args)), **kwargs}  # noqa: B905


def _unmet(
    tests: Sequence[tuple[Test, Any]], args: Sequence[Any], kwargs: Named, named: Named
) -> Any:
    """The error of the first condition that is not met."""
    for test, error in tests:
        if not test(args, kwargs, named):
            return error
    return None


def _tests(conditions: Sequence[Condition]) -> tuple[tuple[Test, Any], ...]:
    return tuple((each.test, each.error) for each in conditions if each.test)


def accepts(contract: Contract, arguments: Mapping[str, Any]) -> bool:
    """Whether a call meets the preconditions. This runs the user's code."""
    bound = signature(contract.function).bind_partial()
    bound.arguments.update(arguments)
    named = binder(contract.function)(bound.args, bound.kwargs)
    unmet = (_unmet(_tests(group), bound.args, bound.kwargs, named) for group in contract.demands)
    return not contract.demands or None in unmet


def _equivalent(contract: Contract) -> Callable[..., Any]:
    """A function that does what the wrapper does, in Python that the lifter follows."""
    function, bind, snapshots = contract.function, binder(contract.function), contract.snapshots
    groups, promises = tuple(map(_tests, contract.demands)), _tests(contract.promises)

    def with_errors_judged(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except Exception:
            return _not_followed()

    inner = with_errors_judged if contract.judges_errors else function

    def checked(*args: Any, **kwargs: Any) -> Any:
        named, refusal = bind(args, kwargs), None
        for group in groups:
            refusal = _unmet(group, args, kwargs, named)
            if refusal is None:
                break
        if refusal is not None:
            raise refusal
        old = SimpleNamespace(**{name: take(args, kwargs, named) for name, take in snapshots})
        result = inner(*args, **kwargs)
        broken_promise = _unmet(promises, args, kwargs, {**named, "OLD": old, "result": result})
        if broken_promise is not None:
            raise broken_promise
        return result

    return checked


BROKEN_PROMISE = "raise broken_promise"  # the text of the place where a postcondition fails


@dataclass(frozen=True)
class Wrapper:
    """A model that is Python source: the lifter follows `equivalent` instead of calling this."""

    equivalent: Callable[..., Any] | None = None

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise Declined("what the contract's library does here is not followed")


_not_followed = Wrapper().__call__


def model(function: Any, rows: Any) -> Wrapper | None:
    """The model of a checker, if each of its conditions is understood."""
    contract = contract_of(function)
    if contract is None:
        return None
    conditions = [each for group in (*contract.demands, contract.promises) for each in group]
    kinds = {each.kind for each in signature(contract.function).parameters.values()}
    is_understood = (
        contract.is_followed
        and all(each.test and inspect.isclass(each.error) for each in conditions)
        and not kinds & {inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD}
        and not function.__code__.co_flags & (inspect.CO_GENERATOR | inspect.CO_COROUTINE)
    )
    return Wrapper(_equivalent(contract) if is_understood else None)
