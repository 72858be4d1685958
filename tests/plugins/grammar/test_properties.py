"""Printing and parsing are inverses, arithmetic groups as in Python, and no text crashes."""

import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mathema import ClaimError
from mathema.claims import Binding, Statement, Term
from mathema_grammar.parser import parse
from mathema_grammar.printer import show_statement

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)


def node(kind, *args, value=None):
    return st.builds(Term, kind, st.tuples(*args), st.none() if value is None else value)


def one(*options):
    return st.sampled_from(options)


def several(kind, elements, value=None):
    arguments = st.lists(elements, max_size=3).map(tuple)
    return st.builds(Term, kind, arguments, st.just(value))


names = node(
    one("name"),
    value=one("x", "rate", "e", "oo", "ε", "be", "OR", "raises", "r", "if", "step", "always"),
)
numbers = node(one("number"), value=one("0", "12", "0.5", "1.", ".5", "1e-3", "2j"))
strings = node(one("string"), value=st.text(max_size=4))
scalars = names | numbers
simple_domains = (
    node(one("interval"), scalars, scalars, value=st.tuples(st.booleans(), st.booleans()))
    | node(one("space"), value=one(*"RZNC"))
    | several(one("set"), scalars | strings)
    | node(one("language"), strings | node(one("name"), value=one("ascii", "iso-8859-1")))
)
domains = st.recursive(
    simple_domains
    | node(one("integers"), simple_domains)
    | node(one("step"), node(one("space"), value=one("R")), scalars),
    lambda inner: (
        node(one("array"), inner, names)
        | node(one("array"), inner, names, names)
        | node(one("mapping"), inner, inner)
        | node(one("without"), inner, several(one("set"), scalars))
    ),
    max_leaves=3,
)


def compounds(inner):
    binary = one("add", "sub", "mul", "div", "floordiv", "mod", "pow", "and", "or", "implies")
    signs = one("eq", "ne", "lt", "le", "gt", "ge", "approx")
    first, second = (Term("name", value=name) for name in "ij")
    targets = one(first, Term("tuple", (first, second)))
    loops = node(one("loop"), targets, inner) | node(one("loop"), targets, inner, inner)
    each = node(one("each"), inner, loops) | node(one("each"), inner, loops, loops)
    return st.one_of(
        each,
        node(one("call"), each, value=one("sum")),
        node(one("choice"), inner, inner, inner),
        node(one("matmul"), inner, inner),
        node(one("method"), inner, value=one("keys", "weekday")),
        node(one("index"), inner, node(one("slice"), inner, inner, numbers)),
        node(binary, inner, inner),
        node(one("neg", "abs", "factorial", "not"), inner),
        node(one("compare"), inner, inner, inner, value=st.tuples(signs, signs)),
        node(one("in", "not in"), inner, domains | names),
        node(one("call"), inner, node(one("keyword"), inner, value=one("k")), value=one("f")),
        node(one("prime"), inner, value=one(("f", 1), ("r", 2))),
        node(one("index"), inner, inner | node(one("slice"), inner, inner)),
        node(one("field"), inner, value=one("real", "e1")),
        node(one("equivalent"), names, names),
        node(one("policy"), names, names, value=one("propagates", "raises", "drops")),
        several(one("tuple", "list"), inner),
    )


terms = st.recursive(scalars | strings, compounds, max_leaves=8)
# After `always`, a variable that is named like a keyword would be read as that keyword.
own_fields = node(one("field"), node(one("name"), value=one("self")), value=one("rate"))
invariants = node(one("compare"), own_fields, terms, value=one(("ge",), ("eq",)))


def bindings(labels, values):
    found = st.dictionaries(one(*labels), values, max_size=2)
    return found.map(lambda each: tuple(Binding(*pair) for pair in each.items()))


@pytest.mark.slow
@seeded
@given(
    st.builds(
        Statement,
        terms | node(one("always"), invariants),
        bindings(["c", "g"], domains | terms),
        bindings(["x", "self.rate"], domains),
        st.lists(terms, max_size=2).map(tuple),
    )
)
def test_a_statement_parses_back_from_its_canonical_text(statement):
    text = show_statement(statement)
    parsed = parse(text)
    assert (parsed, parsed.text) == (statement, text)


def from_python(tree):
    match tree:
        case ast.BinOp(left, operator, right):
            kind = type(operator).__name__.lower().replace("mult", "mul")
            return Term(kind, (from_python(left), from_python(right)))
        case ast.UnaryOp(_, operand):
            return Term("neg", (from_python(operand),))
    return Term("name", value=tree.id)


@seeded
@given(st.lists(st.tuples(one("+", "-", "*", "/", "//", "%", "**"), one("x", "-y", "(x-y)"))))
def test_arithmetic_groups_as_in_python(links):
    text = "-z" + "".join(sign + operand for sign, operand in links)
    assert parse(text).relation == from_python(ast.parse(text, mode="eval").body)


PIECES = "for let assuming in not be subset x R Z L f 1 ( ) [ ] { } , | ! ' \" ^ ² √ - \\ . : = =="
PIECES += " if else @ step always"


@settings(seeded, max_examples=500)
@given(st.lists(one(*PIECES.split()), max_size=8).map(" ".join) | st.text(max_size=8))
def test_any_text_parses_back_or_is_refused_with_a_place(text):
    try:
        statement = parse(text)
    except ClaimError as error:
        assert error.text == text
        assert 0 <= error.at <= len(text)
    else:
        assert parse(statement.text) == statement
