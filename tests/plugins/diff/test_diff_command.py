"""`mathema diff`, as a user runs it."""

import json
import textwrap
from xml.etree import ElementTree

import pytest

# For each function: its body before, its body after, and the verdict.
PAIRS = {
    "reordered(x: float, k: int)": (
        "if k < 0:\n    raise ValueError('k')\nif x > 1:\n    return x * k\nreturn 0.0",
        "if not k >= 0:\n    raise ValueError('negative')\nreturn 0.0 if x <= 1 else k * x",
        "identical",
    ),
    "horner(x: float)": (
        "return 1 + 2 * x + 3 * x * x",
        "return 1 + x * (2 + 3 * x)",
        "equivalent",
    ),
    "rounds_apart(x: float)": ("return int(x * 3 / 10)", "return int(x / 10 * 3)", "equivalent"),
    "signed_zero(x: float)": ("return max(x, 0.0)", "return max(0.0, x)", "equivalent"),
    "hours(minutes: int)": ("return -(-minutes // 60)", "return minutes // 60 + 1", "differs"),
    "needle(n: int)": ("return n", "return n + (n * 7 - 3 == 8641980)", "differs"),
    "slightly(x: float)": ("return x / 3", "return x * 0.333333333", "differs"),
    "by_type(x: float)": ("return max(0.0, x)", "return max(0, x)", "differs"),
    "by_error(n: int)": (
        "return 1 // n",
        "if not n:\n    raise ValueError\nreturn 1 // n",
        "differs",
    ),
    "when_empty(xs: list[float])": (
        "return sum(xs) / len(xs) if xs else 0.0",
        "return sum(xs) / len(xs)",
        "differs",
    ),
    "in_place(xs: list[int])": ("return sorted(xs)", "xs.sort()\nreturn xs", "differs"),
    "lazily(n: int)": ("return [n, 1]", "return iter([n, 1])", "no-difference-found"),
    "untyped(a, b)": ("return a - b", "return -(b - a)", "equivalent"),
    "shares_a_call(x: float, rate: float)": (
        "text = json.dumps([x * (1 + rate / 100)])\nreturn json.loads(text)",
        "dumped = json.dumps([x + x * rate / 100])\nreturn json.loads(dumped)",
        "equivalent",
    ),
    "hides_in_a_call(n: int)": (
        "return json.dumps([n])",
        "return json.dumps([n + (pow(5, n % 1000003, 1000003) == 77)])",
        "no-difference-found",
    ),
    "tells_nan(x: float)": (
        "y = float(json.loads('NaN' if pow(5, int(x), 1000003) == 77 else '1'))\nreturn y > 0",
        "y = float(json.loads('NaN' if pow(5, int(x), 1000003) == 77 else '1'))\nreturn not y <= 0",
        "no-difference-found",
    ),
    "only_rounds(x: float)": (
        "return json.loads(repr(math.exp(x / 1e4) - 1))",
        "return json.loads(repr(math.expm1(x / 1e4)) + '')",
        "no-difference-found",
    ),
    "spread(*xs)": ("a, b = xs\nreturn a + b", "a, b = xs\nreturn a - b", "differs"),
    "many(*xs)": ("return len(xs) > 7", "return len(xs) > 8", "no-difference-found"),
    "by_mode(x: float, mode='a')": ("return mode == 'b'", "return False", "differs"),
    "by_option(x: float, cap=None)": ("return x if cap is None else 0.0", "return x", "differs"),
    "by_chance(x: float)": ("return x + time.time_ns()", "return time.time_ns() + x", "unknown"),
    "endless(n: int)": ("return abs(n)", "while n == 3:\n    pass\nreturn abs(n)", "unknown"),
}


def module(side):
    bodies = (f"def {h}:\n{textwrap.indent(pair[side], '    ')}\n" for h, pair in PAIRS.items())
    return "import json, math, time\n" + "\n".join(bodies)


def rows(project, *args, status=0):
    return {row["key"]: row for row in project.json("diff", *args, status=status)["functions"]}


@pytest.fixture(scope="module")
def compared(shared_project):
    project = shared_project
    project.write("m.py", module(0))
    project.commit()
    project.write("m.py", module(1))
    return rows(project, "--timeout", 300, status=1)


