"""The canonical text of a claim, which parses back to an equal claim."""

from __future__ import annotations

from collections.abc import Iterable

from mathema.claims import DOMAIN_KINDS, Binding, Statement, Term

_CHOICE = -1
_IMPLIES, _OR, _AND, _NOT, _WITHIN, _TEST = range(6)
_DOMAIN, _SUM, _PRODUCT, _UNARY, _POWER, _POSTFIX = range(6, 12)

BINARY = {
    "implies": ("=>", _IMPLIES),
    "or": ("or", _OR),
    "and": ("and", _AND),
    "in": ("in", _TEST),
    "not in": ("not in", _TEST),
    "equivalent": ("=:=", _TEST),
    "without": ("\\", _DOMAIN),
    "step": ("step", _DOMAIN),
    "add": ("+", _SUM),
    "sub": ("-", _SUM),
    "mul": ("*", _PRODUCT),
    "div": ("/", _PRODUCT),
    "matmul": ("@", _PRODUCT),
    "floordiv": ("//", _PRODUCT),
    "mod": ("%", _PRODUCT),
}
COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "approx": "~="}
_LEVELS = {
    **{kind: level for kind, (_, level) in BINARY.items()},
    **dict.fromkeys(["compare", "policy"], _TEST),
    **dict.fromkeys(["pow", "array"], _POWER),
    "choice": _CHOICE,
    "not": _NOT,
    "within": _WITHIN,
    "integers": _DOMAIN,
    "neg": _UNARY,
}
_BRACKETS = {"list": "[]", "tuple": "()", "set": "{}"}


def show_statement(statement: Statement) -> str:
    """The clauses in the order `let`, `for`, `assuming`, and then the relation."""
    clauses = {
        "let": [_let(binding) for binding in statement.lets],
        "for": [f"{binding.name} in {show(binding.term)}" for binding in statement.domains],
        "assuming": [show(premise) for premise in statement.premises],
    }
    written = [f"{keyword} {', '.join(items)}" for keyword, items in clauses.items() if items]
    return ", ".join([*written, show(statement.relation)])


def show(term: Term, level: int = _CHOICE) -> str:
    """A term, in brackets if it binds more loosely than `level`."""
    text = _binary(term) if term.kind in BINARY else _other(term)
    return f"({text})" if _LEVELS.get(term.kind, _POSTFIX) < level else text


def _let(binding: Binding) -> str:
    # After `be`, a name or a pair might be read as a domain; after `=`, it never is.
    term = binding.term
    while term.kind in ("pow", "index", "field", "method"):
        term = term.args[0]
    is_plain = term.kind in DOMAIN_KINDS or term.kind not in ("name", "list", "tuple")
    return f"{binding.name} {'be' if is_plain else '='} {show(binding.term, _DOMAIN)}"


def _binary(term: Term) -> str:
    symbol, level = BINARY[term.kind]
    left = show(term.args[0], level + (level in (_IMPLIES, _TEST)))
    right = show(term.args[1], level + (level != _IMPLIES))
    return f"{left}{symbol}{right}" if symbol in ("*", "/") else f"{left} {symbol} {right}"


def _other(term: Term) -> str:
    args, value = term.args, term.value
    match term.kind:
        case "string":
            return '"' + "".join(map(_character, value)) + '"'
        case "not":
            return f"not {show(args[0], _NOT)}"
        case "within":
            amount = f"{show(args[0], _TEST)} within {show(args[1], _SUM)}"
            return f"{amount} relative" if value == "relative" else amount
        case "after":
            return f"after {show(args[0])}, {show(args[1])}"
        case "always":
            return f"always {show(args[0])}"
        case "choice":
            return f"{show(args[1], _IMPLIES)} if {show(args[0], _IMPLIES)} else {show(args[2])}"
        case "each":
            return f"[{' '.join(map(show, args))}]"
        case "loop":
            target = _commas(args[0].args) if args[0].kind == "tuple" else show(args[0])
            kept = "".join(f" if {show(condition, _IMPLIES)}" for condition in args[2:])
            return f"for {target} in {show(args[1], _DOMAIN)}{kept}"
        case "method":
            return f"{_subject(args[0], 'number')}.{value}()"
        case "mapping":
            return f"dict[{_commas(args)}]"
        case "neg":
            return f"-{show(args[0], _UNARY)}"
        case "pow" | "array":
            exponent = show(args[1], _UNARY) if len(args) == 2 else f"({_commas(args[1:])})"
            return f"{show(args[0], _POSTFIX)}^{exponent}"
        case "abs":
            return f"|{show(args[0], _SUM)}|"
        case "factorial":
            return f"{_subject(args[0], 'factorial')}!"
        case "field":
            return f"{_subject(args[0], 'number')}.{value}"
        case "index":
            return f"{show(args[0], _POSTFIX)}[{_commas(args[1:], _SUM)}]"
        case "slice":
            return ":".join("" if a == Term("name", value="None") else show(a, _SUM) for a in args)
        case "call" if [arg.kind for arg in args] == ["each"]:
            return f"{value}({show(args[0])[1:-1]})"
        case "call":
            return f"{value}({_commas(args)})"
        case "prime":
            return str(value[0] + "'" * value[1]) + f"({_commas(args)})"
        case "keyword":
            return f"{value}={show(args[0])}"
        case "compare":
            links = zip(value, args[1:], strict=True)
            rest = "".join(f" {COMPARISONS[sign]} {show(arg, _DOMAIN)}" for sign, arg in links)
            return show(args[0], _DOMAIN) + rest
        case "policy":
            return f"missing({_commas(args)}) {value}"
        case "list" | "tuple" | "set":
            opener, closer = _BRACKETS[term.kind][0], _BRACKETS[term.kind][1]
            lone = "," if term.kind == "tuple" and len(args) == 1 else ""
            return opener + _commas(args) + lone + closer
        case "interval":
            return "[("[value[0]] + _commas(args) + "])"[value[1]]
        case "integers":
            return f"{show(args[0], _DOMAIN)} subset Z"
        case "language":
            return f"L[{show(args[0])}]"
    return str(value)


def _subject(term: Term, ambiguous: str) -> str:
    """`n!!` and `1.real` would not read as they were meant."""
    return f"({show(term)})" if term.kind == ambiguous else show(term, _POSTFIX)


def _commas(terms: Iterable[Term], level: int = _CHOICE) -> str:
    return ", ".join([show(term, level) for term in terms])


def _character(character: str) -> str:
    if character in '"\\':
        return "\\" + character
    return character if character.isprintable() else ascii(character)[1:-1]
