"""Each annotated type is drawn, searched, shown and stored as itself."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from typing import Annotated, NamedTuple, TypedDict
from zoneinfo import ZoneInfo

import mathema
import pytest
from mathema.plugin import Inputs
from mathema.semantics.problem import Problem
from mathema.testing import check_domain

CENT = Decimal("0.01")


def lines(function, text):
    (result,) = mathema.check(function, mathema.claim(text), isolate=False).results
    return [probe for probe in result.probes if probe.line != "policy"]


def to_cents(amount: Decimal) -> Decimal:
    return amount.quantize(CENT)


def added(amounts: list[Decimal]) -> Decimal:
    return sum(amounts, Decimal(0)).quantize(CENT)


def halved(share: Fraction) -> int:
    return round(share * 3) * share.denominator


def renewed(day: date) -> date:
    return day.replace(year=day.year + 1)


def seconds_of(span: timedelta) -> int:
    return span.seconds


def hour_later(moment: datetime) -> timedelta:
    start = moment.replace(tzinfo=ZoneInfo("America/Chicago"))
    end = start + timedelta(hours=1)
    return end.astimezone(timezone.utc) - start.astimezone(timezone.utc)


def utc_hour(moment: datetime) -> int:
    return moment.astimezone(timezone.utc).hour


def inverted(codes: Mapping[int, int]) -> dict[int, int]:
    return {code: key for key, code in codes.items()}


def longest(groups: dict[int, list[Decimal]]) -> int:
    return max(map(len, groups.values()), default=0)


def distinct(tags: frozenset[int]) -> int:
    return len(tags | {0})


def scaled(x: float) -> float:
    return x * 100


@dataclass
class Line:
    price: Decimal
    units: int


class Sale(NamedTuple):
    price: float
    day: date


class Row(TypedDict):
    price: float
    units: int


def invoice(rows: list[Line]) -> Decimal:
    return sum((row.price.quantize(CENT) * row.units for row in rows), Decimal(0))


def weekdays(rows: tuple[Sale, ...]) -> float:
    assert type(rows) is tuple
    return sum(row.price for row in rows if row.day.weekday() < 5)


def takings(rows: list[Row]) -> float:
    return sum(row["price"] * row["units"] for row in rows)


def emptied(rows: list[Line]) -> None:
    for row in rows:
        row.units = 0


def decay(y: float) -> float:
    return -y / 2


def stepped(rate: Callable[[float], float], y: float) -> float:
    return y + rate(y)


BROKEN = [
    (to_cents, "for a in [0, 9] step 0.001, f(a + 0.01) == f(a) + 0.01", "amount=Decimal('0.005')"),
    (to_cents, "f(amount) == amount", "amount=Decimal('0.00"),
    (to_cents, "for amount in {0.5, 0.125}, f(amount) == amount", "amount=Decimal('0.125')"),
    (added, "for amounts in [0, 9]^n step 0.005, f(amounts) == sum(amounts)", "[Decimal('0.005')"),
    (halved, "for share in [0, 1], f(share) != 3 or share == 1", "share=Fraction(1, 3)"),
    (renewed, "f(day) > day", "day=date(2000, 2, 29)"),
    (seconds_of, "for span in [timedelta(0), oo), f(span) == span.total_seconds()", "days=1"),
    (hour_later, "f(moment) == timedelta(hours=1)", "moment=datetime(20"),
    (
        utc_hour,
        'for t in [datetime(2024, 1, 1, tzinfo="Europe/London"), '
        'datetime(2025, 1, 1, tzinfo="Europe/London")] step timedelta(hours=1), f(t) == t.hour',
        "tzinfo=ZoneInfo(key='Europe/London')",
    ),
    (inverted, "for codes in dict[Z, [1, 1e9]], len(f(codes)) == len(codes)", "codes={0: 1, 1: 1}"),
    (inverted, "len(f(codes)) > 0", "codes={}"),
    (longest, "f(groups) < 2", "[Decimal('0'), Decimal('0')]"),
    (distinct, "f(tags) == len(tags)", "tags=frozenset()"),
    (scaled, "for x in [0, 1] step 0.01, f(x) in Z", "x=0.07"),
    (invoice, "for rows.price in [1, 9]^n step 0.01, f(rows) >= 0", "Line(price=Decimal('1.00'), "),
    (weekdays, "for rows.price in [1, 9]^n, f(rows) > 0", "(Sale(price=1.0, day="),
    (takings, "for rows.price in [1, 9]^n, rows.units in [0, 9]^n, f(rows) > 0", "'units': 0}]"),
    (emptied, "for rows.units in [0, 9]^n, after f(rows), rows.units == old(rows.units)", "=1)"),
    (stepped, "let g = decay, for y in [1, 9], f(g, y) > 1", "rate=decay"),
]


@pytest.mark.parametrize(("function", "text", "shown"), BROKEN)
def test_a_witness_is_shown_as_its_type_and_comes_back_from_json(function, text, shown):
    probe = lines(function, text)[-1]
    assert probe.verdict == "falsified"
    assert shown in probe.counterexample
    problem = Problem(function, mathema.claim(text))
    point = problem.restored(json.loads(json.dumps(probe.witness)))
    assert all(point[name] in domain for name, domain in problem.domains.items())
    assert mathema.plain_data.portable(problem.presentable(point)) == probe.witness


@pytest.mark.parametrize(("function", "text"), [each[:2] for each in BROKEN[:9]])
def test_the_domains_conform(function, text):
    for domain in Inputs(function, text).domains.values():
        check_domain(domain)


@pytest.mark.parametrize(
    "text",
    [
        "for amount in [0, 2] step 0.01, f(amount) == amount",
        "for amount in [0, 2] step 0.01, f(amount) == floor(100*amount + 0.5)/100",
        "for amount in [0, 2] step 0.01, f(amount/3) == amount/3",
        "for amount in [0, 0.2] step 0.001, f(amount) in [0, 1] step 0.01",
    ],
)
def test_exact_arithmetic_raises_no_false_alarm(text):
    verdict = "holds" if "/3" in text else "proven"  # most thirds are no Decimal
    assert [probe.verdict for probe in lines(to_cents, text)] == [verdict, verdict]


def test_floats_on_a_step_are_proven():
    probes = lines(scaled, "for x in [0, 1e6] step 0.01, f(x) in Z")
    assert [probe.verdict for probe in probes] == ["proven", "falsified"]


def test_constraints_on_a_decimal_are_its_domain():
    pydantic = pytest.importorskip("pydantic")

    def fee(amount: Annotated[Decimal, pydantic.Field(gt=0, max_digits=3, decimal_places=2)]):
        return 1 / amount

    assert lines(fee, "0.1 < f(amount) <= 100")[0].verdict == "proven"
    assert lines(fee, "f(amount) < 100")[0].witness == {"amount": "0.01"}


def test_inputs_are_built_as_their_types():
    inputs = Inputs(added, "for amounts in [0, 9]^n step 0.01")
    assert repr(inputs.build({"amounts": [150]})) == "{'amounts': [Decimal('1.50')]}"


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize("function", [to_cents, renewed, inverted, invoice, takings, seconds_of])
def test_a_bare_check_needs_no_domain(function):
    verdicts = {each.verdict for each in mathema.check(function, isolate=False).results}
    assert "holds" in verdicts


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("for x in [0, 1] step 0, f(x) > 0", "a step is a number above 0"),
        ("for x in [0, date(2020, 1, 1)], f(x) > 0", "different types"),
        ("for x in [date(2020, 2, 30), oo), f(x) > 0", "undefined"),
        ("for x in [date(2020, 1, 1), oo) step 1, f(x) > 0", "is a duration"),
        ("always f(x) > 0", "objects of a class"),
        ("f(x) in dict[Z, Z]", "only be a variable's domain"),
        ("f(x) > sin(x, axis=1)", "goes with a reduction"),
    ],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(mathema.ClaimError, match=cause):
        Problem(scaled, mathema.claim(text))


def test_a_narrow_scalar_keeps_its_type_and_its_rounding():
    np = pytest.importorskip("numpy")

    def later(now: np.float32) -> np.float32:
        return now + np.float32(0.001)

    def squared(k: np.int16) -> np.int16:
        with np.errstate(over="ignore"):
            return k * k

    mathematics, computation = lines(later, "for now in [0, 86400], f(now) > now")
    assert mathematics.verdict != "falsified"
    assert "now=np.float32(" in computation.counterexample
    assert "k=np.int16(182)" in lines(squared, "for k in N, f(k) == k^2")[1].counterexample


@pytest.mark.slow
def test_a_count_that_wraps_only_on_a_long_vector_is_found():
    np = pytest.importorskip("numpy")

    def cubed(xs: np.ndarray) -> int:
        with np.errstate(over="ignore"):
            return int(np.int32(xs.size) ** 3)

    assert len(lines(cubed, "for xs in [0, 1]^n, f(xs) > 0")[1].witness["xs"]) >= 1291


def test_a_series_is_tried_on_a_shifted_index_and_on_a_stated_one():
    pd = pytest.importorskip("pandas")

    def first(values: pd.Series) -> float:
        return values[0]

    def days(values: pd.Series) -> int:
        return len(values.resample("D").sum())

    probe = lines(first, "for values in [0, 1]^n, f(values) >= 0")[0]
    assert "pd.Series([0.0], index=range(1, 2))" in probe.counterexample
    text = "for s in [0, 1]^n, s.index in [date(2020, 1, 1), date(2020, 3, 1)]^n, f(s) == n"
    assert "pd.DatetimeIndex(['2020-01-01', '2020-01-03'])" in lines(days, text)[0].counterexample
