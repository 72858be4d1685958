"""`mathema claims`, and adding to a claims file."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mathema import Claim, TargetError
from mathema.sources.files import read_file
from mathema_records.writing import add_claim

NEW = Claim("f(x) >= 0", "new")
LAYOUTS = [
    "",
    "# only a comment",
    "version: 1\n",
    "m.f:\n",
    "m.f:   # later\n  claims:\n",
    "m.f:\n  claims: []\n",
    "m.f: {claims: ['f(x) < 9']}  # flow\n",
    "m.f:\n  claims:\n  - f(x) < 9   # é\n\n# about g\nm.g:\n  claims:\n  - f(x) < 1\n",
    "m.f:\n    claims:\n        - name: a\n          statement: >\n            f(x) < 9\n# end\n",
    "m.f:\r\n  claims:\r\n    - f(x) < 9\r\n",
    "\ufeffm.g:\n  claims:\n    - f(x) < 9",
    "m.f:\n  claims:\n    - f(x) < 9\n---\nm.g:\n  claims:\n    - f(x) < 1\n",
    "  m.g:\n    claims:\n      - f(x) < 9\n",
]


def listed(path):
    return [(entry.key, claim) for entry in read_file(path) for claim in entry.claims]


@pytest.mark.parametrize("text", LAYOUTS)
def test_adding_keeps_every_byte_that_was_there(tmp_path, text):
    path = tmp_path / "m.claims.yaml"
    path.write_bytes(text.encode())
    before = listed(path)
    add_claim(path, "m.f", NEW)
    assert [each for each in listed(path) if each != ("m.f", NEW)] == before
    assert ("m.f", NEW) in listed(path)
    written = iter(path.read_bytes())
    assert all(byte in written for byte in text.encode())
    assert list(tmp_path.iterdir()) == [path]


@settings(max_examples=40)
@given(
    st.text("f(x)<=|'\"#:-,{}[]\\ é*&!", min_size=1).map(str.strip).filter(bool),
    st.sampled_from(LAYOUTS),
)
def test_any_statement_reads_back(statement, text):
    with tempfile.TemporaryDirectory() as folder:
        path, claim = Path(folder, "m.claims.yaml"), Claim(statement, "new", "derive")
        path.write_bytes(text.encode())
        add_claim(path, "m.f", claim)
        assert ("m.f", claim) in listed(path)


def test_a_list_that_another_function_shares_is_left_alone(tmp_path):
    path = tmp_path / "m.claims.yaml"
    text = "m.f:\n  claims: &both\n    - f(x) < 9\nm.g:\n  claims: *both\n"
    path.write_text(text)
    with pytest.raises(TargetError, match="put this under `m.f`"):
        add_claim(path, "m.f", NEW)
    assert path.read_text() == text


@pytest.mark.slow
def test_an_adopted_claim_catches_a_later_change(project):
    project.write("m.py", "def ramp(x):\n    return max(x, 0.0)\n")
    file = project.write("claims/mine.claims.yaml", "# mine\nramp:\n  claims:\n    - f(0) == 0\n")
    project.run("claims", "ramp", "--adopt", "increasing[x]")
    assert file.read_text().startswith("# mine\nramp:\n  claims:\n    - f(0) == 0\n    - name: inc")
    assert "already has" in project.run("claims", "ramp", "--adopt", "increasing_x", status=2)
    assert "not among" in project.run("claims", "ramp", "--adopt", "even", status=2)
    project.write("m.py", "def ramp(x):\n    return abs(x)\n")
    assert project.probes(status=1)["m.ramp:increasing_x"]["verdict"] == "falsified"


def test_findings_fail_only_a_strict_run(project):
    project.write("m.py", "def mean(xs):\n    return sum(xs) / len(xs)\n")
    assert "warning    is_empty_safe" in project.run("check", "m.py")
    assert "falsified  is_empty_safe" in project.run("check", "m.py", "--strict", status=1)


def test_a_run_that_answered_nothing_is_not_clean(project):
    project.write("m.py", "def apply(g, x):\n    return g(x)\n")
    assert "nothing was checked" in project.run("check", "m.py", status=2)
