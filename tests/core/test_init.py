import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

SOURCE = "git+https://example.invalid/team/mathema@v1"
WORKFLOW = ".github/workflows/mathema.yml"
CODE = "def half(x: float) -> float:\n    return x / 2\n\ndef _hidden(x):\n    return x\n"
posix = pytest.mark.skipif(os.name == "nt", reason="the job runs in a POSIX shell")


def read(project, name):
    return yaml.safe_load((project.root / name).read_text("utf-8"))


def install(project, name, files):
    project.write(f"site/{name}-1.0.0.dist-info/METADATA", f"Name: {name}\nVersion: 1.0.0\n")
    for file, text in files.items():
        project.write(f"site/{name}-1.0.0.dist-info/{file}", text)
    project.env["PYTHONPATH"] = str(project.root / "site")


def installed_from(project, origin):
    install(project, "mathema", {"direct_url.json": json.dumps(origin)})


def run_install_step(project):
    """The step, with a `python` that only prints its arguments."""
    job = read(project, WORKFLOW)["jobs"]["verify"]
    (step,) = (each for each in job["steps"] if each.get("id") == "install")
    script = 'python() { printf "%s\\n" "$@"; }\n' + step["run"]
    return subprocess.run(
        ["/bin/sh", "-ec", script], env=job["env"], capture_output=True, text=True
    )


@pytest.mark.slow
def test_only_absent_files_are_written(project):
    project.write("shop.py", CODE)
    project.write(".gitattributes", "*.png binary\n")
    project.commit()
    args = ("init", "shop.py", "--ci", "github", "--source", SOURCE)
    assert "kept .gitattributes; add the line" in project.run(*args)
    listed = project.git("status", "--porcelain", "-uall").splitlines()
    assert {each for each in listed if "__pycache__" not in each} == {
        f"?? {name}" for name in (WORKFLOW, ".mathema/.gitignore", "claims/shop.claims.yaml")
    }
    project.write(WORKFLOW, "mine")
    project.commit()
    assert "wrote" not in project.run(*args)
    assert project.git("status", "--porcelain") == ""


@pytest.mark.slow
def test_stubs_neither_pass_nor_break_verify(project):
    project.write("shop.py", CODE + "\ndef twice(x: float) -> float:\n    return 2 * x\n")
    project.run("init", "shop.py")
    stubs = "claims/shop.claims.yaml"
    assert "_hidden" not in (project.root / stubs).read_text()
    assert "nothing found to verify" in project.run("verify", status=2)
    project.edit(stubs, "# shop.half:\n#   claims:\n#  ", "shop.half:\n  claims:\n ")
    assert "shop.claims.yaml:" in project.run("verify", status=2)
    project.edit(stubs, "\n    - statement: ...", "\n    - statement: for x in [0, 1], f(x) <= 1")
    project.edit("shop.py", "twice", "double")
    assert [each["key"] for each in project.json("verify")["functions"]] == ["shop.half"]


@posix
def test_the_workflow_installs_the_commit_that_is_installed_here(project):
    vcs = {"vcs": "git", "commit_id": "ab" * 20}
    installed_from(project, {"url": "https://example.invalid/mathema.git", "vcs_info": vcs})
    project.write("requirements.txt", "")
    project.write("pyproject.toml", "[build-system]\n")
    assert "warning" not in project.run("init", "--ci", "github")
    assert read(project, WORKFLOW)["permissions"] == {"contents": "read"}
    wanted = f"mathema @ git+https://example.invalid/mathema.git@{'ab' * 20}"
    words = run_install_step(project).stdout.splitlines()
    assert words[-5:] == [wanted, "-r", "requirements.txt", "-e", "."]


