import re

import pytest
from mathema.plugin import Project
from mathema_records import deciding
from mathema_records.store import Store

SHOP = '''
def half(x: float) -> float:
    """Claims:
        below: for x in [0, 1], f(x) <= x
        above: for x in [0, 1], f(x) >= x
    """
    return x / 2


def _twice(n: int) -> int:
    return 2 * n
'''
CLAIMS = """
shop.half:
  claims:
    - name: below
      statement: "for x in [0, 1], f(x) <= x"
shop._twice:
  claims:
    - name: even
      statement: "for n in [0, 9] subset Z, f(n) % 2 == 0"
"""
ABOVE, BELOW = "shop.py::shop.half[above]", "shop.py::shop.half[below]"
EVEN = "shop.py::shop._twice[even]"


@pytest.fixture
def shop(project):
    project.write("pyproject.toml", '[tool.pytest.ini_options]\ntestpaths = ["tests"]\n')
    project.write("shop.py", SHOP)
    project.write("claims/shop.claims.yaml", CLAIMS)
    project.write("tests/test_own.py", "def test_own():\n    assert 1 + 1 == 2\n")
    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    return project


def run(project, *args, status=0):
    """The outcome of each test, and all that was printed."""
    command = ["-m", "pytest", "-p", "mathema", "-p", "no:cacheprovider", "--mathema", "-rA"]
    output = project.python(*command, *args, status=status)
    found = re.findall(r"^(PASSED|FAILED|ERROR|XFAIL) (\S+)", output, re.M)
    assert len(found) == len({name for _, name in found})
    return {name: outcome for outcome, name in found}, output


@pytest.mark.slow
def test_each_claim_is_one_test_and_nothing_is_stored(shop):
    outcomes, output = run(shop, status=1)
    own = "tests/test_own.py::test_own"
    assert outcomes == {ABOVE: "FAILED", BELOW: "PASSED", EVEN: "PASSED", own: "PASSED"}
    assert re.search(r"FAILED \S+ - .*half\(x=1.0\) returned 0.5", output)
    assert not (shop.root / ".mathema").exists()


@pytest.mark.slow
def test_with_xdist_and_a_keyword(shop):
    pytest.importorskip("xdist")
    outcomes, _ = run(shop, "-p", "xdist", "-n", "2", "-k", "half", status=1)
    assert outcomes == {ABOVE: "FAILED", BELOW: "PASSED"}


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    "args, wanted",
    [
        ([BELOW], [BELOW]),
        (["shop.py", "claims"], [BELOW, ABOVE, EVEN]),
        (["claims"], ["claims/shop.claims.yaml::shop._twice[even]"]),
        (["tests"], ["mathema: no claim is declared under these paths"]),
    ],
)
def test_paths_choose_claims(shop, args, wanted):
    lines = run(shop, "--collect-only", "-q", *args)[1].splitlines()
    assert [each for each in lines if re.search(r"::shop|^mathema", each)] == wanted


def test_what_cannot_run_is_an_error_and_the_rest_goes_on(shop):
    shop.edit("shop.py", "f(x) >= x", "f(x) >= 2x\n        misfit: f(x, 1) == 0")
    shop.write("broken.py", 'import absent\ndef f(x):\n    """Claims: f(x) == x"""\n')
    outcomes, output = run(shop, "-m", "mathema", "-k", "not below", status=1)
    errors = [ABOVE, "shop.py::shop.half[misfit]", "mathema::error[1]"]
    assert outcomes == {EVEN: "PASSED", **dict.fromkeys(errors, "ERROR")}
    assert "write `2*x` to multiply" in output and "No module named 'absent'" in output


def test_a_project_with_no_claim_is_not_green(shop):
    (shop.root / "shop.py").unlink(), (shop.root / "claims/shop.claims.yaml").unlink()
    assert "no claim is declared" in run(shop, status=1)[1]


@pytest.mark.slow
def test_acceptances_hold_until_the_code_changes(shop):
    with Project(shop.root) as project:
        project.verify([str(shop.root / "shop.py:half")])
    store = Store(shop.root)
    for name, kind in (("above", "discovery"), ("below", "historical")):
        deciding.accept(store, store.read("shop.half"), [name], kind, "", lambda each: each)
    outcomes, output = run(shop, "-k", "half")
    assert outcomes == {ABOVE: "XFAIL"} and "accepted as historical" in output
    shop.edit("shop.py", "x / 2", "x / 3")
    assert run(shop, "-k", "above", status=1)[0] == {ABOVE: "FAILED"}


def test_without_the_flag_nothing_of_mathema_is_imported(shop):
    test = "import sys\ndef test_own():\n    assert [m for m in sys.modules if 'mathema' in m] == "
    shop.write("tests/test_own.py", test + "['mathema_pytest']")
    assert "1 passed" in shop.python("-m", "pytest", "-p", "mathema")
