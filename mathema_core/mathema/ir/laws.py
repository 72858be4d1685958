"""True statements about the operations that no prover can be told in full.

A law is a Python expression about up to three terms: `f` with operands `x` and `y`, `g` with `u`
and `v`, and `h` with `w` and `z`. Wherever each of its terms is defined, it is defined and true.
"""

from __future__ import annotations

import ast
from collections.abc import Sequence
from functools import cache, reduce

from .binders import substitute
from .build import apply, conjunction, node
from .nodes import PI, Node, var
from .shapes import ODD, RISING

ROLES = ("fxy", "guv", "hwz")

_ORDERED = "(x < u) == (f < g) and (x == u) == (f == g)"
_SIGN_OF_X = "(x < 0) == (f < 0) and (x == 0) == (f == 0)"
_SMALLER_THAN_X = "f == 0 if x == 0 else -x < f < x if x > 0 else x < f < -x"

# By the operations of their terms, and then by name. A "tangent" bounds a function by a line.
LAWS: dict[str, dict[str, str]] = {
    "exp": {
        "sign": "f > 0 and (x < 0) == (f < 1) and (x == 0) == (f == 1)",
        "tangent": "x == 0 or f > 1 + x",
        "hyperbola": "x == 0 or f * (1 - x) < 1",
        "series": "f >= 1 + x + x * x / 2 if x >= 0 else f < 1 + x + x * x / 2",
    },
    "log": {
        "sign": "(x < 1) == (f < 0) and (x == 1) == (f == 0)",
        "tangent": "x == 1 or f < x - 1",
        "Pade": "f * (x + 1) >= 2 * (x - 1) if x >= 1 else f * (x + 1) < 2 * (x - 1)",
        "reciprocal's tangent": "x * f >= x - 1",
        "geometric mean": "x * f * f <= (x - 1) * (x - 1)",
    },
    "sin": {
        "tangent": _SMALLER_THAN_X,
        "sign": "(not 0 < x < pi or f > 0) and (not -pi < x < 0 or f < 0)",
        "series": "f >= x - x * x * x / 6 if x >= 0 else f < x - x * x * x / 6",
        "chord": "not 0 <= 2 * x <= pi or pi * f >= 2 * x",
    },
    "cos": {
        "at zero": "x != 0 or f == 1",
        "sign": "not -pi < 2 * x < pi or f > 0",
        "below one": "x == 0 or f < 1 or not -2 * pi < x < 2 * pi",
        "series": "1 - x * x / 2 <= f <= 1 - x * x / 2 + x * x * x * x / 24",
    },
    "asin": {
        "sign": _SIGN_OF_X,
        "image": "-pi <= 2 * f <= pi",
        "chord": "x <= f <= 1.571 * x or 1.571 * x <= f <= x",
    },
    "atan": {"sign": _SIGN_OF_X, "image": "-pi < 2 * f < pi", "tangent": _SMALLER_THAN_X},
    "tanh": {"tangent": _SMALLER_THAN_X},
    "erf": {"sign": _SIGN_OF_X, "image": "-1 < f < 1", "slope": "abs(f) <= 1.1284 * abs(x)"},
    "atan2": {
        "image": "-pi < f <= pi and (x < 0) == (f < 0)",
        "on the axis": "x != 0 or f == (pi if y < 0 else 0)",
        "quadrant": (
            "x == 0 or f != 0 and (y > 0) == (2 * abs(f) < pi) and (y == 0) == (2 * abs(f) == pi)"
        ),
    },
    "gamma": {"least value": "x <= 0 or f > 0.885"},
    "pow": {
        "sign": "x <= 0 or f > 0",
        "zero": "(x == 0 or f != 0) and (x != 0 or y <= 0 or f == 0)",
        "one": "(y != 0 and x != 1 or f == 1) and (y != 1 or f == x)",
        "against one": "x <= 0 or x == 1 or y == 0 or f != 1 and (f > 1) == ((x > 1) == (y > 0))",
        "against x": "x <= 0 or x == 1 or y == 1 or f != x and (f > x) == ((x > 1) == (y > 1))",
        "tangent": "x < 0 or (f <= 1 + y * (x - 1) if 0 < y < 1 else f >= 1 + y * (x - 1))",
        "small base": "not -1 <= x <= 1 or y < 0 or -1 <= f <= 1",
    },
    "factorial": {"size": "f >= 1 and f >= x and (x > 1 or f == 1)"},
    "gcd": {
        "size": "(x == 0 or 1 <= f <= abs(x)) and (y == 0 or 1 <= f <= abs(y))",
        "trivial": "(x != 0 or f == abs(y)) and (y != 0 and x != y or f == abs(x))",
        "divides": "f == 0 or x % f == 0 and y % f == 0",
    },
    "bitand": {
        "mask": "(x < 0 or 0 <= f <= x) and (y < 0 or 0 <= f <= y)",
        "negative": "x >= 0 or y >= 0 or x + y < f <= min(x, y)",
        "same": "x != y or f == x",
    },
    "bit_count": {"size": "0 <= f <= abs(x) and (x == 0 or f >= 1)"},
    "bit_length": {
        "size": "0 <= f <= abs(x)",
        "definition": "abs(x) < 2**f and (x == 0 or 2**f <= 2 * abs(x))",
    },
    **{f"{op} {op}": {"order": _ORDERED} for op in RISING},
    "exp log": {"inverse": "(x < g) == (f < u) and (x == g) == (f == u)"},
    "sin sin": {
        "slope": "abs(f - g) <= abs(x - u)",
        "order": "not -pi <= 2 * x < 2 * u <= pi or f < g",
    },
    "cos cos": {"slope": "abs(f - g) <= abs(x - u)", "order": "not 0 <= x < u <= pi or f > g"},
    "sin asin": {
        "inverse": "x != g or f == u",
        "principal value": "f != u or x == g or not -pi <= 2 * x <= pi",
    },
    "pow pow": {
        "order of bases": "y != v or not 0 <= x < u or y == 0 or (f < g if y > 0 else f > g)",
        "order of exponents": "x != u or x <= 0 or x == 1 or y >= v or (f < g if x > 1 else f > g)",
        "recurrence": "x != u or (y != v or f == g) and (y != v + 1 or f == x * g)",
    },
    "factorial factorial": {"order": "x > u or f <= g", "recurrence": "x != u + 1 or f == x * g"},
    "gcd gcd": {"symmetry": "x != v or y != u or f == g"},
    "bitand bitand": {"symmetry": "x != v or y != u or f == g"},
    "bit_length bit_length": {"order": "abs(x) > abs(u) or f <= g"},
}