@pytest.mark.slow
@pytest.mark.parametrize("heading", PAIRS)
def test_the_verdict(compared, heading):
    row = compared[f"m.{heading.partition('(')[0]}"]
    assert row["verdict"] == PAIRS[heading][2], row


@pytest.mark.slow
def test_a_difference_has_a_small_witness_both_outcomes_and_a_condition(compared):
    assert compared["m.needle"]["witness"] == {"n": 1234569}
    empty = compared["m.when_empty"]
    assert (empty["call"], empty["old"]) == ("when_empty(xs=[])", "returned 0.0")
    assert empty["new"].startswith("raised ZeroDivisionError")
    assert "leaving xs as" in compared["m.in_place"]["new"]
    assert compared["m.by_error"]["only_for"] == "n == 0"


@pytest.mark.slow
def test_lesser_differences_and_guesses_are_noted(compared):
    assert any("message changed" in note for note in compared["m.reordered"]["notes"])
    assert any("rounding difference" in note for note in compared["m.horner"]["notes"])
    assert "guessed a in R, b in R" in compared["m.untyped"]["notes"]


@pytest.mark.slow
def test_a_caller_is_compared_when_what_it_reaches_changes(project):
    project.write("src/shop/__init__.py", "from .rates import RATE as VAT")
    project.write("src/shop/rates.py", "RATE = 0.22\n")
    project.write("src/shop/data.json", "3")
    project.write(
        "src/shop/prices.py",
        """
        import json, pathlib
        from . import VAT
        FEE = json.loads(pathlib.Path(__file__).with_name("data.json").read_text())
        def _tax(x: float): return x * VAT
        def gross(x: float): return x + _tax(x)
        def fee(x: int): return x + FEE
        def untouched(x: float): return x
        """,
    )
    project.write("src/shop/other.py", "raise SystemExit('imported')\ndef f(): pass")
    project.commit()
    assert rows(project) == {}
    project.edit("src/shop/rates.py", "0.22", "0.022")
    project.edit("src/shop/data.json", "3", "4")
    project.edit("src/shop/prices.py", "return x\n", "return x  # a comment\n")
    before = project.git("status", "--short", "--ignored")
    found = rows(project, status=1)
    assert {key: row["verdict"] for key, row in found.items()} == {
        "shop.prices.gross": "differs",
        "shop.prices.fee": "differs",
    }
    assert "VAT" in found["shop.prices.gross"]["cause"]
    assert project.git("status", "--short", "--ignored") == before


@pytest.mark.slow
def test_renames_moves_signatures_and_the_merge_base(project):
    kept = "def {}(x: float, k: int = {}): return x * k\n"
    project.write("a.py", "def gone(): return 1\ndef moved(x: int): return x + 1\n")
    project.write("b.py", kept.format("default", 1) + "def keyword(x: int): return x\n")
    project.commit()
    project.git("checkout", "-b", "work")
    project.write("a.py", "def fresh(s: bool): return not s\n")
    project.write("b.py", kept.format("default", 2) + "def keyword(y: int): return y\n")
    project.write("c.py", b"\xef\xbb\xbfdef renamed(x: int):\r\n    return x + 1\r\n")
    project.commit()
    project.git("checkout", "main")
    project.write("later.py", "def f(x: int): return x\n")
    project.commit()
    project.git("checkout", "work")
    found = rows(project, "main", status=1)
    assert {key: row["verdict"] for key, row in found.items()} == {
        "a.fresh": "added",
        "a.gone": "removed",
        "b.default": "differs",
        "b.keyword": "differs",
        "c.renamed": "identical",
    }
    assert found["c.renamed"]["cause"] == "it was `a.moved`"
    assert list(found["b.default"]["witness"]) == ["x"]
    assert list(rows(project, "main", "c.py")) == ["c.renamed"]


@pytest.fixture
def changed(project):
    project.write("m.py", "def f(x: float):\n    return abs(x)\n")
    project.commit()
    project.edit("m.py", "abs(x)", "x")
    return project


