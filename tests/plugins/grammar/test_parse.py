"""What each form of claim means."""

import re
from pathlib import Path

import pytest
import yaml
from mathema.claims import Binding, Term
from mathema.registry import registry
from mathema_grammar.parser import parse

ROOT = Path(__file__).resolve().parents[3]


def shape(term):
    if term.kind in ("name", "number"):
        return term.value
    label = term.kind if term.value is None else f"{term.kind}:{term.value}"
    return f"{label}({' '.join(map(shape, term.args))})" if term.args else label


CLOSED = "interval:(False, False)"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-x^2", "neg(pow(x 2))"),
        ("2^-x", "pow(2 neg(x))"),
        ("2^-x*3", "mul(pow(2 neg(x)) 3)"),
        ("2**3^4", "pow(2 pow(3 4))"),
        ("a - b - c", "sub(sub(a b) c)"),
        ("a / b * c // d % e", "mod(floordiv(mul(div(a b) c) d) e)"),
        ("-a % b", "mod(neg(a) b)"),
        ("-n!^2", "neg(pow(factorial(n) 2))"),
        ("2^n!", "pow(2 factorial(n))"),
        ("n!=1", "compare:('ne',)(n 1)"),
        ("n! == 1", "compare:('eq',)(factorial(n) 1)"),
        ("||a| - |b||", "abs(sub(abs(a) abs(b)))"),
        ("|a|*|b - |c||", "mul(abs(a) abs(sub(b abs(c))))"),
        ("1_000 + 1E-3 + 0xFF + 2J", "add(add(add(1000 1e-3) 255) 2j)"),
        ("f''(x)", "prime:('f', 2)(x)"),
        ("f(x, k=1,)", "call:f(x keyword:k(1))"),
        ("f()", "call:f"),
        ("v[1:][:n, 0]", "index(index(v slice(1 None)) slice(None n) 0)"),
        ("f(x).low", "field:low(call:f(x))"),
        ("((x), (x,), [x], ())", "tuple(x tuple(x) list(x) tuple)"),
        ("0 <= x < 1 ~= y", "compare:('le', 'lt', 'approx')(0 x 1 y)"),
        ("not a or b and c => d => e", "implies(or(not(a) and(b c)) implies(d e))"),
        ("x in [0, 1)", "in(x interval:(False, True)(0 1))"),
        ("x in (0, 1)", "in(x interval:(True, True)(0 1))"),
        ("x == [0, 1]", "compare:('eq',)(x list(0 1))"),
        ("x in [1, 2, 3]", "in(x list(1 2 3))"),
        ("x in ('a', 'b')", "in(x tuple(string:a string:b))"),
        ('"a" not in f(s)', "not in(string:a call:f(s))"),
        ("x in Z", "in(x space:Z)"),
        ("R*C + L[0] + N^2", "add(add(mul(R C) index(L 0)) pow(N 2))"),
        ("for C in R^n, x in C", "in(x C)"),
        ("for L in R^(n,n), x in L[0]", "in(x index(L 0))"),
        ("f =:= g", "equivalent(f g)"),
        ("raises(f(x), ValueError)", "call:raises(call:f(x) ValueError)"),
        ("missing(f, x) raises", "policy:raises(f x)"),
        ("is_deterministic", "is_deterministic"),
        ("is_pole_safe[x]", "index(is_pole_safe x)"),
        ("be + subset*OR - drops", "sub(add(be mul(subset OR)) drops)"),
        ("f(σ=σ).σ", "field:σ(call:f(keyword:σ(sigma)))"),
    ],
)
def test_relations(text, expected):
    assert shape(parse(text).relation) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(-inf, ∞]", "interval:(True, False)(neg(oo) oo)"),
        ("R^(m,n)", "array(space:R m n)"),
        (r"[0,1]^n \ {missing}", f"without(array({CLOSED}(0 1) n) set(missing))"),
        (r"(R\{0})^3", "array(without(space:R set(0)) 3)"),
        ("[0,9]^n subset Z", f"array(integers({CLOSED}(0 9)) n)"),
        ("[0,9] subset Z^n", f"array(integers({CLOSED}(0 9)) n)"),
        ("[0,9]^n subset Z^n", f"array(integers({CLOSED}(0 9)) n)"),
        (r"[0,9] \ {3} subset Z", f"without(integers({CLOSED}(0 9)) set(3))"),
        ("{Side.BUY, -1, None}", "set(field:BUY(Side) neg(1) None)"),
        ("L[latin-1]", "language(latin-1)"),
        (r'L["\d+"]', r"language(string:\d+)"),
    ],
)
def test_domains(text, expected):
    (binding,) = parse(f"for x in {text}, f(x)").domains
    assert shape(binding.term) == expected


