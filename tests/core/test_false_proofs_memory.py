"""False claims about code that remembers, overwrites or loses a value. None may be proven."""

import importlib.util
import itertools
import sys

import mathema
import pytest
from mathema import ir
from mathema.testing import lift
from mathema.verdict.check import Check

pytest.importorskip("z3")
np = pytest.importorskip("numpy")

RARE = 73_421
EVERY_K = "for k in [0, 999999], "
LIBRARIES = {"np": "numpy", "pd": "pandas", "pl": "polars", "numba": "numba"}
LIBRARIES |= {name: name for name in ("collections", "functools", "re")}
# `gap` is 0 at the rare input alone, with no branch that a run could be steered into.
GAP = f"def gap(k):\n    return (k * 48271 + {-RARE * 48271 % 1_000_003}) % 1_000_003\n"
_numbers = itertools.count()


@pytest.fixture(autouse=True)
def short_searches(monkeypatch):
    monkeypatch.setattr(Check, "draws", (40, 40, 0))
    monkeypatch.setattr(Check, "effort", 150)
    monkeypatch.setattr(Check, "shrinks", False)


@pytest.fixture
def load(tmp_path, monkeypatch):
    def loaded(source):
        used = {alias: name for alias, name in LIBRARIES.items() if f"{alias}." in source}
        for name in used.values():
            pytest.importorskip(name)
        imports = "".join(f"import {name} as {alias}\n" for alias, name in used.items())
        path = tmp_path / f"remembering_{next(_numbers)}.py"
        path.write_text(f"{imports}{GAP}{source}\n")
        spec = importlib.util.spec_from_file_location(path.stem, path)
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, path.stem, module)
        spec.loader.exec_module(module)
        return module

    return loaded


def verdicts(function, claim, **options):
    probes = mathema.check(function, claim, **{"isolate": False, **options}).probes
    return [str(each.verdict) for each in probes[:2]]


def function_of(body, setup=""):
    lines = "".join(f"    {line}\n" for line in body.split("\n"))
    return f"{setup}\ndef g(n):\n{lines}"


def lifted_value(function, n):
    """What the graph gives at an int, or None where it says nothing."""
    variable = ir.var("n", "int")
    try:
        lifted = lift(function, variable, box={variable: ir.Range(0, 5)})
    except ir.Declined:
        return None

    def at(node):
        return ir.float_evaluator([ir.node(node)])({"n": n})[0]

    if any(at(each.condition) is True for each in lifted.failures):
        return None
    return at(next(value for when, value in lifted.returns if at(when)))


def assert_not_misread(function):
    real = {n: function(n) for n in (0, 3)}
    for n, value in real.items():
        assert lifted_value(function, n) in (None, value)


def assert_read(function):
    assert function(3) == lifted_value(function, 3)


SIDE_BY_SIDE = "d = pd.concat([pd.Series([9.0], name='a'), pd.Series([n + 1.0])], axis=1)\n"
TWO_COLUMNS = "d = pd.DataFrame({'a': [n + 0.5], 'b': [1.0]})\n"


@pytest.mark.parametrize(
    "body",
    [
        "a = np.arange(6.0) + n\na[::2] = a[:3]\nreturn a[4]",
        "a = np.arange(8.0) + n\na[1:5] = a[::2]\nreturn a[3]",
        "a = np.arange(6.0) + n\nnp.copyto(a[::2], a[:3])\nreturn a[4]",
        "a = np.arange(4.0) + n\na[np.array([True] * 4)] = a[::-1]\nreturn a[3]",
        "m = np.array([n > -9, True, False, True])\nm[m[::-1]] = False\nreturn m.sum()",
        "A = np.arange(9.0).reshape(3, 3).copy() + n\nA[:, 2] = A[1]\nreturn A[2, 2]",
        "return n + ((np.float32(1) < 2) is True)",
        "t = 0\nfor i in range(n):\n    t += 1 if np.all(np.ones(1) > 0) is True else 0\nreturn t",
        "return 1 if isinstance(pd.Series([n]).index, pd.RangeIndex) else 0",
        "return 1 if pd.Series([n]).index.__class__ is pd.Index else 0",
        "return len(pd.DataFrame({'_attrs': [n]})._attrs)",
        SIDE_BY_SIDE + "d['a'] = 0.0\nreturn d.sum(axis=1).iloc[0]",
        SIDE_BY_SIDE + "return sum(c.sum() for name, c in d.items() if name == 'a')",
        SIDE_BY_SIDE + "return sum(c.sum() for name, c in d.items() if name)",
        "d = pl.DataFrame({'k': pl.Series([n % 2, 1])})\n"
        "each = d.group_by('k').agg(b=pl.lit(1.5).sum())\n"
        "return each.select(pl.col('b').sum()).item()",
    ],
)
def test_what_a_library_does_its_own_way_is_not_misread(load, body):
    assert_not_misread(load(function_of(body)).g)


