"""What a claim's terms mean, on graphs and in runs alike."""

import calendar
import csv
import math
import shutil
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import mathema
import numpy as np
import pytest
from mathema.errors import ClaimError


def first_line(function, text, **options):
    claim = mathema.claim(text, name="c", **options)
    return mathema.check(function, claim, isolate=False).probes[0]


def verdict(function, text, **options):
    return first_line(function, text, **options).verdict


def is_rare(n):
    return n * n % 1000003 == 834600


def identity(x: float) -> np.ndarray:
    return np.eye(2)


def labelled(n: int):
    return "none" if n == 3 else n


def forgetful(n: int):
    return None if n == 3 else n


def dropping(xs: list[float]) -> list[float]:
    return xs[1:] if len(xs) == 5 else xs


def shifted(x: float) -> float:
    return x - 1


def test_a_field_of_an_array_is_read_from_the_array():
    assert verdict(identity, "f(x) == f(x).T") == "proven"
    assert verdict(identity, "f(x).T == 2*f(x)") == "falsified"


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    ("function", "claim"),
    [
        (identity, "f(x) == f(x).transposed"),
        (identity, "not f(x) == f(x).transposed"),
        (labelled, "for n in [0, 9], f(n) >= 0"),
        (dropping, "for xs in [0, 1]^n, f(xs) - xs == 0"),
        (shifted, "for x in [0, 4], sqrt(f(x)) <= 2"),
    ],
)
def test_a_term_that_cannot_be_evaluated_on_a_result_leaves_the_claim_unknown(function, claim):
    probe = first_line(function, claim)
    assert (probe.verdict, probe.reason) == ("unknown", "unevaluable")


def test_no_result_at_all_breaks_a_claim_about_its_value():
    assert first_line(forgetful, "for n in [0, 9], f(n) >= 0").witness == {"n": 3}
    assert verdict(forgetful, "for n in [0, 9], assuming is_defined(f), f(n) >= 0") == "proven"


def twice(k: int) -> int:
    return 2 * k


def test_a_binder_does_not_capture_the_variable_of_a_let():
    clauses = "let top = 2*k, for k in [5, 9]"
    assert verdict(twice, f"{clauses}, Sum(top, k, 1, 3) == 3*f(k)") == "proven"
    assert verdict(twice, f"{clauses}, Sum(top, k, 1, 3) <= f(k) + 2") == "falsified"
    assert verdict(twice, f"{clauses}, Sum(f(k), k, 1, 3) == 12") == "proven"
    with pytest.raises(ClaimError, match="`top` mentions `k`, which is bound here"):
        verdict(twice, "let top = 2*k, Sum(top, k, 1, 3) <= f(k)")


def turned(n: int):
    return (1.0, complex(0, 1) if is_rare(n) else 1.0)


def test_a_complex_number_anywhere_in_a_result_stops_a_proof():
    assert verdict(turned, "for n in [0, 1e6], abs(f(n)[1]) <= 1") != "proven"
    assert verdict(turned, "for n in [0, 1e6], f(n)[0] == 1") != "proven"


def padded(xs: list[float]):
    return tuple(xs + [0.0])


def test_a_result_is_passed_on_in_its_own_container():
    assert verdict(padded, "for xs in [0, 1]^n, f(f(xs)) <= 1") == "falsified"


def quotient(x: float) -> float:
    return (x * x - 1) / (x - 1)


def test_is_defined_excuses_only_the_function_that_it_names():
    def simplified(x: float) -> float:
        return x + 1

    domain, funcs = "for x in [0, 2]", {"g": quotient}
    assert (
        verdict(simplified, f"{domain}, assuming is_defined(f), f =:= g", funcs=funcs)
        == "falsified"
    )
    assert (
        verdict(simplified, f"{domain}, assuming is_defined(g), f =:= g", funcs=funcs) == "proven"
    )
    assert verdict(quotient, f"{domain}, assuming is_defined(f), g =:= f", funcs=funcs) == "proven"


def pair(x: float) -> list[float]:
    return [x - 1, x + 1]


@pytest.mark.parametrize(
    ("relation", "expected"),
    [
        ("f(x) != 0", "falsified"),
        ("f(x) != 5", "proven"),
        ("f(x) not in [2.5, 4]", "falsified"),
        ("f(x) not in [4, 5]", "proven"),
        ("f(x) not in {0, 9}", "falsified"),
        ("f(x) != [0, 0]", "proven"),
        ("f(1) in {0, 2}", "proven"),
        ("f(1) in {[0, 2], [9, 9]}", "proven"),
        ("f(1) in {[2, 0], [9, 9]}", "falsified"),
    ],
)
def test_a_vector_is_held_against_a_number_element_by_element(relation, expected):
    assert verdict(pair, f"for x in [0, 2], {relation}") == expected


