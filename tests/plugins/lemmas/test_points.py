"""Code that lifts only on constants is proven point by point."""

import mathema
import pytest
from mathema.verdict.check import Check


def initials(n: int) -> int:
    return len(" ".join(sorted(str(n))).title().splitlines())


@pytest.mark.slow
def test_a_domain_of_a_few_thousand_points_is_lifted_at_each(monkeypatch):
    monkeypatch.setattr(Check, "draws", (40, 40, 40))
    result = mathema.check(initials, "for n in [0, 1200], f(n) == 1", isolate=False).results[0]
    assert result.probes[0].verdict == "proven"
    assert "1201 cases" in result.probes[0].sketch