# Pairs of equations and what follows from them, worth stating only where the equations look true.
# The second part is read first, so that it can guard the first: see `identity`.
IDENTITIES: dict[str, list[tuple[str, str]]] = {
    "exp exp": [("x == -u", "f * g == 1"), ("x == -2 * u", "f * g * g == 1")],
    "exp exp exp": [("x == u + w", "f == g * h")],
    "exp log": [("x == -g", "f * u == 1"), ("x == 2 * g", "f == u * u")],
    "exp exp log": [("x == u + h", "f == g * w")],
    "log log": [("x * u == 1", "f == -g")],
    "log log log": [("x == u * w", "f == g + h")],
    "log log exp": [("x == u * h", "f == g + w")],
    "log pow": [("x == g", "u <= 0 or f == v * log(u)")],
    **{f"{op} {op}": [("x == -u", "f == -g")] for op in ODD},
    "cos cos": [("x == -u", "f == g"), ("x == 2 * u", "f == 2 * g * g - 1")],
    "cos sin": [
        ("x == u", "f * f + g * g == 1"),
        ("x == -u", "f * f + g * g == 1"),
        ("x == 2 * u", "f == 1 - 2 * g * g"),
    ],
    "sin sin cos": [("x == 2 * u and u == w", "f == 2 * g * h")],
    "cos asin": [("x == g", "f >= 0 and f * f + u * u == 1")],
    "gamma gamma": [("x == u + 1", "f == u * g")],
    "gcd gcd": [("x == v and y == u % v", "v == 0 or f == g")],
    "pow pow": [
        ("x == u and y == -v", "f * g == 1"),
        ("x * u == 1 and y == v", "f * g == 1"),
        ("x == u * u and v == 2 * y", "u < 0 or f == g"),
        ("x == u and y == v + 2", "f == x * x * g"),
        ("x == g and y * v == 1", "u < 0 or f == u"),
    ],
    "pow pow pow": [
        ("x == u and x == w and y == v + z", "f == g * h"),
        ("x == u * w and y == v and y == z", "f == g * h"),
    ],
}

