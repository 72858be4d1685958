import json

import pytest
from mathema.plugin import Project

CODE = '''
import math
import random
import zlib

CALLS = []


def area(r: float) -> float:
    """Claims:
        positive: for r in [0, 9], f(r) >= 0
    """
    return math.pi * r * r


def mean(xs):
    return _total(xs) / len(xs)


def _total(xs):
    return sum(xs)


def digest(n: int) -> int:
    m = n + 1
    return zlib.adler32(b"", m)


def mostly(x: float) -> float:
    return x * 2 if x > 0 else math.ulp(x)


def noisy(x: float) -> float:
    return x + _noise()


def _noise():
    return random.random()


def counted(x: float) -> float:
    CALLS.append(x)
    open("called", "w").close()
    return x * 2


def apply(g, x):
    return g(x) + 1


class Tank:
    def fill(self, litres):
        self.level += litres
'''


@pytest.mark.slow
def test_each_column(project):
    project.write("geo/__init__.py", "")
    project.write("geo/flat.py", CODE)
    project.write("geo/broken.py", "import no_such_thing\ndef f(): pass")
    project.write("geo/exits.py", "import os; os._exit(3)\ndef f(): pass")
    project.write("tests/test_flat.py", "from geo.flat import mean\ndef helper(): pass")
    project.commit()
    project.run("lock", "geo.flat.area")
    project.commit()
    report = project.json("audit")
    rows = {row["key"].removeprefix("geo.flat."): row for row in report["functions"]}

    def having(column, value=True):
        return [name for name, row in rows.items() if row[column] == value]

    assert len(rows) == 10
    assert (having("claimed"), having("locked", "tester")) == (["area"], ["area"])
    assert having("tested") == ["mean"]
    assert having("liftable", "yes") == having("pure") == ["area", "mean", "_total"]
    assert having("liftable", "partly") == ["mostly"]
    assert having("pure", False) == ["noisy", "_noise", "counted", "Tank.fill"]
    assert "uses `random.random`" in rows["noisy"]["effect"]
    assert not rows["apply"]["numeric"]
    blocked = rows["digest"]
    assert "zlib.adler32" in blocked["blocker"]
    assert (blocked["blocker_file"], blocked["blocker_line"]) == ("geo/flat.py", 25)
    assert report["summary"]["numeric_public_liftable"] == 2
    assert [each.split("`")[1] for each in report["skipped"]] == ["geo.broken", "geo.exits"]
    assert project.git("status", "--porcelain") == ""  # nothing was called or written
    with Project(project.root) as opened:
        assert opened.audit(["geo"])["functions"] == report["functions"]


@pytest.mark.slow
def test_an_installed_package_is_opened_and_listed_by_its_public_names(project):
    project.write("site-packages/lib/__init__.py", "from ._inner import half")
    project.write("site-packages/lib/_inner.py", "def half(x):\n    return x / 2")
    project.write("site-packages/lib/deep/__init__.py", "")
    project.write("site-packages/lib/deep/er.py", "import zlib\ndef c(x): return zlib.crc32(x + 1)")
    project.write("site-packages/lib/tests/test_it.py", "raise SystemExit")
    project.env["PYTHONPATH"] = str(project.root / "site-packages")
    project.run("audit", "lib", "--cols", "key,liftable")
    compact = json.loads(project.stdout)
    assert compact["rows"] == [["lib.half", "yes"], ["lib.deep.er.c", "no"]]
    assert (compact["skipped"], project.stdout.count("\n")) == ([], 1)
    text = project.run("audit", "lib")
    assert "1 of 2 numeric public functions lift (50%)" in text
    assert "1  passing a `...` to `...` is not lifted" in text


