"""False claims whose counterexample no search would hit, so the provers alone must refuse them."""

import importlib.util
import math
import textwrap

import mathema
import pytest
from mathema import ir
from mathema.prove.obligations import Obligations
from mathema.search.trials import Trials
from mathema.semantics.cases import build_case
from mathema.semantics.problem import Problem
from mathema_floats.computation import Computation

PRELUDE = """
import bisect, collections, dataclasses, enum, functools, itertools, logging, math, statistics
import warnings

class Fussy(ValueError):
    def __init__(self, a, b):
        super().__init__(a)

class Level(enum.IntEnum):
    LOW = 1
    def __mul__(self, other): return 7

class Hidden:
    @property
    def size(self): raise AttributeError

class Fallback(Hidden):
    def __getattr__(self, name): return 3

class Wrong:
    __add__ = __contains__ = None
    def __len__(self): return -1
    def __bool__(self): return 1
    def __float__(self): return 1
    def __iter__(self): return [1]

class Right:
    def __radd__(self, other): return 5

class Eager:
    def __init__(self): return 1

class Meta(type):
    k = property(lambda cls: 2)

class Shadowed(metaclass=Meta):
    k = 1

@functools.lru_cache
def cached(xs): return 1

@functools.lru_cache
def kind(a, b): return 1 if isinstance(a, int) else 2

@dataclasses.dataclass
class Box:
    a: int

class Undecorated(Box):
    def __post_init__(self): self.a = 2
    def nested(self): return [super().__eq__(self) for _ in [1]]

class Bits(enum.IntFlag):
    A = 1
    B = 2

class Unwritable:
    def __repr__(self): raise KeyError

class Agreeable:
    def __eq__(self, other): return True
    def __hash__(self): return 12345

class Greedy:
    def __radd__(self, other): return [7, 7, 7]
    def __iter__(self): return iter([1])

def count(*args, k=None): return len(args)

Pair = collections.namedtuple("Pair", "a b")
TABLE = [1.0]
ALIAS, FROZEN = TABLE, frozenset([1])
"""

# Each body is run, and the lifter must not prove that it does anything else.
BODIES = [
    "return 1 if {}.keys() else 2",
    "return 1 if {1: 2}.keys() == {1: 3}.keys() else 2",
    "return next({1: 2}.keys())",
    "it = iter({1: 2, 3: 4}.values()); next(it); return next(it)",
    "d = {1: 2}; it = iter(d); d[2] = 3; return sum(it)",
    "d = {1: 2}\nfor k in d:\n    d.pop(k); d[5] = 1\nreturn sum(d)",
    "a = [1, 2]; r = reversed(a); a.append(5); return next(r)",
    "a = [1, 2]; r = itertools.pairwise(a); a.append(5); return len(list(r))",
    "a = [1]; a.extend(v for v in a if len(a) < 3); return len(a)",
    "a = [3, 1]; a.sort(key=lambda v: len(a) * v); return a[0]",
    "raise Fussy(1)",
    "raise ValueError(a=1)",
    "raise ValueError() from 5",
    "raise UnicodeDecodeError('a')",
    "try: raise OSError(2, 'x')\nexcept FileNotFoundError: return 1\nexcept OSError: return 2",
    "try: return sum(next(iter([])) for _ in [1])\nexcept StopIteration: return 1",
    "try: return sum(map(lambda v: next(iter([])), [1]))\nexcept StopIteration: return 1",
    "def g():\n    yield from (1, 2, 3)\n    raise KeyError\na, b = g(); return 1",
    "for _ in [1]:\n    try: 1 / 0\n    except Exception as e: break\ne; return 1",
    "return Level.LOW * 2",
    "return 1 if hasattr(Hidden(), 'size') else 2",
    "return Fallback().size",
    "return len(Wrong())",
    "return 1 if Wrong() else 2",
    "return float(Wrong())",
    "return sum(Wrong())",
    "return Wrong() + Right()",
    "Eager(); return 1",
    "return Shadowed.k",
    "return cached([x])",
    "k = 1\ng = functools.cache(lambda: k)\ng(); k = 2; return g()",
    "return 1 if [x] in {1, 2} else 2",
    "return max(1, 2, default=3)",
    "return len(sum(['a'], ''))",
    "filter(None, 5); return 1",
    "return list.count((1, 2), 1)",
    "return 1 if {1: 2}.__delitem__(1) is None else 2",
    "return bisect.bisect(iter([1, 2]), 2)",
    "return 1 if isinstance(int(x).imag, int) else 2",
    "return [5, 6, 7][statistics.mean([int(x), 1])]",
    "return 1 if isinstance(functools.partial(abs), functools.partial) else 2",
    "f'{-int(x):c}'; return 1",
    "print(x, sep=5); return 1",
    "import math.nothing; return 1",
    "return 1 if max(-x, 0).is_integer() else 2",
    "k, t = 1, 0\nfor u, _ in zip((w * k for w in (1, 2)), 'ab'): k = 5; t += u\nreturn t",
    "a, t = [1, 2], 0\nfor u, _ in zip((w for w in a), a): a[1] = 0; t += u\nreturn t",
    "k, t = 1, 0\nfor _, u in itertools.pairwise(k for _ in 'abc'): k = 5; t += u\nreturn t",
    "k = 1; z = zip((k for _ in 'a'), 'a'); k = 2; return next(z)[0]",
    "a, t = [1, 2, 3], 0\nfor u, _ in zip(reversed(a), 'ab'): a.append(9); t += u\nreturn t",
    "d = {1: 1}; g = (v for v in d); d[2] = 1; return sum(g)",
    "d = {1: 1}; g = map(abs, d.values()); d[2] = 1; return sum(g)",
    "itertools.starmap(abs, 5); return 1",
    "return next(itertools.repeat(1, None))",
    "return Undecorated(1).a",
    "return len(Undecorated(1).nested())",
    "kind(1, 0); return kind(1.0, 0)",
    "return 1 if TABLE is ALIAS else 2",
    "return 1 if frozenset(FROZEN) is FROZEN else 2",
    "a = KeyError()\ntry: raise a\nexcept KeyError as b: return 1 if a is b else 2",
    "try: raise KeyError\nexcept KeyError:\n    try: raise ValueError\n    finally: raise",
    "E = ValueError\ntry: E = KeyError; raise KeyError\nexcept E: return 1",
    "g = lambda: k\ntry: g()\nexcept UnboundLocalError: return 1\nk = 1",
    "a = [1]; return count(*a, k=a.append(1))",
    "return 1 if isinstance(Bits.A | Bits.B, Bits) else 2",
    "str([Unwritable()]); return 1",
    "print({1: (Unwritable(),)}); return 1",
    "print(foo=1); return 1",
    "warnings.warn('a', 5); return 1",
    "logging.info(); return 1",
    "'%s' % tuple(range(int(x) + 1)); return 1",
    "'{:{}}'.format(x, int(x) * 10**30); return 1",
    "return 1 if Agreeable() in {1, 2} else 2",
    "return {1: 2}.get((x, [1]), 3)",
    "return sorted([3, x, math.nan, 1, 0])[0]",
    "a = []; a += Greedy(); return len(a)",
    "match Pair(1, 2):\n    case Pair(1, a=1): return 1",
    "return len({**[(1, 2)]})",
    "[0].insert(10**30, 1); return 1",
]