@posix
@pytest.mark.parametrize(
    "origin",
    [
        {"url": "file:///src/mathema", "dir_info": {}},
        {"url": "file:///src/mathema", "vcs_info": {"vcs": "git", "commit_id": "ab"}},
        None,
    ],
)
def test_a_local_install_fails_closed(project, origin):
    installed_from(project, origin)
    assert "a local path cannot work" in project.run("init", "--ci", "github")
    done = run_install_step(project)
    assert done.returncode and not done.stdout and "MATHEMA_SOURCE" in done.stderr


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["--ci", "gitlub"], "did you mean"),
        (["--ci", "github", "--source", "mathema"], "--source takes"),
        (["--ci", "github", "--source", "git+https://me:token@example.invalid/m"], "no password"),
        (["--ci", "github", "--source", "git+https://example.invalid/${{x}}"], "--source takes"),
        (["--source", SOURCE], "goes with --ci"),
        (["--agents", "nobody"], "--agents"),
        (["absent.py"], "absent.py"),
    ],
)
def test_a_mistake_writes_nothing(project, args, said):
    assert said in project.run("init", *args, status=2)
    assert os.listdir(project.root) == ["pyproject.toml"]


def test_workflows_go_to_the_top_of_the_repository(project):
    project.write("lib/a b/pyproject.toml", "")
    project.write(".gitlab-ci.yml", "stages: [test]\n")
    project.commit()
    project.run("init", "--root", "lib/a b", "--ci", "github", "--source", SOURCE)
    job = read(project, ".github/workflows/mathema-lib-a-b.yml")["jobs"]["verify"]
    assert job["defaults"]["run"]["working-directory"] == "lib/a b"
    said = project.run("init", "--root", "lib/a b", "--ci", "gitlab", "--source", SOURCE)
    assert "`- local: /.gitlab/mathema-lib-a-b.yml`" in said
    (job,) = read(project, ".gitlab/mathema-lib-a-b.yml").values()
    assert job["script"][0].startswith("cd './lib/a b'\n")
    assert job["artifacts"]["reports"]["junit"] in job["script"][1]
    assert job["variables"] == {"MATHEMA_SOURCE": SOURCE}


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_the_workflow_passes_actionlint(project):
    project.commit()
    project.run("init", "--ci", "github", "--source", SOURCE)
    assert subprocess.run(["actionlint"], cwd=project.root).returncode == 0


def test_a_plugin_can_set_up_an_agent(project):
    install(project, "robot", {"entry_points.txt": "[mathema]\nrobot = robot\n"})
    project.write(
        "site/robot.py",
        """
        from mathema import Provider, hookimpl
        from mathema.scaffolds import NewFile

        @hookimpl
        def mathema_scaffolds():
            return [Provider("robot", "robot:files", triggers=("agents",))]

        def files(setup):
            return [NewFile(setup.root / "ROBOT.md", "beep")]
        """,
    )
    assert "wrote ROBOT.md" in project.run("init", "--agents", "robot")
    project.run("init", "--ci", "robot", status=2)


def test_the_pre_commit_hooks_fail_on_a_false_claim(project):
    hooks = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    assert all(each["always_run"] and not each["pass_filenames"] for each in hooks)
    project.write("shop.py", CODE)
    project.write("claims/a.claims.yaml", "half:\n  claims: ['for x in [0, 1], f(x) >= x']")
    for entry in {each["entry"] for each in hooks}:
        assert "falsified" in project.python("-m", *entry.split(), status=1)


def test_the_hook_verifies_each_project_where_it_is(project):
    source = 'def f(x):\n    "Claims: f(1) == 1"\n    return x\n'
    for name in ("one", "two"):
        project.write(f"{name}/pyproject.toml", "")
        project.write(f"{name}/m.py", source)
    project.run("lock", "m.f", "--root", "one")
    project.edit("one/m.py", "return x", "return x * x")
    output = project.run("pre-commit", "-j1", status=1)
    assert "mathema unlock" in output and "in two:" in output
    assert (project.root / "two/.mathema/verified/m.f.yaml").exists()
    assert not (project.root / ".mathema").exists()
