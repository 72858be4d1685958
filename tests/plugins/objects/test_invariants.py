"""`always` on a class: what is proven, what is caught, and what must stay open."""

import enum
from dataclasses import dataclass

import mathema
import pytest
from mathema import ClaimError
from mathema.settings import Settings
from mathema_objects.induction import Induction
from mathema_objects.invariant import Invariant
from mathema_objects.invariants import InvariantCheck

pytest.importorskip("z3")

CENTS = "for cents in [0, 1000], always self.balance >= 0"
SHARED: list[int] = []


def lines(cls, text):
    return mathema.check(cls, text, isolate=False).probes


class Account:
    def __init__(self) -> None:
        self.balance = 0

    def deposit(self, cents: int) -> None:
        self.balance += cents

    def withdraw(self, cents: int) -> None:
        if cents > self.balance:
            raise ValueError("insufficient funds")
        self.balance -= cents


def test_induction_names_its_steps():
    mathematics, computation = lines(Account, CENTS)
    assert (mathematics.verdict, computation.verdict) == ("proven", "proven")
    assert "`deposit`, `withdraw`" in mathematics.sketch


class Overdrawn(Account):
    def withdraw(self, cents: int) -> None:
        self.balance -= cents
        if self.balance < 0:
            raise ValueError("insufficient funds")


class WithSetter(Account):
    @property
    def debt(self) -> int:
        return -self.balance

    @debt.setter
    def debt(self, cents: int) -> None:
        self.balance = -cents


class WithOperator(Account):
    def __isub__(self, cents: int):
        self.balance -= cents
        return self


class WithChargingGetter(Account):
    @property
    def statement(self) -> int:
        self.balance -= 1
        return self.balance


class WithOption(Account):
    def close(self, fee: bool = False) -> None:
        self.balance = -1 if fee else 0


class WithMagicSum(Account):
    def bonus(self, cents: int) -> None:
        if cents * 7 + 3 * self.balance == 6199 and cents % 17 == 3:
            self.balance = -1


class WearsOut(Account):
    def __init__(self) -> None:
        self.balance = 500

    def deposit(self, cents: int) -> None:
        pass

    def withdraw(self, cents: int) -> None:
        self.balance -= 1


@pytest.mark.parametrize(
    "cls", [WithSetter, WithOperator, WithChargingGetter, WithOption, WithMagicSum, WearsOut]
)
def test_a_witness_can_be_pasted(cls):
    probe = lines(cls, CENTS)[0]
    assert probe.verdict == "falsified"
    scope = {cls.__name__: cls}
    exec(probe.counterexample, scope)
    (made,) = (each for each in scope.values() if isinstance(each, cls))
    assert made.balance < 0


def test_the_relation_must_survive_a_refusal():
    probe = lines(Overdrawn, CENTS)[0]
    assert probe.counterexample == (
        "overdrawn = Overdrawn(); overdrawn.withdraw(1)  # raises, and then the claim reads -1 >= 0"
    )


class Averaging(Account):
    def share(self) -> int:
        return 100 // self.balance


def test_an_accident_is_no_refusal():
    assert "ZeroDivisionError" in lines(Averaging, CENTS)[0].counterexample
    allowed = CENTS.replace("always", "assuming is_defined(f), always")
    assert lines(Averaging, allowed)[0].verdict == "proven"


class Bucket:
    __slots__ = ("_tokens", "capacity")

    def __init__(self, capacity: int) -> None:
        self.capacity = self._tokens = capacity

    def refill(self) -> None:
        self._tokens = self.capacity

    def take(self) -> None:
        self._tokens = max(0, self._tokens - 1)


def test_a_failed_step_is_strengthened_by_what_is_proven():
    probe = lines(Bucket, "for capacity in [1, 50], always self._tokens >= 0")[0]
    assert probe.verdict == "proven"
    assert "self.capacity >= 1" in probe.sketch


class Evens:
    def __init__(self) -> None:
        self.n = 0

    def tick(self) -> None:
        self.n += 2


def test_a_failed_step_is_no_counterexample():
    probe = lines(Evens, "always self.n != 7")[0]
    assert probe.verdict == "holds"
    assert "`tick` does not keep it from every state" in probe.note


class Aliasing:
    def __init__(self) -> None:
        self.first: list[int] = []
        self.second: list[int] = []

    def link(self, n: int) -> None:
        if n == 7:
            self.second = self.first

    def push(self) -> None:
        self.first.append(1)


class Sharing:
    def __init__(self) -> None:
        self.second = SHARED


class Drifting:
    """Its field is an int until a rare call, after which `double` loses the relation."""

    def __init__(self) -> None:
        self.size = 1

    def drift(self, n: int) -> None:
        if n == 7:
            self.size = 1.5

    def double(self) -> None:
        self.size = 1 if self.size % 1 == 0 else -1


class Resized:
    """The constructor's guard says nothing of later states."""

    def __init__(self, size: int = 1) -> None:
        if size <= 0:
            raise ValueError
        self.size, self.shown = size, 1

    def clear(self, n: int) -> None:
        if n == 7:
            self.size = 0

    def show(self) -> None:
        self.shown = self.size