@pytest.fixture
def define(tmp_path):
    def function(body, parameter="x"):
        path = tmp_path / "subject.py"
        path.write_text(f"{PRELUDE}\ndef f({parameter}):\n{textwrap.indent(body, '    ')}\n")
        spec = importlib.util.spec_from_file_location("subject", path)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module.f

    return function


def proofs(function, text):
    """Whether the mathematics and the computation are proven, with nothing ever run."""
    problem = Problem(function, mathema.claim(text))
    try:
        trials = Trials(problem, [build_case(problem, {})], 0)
    except ir.Declined:
        return False, False
    trials.attempt_near = lambda model, point: None
    trials.attempt = lambda point: None
    exact = bool(Obligations(problem, trials, [], math.inf, 300).prove("").proof)
    try:
        return exact, bool(Computation(problem, trials, exact, math.inf).prove())
    except ir.Declined:
        return exact, False


def verdicts(function, text):
    probes = mathema.check(function, claims=[text], isolate=False).probes
    return [probe.verdict for probe in probes if probe.line != "policy"]


@pytest.mark.parametrize("body", BODIES)
def test_python_is_read_as_it_runs(define, body):
    function = define(body)
    try:
        lies = [f"f(x) != {function(1.5)}", "raises(f(x), Exception)"]
    except Exception as error:
        lies = [f"not raises(f(x), {type(error).__name__})"]
    for lie in lies:
        assert not proofs(function, f"for x in [1.5, 1.5], {lie}")[0]


@pytest.mark.parametrize(
    ("body", "truth"),
    [
        ("return 1 if {}.keys() else 2", "f(x) == 2"),
        ("raise Fussy(1, 2)", "raises(f(x), ValueError)"),
        ("a = [1]; a.extend(v for v in (2, 3)); return sum(a)", "f(x) == 6"),
        (
            "t = []\nfor a, b in zip((w * x for w in (1, 2)), (3, 4)): t.append(a * b)\n"
            "return sum(t)",
            "f(x) == 11 * x",
        ),
        ("return sum(b - a for a, b in itertools.pairwise([0, 1, x]))", "f(x) == x"),
        ("return sum(v * x for v in {1: 2, 3: 4}.values())", "f(x) == 6 * x"),
        ("return {**{1: x}, 2: 3}[1] * count(*[1, 2], k=3)", "f(x) == 2 * x"),
        ("print([x], end=''); logging.info('%s', x); warnings.warn('a'); return x", "f(x) == x"),
        ("return x ** 0.5", "assuming is_defined(f), f(x) >= 0"),
        ("if x > 0.5: return 1\nreturn 2 * x ** 0.5", "assuming is_defined(f), f(x) >= 0"),
        ("return [[x, x], [x, x]]", "f(x) in [-1, 1]^(2, 2) and f(x) in (R^2)^2"),
    ],
)
def test_the_true_neighbours_are_still_proven(define, body, truth):
    assert proofs(define(body), f"for x in [-1, 1], {truth}")[0]


