"""Whole projects. `moved/claims.lock.json` was written by numeric-claim 0.1.0."""

import json
import os
import shutil
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from click.testing import CliRunner
from mathema.cli import main
from mathema_numbers import lockfile, processes

MOVED = Path(__file__).with_name("moved")
posix = pytest.mark.skipif(os.name != "posix", reason="it needs POSIX programs and signals")


@pytest.fixture
def run(project, monkeypatch):
    monkeypatch.chdir(project.root)

    def invoke(*args, status=0):
        done = CliRunner().invoke(main, args, catch_exceptions=False)
        assert done.exit_code == status, done.output
        return " ".join(done.output.split())

    return invoke


def declare(project, body, value="3", settings="", options=""):
    table = f"[tool.mathema.numbers]\nclaims = ['figures.py']\n{settings}"
    project.write("pyproject.toml", table)
    project.write("README.md", f"# A\n\nIt is <!-- claim: a -->{value}<!-- /claim -->.\n")
    head = "import os, subprocess, sys\nfrom mathema_numbers import claim\n"
    body = textwrap.indent(textwrap.dedent(body), "    ")
    project.write("figures.py", f"{head}@claim('a', {options})\ndef a(context):\n{body}\n")


def test_a_lock_from_numeric_claim_opens_whole():
    written = json.loads((MOVED / "claims.lock.json").read_text("utf-8"))["claims"]
    entries = lockfile.read(MOVED / "claims.lock.json").entries
    assert {name: lockfile.encoded(each) for name, each in entries.items()} == {
        name: {**each, "inputs": {}} for name, each in written.items()
    }


@pytest.mark.slow
def test_a_project_moves_over_from_numeric_claim(project, run):
    shutil.copytree(MOVED, project.root, dirs_exist_ok=True)
    project.commit()
    assert "5 claims (5 ok), 9 printed numbers (9 supported)" in run("numbers", "check")
    project.write("data/birds.txt", "wren")
    run("numbers", "lock")
    said = run("numbers", "diff", "--json", "out.json", status=1)
    assert "moved birds 3 -> 1" in said
    claims = json.loads(Path("out.json").read_text("utf-8"))["claims"]
    assert {each["name"]: each["status"] for each in claims}["mean"] == "unchanged"  # same seeds
    assert "numbers:birds moved birds 3 -> 1" in run("review")
    assert "not in this repository" in run("numbers", "diff", "nowhere", status=2)


def test_the_lock_is_the_same_twice_and_is_reused_with_no_process(project, run, monkeypatch):
    body = """
    import multiprocessing, tempfile, numpy
    with tempfile.TemporaryDirectory(dir=".") as folder:
        open(f"{folder}/x", "w").close()
        return numpy.int64(3) + os.path.getsize(f"{folder}/x")"""
    declare(project, body)
    run("numbers", "lock")
    first = Path("claims.lock.json").read_text("utf-8")
    run("numbers", "lock")
    assert Path("claims.lock.json").read_text("utf-8") == first
    assert [*json.loads(first)["claims"]["a"]["inputs"]] == ["figures.py"]
    project.write("unrelated.py", "")
    monkeypatch.setattr(processes, "run", None)
    assert "ok a 3 (fresh)" in run("numbers", "check")
    assert "1 holds" in run("verify")


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    ("body", "file", "before", "after"),
    [
        ("import helper; return helper.N", "src/helper.py", "N = 3", "N = 4"),
        ("return len(os.listdir('data')) + 2", "data/new", None, ""),
        (
            "import tempfile; tempfile.NamedTemporaryFile(dir=context.root).close()\n"
            "return 3 + os.path.exists('flag')",
            "flag",
            None,
            "",
        ),
        ("open('n', 'a').close(); return int(open('n').read())", "n", "3", "4"),
        ("import polars; return polars.read_csv('t.csv').item()", "t.csv", "n\n3", "n\n4"),
        (
            "return int(subprocess.check_output([sys.executable, '-c', 'import child']))",
            "child.py",
            "print(3)",
            "print(4)",
        ),
    ],
)
def test_whatever_a_run_touched_makes_it_stale(project, run, body, file, before, after):
    declare(project, body)
    project.write("data/old", "")
    if before:
        project.write(file, before)
    assert "never reused" not in run("numbers", "lock")
    project.write(file, after)
    said = run("numbers", "check", status=1)
    assert f"drift a 4 ({file.removesuffix('new')} changed)" in said
    assert "`4` would be right" in said


