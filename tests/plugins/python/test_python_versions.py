"""Where Pythons differ, the graph agrees with the one that runs, or the lifter declines."""

import sys

import pytest
from mathema.ir import Declined
from mathema.signatures import constants_of

POINT = "@dataclasses.dataclass\nclass P:\n    a: object\n"
NEVER = "class Never:\n    def __eq__(self, other):\n        return False\n"
PROGRAMS = [
    ((3, 10), POINT + "def f(x):\n    v = math.nan\n    return P(v) == P(v)"),
    ((3, 10), POINT + NEVER + "def f(x):\n    v = Never()\n    return P(v) == P(v)"),
    ((3, 10), POINT + "def f(x, y):\n    return P(x) == P(y)"),
    ((3, 10), "def f(x):\n    return 1 if NotImplemented else 2"),
    ((3, 10), "def f(x):\n    v = NotImplemented\n    return not v"),
    (
        (3, 10),
        "class T:\n    def __trunc__(self):\n        return 3\ndef f(x):\n    return int(T())",
    ),
    ((3, 10), "def f(xs):\n    return sum(map(max, xs, [1.0], strict=True))"),
    ((3, 10), "def f(x):\n    return len('aaa'.replace('a', '', count=1))"),
    ((3, 10), "def f(x):\n    def g():\n        'a\\n    b'\n    return len(g.__doc__)"),
    ((3, 10), "def f(xs):\n    return all(x > 0 for x in xs) + len(xs[1:3])"),
    ((3, 10), "def f(x):\n    locals()['x'] = 2\n    return x"),
    ((3, 10), "def f(x):\n    g = (y for y in 3)\n    return x"),
    ((3, 12), "def f[T](x: T) -> T:\n    return x + 1"),
    ((3, 12), "T = 1\ndef f(x):\n    def g[T](y):\n        return T == 1\n    return g(x)"),
    ((3, 12), "T = 1\ndef f(x):\n    type T = int\n    return T == 1"),
    ((3, 14), "def f(x):\n    return t'a' == 'a'"),
    ((3, 14), "def f(x):\n    def g(y: Missing):\n        return y\n    return g(x)"),
    (
        (3, 14),
        "def f(x):\n    try:\n        return 1 / x\n"
        "    except KeyError, ZeroDivisionError:\n        return 0",
    ),
]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("source", [text for since, text in PROGRAMS if sys.version_info >= since])
def test_it_agrees_or_declines(graph, source):
    try:
        lifted = graph(source)
    except Declined:
        return
    lifted.compare()


def test_small_ints_are_among_the_constants():
    def f(x, xs):
        return xs[5:9] if x == 137 else x

    found = constants_of(f.__code__)
    flat = [part for each in found for part in (each if type(each) is tuple else [each])]
    assert {5, 9, 137} <= {each for each in flat if type(each) is int}
