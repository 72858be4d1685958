"""Containers and plumbing of the standard library that the lifter follows in its own way."""

import contextlib

import pytest
from mathema import ir

HEAD = """import abc, collections, inspect, threading, types
ORDERED = collections.OrderedDict(b=1, a=2)
ORDERED.move_to_end("b")
PROXY, THREAD = types.MappingProxyType({1: 2}), threading.local()
THREAD.scale = 3
KEYS, FILLED = {1: 2, 'a': 3}.keys(), collections.defaultdict(int, {1: 5})
class Meta(type):
    def __init__(cls, *args): pass
class Picky(type):
    def __instancecheck__(cls, value): return True
class Plain(metaclass=Meta):
    def __str__(self): return "plain"
class Open(metaclass=Picky): pass
def helper(a, b=2, *rest, c=3): return a + b + c
def f(xs, n, k):
    """

FOLLOWED = [
    "s = set(); s.add(n); s.add(k); s.discard(1); return len(s), 2 in s, sorted(s), bool(s)",
    "s = set(); s.add('a'); return s, s == set(), (s | {'b'}) == {'a', 'b'}",
    "return len(set(xs)), max({n, k, 0}), n in {k, 1}",
    "d = collections.deque([n], 2); d.append(k); d.appendleft(1); return list(d), d.popleft()",
    "c = collections.Counter([n, k, n]); c[k] += 2; return c[n], c[1], len(c), c.total()",
    "d = collections.defaultdict(list); d['a'].append(n); d['b']; return list(d.items())",
    "return list(ORDERED.items()), ORDERED['a'], PROXY.get(n), 'b' in ORDERED",
    "return n in KEYS, 'a' in KEYS, k in FILLED, FILLED[1], FILLED.get(n)",
    "try: xs[0].name = 'a'\n    except AttributeError: return n",
    "return THREAD.scale * n, getattr(THREAD, 'other', k)",
    "return isinstance(n, Plain), isinstance(Plain(), Plain), f'{Plain()}!'",
    "it = iter(xs); return next(it, 5), next(it), sum(it)",
    "return list(itertools.islice((n, k, 1, 2), 1, 3)), list(itertools.takewhile(bool, (n, k, 1)))",
    "return list(itertools.dropwhile(bool, (n, k, 1))), xs[-2::-2], xs[::-3]",
    "return [w * x for w, x in zip(itertools.cycle((3, 1)), xs)]",
    "return list(zip((n, k), itertools.count(k, -2), itertools.repeat(1), itertools.cycle('a')))",
    "return '{0:>{w}}|{{{1:0{2}d}'.format('a', n % 9, 3, w=4)",
    "b = inspect.signature(helper).bind(n, c=k); b.apply_defaults(); return b.args, b.kwargs",
]
# Each would be wrong if the imitation were taken for the real thing.
HIDDEN = [
    "s = set(); s.add(n); return isinstance(s, set)",
    "s = set(); s.add(n); return s == {n}",
    "s = set(); s.add(n); s.add(k); return list(s)",
    "s = t = set(); s |= {'a'}; return len(t)",
    "s = set(); s.add([n]); return len(s)",
    "s = set(); s.add(n); return s",
    "return hasattr(collections.deque(), 'rotate'), str(collections.deque())",
    "return isinstance(ORDERED, dict), ORDERED is ORDERED",
    "d = collections.deque([n, k]); return [d.append(d.pop()) for _ in d]",
    "return collections.Counter({n: 5})[n]",
    "ORDERED['c'] = n; del ORDERED['c']; return len(ORDERED)",
    "c = itertools.count(); return list(zip(c, (n, k))), next(c)",
    "c = itertools.count(); return list(zip(c, c, (n, k)))",
    "return isinstance(n, Open)",
    "return FILLED[n + 100]",
    "it = iter((n, k, 1)); pairs = zip(it, it); return next(it), list(pairs)",
]


@pytest.mark.parametrize("body", FOLLOWED)
def test_it_is_followed(graph, body):
    assert graph(HEAD + body).compare() == 1


@pytest.mark.parametrize("body", HIDDEN)
def test_it_agrees_or_is_declined(graph, body):
    with contextlib.suppress(ir.Declined):
        graph(HEAD + body).compare()
