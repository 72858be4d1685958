from xml.etree import ElementTree

import pytest
from mathema import Finding, Probe, Record, Report, Result
from mathema_junit.report import render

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


def outcomes(project, *args, status):
    project.run(*args, "--format", "junit", "-o", "out.xml", status=status)
    (suite,) = ElementTree.parse(project.root / "out.xml").getroot()
    tags = [case[0].tag for case in suite]
    counts = [int(suite.get(name)) for name in ("tests", "failures", "errors", "skipped")]
    assert counts == [len(tags), *map(tags.count, ("failure", "error", "skipped"))]
    return {case.get("name"): case[0].tag for case in suite}


@pytest.mark.slow
def test_claims_acceptances_findings_and_errors(project):
    project.write("ledger.py", LEDGER)
    wanted = {"unit": "failure", "small": "failure", "big": "system-out"}
    assert outcomes(project, "check", status=1) == wanted
    project.run("accept", "step", "unit", "--as", "discovery", "--yes")
    assert outcomes(project, "verify", status=1) == {**wanted, "unit": "skipped"}
    project.write(".mathema/verified/ledger.step.yaml", "")
    assert outcomes(project, "verify", status=1) == {"damaged": "failure"}
    assert outcomes(project, "check", "absent.py", status=2) == {"error": "error"}


def test_odd_text_stays_text_and_names_are_distinct():
    cases = list(ElementTree.fromstring(render(nasty_report()).encode("ascii")).iter("testcase"))
    assert len({(case.get("classname"), case.get("name")) for case in cases}) == 4
    assert all('b%0A,"<c>`|]]>\\x1b\\x00\\ud800' in case[0].text for case in cases)
