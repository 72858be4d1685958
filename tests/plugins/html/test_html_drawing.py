import math
import re
from xml.etree import ElementTree

import mathema
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from mathema import Probe, Record, Report, Result, ir
from mathema.claims import Term
from mathema.reporting import Slice
from mathema_html import mathml, plots
from mathema_html.formulas import equations
from mathema_html.listings import listings
from mathema_html.page import render

ARITY = {"mfrac": 2, "msup": 2, "msub": 2, "munder": 2, "msubsup": 3, "munderover": 3}


def reading(markup):
    """Well-formed MathML as one line, with each layout element named."""

    def read(element):
        parts = [read(each) for each in element]
        assert len(parts) == ARITY.get(element.tag, len(parts))
        if element.tag in (*ARITY, "msqrt", "mtr"):
            return f"{element.tag}<{'; '.join(parts)}>"
        return (element.text or "") + "".join(parts)

    return read(ElementTree.fromstring(f"<p>{markup.replace('<wbr>', '')}</p>"))


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("f(x) == a - (b - c)", "f(x)=a−(b−c)"),
        ("f(x) == (a + b)*(-c)", "f(x)=(a+b)⋅(−c)"),
        ("f(x) == (-a)^2 + -a^2", "f(x)=msup<(−a); 2>+(−msup<a; 2>)"),
        ("f(x) <= (a/b)^(c + 1)", "f(x)≤msup<(mfrac<a; b>); c+1>"),
        ("f(x) < 2.5e-3^2", "f(x)<msup<(2.5×msup<10; −3>); 2>"),
        ("f(x) == exp(x)^2", "f(x)=msup<(msup<e; x>); 2>"),
        ("f(n) == Sum(i + 1, i, 1, n) + 1", "f(n)=(munderover<∑; i=1; n>(i+1))+1"),
        ("f(n) == Sum(i, i, 1, n)*2", "f(n)=(munderover<∑; i=1; n>i)⋅2"),
        ("d(f(x, y), x, y) > 0", "mfrac<msup<∂; 2>; ∂x∂y>f(x,y)>0"),
        ("lim(f(x), x, oo) == sqrt(pi)", "munder<lim; x→∞>f(x)=msqrt<π>"),
        ("not (f(x) > 0 and x > 0) => f(x) in (0, 1]", "¬(f(x)>0∧x>0)⇒f(x)∈(0,1]"),
        ("f(v[1:], k=2).a != n!", "f(msub<v; 1:>,k=2).a≠n!"),
    ],
)
def test_a_claim_is_typeset_as_it_reads(claim, expected):
    assert reading(mathml.math(mathema.claim(claim).statement.relation)) == expected


sums = st.recursive(
    st.integers(1, 9).map(lambda n: Term("number", value=str(n))),
    lambda inner: (
        st.builds(Term, st.sampled_from(["add", "sub", "mul"]), st.tuples(inner, inner))
        | st.builds(Term, st.just("neg"), st.tuples(inner))
    ),
    max_leaves=14,
)


def value_of(term):
    return ir.OPS[term.kind].run(*map(value_of, term.args)) if term.args else int(term.value)


@given(sums)
def test_brackets_keep_the_value(term):
    assert eval(reading(mathml.math(term)).replace("−", "-").replace("⋅", "*")) == value_of(term)


@given(st.text(), st.sampled_from(["name", "string", "call"]))
@example("</mi><script>&", "name")
def test_any_text_is_one_token(text, kind):
    assert "<script" not in (markup := mathml.math(Term(kind, value=text)))
    reading(markup)


def test_a_formula_is_not_simplified():
    x = ir.var("x")
    step = ir.apply("sub", ir.apply("add", x, 1.0), x)
    choice = ir.apply("ite", ir.apply("lt", x, -0.5), step, ir.apply("abs", x))
    (equation,) = equations([("f(x)", choice)])
    assert reading(equation) == "f(x)={mtr<x+1−x; ifx<−0.5>mtr<|x|; otherwise>"


def test_a_formula_too_large_to_read_is_left_out():
    node = ir.var("x")
    for _ in range(60):
        node = ir.apply("mul", node, node)
    assert equations([("f(x)", node)]) == []


finite = st.floats(allow_nan=False, allow_infinity=False)


@pytest.mark.slow
@settings(max_examples=20)
@given(st.lists(st.tuples(finite, finite), min_size=2, max_size=5, unique_by=lambda p: p[0]))
@example([(-1.7e308, 1.7e308), (1.7e308, -1.7e308)])
@example([(0.0, 5e-324), (5e-324, math.nan), (1e-323, 0.0)])
@example([(1.0, 1e-300), (1.0000000000000002, 1e-300), (2.0, 1e-300), (3.0, 1e-300), (4.0, 1e300)])
def test_any_floats_can_be_plotted(points):
    xs, ys = zip(*sorted(points), strict=True)
    data = Slice("x", "", xs, ((Term("name", value="f"), ys),), (True,) * len(xs), ys, xs[0])
    svg = plots.values_plot(data, "")
    assert ElementTree.fromstring(svg.replace("xlink:", "")).tag == "svg"
    assert not re.search(r"nan|inf|#0001", re.sub(r'(id|href|clip-path)="[^"]*"', "", svg))


@pytest.mark.parametrize(("miss", "hidden"), [(1e-9, 2), (1.0, 2), (3e5, None)])
def test_a_miss_that_the_values_hide_gets_a_plot_that_shows_it(miss, hidden):
    xs, name = (0.0, 1.0, 2.0), Term("name", value="f")
    sides = (name, (1.0, 1e6 + miss, 5e5)), (name, (0.0,) * 3), (name, (1e6,) * 3)
    data = Slice("x", "", xs, sides, (False, True, False), (0.0,) * 3, 1.0)
    assert plots.hidden_side(data) == hidden
    curves = re.findall(r'<path d="([^"]*)"[^>]*var\(--side\d', plots.gap_plot(data, 2, ""))
    gap, zero = ([*map(float, re.findall(r"[\d.]+", each)[1::2])] for each in curves)
    assert zero[0] - gap[1] > 0.1 * (max(gap) - min(gap))


def test_a_long_function_shows_its_start_and_what_was_blamed(tmp_path):
    body = "".join(f"    x = x + {i}\n" for i in range(100))
    (file := tmp_path / "long.py").write_text(f'def f(x):\n    """Doc."""\n{body}')
    probe = Probe("c", "falsified", note="long.py:80  `x + 77` loses the precision")
    ((_, lines),) = listings(Record("f", (Result("c", "", (probe,)),), file=str(file), line=1))
    assert [line.number for line in lines] == [1, *range(3, 26), *range(78, 83), 0]
    assert "".join(text for line in lines for _, blamed, text in line.runs if blamed) == "x + 77"


def test_the_page_agrees_with_the_exit_code():
    holds = Result("c", "f(x) > 0", (Probe("c", "holds", n=99),))
    risk = Result("r", "f(x) > 1", (Probe("r", "unknown", reason="timeout"),), accepted="risk")
    records = [Record("m.f", (holds, risk))]
    strict, lenient = Report(records, require_proven=True), Report(records, lenient=True)
    assert all(each in render(strict) for each in ("failed", "--require proven", "--lenient"))
    assert ">passed<" in render(lenient) and 'data-kind="accepted"' in render(lenient)
