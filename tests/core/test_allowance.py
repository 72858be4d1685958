"""How far the computation may miss, and what a claim can state with `within`."""

import math
import struct
from decimal import Decimal

import mathema
import numpy as np
import pytest
from mathema.errors import ClaimError
from numpy.typing import NDArray


def lines(function, text, seed=0, **options):
    claim = mathema.claim(text, name="c", **options)
    return mathema.check(function, claim, isolate=False, seed=seed).probes[:2]


def verdicts(function, text, **options):
    return tuple(probe.verdict for probe in lines(function, text, **options))


def opaque(x):
    return struct.unpack("d", struct.pack("d", x))[0]


def spread(a: float, b: float) -> float:
    return (a * a + b * b) / 2 - ((a + b) / 2) ** 2


def clamped_spread(a: float, b: float) -> float:
    return max(spread(a, b), 0.0)


def test_a_bound_on_a_plain_number_has_no_allowance_and_each_remedy_works():
    claim = "for a in [0, 10], b in [0, 10], f(a, b) >= 0"
    mathematics, computation = lines(spread, claim)
    assert (mathematics.verdict, computation.verdict) == ("proven", "falsified")
    assert spread(**computation.witness) < 0
    assert "a few ulps" in computation.note and "`max(..., 0.0)`" in computation.note
    within = computation.note.partition("write `")[2].partition("`")[0]
    assert verdicts(spread, f"{claim} {within}") == ("proven", "proven")
    assert verdicts(clamped_spread, claim) == ("proven", "proven")
    assert verdicts(spread, claim.replace(">= 0", "in [0, 25]"))[1] == "falsified"
    assert verdicts(spread, claim, tolerance=1e-9) == ("proven", "proven")


def tail(x: float) -> float:
    return 1 - math.erf(x)


def test_a_result_that_has_lost_every_digit_is_falsified():
    mathematics, computation = lines(tail, "for x in [6, 9], f(x) == erfc(x)")
    assert (mathematics.verdict, computation.verdict) == ("proven", "falsified")
    assert "ulps" not in computation.note


def photon(wavelength: float) -> float:
    return opaque(6.62607015e-34 * 299792458 / wavelength / 2)


def test_a_tiny_result_that_is_twice_too_small_is_falsified_without_a_formula():
    claim = "for wavelength in [4e-7, 7e-7], f(wavelength) == 6.62607015e-34*299792458/wavelength"
    assert verdicts(photon, claim) == ("falsified", "falsified")


@pytest.mark.parametrize("unit", [1e-20, 1.0, 1e20])
@pytest.mark.parametrize("hide", [float, opaque])
def test_a_verdict_does_not_depend_on_the_units(unit, hide):
    def round_trip(x: float) -> float:
        return hide(((x + 273.15) - 273.15) * unit)

    def residual(x: float) -> float:
        return hide((((x + 273.15) - 273.15) - x) * unit)

    def biased(x: float) -> float:
        return hide((x + 1e-5) * unit)

    def is_false(function, relation):
        return "falsified" in verdicts(function, f"for x in [-40, 40], {relation}")

    assert not is_false(round_trip, f"f(x) == x*{unit}")
    assert not is_false(round_trip, f"f(x) - x*{unit} == 0")
    assert not is_false(round_trip, f"f(x) <= x*{unit}")
    assert is_false(biased, f"f(x) == x*{unit}")
    assert is_false(biased, f"f(x) - x*{unit} == 0")
    assert is_false(biased, f"f(x) <= x*{unit}")
    if hide is float or unit <= 1:  # unseen values are taken to be as large as the arguments
        assert not is_false(residual, "f(x) == 0")


def kelvin_and_back(x: float) -> float:
    return (x + 273.15) - 273.15


def test_a_line_that_needs_the_allowance_says_so():
    notes = {
        lines(kelvin_and_back, "for x in [-40, 40], f(x) == x", seed=s)[1].note for s in (0, 1)
    }
    assert all(note.startswith("it needs the allowance: the worst miss seen is") for note in notes)
    assert "allowance" not in lines(clamped_spread, "for a in [0, 1], f(a, a) >= 0")[1].note


def steep(x: float) -> float:
    return opaque(x**12 * (2 if x < 5 else 1))


def test_the_floor_of_huge_results_does_not_hide_a_wrong_small_one():
    assert verdicts(steep, "for x in [1, 1000], f(x) == x^12")[0] == "falsified"


def annuity(rate: float, n: int) -> float:
    return ((1 + rate) ** n - 1) / rate


def test_vast_results_excuse_no_loss_among_the_small_ones():
    computation = lines(annuity, "for rate in [1e-18, 0.2], n in [1, 360], f(rate, n) >= 0.9*n")[1]
    assert computation.verdict == "falsified" and "within" not in computation.note


