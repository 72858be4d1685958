"""Where Python has a rule that is easy to guess wrongly, the graph agrees or says nothing.

A program whose name ends in "(lifts)" must also be lifted wherever it is run.
"""

import re

import pytest
from mathema.ir import Declined

PROGRAMS = """
# a value is looked for in an enum
class E(enum.Enum): A = 2
def f(n): return n in E
# a member is looked for in its enum (lifts)
class E(enum.Enum): A, B = 1, 2
def f(n): return (E.A if n else E.B) in E
# an alias of a flag
class E(enum.IntFlag): A, B, C = 1, 2, 3
def f(n): return n in E
# a member by a number that equals its value (lifts)
class E(enum.Enum): A, B = 0.0, 0.2
def f(n):
    try: return E(0).value if n else E(5).value
    except ValueError: return -1
# an enum's own _missing_
class E(enum.Enum):
    A = 1
    @classmethod
    def _missing_(cls, value): return cls.A
def f(n): return E(7).value
# a combination of flags by its value
class E(enum.Flag): A, B = 1, 2
def f(n): return E(3).value
# a member whose int is not its value (lifts)
class E(enum.IntEnum):
    def __new__(cls, v):
        member = int.__new__(cls, v)
        member._value_ = v + 1
        return member
    A = 1
def f(n): return E.A + n, E.A.value
# members with their own __str__ as keys (lifts)
class E(enum.Enum):
    A, B = 1, 2
    def __str__(self): return "e"
T = {E.A: 1.5, E.B: 2.5}
def f(n): return T[E.A if n else E.B], E.A == E.B
# a member's own __bool__ reads what may change
class E(enum.Enum):
    A = 1
    def __bool__(self): return False
def f(n): return bool(E.A), 1 if E.A else 2
# a member is formatted (lifts)
class E(enum.Enum): A = 1
def f(n): return len("is %s" % E.A)
# init-only fields go in the order of the fields (lifts)
@dataclasses.dataclass
class S:
    end: dataclasses.InitVar[int] = dataclasses.field(kw_only=True)
    start: dataclasses.InitVar[int]
    scale: typing.ClassVar[int] = 2
    def __post_init__(self, end, start): self.length = (end - start) * self.scale
def f(n): return S(5, end=n).length
# every kind of default (lifts)
@dataclasses.dataclass(slots=True, order=True)
class S:
    a: int
    b: list = dataclasses.field(default_factory=list, compare=False)
    c: int = dataclasses.field(default=3, init=False)
    d: list = dataclasses.field(default_factory=lambda: [1], init=False)
def f(n): return S(n).b, S(n, [n]).b, S(n).c, S(n).d, S(n) < S(1), dataclasses.replace(S(1), a=n).a
# a default that __init__ does not set (lifts)
@dataclasses.dataclass
class S:
    a: int = dataclasses.field(default=3, init=False)
    def __setattr__(self, name, value): object.__setattr__(self, name, value + 1)
def f(n): return S().a
# a dataclass's own method, compiled from a string
exec("@dataclasses.dataclass\\nclass S:\\n a: int\\n def __eq__(self, other): return True")
def f(n): return S(n) == S(1)
# a named tuple's own __new__, compiled from a string
exec("class S(tuple):\\n def __new__(cls, a): return tuple.__new__(cls, (a, a))")
def f(n): return len(S(n))
# replace of a field that __init__ does not take
@dataclasses.dataclass
class S:
    a: int
    k: dataclasses.InitVar[int] = 1
    def __post_init__(self, k): self.a, self.k = self.a * k, 5
def f(n): return dataclasses.replace(S(n)).a
# a named tuple with its own __contains__
class P(typing.NamedTuple):
    a: int
    def __contains__(self, value): return True
def f(n): return 7 in P(n)
# named tuples compare and add as tuples (lifts)
class P(typing.NamedTuple):
    a: int
    b: int = 2
def f(n): return P(n) == (1, 2), P(n) < P(0), P(n) + (3,), n in P(1)
# a cached list of an object from outside
class C:
    @functools.cached_property
    def items(self): return []
c = C()
def f(n):
    c.items.append(n)
    return len(c.items) > 0
# a cached list of an object made here (lifts)
class C:
    @functools.cached_property
    def items(self): return []
def f(n):
    c = C()
    c.items.append(n)
    return c.items
# a cached property without a __dict__
class C:
    __slots__ = ()
    @functools.cached_property
    def a(self): return 1
def f(n): return C().a
# a cached property is read from its class
class C:
    @functools.cached_property
    def a(self): return None
def f(n): return C.a is None
# a second name for a slot
class C: __slots__ = ("a",)
C.b = C.a
def f(n):
    c = C()
    c.a, c.b = 1, n
    return c.a
# a descriptor with only __delete__
class D:
    def __get__(self, owner, cls): return 5
    def __delete__(self, owner): pass
class C: a = D()
def f(n):
    c = C()
    c.a = n
    return c.a
# a __setattr__ that is not a function
class C:
    __setattr__ = functools.partialmethod(lambda self, name, v: object.__setattr__(self, name, 0))
def f(n):
    c = C()
    c.a = n
    return c.a
# a __call__ on the instance
class C:
    def __init__(self): self.__call__ = lambda: 1
    def __call__(self): return 2
def f(n): return C()()
# a __bool__ that is switched off
class C:
    __bool__ = None
def f(n): return 1 if C() else 0
# a class that pretends to be another
class C:
    @property
    def __class__(self): return int
def f(n): return isinstance(C(), int), C().__class__ is int
# a plain method through super in a class method (lifts)
class A:
    def add(self, n): return n + 1
class B(A):
    @classmethod
    def run(cls, n): return super().add(None, n)
def f(n): return B.run(n)
# a metaclass makes the exception
class M(type):
    def __call__(cls): return KeyError()
class E(Exception, metaclass=M): pass
def f(n): raise E()
# a handler ignores registered subclasses (lifts)
import abc
class E(Exception, metaclass=abc.ABCMeta): pass
E.register(KeyError)
def f(n):
    try: raise KeyError
    except E: return 1
# a field of a caught exception (lifts)
class E(Exception):
    fee = 0
    def __init__(self, fee):
        super().__init__("refused")
        self.fee = fee
def f(n):
    try:
        if n > 0: raise E(n)
        raise E(-1)
    except E as error: return error.fee
# an exception that is false
class E(Exception):
    def __len__(self): return 0
def f(n):
    try: raise E
    except E as error: return 1 if error else 0
# the class of an OSError depends on its number
def f(n): raise OSError(2, "missing")
# an annotation that is not defined
def f(n):
    def g(v: Missing): return v
    return g(n)
# an annotation that fails
def f(n):
    def g(v: int[float], w: "int" | None): return v
    return n
# usual annotations (lifts)
def f(n):
    def g(v: list[int] | None, *w: typing.Optional[float]) -> typing.Callable[[int], "T"]: return v
    return g(n)
# an annotated target without a value
def f(n):
    [][n].a: int
    return n
# keys are computed from the left in a reversed sort (lifts)
def f(n):
    seen = []
    sorted([n, 1], key=lambda v: seen.append(v) or v, reverse=True)
    return seen
# an option that a branch chose (lifts)
def f(n):
    first = list(itertools.accumulate([1, 2], initial=None if n else 5))
    return first, max([1, -2], key=abs if n else None)
# a mapping by its methods
class T:
    def keys(self): return ["ab"]
    def __iter__(self): yield "ab"
    def __getitem__(self, key): return 1
def f(n): return "a" in dict(T())
# a key that equals a number and hashes otherwise
class K:
    def __eq__(self, other): return True
    def __hash__(self): return 99
T = {K(): 1}
def f(n): return T.get(n, 0), n in T
# keys that are equal and of different classes
def f(n): return [type(k[0]) is bool for k in ({(1,): 0} if n else {(True,): 0})]
# bytes within bytes
def f(n): return (b"ab" if n else b"c") in b"abd", n in b"a"
# a keyword that is not a string
def g(**named): return len(named)
def f(n): return g(**{1: n})
# an attribute of an iterator
def f(n): return hasattr(iter([n]), "view")
# a property that fails in a pattern
class C:
    @property
    def a(self): raise AttributeError
def f(n):
    match C():
        case C(a=1): return 1
    return 0
# a subclass of int matches itself
class I(int): pass
ONE = I(1)
def f(n):
    match ONE:
        case I(v): return v + 0
# other built-ins
__builtins__ = {"abs": lambda v: 7}
def f(n): return abs(n)
# a library's scalar has more attributes
import numpy
def f(x): return hasattr(sum(numpy.array([x, 1.0]) * v for v in (1,))[0], "shape")
# a library holds an iterator as one object
import numpy
def f(x): return numpy.array(v for v in (x, 1.0)).size
# a library is given a view of a dict
import numpy
def f(x): return float(numpy.mean({"a": x}.values()))
# a statistic needs the length of an iterator
import statistics
def f(x): return statistics.covariance(iter([x, 1.0]), [1.0, 2.0])
# a sum keeps a start that may be an int (lifts)
def f(x, n): return isinstance(sum((), x if x > 0 else n), int)
# a method of float is given an int
def f(x, n): return float.is_integer(x if x > 0 else n)
# code for arrays that falls back on a number (lifts)
def f(x):
    try: x[abs(x) < 1] = 0.0
    except TypeError: x = 0.0 if abs(x) < 1 else x
    return x
# an operand that Python refuses (lifts)
def f(n):
    try: return (None if n else 1) + 1, [1] + (n,)
    except TypeError: return -1
"""
CASES = dict(re.findall(r"^# (.*)\n((?:[^#].*\n)+)", PROGRAMS, re.MULTILINE))


@pytest.mark.parametrize("name", CASES)
def test_the_graph_agrees_or_says_nothing(graph, name):
    try:
        share = graph(CASES[name]).compare()  # which asserts that the two agree
    except Declined as declined:
        assert declined.span, "the lifter failed, and did not decline"
        share = 0
    assert share == 1 or not name.endswith("(lifts)")
