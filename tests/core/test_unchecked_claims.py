"""Whatever reads as a claim is checked, or is an error that names its place."""

import re

import pytest
from mathema.errors import ImportEffect
from mathema.run.session import Session
from mathema.run.supervisor import Pool
from mathema.sources.docstrings import docstring_claims
from mathema.sources.places import claims_files, source_files

CLAIM = "for x in [0, 10], f(x) >= 0"
DOC = f'"Claims: c: {CLAIM}"'
PLAIN = "def f(x):\n    return x - 1\n"
CLAIMED = f"def f(x):\n    {DOC}\n    return x - 1\n"
YAML = "{}:\n  claims:\n    - name: c\n      statement: " + CLAIM + "\n"


@pytest.fixture
def run(project, monkeypatch):
    monkeypatch.chdir(project.root)
    with Pool() as pool:
        yield Session(project.root.resolve(), pool)


@pytest.mark.parametrize(
    "section",
    [
        *(f"{h}\n    c: @" for h in ["Claims", "Claim:", "CLAIMS", "claims:", ":claims:"]),
        *(f"{h}\n\n- c: @" for h in ["## Claims", "**Claims:**", "**Claims**:", "### Claims:"]),
        *(f"Claims:\n  {bullet} c: `@`" for bullet in ["*", "+", "1.", "•"]),
        "Claims\n======\nc: @\n\nNotes\n-----\nNone.",
        "Claims:\n-------\nc: @",
        ":claim: c: @",
        ".. claims::\n\n   c: @",
        "Claims (checked):\n  **c**: @",
        "## Claims\n```text\nc: @\n```\n## Notes\nNone.",
        "Claims:\nc: @\n\nNote: prose follows.",
    ],
)
def test_a_heading_may_be_written_in_many_ways(section):
    claims = docstring_claims("Text.\n\n" + section.replace("@", CLAIM))
    assert [(each.name, each.text) for each in claims] == [("c", CLAIM)]


@pytest.mark.parametrize("gap", ["\n", "\nClaims:\n", "Claims:\n", "\nText.\n\nClaim: "])
def test_claims_go_on_after_a_gap(gap):
    claims = docstring_claims(f"Text.\n\nClaims:\na: f(1) == 0\n{gap}b: {CLAIM}")
    assert [each.name for each in claims] == ["a", "b"]


PROSE = [
    "Claims are paid in order.",
    "Args:\n    claims: the amounts, each >= 0\n    claim (Claim): one of them",
    "Args:\n    claims:\n        What the token asserts.",
    "Parameters\n----------\nclaims : list\n    Those for people in Texas.",
    "Claims\n------\nEach is settled within 30 days.",
    "Claim: the loop ends.",
    ":param claims: Callable(x) -> y",
    "Solve f(x) == 0 by bisection.\n\n>>> f(1) == 1\nTrue",
]


def test_prose_and_other_yaml_are_left_alone(project, run):
    for number, text in enumerate(PROSE):
        source = f'"""{text}"""\n1 / 0\ndef f(x):\n    """Text.\n\n{text}\n"""\n# Claims: open\n'
        project.write(f"m{number}.py", source.encode())
    project.write("claims/2020.yaml", "ann:\n  claims:\n    - statement: The roof fell (twice)")
    project.write("data/all.claims.yaml", "- {id: 1, amount: 3}")
    project.write("claims/cases.yaml", f"# Cases\n- id: a\n  claim: {CLAIM}")
    project.write("oidc.yml", "client:\n  claims:\n    - email\n  template: !odd {{ x }}")
    assert (run.find(()), run.errors, claims_files(run.root)) == ([], [], [])


LOST = {
    "klass": (f"def g():\n  class K:\n    {DOC}\n", 3, "no class with that docstring"),
    "module": (f"{DOC}\n{PLAIN}", 1, "module's docstring"),
    "nested": (f"def g():\n  def f(x):\n    {DOC}\n", 3, "g.<locals>.f"),
    "late": (f"def f(x):\n    y = x\n    {DOC}\n", 3, "no docstring"),
    "formatted": (f"def f(x):\n    f{DOC}\n", 2, "no docstring"),
    "comment": (f"# Claims:\n#   c: {CLAIM}\n{PLAIN}", 2, "comment"),
    "redefined": (CLAIMED + CLAIMED.replace("10", "9"), 2, "redefined"),
    "branch": (f"if 0:\n  def f(x):\n    {DOC}\n", 3, "branch"),
    "wrapped": (f"@(lambda g: lambda x: g(x))\n{CLAIMED}", 3, "wraps"),
    "setter": (f"class K:\n v = property()\n @v.setter\n def v(self, x):\n  {DOC}\n", 5, "setter"),
    "misspelt": (f'def f(x):\n  """Clams:\n    c: {CLAIM}\n  """\n', 3, "no `Claims:`"),
    "midline": ('def f(x):\n  "Text. Claims: f(x) >= 0"\n', 2, "no `Claims:`"),
    "stubbed": (PLAIN, 2, "stub"),
}


@pytest.mark.parametrize("targets", [(), (".",), [f"{name}.py" for name in LOST], [*LOST]])
def test_a_claim_that_no_function_carries_names_its_place(project, run, targets):
    for name, (source, _, _) in LOST.items():
        project.write(f"{name}.py", source.encode())
    project.write("stubbed.pyi", CLAIMED)
    run.find(targets)
    errors = {re.search(r"(\w+)\.pyi?:", each)[1]: each for each in run.errors}
    assert errors.keys() == LOST.keys()
    for name, (_, line, cause) in LOST.items():
        assert f":{line}: " in errors[name] and cause in errors[name]


