"""What cannot be followed is declined, with its line."""

import linecache
import re

import pytest
from mathema.ir import Declined, Unlifted

# The line to blame ends in a semicolon.
PROGRAMS = """
# a global counter
count = 0
def f(x):
    global count
    count += 1;
    return x + count
# a mutable default
def f(x, seen=[]):
    seen.append(x);
    return len(seen)
# an argument is changed
def f(xs):
    xs.sort();
    return xs[0]
# state in a closure
def make():
    total = [0.0]
    def f(x):
        total[0] += x;
        return total[0]
    return f
f = make()
# state on a class
class Meter: reading = 0.0
def f(x):
    Meter.reading += x;
    return Meter.reading
# a shared iterator
IDS = itertools.count()
def f(x): return x + next(IDS);
# a cached list is changed
@functools.cache
def table(): return [0.0]
def f(x):
    table().append(x);
    return len(table())
# the clock
import time
def f(x): return x + time.time();
# randomness
from random import random
def f(x): return x * random();
# a list given to a scalar function
def f(x): return math.hypot([x, x]);
# text given to a scalar function
def f(x): return math.isnan("x");
# a list grows while it is read
def f(x):
    items = [x]
    for v in items: items.append(v);
# an iterator is used twice
def f(x):
    squares = (v * v for v in (x, 2.0))
    return sum(squares) + sum(squares);
# identity of numbers
def f(x): return x + 0.0 is x;
# a total that may be an int or a float
def f(xs):
    total = 0
    for v in xs: total += v
    return isinstance(total, float);
# a format that refuses a float
def f(x): print(f"{x:d}");
# a format with too few values
def f(x): print("%s %s" % x);
# eval
def f(x): return eval("x");
"""
CASES = dict(re.findall(r"^# (.*)\n((?:[^#].*\n)+)", PROGRAMS, re.MULTILINE))


@pytest.mark.parametrize("name", CASES)
def test_it_is_declined_at_its_line(graph, name):
    with pytest.raises(Declined) as declined:
        graph(CASES[name])
    span = declined.value.span
    assert linecache.getline(span.file, span.line).endswith(";\n")


def test_only_the_branch_that_is_not_understood_is_given_up(graph):
    lifted = graph("def f(x): return x if x >= 0 else eval('x')")
    assert lifted.outcome({"x": 2.0}) == 2.0
    assert lifted.outcome({"x": -2.0}) is Unlifted


def test_a_loop_must_be_shown_to_end(graph):
    (failure,) = graph("def f(n):\n while n != 0: n -= 2\n return n").lifted.failures
    assert (failure.error, failure.note, failure.span.line) == (Unlifted, "may never end", 3)


def test_source_that_is_not_the_running_code_is_declined(graph):
    with pytest.raises(Declined, match="not the code that is loaded"):
        graph("def f(x): return x + 1\nf.__code__ = f.__code__.replace(co_consts=(None, 2))")