# What follows from `low <= f <= high` at `x == c`, where the slope is within 1e-9 of `slope`.
_MONOTONE = "(x > c or f <= high) and (x < c or f >= low)"
_BENDS_SLOWLY = (
    "low - 1e-9 - 0.51 * (x - c) ** 2 <= f - slope * (x - c) <= high + 1e-9 + 0.51 * (x - c) ** 2"
)
NEAR_A_POINT: dict[str, list[str]] = {
    "exp": [_MONOTONE, "f >= low * (1 + x - c)", "f * (1 - x + c) <= high"],
    "log": [_MONOTONE, "f <= high + x / c - 1", "x * f >= x * (low + 1) - c"],
    "asin": [_MONOTONE],
    "atan": [_MONOTONE, _BENDS_SLOWLY],
    "erf": [_MONOTONE, _BENDS_SLOWLY],
    "sin": [_BENDS_SLOWLY],
    "cos": [_BENDS_SLOWLY],
}

_OPERATORS: dict[type, str] = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div", ast.Mod: "mod", ast.Pow: "pow",
    ast.USub: "neg", ast.Not: "not", ast.And: "and", ast.Or: "or",
    ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge",
}  # fmt: skip


@cache
def parse(law: str) -> Node:
    """A law as a graph whose variables are its names."""
    return _graph(ast.parse(law, mode="eval").body)


def identity(equations: str, result: str) -> Node:
    """A row of `IDENTITIES` as one law."""
    return apply("or", parse(result), apply("not", parse(equations)))


def roles(terms: Sequence[Node]) -> dict[str, Node]:
    """What each name in a law stands for, when it is about these terms."""
    named: dict[str, Node] = {}
    for names, term in zip(ROLES, terms, strict=False):
        named.update(zip(names, (term, *term.args), strict=False))
    return named


def about(law: Node, *terms: Node) -> Node:
    """A law about these terms. It holds where they are defined."""
    return substitute(law, {var(name): each for name, each in roles(terms).items()})


def stated(term: Node, *names: str) -> list[Node]:
    """Those of the named laws that a term's operation has, about that term."""
    known = LAWS.get("pow" if term.op == "ipow" else term.op, {})
    return [about(parse(known[name]), term) for name in names if name in known]


def _graph(tree: ast.expr) -> Node:
    if isinstance(tree, ast.Constant):
        return node(tree.value)
    if isinstance(tree, ast.Name):
        return PI if tree.id == "pi" else var(tree.id)
    if isinstance(tree, ast.Compare):
        sides = [_graph(each) for each in (tree.left, *tree.comparators)]
        links = zip(tree.ops, sides, sides[1:], strict=False)
        return conjunction(apply(_OPERATORS[type(op)], a, b) for op, a, b in links)
    if isinstance(tree, ast.BoolOp):
        return reduce(lambda a, b: apply(_OPERATORS[type(tree.op)], a, b), map(_graph, tree.values))
    if isinstance(tree, ast.IfExp):
        return apply("ite", *map(_graph, (tree.test, tree.body, tree.orelse)))
    if isinstance(tree, ast.Call):
        return apply(ast.unparse(tree.func), *map(_graph, tree.args))
    if isinstance(tree, ast.BinOp):
        return apply(_OPERATORS[type(tree.op)], _graph(tree.left), _graph(tree.right))
    if isinstance(tree, ast.UnaryOp):
        return apply(_OPERATORS[type(tree.op)], _graph(tree.operand))
    raise ValueError(f"`{ast.unparse(tree)}` cannot be part of a law")
