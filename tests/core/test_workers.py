"""Code that misbehaves gets a verdict that names the input, and the run goes on."""

import os
import signal
import subprocess
import sys
import time

import mathema
import pytest

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals and limits")

UNRULY = """
import ctypes, os, re, socket, subprocess, sys

def hangs(x):
    while x == 3 and os.getpid():
        pass
    return x

def hangs_in_c(x):
    return x if x != 3 else re.match(r"(a+)+$", "a" * 80 + "b")

def swallows_everything(x):
    while x == 3:
        try:
            while True:
                pass
        except BaseException:
            pass
    return x

def segfaults(x):
    return ctypes.string_at(0) if x == 3 else x

def exits(x):
    return sys.exit(4) if x == 3 else x

def exits_hard(x):
    return os._exit(0) if x == 3 else x

def allocates(x):
    kept = []
    while x == 3:
        kept.append(bytes(1 << 28))
    return x

def reads(x):
    return float(input()) if x == 3 else x

def floods(x):
    print("noise" * 100_000)
    os.write(1, b"noise" * 1000)
    return x

def writes(x):
    if x == 3:
        open("out.txt", "w").close()
    return x

def hides_a_write(x):
    try:
        open("out.txt", "w").close()
    except BaseException:
        pass
    return x

def deletes(x):
    return os.remove("pyproject.toml") if x == 3 else x

def spawns(x):
    return subprocess.run([sys.executable, "-c", ""]) if x == 3 else x

def opens_a_socket(x):
    return socket.socket().bind(("127.0.0.1", 0)) if x == 3 else x

def behaves(x):
    return x
"""
CLAIM = ("--claim", "for x in [0, 5] subset Z, f(x) == x")


@pytest.mark.slow
@posix
def test_each_kind_of_misbehaviour_gets_a_verdict(project):
    project.write("unruly.py", UNRULY)
    probes = project.probes("unruly.py", *CLAIM, "--timeout", 10, status=1)
    lines = {
        key.split(":")[0].removeprefix("unruly."): probe
        for key, probe in probes.items()
        if probe["line"] == "computation"
    }
    expected = {
        **dict.fromkeys(["hangs", "hangs_in_c", "swallows_everything"], "timeout"),
        **dict.fromkeys(["segfaults", "exits", "exits_hard", "allocates", "reads"], "falsified"),
        **dict.fromkeys(["writes", "deletes", "spawns", "opens_a_socket"], "side-effect"),
    }
    for name, outcome in expected.items():
        assert (lines[name]["reason"] or lines[name]["verdict"]) == outcome, lines[name]
        assert lines[name]["witness"] == {"x": 3}, lines[name]
    assert lines["hides_a_write"]["reason"] == "side-effect"
    assert {lines[name]["verdict"] for name in ("floods", "behaves")} <= {"holds", "proven"}
    assert sorted(path.name for path in project.root.iterdir()) == ["pyproject.toml", "unruly.py"]


def test_effects_can_be_allowed_and_are_still_reported(project):
    project.write("unruly.py", UNRULY)
    assert "write 'out.txt'" in project.run("check", "unruly.py:writes", *CLAIM, "--allow-effects")
    assert (project.root / "out.txt").exists()


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("while True: pass", "did not return in time"),
        ("import os; os._exit(0)", "exit code 0"),
        ("import sys; sys.exit(0)", "sys.exit(0)"),
        ("input()", "EOFError"),
        ("import no_such_module", "no_such_module"),
        ("def broken(:", "SyntaxError"),
    ],
)
def test_trouble_at_import_is_exit_2_and_the_rest_is_checked(project, statement, cause):
    project.write("bad.py", f"{statement}\ndef f(x): return x\n")
    project.write("good.py", "def g(x): return x\n")
    output = project.run("check", "bad.py", "good.py", *CLAIM, "--timeout", 4, status=2)
    assert cause in output
    assert "good.g" in output


def test_a_script_needs_no_main_guard(project):
    project.write(
        "script.py",
        """
        import mathema
        print("started")
        SCALE = 2
        def double(x): return SCALE * x
        SCALE = 3
        print(mathema.check(double, "for x in [0, 1], f(x) == 3*x").probes[0].verdict)
        """,
    )
    assert project.python("script.py").split() == ["started", "proven"]


def test_a_notebook_cell_is_lifted(project):
    project.write(
        "kernel.py",
        """
        import linecache, mathema
        cell = "def half(x):\\n    return x / 2\\n"
        linecache.cache["<cell-1>"] = (len(cell), None, cell.splitlines(True), "<cell-1>")
        exec(compile(cell, "<cell-1>", "exec"))
        print(mathema.check(half, "for x in [0, 1], f(x) <= x").probes[0].verdict)
        """,
    )
    assert project.python("kernel.py").split() == ["proven"]


def test_without_isolation_the_function_runs_here():
    seen = []

    def watched(x):
        seen.append(os.getpid())
        return x

    assert mathema.check(watched, "for x in [0, 1], f(x) == x", isolate=False).ok
    assert set(seen) == {os.getpid()}


@posix
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_no_worker_outlives_an_interrupted_run(project, how):
    project.write(
        "slow.py",
        """
        import os
        def f(x):
            with open("pid.tmp", "w") as file:
                file.write(str(os.getpid()))
            os.rename("pid.tmp", "pid")
            while True:
                pass
        """,
    )
    command = [sys.executable, "-m", "mathema", "check", "slow.py", *CLAIM, "--allow-effects"]
    with subprocess.Popen(
        [*command, "--timeout", "600"],
        cwd=project.root,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        eventually((project.root / "pid").exists)
        run.send_signal(how)
        assert b"Traceback" not in run.communicate(timeout=60)[1]
    assert run.returncode == (130 if how == signal.SIGINT else -how)
    eventually(lambda: has_ended((project.root / "pid").read_text()))


def test_a_module_that_crashes_on_import_spares_its_neighbours(project):
    project.write("pack/__init__.py", "")
    project.write("pack/bad.py", "import os\nos._exit(3)")
    project.write("pack/good.py", "def f(x):\n    return x")
    said = project.run(
        "check", "pack.bad", "pack.good", "-c", "for x in [0, 1], f(x) <= 1", status=2
    )
    assert "importing `pack.bad` ended the process with exit code 3" in said
    assert "1 proven" in said


def test_a_project_may_shadow_a_module_that_the_engine_loads(project):
    project.write("calendar.py", "DAYS = 252")
    project.write("rates.py", "from calendar import DAYS\ndef f(x):\n    return x / DAYS")
    assert "1 proven" in project.run("check", "rates.py", "-c", "for x in [0, 252], f(x) <= 1")


@pytest.mark.slow
def test_imports_inside_a_call_are_not_taken_for_a_hang(project):
    for i in range(8):
        project.write(f"part{i}.py", "import time\ntime.sleep(0.25)")
    imports = ", ".join(f"part{i}" for i in range(8))
    project.write("lazy.py", f"def f(x):\n    import {imports}\n    return x")
    claims = "lazy.f:\n  claims:\n    - {statement: 'for x in [0, 1], f(x) <= 1', route: probe}"
    project.write("claims/lazy.claims.yaml", claims)
    assert "1 holds" in project.run("check", "lazy.py", "--timeout", 15)


def has_ended(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True).stdout.strip()
    return state[:1] in (b"", b"Z")


def eventually(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")