def test_clauses_come_in_any_order():
    statement = parse(
        "assuming a < b, other, for a in R, let g = m.h, |inf| be 1e12, for self.rate in N, "
        "let c be [0, 5], v = [0, 5], a in Z"
    )
    assert [(let.name, shape(let.term)) for let in statement.lets] == [
        ("g", "field:h(m)"),
        ("|inf|", "1e12"),
        ("c", f"{CLOSED}(0 5)"),
        ("v", "list(0 5)"),
    ]
    assert statement.domains == (
        Binding("a", Term("space", value="R")),
        Binding("self.rate", Term("space", value="N")),
    )
    assert statement.text == (
        "let g = m.h, |inf| be 1e12, c be [0, 5], v = [0, 5], for a in R, self.rate in N, "
        "assuming a < b, other, a in Z"
    )


@pytest.mark.parametrize(
    ("pasted", "plain"),
    [
        ("∀x∈ℝ, n∈[0,9]⊂ℤ, x²≥−n·π", "for x in R, n in [0, 9] subset Z, x^2 >= -n*pi"),
        ("∀ v ∈ ℝⁿ, x⁻¹ × √2 ≈ 10⁻¹²", "for v in R^n, x^-1*sqrt(2) ~= 10^-12"),
        ("\ufefff(x)\u00a0≠\u200b“a”", 'f(x) != "a"'),
        ("f’(x) ∉ {‘a’} ∧ ¬p ⇒ q", """f'(x) not in {"a"} and not p => q"""),
        ("Σ(α₁*Γ(i), i, 1, n) ≤ ϵ", "Sum(alpha1*gamma(i), i, 1, n) <= ε"),
        (r"$\forall x \in \mathbb{R}^{m,n}, x \leq \pi$", "for x in R^(m, n), x <= pi"),
        (r"\left|x\right| \cdot \sqrt{x+1}^{3} \in R", "|x|*sqrt(x + 1)^3 in R"),
        (r"x \in R \setminus \{0\}", r"x in R \ {0}"),
        ("Let c BE 1, FOR x In Z, x NOT IN N Or c", "let c be 1, for x in Z, x not in N or c"),
        ("f（x）＜1e−3", "f(x) < 1e-3"),
    ],
)
def test_pasted_symbols_mean_the_same_as_ascii(pasted, plain):
    statement = parse(pasted)
    assert (statement, statement.text, statement.source) == (parse(plain), plain, pasted)


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ('"≤ x² \\leq “π”\u00a0\u200b, for __x__ ("', "≤ x² \\leq “π”\u00a0\u200b, for __x__ ("),
        (r"'\n\x41\u00e9\\\''", "\nAé\\'"),
        (r'r"\n"', r"\n"),
    ],
)
def test_strings_keep_their_contents(written, value):
    assert parse(written).relation == Term("string", value=value)


def test_offsets_are_in_the_text_as_written():
    text = "\ufeff∀ x ∈ ℝ, \\pi \\leq x² + width"
    names = [term for term in parse(text).relation.walk() if term.kind == "name"]
    assert [term.at for term in names] == [text.index(each) for each in ("\\pi", "x²", "width")]


def test_the_hook_provides_the_parser():
    (_, provided), *_ = registry().loaded("grammars")
    assert provided("x<1") == parse("x < 1")


@pytest.mark.slow
def test_every_claim_in_the_corpus_parses_back():
    files = sorted(ROOT.glob("tests/corpus/**/cases.yaml"))
    cases = [case for file in files for case in yaml.safe_load(file.read_bytes())]
    claims = [case["claim"] for case in cases if "claim" in case]  # a refactor has none
    assert len(claims) > 200
    for statement in map(parse, claims):
        assert parse(statement.text) == statement


def test_every_claim_in_the_reference_parses_back():
    page = (ROOT / "docs/grammar.md").read_text(encoding="utf-8")
    claims = "".join(re.findall(r"```claim\n(.*?)```", page, re.DOTALL)).splitlines()
    assert len(claims) > 25
    for statement in map(parse, claims):
        assert parse(statement.text) == statement
