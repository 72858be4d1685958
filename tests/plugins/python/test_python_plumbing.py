"""Settings, constructors, sets, texts and compiled code: lifted rightly, or not at all."""

import contextlib
import re

import pytest
from mathema import ir

LIFTED = """
# a global that another function sets
RATE = 0.5
def configure(rate):
    global RATE
    RATE = rate
configure(2.0)
def f(x): return x * RATE
# a table that another function changes
RATES = {"vat": 0.2}
def configure(rate): RATES["vat"] = rate
def f(x): return x * RATES["vat"]
# a named tuple with its own constructor
import collections
class Tile(collections.namedtuple("Tile", "x y")):
    def __new__(cls, x, y):
        if x < 0: raise ValueError
        return tuple.__new__(cls, [x, y + 1])
class Span(collections.namedtuple("Span", "a b")):
    def __new__(cls, a, b=3): return super().__new__(cls, min(a, b), max(a, b))
def f(n, m): return Tile(n, m).y, Span(n).b, Span(n, m)._replace(a=9).a
# a class with its own constructor
class Metres:
    def __new__(cls, x):
        made = super().__new__(cls)
        made.x = x
        return made
    def __init__(self, x): self.x += x
def f(x): return Metres(x).x
# attributes that are absent
class Box:
    kind = 1
    def __init__(self, p):
        self.size = 2
def f(x, p):
    box = Box(p)
    asked = hasattr(box, "size"), hasattr(box, "mass"), hasattr(Box, "size"), hasattr(math, "tau2")
    return asked, getattr(box, "mass", x), getattr(x, "shape", 3), getattr(box, "kind", 7)
# a member of an enum by its value
class Level(enum.IntEnum): OFF, LOW, HIGH = 0, 1, 3
def f(n, x):
    try: return Level(n) + Level(x).value
    except ValueError: return -1
# many members of an enum are returned
Day = enum.IntEnum("Day", "A B C D E F G", start=0)
def f(n): return Day(n % 7)
# sets of constants
AXES = set("JCh")
def f(n):
    both = AXES.union("Jx", ["y"]) - {"C"}
    return AXES.issuperset("JC" if n else "Jx"), len(both), "x" in both, AXES.isdisjoint({"a"})
# a row of a table by a symbolic key
ROWS = {0: [[1.0, 2.0], [3.0, 4.5]], 1: [[0.5, 2.0], [7.0, 8.0]], 2: [[1.0], [2.0]]}
def f(n): return ROWS[n % 3][1][-1], ROWS[n % 2]
# equal dicts
def f(n, m): return {"a": n, "b": 1} == {"b": 1, "a": m}, {"a": n} != {"b": n}, {1: n} == {1.0: 2}
# digits are written and read again
def f(n, m):
    text = str(n % 10) + "7" + "0123456789"[m % 10]
    return [int(c) for c in reversed(text)], len(text), [c == "3" for c in text]
# a long text by a symbolic index
def f(n): return "abcdefghi"[n * 2] == "e", "abcdefghi"[n] + "!"
# context managers
import contextlib, warnings
def f(n, m):
    total = 1
    with contextlib.suppress(ZeroDivisionError, KeyError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        total = 5
        total += 8 // n
        total += (1, 2)[m]
    return total
# patterns on constants
import re
def f(n):
    found = re.match(r"(\\d+)(px)?", "12")
    return n * int(found.group(1)), found[2], re.sub("(a)", r"\\1\\1", "ab"), int("ff", base=16)
"""
MAY_DECLINE = """
# a constructor that gives another class
class Odd(tuple):
    def __new__(cls, x): return x + 1
def f(x): return Odd(x)
# a constructor that gives a subclass, whose own `__init__` runs
class Base:
    def __new__(cls, x): return object.__new__(Child)
    def __init__(self, x): self.x = x
class Child(Base):
    def __init__(self, x): self.x = -x
def f(x): return Base(x).x
# a constructor that keeps one instance
class One:
    made = None
    def __new__(cls, x):
        if cls.made is None: cls.made = object.__new__(cls); cls.made.x = x
        return cls.made
def f(x): return One(x).x
# an attribute on one branch only
class Box: pass
def f(x):
    box = Box()
    if x > 0: box.size = 1
    return getattr(box, "size", 5), hasattr(box, "size")
# an attribute by a fallback
class Box:
    def __getattr__(self, name): return 4
def f(x): return getattr(Box(), "size", 5)
# a property that raises AttributeError
class Box:
    @property
    def size(self): raise AttributeError
def f(x): return hasattr(Box(), "size")
# an attribute of a metaclass
class Meta(type): size = 1
class Box(metaclass=Meta): pass
def f(x): return getattr(Box, "size", 5)
# an attribute that ints have and floats lack
def f(x, p): return hasattr(x if p else 1, "bit_length"), getattr(x if p else 1, "denominator", 9)
# an attribute of a wrapped function
def g(): pass
g.size = 2
def f(x):
    @functools.wraps(g)
    def h(): pass
    return getattr(h, "size", 5), h.__name__
# an enum with a fallback
class Level(enum.IntEnum):
    OFF = 0
    @classmethod
    def _missing_(cls, value): return cls.OFF
def f(n): return Level(n) + 1
# an enum whose values are not its ints
class Level(enum.IntEnum):
    def __new__(cls, number):
        member = int.__new__(cls, number)
        member._value_ = number + 1
        return member
    OFF, ON = 0, 1
def f(n): return Level(n) + 0
# sets with members that are equal
def f(n): return [type(v) is int for v in sorted({1}.intersection([1.0, 2]) | {True})]
# a set that is changed through a copy's name
SEEN = {1}
def f(n):
    mine = SEEN.union()
    mine.add(2)
    return len(mine)
# a replacement that counts its calls
import re
def f(n):
    calls = []
    re.sub("a", lambda match: calls.append(1) or "b", "aa")
    return len(calls)
# a digit of another script, and a negative one
def f(n): return int("٣1234567890"[n]), len(str(n))
# a warning that becomes an exception
import warnings
def f(n):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.warn("no")
    return n
# a global that a helper changes on the way
LEVEL = 0
def bump(n):
    global LEVEL
    LEVEL = n
def f(n):
    bump(n)
    return LEVEL
"""


