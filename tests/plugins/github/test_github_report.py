import re

import pytest
from mathema import Finding, Probe, Record, Report, Result
from mathema_github import report as github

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


def test_annotations_and_summary_of_a_project_in_a_subfolder(project):
    project.write("lib/ledger.py", LEDGER)
    project.commit()
    project.env["GITHUB_STEP_SUMMARY"] = str(summary := project.write("summary.md", "earlier\n"))
    lines = project.run("check", "--root", "lib", "--format", "github", status=1).splitlines()
    assert re.match(
        r"::error file=lib/ledger.py,line=7,col=\d+,endColumn=\d+,title=.*unit", lines[0]
    )
    assert lines[1].startswith("::error file=lib/ledger.py,line=4,title=ledger.step small%3A fals")
    assert len(lines) == 3 and lines[2].startswith("mathema failed")
    text = summary.read_text("utf-8")
    assert text.startswith("earlier\n") and "`big`" in text and "mathema failed" in text


@pytest.mark.slow
def test_verify_shows_statuses_and_acceptances(project):
    project.env.pop("GITHUB_STEP_SUMMARY", None)
    project.write(
        "m.py", 'def g(x: float):\n  """Claims:\n  c: for x in [0, 1], f(x) <= 1\n  """\n  return x'
    )
    assert project.run("verify", "--format", "github").startswith("mathema passed")
    project.edit("m.py", "return x", "return x + 1")
    assert "::m.g c: invalidated%0A" in project.run("verify", "--format", "github", status=1)
    project.run("accept", "g", "c", "--as", "discovery", "--yes")
    assert re.match("::notice .*accepted as discovery", project.run("verify", "--format", "github"))


def test_an_error_cannot_give_the_runner_a_command(project):
    project.env.pop("GITHUB_STEP_SUMMARY", None)
    project.write("m.py", "\nraise ValueError('a\\n ::notice::b ##[notice]c')")
    first, *rest = project.run("check", "m.py", "--format", "github", status=2).splitlines()
    assert first.startswith("::error file=m.py,line=1,")
    assert not any(line.lstrip().startswith("::") or "##[" in line for line in rest)


def test_odd_text_stays_text(monkeypatch):
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)
    *commands, _ = github.render(nasty_report()).splitlines()
    assert len(commands) == 4
    for line in commands:
        assert line.isprintable() and "b%250A" in line
        assert re.match(r"::error (\w+=[^,:]+,)*title=[^,:]+::", line)


def test_a_long_summary_keeps_its_failures(monkeypatch, tmp_path):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(path := tmp_path / "summary.md"))
    results = [Result("c", "é" * 900, (Probe("c", "proven"),))] * 700
    results.append(Result("last", "", (Probe("c", "unknown"),)))
    github.render(Report([Record("f", tuple(results))]))
    assert path.stat().st_size < 2**20
    assert "`last`" in (text := path.read_text("utf-8")) and text.endswith("more did not fit.\n")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path))
    assert "::warning::mathema cannot write" in github.render(Report())
