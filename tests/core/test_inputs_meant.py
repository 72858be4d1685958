"""A verdict is about the inputs and the state that the author meant, or else it is unknown."""

import datetime
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Annotated, Literal, NewType, Optional

import mathema
import numpy as np
import polars as pl
import pytest
from annotated_types import Ge, Gt, Interval, Le, MinLen, MultipleOf, Predicate
from numpy.typing import ArrayLike, NDArray
from pydantic import Field

Cents = NewType("Cents", Decimal)
Count = NewType("Count", int)


def lines(function, text, **options):
    claim = mathema.claim(text, name="c", **options)
    return mathema.check(function, claim, isolate=False).probes


def verdicts(function, text, **options):
    return tuple(probe.verdict for probe in lines(function, text, **options)[:2])


def taking(annotation, seen):
    def function(x):
        seen.append(x)
        return 0

    function.__annotations__ = {"x": annotation}
    return function


class Metres(float):
    pass


UNSUPPORTED = [
    (Metres, "for x in [-10, 10], "),
    (Annotated[float, Predicate(float.is_integer)], "for x in [0, 1], "),
    (Annotated[dict[str, float], MinLen(2)], ""),
    (datetime.timedelta, "for x in [0, 10], "),
    (Decimal, "for x in [date(2020, 1, 1), date(2021, 1, 1)], "),
    (dict[str, float], "for x in [0, 1]^n, "),
    (Iterator[float], "for x in [0, 1]^n, "),
]


@pytest.mark.parametrize(("annotation", "clause"), UNSUPPORTED, ids=repr)
def test_a_type_with_no_domain_is_never_given_another(annotation, clause):
    seen = []
    for probe in lines(taking(annotation, seen), f"{clause}f(x) >= 0"):
        assert (probe.verdict, probe.reason) == ("unknown", "unsupported-type")
    assert not seen


@pytest.mark.parametrize("claim", ["for y in [0, 1], f(y) >= 0", "f(0.5) >= 0", "f(2*n) >= 0"])
def test_nor_under_another_name_or_as_a_computed_argument(claim):
    clause = "for n in N, " * ("n" in claim and "for" not in claim)
    assert lines(taking(Metres, []), clause + claim)[0].reason == "unsupported-type"


def remainder(x: Decimal) -> Decimal:
    return x % 3


def test_a_helper_can_make_such_a_value_and_it_is_passed_on_unchanged():
    funcs = {"g": lambda n: Decimal(n)}
    probe = lines(remainder, "for x in [-10, 10] subset Z, f(g(x)) >= 0", funcs=funcs)[0]
    assert (probe.verdict, probe.witness) == ("falsified", {"x": -1})


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    ("annotation", "clause", "is_allowed"),
    [
        (Annotated[float, Le(0.99)], "for x in [0, 1], ", lambda x: 0 <= x <= 0.99),
        (Annotated[float, Gt(0), "metres"], "", lambda x: x > 0),
        (Annotated[int, Interval(gt=2, le=9)], "", lambda x: x in range(3, 10)),
        (Annotated[float, Field(gt=0, lt=1)] | None, "", lambda x: 0 < x < 1),
        (Annotated[int, MultipleOf(5)], "for x in [0, 500], ", lambda x: x % 5 == 0),
        (Annotated[list[Annotated[int, Ge(1)]], MinLen(2)], "", lambda x: x[1:] and min(x) >= 1),
        (Count, "for x in [0, 50], ", lambda x: type(x) is int),
        ("Count", "", lambda x: type(x) is int),
        (list[int], "for x in [0, 9]^n, ", lambda x: {*map(type, x)} == {int}),
        (Literal[1, 2, 7], "for x in [0, 5], ", lambda x: x in (1, 2)),
        (Decimal | float, "for x in [0, 1], ", lambda x: type(x) is float),
        (Cents, "for x in [-10, 10], ", lambda x: type(x) is Decimal),
        (Optional[Fraction], "for x in {1, 2}, ", lambda x: type(x) is Fraction),  # noqa: UP045
        (Annotated[Decimal, Ge(0)], "", lambda x: type(x) is Decimal and x >= 0),
        (np.float32, "for x in [-10, 10], ", lambda x: type(x) is np.float32),
        (pl.LazyFrame, "for x.price in [0, 1]^n, ", lambda x: type(x) is pl.LazyFrame),
        (float | np.ndarray, "for x in [0, 1]^n, ", lambda x: type(x) is np.ndarray),
        (ArrayLike, "for x in [0, 1], ", lambda x: type(x) is float),
        (ArrayLike, "for x in [0, 1]^n, ", lambda x: type(x) is np.ndarray),
        (NDArray[np.uint8], "", lambda x: x.dtype == np.uint8),
        (NDArray[np.uint8], "for x in [0, 999]^n, ", lambda x: x.dtype == np.uint8),
    ],
    ids=lambda each: "" if callable(each) else str(each),
)
def test_every_input_is_of_the_annotated_type(annotation, clause, is_allowed):
    seen = []
    claim = mathema.claim(f"{clause}f(x) == 0", name="c", route="probe")
    inputs = mathema.plugin.Inputs(taking(annotation, seen), claim)
    points = [point for point, _ in inputs.explore() if inputs.admits(point)]
    assert points and all(is_allowed(inputs.build(point)["x"]) for point in points)


