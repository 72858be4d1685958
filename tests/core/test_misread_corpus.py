"""The corpus's claims that were once wrongly proven or falsified get no wrong answer."""

import importlib
import sys
from pathlib import Path

import mathema
import pytest
import yaml

FOLDER = Path(__file__).parents[1] / "corpus" / "misread"
CASES = yaml.safe_load((FOLDER / "cases.yaml").read_text("utf-8"))


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_the_answer_is_not_wrong(case, monkeypatch):
    if case["id"].startswith(("contains", "annotation")) and sys.version_info[:2] != (3, 12):
        pytest.skip("its label is that of Python 3.12")
    monkeypatch.syspath_prepend(FOLDER)
    module, _, name = case["target"].partition(":")
    function = getattr(importlib.import_module(module), name)
    record = mathema.check(function, case["claim"], isolate=False)
    verdicts = {probe.verdict for probe in record.probes if probe.line != "policy"}
    assert ("falsified" if case["truth"] else "proven") not in verdicts