def cases(text):
    return dict(re.findall(r"^# (.*)\n((?:[^#].*\n)+)", text, re.MULTILINE))


@pytest.mark.parametrize("name", cases(LIFTED))
def test_the_graph_agrees(graph, name):
    assert graph(cases(LIFTED)[name], bounded=True).compare() == 1


@pytest.mark.parametrize("name", cases(MAY_DECLINE))
def test_the_graph_agrees_wherever_it_says_anything(graph, name):
    with contextlib.suppress(ir.Declined):
        graph(cases(MAY_DECLINE)[name], bounded=True).compare()


def test_a_generator_is_the_list_that_it_yields(graph):
    found = graph("def f(n):\n for i in (0, 1): yield 6 // (n + i)")
    assert [found.outcome({"n": n}) for n in (2, -1)] == [[3, 2], ZeroDivisionError]


def test_state_that_is_read_is_named(graph):
    assert "`RATE`" in graph(cases(LIFTED)["a global that another function sets"]).lifted.assumes
    assert not graph("RATE = 2.0\ndef f(x): return x * RATE").lifted.assumes


def test_a_loop_that_counts_for_ever_is_not_written_out(graph):
    lifted = graph("def f(x):\n for i in range(10**9): x = x + 1\n return x").lifted
    assert "loop" in ir.operations(lifted.returns[0][1])


def test_writing_digits_keeps_one_shape(graph):
    source = """
    def f(n, m):
        text, n = "", abs(n)
        while n:
            text, n = "0123456789abcdefghijklmnopqrstuvwxyz"[n % 5] + text, n // 5
        return text
    """
    found = graph(source, bounded=True)
    assert len(found.lifted.returns) == 1 and found.compare() == 1


COMPILED = {
    "return math.sqrt(x * x + 1) + n": 1,
    "return x / n": 7 / 8,
    "return float(n * 2**62)": 3 / 8,
    "return float(2 ** n)": 5 / 8,
    "return float(1 << (n + 60))": 6 / 8,
}


@pytest.mark.parametrize("body", COMPILED)
def test_numba_is_followed_only_where_it_does_what_python_does(graph, body):
    pytest.importorskip("numba")
    source = f"import numba\n@numba.njit\ndef g(x, n): {body}\ndef f(x, n): return g(x, n)"
    assert graph(source, bounded=True).compare() == COMPILED[body]


def test_a_signature_that_converts_is_declined(graph):
    pytest.importorskip("numba")
    with pytest.raises(ir.Declined, match="may convert"):
        graph("import numba\n@numba.njit('i8(f8)')\ndef g(x): return x\ndef f(x): return g(x)")