@pytest.mark.slow
def test_for_narrows_and_each_format_works(changed):
    assert rows(changed, "--for", "x in [1, 9], y in Z")["m.f"]["verdict"] == "equivalent"
    assert "they differ only for x < 0" in changed.run("diff", status=1)
    assert "| `differs` | `m.f` |" in changed.run("diff", "--format", "markdown", status=1)
    changed.run("diff", "--format", "junit", status=1)
    assert ElementTree.fromstring(changed.stdout).find(".//failure") is not None


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["origin/nothing"], "is not a commit"),
        (["nothing.py"], "is not a file"),
        (["--for", "x >= 0"], "error:"),
    ],
)
def test_a_mistake_is_exit_2(changed, args, cause):
    assert cause in changed.run("diff", *args, status=2)


def test_a_module_that_no_longer_loads_is_an_error_and_one_with_an_effect_is_listed(changed):
    changed.write("job.py", "import os\nos.remove('m.py')\ndef g(): pass\n")
    changed.write("m.py", "def f(x: float)\n")
    output = changed.run("diff", status=2)
    assert "SyntaxError" in output
    assert "not compared: importing `job` tried to delete" in output


@pytest.mark.slow
def test_a_secret_is_not_shown(project):
    project.env["API_TOKEN"] = "sk_live_SECRET123"
    source = "import os\nTOKEN = os.environ['API_TOKEN']\ndef f(n: int):\n    return TOKEN + {!r}\n"
    project.write("m.py", source.format("a"))
    project.commit()
    project.write("m.py", source.format("b"))
    assert "SECRET123" not in json.dumps(rows(project, status=1))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "said"),
    [("x + x", "is proven equivalent to the locked one"), ("x * x", "differs from the locked one")],
)
def test_a_tripped_lock_says_whether_the_new_body_does_the_same(project, body, said):
    project.write("m.py", "def f(x: float):\n    return 2 * x\n")
    project.commit()
    project.run("lock", "m.f")
    project.edit("m.py", "2 * x", body)
    project.commit()
    assert said in project.run("verify", status=1)


HELPED = """
import decimal, json, tables
_RATES = {"a": 2}
_OTHER = {"a": 3}
def _twice(x, by=2): return json.loads(json.dumps(x * by))
def _thrice(x, by=3): return json.loads(json.dumps(x * by))
def total(x: int): return _twice(x) * _RATES["a"] + tables.base(x) + _thrice(1) * _OTHER["a"]
def named(x: int): return getattr(_twice, "__name__")
def handed(x: int): return tables.name_of(_twice)
def looked_up(x: int): return _twice(x) if x != 77 ** 5 else globals()["_RAT" + "ES"]
def counted(x: int): return _twice(x) + _COUNT
def count(): global _COUNT; _COUNT += 1
_COUNT = 0
def third(x: int): return _twice(str(decimal.Decimal(x) / 3))
"""
TABLES = "def base(x): return hash(str(x)) * 0\ndef name_of(g): return g.__name__\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edits", "identical"),
    [
        ({"_twice": "_double", "_RATES": "_FACTORS", "base": "floor"}, {"total", "third"}),
        ({"_twice": "_double", '"a": 2': '"a": 2.0'}, {"third"}),
        ({"_twice(x) *": "_thrice(x) *", "_thrice(1)": "_twice(1)"}, set()),
        ({"_twice": "_double", "_OTHER =": "decimal.getcontext().prec = 5\n_OTHER ="}, {"total"}),
    ],
)
def test_renaming_helpers_and_constants_is_identical_unless_more_changed(project, edits, identical):
    texts = {"helped.py": HELPED, "tables.py": TABLES}
    for name, text in texts.items():
        project.write(name, text)
    project.commit()
    for name, text in texts.items():
        for old, new in edits.items():
            text = text.replace(old, new)
        project.write(name, text)
    found = rows(project, "helped", status=1).items()
    by_name = {key for key, row in found if "Only the names" in row["reason"]}
    assert by_name == {f"helped.{name}" for name in identical}


def test_an_error_that_keeps_its_name_and_changes_its_base_differs(project):
    project.write("stock.py", "class Short(KeyError): pass\ndef take(n: int): raise Short(n)\n")
    project.commit()
    project.edit("stock.py", "KeyError", "ValueError")
    row = rows(project, status=1)["stock.take"]
    assert row["old"].startswith("raised Short (KeyError)")
    assert row["new"].startswith("raised Short (ValueError)")
