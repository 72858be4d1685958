import os

import pytest

CODE = '''
import zlib


def fee(x: float) -> float:
    """Claims:
        small: for x in [0, 100], f(x) <= 50
    """
    if x < 0:
        raise ValueError(x)
    if 61.7 < x * 7 - 3 < 61.70000001:
        return 3.0
    return _half(
        x
    )


def _half(x):
    return x / 2


def crc(n: int) -> int:
    """Claims:
        for n in [0, 999], f(n) >= 0
    """
    return zlib.crc32(b"%d" % n)


def wrong(x: float) -> float:
    """Claims:
        never: for x in [0, 1], f(x) > 1
    """
    return x
'''
TEST = """
import pytest, shop
def test_it():
    with pytest.raises(ValueError):
        shop.fee(-1)
"""


@pytest.mark.slow
def test_proofs_draws_and_tests_are_merged(project):
    pytest.importorskip("coverage")
    project.write("shop.py", CODE)
    project.write("test_shop.py", TEST)
    project.write(".gitignore", "__pycache__")
    project.commit()
    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    report = project.json("coverage", "--run-tests", "--fail-under", "80")
    fee, half, crc, wrong = report["functions"]
    assert (fee["proofs"], fee["tests"], fee["missing"]) == ([8, 10, 11, 12], [8, 9], [])
    assert (half["proofs"], crc["draws"], crc["proofs"]) == ([18], [25], [])
    assert wrong["missing"] == [32]
    assert report["notes"] == ["shop.wrong: `never` is falsified, so it covers nothing"]
    assert project.git("status", "--porcelain") == ""

    data = project.root / ".mathema/cache/coverage"
    os.utime(data, (0, 0))
    text = project.run("coverage", "shop.fee", "--data-file", data, "--fail-under", 90, status=1)
    assert "shop.py changed after the tests ran" in text
    assert "4 of 5 statements reached (80%)" in text


def test_without_coverage_py_it_says_how_to_get_it(project):
    project.write("shop.py", "def f(x): return x")
    hidden = "import sys; sys.modules['coverage'] = None; from mathema.cli import main; main()"
    assert "pip install coverage" in project.python("-c", hidden, "coverage")
    assert "pip install coverage" in project.python(
        "-c", hidden, "coverage", "--run-tests", status=2
    )


def test_data_that_is_not_coverage_data(project):
    pytest.importorskip("coverage")
    project.write("shop.py", "def f(x): return x")
    project.write(".coverage", "not a database, but long enough to be taken for one")
    assert "cannot read" in project.run("coverage", status=2)