def length(v: list[float]) -> float:
    return v[0] * v[0] + v[1] * v[1]


def test_a_whole_vector_or_a_variable_can_be_left_out():
    assert verdict(length, r"for v in [-1, 1]^2 \ {[0, 0]}, f(v) > 0") == "proven"
    assert verdict(length, r"for v in [-1, 1]^2 \ {[0, 0]}, v[0] != 0 or f(v) < 0") == "falsified"
    assert verdict(twice, r"for j in {1, 2}, k in {1, 2} \ {j}, f(k) != 2*j") == "proven"
    with pytest.raises(ClaimError, match="can only be left out last"):
        verdict(length, r"for v in ([-1, 1]^2 \ {[0, 0]})^n, f(v) > 0")


def copy_rows(n: int) -> int:
    raise shutil.Error("no rows")


def test_an_exception_is_known_by_its_class():
    assert verdict(copy_rows, "raises(f(n), shutil.Error)") == "proven"
    assert verdict(copy_rows, "raises(f(n), IOError)") == "proven"
    assert verdict(copy_rows, f"raises(f(n), {csv.__name__}.Error)") == "falsified"
    with pytest.raises(ClaimError, match="several exceptions are named `Error`"):
        verdict(copy_rows, "raises(f(n), Error)")


@pytest.mark.parametrize(
    "kind", [set, frozenset, deque, dict.fromkeys, lambda xs: range(1, xs[1] + 1)]
)
def test_a_reduction_reads_any_collection(kind):
    def ends(n: int):
        return kind([1, n])

    assert verdict(ends, "for n in [1, 9], max(f(n)) == n and min(f(n)) == 1") in (
        "proven",
        "holds",
    )
    assert verdict(ends, "for n in [1, 9], max(f(n)) == 1") == "falsified"


@pytest.mark.parametrize(
    ("domain", "least"),
    [
        ("(log(8, 2), 9]", 4),
        ("[log(8, 2), 9]", 3),
        ("(3 - exp(-99), 9]", 3),
        ("[3 + exp(-99), 9]", 4),
    ],
)
def test_an_end_beside_a_whole_number_is_placed_exactly(domain, least):
    assert verdict(twice, f"for k in {domain}, f(k) >= {2 * least}") in ("proven", "holds")
    assert verdict(twice, f"for k in {domain}, f(k) > {2 * least}") == "falsified"


@dataclass
class Loan:
    rate: float

    def __post_init__(self):
        self.horizon = math.inf if self.rate == 0.7312894 else 30.0


class Raw(NamedTuple):
    level: int


class Reading(Raw):
    @property
    def level(self):
        return -1 if is_rare(self[0]) else self[0]


class Backwards(Raw):
    def __getitem__(self, index):
        return -1


def test_an_infinite_field_is_no_refusal():
    def sensitivity(loan: Loan) -> float:
        return 1 / (loan.rate - 0.7312894)

    assert verdict(sensitivity, "for loan.rate in [0, 1], f(loan) != 0") == "falsified"


def test_a_result_is_read_as_its_class_reads_it():
    def reading(n: int):
        return Reading(n)

    def backwards(n: int):
        return Backwards(n) if is_rare(n) else Raw(n)

    assert verdict(reading, "for n in [0, 1e6], f(n).level >= 0") != "proven"
    assert verdict(backwards, "for n in [0, 1e6], f(n)[0] >= 0") != "proven"


def test_a_module_that_has_a_function_of_its_own_name_can_be_named():
    claim = "let g = calendar.isleap, for y in [1900, 2100] subset Z, (f(y, y + 1) == 1) == g(y)"
    assert verdict(calendar.leapdays, claim) == "proven"


def parts(x: float) -> dict[str, float]:
    return {"whole": x / 3 * 3}


def test_numbers_inside_a_dict_get_the_allowance():
    claim = mathema.claim(
        "for x in [1, 2], f(x/10) == g(x/10)", funcs={"g": lambda x: {"whole": x}}
    )
    record = mathema.check(parts, claim, isolate=False)
    assert [probe.verdict for probe in record.probes[:2]] == ["holds", "holds"]
