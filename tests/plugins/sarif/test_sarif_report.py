import json

import pytest
from mathema import Finding, Probe, Record, Report, Result
from mathema_sarif.report import render

NASTY = 'a\n::error::b%0A,"<c>`|]]>\x1b\0\ud800\uffff{0}[d](e)'
LEDGER = '''
def step(x: float) -> float:
    """Claims:
        unit: for x in [0, 1e16], f(x) == 1
        small: for x in [0, 1], f(x) < 0
        big: for x in [0, 1], f(x) > 0
    """
    return (x + 1.0) - x
'''


def nasty_report():
    result = Result(NASTY, NASTY, (Probe(NASTY, "falsified", counterexample=NASTY),))
    record = Record(NASTY, (result, result), file="a,b:%\n.py", line=2)
    return Report([record], [NASTY], findings=[Finding("lock", NASTY, NASTY)])


def run_of(project, *args, status):
    project.run(*args, "--format", "sarif", status=status)
    (run,) = json.loads(project.stdout)["runs"]
    assert run["invocations"][0]["exitCode"] == status
    assert run["invocations"][0]["executionSuccessful"] == (status != 2)
    rules = {each["id"] for each in run["tool"]["driver"]["rules"]}
    assert rules == {each["ruleId"] for each in run["results"]}
    for rule in run["tool"]["driver"]["rules"]:
        assert all(rule[name]["text"] for name in ("shortDescription", "fullDescription", "help"))
    return run["results"]


@pytest.mark.slow
def test_claims_acceptances_and_errors(project):
    project.write("ledger.py", LEDGER)
    results = run_of(project, "check", status=1)
    blamed, claimed = (each["locations"][0]["physicalLocation"]["region"] for each in results)
    line = LEDGER.strip().splitlines()[blamed["startLine"] - 1]
    assert line[blamed["startColumn"] - 1 : blamed["endColumn"] - 1] in ("x + 1.0", "(x + 1.0) - x")
    assert claimed == {"startLine": 4}
    project.run("accept", "step", "unit", "--as", "discovery", "--yes")
    results = run_of(project, "verify", status=1)
    assert [each["level"] for each in results] == ["error"]
    assert "accepted as discovery" in project.stdout
    (error,) = run_of(project, "check", "absent.py", status=2)
    assert error["level"] == "error" and error["locations"]


def test_odd_text_stays_text():
    results = json.loads(render(nasty_report()))["runs"][0]["results"]
    assert all("\\ud800\\uffff{{0}}[d] (e)" in each["message"]["text"] for each in results)
    uri = results[-1]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert uri.endswith("a%2Cb%3A%25%0A.py")
