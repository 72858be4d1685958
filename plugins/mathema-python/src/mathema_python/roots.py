"""scipy's bracketing root finders, by their contract.

The result is an unknown point of the bracket, and the function changes sign within the tolerance
of it. The function must be defined on the whole bracket, since nothing says where it is tried.
"""

from __future__ import annotations

import inspect
import sys
from collections.abc import Sequence
from typing import Any

from mathema import ir
from mathema.ir import Declined, Node, Unlifted, Value, apply

from .classes import descends
from .host import as_number
from .machine import Machine
from .source import home_of
from .values import Keywords, is_number

_MODULE, _FINDERS = "scipy.optimize._zeros_py", ("bisect", "brenth", "brentq")
_POINT = ir.var("point#", "real")  # the same in every call, so that like problems are one problem
_USUAL_STEPS = 100
_LEAST_RTOL = 4 * sys.float_info.epsilon


def is_finder(function: Any) -> bool:
    """Whether this very object is one of them."""
    is_scipys = home_of(function) == _MODULE
    return is_scipys and any(vars(sys.modules[_MODULE]).get(n) is function for n in _FINDERS)


def call(m: Machine, finder: Any, args: Sequence[Value], kwargs: Keywords) -> Value:
    """The root that a finder gives."""
    name = f"scipy.optimize.{finder.__name__}"
    bracketed = getattr(m.context, "bracketed", None)
    is_caught = any(descends(RuntimeError, *handler.catches) for handler in m.handlers)
    if bracketed is None or m.rehearsals or is_caught:
        raise Declined(f"no axiom describes `{name}`")
    given, options = _arguments(finder, args, kwargs)
    extra = given["args"] if type(given["args"]) is tuple else (given["args"],)

    def at(point: Value) -> Node:
        return _number(m, m.call(given["f"], point, *extra))

    a, b = (apply("float", _number(m, given[end])) for end in "ab")
    before = dict(m.heap)
    is_bracketed = _changes_sign(at(a), at(b))
    turn = m.rehearse(lambda: at(_POINT))
    heaps = (m.heap, turn.end.heap if turn.end else {})
    has_effects = any(
        heap.get(key, old) is not old for heap in heaps for key, old in before.items()
    )
    if not turn.end or turn.exits or has_effects:
        raise Declined(f"the function that `{name}` is given does more than give a number")
    m.trail.turnings += turn.turnings
    m.require(is_bracketed, ValueError, "may have no change of sign in its bracket")
    # Halving a wider bracket would use up the steps.
    widest = options["xtol"] * 2.0 ** (_USUAL_STEPS - 1)
    is_narrow = apply("le", apply("abs", apply("sub", b, a)), widest)
    m.require(is_narrow, Unlifted, "may have too wide a bracket to converge")
    curve, fails = turn.end.value, ir.disjunction(each.condition for each in turn.failures)
    variables = sorted((curve.free | a.free | b.free) - {_POINT}, key=lambda each: each.data)
    reached = apply("and", _nothing_failed(m), m.reached)

    def run(*values: Any) -> Any:
        env = {variable.data: value for variable, value in zip(variables, values, strict=True)}
        evaluate, ends = ir.float_evaluator([curve]), ir.float_evaluator([a, b])(env)
        return finder(lambda x: evaluate(env | {_POINT.data: x})[0], *ends, **options)

    def inside(point: Node) -> Node:
        return apply("min", apply("max", point, apply("min", a, b)), apply("max", a, b))

    def contract(unknown: Node) -> Node:
        root, other = inside(unknown), inside(ir.fresh("real", "beside"))
        tolerance = apply("add", options["xtol"], apply("mul", options["rtol"], apply("abs", root)))
        is_near = apply("le", apply("abs", apply("sub", root, other)), tolerance)
        failing = [ir.substitute(fails, {_POINT: each}) for each in (root, other)]
        values = [ir.substitute(curve, {_POINT: each}) for each in (root, other)]
        returns = ir.conjunction([reached, *(apply("not", each) for each in failing)])
        return ir.implies(returns, apply("and", is_near, _changes_sign(*values)))

    key = curve, a, b, *options.values()
    root = inside(bracketed(name, key, run, variables, reached, contract))
    m.require(
        apply("not", ir.substitute(fails, {_POINT: root})), Unlifted, "may fail in the bracket"
    )
    m.trust(f"`{name}` is taken to converge, to a change of sign within its tolerance.")
    return ir.library(name, root)


def _arguments(finder: Any, args: Sequence[Value], kwargs: Keywords) -> tuple[Keywords, Keywords]:
    """Every argument by name, and those that say how far to go."""
    try:
        bound = inspect.signature(finder).bind(*args, **kwargs)
    except TypeError:
        raise Declined("passes the wrong arguments") from None
    bound.apply_defaults()
    given = bound.arguments
    xtol, rtol = (float(x) if isinstance(x, float) else 0.0 for x in (given["xtol"], given["rtol"]))
    steps = given["maxiter"] if type(given["maxiter"]) is int else 0
    is_usual = given["full_output"] is False and given["disp"] is True
    if not (
        is_usual and 0 < xtol < 1 and _LEAST_RTOL <= rtol < 1 and _USUAL_STEPS <= steps < 2**31
    ):
        raise Declined("these options of a root finder are not lifted")
    if type(given["args"]) is not tuple and not is_number(given["args"]):
        raise Declined("these arguments of a root finder are not lifted")
    return given, {"xtol": xtol, "rtol": rtol, "maxiter": steps}


def _number(m: Machine, value: Value) -> Node:
    number = as_number(m, value)
    if not is_number(number):
        raise Declined("a root finder is given something other than a number")
    return ir.number(number)


def _changes_sign(a: Node, b: Node) -> Node:
    rises = apply("and", apply("le", a, 0), apply("ge", b, 0))
    return apply("or", rises, apply("and", apply("ge", a, 0), apply("le", b, 0)))


def _nothing_failed(m: Machine) -> Node:
    return ir.conjunction(apply("not", failure.condition) for failure in m.failures)
