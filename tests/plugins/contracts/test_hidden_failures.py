"""An assert that fails is not proven, though its error never leaves the function.

The asserts here are read as they are written: PYTEST_DONT_REWRITE.
"""

import mathema
import pytest


def translated(n: int):
    total = n * 7
    try:
        assert total != 513947
    except AssertionError as error:
        raise ValueError from error
    return total


def with_faulty_message(n: int):
    total = n * 7
    assert total != 513947, 1 // (total - 513947)
    return total


def beside_another_handler(n: int):
    total = n * 7
    try:
        assert total % 7 == 0
    except KeyError:
        return 0
    return total


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    ("function", "is_proven"),
    [(translated, False), (with_faulty_message, False), (beside_another_handler, True)],
)
def test_an_assert_is_proven_only_if_it_never_fails(function, is_proven):
    probe = next(p for p in mathema.check(function).probes if p.name.startswith("assert"))
    assert (probe.verdict == "proven") == is_proven
