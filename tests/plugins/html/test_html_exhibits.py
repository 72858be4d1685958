import math
import sys
from fractions import Fraction

import mathema
import pytest
from mathema.registry import registry
from mathema_blame import exhibiting


@pytest.fixture(autouse=True)
def notebook(monkeypatch):
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    monkeypatch.setenv("MATHEMA_DEBUG", "1")


def sliced(function, text, **options):
    record = mathema.check(function, mathema.claim(text, "c", "probe", **options), isolate=False)
    return record.exhibits["c"].slice


def square(x: float) -> float:
    return x * x


def force(r: float) -> float:
    return math.log(1 + r) / r


def test_a_slice_holds_real_runs_through_the_witness():
    data = sliced(square, "for x in [0, 3], 2*x >= f(x)")
    (call, squares), (_, bounds) = data.sides
    assert (call.value, data.xs[0], data.xs[-1]) == ("f", 0, 3)
    assert squares == tuple(x * x for x in data.xs) and bounds == tuple(2 * x for x in data.xs)
    assert data.broken == tuple(x > 2 for x in data.xs)
    assert data.broken[data.xs.index(data.witness)]
    errors = [abs(Fraction(x * x) / Fraction(x) ** 2 - 1) for x in data.xs[1:]]
    assert data.errors[1:] == pytest.approx(errors, rel=1e-9, abs=0)


def test_a_range_of_many_decades_is_spaced_by_ratio():
    data = sliced(force, "for r in [1e-18, 0.001], f(r) >= 0.999")
    assert data.xs[len(data.xs) // 2] < 1e-9
    assert data.errors[0] == 1 and data.errors[-1] < 1e-12


def test_the_tolerance_decides_what_is_shaded():
    assert not any(sliced(square, "for x in [0, 1], f(x) == x", tolerance=0.3).broken)


@pytest.mark.parametrize("given", ["assuming x <= 0.5, ", "x <= 0.5 => "])
def test_nothing_is_drawn_where_the_claim_says_nothing(given):
    data = sliced(square, f"for x in [0, 1], {given}f(x) <= 0.25")
    assert [math.isnan(y) for y in data.sides[0][1]] == [x > 0.5 for x in data.xs]


def test_only_the_domain_is_run():
    seen = []

    def watched(n: int, x: float) -> float:
        seen.append((n, x))
        return n * x

    data = sliced(watched, r"for n in [1, 9] \ {5}, x in (0, 1), f(n, x) > 0")
    assert len(data.xs) >= 8
    # The policy line passes missing values on purpose.
    runs = [(n, x) for n, x in seen if None not in (n, x) and not math.isnan(n + x)]
    assert all(n in range(1, 10) and n != 5 and 0 < x < 1 for n, x in runs)


def test_the_variable_that_matters_is_chosen():
    def second(a: float, b: float) -> float:
        return b

    assert sliced(second, "for a in [0, 1], b in [0, 1], f(a, b) < 0.5").variable == "b"


def test_a_vector_varies_its_first_element():
    def total(xs: list[float]) -> float:
        return sum(xs)

    data = sliced(total, "for xs in [0, 1]^n, f(xs) >= 0")
    assert data.variable == "xs[0]" and data.sides[0][1][-1] - data.sides[0][1][0] == pytest.approx(
        1
    )


def test_a_function_with_side_effects_is_not_run_again(tmp_path):
    def logs(x: float) -> float:
        (tmp_path / "log").write_text("")
        return x

    assert sliced(logs, "for x in [0, 1], f(x) == x") is None
    assert not (tmp_path / "log").exists()


def test_past_the_limit_the_gravest_are_drawn_and_the_page_says_so(monkeypatch):
    monkeypatch.setattr(exhibiting, "MAX_EXHIBITS", 1)
    claims = [mathema.claim(f"for x in [0, 1], f(x) < {n}", f"below{n}", "probe") for n in (2, 1)]
    record = mathema.check(square, claims, isolate=False)
    assert record.exhibits["below2"] is None and record.exhibits["below1"].slice
    assert "left out for 1 more" in record._repr_html_()


def test_a_record_shows_in_a_notebook():
    html = mathema.check(force, "for r in [1e-18, 0.001], f(r) >= 0.999")._repr_html_()
    assert html.startswith("<div") and "<script" not in html
    assert html.count("<svg") == 2 and "<mfrac>" in html and "<mark>" in html


def test_without_the_plugin_a_record_is_plain_text(monkeypatch):
    monkeypatch.delitem(registry().plugins, "html")
    record = mathema.check(square, "for x in [0, 1], f(x) < 0", isolate=False)
    assert record._repr_html_() is None and not record.exhibits
