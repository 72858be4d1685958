"""`mathema diff` covers every call that was allowed, and everything that can be called."""

import re

import pytest

HEAD = """\
import copy, csv, decimal, functools, heapq, math, uuid
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Optional
"""
SAME = ("identical", "equivalent")
DIFFERS, OPEN = ("differs",), ("no-difference-found",)

# For each module: the function, its verdicts, and the source, in which `<<old|new>>` changes.
INPUTS = {
    "none": ("f", DIFFERS, "def f(n: Optional[int]):\n return <<0|1>> if n is None else n"),
    "none_kept": ("f", SAME, "def f(n: Optional[int] = None):\n return <<n or 0|n if n else 0>>"),
    "odd_default": ("f", DIFFERS, "def f(n: int = None):\n return <<0|1>> if n is None else n"),
    "infinite": ("f", DIFFERS, "def f(x: float = math.inf):\n return <<1|2>> * (x == math.inf)"),
    "union": ("f", DIFFERS, "def f(x: int | float):\n return <<x|float(x)>>"),
    "element": ("f", OPEN, "def f(xs: list[int | None]):\n return <<xs.count(None)|0>>"),
    "ragged": ("f", OPEN, "def f(a: list[list[int]]):\n return len(a[<<0|-1>>])"),
    "iterable": ("f", OPEN, "def f(xs: Iterable[int]):\n return <<sum(1 for _ in xs)|len(xs)>>"),
    "field": (
        "f",
        DIFFERS,
        "@dataclass\nclass P:\n x: int\n fee: int = 0\ndef f(p: P):\n return p.x <<+|->> p.fee",
    ),
    "unread_field": (
        "f",
        SAME,
        "@dataclass\nclass P:\n x: int\n note: str = ''\ndef f(p: P):\n return <<2 * p.x|p.x * 2>>",
    ),
    "state": (
        "C.m",
        OPEN,
        "class C:\n def __init__(self):\n  self.k = 0\n def bump(self):\n  self.k += 1\n"
        " def m(self, n: int):\n  return n <<+|->> self.k",
    ),
    "heap": (
        "C.m",
        OPEN,
        "class C:\n def __init__(self):\n  self.xs = []\n def add(self, n: int):\n"
        "  heapq.heappush(self.xs, n)\n def m(self):\n  return <<sum|len>>(self.xs)",
    ),
    "unchecked_later": (
        "C.m",
        OPEN,
        "class C:\n def __init__(self, x: int):\n  self.x = abs(x)\n def take(self):\n"
        "  self.x -= 1\n def m(self):\n  return <<abs(self.x)|self.x>>",
    ),
    "keywords": ("f", DIFFERS, "def f(<<a: int, b: int|b: int, a: int>>):\n return <<a|b>>"),
    "awaited": ("f", DIFFERS, "<<def|async def>> f(n: int):\n return n"),
    "attribute": ("C.m", DIFFERS, "class C:\n <<|@property\n >>def m(self):\n  return 1"),
}
OUTCOMES = {
    "fields": (
        "f",
        DIFFERS,
        "class P(NamedTuple):\n <<a|b>>: int\n <<b|a>>: int\ndef f(n: int):\n return P(n, 0)",
    ),
    "digits": ("f", DIFFERS, f"def f(n: int):\n return decimal.Decimal('1.{'0' * 30}<<1|2>>')"),
    "namesake": ("f", DIFFERS, "def f(n: int):\n raise <<csv|copy>>.Error"),
    "marker": (
        "f",
        OPEN + DIFFERS,
        "def f(xs: list[int], n: int):\n <<if n * 7 == 513947:\n  return (1, n)\n |>>"
        "xs.append(n)\n return (1, n)",
    ),
    "shadow": (
        "f",
        OPEN,
        "K = {731: <<1|2>>}\ndef f(n: int):\n g = lambda K: K\n return g(K.get(len(repr(n))))",
    ),
}
CALLABLES = {
    "special": (
        "V.__neg__",
        DIFFERS,
        "@dataclass\nclass V:\n x: int\n def __neg__(self):\n  return <<-|+>>self.x\n"
        " def size(self):\n  return abs(self.x)",
    ),
    "setter": (
        "V.x.setter",
        DIFFERS,
        "class V:\n @property\n def x(self):\n  return 0\n"
        " @x.setter\n def x(self, n: int):\n  self._x = <<+|->>n",
    ),
    "cached": (
        "V.y",
        DIFFERS,
        "class V:\n @functools.cached_property\n def y(self):\n  return <<1|2>>",
    ),
    "bound": (
        "f",
        DIFFERS,
        "def _g(a: int, b: int):\n return a * b\nf = functools.partial(_g, <<2|3>>)",
    ),
    "alias": ("f", DIFFERS, "def a(n: int):\n return n\ndef b(n: int):\n return -n\nf = <<a|b>>"),
    "anonymous": ("f", DIFFERS, "f = lambda x: x <<+|->> 1"),
    "unhashed": ("f", DIFFERS, "K = uuid.UUID(int=<<1|2>>)\ndef f(n: int):\n return K.int + n"),
    "local_class": (
        "f",
        DIFFERS,
        "def f(n: int):\n @dataclass\n class P:\n  <<a|b>>: int\n  <<b|a>>: int\n return P(n, 0).a",
    ),
}
SETTINGS = {
    "precision": (
        "f",
        OPEN + DIFFERS,
        "def _set():\n decimal.getcontext().prec = <<28|12>>\n_set()\n"
        "def f(n: int):\n return str(1 / decimal.Decimal(3 if n * 7 % 1000003 == 513947 else 1))",
    ),
}


def write(project, cases, side):
    for name, (_, _, source) in cases.items():
        text = re.sub(r"<<(.*?)\|(.*?)>>", lambda found: found[side], source, flags=re.S)
        project.write(f"of_{name}.py", f"{HEAD}{text}\n")


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    "cases",
    [INPUTS, OUTCOMES, CALLABLES, SETTINGS],
    ids=["inputs", "outcomes", "callables", "settings"],
)
def test_a_change_is_neither_missed_nor_proven_harmless(project, cases):
    write(project, cases, 1)
    project.commit()
    write(project, cases, 2)
    status = int(any(wanted == DIFFERS for _, wanted, _ in cases.values()))
    rows = project.json("diff", status=status)["functions"]
    found = {row["key"]: row["verdict"] for row in rows}
    wrong = {
        name: verdict
        for name, (key, wanted, _) in cases.items()
        if (verdict := found.get(f"of_{name}.{key}")) not in wanted
    }
    assert not wrong


@pytest.mark.slow
def test_a_change_is_followed_into_a_file_and_a_repeated_statement(project):
    reader = "def f(n: int):\n    return n * int(open('rate.txt').read())\n"
    project.write("reader.py", reader)
    project.write("user.py", "from constants import K\n\ndef f(n: int):\n    return n * K\n")
    project.write("rate.txt", "2")
    project.write("constants.py", "K = 1\nK = K * 2\n")
    project.commit()
    project.write("rate.txt", "3")
    project.write("constants.py", "K = 1\nK = K * 2\nK = K * 2\n")
    rows = project.json("diff", status=1)["functions"]
    assert {row["key"]: row["verdict"] for row in rows} == {
        "reader.f": "differs",
        "user.f": "differs",
    }