def test_each_part_of_a_mixed_tuple_has_its_own_type():
    seen = []
    lines(taking(tuple[float, int], seen), "f(x) == 0", route="probe")
    assert seen and tuple(map(type, seen[0])) == (float, int)


def odds(p: Annotated[float, Ge(0), Le(0.99)]) -> float:
    return p / (1 - p)


def test_a_constraint_is_the_domain_of_a_proof():
    assert verdicts(odds, "f(p) >= 0")[0] == "proven"
    assert verdicts(odds, "for p in [0, 1], f(p) <= 100")[0] == "proven"
    assert verdicts(odds, "for q in [0, 1], f(1 - q) <= 100")[0] == "proven"
    assert verdicts(odds, "f(p) <= 98")[0] == "falsified"


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    "imported",
    [
        "from decimal import Decimal",
        "from not_installed import Decimal",
        "Decimal = dict[str, int]",
    ],
)
def test_a_type_imported_for_the_checker_alone_is_still_read(project, imported):
    source = f"""
        from __future__ import annotations
        from typing import TYPE_CHECKING
        if TYPE_CHECKING:
            from collections.abc import Sequence
            {imported}
        def rest(x: Decimal):
            "Claims:\\n  c: for x in [-10, 10], f(x) >= 0"
            return x % 3
        def size(xs: Sequence[int]):
            "Claims:\\n  c: f(xs) >= 1"
            return len(xs)
    """
    project.write("m.py", source)
    probes = project.probes("m.py", status=1)
    if imported == "from decimal import Decimal":
        assert "Decimal('-" in probes["m.rest:c"]["counterexample"]
    else:
        assert probes["m.rest:c"]["reason"] == "unsupported-type"
    assert probes["m.size:c"]["counterexample"].startswith("size(xs=[])")


@pytest.mark.skipif(sys.version_info < (3, 12), reason="the `type` statement")
def test_a_type_statement_is_read_through():
    names = {"Decimal": Decimal}
    source = "type Many[T] = list[T]\ntype Money = Decimal\ntype Counts = Many[int]"
    exec(textwrap.dedent(source), names)
    seen = []
    lines(taking(names["Money"], seen), "for x in [0, 1], f(x) == 0", route="probe")
    assert type(seen[0]) is Decimal
    seen = []
    lines(taking(names["Counts"], seen), "f(x) == 0", route="probe")
    assert [] in seen and type(seen[0]) is list


def steps(xs: list[int]) -> list[int]:
    return [xs[i + 1] - xs[i] for i in range(len(xs) - 1)]


def paired(xs: list[int], ys: list[int]) -> int:
    return min(len(xs), len(ys))


def average(xs: list[int]) -> float:
    return sum(xs) / len(xs)


def test_a_list_with_no_domain_may_be_empty_and_has_its_own_length():
    probe = lines(steps, "len(f(xs)) == len(xs) - 1")[0]
    assert (probe.verdict, probe.witness) == ("falsified", {"xs": []})
    assert verdicts(paired, "f(xs, ys) == len(xs)")[0] == "falsified"
    assert not any("empty" in each.note for each in lines(paired, "f(xs, ys) <= len(xs)"))


def test_one_written_with_a_length_is_never_empty_and_the_verdict_says_so():
    probe = lines(steps, "for xs in Z^n, len(f(xs)) == len(xs) - 1")[0]
    assert (probe.verdict, probe.note) == ("proven", "`xs` is never empty")


@pytest.mark.parametrize(
    "relation", ["f(xs) <= max(xs)", "min(xs) <= f(xs)", "f(xs) - max(xs) <= 0"]
)
def test_an_input_at_which_a_term_has_no_value_lies_outside(relation):
    probe = lines(average, f"let |inf| be 1000, {relation}")[0]
    assert probe.verdict == "proven"
    assert "no value at xs=[]" in probe.note


def test_but_the_function_must_answer_where_the_terms_do():
    assert lines(average, "let |inf| be 1000, f(xs) <= sum(|xs|)")[0].witness == {"xs": []}


def scaled(x: float, factor: float = 1.0) -> float:
    return x * factor


