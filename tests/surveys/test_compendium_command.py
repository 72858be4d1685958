import py_compile
import shutil
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "docs/examples"
CLAIM = "for price in [0, 5000], freight in [0, 200], f(price, freight) >= price"
PACK = ["pyproject.toml", "tariffs_axioms/__init__.py", "tariffs_axioms/axioms.yaml"]


@pytest.mark.slow
def test_an_exported_pack_makes_a_claim_proven(project):
    shutil.copytree(EXAMPLES / "tariffs", project.root / ".vendor")
    shutil.copy(EXAMPLES / "customs.py", project.root)
    project.commit()
    project.run("verify", "--root", ".vendor")
    assert "wrote 2 facts" in project.run("compendium", "export", "--root", ".vendor")
    pack, site = project.root / ".vendor/dist/tariffs-axioms", project.root / "site-packages"
    for name in PACK:
        assert (pack / name).read_text() == (EXAMPLES / "tariffs-axioms" / name).read_text()

    def mathematics():
        return next(iter(project.probes("customs.py", "--claim", CLAIM).values()))

    def known():
        return [
            (c["callable"], c["known"]) for c in project.json("compendium", "status")["callables"]
        ]

    py_compile.compile(project.root / ".vendor/tariffs.py", site / "tariffs.pyc", "tariffs.pyx")
    project.env["PYTHONPATH"] = str(site)
    assert mathematics()["verdict"] == "holds"
    install = ["pip", "install", "--no-deps", "--no-build-isolation", "--offline", "--no-cache"]
    project.python("-m", "uv", *install, "--python", sys.executable, "--target", site, pack)
    proof = mathematics()
    assert (proof["verdict"], known()) == ("proven", [("tariffs.duty", "facts")])
    assert "`tariffs.duty` (tariffs-axioms ==2.1.0)" in proof["sketch"]

    project.edit("site-packages/tariffs_axioms/axioms.yaml", "value/5", "value/9")
    assert "differs: tariffs.duty" in project.run(
        "compendium", "verify", "tariffs-axioms", status=1
    )


LIBRARY = '''
import zlib


def half(x: float) -> float:
    """Claims:
        below: for x in [0, 9], f(x) <= x
        false: for x in [0, 9], f(x) > 1
        slope: for x in [0, 9], d(f(x), x) == 0.5
    """
    return x / 2


def twice(n: int, loud=False) -> int:
    """Claims:
        even: for n in [0, 9], f(n) % 2 == 0
    """
    return 2 * n


def crc(n: int) -> int:
    """Claims:
        sampled: for n in [0, 9999], f(n) >= 0
    """
    return zlib.crc32(b"%d" % n)
'''


@pytest.mark.slow
def test_only_proven_and_fresh_claims_are_exported(project):
    project.write("lib.py", LIBRARY)
    export = ["compendium", "export", "--name", "lib-axioms", "--library-version", "3.0"]
    assert "--library-version" in project.run(*export[:4], status=2)
    project.run("verify", status=1)
    project.commit()
    said = project.run(*export)
    for reason in ("`false` is falsified", "`sampled` is not proven", "`slope` cannot be a fact"):
        assert reason in said
    rows = (project.root / "dist/lib-axioms/lib_axioms/axioms.yaml").read_text()
    assert rows.count("fact:") == 2 and "returns: int" in rows and "n, loud=False" in rows
    assert "not written by an export" in project.run(*export, "-o", ".", status=2)
    project.edit("lib.py", "x / 2", "x * 2")
    project.edit("lib.py", "2 * n", "3 * n")
    assert "`below` is not verified (its code changed" in project.run(*export, status=2)


def test_status_lists_the_methods_of_values_whose_class_is_plain(project):
    source = """
        import numpy as np
        import pandas as pd

        def annotated(prices: pd.Series, words: list, unknown):
            words.append(unknown.median())
            return prices.mean()

        def built(xs):
            series = pd.Series(xs)
            return (series - 1).diff().max() + series.kurt()

        def column(table: "pd.DataFrame", weights: np.ndarray):
            return table["price"].std() + weights[1:].sum()
    """
    project.write("frames.py", source)
    known = {c["callable"]: c["known"] for c in project.json("compendium", "status")["callables"]}
    methods = [f"pandas.Series.{name}" for name in ("mean", "diff", "max", "std")]
    assert known.keys() == {*methods, "pandas.Series", "pandas.Series.kurt", "numpy.ndarray.sum"}
    assert {known[each] for each in methods} == {"definition"}
    assert known["pandas.Series.kurt"] == "source"
