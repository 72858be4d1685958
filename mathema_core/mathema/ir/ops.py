"""The table of operations: each one's type, float meaning, domain and definition, stated once."""

from __future__ import annotations

import decimal
import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

from .nodes import Type
from .strings import TEXT

MAX_BITS = 1 << 17  # an evaluator gives up on a larger integer
MAX_LIST = 512  # and on changing a longer list, since each change copies it
DECIMAL_MODES = sorted(name for name in vars(decimal) if name.startswith("ROUND_"))


class NotReal(Exception):
    """Marks a failure where Python raises nothing but gives a complex number, nan or infinity."""


class Unlifted(Exception):
    """Marks a failure where the lifter cannot say what the code does."""


class Undecided(Exception):
    """An evaluator ran out of precision, steps or size."""


# A formula is a nested tuple (op, *operands), where "x" and "y" stand for the operation's own
# operands and a number for itself. `build.instantiate` turns it into nodes.
Formula = Any


@dataclass(frozen=True)
class Op:
    """What an operation means. Values follow Python: `mod` takes the divisor's sign, and so on."""

    result: Type | Literal["join"]  # "join" is int if every operand is one, otherwise real
    run: Callable[..., Any] | None = None  # on Python ints and floats
    syntax: str = ""  # the same as a Python expression, where there is one
    needs: tuple[tuple[Formula, type[Exception]], ...] = ()  # where it is defined; else what
    means: Formula = None  # its value over the reals, in simpler operations


def _power(base: Any, exponent: Any) -> Any:
    if isinstance(base, int) and isinstance(exponent, int) and abs(base) > 1:
        _within_size(base.bit_length() * exponent)
    result = base**exponent
    if isinstance(result, complex):
        raise ValueError("complex power")
    return result


def _within_size(bits: int) -> None:
    if bits > MAX_BITS:
        raise Undecided("the integer is too large")


def _sized(function: Callable[..., int], bits: Callable[..., int]) -> Callable[..., int]:
    def run(*operands: int) -> int:
        _within_size(bits(*operands))
        return function(*operands)

    return run


def _cbrt(x: float) -> float:
    return math.copysign(abs(x) ** (1 / 3), x)


def _significant(part: int, top: int, bottom: int, digits: int, mode: int) -> int:
    context = decimal.Context(digits, DECIMAL_MODES[mode], -999_999, 999_999, clamp=0, traps=[])
    return context.divide(top, bottom).as_integer_ratio()[part]


def _put(items: list[Any], index: int, value: Any) -> list[Any]:
    if len(items) > MAX_LIST:
        raise Undecided("the list is too long")
    return [*items[:index], value, *items[index + 1 :]] if 0 <= index <= len(items) else items


def _within(*conditions: Formula) -> tuple[tuple[Formula, type[Exception]], ...]:
    return tuple((condition, ValueError) for condition in conditions)


_DIVISOR = ((("ne", "y", 0), ZeroDivisionError),)
_POSITIVE, _NOT_NEGATIVE = _within(("gt", "x", 0)), _within(("ge", "x", 0))
_UNIT = _within(("ge", "x", -1), ("le", "x", 1))
_NO_POLE = _within(("or", ("gt", "x", 0), ("ne", ("floor", "x"), "x")))
_SHIFT = _within(("ge", "y", 0))
_POWER = (
    (("or", ("ge", "y", 0), ("ne", "x", 0)), ZeroDivisionError),
    (("or", ("ge", "x", 0), ("eq", ("floor", "y"), "y")), NotReal),
)
_HALF_UP = ("floor", ("add", "x", 0.5))
_ODD_TIE = ("and", ("eq", _HALF_UP, ("add", "x", 0.5)), ("eq", ("mod", _HALF_UP, 2), 1))
_TEN_TO_Y, _TWO_TO_Y = ("pow", 10, "y"), ("ipow", 2, "y")
_GROWS, _DECAYS = ("exp", "x"), ("exp", ("neg", "x"))

