"""A fingerprint changes with anything that a function reaches, and with nothing else."""

import decimal
import importlib
import math
import sys

import pytest
from mathema.sources.claim import Claim
from mathema_records.reach import reach_of, summary

HEAD = """import collections, contextlib, decimal, functools, logging, math, re, threading, typing
from dataclasses import dataclass, make_dataclass
from enum import Enum
from fractions import Fraction
"""
FILES = {
    "cfg.py": "K = +1",
    "lazy.py": "def __getattr__(name):\n if name == 'K': return +1\n raise AttributeError",
    "patch.py": "import plain\nplain.K = +1",
    "plain.py": "K = 5",
    "pack/__init__.py": "from cfg import K",
    "pack/sub.py": "class A:\n def g(x): return +1",
    "folder/mod.py": "K = +1",
}
# The code above `f`, its decorator and its value. Changing `+1` to `-1` changes what it does.
REACHES = {
    "callee": ("def a(x): return b(x)\ndef b(x): return +1", "", "a(x)"),
    "constant": ("K = +1", "", "K"),
    "computed": ("A = +1\nK = 3 * A", "", "K"),
    "other_module": ("import cfg", "", "cfg.K"),
    "whole_module": ("import cfg", "", "getattr(cfg, 'K')"),
    "dict_entry": ("T = {'a': [+1]}", "", "T['a'][0]"),
    "table_of_functions": ("T = {'a': lambda: +1}", "", "T['a']()"),
    "class_attribute": ("class A:\n    K = +1\nclass B(A): pass", "", "B.K"),
    "method": ("class A:\n    @property\n    def k(self): return +1", "", "A().k"),
    "instance": ("@dataclass\nclass A:\n    k: int\nIT = A(+1)", "", "IT.k"),
    "field_default": ("@dataclass\nclass A:\n    k: int = +1", "", "A().k"),
    "enum": ("class A(Enum):\n    K = +1", "", "A.K.value"),
    "default": ("K = +1\ndef a(k=K): return k\ndel K", "", "a()"),
    "closure": ("def make(k): return lambda: k\na = make(+1)", "", "a()"),
    "partial": ("a = functools.partial(math.copysign, 1, +1)", "", "a()"),
    "cached": ("@functools.lru_cache\ndef a(): return +1", "", "a()"),
    "dispatch": (
        "@functools.singledispatch\ndef a(x): return 5\n@a.register\ndef _(x: float): return +1",
        "",
        "a(x)",
    ),
    "attribute": ("def a(): return a.k\na.k = +1", "", "a()"),
    "decorator": ("def d(g): return functools.wraps(g)(lambda x: g(x) * +1)", "@d", "x"),
    "decorator_argument": (
        "K = +1\ndef d(k): return lambda g: functools.wraps(g)(lambda x: g(x) * k)",
        "@d(K)",
        "x",
    ),
    "rebound": (
        "def up(): return 1\ndef down(): return -1 * 1\na = up if +1 > 0 else down",
        "",
        "a()",
    ),
    "library_choice": ("a = math.cosh if +1 > 0 else math.cos", "", "a(x)"),
    "imported_inside": ("def a():\n from cfg import K\n return K", "", "a()"),
    "package_inside": ("def a():\n import pack.sub\n return pack.K", "", "a()"),
    "star": ("from cfg import *", "", "K"),
    "module_getattr": ("import lazy", "", "lazy.K"),
    "patched": ("import plain, patch", "", "plain.K"),
    "no_init": ("import folder.mod", "", "folder.mod.K"),
    "mangled": ("_A__K = +1\nclass A:\n def k(self): return __K", "", "A().k()"),
    "cached_dunder": ("class A:\n @functools.cache\n def __call__(self): return +1", "", "A()()"),
    "wrapped_method": (
        "class A:\n @contextlib.contextmanager\n def _k(self): yield +1",
        "",
        "A()._k().__enter__()",
    ),
    "bound_wrapped": (
        "class A:\n @functools.cache\n def g(self): return self.k\nit = A()\nit.k = +1\na = it.g",
        "",
        "a()",
    ),
    "named_partial": (
        "a = functools.update_wrapper(functools.partial(max, +1), max)",
        "",
        "a(0)",
    ),
    "partial_of_itself": ("", "", "g()\ng = functools.partial(f, +1)"),
    "swapped_lambdas": ("T = [lambda: 1,\n lambda: 2][::+1]", "", "T[0]()"),
    "lambdas_on_a_line": ("T = [lambda: 1, lambda: 2][::+1]", "", "T[0]()"),
    "swapped_classes": (
        "def make(k):\n class A: K = k\n return A\nT = [make(1), make(2)][::+1]",
        "",
        "T[0].K",
    ),
    "made_class": ("A = make_dataclass('A', [], namespace={'K': +1})", "", "A.K"),
    "hidden_state": (
        "class A(dict):\n def __reduce__(self): return 'IT'\nIT = A()\nIT.k = +1",
        "",
        "IT.k",
    ),
    "slots": ("class A: __slots__ = 'k'\nIT = A()\nIT.k = +1", "", "IT.k"),
    "precision": ("decimal.getcontext().prec = 2 + +1", "", "decimal.Decimal(1) / 3"),
    "library_patch": ("math.mine = math.cosh if +1 > 0 else math.cos", "", "math.mine(x)"),
    "array": ("import numpy as np\nK = np.array([+1.0])", "", "K[0]"),
    "namedtuple": ("K = collections.namedtuple('P', 'k')(+1)", "", "K.k"),
    "exact": ("K = decimal.Decimal(+1), Fraction(1, 3)", "", "K[0]"),
    "harmless": (
        "LOG, WORD, MUTEX = logging.getLogger('m'), re.compile('a'), threading.Lock()\nK = +1",
        "",
        "(LOG.debug(__file__), WORD.match('a'), MUTEX, K)",
    ),
}


