"""The examples in the docs do what they show.

Each page runs in its own copy of docs/examples, block after block. In what a block shows, `...`
stands for anything, all white space is alike, and what `VARYING` matches is not compared.
"""

import doctest
import os
import re
import runpy
import shutil
import subprocess
import sys
from functools import cache
from itertools import pairwise
from pathlib import Path

import mathema
import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = ROOT / "docs/examples"
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
READMES = [*ROOT.glob("plugins/*/README.md"), ROOT / "compendium/README.md"]
LINKED = [*PAGES, *sorted(READMES), *sorted(ROOT.glob(".github/*.md"))]
VARYING = re.compile(
    r"""
      ^guarded\ by\ .*\n                  # the system's
    | (?<=since\ )[0-9a-f]{7,}            # a commit
    | \d[\d,]*(?=\s+runs)                 # the search takes another path under another library
    | worst\s+miss\s+seen\s+is\s+[\d.e-]+ # likewise
    | (?:float\s+)?(?=division\s+by)      # Python 3.14 leaves this word out
    """,
    re.M | re.X,
)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def pages_with(language):
    found = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", found, ids=lambda page: page.name)


@pytest.fixture
def shell(tmp_path):
    folder = shutil.copytree(EXAMPLES, tmp_path / "examples")
    for settings in folder.rglob("pyproject.toml"):
        if "[tool.mathema" not in (text := settings.read_text("utf-8")):
            # A busy machine must not turn a verdict into `unknown`.
            settings.write_text(f"{text}\n[tool.mathema]\ntimeout = 300\n", "utf-8")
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
        if entered := re.fullmatch(r"cd ([\w./]+)", command):
            folder, command = folder / entered[1], "true"
        streams = {"input": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(
            command, shell=True, cwd=folder, env=env, encoding="utf-8", timeout=600, **streams
        )

    return run


@pytest.mark.sweep(every=12)
@pytest.mark.skipif(os.name == "nt", reason="the examples are for a POSIX shell")
@pages_with("console")
def test_commands_print_what_is_shown(page, shell):
    status = 0
    for block in blocks(page, "console"):
        for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
            done = shell(command.replace("$?", str(status)))
            status = done.returncode
            same = doctest.OutputChecker().check_output(
                VARYING.sub("", shown), VARYING.sub("", done.stdout), FLAGS
            )
            assert same, f"$ {command}\n{done.stdout}"


@pytest.mark.sweep(every=12)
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


@pages_with("claim")
def test_claims_parse(page):
    for text in "".join(blocks(page, "claim")).splitlines():
        assert mathema.claim(text).statement.text


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def anchors(page):
    """The names that GitHub gives a page's headings."""
    pairs = pairwise(tokens(page))
    titles = [text.content for start, text in pairs if start.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = (page.parent / path).resolve() if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_links_and_their_anchors_lead_somewhere():
    links = [
        (page, link)
        for page in LINKED
        for block in tokens(page)
        for each in block.children or ()
        if (link := each.attrs.get("href") or each.attrs.get("src")) and "://" not in link
    ]
    assert len(links) > len(PAGES)
    assert [each for each in links if not leads_somewhere(*each)] == []


def test_pages_that_the_source_names_exist():
    sources = [*ROOT.glob("mathema_core/mathema/**/*.py"), *ROOT.glob("plugins/*/src/**/*.py")]
    text = "\n".join(each.read_text("utf-8") for each in [*sources, *LINKED])
    named = set(re.findall(r"(?<![\w/])docs/[\w-]+\.md(?:#[\w-]+)?", text))
    assert named
    assert [each for each in named if not leads_somewhere(PAGES[0], each)] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_reference_is_current():
    generated = runpy.run_path(str(ROOT / "docs/make_reference.py"))["page"]()
    written = (ROOT / "docs/reference.md").read_text("utf-8")
    assert written == generated, "run `python docs/make_reference.py`"
