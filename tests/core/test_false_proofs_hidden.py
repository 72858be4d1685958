"""Claims that are false at one input which no search draws, so only a right reading saves them."""

import importlib.util
import textwrap

import mathema
import pytest
from mathema.ir import Declined
from mathema.semantics.cases import build_case
from mathema.semantics.problem import Problem

WITNESS = 73129
PRELUDE = """
import enum, functools, math
from typing import Annotated, Literal, NamedTuple

def hit(n): return n * n % 1000003 == 834600

class Level(enum.IntEnum):
    LOW = 1

class Access(enum.Flag):
    READ = 1
    WRITE = 2

class Pair(NamedTuple):
    a: int
    b: int

class Box: pass

class Unequal:
    def __eq__(self, other): return False
    def __repr__(self): raise KeyError

class AtLeast:
    def __init__(self, ge): self.ge = ge

class AtMost:
    def __init__(self, le): self.le = le
"""

# Each defines `g`, and is named with what `g(WITNESS)` really gives.


class _Unprintable:
    def __repr__(self):
        raise KeyError


try:  # only some versions of Python put the value into the message
    [].index((_Unprintable(),))
except (KeyError, ValueError) as error:
    INDEX_RAISES = 2 if type(error) is KeyError else 1

PROGRAMS = {
    "a default binds a local": (1, """
        def g(n):
            y = 1
            def inner(): h = lambda a=(y := 5): a
            inner()
            return y"""),
    "global beside a closure": (1, """
        K = 1
        def make(K):
            def g(n):
                def inner():
                    global K
                    return K
                return inner() + 0 * K
            return g
        g = make(2)"""),
    "a private function": (1, """
        def _A__h(): return 2
        class A:
            def m(self):
                def __h(): return 1
                return __h()
        def g(n): return A().m()"""),
    "a private nonlocal": (2, """
        class A:
            def m(self):
                __x = 1
                def inner():
                    nonlocal __x
                    __x = 2
                inner()
                return __x
        def g(n): return A().m()"""),
    "a key put back": (1, """
        def g(n):
            d = {1: 1, 2: 2}
            try:
                for k in d: d[2] = d.pop(2)
            except RuntimeError: return 1
            return 0"""),
    "max compares as it goes": (2, """
        def items():
            first = [1]
            yield first
            yield [2]
            first[0] = 9
        def g(n): return max(items())[0]"""),
    **{
        f"{consumer} fails as it goes": (2, f"""
        def items():
            yield 1
            yield []
            raise KeyError
        def g(n):
            try: {consumer}(items())
            except KeyError: return 1
            except TypeError: return 2""")
        for consumer in ("min", "set", "math.fsum")
    },
    "identity after a branch": (1, """
        def g(n):
            a = Unequal()
            return int([a if n % 2 else Unequal()] == [a])"""),
    "index writes out a tuple": (INDEX_RAISES, """
        def g(n):
            try: [1].index((Unequal(),))
            except ValueError: return 1
            except KeyError: return 2"""),
    "a cache of equal keys": (1, """
        @functools.cache
        def plain(a): return int(type(a) is tuple)
        def g(n): return plain((1, 2)) * plain(Pair(1, 2))"""),
    "a cache of an object in a tuple": (1, """
        @functools.cache
        def read(boxes): return boxes[0].k
        def g(n):
            box = Box()
            box.k = 1
            read((box,))
            box.k = 2
            return read((box,))"""),
}  # fmt: skip

