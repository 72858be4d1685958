"""How many points a search is given."""

import mathema
import pytest
from mathema.search.trials import Trials
from mathema.semantics.problem import Problem


def total(load: list[float]):
    return sum(load)


@pytest.mark.parametrize(("length", "draws"), [("n", 3000), (1000, 3000), (8760, 375)])
def test_a_long_vector_of_a_fixed_length_gets_fewer(length, draws):
    claim = mathema.claim(f"for load in [0, 100]^{length}, f(load) >= 0")
    trials = Trials(Problem(total, claim), [], 0)
    trials.sample([], 3000)
    assert trials.draws == draws