@pytest.mark.parametrize(
    "body",
    [
        "a = np.arange(4.0) + n\na[1:] = a[:-1]\nreturn a[3]",
        "a = np.arange(4.0) + n\na[:] = a[::-1]\nreturn a[3]",
        "a = np.arange(4.0) + n\na[1:] += a[:-1]\nreturn a[3]",
        "A = np.array([[n, 1.0], [2.0, 4.0]])\nA[:, 0] = A[:, 1]\nA[0] += 1\nreturn A[0, 0]",
        "A = np.array([[n, 1.0], [2.0, 4.0]])\nA[:] = A.T\nreturn A[1, 0]",
        "m = np.array([n > 0, False])\nm[m] = False\nreturn m.sum()",
        "return 1 if isinstance(pd.Series([n]).index, pd.DatetimeIndex) else 0",
        SIDE_BY_SIDE + "return sum(c.sum() for _, c in d.items())",
        TWO_COLUMNS + "items = d.items()\nd['b'] = 5.0\nreturn sum(c.sum() for _, c in items)",
        TWO_COLUMNS + "for name, c in d.items():\n    d['b'] = d['b'] + c\nreturn d['b'].sum()",
        "d = {}\nfor i in range(3 - n):\n    d[i] = 1\nreturn 1 if d.keys() else 0",
        "return len(re.match('a', 'A', re.I).re.pattern) + n",
    ],
)
def test_its_neighbours_are_read_as_they_run(load, body):
    assert_read(load(function_of(body)).g)


def test_an_empty_table_keeps_its_axes(load):
    assert_not_misread(load(function_of("return np.ndim(G) + n", "G = np.zeros((0, 3))")).g)


def test_a_constant_that_is_updated_has_no_formula(load):
    module = load("X = (1e16 + 1) - 1e16\nX *= 5\ndef f(k: int):\n    return X + k")
    assert verdicts(module.f, EVERY_K + "f(k) == k + 1")[0] == "falsified"


CACHED = "@functools.cache\ndef h(n, by):\n    return "


@pytest.mark.parametrize(
    "setup",
    [
        f"RATE = 1\n{CACHED}RATE * n\nh(3, 1)\nRATE = 2",
        f"RATE = 1\n{CACHED}RATE * n\nh(3, 1)\ndef up():\n    global RATE\n    RATE = 2\nup()",
        f"T = {{'a': 1}}\n{CACHED}T['a'] * n\nh(3, 1)\nT['a'] = 2",
        f"class C:\n    rate = 1\n{CACHED}C.rate * n\nh(3, 1)\nC.rate = 2",
        f"{CACHED}1 if isinstance(n, int) else 2\nh(3.0, 1)",
        "T = [1]\n@functools.cache\ndef h(n, by, t=T):\n    return t[0]\nh(3, 1)\nT[0] = 2",
        "def make(k):\n    h = functools.cache(lambda n, by: k)\n    h(3, 1)\n    k = 2\n"
        "    return h\nh = make(1)",
    ],
)
def test_a_cache_may_hold_a_result_that_is_out_of_date(load, setup):
    assert_not_misread(load(function_of("return h(n, 1)", setup)).g)


