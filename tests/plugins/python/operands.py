"""Operands of every sort, odd ones too, for running the lifter's catalogue against Python.

Each is made by a function of the symbolic inputs, so that it is made inside the lifted call.
"""

import collections
import collections.abc
import dataclasses
import datetime
import decimal
import enum
import fractions
import functools
import inspect
import linecache
import logging
import math
import re
import types
import typing

import numpy as np


class Colour(enum.Enum):
    RED, BLUE = 1, 2.0


class Level(enum.IntEnum):
    OFF, HIGH = 0, 2


class Word(str, enum.Enum):
    A = "a"


class Rate(float, enum.Enum):
    HALF = 0.5


class Access(enum.IntFlag):
    READ, WRITE, BOTH = 1, 2, 3


class Mode(enum.Flag):
    NONE, ON = 0, 1


class Contrary(enum.IntEnum):
    """Its int, its value and its answers all differ."""

    def __new__(cls, number):
        member = int.__new__(cls, number)
        member._value_ = number + 5
        return member

    def __bool__(self):
        return False

    def __rsub__(self, other):
        return 7

    @classmethod
    def _missing_(cls, value):
        return cls.ONE

    ONE = 1


class Pair(typing.NamedTuple):
    a: float
    b: float


class Arrow(typing.NamedTuple):
    a: float

    def __add__(self, other):
        return self.a


@dataclasses.dataclass(frozen=True, order=True)
class Point:
    a: float


class Bare:
    pass


class Agreeable:
    """It has an answer of its own to everything."""

    def __init__(self, a):
        self.a = a

    def __eq__(self, other):
        return True

    def __hash__(self):
        return 99

    def __lt__(self, other):
        return self.a > 0

    def __radd__(self, other):
        return self.a

    def __rmul__(self, other):
        return 3

    def __rmod__(self, other):
        return 4

    def __neg__(self):
        return self.a

    def __abs__(self):
        return "abs"

    def __round__(self, ndigits=5):
        return ndigits

    def __float__(self):
        return 2.5

    def __index__(self):
        return 1

    def __call__(self, *args):
        return len(args)


class Disagreeable:
    def __eq__(self, other):
        return False


class Table:
    """A mapping by its methods alone."""

    def keys(self):
        return ["ab"]

    def __iter__(self):
        yield "ab"

    def __getitem__(self, key):
        return 1

    def __len__(self):
        return 0


class Indexed:
    def __getitem__(self, at):
        return (1, 2)[at]


class Cut:
    def __getitem__(self, key):
        return key


class Unwritable:
    def __repr__(self):
        raise KeyError


class Refusal(Exception):
    a = 0

    def __init__(self, a):
        self.a = a


def subclass(base, **methods):
    return type(f"Odd{base.__name__}", (base,), methods)


def seven(*args):
    return 7


def double(a):
    return a * 2


ODD_INT = subclass(int, __radd__=seven, __eq__=seven, __hash__=seven)(2)
ODD_FLOAT = subclass(float, __mul__=seven, __abs__=seven)(1.5)
ODD_STR = subclass(str, __len__=seven, __rmod__=seven, __str__=lambda self: "odd")("a")
ODD_LIST = subclass(list, __contains__=seven, __iter__=lambda self: iter([9]))([1])
ODD_TUPLE = subclass(tuple, __contains__=seven, __len__=seven)((1, 2))
ODD_DICT = subclass(dict, __missing__=seven)(a=1)
DECIMAL, FRACTION = decimal.Decimal("1.5"), fractions.Fraction(1, 2)
DEQUE, COUNTER = collections.deque([1]), collections.Counter("a")
NP_FLOAT, NP_INT, NP_BOOL, NP_STR = np.float64(1.5), np.int64(2), np.True_, np.str_("a")
SHARED_LIST, SHARED_DICT, ODD_KEYS = [2, 1], {"a": 1, 2: 3}, {Agreeable(1): 1, DECIMAL: 2}
SHARED_KEYS, NAMESPACE = SHARED_DICT.keys(), types.SimpleNamespace(a=1)
SHARED_VALUES, SHARED_ITEMS, METHOD = SHARED_DICT.values(), SHARED_DICT.items(), Table().keys
LOGGER, PATTERN, UNION = logging.getLogger("catalogue"), re.compile("a+"), int | str
PARTIAL, INFINITE = functools.partial(max, 1), complex(math.inf, 1)
SPAN = datetime.timedelta(1)
ORDERED, SIGNATURE = collections.OrderedDict(b=1, a=2), inspect.signature(lambda a, *b, **c: 0)
Made = subclass(type, __init__=lambda *args: None)("Made", (), {})
BIG, MATCH = 10**400, re.match("(a)(b)?", "a")

