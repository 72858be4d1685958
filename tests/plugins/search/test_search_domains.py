import math
import sys
from fractions import Fraction
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mathema.claims import Region
from mathema.ir import Range
from mathema_search.domains import provide

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)
LARGEST = sys.float_info.max


def domain(kind="real", *ends, **fields):
    return provide(Region("x", kind, Range(*ends), **fields))


def shrunk(space, value, breaks):
    while (simpler := next(filter(breaks, space.simpler(value)), None)) is not None:
        value = simpler
    return value


def test_ends_are_rounded_to_the_nearest_float():
    closed, opened = domain("real", 0, Fraction(1, 10)), domain("real", 0, Fraction(1, 10), 1, 1)
    assert 0.1 in closed and math.nextafter(0.1, 1) not in closed
    assert 0.1 not in opened and 0.0 not in opened and -0.0 not in opened
    assert {5e-324, math.nextafter(0.1, 0)} <= set(opened.edges({}))


def test_a_real_is_a_finite_float_within_the_limit():
    space = domain(limit=1e12)
    assert 1e12 in space and -1e12 in space
    assert not any(x in space for x in (2e12, 1, True, math.nan, math.inf, "1", None))


def test_excluding_zero_excludes_minus_zero():
    space = domain("real", -1, 1, excluded=(0,))
    assert -0.0 not in space and 0.0 not in space.edges({})
    assert space.nearest(Fraction(0)) == [-5e-324, 5e-324]


def test_only_a_finite_domain_has_members():
    assert domain("int", 1, 10**30).members() == range(1, 10**30 + 1)
    assert domain("int", 1, 4, excluded=(2,)).members() == [1, 3, 4]
    assert domain("int", 0, limit=5).members() is None
    assert domain("real", 1, 1 + Fraction(1, 10**30)).members() is None
    assert domain("real", 2, 2).members() == [2.0]
    assert domain("int", 0, 1, shape=(2,)).members() == [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert domain("int", 0, 1, shape=("n",)).members() is None


def test_equal_members_of_different_types_are_distinct():
    space = domain("set", members=(1, 1.0, True, 1, [2], math.nan))
    assert list(map(repr, space.members())) == ["1", "1.0", "True", "[2]", "nan"]
    assert float("nan") in space and False not in domain("set", members=(0,))


def test_vectors_have_their_shape():
    square = domain("real", 0, 1, shape=("n", "n"))
    assert [[0.0, 1.0], [1.0, 0.5]] in square
    assert not any(x in square for x in ([[0.0, 1.0]], [[0.0], []], [], [0.0], [[2.0]], 0.0))
    assert [] in domain(shape=("n",), may_be_empty=True)


def test_build_makes_a_new_container_of_the_annotated_kind():
    value = [[1.0], [2.0]]
    built = domain(shape=(2, 1)).build(value)
    assert built == value and built[0] is not value[0]
    assert domain(shape=(2,), annotation=tuple[float, ...]).build([1.0, 2.0]) == (1.0, 2.0)


def test_a_language_is_left_to_another_plugin():
    assert domain("language", language="ascii") is None


@pytest.mark.parametrize(
    ("space", "start", "breaks", "simplest"),
    [
        (domain(), -7364.29183, lambda x: x < 0, -1.0),
        (domain(), 8.1234e57, lambda x: x + 1 == x, 1e16),
        (domain(), 3.3e-200, lambda x: x > 0 and 1 + x == 1, 1e-16),
        (domain(), 3.71234567, lambda x: 3.7 < x < 3.8, 3.71),
        (domain("real", 400, 700), 654.321, lambda x: True, 400.0),
        (domain("int"), 10**40 + 7, lambda n: n >= 999_950, 999_950),
        (domain("int", -90, -3), -77, lambda n: True, -3),
        (domain("complex"), 3.25 - 17.5j, lambda z: z.imag != 0, 1j),
        (domain(shape=("n",)), [7.31, 7.31], lambda v: v[0] == v[1] != 0, [1.0, 1.0]),
    ],
)
def test_witnesses_shrink_to_something_readable(space, start, breaks, simplest):
    assert shrunk(space, start, breaks) == simplest


ends = st.sampled_from([-math.inf, -(10**308), -3, 0, 1, 7, 10**17, 10**200, math.inf])
regions = st.builds(
    lambda kind, pair, is_open, **rest: Region(
        "x", kind, Range(*sorted(pair), *[is_open and kind == "real"] * 2), **rest
    ),
    st.sampled_from(["real", "int", "complex"]),
    st.lists(ends, min_size=2, max_size=2, unique=True),
    st.booleans(),
    excluded=st.sampled_from([(), (0,)]),
    shape=st.sampled_from([(), (), ("n",), (2, "n")]),
    limit=st.sampled_from([1e100, LARGEST]),
)


@pytest.mark.slow
@seeded
@given(regions)
def test_every_value_offered_is_in_the_domain(region):
    space, random = provide(region), Random(0)
    drawn = [space.draw(random, {"n": 2}) for _ in range(30)]
    assert all(value in space for value in [*drawn, *space.edges({"n": 2})])
    for value in drawn[:3]:
        assert next(iter(space.nearest(value))) == value
        assert all(each in space for each in space.simpler(value))
        assert not list(space.simpler(shrunk(space, value, lambda each: True)))