OPS: dict[str, Op] = {
    "add": Op("join", operator.add, "{} + {}"),
    "sub": Op("join", operator.sub, "{} - {}"),
    "mul": Op("join", operator.mul, "{} * {}"),
    "div": Op("real", operator.truediv, "{} / {}", _DIVISOR),
    "neg": Op("join", operator.neg, "-{}"),
    "floordiv": Op("join", operator.floordiv, "{} // {}", _DIVISOR, ("floor", ("div", "x", "y"))),
    "mod": Op(
        "join",
        operator.mod,
        "{} % {}",
        _DIVISOR,
        ("sub", "x", ("mul", "y", ("floordiv", "x", "y"))),
    ),
    "pow": Op("real", _power, needs=_POWER),  # 0 ** 0 is 1
    "ipow": Op("int", _power, needs=((("ge", "y", 0), Unlifted),), means=("pow", "x", "y")),
    "abs": Op("join", abs, means=("ite", ("lt", "x", 0), ("neg", "x"), "x")),
    "min": Op("join", min, means=("ite", ("lt", "y", "x"), "y", "x")),
    "max": Op("join", max, means=("ite", ("gt", "y", "x"), "y", "x")),
    "float": Op("real", float, means="x"),
    "floor": Op("int", math.floor),
    "ceil": Op("int", math.ceil, means=("neg", ("floor", ("neg", "x")))),
    "trunc": Op("int", math.trunc, means=("ite", ("lt", "x", 0), ("ceil", "x"), ("floor", "x"))),
    "round": Op("int", round, means=("ite", _ODD_TIE, ("sub", _HALF_UP, 1), _HALF_UP)),
    "round_to": Op("join", round, means=("div", ("round", ("mul", "x", _TEN_TO_Y)), _TEN_TO_Y)),
    "bitand": Op("int", operator.and_, "{} & {}"),
    "bitor": Op("int", operator.or_, "{} | {}"),
    "bitxor": Op("int", operator.xor, "{} ^ {}"),
    "lshift": Op(
        "int", _sized(operator.lshift, lambda x, y: y), needs=_SHIFT, means=("mul", "x", _TWO_TO_Y)
    ),
    "rshift": Op("int", operator.rshift, "{} >> {}", _SHIFT, ("floordiv", "x", _TWO_TO_Y)),
    "bit_length": Op("int", int.bit_length),
    "bit_count": Op("int", int.bit_count),
    "gcd": Op("int", math.gcd),
    "isqrt": Op("int", math.isqrt, needs=_NOT_NEGATIVE, means=("floor", ("sqrt", "x"))),
    "factorial": Op("int", _sized(math.factorial, lambda x: 12 * x), needs=_NOT_NEGATIVE),
    "sqrt": Op("real", math.sqrt, needs=_NOT_NEGATIVE),
    "cbrt": Op("real", getattr(math, "cbrt", _cbrt)),  # the real root
    "exp": Op("real", math.exp),
    "expm1": Op("real", math.expm1, means=("sub", _GROWS, 1)),
    "log": Op("real", math.log, needs=_POSITIVE),
    "log1p": Op("real", math.log1p, needs=_within(("gt", "x", -1)), means=("log", ("add", 1, "x"))),
    "log2": Op("real", math.log2, needs=_POSITIVE, means=("div", ("log", "x"), ("log", 2))),
    "log10": Op("real", math.log10, needs=_POSITIVE, means=("div", ("log", "x"), ("log", 10))),
    "sin": Op("real", math.sin),
    "cos": Op("real", math.cos),
    "tan": Op(
        "real",
        math.tan,
        needs=((("ne", ("cos", "x"), 0), NotReal),),
        means=("div", ("sin", "x"), ("cos", "x")),
    ),
    "asin": Op("real", math.asin, needs=_UNIT),
    "acos": Op("real", math.acos, needs=_UNIT, means=("sub", ("div", ("pi",), 2), ("asin", "x"))),
    "atan": Op("real", math.atan),
    "atan2": Op("real", math.atan2),  # over the reals: in (-pi, pi], and 0 at the origin
    "sinh": Op("real", math.sinh, means=("div", ("sub", _GROWS, _DECAYS), 2)),
    "cosh": Op("real", math.cosh, means=("div", ("add", _GROWS, _DECAYS), 2)),
    "tanh": Op("real", math.tanh, means=("div", ("sinh", "x"), ("cosh", "x"))),
    "asinh": Op(
        "real", math.asinh, means=("log", ("add", "x", ("sqrt", ("add", ("pow", "x", 2), 1))))
    ),
    "acosh": Op(
        "real",
        math.acosh,
        needs=_within(("ge", "x", 1)),
        means=("log", ("add", "x", ("sqrt", ("sub", ("pow", "x", 2), 1)))),
    ),
    "atanh": Op(
        "real",
        math.atanh,
        needs=_within(("gt", "x", -1), ("lt", "x", 1)),
        means=("div", ("log", ("div", ("add", 1, "x"), ("sub", 1, "x"))), 2),
    ),
    "erf": Op("real", math.erf),
    "erfc": Op("real", math.erfc, means=("sub", 1, ("erf", "x"))),
    "gamma": Op("real", math.gamma, needs=_NO_POLE),
    "lgamma": Op("real", math.lgamma, needs=_NO_POLE, means=("log", ("abs", ("gamma", "x")))),
    "pi": Op("real", lambda: math.pi),
    # `eq` and `ne` take two numbers, two bools or two strings.
    "eq": Op("bool", operator.eq, "{} == {}"),
    "ne": Op("bool", operator.ne, "{} != {}"),
    "lt": Op("bool", operator.lt, "{} < {}"),
    "le": Op("bool", operator.le, "{} <= {}"),
    "gt": Op("bool", operator.gt, "{} > {}"),
    "ge": Op("bool", operator.ge, "{} >= {}"),
    # These three are lazy from the left, so an earlier operand may guard a later one.
    "and": Op("bool", syntax="{} and {}"),
    "or": Op("bool", syntax="{} or {}"),
    "ite": Op("join", syntax="{1} if {0} else {2}"),
    "not": Op("bool", operator.not_, "not {}"),
    # item(seq, i, ...): an element of a sequence or a list, at indices from 0 that are in range.
    "item": Op("real"),
    # list.put(list, i, x): the list with x at i, if that is a place in it or the one after its end.
    "list.put": Op("join", _put),
    "list.size": Op("int", len),
    # library(definition, *operands): a library call, named by `data`. It equals its definition
    # over the reals, but the library computes it another way.
    "library": Op("join", means="x"),
    # The float64 result's distance from the exact one, absolute and relative.
    "roundoff": Op("real"),
    "relative_roundoff": Op("real"),
    # Provers know only that these are ints. The first operand of the last two picks a part.
    "int.hidden": Op("int", operator.pos),
    "int.significant": Op("int", _significant),
    "int.of_date": Op("int", lambda part, ordinal: date.fromordinal(ordinal).timetuple()[part]),
    **{f"str.{name}": Op(result, run) for name, (result, run) in TEXT.items()},
    # Binders, described in `binders`.
    "sum": Op("join"),
    "prod": Op("join"),
    "least": Op("join"),
    "greatest": Op("join"),
    "all": Op("bool"),
    "any": Op("bool"),
    "kth": Op("join"),
    "list.ints": Op("ints"),
    "list.reals": Op("reals"),
    "loop": Op("tuple"),
    "recursion": Op("tuple"),
    "again": Op("tuple"),
    "get": Op("join"),
    "halts": Op("bool"),
    "derivative": Op("real"),
    "integral": Op("real"),
    "limit": Op("real"),
}

COMPARISONS = frozenset(["eq", "ne", "lt", "le", "gt", "ge"])
COMPARE: dict[str, Callable[[Any, Any], bool]] = {op: getattr(operator, op) for op in COMPARISONS}
NEGATED = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "le": "gt", "gt": "le"}
MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}  # for operands that change sides
REDUCTIONS = frozenset(["sum", "prod", "least", "greatest", "all", "any", "kth"])
LISTS = frozenset(["list.ints", "list.reals"])  # every list begins as one of these
CALCULUS = frozenset(["derivative", "integral", "limit"])
# No ordinary prover may read these as values: the first must be shown to exist, and round-off
# depends on how a formula is written.
NOT_VALUES = CALCULUS | {"inf", "roundoff", "relative_roundoff"}
# How a reduction takes in each term, and its value when it has none.
STEPS = {"sum": "add", "prod": "mul", "least": "min", "greatest": "max", "all": "and", "any": "or"}
NEUTRAL = {"sum": 0, "prod": 1, "all": True, "any": False}
