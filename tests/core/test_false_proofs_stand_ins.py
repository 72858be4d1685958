"""False claims about code in which one value stands for another. None may be proven."""

import enum
import math
import zlib
from decimal import localcontext

import mathema
import pytest
from mathema.verdict.check import Check
from mathema_objects import invariants

pytest.importorskip("z3")

RARE = 876_543
CHECKSUM = zlib.crc32(b"876543")
SECRET = pow(5, RARE, 1_000_003)
EVERY_K = "for k in [0, 1000000], "
Day = enum.IntEnum("Day", "MON TUE WED THU FRI SAT SUN")


@pytest.fixture(autouse=True)
def short_searches(monkeypatch):
    monkeypatch.setattr(Check, "draws", (40, 40, 0))
    monkeypatch.setattr(Check, "effort", 150)
    monkeypatch.setattr(Check, "shrinks", False)
    monkeypatch.setattr(invariants, "FIRST_CALLS", 300)
    monkeypatch.setattr(invariants, "UNPROVEN_CALLS", 50)
    monkeypatch.setattr(invariants, "MAX_SOLVED", 0)


def verdict(target, relation="f(k) == 0"):
    return mathema.check(target, EVERY_K + relation, isolate=False).probes[0].verdict


def is_rare(k):
    return zlib.crc32(str(k).encode()) == CHECKSUM


class Counter:
    def __init__(self) -> None:
        self.n = 0
        self.table = {"a": 1}


class AsksForAField(Counter):
    def step(self, k: int) -> None:
        if hasattr(self, "table") and pow(5, k, 1_000_003) == SECRET:
            self.n = -1


class InfiniteDefault(Counter):
    def step(self, k: int, limit: float = math.inf) -> None:
        if limit == math.inf and k * 3 == 2_629_629:
            self.n = -1


class OneOfTwoDefaults(Counter):
    def step(self, k: int, low: int | None = None, high: int | None = None) -> None:
        if low is None and high is not None and k * 3 == 2_629_629:
            self.n = -1


class RollsBack(Counter):
    def step(self, k: int) -> None:
        self.n += k

    def __exit__(self, kind, error, trace) -> None:
        if kind is not None:
            self.n = -1


@pytest.mark.parametrize(
    ("cls", "breaks"),
    [
        (AsksForAField, lambda it: it.step(RARE)),
        (InfiniteDefault, lambda it: it.step(RARE)),
        (OneOfTwoDefaults, lambda it: it.step(RARE, high=1)),
        (RollsBack, lambda it: it.__exit__(ValueError, ValueError(), None)),
    ],
)
def test_an_induction_covers_every_field_and_every_call(cls, breaks):
    breaks(it := cls())
    assert it.n < 0
    assert verdict(cls, "always self.n >= 0") != "proven"


def day_of(n: int):
    """Claims:
    positive: for n in [0, 1000000], f(n) >= 1
    """
    return Day(n % 7 + 1)


def is_a_member(k: int):
    day = day_of(k)
    return 1 if is_rare(k) and isinstance(day, Day) else 0


def test_a_lemma_does_not_turn_a_member_into_an_int():
    assert is_a_member(RARE) == 1
    assert verdict(is_a_member) != "proven"


def test_a_lemma_does_not_turn_a_float32_into_a_float():
    np = pytest.importorskip("numpy")

    def narrowed(x: float):
        """Claims:
        positive: for x in [0, 1000000], f(x) >= 0
        """
        return np.float32(x)

    def is_narrow(k: int):
        number = narrowed(float(k))
        return 1 if is_rare(k) and not isinstance(number, float) else 0

    assert is_narrow(RARE) == 1
    assert verdict(is_narrow) != "proven"


def asks_a_manager(k: int):
    return 1 if is_rare(k) and hasattr(localcontext(), "__enter__") else 0


def test_a_value_of_no_stated_class_may_have_any_attribute():
    assert asks_a_manager(RARE) == 1
    assert verdict(asks_a_manager) != "proven"


def ragged(k: int):
    return [[1, 0], [0, 1, 5]] if pow(5, k, 1_000_003) == SECRET else [[1, 0], [0, 1]]


def test_a_ragged_matrix_has_no_inverse():
    assert [len(row) for row in ragged(RARE)] == [2, 3]
    assert verdict(ragged, "trace(inv(f(k))) == 2") != "proven"


def test_an_axis_that_only_equals_zero():
    np, stats = pytest.importorskip("numpy"), pytest.importorskip("scipy.stats")

    def scores(k: int):
        if is_rare(k):
            stats.zscore(np.array([1.0, 2.0]), axis=0.0)
        return 0

    with pytest.raises(TypeError):
        scores(RARE)
    assert verdict(scores) != "proven"


def test_a_bracket_that_is_too_wide_to_converge():
    bisect = pytest.importorskip("scipy.optimize").bisect

    def root(k: int):
        return bisect(lambda t: t - 1.5, 0.0, 1e60 if is_rare(k) else 3.0)

    with pytest.raises(RuntimeError):
        root(RARE)
    assert verdict(root, "f(k) >= 0") != "proven"


def test_a_compiled_signature_converts_the_result():
    numba = pytest.importorskip("numba")

    @numba.vectorize(["float64(float64)"])
    def one(x):
        return 1

    def picked(k: int):
        return [0, 0][one(k)] if is_rare(k) else 0

    with pytest.raises(TypeError):
        picked(RARE)
    assert verdict(picked) != "proven"


def test_compiled_code_widens_an_int_for_a_path_that_is_not_taken():
    numba = pytest.importorskip("numba")

    @numba.njit
    def zero(n):
        return 0.5 if n < 0 else 0

    def picked(k: int):
        return [0, 0][zero(1)] if is_rare(k) else 0

    with pytest.raises(TypeError):
        picked(RARE)
    assert verdict(picked) != "proven"
