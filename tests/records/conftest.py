import importlib
import os
import shutil
import subprocess
import sys
from contextlib import nullcontext
from functools import partial

import pytest
from click.testing import CliRunner
from mathema.cli import main
from mathema.run.supervisor import Pool
from mathema.settings import Settings

LOANS = '''
def rate(years):
    return 0.05 * years


def net(price, years):
    """What is left.

    Claims:
        below: for price in {0, 1000}, years in {0, 10}, f(price, years) <= price
    """
    kept = 1 - rate(years)
    return price * kept
'''


def run_here(project, pool, *args, status=0, stdin=""):
    """The command line without the cost of starting it or its worker."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(os.path.dirname(__file__))
        start_over = importlib.import_module("warm_worker").start_over
        pool.run(start_over, [str(project.root), project.env], Settings())
        patch.setattr("mathema.cli.options.Pool", lambda: nullcontext(pool))
        patch.chdir(project.root)
        env = {"MATHEMA_DEBUG": None, **project.env}
        done = CliRunner().invoke(main, [*map(str, args)], stdin, env, catch_exceptions=False)
    project.stdout = done.stdout
    assert done.exit_code == status, done.output
    assert "Traceback" not in done.output, done.output
    return done.output


@pytest.fixture(scope="module")
def pool():
    with Pool() as shared:
        yield shared


@pytest.fixture
def project(project, pool):
    """Its `run` is quick, and its `start` runs a command as a process of its own."""
    project.write("pyproject.toml", "[tool.mathema]\njobs = 1")
    project.start, project.run = project.run, partial(run_here, project, pool)
    return project


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    return tmp_path_factory.mktemp("once") / "loans"


@pytest.fixture
def loans(project, made_once):
    """A repository in which `loans.net` is verified and committed."""
    if made_once.exists():
        shutil.copytree(made_once, project.root, dirs_exist_ok=True)
    else:
        project.write("loans.py", LOANS)
        project.run("verify")
        project.commit()
        shutil.copytree(project.root, made_once)
    project.record = project.root / ".mathema/verified/loans.net.yaml"
    return project


@pytest.fixture
def at_terminal(project):
    """Runs a command on a real terminal, typing each answer at the next prompt."""
    pty = pytest.importorskip("pty")

    def run(*args, answers, status=0):
        ours, theirs = pty.openpty()
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
        command = [sys.executable, "-m", "mathema", *args]
        options = {"cwd": project.root, "env": project.env, "start_new_session": True}
        with subprocess.Popen(command, **streams, **options) as process:
            os.close(theirs)
            output, pending = b"", list(answers)
            try:
                while chunk := os.read(ours, 4096):
                    output += chunk
                    if output.endswith(b": "):
                        os.write(ours, f"{pending.pop(0)}\n".encode())
            except OSError:  # the other end closed
                pass
            finally:
                os.close(ours)
        assert (process.returncode, pending) == (status, []), output.decode()
        return output.decode()

    return run
