"""Each documented way to install gives our own packages, and they do the main job."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

pytestmark = pytest.mark.slow

UV = pytest.importorskip("uv").find_uv_bin()
PIP = (sys.executable, "-m", "pip")

SOURCE = """
import math

def discount(price: float, rate: float) -> float:
    return math.fabs(price) * (1 - rate)
"""
TRUE = "for price in [0, 1e6], rate in [0, 1], f(price, rate) <= price"
FALSE = "for price in [-1, 1], rate in [0, 1], f(price, rate) <= price"

# Imports every provider, which finds an absolute import or a data file missing from a bundled copy.
INVENTORY = """
import importlib.metadata, importlib.util, json
from mathema.registry import HOOKS, registry

for hook in HOOKS:
    # A container is only asked for once the user's code has imported its library.
    triggers = {name for each in registry().providers(hook) for name in each.triggers}
    present = set(filter(importlib.util.find_spec, triggers)) if hook == "containers" else None
    list(registry().loaded(hook, present))
plugins = registry().plugins.values()
print(json.dumps({
    "bundled": {plugin.name: plugin.bundled for plugin in plugins if plugin.name != "output"},
    "problems": [problem for plugin in plugins for problem in plugin.problems],
    "origins": {
        each.name: json.loads(each.read_text("direct_url.json") or "{}").get("url", "an index")
        for each in importlib.metadata.distributions() if each.name.startswith("mathema")
    },
}))
"""


def run(*command, cwd=None, status=0):
    unwanted = ("PYTHONPATH", "VIRTUAL_ENV", "PYTHONDONTWRITEBYTECODE")
    env = {name: value for name, value in os.environ.items() if name not in unwanted}
    env |= {"UV_PYTHON_DOWNLOADS": "never", "PYTHONUTF8": "1"}
    done = subprocess.run(
        command, cwd=cwd, env=env, capture_output=True, encoding="utf-8", timeout=600
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


class Environment:
    """An empty virtual environment, and a folder beside it to work in."""

    def __init__(self, folder, python=sys.executable):
        self.folder = folder
        run(UV, "venv", "--python", python, "venv", cwd=folder)
        self.scripts = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
        self.python = shutil.which("python", path=self.scripts)

    def uv(self, *arguments):
        run(UV, "pip", "install", "--python", self.python, *arguments, cwd=self.folder)

    def pip(self, *arguments):
        pytest.importorskip("pip")
        run(*PIP, "--python", self.python, "install", "--no-compile", *arguments, cwd=self.folder)

    def assert_holds(self, bundled, separate):
        found = json.loads(run(self.python, "-c", INVENTORY, cwd=self.folder))
        assert found["problems"] == []
        assert found["bundled"] == dict.fromkeys(bundled, True) | dict.fromkeys(separate, False)
        assert set(found["origins"]) == {"mathema", *(f"mathema-{name}" for name in separate)}
        assert all(url.startswith("file:") for url in found["origins"].values()), found["origins"]

    def assert_does_the_main_job(self):
        (self.folder / "shop.py").write_text(SOURCE, encoding="utf-8")
        check = (shutil.which("mathema", path=self.scripts), "check", "-v", "shop.py", "--claim")
        proof = run(*check, TRUE, cwd=self.folder)
        assert any(line.split()[:2] == ["proven", "mathematics"] for line in proof.splitlines())
        assert "falsified" in run(*check, FALSE, cwd=self.folder, status=1)


@pytest.fixture
def environment(tmp_path):
    return Environment(tmp_path)


@pytest.fixture(scope="module")
def dist(checkout, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(UV, "build", "--all-packages", "--python", sys.executable, "-o", folder, cwd=checkout)
    return folder


@pytest.fixture(scope="module")
def git_url(checkout, tmp_path_factory):
    if not shutil.which("git"):
        pytest.skip("needs git")
    repository = shutil.copytree(checkout, tmp_path_factory.mktemp("git") / "mathema")
    settings = ("user.name=test", "user.email=test@example.invalid", "commit.gpgsign=false")
    git = ("git", *(part for setting in settings for part in ("-c", setting)))
    for command in (["init"], ["add", "."], ["commit", "-m", "Snapshot"]):
        run(*git, *command, cwd=repository)
    # pip wants a host in the URL, which Windows would take for a network share.
    host = "" if os.name == "nt" else "localhost"
    return "git+" + repository.as_uri().replace("file://", f"file://{host}", 1)


def python_310():
    if sys.version_info[:2] == (3, 10):
        return sys.executable
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    for python in sorted(pyenv.glob("versions/3.10.*/bin/python")):
        return python
    found = subprocess.run([UV, "python", "find", "--no-project", "3.10"], capture_output=True)
    if found.returncode:
        pytest.skip("needs Python 3.10")
    return os.fsdecode(found.stdout.strip())


def lowest_versions(projects):
    bounds = {}
    for requirement in (Requirement(each) for p in projects for each in p["dependencies"]):
        if not requirement.name.startswith("mathema"):
            (low,) = (Version(s.version) for s in requirement.specifier if s.operator == ">=")
            bounds.setdefault((requirement.name, str(requirement.marker or "")), []).append(low)
    return [f"{name}=={max(lows)};{marker}".rstrip(";") for (name, marker), lows in bounds.items()]


def test_pip_installs_an_extra_from_a_path(environment, checkout, bundled):
    environment.pip(f"{checkout}[z3]")
    environment.assert_holds(bundled, separate={"z3"})
    environment.assert_does_the_main_job()


def test_uv_installs_from_a_path(environment, checkout, bundled):
    environment.uv(checkout)
    environment.assert_holds(bundled, separate=set())
    environment.assert_does_the_main_job()


def test_pip_installs_an_extra_from_a_git_url(environment, git_url, bundled):
    environment.pip(f"mathema[sarif] @ {git_url}")
    environment.assert_holds(bundled, separate={"sarif"})
    environment.assert_does_the_main_job()


def test_uv_installs_every_extra_from_a_git_url(environment, git_url, siblings, bundled):
    environment.uv(f"mathema[all] @ {git_url}")
    environment.assert_holds(bundled, separate=set(siblings) - bundled)
    environment.assert_does_the_main_job()


def test_the_root_wheel_is_enough(environment, dist, bundled):
    environment.uv(*dist.glob("mathema-*.whl"))
    environment.assert_holds(bundled, separate=set())
    environment.assert_does_the_main_job()


def test_separate_wheels_supersede_the_bundled_copies(environment, dist, siblings):
    environment.uv(*dist.glob("*.whl"))
    environment.assert_holds(bundled=set(), separate=set(siblings))
    environment.assert_does_the_main_job()


def test_the_lowest_declared_versions_work(tmp_path, dist, root, siblings):
    environment = Environment(tmp_path, python_310())
    pins = lowest_versions([root["project"], *siblings.values()])
    environment.uv("--only-binary", ":all:", *dist.glob("*.whl"), *pins)
    environment.assert_holds(bundled=set(), separate=set(siblings))
    environment.assert_does_the_main_job()


def test_the_workspace_resolves_for_every_supported_python(checkout):
    run(UV, "lock", "--dry-run", "--python", sys.executable, cwd=checkout)


def test_what_is_built_for_release_names_no_path(dist):
    (sdist,), (wheel,) = dist.glob("mathema-*.tar.gz"), dist.glob("mathema-*.whl")
    with tarfile.open(sdist) as archive:
        assert sum(name.endswith("pyproject.toml") for name in archive.getnames()) == 1
    with zipfile.ZipFile(wheel) as archive:
        (metadata,) = (name for name in archive.namelist() if name.endswith("/METADATA"))
        lines = archive.read(metadata).decode().splitlines()
    requirements = [line for line in lines if line.startswith("Requires-Dist:")]
    assert any("mathema-z3" in line for line in requirements)
    assert not any("@" in line for line in requirements)
