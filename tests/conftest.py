import json
import os
import subprocess
import sys
import textwrap
from collections import Counter

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "mathema", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("mathema")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Thin out the sweeps. The longest files go first, so that no core ends alone with one."""
    met = Counter()
    for item in items:
        if sweep := item.get_closest_marker("sweep"):
            test = item.nodeid.partition("[")[0]
            if met[test] % sweep.kwargs["every"]:
                item.add_marker("slow")
            met[test] += 1
    longest = ("tests/packaging", "tests/test_docs", "tests/records", "tests/surveys")
    items.sort(key=lambda item: not item.nodeid.startswith(longest))


class Project:
    """A folder of user code, and the command line run in it."""

    def __init__(self, root):
        self.root = root
        self.env = {**os.environ, "PYTHONUTF8": "1", "COLUMNS": "400"}
        self.env["XDG_CONFIG_HOME"] = self.env["APPDATA"] = f"{root}-config"
        self.env.pop("MATHEMA_DEBUG", None)
        self.write("pyproject.toml", "")

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        data = text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode()
        path.write_bytes(data)
        return path

    def edit(self, name, old, new):
        text = (self.root / name).read_text("utf-8")
        assert old in text, text
        (self.root / name).write_text(text.replace(old, new), "utf-8")

    def git(self, *args, status=0):
        who = ("user.name=tester", "user.email=tester@example.invalid", "commit.gpgsign=false")
        command = ["git", *(part for each in who for part in ("-c", each)), *args]
        done = subprocess.run(command, cwd=self.root, capture_output=True, encoding="utf-8")
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    def commit(self):
        if not (self.root / ".git").exists():
            self.git("init", "-b", "main")
            self.git("config", "user.name", "tester")
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "Snapshot")

    def python(self, *args, status=0, stdin=""):
        """What Python printed on both streams, given that it exited with `status`."""
        done = subprocess.run(
            [sys.executable, *map(str, args)],
            cwd=self.root,
            env=self.env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        self.stdout, output = done.stdout, done.stdout + done.stderr
        assert done.returncode == status, output
        assert "Traceback" not in output, output
        return output

    def run(self, *args, **options):
        return self.python("-m", "mathema", *args, **options)

    def json(self, *args, **options):
        self.run(*args, "--format", "json", **options)
        return json.loads(self.stdout)

    def probes(self, *args, **options):
        """Each probe of a `check`, by `key:name`."""
        functions = self.json("check", *args, **options)["functions"]
        return {
            f"{function['key']}:{probe['name']}": probe
            for function in functions
            for claim in function["claims"]
            for probe in claim["probes"]
        }


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="module")
def shared_project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("project"))
