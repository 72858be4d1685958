"""A generated claim as the text that a person would write."""

from .meaning import ARITHMETIC, REDUCTIONS

_OF_COLLECTIONS = ("sorted", "count", "range", "zip", "enumerate")
_LOGIC = {"and": "and", "or": "or", "implies": "=>"}


def claim_text(claim):
    clauses = [f"let {name} = {text(term)}" for name, term in claim.lets.items()]
    clauses += [f"for {name} in {text(domain)}" for name, domain in claim.domains.items()]
    clauses += [f"assuming {text(premise)}" for premise in claim.premises]
    if claim.assumes_defined:
        clauses.append("assuming is_defined(f)")
    return ", ".join([*clauses, text(claim.relation)])


def listed(terms):
    return ", ".join(map(text, terms))


def text(term):
    match term:
        case int():
            return f"({term})" if term < 0 else str(term)
        case str():
            return term
        case (op, left, right) if op in ARITHMETIC:
            return f"({text(left)} {op} {text(right)})"
        case (op, *args) if op in (*REDUCTIONS, "abs", "Sum", "Prod", *_OF_COLLECTIONS):
            return f"{op}({listed(args)})"
        case ("half", inner):
            return f"({text(inner)} / 2)"
        case ("list", *items):
            return f"[{listed(items)}]"
        case ("index", vector, index):
            return f"{text(vector)}[{text(index)}]"
        case ("slice", vector, start, stop):
            return f"{text(vector)}[{start}:{'' if stop is None else stop}]"
        case ("slice", vector, start, stop, step):
            return f"{text(('slice', vector, start, stop))[:-1]}:{step or ''}]"
        case ("choice", test, yes, no):
            return f"({text(yes)} if {text(test)} else {text(no)})"
        case ("each", reduction, body, names, collection, test):
            kept = f" if {text(test)}" if test else ""
            return f"{reduction}({text(body)} for {listed(names)} in {text(collection)}{kept})"
        case ("step", domain, step):
            return f"{text(domain)} step {step}"
        case ("call", callee, *args):
            return f"{callee}({listed(args)})"
        case ("raises", call, error):
            return f"raises({text(call)}, {error.__name__})" if error else f"raises({text(call)})"
        case ("agree",):
            return "f =:= g"
        case ("compare", signs, first, *rest):
            links = (f"{sign} {text(each)}" for sign, each in zip(signs, rest, strict=True))
            return " ".join([text(first), *links])
        case ("member" | "among", is_negated, item, collection):
            return f"{text(item)} {'not in' if is_negated else 'in'} {text(collection)}"
        case ("not", relation):
            return f"not ({text(relation)})"
        case (op, first, second) if op in _LOGIC:
            return f"({text(first)}) {_LOGIC[op]} ({text(second)})"
        case ("interval", low, high, low_open, high_open):
            return f"{'(' if low_open else '['}{listed([low, high])}{')' if high_open else ']'}"
        case ("whole", interval):
            return f"{text(interval)} subset Z"
        case ("set", *members):
            return f"{{{listed(members)}}}"
        case ("vector", element, length):
            return f"({text(element)})^{length}"
        case ("without", domain, *removed):
            return f"{text(domain)} \\ {{{listed(removed)}}}"
    raise ValueError(term)