@pytest.mark.parametrize("premise", ["is_defined(f)", "f(x) < 5"])
@pytest.mark.parametrize(
    "body",
    [
        "y = x ** 0.5\nreturn -1.0 if x < 0 else y",
        "return abs(x ** 0.5) - (x < 0)",
        "return (x ** 0.5).real - (x < 0)",
        "y = x ** 0.5\nreturn -1.0 if isinstance(y, complex) else y",
    ],
)
def test_a_complex_value_on_the_way_does_not_make_a_call_undefined(define, body, premise):
    assert not proofs(define(body), f"for x in [-1e-9, 1], assuming {premise}, f(x) >= 0")[0]


@pytest.mark.parametrize(
    "body",
    [
        "return 1 if math.isfinite(n * n) else 0",
        "return 0 if math.isnan(n * n) else 1",
        "return 0 if math.isclose(n, n + 1, rel_tol=0) else 1",
        "return 1 if n * n + math.inf > 0 else 0",
        "return len(range(n)) - n + 1",
        "return len([0] * n) - n + 1",
        "str(n ** 20); return 1",
        "f'{n * n:.2f}'; return 1",
        "str([n ** 20]); return 1",
        "math.copysign(1.0, n * n + 1); return 1",
        "math.isclose(1, 1, abs_tol=n * n); return 1",
        "itertools.repeat(1, n); return 1",
    ],
)
def test_a_huge_int_that_breaks_the_run_stops_the_float_proof(define, body):
    function = define(body, "n: int")
    assert proofs(function, "for n in [0, 1e300], f(n) == 1") == (True, False)
    assert proofs(function, "for n in [0, 1000], f(n) == 1") == (True, True)


@pytest.mark.parametrize(
    "claim",
    ["d(f(x), x) > 0 => d(f(x), x) > 0", "floor(d(f(x), x)) == floor(d(f(x), x))"],
)
def test_a_derivative_must_exist_even_if_it_cancels(define, claim):
    assert not proofs(define("return abs(x)"), f"for x in [-1, 1], {claim}")[0]


@pytest.mark.parametrize(
    ("body", "claim"),
    [
        ("return [[x, x], [x, x]]", "f(x) in [0, 1]^(2, 3)"),
        ("return [x, x]", "f(x) in [0, 1]^(2, 2)"),
        ("return 'a'", "f(x) in R"),
    ],
)
def test_membership_checks_the_shape_and_the_type(define, body, claim):
    assert verdicts(define(body), f"for x in [0, 1], {claim}")[0] == "falsified"


def test_a_claim_that_never_reaches_the_function_does_not_hold(define):
    assert verdicts(define("return x"), "for x in [0, 1], x > 2 => f(x) == 77") == ["unknown"] * 2


@pytest.mark.parametrize(
    ("formula", "claim", "mathematics"),
    [
        ("(x + 1e9) - 1e9", "f(x) == x", "unknown"),
        ("(1 - math.cos(x)) / (x * x)", "f(x) <= 0.5", "unknown"),
        ("x + 1e-5", "f(x) == x", "falsified"),
    ],
)
def test_unlifted_mathematics_is_not_blamed_for_rounding(define, formula, claim, mathematics):
    function = define(f"id(x)\nreturn {formula}")
    assert verdicts(function, f"for x in [1e-6, 1], {claim}") == [mathematics, "falsified"]


def test_a_loop_that_squares_a_constant_does_not_hang_the_provers(define):
    body = "x = 0.0\nfor _ in range(n): x = x * x + 0.2500001\nreturn x"
    assert not proofs(define(body, "n: int"), "for n in N, f(n) <= 0.6")[0]


def test_a_bound_variable_is_not_shown_under_the_name_of_a_free_one():
    s, t = ir.fresh(), ir.var("t")
    integral = ir.bind("integral", [s], ir.apply("mul", s, t), ir.TRUE, 0, 1)
    assert "t_ * t" in ir.show(integral)


@pytest.mark.parametrize(
    ("body", "literal"),
    [("return 1 if x < 1 else 0", "0.99999999999999999999"), ("return 1 if x else 0", "1e-400")],
)
def test_a_literal_in_a_claim_takes_the_branch_that_its_float_does(define, body, literal):
    assert proofs(define(body), f"f({literal}) == 1") == (True, False)


def test_a_vector_over_ints_and_floats_is_run_as_it_is_lifted(define):
    function = define("return 1 if isinstance(x[0], float) else 0")
    assert verdicts(function, "for x in {1, 2.5}^n, f(x) == 1")[0] == "proven"


def test_text_that_ends_a_line_may_fail_to_encode(define):
    assert not proofs(define("print(1, end=x); return 1"), "for x in L[unicode], f(x) == 1")[0]
