import enum
import math
import runpy
from dataclasses import dataclass
from random import Random

import mathema
import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st
from mathema.claims import Region
from mathema_hypothesis import examples, points
from mathema_hypothesis.strategies import values

QUICK = settings(phases=[Phase.generate, Phase.shrink])


class Side(enum.Enum):
    BUY = 1
    SELL = 2


@dataclass
class Loan:
    rate: float
    years: int


def fee(amount: float) -> float:
    """Claims:
    rises: for a in [0, 100], b in [0, 100], assuming a < b, f(a) <= f(b)
    """
    if amount > 731.25:
        return 0.0 if amount == 4242.5 else 9.0
    return max(amount / 100, 0.5)


def two(x, y):
    return x, y


def trade(side: Side, loan: Loan, xs: tuple[float, ...]):
    return 1 if side is Side.BUY else -1


def root(x: float) -> float:
    return math.sqrt(x)


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    "function, claim, holds",
    [
        (fee, "rises", lambda a, b: 0 <= a < b <= 100),
        (fee, "", lambda amount: abs(amount) <= 1e100),
        (fee, r"for amount in (0, 1) \ {0.5}, is_deterministic", lambda amount: 0 < amount < 1),
        (two, "for x in N, y in C", lambda x, y: type(x) is int and x >= 0 and type(y) is complex),
        (two, "for x in R^n, y in [1, 2]^n", lambda x, y: len(x) == len(y) and min(y) >= 1),
        (two, "for x in R^(m,n), y in Z^n", lambda x, y: all(len(row) == len(y) for row in x)),
        (two, "for x in [0, 9], y in [0, 9], assuming x + y == 7", lambda x, y: x + y == 7),
        (two, "for x in R^n, y in {1}, assuming dim(x) >= 30", lambda x, y: len(x) >= 30),
        (two, 'for x in L["[ab]{2,9}"], y in {1}', lambda x, y: x[1:] and not x.strip("ab")),
        (root, "for x in [-1, 1], assuming is_defined(f)", lambda x: x >= 0),
        (
            trade,
            "for loan.rate in [0, 1], xs in [0, 1]^n",
            lambda side, loan, xs: side in Side and 0 <= loan.rate <= 1 and type(xs) is tuple,
        ),
    ],
)
def test_points_lie_in_the_domain_and_meet_the_premises(function, claim, holds):
    seen = set()

    @settings(max_examples=15, suppress_health_check=[])
    @given(points(function, claim))
    def run(point):
        assert holds(**point)
        seen.add(repr(point))

    run()
    assert len(seen) > 5


def test_points_shrink():
    assert find(points(fee, "for amount in [3, 1e6]"), lambda p: p["amount"] > 70) == {"amount": 71}
    vectors = points(two, "for x in [0, 9]^n subset Z, y in N^n")
    assert find(vectors, lambda p: max(p["x"]) > 4, settings=QUICK) == {"x": [5], "y": [0]}


class Words:
    """Another plugin's domain, of which only the protocol is known."""

    region, container = Region("s", "language"), None
    stock = Random(0)  # so the same seed does not give the same value twice

    def edges(self, sizes):
        return ["", "a"]

    def draw(self, random, sizes):
        return "".join(self.stock.choices("abc", k=8))

    def simpler(self, value):
        return [value[:i] + value[i + 1 :] for i in range(len(value))]


def test_any_domain_shrinks_by_its_own_steps():
    assert find(values(Words(), {}), lambda word: "cb" in word, settings=QUICK) == "cb"


@pytest.mark.parametrize(
    "claim, said",
    [
        ("rise", "did you mean `rises`"),
        ("for amount in [0, 1], assuming amount > 2", "meets the premises"),
        ("for amount in [0, 1], f(amount) <= 2x", "to multiply"),
    ],
)
def test_mistakes_are_named(claim, said):
    with pytest.raises(mathema.ClaimError, match=said):
        points(fee, claim)


def explicit(function, claim=""):
    seen = []

    @settings(phases=[Phase.explicit])
    @examples(function, claim)
    @given(st.none())
    def run(point):
        seen.append(point)

    run()
    return seen


def test_every_branch_boundary_and_end_is_an_example():
    amounts = [each["amount"] for each in explicit(fee, "for amount in [0, 1e4]")]
    above = math.nextafter(731.25, math.inf)
    assert {0.0, 50.0, 731.25, above, 4242.5, 1e4} <= set(amounts) and len(amounts) < 15


def test_code_that_cannot_be_lifted_has_boundaries_too():
    hidden = eval("lambda n: 'a' if n * 3 < 70001 else 'b'")
    assert {23333, 23334} <= {each["n"] for each in explicit(hidden, "for n in [0, 1e6] subset Z")}


def test_members_of_a_set_come_back_as_themselves():
    assert {each["side"] for each in explicit(trade)} == set(Side)


def test_examples_fit_a_test_with_its_own_strategies():
    @given(st.floats(0, 1))
    @examples(fee, "for amount in [0, 1e4]")
    def run(amount):
        assert fee(amount) > 0, amount

    with pytest.raises(AssertionError, match="4242.5"):
        run()


def test_a_side_effect_is_stopped_and_named(tmp_path):
    path = str(tmp_path / "written")
    with pytest.raises(mathema.MathemaError, match=r"f\(x=.*\) tried to"):
        examples(lambda x: open(path, "w").close(), "for x in [0, 1]")
    assert not any(tmp_path.iterdir())


@pytest.mark.slow
def test_stored_witnesses_come_first(project, monkeypatch):
    source = '''
    def scale(x: float, k: float) -> float:
        """Claims: other: for x in {0.3125}, f(x, 2) == 0"""
        return x * k
    '''
    scale = runpy.run_path(str(project.write("scaling.py", source)), run_name="scaling")["scale"]
    project.run("verify", status=1)
    monkeypatch.chdir(project.root)
    assert explicit(scale, "for x in [0, 1], k in [0, 1]")[0]["x"] == 0.3125
    assert all(each["x"] >= 1 for each in explicit(scale, "for x in [1, 2], k in [0, 1]"))
