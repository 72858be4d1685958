"""Proofs that assume an axiom's facts, on a library whose source cannot be read."""

import itertools
import sys
import types

import mathema
import pytest
from mathema.plugin import Axiom
from mathema.registry import Plugin, registry
from mathema_audit.row_checking import check_row

LIBRARY = """
def soft(x, scale=1.0): return scale * x / (1 + abs(x))
def root(x): return x ** 0.5 if x >= 0 else -7.0
def liar(x): return 5.0 if x > 0.5 else 0.0
def digits(n): return len(str(n))
def drifting(x, _seen=[]): _seen.append(x); return len(_seen) % 2 / 2
def double(x): return x + x
"""
FACTS = [
    ("soft", "x, scale=1.0", "for x in R, -1 <= f(x) <= 1"),
    ("soft", "x, scale=1.0", "for x in [-9, 9], f(-x) == -f(x)"),
    ("soft", "x, scale=1.0", "for a in [0, 9], b in [0, 9], assuming a <= b, f(a) <= f(b)"),
    ("root", "x", "for x in [0, 100], 0 <= f(x) <= 10"),
    ("root", "x", "for x in [-100, 100], x > 0 => f(x) > 0"),
    ("liar", "x", "for x in [0, 1], f(x) <= 1"),
    ("drifting", "x", "for x in [0, 1], 0 <= f(x) <= 1"),
]
lib = types.ModuleType("sealedlib")
lib.__version__, lib.__file__ = "1.0", "/site-packages/sealedlib.so"
exec(LIBRARY, vars(lib))
ROWS = [Axiom(f"sealedlib.{n}", s, fact=f, versions="==1.0", pack="sealed") for n, s, f in FACTS]
WHOLE = {"integers": ("n",), "returns": "int", "fact": "for n in [0, 999], 1 <= f(n) <= 3"}
ROWS.append(Axiom("sealedlib.digits", "n", **WHOLE))
numbers = itertools.count()


@pytest.fixture
def install(monkeypatch):
    """Registers a pack of these rows until the test ends."""
    monkeypatch.setitem(sys.modules, "sealedlib", lib)

    def add(rows):
        name = f"sealed_pack{next(numbers)}"
        pack, provider = types.ModuleType(name), mathema.Provider(name, f"{name}:rows")
        pack.rows, pack.mathema_axioms = (lambda: rows), mathema.hookimpl(lambda: [provider])
        monkeypatch.setitem(sys.modules, name, pack)
        monkeypatch.setitem(registry().plugins, name, None)
        registry().add(Plugin(name), lambda: pack)

    return add


def mathematics(function, claim):
    return mathema.check(function, claims=[claim], isolate=False).results[0].probes[0]


def shifted(x):
    return 1 + lib.soft(x)


def scaled(x):
    return lib.soft(x, 1.0000001)


def guarded(x):
    return lib.soft(1 / x) if x else 0.0


def rooted(x):
    return lib.root(x)


def spike(x):
    return lib.root(-1.0 if 3.14 < x * x * x < 3.1400000000001 else x)


def iterated(x, n):
    total = 0.0
    for i in range(n):
        total += lib.soft(x + i) - lib.soft(x)
    return total


def recursive(x, n):
    return 0.0 if n <= 0 else lib.soft(x) - lib.soft(x + 1) + recursive(x + 1, n - 1)


def width(n):
    return 2 * lib.digits(n)


@pytest.mark.parametrize(
    ("function", "claim"),
    [
        (shifted, "for x in [-50, 50], f(x) >= 0"),
        (shifted, "for x in [-5, 5], f(x) + f(-x) == 2"),
        (shifted, "for x in [0, 5], f(x) <= f(x + 1)"),
        (guarded, "for x in [-1, 1], f(x) <= 1"),
        (rooted, "for x in [1, 50], 0 < f(x) <= 10"),
        (width, "for n in [0, 500] subset Z, 2 <= f(n) <= 6"),
    ],
)
def test_facts_prove_what_follows_from_them(install, function, claim):
    pytest.importorskip("mathema_z3")
    install(ROWS)
    probe = mathematics(function, claim)
    assert probe.verdict == "proven", probe
    assert "`sealedlib." in probe.sketch and "states `for " in probe.sketch