def test_libraries_variables_and_files_outside_the_project(project, run, monkeypatch):
    site, outside = Path(f"{project.root}-venv/site-packages"), Path(f"{project.root}-n")
    project.write(site / "outer.py", "import inner, os\nN = inner.N + len(os.getenv('MORE', ''))")
    project.write(site / "inner.py", "N = 3")
    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.syspath_prepend(site)
    declare(project, "import outer; return outer.N")
    assert "never reused" not in run("numbers", "lock")
    assert "(fresh)" in run("numbers", "check")
    project.write(site / "inner.py", "N = 3 + 1")
    assert "drift a 4 (library inner changed)" in run("numbers", "check", status=1)
    project.write(site / "inner.py", "N = 3")
    monkeypatch.setenv("MORE", "hunter2")
    assert "drift a 10 (variable MORE changed)" in run("numbers", "check", status=1)
    assert "never reused: it reads $MORE" in run("numbers", "lock")
    for file, why in ((outside, "a file outside the project"), (".env", ".env, which may be")):
        project.write(file, "3")
        declare(project, f"return int(open({str(file)!r}).read())")
        assert f"never reused: it reads {why}" in run("numbers", "lock")
        assert [*lockfile.read(Path("claims.lock.json")).entries["a"].inputs] == ["figures.py"]


@posix
def test_a_program_that_cannot_be_followed_is_run_every_time(project, run):
    declare(project, "return int(subprocess.check_output('cat n', shell=True))")
    project.write("n", "3")
    assert "never reused: it starts sh" in run("numbers", "lock")
    project.write("n", "4")
    assert "drift a 4" in run("numbers", "check", status=1)


def test_an_edited_lock_is_not_trusted(project, run):
    declare(project, "return 3", "4")
    run("numbers", "lock")
    project.edit("claims.lock.json", '"value": 3', '"value": 4')
    assert "drift a 3 (its lock entry was edited)" in run("numbers", "check", status=1)
    project.edit("claims.lock.json", '"format": 2', '"format": 3')
    assert "upgrade mathema-numbers" in run("numbers", "lock", status=2)
    project.edit("claims.lock.json", '"format": 3', "<<<<<<<")
    assert "is damaged" in run("numbers", "check", status=2)
    assert "is not a lock file" in run("numbers", "lock", "--lock", "README.md", status=2)


def test_verify_reports_each_number_at_its_line_and_leaves_the_lock(project, run):
    declare(project, "return 3")
    assert "[unlocked]" in run("verify", status=1)
    assert not Path("claims.lock.json").exists()
    run("numbers", "lock")
    project.edit("README.md", ">3<", ">5<")
    said = run("verify", "--format", "github", status=1)
    assert "file=README.md,line=3" in said and "`3` would be right" in said
    project.edit("README.md", "claim: a", "claim: aa")
    assert "README.md:3: no claim is named `aa`; did you mean `a`?" in run("verify", status=2)
    project.write("README.md", "Code: `<!-- claim: a -->5<!-- /claim -->`")
    assert "nothing was checked" in run("numbers", "check", status=2)
    project.write("more.tex", "\\claim{a}{3}")
    assert "README.md:1: the marker of `a` is in code" in run("verify")


@pytest.mark.parametrize(
    ("body", "error"),
    [
        ("return 1 / 0", "ZeroDivisionError: division by zero"),
        ("sys.exit(0)", "SystemExit"),
        ("os._exit(0)", "its process exited with 0"),
        ("return float('nan')", "not a finite number"),
        ("return True", "it returned bool"),
    ],
)
def test_a_claim_that_fails_is_an_error(project, run, body, error):
    declare(project, body)
    assert error in run("numbers", "lock", status=2)
    assert not Path("claims.lock.json").exists()


def test_a_hang_is_an_error(project, run):
    declare(project, "return 3", settings="timeout = 0.2")
    project.write("figures.py", "import time; time.sleep(600)")
    assert "did not return in 0.2 s" in run("numbers", "check", status=2)


@posix
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run_leaves_no_process(project, ending):
    declare(project, "subprocess.run(['sleep', '600'], stdout=open('pipe', 'w'))")
    os.mkfifo(project.root / "pipe")
    command = [sys.executable, "-m", "mathema", "numbers", "lock"]
    with (
        subprocess.Popen(
            command,
            cwd=project.root,
            env={**os.environ, "TMPDIR": str(project.root)},
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as mathema,
        open(project.root / "pipe") as pipe,
    ):
        mathema.send_signal(getattr(signal, ending))
        assert pipe.read() == ""  # which ends only when every process that holds it has
    assert not (project.root / "claims.lock.json").exists()
