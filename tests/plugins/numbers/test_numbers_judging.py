"""Verdicts and statistics, on values that are given."""

import statistics
from random import Random

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from mathema_numbers import noise, student
from mathema_numbers.comparing import compare
from mathema_numbers.documents import Occurrence
from mathema_numbers.judging import judge
from mathema_numbers.lockfile import Budget, Entry
from mathema_numbers.printed import read
from scipy import stats


def printed(text, relation="eq", quantity="value"):
    return Occurrence("a.md", 1, "a", relation, quantity, read(text))


def judged(entry, *how):
    return judge([printed(*how)], {"a": entry}, 0.01)[0]


def noisy(value, sigma, reference=None, **ladders):
    return Entry("seeded", value, reference=reference, budget=Budget(sigma, None, ladders))


def sampled(seed, size=32, mean=1.0):
    random = Random(seed)
    values = [random.gauss(mean, 0.1) for _ in range(size)]
    sd = statistics.stdev(values)
    return values, Entry("random", statistics.fmean(values), sd=sd, replicates=size)


@pytest.mark.parametrize(
    ("entry", "how", "verdict", "right"),
    [
        (Entry("exact", 1234567.89), ["1,234,568"], "supported", ""),
        (Entry("exact", 1234567.89), ["1,234,567"], "violated", "1,234,568"),
        (Entry("exact", 1234567), ["1.23 million"], "supported", ""),
        (Entry("exact", 10**20 + 1, rtol=0.1), [str(10**20)], "violated", str(10**20 + 1)),
        (Entry("exact", 0.285), ["0.29"], "supported", ""),
        (Entry("exact", 0.1), ["0.1", "le"], "supported", ""),
        (Entry("exact", 0.1), ["0.1", "gt"], "violated", "0.0"),
        (Entry("exact", 0.64), ["62.9%"], "violated", "64.0%"),
        (Entry("exact", 7), ["5", "lt"], "violated", "8"),
        (Entry("seeded", 1.0, rtol=0.01), ["1.005"], "supported", ""),
        (noisy(1.23456, 1e-4), ["1.23456"], "rounding-limited", "1.23"),
        (noisy(1.001, 1e-4, "1.000000"), ["0.002", "lt", "error"], "supported", ""),
        (noisy(1.001, 1e-4, "1.000000"), ["0.0012", "lt", "error"], "rounding-limited", "0.0014"),
        (noisy(1.001, 1e-4, "1.000000"), ["1e-4", "lt", "error"], "violated", "2e-3"),
        (noisy(1.0, 1e-9, "1.00"), ["0.001", "lt", "error"], "unsupported", "0.006"),
        (Entry("random", 2.0, replicates=8), ["2.1"], "violated", "2.0"),
    ],
)
def test_verdicts(entry, how, verdict, right):
    assert (judged(entry, *how).verdict, judged(entry, *how).suggestion) == (verdict, right)


@given(
    st.floats(-1e9, 1e9),
    st.sampled_from(["0.12", "3", "1.5e3", "12.5%", "10^{2}"]),
    st.sampled_from(["eq", "lt", "le", "gt", "ge"]),
)
@example(0.02, "0.12", "gt")
def test_the_text_that_would_be_right_passes(value, text, relation):
    first = judged(entry := Entry("exact", value), text, relation)
    assert first.passes or judged(entry, first.suggestion, relation).passes


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (noisy(1.01, 1e-9, "1.000000", n=[(10, 1.1), (1000, 1.001)]), "n"),
        (noisy(1.01, 1e-2, "1.000000", n=[(1000, 1.001)]), "rounding"),
        (noisy(1.01, 1e-9, "1.0"), "reference"),
        (noisy(1.01, 1e-9, "1.000000", n=[(1000, 1.0099)]), "unexplained"),
    ],
)
def test_what_dominates_the_error(entry, cause):
    assert noise.dominant(entry) == cause


@pytest.mark.parametrize("freedom", [1, 2.5, 31, 999, 20_000])
@pytest.mark.parametrize("t", [-3, 0, 1e-3, 0.7, 2.7, 9, 30, 60, 1e9])
def test_the_t_distribution_agrees_with_scipy(t, freedom):
    assert student.tail(t, freedom) == pytest.approx(stats.t.sf(t, freedom), rel=1e-8, abs=1e-290)


@pytest.mark.parametrize("seed", range(5))
def test_the_tests_agree_with_scipy(seed):
    values, entry = sampled(seed)
    others, other = sampled(seed + 10, 9, 1.05)
    expected = [
        stats.ttest_1samp(values, 1.065).pvalue,
        stats.ttest_1samp(values, 0.98, alternative="greater").pvalue,
        stats.ttest_1samp(values, 0.98, alternative="less").pvalue,
    ]
    found = [judged(entry, *how).p for how in (["1.07"], ["0.98", "lt"], ["0.98", "ge"])]
    assert found == pytest.approx(expected)
    errors = entry.standard_error, other.standard_error
    assert student.welch(entry.value - other.value, errors, (32, 9)) == pytest.approx(
        stats.ttest_ind(values, others, equal_var=False).pvalue
    )
    reach = stats.t.ppf(0.995, 31) * entry.standard_error
    assert reach <= noise.finest_unit(entry, 0.01) / 2 < 10 * reach


def test_holm_spans_the_run():
    assert student.holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    entries = {"a": Entry("random", 1.0, sd=0.4, replicates=16)}
    doubtful, plain = printed("0.72", "lt"), printed("1.0")
    assert not judge([doubtful], entries, 0.01)[0].passes
    assert judge([doubtful, plain], entries, 0.01)[0].passes


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        (None, Entry("exact", 1), "added"),
        (Entry("exact", 1), None, "removed"),
        (Entry("exact", 1), Entry("exact", 1), "unchanged"),
        (Entry("exact", 1.0), Entry("exact", 1.0000000000000002), "moved"),
        (Entry("exact", 1.0), Entry("seeded", 1.0), "moved"),
        (Entry("seeded", 1.0), Entry("seeded", 1 + 1e-13, rtol=1e-12), "within-noise"),
        (noisy(1.0, 1e-3), noisy(1.002, 1e-3), "within-noise"),
        (noisy(1.0, 1e-3), noisy(1.004, 1e-3), "moved"),
        (sampled(1)[1], sampled(2)[1], "within-noise"),
        (sampled(1)[1], sampled(2, mean=1.2)[1], "moved"),
    ],
)
def test_drift(old, new, status):
    assert compare("a", old, new, 0.01).status == status