def test_a_parameter_with_a_domain_is_always_passed():
    assert verdicts(scaled, "for x in [1, 2], factor in [2, 3], f(x) == x*factor")[0] == "proven"
    assert (
        verdicts(scaled, "for x in [1, 2], factor in [2, 3], f(x) < factor + 1")[0] == "falsified"
    )


def grow(a: list[int], b: list[int]) -> int:
    a.append(0)
    return len(b)


def same(a: list[int], b: list[int]) -> int:
    return 1 if a is b and len(a) == 77 else 0


def test_a_variable_passed_twice_is_one_object():
    assert verdicts(grow, "for xs in Z^n, f(xs, xs) == n + 1") == ("holds", "holds")
    assert verdicts(same, "for xs in Z^n, f(xs, xs) == 0")[0] != "proven"


class Account:
    def __init__(self, owner: int):
        self.balance, self.history = 0, []

    def withdraw(self, cents: int) -> int:
        self.balance -= cents + 1
        self.history.append(cents)
        return cents

    def entries(self) -> int:
        return len(self.history) + self.balance


ACCOUNT = "for self.balance in [0, 100] subset Z, cents in [0, 100], assuming cents <= self.balance"


def test_an_object_is_made_by_its_constructor_before_a_field_is_set():
    claim = "for self.balance in [0, 100] subset Z, f() == self.balance"
    assert verdicts(Account.entries, claim)[0] == "proven"


def test_a_claim_whose_truth_turns_on_when_it_is_read_asks_which():
    for probe in lines(Account.withdraw, f"{ACCOUNT}, f(cents) == cents and self.balance >= 0")[:2]:
        assert (probe.verdict, probe.reason) == ("unknown", "ambiguous-state")
        assert "`after f(...), ...`" in probe.note and "`old(...)`" in probe.note
    assert lines(grow, "for a in Z^n, b in Z^n, f(a, b) == len(a)")[0].reason == "ambiguous-state"
    unread = lines(Account.withdraw, f"{ACCOUNT}, f(cents) == cents and len(self.history) == 0")
    assert unread[0].reason == "ambiguous-state"


@pytest.mark.parametrize(
    ("relation", "verdict"),
    [
        ("f(cents) == cents and self.balance >= -1", "holds"),
        ("f(cents) == cents and old(self.balance) >= 0", "holds"),
        ("after f(cents), self.balance >= 0", "falsified"),
        ("after f(cents), self.balance == old(self.balance) - result - 1", "proven"),
        ("after f(cents), len(self.history) == old(len(self.history)) + 1", "proven"),
    ],
)
def test_after_and_old_say_which(relation, verdict):
    assert verdicts(Account.withdraw, f"{ACCOUNT}, {relation}")[1] == verdict


@dataclass
class Basket:
    rate: float
    items: list[float] = field(default_factory=list)

    def count(self) -> int:
        return len(self.items)


def test_a_field_with_a_default_is_read_from_the_object():
    assert verdicts(Basket.count, "f() == len(self.items)")[1] != "falsified"


@pytest.mark.slow
def test_a_run_that_is_merely_too_long_is_set_aside(project):
    source = """
        def total(n: int) -> int:
            "Claims:\\n  c: for n in N, 2*f(n) == n*(n + 1)"
            result = i = 0
            while i < n:
                i += 1
                result += i
            return result
        def compiled(n: int) -> int:
            "Claims:\\n  c: for n in [0, 1e15], 2*f(n) == n*(n + 1)"
            return sum(range(n + 1))
        def stalls(x: float) -> float:
            "Claims:\\n  c: for x in [0, 1e17], f(x) <= 1"
            while x > 1e16:
                x -= 1
            return 0.0
    """
    project.write("m.py", source)
    probes = project.probes("m.py", "--timeout", "10", status=1)
    for name in ("total", "compiled"):
        assert probes[f"m.{name}:c"]["verdict"] == "proven"
        assert "too long and set aside" in probes[f"m.{name}:c"]["note"]
        assert probes[f"m.{name}:c[float]"]["verdict"] in ("proven", "holds")
    assert "never ends in floats" in probes["m.stalls:c[float]"]["counterexample"]


def depth(n: int) -> int:
    return 0 if n == 0 else 1 + int(str(depth(n - 1)).zfill(3))


@pytest.mark.slow
def test_the_recursion_limit_falsifies_only_the_computation():
    mathematics, computation = verdicts(depth, "for n in [0, 50000], f(n) == n")
    assert mathematics != "falsified" and computation == "falsified"


def test_a_compiled_method_is_given_an_object_of_its_class():
    record = mathema.check(str.isdigit, claims=["f() == f()"], isolate=False)
    assert record.results[0].verdict in ("proven", "holds")