# Each is some code, a false relation, and plain Python that shows it false at `n`.
RELATIONS = [
    ("def f(n: int): return int(hit(n))", "sum(ite(f(n) == 1, 1, [1, 1])) == 2", "f(n) == 1"),
    ("def f(n: int): return int(hit(n))", "all([1 + f(n)]) == 1 + f(n)", "f(n) == 1"),
    (
        "import decimal\nK = decimal.Decimal('nan')\ndef f(n: int): return K if hit(n) else 'a'",
        'f(n) != "b"',
        "f(n).is_nan()",
    ),
    ("def f(n: int): return None if hit(n) else 1", "f(n) != 0", "f(n) is None"),
    ("def f(n: int): return [[1]] if hit(n) else [1]", "1 in f(n)", "1 not in f(n)"),
    ("def f(n: int): return 1 if hit(n) else [1, 1]", "f(n) in {[1, 1]}", "f(n) == 1"),
    (
        "def f(n: int): return [[1, 2], [3, 4, 5]] if hit(n) else [[1, 2], [3, 9]]",
        "mean(f(n)) == 3.75",
        "sum(map(sum, f(n))) / 5 == 3",
    ),
    ("def f(n: int): return 1 + 1e-9 if hit(n) else 5", "not f(n) ~= 1", "f(n) < 1 + 1e-8"),
    (
        "def make():\n class E(Exception): pass\n return E\nA, B = make(), make()\n"
        "def f(n: int): raise (B if hit(n) else A)()",
        "raises(f(n), A)",
        "hit(n) and not issubclass(B, A)",
    ),
    (
        "class F(float): pass\nK = F(1)\ndef g(n: int): return K if hit(n) else 1.0\n"
        "def f(x): return int(type(x) is F)",
        "let h = g, f(h(n)) == 0",
        "f(g(n)) == 1",
    ),
    (
        "def g(n: int): return (Unequal(),) * 2\ndef f(p, n: int): return hit(n) * (p[0] in p[1:])",
        "let h = g, f(h(n), n) == 0",
        "f(g(n), n) == 1",
    ),
    (
        "class M(type):\n v = property(lambda cls: 0)\nclass A(metaclass=M): pass\n"
        "def f(n: int):\n a = A()\n a.v = int(hit(n))\n return a",
        "f(n).v == 0",
        "f(n).v == 1",
    ),
]


def load(folder, source):
    path = folder / "hidden.py"
    path.write_text(PRELUDE + textwrap.dedent(source) + "\n")
    spec = importlib.util.spec_from_file_location("hidden", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def is_read_as_true(function, relation):
    problem = Problem(function, mathema.claim(f"for n in [0, 500000] subset Z, {relation}"))
    try:
        return build_case(problem, {}).fails_exactly({"n": WITNESS}) is False
    except Declined:
        return False


def verdict(function, claim):
    return mathema.check(function, claim, isolate=False).probes[0].verdict


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_is_not_misread(name, tmp_path):
    value, source = PROGRAMS[name]
    module = load(tmp_path, f"{textwrap.dedent(source)}\ndef f(n: int): return g(n)")
    assert module.f(WITNESS) == value
    assert not is_read_as_true(module.f, f"f(n) != {value}")


@pytest.mark.parametrize(("source", "relation", "evidence"), RELATIONS)
def test_a_relation_is_not_misread(source, relation, evidence, tmp_path):
    module = load(tmp_path, source)
    assert eval(evidence, {**vars(module), "n": WITNESS})
    assert not is_read_as_true(module.f, relation)


@pytest.mark.parametrize(
    ("annotation", "wrong", "domain", "expected"),
    [
        ("Literal['a'] | Literal['b']", "k == 'b'", "", "falsified"),
        ("Literal[1] | Literal[5]", "k == 5", "for k in [0, 9], ", "falsified"),
        ("Literal[1] | int", "k == 5", "", "falsified"),
        ("bool | int", "k == 5", "", "falsified"),
        ("int | Literal['auto']", "k == 'auto'", "", "holds"),
        ("tuple[int] | tuple[int, int]", "len(k) == 2", "", "holds"),
        ("Annotated[int, AtLeast(0)] | Annotated[int, AtMost(-5)]", "k < 0", "", "holds"),
        ("Access", "k is not Access.READ and k is not Access.WRITE", "", "holds"),
        ("int | str", "k == 'a'", "for k in Z, ", "proven"),
        ("int | float | None", "k != k", "", "proven"),
    ],
)
def test_a_union_is_proven_only_if_it_is_covered(annotation, wrong, domain, expected, tmp_path):
    module = load(tmp_path, f"def f(k: {annotation}): return int({wrong})")
    assert verdict(module.f, f"{domain}f(k) == 0") == expected


def test_ordinary_uses_are_still_read(tmp_path):
    source = """
        def f(n: int):
            @functools.cache
            def double(k): return 2 * k
            best = max((k, double(k)) for k in (1, n))
            return None if n < 5 else best[1] + min(k for k in range(n))"""
    assert is_read_as_true(load(tmp_path, source).f, "f(n) == None or f(n) == 2*n")
