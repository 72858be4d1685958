"""Each operation's derivative, where it has one, and the derivatives of graphs."""

from __future__ import annotations

from fractions import Fraction

from .binders import bind, substitute, unbind
from .build import apply, instantiate
from .nodes import Node, const, literal, postorder
from .ops import OPS, Formula
from .values import Declined

_ZERO, _ONE = const(0), const(1)
_SQUARE = ("pow", "x", 2)
_BELL = ("div", ("mul", 2, ("exp", ("neg", _SQUARE))), ("sqrt", ("pi",)))
_ARC = ("div", 1, ("sqrt", ("sub", 1, _SQUARE)))
_RADIUS = ("add", _SQUARE, ("pow", "y", 2))
_POWER_RULE = ("mul", "y", ("pow", "x", ("sub", "y", 1)))

# The partial derivative in each operand.
DERIVATIVES: dict[str, tuple[Formula, ...]] = {
    "add": (1, 1),
    "sub": (1, -1),
    "mul": ("y", "x"),
    "neg": (-1,),
    "float": (1,),
    "div": (("div", 1, "y"), ("neg", ("div", "x", ("pow", "y", 2)))),
    "pow": (_POWER_RULE, ("mul", ("pow", "x", "y"), ("log", "x"))),
    "sqrt": (("div", 1, ("mul", 2, ("sqrt", "x"))),),
    "cbrt": (("div", 1, ("mul", 3, ("pow", ("cbrt", "x"), 2))),),
    "exp": (("exp", "x"),),
    "expm1": (("exp", "x"),),
    "log": (("div", 1, "x"),),
    "log1p": (("div", 1, ("add", 1, "x")),),
    "log2": (("div", 1, ("mul", "x", ("log", 2))),),
    "log10": (("div", 1, ("mul", "x", ("log", 10))),),
    "sin": (("cos", "x"),),
    "cos": (("neg", ("sin", "x")),),
    "tan": (("add", 1, ("pow", ("tan", "x"), 2)),),
    "asin": (_ARC,),
    "acos": (("neg", _ARC),),
    "atan": (("div", 1, ("add", 1, _SQUARE)),),
    "sinh": (("cosh", "x"),),
    "cosh": (("sinh", "x"),),
    "tanh": (("sub", 1, ("pow", ("tanh", "x"), 2)),),
    "asinh": (("div", 1, ("sqrt", ("add", _SQUARE, 1))),),
    "acosh": (("div", 1, ("sqrt", ("sub", _SQUARE, 1))),),
    "atanh": (("div", 1, ("sub", 1, _SQUARE)),),
    "erf": (_BELL,),
    "erfc": (("neg", _BELL),),
}
_STRICT = {"ge": "gt", "le": "lt"}


def _strictly_inside(op: str) -> tuple[Formula, ...]:
    return tuple((_STRICT.get(test, test), *sides) for (test, *sides), _ in OPS[op].needs)


# Conditions under which an operation is defined and analytic. Where a power is depends on its
# exponent, which each caller knows in its own way.
SMOOTH_WHERE: dict[str, tuple[Formula, ...]] = {
    **{op: _strictly_inside(op) for op in DERIVATIVES if op != "pow"},
    "cbrt": (("ne", "x", 0),),
    "atan2": (("or", ("gt", "y", 0), ("ne", "x", 0)),),
}
ENTIRE = frozenset(["pi", *(op for op, conditions in SMOOTH_WHERE.items() if not conditions)])

_PIECEWISE: dict[str, tuple[Formula, ...]] = {
    **dict.fromkeys(["floor", "ceil", "trunc", "round", "round_to", "floordiv"], (0, 0)),
    "abs": (("ite", ("lt", "x", 0), -1, 1),),
    "mod": (1, ("neg", ("floordiv", "x", "y"))),
    "atan2": (("div", "y", _RADIUS), ("neg", ("div", "x", _RADIUS))),
}


def differentiate(root: Node, variable: Node, piecewise: bool = False) -> Node:
    """The derivative, valid where each operand that varies is strictly inside its domain.

    An operation with a kink or a jump is `Declined`. With `piecewise` it is differentiated piece
    by piece, which says nothing about the points where the pieces meet.
    """
    slopes: dict[Node, Node] = {}

    def varies(each: Node) -> bool:
        return variable in each.free and each.type != "bool"

    for each in postorder([root], lambda n: varies(n) and not n.binds):
        if each is variable or not varies(each):
            slopes[each] = _ONE if each is variable else _ZERO
        elif each.binds:
            slopes[each] = _of_binder(each, variable, piecewise)
        else:
            slopes[each] = _step(each, [slopes[arg] for arg in each.args], variable, piecewise)
    return slopes[root]


def _of_binder(binder: Node, variable: Node, piecewise: bool) -> Node:
    bound, args = unbind(binder)
    if binder.op == "sum" and variable not in args[1].free:
        return bind("sum", bound, differentiate(args[0], variable, piecewise), args[1])
    if binder.op == "derivative":
        inner = substitute(differentiate(args[0], bound[0], piecewise), {bound[0]: args[2]})
        return differentiate(inner, variable, piecewise)
    raise Declined(f"no derivative is known for `{binder.op}`")


def _step(each: Node, slopes: list[Node], variable: Node, piecewise: bool) -> Node:
    op, args = each.op, each.args
    if op == "ite" and (piecewise or variable not in args[0].free):
        return apply("ite", args[0], slopes[1], slopes[2])
    if op in ("min", "max") and piecewise:
        return apply("ite", instantiate(OPS[op].means[1], args), slopes[1], slopes[0])
    if op == "library":
        return slopes[0]
    partials = DERIVATIVES.get(op) or (_PIECEWISE.get(op) if piecewise else None)
    if partials is None:
        raise Declined(f"`{op}` is not smooth")
    if op == "pow" and args[1].op == "const":
        return _times(_power_rule(args[0], args[1].data), slopes[0])
    total = _ZERO
    for partial, slope in zip(partials, slopes, strict=False):
        if slope is not _ZERO:
            total = _plus(total, _times(instantiate(partial, args), slope))
    return total


def _power_rule(base: Node, power: int | Fraction) -> Node:
    if power in (0, 1):
        return literal(power)
    lower = base if power == 2 else apply("pow", base, literal(power - 1))
    return _times(literal(power), lower)


def _times(a: Node, b: Node) -> Node:
    if _ZERO in (a, b):
        return _ZERO
    if _ONE in (a, b):
        return b if a is _ONE else a
    if const(-1) in (a, b):
        return apply("neg", b if a is const(-1) else a)
    if a.op == "div" and a.args[0] is _ONE:
        return apply("div", b, a.args[1])
    return apply("mul", a, b)


def _plus(a: Node, b: Node) -> Node:
    if _ZERO in (a, b):
        return b if a is _ZERO else a
    return apply("sub", a, b.args[0]) if b.op == "neg" else apply("add", a, b)
