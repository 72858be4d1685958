"""float32 scalars are lifted bit for bit, and are proven with their own rounding."""

from itertools import product

import mathema
import pytest
from mathema import ir
from mathema.ir import Declined, NotReal

np = pytest.importorskip("numpy", minversion="2")
from mathema_numpy.singles import FUNCTIONS, METHODS, Single  # noqa: E402

VALUES = [np.float32(x) for x in (0, 1, -2.5, 0.1, 1e-40, 3e38, 16777216)]
OTHERS = [*VALUES, 0.1, 3, 2**24 + 1, True, np.float64(0.1), np.int32(3), "1"]


class Undefined(Exception):
    pass


class Host:
    def __init__(self, env):
        self.env = env

    def require(self, condition, error, note=""):
        assert error is NotReal
        if not ir.float_evaluator([condition])(self.env)[0]:
            raise Undefined


MODELS = [(real, model, 2) for real, model in METHODS.items()]
MODELS += [(real, model, 1) for real, model in METHODS.items()]
MODELS += [(real, *entry) for real, entry in FUNCTIONS.items()]


def test_each_model_gives_the_bits_that_numpy_does():
    agreed = set()
    for real, model, count in MODELS:
        for first, other in product(VALUES, OTHERS if count > 1 else [None]):
            rest, host = (other, 2)[: count - 1], Host({"x": float(first)})
            try:
                value = model(host, Single.of(ir.var("x")), *rest)
            except Declined:
                continue
            except Undefined:
                value = None
            with np.errstate(all="ignore"):
                expected = real(first, *rest)
            if value is None:
                assert not np.isfinite(expected), (real, first, rest)
                continue
            assert type(expected) is (np.float32 if isinstance(value, Single) else np.bool_)
            (found,) = ir.float_evaluator([getattr(value, "node", value)])(host.env)
            assert found == expected.item(), (real, first, rest)
            agreed.add(real)
    assert agreed == {*METHODS, *FUNCTIONS}


def knee(x: np.float32) -> np.float32:
    return x / (np.float32(1) + x)


def tenth(x: np.float32) -> np.float32:
    return x * 0.1


def square(x: np.float32) -> np.float32:
    return x * x


def later(x: np.float32) -> np.float32:
    return x + 0.001


@pytest.mark.parametrize(
    ("function", "text", "verdict"),
    [
        (knee, "for x in [0, 1e9], f(x) in [0, 1]", "proven"),
        (knee, "for x in [0, 1e9], f(x) < 1", "falsified"),
        (tenth, "for x in [1, 100], roundoff(f(x)) <= 2e-6", "proven"),
        (tenth, "for x in [1, 100], roundoff(f(x)) <= 1e-9", "falsified"),
        (square, "for x in [1, 1e20], f(x) >= 1", "falsified"),
        (later, "for x in [0, 100], f(x) > x", "proven"),
        (later, "for x in [0, 1e5], f(f(x)) > f(x)", "falsified"),
    ],
)
def test_the_computation_line_is_about_float32(function, text, verdict):
    if verdict == "proven":
        pytest.importorskip("mathema_interval")
    (result,) = mathema.check(function, mathema.claim(text), isolate=False).results
    assert [each.verdict for each in result.probes if each.line == "computation"] == [verdict]