class Capped:
    limit = 1

    def __init__(self) -> None:
        self.size = 1

    @classmethod
    def lower(cls, n: int) -> None:
        if n == 7:
            cls.limit = 2


class Pausing:
    def __init__(self) -> None:
        self.size = 1

    def visit(self):
        self.size = 0
        yield
        self.size = 1


def test_a_generator_may_be_left_half_way():
    probe = lines(Pausing, "always self.size == 1")[0]
    assert (probe.verdict, "is a generator" in probe.note) == ("holds", True)


class Emptied:
    """Nothing is known of the state in which the relation has no value."""

    def __init__(self) -> None:
        self.items = [1]

    def clear(self, n: int) -> None:
        if n == 7:
            self.items = []

    def fill(self) -> None:
        if not self.items:
            self.items = [5]


@pytest.mark.parametrize(
    ("cls", "text"),
    [
        (Aliasing, "for n in [0, 9], always len(self.second) == 0"),
        (Sharing, "always len(self.second) == 0"),
        (Drifting, "for n in [0, 9], always self.size >= 1"),
        (Resized, "for n in [0, 9], always self.shown >= 1"),
        (Capped, "for n in [0, 9], always self.size >= self.limit"),
        (Emptied, "for n in [0, 9], always max(self.items) <= 1"),
    ],
)
def test_the_induction_fails_with_no_help_from_the_search(cls, text):
    check = InvariantCheck(Invariant(cls, mathema.claim(text)), Settings(), print)
    assert not Induction(check.invariant, check.search, check.settings, check.deadline).prove()


class Phase(enum.Enum):
    OPEN = 1
    SHUT = 2


@dataclass
class Till:
    phase: Phase = Phase.OPEN
    last: int | None = None
    total: float = 0

    def ring(self, price: float) -> None:
        if self.phase is Phase.OPEN:
            self.total += price
            self.last = 1

    def shut(self) -> None:
        self.phase, self.last = Phase.SHUT, None


def test_fields_may_change_their_types_and_a_dataclass_is_known_in_a_worker():
    record = mathema.check(Till, "for price in [0, 9], always self.total >= 0")
    mathematics, computation = record.probes
    assert (mathematics.verdict, computation.verdict) == ("proven", "holds")


class Basket:
    def __init__(self) -> None:
        self.prices: list[int] = []
        self.total = 0

    def add(self, cents: int) -> None:
        self.prices.append(cents)
        self.total += cents

    def undo(self) -> None:
        if self.prices:
            self.total -= self.prices.pop()


def test_a_list_of_any_length():
    text = "for cents in [0, 99], always self.total == sum(self.prices)"
    assert lines(Basket, text)[0].verdict == "proven"


class Logging(Account):
    def __init__(self) -> None:
        super().__init__()
        self.log: list[object] = []

    def deposit(self, cents: int) -> None:
        super().deposit(cents)
        self.log.append(("deposit", cents))


class ReadingItsLog(Logging):
    def audit(self) -> None:
        if len(self.log) == 5000:
            self.balance = -1


@pytest.mark.slow
def test_a_log_is_followed_while_nothing_reads_it():
    assert lines(Logging, CENTS)[0].verdict == "proven"
    assert lines(ReadingItsLog, CENTS)[0].verdict == "holds"


def test_each_element_of_a_list_that_starts_empty():
    text = "for cents in [0, 99], always all(price <= 99 for price in self.prices)"
    assert lines(Basket, text)[0].verdict == "proven"


def test_rounding_breaks_only_the_computation():
    class Tenths:
        def __init__(self) -> None:
            self.left = 0.3

        def pour(self) -> None:
            if self.left > 0.05:
                self.left -= 0.1

    mathematics, computation = lines(Tenths, "always self.left >= 0")
    assert mathematics.verdict != "falsified"
    assert computation.verdict == "falsified"


class Merging(Account):
    def absorb(self, other: "Merging") -> None:
        other.balance -= 1


class Naming(Account):
    def rename(self, name) -> None:
        self.name = name.strip()


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    ("cls", "text", "reason"),
    [
        (Merging, CENTS, "unsupported-type"),
        (Naming, CENTS, "needs-domain"),
        (Account, "always self.balanse >= 0", "unevaluable"),
    ],
)
def test_a_step_that_cannot_be_run_leaves_it_open(cls, text, reason):
    assert {(p.verdict, p.reason) for p in lines(cls, text)} == {("unknown", reason)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("for cent in [0, 1], always self.balance >= 0", "did you mean `cents`"),
        ("for self.balance in [0, 1], always self.balance >= 0", "from the constructor"),
        ("assuming cents <= self.balance, always self.balance >= 0", "not about `self`"),
        ("always old(self.balance) >= 0", "one state"),
        ("always 1 >= 0", "never reads `self`"),
    ],
)
def test_mistakes(text, cause):
    with pytest.raises(ClaimError, match=cause):
        lines(Account, text)
