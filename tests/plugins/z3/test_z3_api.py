"""The README's example of a theory built on `mathema_z3.api` works."""

import re
from pathlib import Path

import pytest
from mathema.ir import apply, implies, var
from mathema.plugin import Goal, Proof
from mathema.testing import prove

pytest.importorskip("z3")

README = Path(__file__).parents[3] / "plugins/mathema-z3/README.md"


def test_the_example_proves_a_tautology_and_nothing_else():
    example = {}
    exec(re.search(r"```python\n(.*?)```", README.read_text("utf-8"), re.S)[1], example)
    p, q = var("p", "bool"), var("q", "bool")
    peirce = implies(implies(implies(p, q), p), p)
    assert isinstance(prove(Goal(peirce, {}), example["prove"]), Proof)
    assert prove(Goal(implies(p, q), {}), example["prove"]) is None
    assert prove(Goal(apply("lt", var("x"), 1), {}), example["prove"]) is None