def sine(x: float) -> float:
    return x - x**3 / 6


@pytest.mark.parametrize(
    ("relation", "verdict"),
    [
        ("f(x) == sin(x) within 3e-4", "proven"),
        ("f(x) == sin(x) within 2e-4", "falsified"),
        ("f(x) >= sin(x) within 3e-4", "proven"),
        ("f(x) >= sin(x) within 2e-4", "falsified"),
        ("f(x) == sin(x) within 6e-4 relative", "proven"),
        ("f(x) == sin(x) within 5e-4 relative", "falsified"),
        ("f(x) in [0.1, 0.479] within 1e-3", "proven"),
        ("f(x) != sin(x) within 1e-4", "falsified"),
        ("(f(x) >= sin(x) and f(x) <= sin(x)) within 3e-4", "proven"),
        ("f(x) >= sin(x) and f(x) <= sin(x) within 3e-4", "falsified"),
    ],
)
def test_within_is_on_both_lines(relation, verdict):
    mathematics, computation = verdicts(sine, f"for x in [0.1, 0.5], {relation}")
    assert mathematics == verdict
    assert (computation == "falsified") == (verdict == "falsified")


@pytest.mark.parametrize("amount", ["x", "-1", "f(x)", '"a"', "oo"])
def test_within_takes_a_constant(amount):
    with pytest.raises(ClaimError, match="`within` takes a number"):
        lines(sine, f"f(x) == x within {amount}")


def test_the_new_words_are_not_reserved():
    def total(within: float, relative: float, after: float, old: float, result: float) -> float:
        return within + relative + after + old + result

    names = ["within", "relative", "after", "old", "result"]
    domains = ", ".join(f"{name} in [0, 1]" for name in names)
    assert verdicts(total, f"for {domains}, f() == {' + '.join(names)} within 0")[0] == "proven"


def cents(n: int) -> Decimal:
    return Decimal(n) / 100


def test_a_literal_is_exact_beside_a_decimal():
    assert verdicts(cents, "for n in [7, 10], f(n) >= 0.07") == ("proven", "proven")
    assert verdicts(cents, "for n in [0, 99], f(n + 1) - 0.01 == f(n)") == ("proven", "proven")
    assert verdicts(cents, "f(1000000001) == 10000000.02")[1] == "falsified"


def largest(x: NDArray[np.float32]) -> float:
    return x.max()


def thirds(x: NDArray[np.float32]) -> float:
    return (x / 3).sum() * 3


def drifted(x: NDArray[np.float32]) -> float:
    return (x[0] + np.float32(1e5)) - np.float32(1e5)


def narrowed_inside(x: float) -> float:
    return float((np.float32(x) + np.float32(1e4)) - np.float32(1e4))


@pytest.mark.slow
def test_a_float32_domain_holds_only_float32s_and_has_its_own_allowance():
    assert verdicts(largest, "for x in [0, 0.1]^n, f(x) <= 0.1") == ("holds", "holds")
    assert verdicts(largest, "for x in [0.7, 1]^n, f(x) >= 0.7") == ("holds", "holds")
    assert verdicts(thirds, "for x in [1, 2]^n, f(x) == sum(x)") == ("holds", "holds")
    assert verdicts(thirds, "for x in [1, 2]^n, f(x) == 2*sum(x)")[0] == "falsified"


@pytest.mark.slow
def test_a_float32_loss_is_not_blamed_on_the_mathematics():
    assert verdicts(drifted, "for x in [0.1, 1]^n, f(x) == x[0]") == ("unknown", "falsified")
    assert verdicts(narrowed_inside, "for x in [0.1, 1], f(x) == x") == ("proven", "falsified")


def slope(x: float) -> float:
    return np.float64(opaque(x * x - 4)) / np.float64(x - 2)


def test_an_exact_zero_over_zero_is_blamed_on_the_mathematics():
    mathematics, _ = lines(slope, "for x in [0, 4], f(x) >= 0")
    assert (mathematics.verdict, mathematics.witness) == ("falsified", {"x": 2.0})


def ripple(x: float) -> float:
    return abs(math.sin(x) * math.cos(x))


@pytest.mark.slow
def test_an_integral_with_kinks_is_falsified_only_if_false():
    assert verdicts(ripple, "integrate(f(x), x, 0, 2*pi) == 1")[0] == "falsified"
    assert verdicts(ripple, "integrate(f(x), x, 0, 2*pi) == 2")[0] in ("holds", "proven")


def test_a_tiny_derivative_is_not_excused():
    def energy(x: float) -> float:
        return opaque(1e-19 * x * x)

    assert verdicts(energy, "for x in [1, 2], f'(x) == 1e-19*x")[0] == "falsified"
    assert verdicts(energy, "for x in [1, 2], f'(x) == 2e-19*x")[0] == "holds"