def test_one_function_answers_only_for_its_own_claims(project, run):
    project.write("m.py", LOST["wrapped"][0] + "def g(x): return x\n")
    assert run.find(["m.py:g"]) and not run.errors
    run.find(["m.f"])
    assert "m.py:3: the claims of `f`" in run.errors[0]


def test_claims_are_found_wherever_they_are_kept(project, run):
    for name in ["pkg/__init__.py", "pkg/dist/__init__.py", ".own/__init__.py", "env/pyvenv.cfg"]:
        project.write(name, "")
    copies = ["build/lib/n.py", ".tox/n.py", "env/n.py", "node_modules/n.py"]
    for name in ["pkg/dist/a.py", ".own/b.py", "build/c.py", "stub.py", "stub.pyi", *copies]:
        project.write(name, CLAIMED)
    files = {"d": "claims/d.yaml", "e": "e.claims.yml", "g": "specs/any.yml", "h": "h.claims.yaml"}
    for module, name in files.items():
        project.write(f"{module}.py", PLAIN)
        project.write(
            name, YAML.format(f"{module}.f").encode("utf-16" if module == "h" else "utf-8")
        )
    for member, module in [("one", "i"), ("two", "j")]:
        project.write(f"{member}/src/i.py", PLAIN.replace("def f", f"def {module}"))
        project.write(f"{member}/claims/i.claims.yaml", YAML.format(f"i.{module}"))
    project.write("k.py", f"{PLAIN}f.__doc__ = {DOC}\n")
    project.write("init.py", f"class K:\n  def __init__(self, x):\n    {DOC}\n")
    expected = {"pkg.dist.a.f", "i.i", "i.j", "init.K.__init__", "stub.f"}
    expected |= {f"{module}.f" for module in "bcdeghk"}
    for targets in [(), (".",)]:
        assert {each.location.key for each in run.find(targets) if each.claims} == expected
    assert [len(each.claims) for each in run.find(["g.py"])] == [1]
    assert not run.errors


@pytest.mark.parametrize(
    ("old", "new"), [("\n", "\r"), ("x in ", "x\xa0in\xa0"), (CLAIM, "is_deterministic")]
)
def test_a_claims_file_is_known_however_it_was_saved(project, old, new):
    path = project.write("specs/a.yaml", YAML.format("a.f").replace(old, new).encode("utf-8-sig"))
    assert claims_files(project.root) == [path]


def test_an_entry_means_the_module_beside_it(project, run):
    for member in ["one", "two"]:
        project.write(f"{member}/a.py", PLAIN)
    project.write("one/claims/a.claims.yaml", YAML.format("a.f"))
    assert [each.file[-8:-5] for each in run.find(())] == ["one"]
    assert not run.find(["two/a.py"])[0].claims and not run.errors


@pytest.mark.parametrize("key", ["m.K.g", "absent.f"])
@pytest.mark.parametrize("targets", [(), (".",)])
def test_an_entry_about_no_function_is_an_error(project, run, key, targets):
    project.write("m.py", "class K:\n  def f(self): pass")
    project.write("claims/m.claims.yaml", YAML.format(key))
    run.find(targets)
    assert "m.claims.yaml:1: " in run.errors[0]


def test_links_are_followed_once(project, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "far.py").write_text(CLAIMED)
    project.write("real/near.py", CLAIMED)
    try:
        for name, to in [("alias", "real"), ("real/loop", ".."), ("linked", outside)]:
            (project.root / name).symlink_to(to, target_is_directory=True)
    except OSError:
        pytest.skip("links cannot be made here")
    found = [each.relative_to(project.root).as_posix() for each in source_files(project.root)]
    assert found == ["real/near.py", "linked/far.py"]


def test_claims_survive_stripped_docstrings(project, run, monkeypatch):
    project.write("m.py", CLAIMED)
    monkeypatch.setenv("PYTHONOPTIMIZE", "2")
    assert [claim.text for each in run.find(()) for claim in each.claims] == [CLAIM]


def test_a_file_with_nothing_to_check_is_not_imported(project, run):
    project.write("script.py", "def _go(): return 1 / 0\nresult = _go()")
    project.write("main.py", "1 / 0\nif __name__ == '__main__':\n  def f(x): pass")
    project.write("made.py", "def _make():\n  return lambda x: x\nf = _make()")
    project.write("src/hidden.py", "def _f(x): return x")
    project.write("claims/a.claims.yaml", YAML.format("_f"))
    assert [each.location.key for each in run.find(["src"])] == ["hidden._f"]
    assert {each.location.key for each in run.find(["."])} == {"hidden._f", "made.f"}
    assert not run.errors
    run.find(["script.py", "."])
    assert "ZeroDivisionError" in run.errors[0]


def test_only_an_unclaimed_module_of_a_folder_is_skipped_for_its_effects(project, run):
    for name, source in [("met", PLAIN), ("named", PLAIN), ("claimed", CLAIMED), ("keyed", PLAIN)]:
        project.write(f"{name}.py", source)
    project.write("claims/a.claims.yaml", YAML.format("keyed.f"))
    run._discover_group = lambda group: [ImportEffect(each.module) for each in group]
    run.find([".", "named.py"])
    assert [(each.message, each.fails) for each in run.findings] == [("skipped: met", False)]
    assert {"named", "claimed", "keyed"} <= {*run.errors}


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize("target", ["pkg", "pkg/core.py"])
def test_a_claim_under_a_reexported_name_is_checked_with_its_module(project, target):
    project.write("pkg/__init__.py", "from .core import half\n")
    project.write("pkg/core.py", "def half(x: float) -> float:\n    return x / 2\n")
    entry = 'pkg.half:\n  claims:\n    - statement: "for x in [0, 1], f(x) >= x"\n'
    project.write("claims/a.claims.yaml", entry)
    assert "1 falsified" in project.run("check", target, status=1)