@pytest.mark.slow
@pytest.mark.parametrize(
    ("function", "claim"),
    [
        (rooted, "for x in [0, 100.0000001], f(x) <= 11"),  # past the fact's domain
        (spike, "for x in [0, 9], f(x) >= 0"),
        (scaled, "for x in [0, 9], f(x) <= 1"),  # another argument than the default
        (shifted, "for x in [0, 20], f(x) <= f(x + 1)"),
        (shifted, "for x in [1, 2], d(f(x), x) == 0"),
        (iterated, "for x in [0, 1], n in [0, 1e6] subset Z, f(x, n) == 0"),
        (recursive, "for x in [0, 1], n in [0, 99] subset Z, f(x, n) == n * f(x, 1)"),
        (width, "for n in [0, 500], f(n) >= 2"),  # floats, where the fact is about ints
    ],
)
def test_facts_prove_nothing_beyond_them(install, function, claim):
    install(ROWS)
    assert mathematics(function, claim).verdict != "proven"


def lying(x):
    return min(lib.liar(x), 9.0)


def unsteady(x):
    return lib.drifting(x)


@pytest.mark.parametrize(
    ("function", "cause"), [(lying, "about `sealedlib.liar`, fails at"), (unsteady, "discarded")]
)
def test_real_runs_overrule_a_fact(install, function, cause):
    install(ROWS)
    probe = mathematics(function, "for x in [0, 1], f(x) <= 6")
    assert probe.verdict == "holds" and cause in probe.note


@pytest.mark.parametrize(("name", "value"), [("__version__", "1.0.1"), ("__file__", __file__)])
def test_facts_are_not_used_on_another_version_or_a_working_copy(install, monkeypatch, name, value):
    monkeypatch.setattr(lib, name, value)
    install([Axiom("sealedlib.soft", "x", fact=f"f(x) > -{len(name)}", versions="==1.0")])
    assert mathematics(shifted, "for x in [0, 1], f(x) > -99").verdict == "holds"


@pytest.mark.parametrize(
    ("name", "fields", "status", "note"),
    [
        ("soft", {"fact": "for x in [0, 9], f(x) < 1"}, "agrees", ""),
        ("soft", {"fact": "for x in [0, 9], f(x) < 0.5"}, "differs", "returned"),
        ("soft", {"fact": "for x in [0, 9], f(x) < 1", "returns": "int"}, "differs", "no int"),
        ("soft", {"fact": "for x in [0, 9], f(x + 1) < 1"}, "differs", "never an argument"),
        ("soft", {"fact": "f(x) <"}, "differs", "not valid"),
        ("drifting", {"fact": "for x in [0, 1], f(x) < 1"}, "differs", ""),
        ("soft", {"definition": "x / (1 + abs(x))"}, "agrees", ""),
        ("soft", {"definition": "x / (1.000001 + abs(x))"}, "differs", "says otherwise"),
        ("root", {"definition": "sqrt(x)"}, "differs", "says otherwise"),
        ("double", {"definition": "2.0 * x", "same_floats": True}, "differs", "another type"),
        ("gone", {"definition": "x"}, "differs", "no such callable"),
        ("soft", {"definition": "0", "versions": ">=2"}, "skipped", "outside >=2"),
    ],
)
def test_a_row_is_held_against_the_library(install, name, fields, status, note):
    row = Axiom(f"sealedlib.{name}", "x", **fields)
    install([row])
    outcome = check_row(row)
    assert outcome.status == status and note in outcome.note, outcome


@pytest.mark.slow
def test_a_brief_report_on_many_functions_tells_each_fault_once(project):
    callers = "".join(f"def gain_{i}(x: float): return _gain(x) + {i}\n" for i in range(3))
    others = "def same(x: float): return x\ndef opened(file: type): return file.x\n"
    others += "def eased(n: float): return (n - 1) ** 3 + 1\n"
    project.write("m.py", f"{others}def _gain(x): return 1 / (1 - x)\n{callers}")
    shown = project.run("check", "m.py")
    assert shown.startswith("m.gain_0\n  warning    is_pole_safe[x]\n")
    assert shown.count("ZeroDivisionError") == 1
    assert "the same line is at fault in m.gain_1, m.gain_2" in shown
    assert "nothing could be checked of m.opened" in shown
    assert "digits are lost at an input below 1e-05 or above 1e+09 in m.eased;" in shown
    assert "1 function has no warning" in shown
    assert "6 functions: 4 warnings" in shown
