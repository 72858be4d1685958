"""The examples in the docs do what they show.

Each page runs in its own copy of docs/examples, block after block. In what a block shows, `...`
stands for anything, and all white space is alike.
"""

import doctest
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = ROOT / "docs/examples"
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
GUARD = re.compile(r"^guarded by .*\n", re.M)  # which depends on the system


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def pages_with(language):
    found = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", found, ids=lambda page: page.name)


@pytest.fixture
def shell(tmp_path):
    folder = shutil.copytree(EXAMPLES, tmp_path / "examples")
    env = {
        **os.environ,
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),
        "PYTHONUTF8": "1",
        "COLUMNS": "100",
        "XDG_CONFIG_HOME": str(tmp_path / "config"),
        **{f"GIT_{who}_NAME": "docs" for who in ("AUTHOR", "COMMITTER")},
        **{f"GIT_{who}_EMAIL": "docs@example.invalid" for who in ("AUTHOR", "COMMITTER")},
    }

    def run(command, stdin=""):
        nonlocal folder
        if entered := re.fullmatch(r"cd ([\w.]+)", command):
            folder, command = folder / entered[1], "true"
        streams = {"input": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(
            command, shell=True, cwd=folder, env=env, encoding="utf-8", timeout=600, **streams
        )

    return run


@pytest.mark.skipif(os.name == "nt", reason="the examples are for a POSIX shell")
@pages_with("console")
def test_commands_print_what_is_shown(page, shell):
    status = 0
    for block in blocks(page, "console"):
        for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
            done = shell(command.replace("$?", str(status)))
            status = done.returncode
            same = doctest.OutputChecker().check_output(
                GUARD.sub("", shown), GUARD.sub("", done.stdout), FLAGS
            )
            assert same, f"$ {command}\n{done.stdout}"


@pages_with("pycon")
def test_python_prints_what_is_shown(page, shell, tmp_path):
    (tmp_path / "session.txt").write_text("\n".join(blocks(page, "pycon")), "utf-8")
    flags = "-o ELLIPSIS -o NORMALIZE_WHITESPACE"
    done = shell(f'python -m doctest {flags} "{tmp_path / "session.txt"}"')
    assert done.returncode == 0, done.stdout


@pages_with("python")
def test_a_listing_that_names_its_file_is_from_it(page):
    for block in blocks(page, "python"):
        if named := re.match(r"# (\S+\.(?:py|txt))\n", block):
            assert block[named.end() :] in (EXAMPLES / named[1]).read_text("utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.M | re.S)
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", prose)
    assert [each for each in targets if not (page.parent / each).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_reference_is_current():
    generated = runpy.run_path(str(ROOT / "docs/make_reference.py"))["page"]()
    written = (ROOT / "docs/reference.md").read_text("utf-8")
    assert written == generated, "run `python docs/make_reference.py`"
