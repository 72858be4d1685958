"""A mistake gets its cause and its place, which `►` marks here."""

import pytest
from mathema import ClaimError
from mathema_grammar import limits
from mathema_grammar.parser import parse


@pytest.mark.parametrize(
    ("marked", "cause"),
    [
        ("►", "empty"),
        ("f(x) ►= 1", "write `==`"),
        ("∀ x ∈ ℝ, x² \\cdot 1 ►= 1", "write `==`"),
        ("(►x = 1) or y", "write `==`"),
        ("f(x) <= 2►x", "write `2*x`"),
        ("2►(x + 1)", "expected an operator"),
        ("f►(x <= 1", "never closed"),
        ("f(x)►) <= 1", "closes nothing"),
        ("f(x►] <= 1", "did not expect `]`"),
        ("{1, 2►]", "cannot close"),
        ("[1, 2, 3►)", "cannot close"),
        ('f(►"a) == 1', "string is never closed"),
        ("|x►", "`|` is never closed"),
        ("x <=►", "ends too soon"),
        ("x + ►* 2", "expected a term"),
        ("for h in [40%►, 100%], f(h) > 0", "is a remainder"),
        ("f(x) raises ►ValueError", "write `raises(f(x), ValueError)`"),
        ("x ►!== y", "write `!=`"),
        ("n►!! > 0", "double factorial"),
        ("a ►&& b", "write `and`"),
        ("a ►-> b", "write `=>`"),
        ("v[::1►:2]", "three parts"),
        ("f(x) if x > 0►", "needs an `else`"),
        ("max(1, x ►for x in xs)", "brackets of its own"),
        ("x ►\\leqq 1", "did you mean `\\leq`"),
        ("x ►\x00", "U+0000"),
        ("for x in [0, 1]►", "relation after"),
        ("for x in R►: x > 0", "write a comma"),
        ("for x►, y in R, x > y", "for each variable"),
        ("forall ►x in R, x > 0", "did you mean `for`"),
        ("for x in R, assume ►x > 0, x > 0", "did you mean `assuming`"),
        ("x > 0►, for x in R", "relation last"),
        ("x > 0►, x < 1", "join several with `and`"),
        ("for x in R ►assuming x > 0, x > 0", "after a comma"),
        ("let c ►in R, c > 0", "expected `be`"),
        ("let |►x| be 1, x > 0", "only `|inf|`"),
        ("for x in R, ►x in Z, x > 0", "bound twice"),
        ("for ►inf in R, inf > 0", "is a constant"),
        ("for x in ►[1, 2, 3], x > 0", "in braces"),
        ("for x in ►reals, x > 0", "expected a domain"),
        ("for x in R^►1.5, x > 0", "a dimension"),
        ("for x in R subset ►N, x > 0", "only `Z`"),
        ("for x in R^2 subset ►Z^3, x > 0", "different dimensions"),
        ("for x in R \\ ►0, x > 0", "takes away a set"),
        ("for s in L[►1 + 2], s", "a language"),
        ("x == ►[0, 1)", "a domain can only"),
        ("►f(x) =:= g", "names of two functions"),
        ("►f(x) drops", "missing(f, x) drops"),
        ("f(a=1, ►2)", "positional"),
        ("f(a=1, ►a=2)", "given twice"),
        ("math.sqrt►(x)", "write `sqrt(...)`"),
        ("f(x).►__class__", "`__`"),
        ("f(x).►__ｃlass__", "`__`"),
        ("►__import__('os')", "`__`"),
        ('►"\\UFFFFFFFF"', "not a character"),
        ("x < ►1e999999999", "limit of ±1000"),
        ("x < ►1e-999999999", "limit of ±1000"),
    ],
)
def test_cause_and_place(marked, cause):
    text = marked.replace("►", "")
    with pytest.raises(ClaimError) as caught:
        parse(text)
    assert cause in caught.value.cause
    assert (caught.value.text, caught.value.at) == (text, marked.index("►"))


OVERSIZED = {
    "megabyte": ("x + " * 250_000 + "x", "10,000 characters"),
    "long once printed": ("[" + "x," * 4_000 + "]", "10,000 characters"),
    "brackets": ("(" * 4_000 + "x" + ")" * 4_000, "brackets nest deeper than the limit of 100"),
    "sum": ("x+" * 4_000 + "x", "terms nest deeper than the limit of 100"),
    "signs": ("-" * 9_000 + "x", "terms nest deeper"),
    "powers": ("x^" * 4_000 + "x", "terms nest deeper"),
    "bars": ("|" * 4_000 + "x" + "|" * 4_000, "terms nest deeper"),
    "domain": ("for x in R" + "\\{0}" * 2_000 + ", x", "terms nest deeper"),
    "deep and wrong": ("x+" * 4_000 + "x = 1", "write `==`"),
    "digits": ("9" * 5_000, "limit of 400 digits"),
    "hexadecimal": ("0x" + "f" * 5_000, "limit of 400 digits"),
}


@pytest.mark.parametrize("case", OVERSIZED)
def test_a_limit_is_named(case):
    text, cause = OVERSIZED[case]
    with pytest.raises(ClaimError, match=cause) as caught:
        parse(text)
    assert len(str(caught.value)) < 300


def test_the_deepest_term_can_be_printed_compared_and_hashed():
    levels = limits.DEPTH - 1
    statement = parse("f(" * levels + "x" + ")" * levels)
    assert {parse(statement.text)} == {statement}