SYMBOLIC = """x; n; p; s; xs; x if p else n; x if p else None; complex(x, n); range(n); tuple(xs)
f"{x:.1f}"; s.split("a"); [x]; [x, n, 1]; (x,); (n, s); {"a": x}; [(n, x)]; [s, "b"]; Pair(x, n)
Arrow(x); Point(x); Agreeable(x); Refusal(x); ValueError(x); iter([x, n]); (v for v in (n, 2))
{"a": x}.items(); {1: x}.keys(); {"a": x}.values(); Cut()[:n]; (lambda *v: x); [x].count
np.float64(x); np.array([x, 1.0]); s.encode(); str(n % 10); "0123456789"[n]; {"a": n, 2: 3}
hex(n % 40 - 8); f"{n % 7},{n % 3} a"; re.match("(a)(b)?", "ab"[n % 2] + "b"); set(); {n, 2}
collections.deque([n]); collections.Counter([n]); ORDERED; Made; f"{x:e}"; SIGNATURE"""
CONCRETE = """None; True; False; 0; 1; -2; 3; BIG; 0.0; 1.5; -2.0; math.inf; math.nan; 2j; INFINITE
""; "a"; " aB"; "12"; "%s"; "%d"; "{}"; "{0.a}"; ">3"; "real"; b""; b"a%d"; (); (1,); (2, 1.0); []
[0]; [3, 1, 2]; ["a", 1]; [[1], []]; [None]; {}; {97: "b"}; {1, 2}; {"a"}; frozenset(); range(0)
range(5, 0, -2); Cut()[::-1]; ...; Colour.RED; Level.OFF; Level.HIGH; Word.A; Rate.HALF
Access.BOTH; Mode.NONE; Contrary.ONE; re.I; Colour; Access; Contrary; int; float; Pair; Point; Bare
UserWarning; UNION; (int, str); typing.Sized; Bare(); Disagreeable(); [Disagreeable()]; Table()
Indexed(); Unwritable(); KeyError(Unwritable()); ODD_INT; ODD_FLOAT; ODD_STR; ODD_LIST; ODD_TUPLE
ODD_DICT; DECIMAL; FRACTION; DEQUE; COUNTER; NP_FLOAT; NP_INT; NP_BOOL; NP_STR; SHARED_LIST
SHARED_DICT; ODD_KEYS; SHARED_KEYS; NAMESPACE; LOGGER; PATTERN; PARTIAL; double; abs; math
SHARED_VALUES; SHARED_ITEMS; METHOD; str.upper; collections.abc.Sized; MATCH; KeyError
ArithmeticError; SPAN; "NFC"
"ascii"; "ignore"; 16; tuple; r"\\1"; "(a)"; (lambda v: "b"); {1.0, "a"}; "é"; b"\\xff"; 2
","; "%03d"; "%.1f"; "#06x"; subclass"""


def _makers():
    texts = re.split("; |\n", f"{SYMBOLIC}\n{CONCRETE}")
    source = "".join(f"def make{i}(x, n, p, s, xs): return {t}\n" for i, t in enumerate(texts))
    name = "<operands>"
    linecache.cache[name] = len(source), None, source.splitlines(True), name
    namespace = dict(globals())
    exec(compile(source, name, "exec"), namespace)
    return {text: namespace[f"make{i}"] for i, text in enumerate(texts)}


OPERANDS = _makers()
