"""The short forms of a report."""

import json
import re
from pathlib import Path

import pytest

SOURCE = '''
    def fine(x: float) -> float:
        """Claims:
            same: for x in [0, 1], f(x) == x
        """
        return x

    def wrong(x: float) -> float:
        """Claims:
            bounded: for x in [0, 1], f(x) >= -1
            positive: for x in [0, 1], f(x) >= 0
        """
        return x - 1
'''


@pytest.mark.slow
def test_the_documented_matcher_reads_each_line(project):
    page = (Path(__file__).parents[3] / "docs/ci.md").read_text("utf-8")
    tasks = json.loads(re.search(r'```json\n(\{\n  "version": "2.0.0".*?)```', page, re.S)[1])
    pattern = tasks["tasks"][0]["problemMatcher"]["pattern"]["regexp"]
    project.write("pkg/m.py", SOURCE)
    (line,) = project.run("check", "pkg", "--format", "concise", status=1).splitlines()
    file, number, _, severity, message = re.match(pattern, line).groups()
    assert (Path(file), number, severity) == (Path("pkg/m.py"), "10", "error")
    assert message == "m.wrong positive: falsified: wrong(x=0.0) returned -1.0, not >= 0"


@pytest.mark.slow
def test_what_needs_action_comes_first_and_a_passing_claim_is_one_line(project):
    project.write("m.py", SOURCE)
    lines = project.run("check", "m.py", status=1).splitlines()
    assert lines[0].startswith("m.wrong")
    assert lines[1].split()[:2] == ["falsified", "positive"]
    assert [line.split()[:2] for line in lines if "proven  " in line] == [
        ["proven", "bounded"],
        ["proven", "same"],
    ]
    assert not any("policy" in line for line in lines)
    verbose = project.run("check", "m.py", "-v", status=1)
    assert "policy" in verbose
    assert "proven     mathematics  by" in verbose


def test_a_bad_setting_names_its_file_and_key(project):
    project.write("pyproject.toml", "[tool.mathema]\ntimeout = -1\n")
    assert "pyproject.toml: `timeout` in [tool.mathema] is a positive" in project.run(
        "check", status=2
    )