def test_the_domain_on_which_a_function_lifts_is_found_and_shown(project):
    project.write(
        "shapes.py",
        """
        import zlib

        def solves(speed: float | None = None, time: float | None = None):
            if (speed is None) == (time is None):
                raise ValueError("give one")
            return 100 / (time if speed is None else speed)

        def determinant(m):
            (a, b, c), (d, e, f), (g, h, i) = m
            return a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)

        def hides(x, data):
            return 0 if x < 0 else data + "" + zlib.crc32(data)

        def skips(xs):
            return 0 if len(xs) < 3 else zlib.crc32(xs[0] + 1)
        """,
    )
    report = project.json("audit")
    assert [(row["liftable"], row["domain"]) for row in report["functions"]] == [
        ("yes", "time in R"),
        ("yes", "m in R^(3, 3)"),
        ("partly", ""),
        ("partly", "xs in R^dimension"),
    ]
    assert report["summary"]["numeric_public_fixed"] == 1


@pytest.mark.slow
def test_a_hang_costs_only_its_own_function(project):
    project.write(
        "slow.py",
        """
        def before(x): return x + 1
        def stuck(x: "__import__('time').sleep(600)"): return x + 1
        def after(x): return x + 1
        """,
    )
    rows = project.json("audit", "--timeout", "4")["functions"]
    assert [row["liftable"] for row in rows] == ["yes", "no", "yes"]
    assert rows[1]["blocker"] == "lifting it did not return in time"
    assert rows[1]["numeric"]


def test_a_lifter_that_would_run_the_function_is_not_used(project):
    pytest.importorskip("mathema_numpy")
    code = "import numpy as np\ndef f(x: tuple[float, float]):\n    return np.kron(x, x)[1]\n"
    project.write("traced.py", code)
    assert [row["liftable"] for row in project.json("audit")["functions"]] == ["no"]


def test_mistakes(project):
    assert "no function found" in project.run("audit", status=2)
    assert "`blocker`" in project.run("audit", "--cols", "key,blokker", status=2)
    project.write("fine.py", "def f(x): return x")
    project.write("bad.py", "1 / 0")
    assert "importing `bad` failed" in project.run("audit", "fine.py", "bad.py", status=2)


@pytest.mark.slow
def test_a_lock_is_shown_with_the_form_that_it_pins(project):
    project.write("rates.py", "def rate(x):\n    return x / 2\n\ndef free(x):\n    return x")
    project.commit()
    form = project.run("lock", "rates.rate").partition("at form ")[2][:12]
    project.edit("rates.py", "x / 2", "x / 3")
    report = json.loads(project.run("audit", "--cols", "key,locked"))
    assert sorted(report["rows"]) == [["rates.free", ""], ["rates.rate", "tester"]]
    assert report["locked_forms"] == {"rates.rate": form}
    assert sorted(json.loads(project.run("audit", "--cols", "locked_form"))["rows"]) == [
        [""],
        [form],
    ]
    assert f"tester at {form}" in project.run("audit")


def test_the_methods_that_a_dataclass_is_given_are_not_listed(project):
    project.write(
        "shapes.py",
        """
        from dataclasses import dataclass
        from typing import NamedTuple

        @dataclass(order=True, frozen=True)
        class Box:
            side: float
            def area(self): return self.side**2
            def __float__(self): return self.side

        class Pair(NamedTuple):
            x: float
        """,
    )
    keys = [each["key"] for each in project.json("audit")["functions"]]
    assert keys == ["shapes.Box.area", "shapes.Box.__float__"]


@pytest.mark.slow
def test_a_claim_or_a_lock_under_a_reexported_name_counts(project):
    project.write("weather/__init__.py", "from .dew import point, spread")
    project.write("weather/dew.py", "def point(t): return t - 1\ndef spread(t): return t")
    entry = "weather.point:\n  claims:\n    - name: c\n      statement: f(1) == 0\n"
    project.write("claims/weather.claims.yaml", entry)
    project.run("verify")
    project.run("lock", "weather.spread")
    rows = {each["key"]: each for each in project.json("audit")["functions"]}
    assert (rows["weather.dew.point"]["claimed"], rows["weather.dew.spread"]["claimed"]) == (1, 0)
    assert rows["weather.dew.spread"]["locked"] and not rows["weather.dew.point"]["locked"]