def test_a_cache_of_what_has_not_changed_is_followed(load):
    setup = f"T = {{}}\nT['a'] = 2\n{CACHED}T['a'] * n * RATE\nRATE = 3\nh(3, 1)"
    assert_read(load(function_of("return h(n, 1)", setup)).g)


def compiled(body, options="", before="", after=""):
    lines = "".join(f"    {line}\n" for line in body.split("\n"))
    return function_of(
        "return h(n)", f"{before}\n@numba.njit({options})\ndef h(n):\n{lines}{after}"
    )


PLAIN = "def p(n):\n    return n\n"


@pytest.mark.sweep(every=4)
@pytest.mark.parametrize(
    "source",
    [
        compiled("xs = [0]\nxs[0] = n + 0.5\nreturn xs[0]"),
        compiled("return np.uint8(200) + np.uint8(100 + n)"),
        compiled("return G[0] * G[0] + n", before="G = np.array([100], np.int8)"),
        compiled("return np.bool_(n) + np.bool_(True) + 0.0"),
        compiled("return n + K", before="K = 1", after="h(1)\nK = 2"),
        compiled("return 1 if n + 0.5 in {0, 3} else 0"),
        compiled("a = np.arange(4.0) + n\na[1:] += a[:-1]\nreturn a[3]"),
        compiled("a = np.array([n + 0.5])\nb = a.conj()\nb[0] = 7\nreturn a[0]"),
        compiled("return n + 0.5", after="h.compile('int64(int64)')"),
        compiled(
            "return p(n)",
            before=PLAIN + "numba.extending.overload(p)(lambda n: lambda n: n + 1)",
        ),
    ],
    ids=itertools.count(),
)
def test_what_numba_does_its_own_way_is_not_misread(load, source):
    assert_not_misread(load(source).g)


def test_a_function_that_is_registered_with_numba_is_followed(load):
    source = compiled(
        "xs = [0.0]\nxs[0] = p(n)\nreturn xs[0]",
        before="@numba.extending.register_jitable\n" + PLAIN,
    )
    assert_read(load(source).g)


DISCARDS = """
def h(k: int) -> float:
    '''Claims:
    positive: for k in [0, 999999], f(k) >= 0
    '''
    a = np.array([gap(k) * 1.0])
    return float(np.where(a > 0, 1 / a, 0.0)[0])

def f(k: int):
    with np.errstate(all="raise"):
        return h(k)
"""


@pytest.mark.parametrize("isolate", [False, True])
def test_a_project_may_have_set_numpy_to_raise(load, isolate):
    function = load(DISCARDS).h
    with np.errstate(all="raise"):
        with pytest.raises(FloatingPointError):
            function(RARE)
        assert "proven" not in verdicts(function, EVERY_K + "f(k) >= 0", isolate=isolate)


def test_a_helper_was_not_proven_under_the_error_modes_of_its_caller(load):
    source = DISCARDS.replace("k: int", "k: float").replace(
        "gap(k) * 1.0", "(k * 7 - 5.1174095)**2"
    )
    assert verdicts(load(source).f, EVERY_K + "f(k) >= 0")[0] != "proven"


@pytest.mark.parametrize(
    "result",
    [
        "pd.Series(nans).count()",
        "len(pd.Series(nans).dropna())",
        "len(np.array([5.0])[nans.astype(int)])",
    ],
)
def test_a_nan_from_an_overflow_shows_though_no_element_is_read(load, result):
    module = load(
        "def f(k: int):\n"
        "    huge = np.array([1 / (1.0 + gap(k))]) * 1.5e308 * 1.5\n"
        "    nans = huge - huge\n"
        "    try:\n"
        f"        return {result}\n"
        "    except IndexError:\n"
        "        return 0"
    )
    with np.errstate(all="ignore"):
        assert module.f(RARE) == 0
        assert verdicts(module.f, EVERY_K + "f(k) == 1")[1] != "proven"


def test_dropping_the_first_change_is_still_proven_in_floats(load):
    module = load("def f(s: pd.Series):\n    return s.pct_change().dropna()")
    assert verdicts(module.f, "for s in [1, 9]^3, f(s) >= -1") == ["proven", "proven"]
