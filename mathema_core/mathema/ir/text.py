"""Print a graph as a person would write it, in the claim grammar where that has the form."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from fractions import Fraction

from .evaluate import nearest_float
from .nodes import Node, postorder
from .ops import COMPARISONS, NEGATED

_ATOM = 10
_UNNAMED: Mapping[Node, str] = {}
_INFIX = {
    "or": ("or", 1), "and": ("and", 2),
    "eq": ("==", 4), "ne": ("!=", 4), "lt": ("<", 4), "le": ("<=", 4), "gt": (">", 4),
    "ge": (">=", 4), "add": ("+", 5), "sub": ("-", 5), "mul": ("*", 6), "div": ("/", 6),
    "floordiv": ("//", 6), "mod": ("%", 6), "pow": ("^", 8), "ipow": ("^", 8),
}  # fmt: skip
_Text = tuple[str, int]  # with its precedence
# Gives the text of each call in the claim that is being proven, by the graph of its result.
call_names: ContextVar[Callable[[], Mapping[Node, str]]] = ContextVar("call_names", default=dict)


def show(root: Node, limit: int = 2000) -> str:
    """The node as text of about `limit` characters. A long one has calls for their formulas."""
    text = _text(root, limit)
    return text if len(text) <= limit else _text(root, limit, call_names.get()())


def _text(root: Node, limit: int = 2000, names: Mapping[Node, str] = _UNNAMED) -> str:
    texts: dict[Node, _Text] = {}
    taken = {each.data.partition("#")[0] for each in root.free}
    for each in postorder([root]):
        text, precedence = (names[each], _ATOM) if each in names else _show(each, texts, taken)
        texts[each] = (text if len(text) <= limit else text[:limit] + "...", precedence)
    return texts[root][0]


# Set here because `nodes` cannot import this module, which imports it.
Node.__repr__ = _text  # type: ignore[assignment]


def _number(value: Fraction) -> _Text:
    decimal = repr(nearest_float(value))
    if "inf" not in decimal and Fraction(decimal) == value:
        return decimal.removesuffix(".0"), _ATOM if value >= 0 else 7
    bits = max(value.numerator.bit_length(), value.denominator.bit_length())
    return str(value) if bits < 4000 else "(a long number)", 6  # which Python refuses to print


def _variable(name: str, is_index: bool, taken: set[str]) -> str:
    if not name.startswith("#"):
        return name.partition("#")[0]
    level, position = map(int, name[1:].split("."))
    name = ("ijklm" if is_index else "tuvwz")[level % 5] + (str(position) if position else "")
    while name in taken:  # by a free variable
        name += "_"
    return name


def _show(each: Node, texts: dict[Node, _Text], taken: set[str]) -> _Text:
    def operand(arg: Node, least: int) -> str:
        text, precedence = texts[arg]
        return text if precedence >= least else f"({text})"

    op, args = each.op.removeprefix("str."), each.args
    op = "regex_sub" if each.op == "str.sub" else op
    if op == "not" and args[0].op in COMPARISONS:
        op, args = NEGATED[args[0].op], args[0].args
    plain = [texts[arg][0] for arg in args]
    if op == "const":
        return (
            _number(Fraction(each.data))
            if each.type in ("int", "real")
            else (repr(each.data), _ATOM)
        )
    if op == "var":
        return _variable(each.data, each.type == "int", taken), _ATOM
    if op in _INFIX:
        symbol, level = _INFIX[op]
        left = operand(args[0], level + (symbol == "^" or op in COMPARISONS))
        gap = "" if symbol == "^" else " "
        return f"{left}{gap}{symbol}{gap}{operand(args[1], level + 1)}", level
    if op in ("neg", "not"):
        return (f"-{operand(args[0], 8)}", 7) if op == "neg" else (f"not {operand(args[0], 3)}", 3)
    if op == "ite":
        return f"{operand(args[1], 1)} if {operand(args[0], 1)} else {plain[2]}", 0
    if op in ("library", "float"):
        return texts[args[0]]
    if op in ("item", "get"):
        return f"{plain[0]}[{', '.join(plain[1:]) or each.data}]", _ATOM
    if each.binds:
        bound = ", ".join(_variable(b.data, b.type == "int", taken) for b in each.binds)
        if len(args) == 2 and op != "loop":
            return f"{op}({plain[0]} for {bound} {'in' if op == 'map' else '<'} {plain[1]})", _ATOM
        return f"{op}({bound}: {', '.join(plain)})", _ATOM
    return (f"{op}({', '.join(plain)})" if args else op), _ATOM
