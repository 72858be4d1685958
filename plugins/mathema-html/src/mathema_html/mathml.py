"""Typeset a claim's terms as MathML, as they were written. Text gets in only through `token`."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence

from markupsafe import Markup
from mathema.claims import DOMAIN_KINDS, Binding, Statement, Term
from mathema.reporting import printable

_IMPLIES, _OR, _AND, _NOT, _TEST, _DOMAIN, _SUM, _PRODUCT, _UNARY, _POWER, _ATOM = range(11)
_INFIX = {
    "implies": ("⇒", _IMPLIES), "or": ("∨", _OR), "and": ("∧", _AND), "in": ("∈", _TEST),
    "not in": ("∉", _TEST), "equivalent": ("≡", _TEST), "without": ("∖", _DOMAIN),
    "add": ("+", _SUM), "sub": ("−", _SUM), "mul": ("⋅", _PRODUCT), "mod": ("mod", _PRODUCT),
}  # fmt: skip
_SIGNS = {"eq": "=", "ne": "≠", "lt": "<", "le": "≤", "gt": ">", "ge": "≥", "approx": "≈"}
_SPACES = {"R": "ℝ", "Z": "ℤ", "N": "ℕ", "C": "ℂ"}
_FENCES = {"list": "[]", "tuple": "()", "set": "{}", "abs": "||", "floor": "⌊⌋", "ceil": "⌈⌉"}
_GREEK = re.compile("alpha|beta|gamma|delta|epsilon|theta|kappa|mu|nu|pi|rho|sigma|tau|phi|omega")
_LEVELS = {
    **{kind: level for kind, (_, level) in _INFIX.items()},
    **dict.fromkeys(["pow", "array", "div"], _POWER),
    "compare": _TEST,
    "not": _NOT,
    "within": _NOT,
    "integers": _DOMAIN,
    "neg": _UNARY,
    "cases": _DOMAIN,
}
_CALL_LEVELS = {"Sum": _SUM, "Prod": _SUM, "integrate": _SUM, "lim": _SUM, "d": _PRODUCT}
_ONE_PIECE = 12  # terms
_NONE = Term("name", value="None")


def token(tag: str, text: object, attributes: str = "") -> Markup:
    """A leaf, whose text is escaped."""
    return Markup(f"<{tag}{attributes}>{{}}</{tag}>").format(printable(str(text)))


def _tag(tag: str, *children: Markup) -> Markup:
    return Markup(f"<{tag}>{{}}</{tag}>").format(Markup().join(children))


def _row(*children: Markup) -> Markup:
    return _tag("mrow", *children)


def _sign(text: str) -> Markup:
    return token("mo", text, ' lspace="0.25em" rspace="0.25em"' * text.isalpha())


def _fenced(fences: str, inside: Markup) -> Markup:
    # Stretching a bracket around one line only spaces it badly.
    is_tall = any(f"<{tag}" in inside for tag in ("mfrac", "mtable", "munder"))
    style = f' stretchy="{str(is_tall).lower()}" lspace="0" rspace="0"'
    return _row(token("mo", fences[0], style), inside, token("mo", fences[1], style))


def _commas(terms: Iterable[Term]) -> Markup:
    return _row(_sign(",").join(map(typeset, terms)))


def math(term: Term) -> Markup:
    """A whole formula. Browsers break no line inside one `math`, so a long one comes in pieces."""
    is_long = sum(1 for _ in term.walk()) > _ONE_PIECE
    pieces = _pieces(term, _IMPLIES) if is_long else [typeset(term)]
    element = Markup('<math displaystyle="true">{}</math>')
    return Markup("<wbr>").join(element.format(each) for each in pieces)


def _pieces(term: Term, level: int) -> list[Markup]:
    """Cut before each comparison, and before each sign of the outermost sums."""
    if _level(term) < level or term.kind not in ("compare", "add", "sub"):
        return [typeset(term, level)]
    if term.kind == "compare":
        links = zip(term.value, term.args[1:], strict=True)
        pieces, rest = _pieces(term.args[0], _DOMAIN), [(_SIGNS[s], a, _DOMAIN) for s, a in links]
    else:
        before, after = _operand_levels(term)
        pieces, rest = _pieces(term.args[0], before), [(_INFIX[term.kind][0], term.args[1], after)]
    for sign, operand, least in rest:
        first, *others = _pieces(operand, least)
        pieces += [_row(token("mo", sign, ' form="infix"'), first), *others]
    return pieces


def clauses(statement: Statement) -> list[tuple[str, Markup]]:
    """Each clause before the relation, with the word that leads it."""
    groups = {
        "let": [*map(_binding, statement.lets)],
        "for": [*map(_binding, statement.domains)],
        "assuming": statement.premises,
    }
    return [
        (word * (not i), math(each))
        for word, items in groups.items()
        for i, each in enumerate(items)
    ]


def _binding(binding: Binding) -> Term:
    pair = (Term("name", value=binding.name), binding.term)
    return Term("in", pair) if binding.term.kind in DOMAIN_KINDS else Term("compare", pair, ("eq",))


def _name(name: str) -> Markup:
    if indexed := re.fullmatch(r"([A-Za-z])_?(\d+)", name):
        return _tag("msub", token("mi", indexed[1]), token("mn", indexed[2]))
    if _GREEK.fullmatch(name):
        name = unicodedata.lookup(f"greek small letter {name}")
    return token("mi", "∞" if name == "oo" else name)


def _number(text: str) -> Markup:
    digits, _, exponent = text.lower().partition("e")
    if not exponent or text.endswith("j"):
        return token("mn", text)
    power = _tag("msup", token("mn", 10), token("mn", str(int(exponent)).replace("-", "−")))
    return power if digits == "1" else _row(token("mn", digits), _sign("×"), power)


def _level(term: Term) -> int:
    if term.kind == "call":
        return _CALL_LEVELS.get(term.value, _POWER if term.value == "exp" else _ATOM)
    if term.kind == "number" and "e" in term.value.lower():
        return _POWER if term.value.lower().startswith("1e") else _PRODUCT
    return _LEVELS.get(term.kind, _ATOM)


def typeset(term: Term, level: int = _IMPLIES) -> Markup:
    """One element, in brackets if the term binds more loosely than `level`."""
    inside = _infix(term) if term.kind in _INFIX else _other(term)
    return _fenced("()", inside) if _level(term) < level else inside


def _operand_levels(term: Term) -> tuple[int, int]:
    level, (left, right) = _INFIX[term.kind][1], term.args
    runs_on = left.kind == "call" and level >= _SUM  # a series would seem to cover what follows
    before = level + (level in (_IMPLIES, _TEST) or runs_on)
    return before, _POWER if right.kind == "neg" and level >= _SUM else level + 1


def _infix(term: Term) -> Markup:
    left, right = map(typeset, term.args, _operand_levels(term))
    return _row(left, _sign(_INFIX[term.kind][0]), right)


def _other(term: Term) -> Markup:
    args, value = term.args, term.value
    match term.kind:
        case "number":
            return _number(value)
        case "name":
            return _name(value)
        case "string":
            return token("mtext", f"“{value}”")
        case "space":
            return token("mi", _SPACES[value])
        case "neg" | "not":
            sign, level = ("−", _UNARY + 1) if term.kind == "neg" else ("¬", _ATOM)
            return _row(_sign(sign), typeset(args[0], level))
        case "div" | "floordiv":
            fraction = _tag("mfrac", *map(typeset, args))
            return fraction if term.kind == "div" else _fenced("⌊⌋", fraction)
        case "pow" | "array":
            exponent = _row(_sign("×").join(map(typeset, args[1:])))
            return _tag("msup", typeset(args[0], _ATOM), exponent)
        case "factorial":
            return _row(typeset(args[0], _ATOM), _sign("!"))
        case "field" | "part":
            path = "." * (term.kind == "field") + value
            return _row(typeset(args[0], _ATOM), token("mtext", path))
        case "index":
            return _tag("msub", typeset(args[0], _ATOM), _commas(args[1:]))
        case "slice":
            return _row(_sign(":").join(_row() if a == _NONE else typeset(a) for a in args))
        case "keyword":
            return _row(token("mi", value), _sign("="), typeset(args[0]))
        case "prime":
            return _applied(_tag("msup", token("mi", value[0]), _sign("′" * value[1])), args)
        case "compare":
            links = (
                _sign(_SIGNS[s]) + typeset(a, _DOMAIN) for s, a in zip(value, args[1:], strict=True)
            )
            return _row(typeset(args[0], _DOMAIN), *links)
        case "interval":
            return _fenced("[("[value[0]] + "])"[value[1]], _commas(args))
        case "integers":
            return _row(typeset(args[0], _DOMAIN), _sign("∩"), token("mi", "ℤ"))
        case "list" | "tuple" | "set" | "abs":
            return _fenced(_FENCES[term.kind], _commas(args))
        case "language":
            return _row(token("mi", "L"), _fenced("[]", _commas(args)))
        case "policy":
            return _row(_applied(token("mi", "missing"), args), _sign(value))
        case "within":
            unit = [_sign("relative")] if value == "relative" else []
            return _row(typeset(args[0], _TEST), _sign("within"), typeset(args[1], _SUM), *unit)
        case "after":
            return _row(_sign("after"), _commas(args))
        case "cases":
            return _cases(args)
        case "call":
            return _call(value, args)
    return _applied(token("mi", term.kind), args)


def _applied(function: Markup, args: Sequence[Term]) -> Markup:
    return _row(function, _fenced("()", _commas(args)))


def _cases(args: Sequence[Term]) -> Markup:
    """Tests and values in turn, then the value that is left."""
    space = Markup('<mspace width="0.4em"></mspace>')
    tests = [_row(token("mtext", "if"), space, typeset(test)) for test in args[:-1:2]]
    pairs = zip([*args[1::2], args[-1]], [*tests, token("mtext", "otherwise")], strict=True)
    rows = (_tag("mtr", _tag("mtd", typeset(value)), _tag("mtd", test)) for value, test in pairs)
    return _row(_sign("{"), _tag("mtable", *rows))


def _call(name: str, args: Sequence[Term]) -> Markup:
    parts = [*map(typeset, args)]
    match name, len(args):
        case ("sqrt", 1):
            return _tag("msqrt", *parts)
        case ("exp", 1) if "<mfrac" not in parts[0]:
            return _tag("msup", token("mi", "e"), *parts)
        case ("abs" | "floor" | "ceil", 1):
            return _fenced(_FENCES[name], *parts)
        case ("Sum" | "Prod", 4):
            sign, start = _sign("∑" if name == "Sum" else "∏"), _row(parts[1], _sign("="), parts[2])
            return _row(_tag("munderover", sign, start, parts[3]), typeset(args[0], _PRODUCT))
        case ("integrate", 4):
            sign = _tag("msubsup", _sign("∫"), *parts[2:])
            return _row(sign, typeset(args[0], _PRODUCT), token("mo", "d", ' rspace="0"'), parts[1])
        case ("lim", 3):
            sign = _tag("munder", _sign("lim"), _row(parts[1], _sign("→"), parts[2]))
            return _row(sign, typeset(args[0], _PRODUCT))
        case ("d", 2 | 3 | 4) if all(each.kind == "name" for each in args[1:]):
            d = token("mi", "∂")
            above = _tag("msup", d, token("mn", len(args) - 1)) if args[2:] else d
            below = _row(*(d + each for each in parts[1:]))
            return _row(_tag("mfrac", above, below), typeset(args[0], _POWER))
    return _applied(token("mi", name), args)