@pytest.fixture
def take(project, monkeypatch):
    """Takes the fingerprint of `m.f`, in a new folder each time."""
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    folders = iter("abc")

    def of(source, sign="+1", claim=""):
        folder, known = project.root / next(folders), set(sys.modules)
        for name, text in {**FILES, "m.py": HEAD + source}.items():
            project.write(folder / name, text.replace("+1", sign).encode())
        with pytest.MonkeyPatch.context() as patch, decimal.localcontext():
            patch.syspath_prepend(folder)
            try:
                module = importlib.import_module("m")
                return summary(reach_of(module.f, module, [Claim(claim)]), module, "f")
            finally:
                vars(math).pop("mine", None)
                for name in sys.modules.keys() - known:
                    if str(folder) in str(sys.modules[name].__spec__) or name[:6] == "folder":
                        del sys.modules[name]

    return of


def assert_pinned(take, source, claim=""):
    first = take(source, claim=claim)
    assert not first.unpinned
    assert take(f"\n# A comment.\nUNUSED = 1\n{source}", claim=claim).depends == first.depends
    assert take(source, "-1", claim).depends != first.depends


@pytest.mark.parametrize("name", REACHES)
def test_what_the_body_reaches(take, name):
    assert_pinned(take, "{}\n{}\ndef f(x): return {}".format(*REACHES[name]))


@pytest.mark.parametrize(
    ("above", "annotation", "claim"),
    [
        ("class A:\n def __init__(self, b: B): self.b = b", "A", ""),
        ("@dataclass\nclass A:\n b: 'list[B]'", "A", ""),
        ("class A(B, typing.Generic[typing.AnyStr]): pass", "A[str]", ""),
        ("class A(Enum): K = +1", "typing.Literal[A.K]", ""),
        ("WORD = re.compile('a+1')", "str", "for x in L[WORD], f(x) == x"),
        ("", "float", "let g = pack.sub.A.g, f(x) == g(x)"),
    ],
)
def test_what_the_signature_and_the_claims_reach(take, above, annotation, claim):
    source = f"class B:\n def k(self): return +1\n{above}\ndef f(x: {annotation}): return x"
    assert_pinned(take, source, claim)


@pytest.mark.parametrize(
    ("above", "value"),
    [
        ("class A: pass", "A.__subclasses__()"),
        ("from os.path import exists", "exists('x')"),
        ("import pack", "vars(pack)"),
        ("import folder.mod", "vars(folder)"),
        ("import random\nR = random.Random()", "R.random()"),
        ("from datetime import date", "date.today()"),
        ("import numpy as np", "np.loadtxt('x')"),
        ("class A(dict):\n def __reduce__(self): raise KeyError\nIT = A()", "IT"),
    ],
)
def test_what_cannot_be_pinned_down_is_said_and_does_not_churn(take, above, value):
    first, second = (take(f"{above}\ndef f(x): return {value}") for _ in range(2))
    assert first.unpinned
    assert first.depends == second.depends
