"""Every definition of the tracer, against the real routine, with each keyword that the routine has.

A traced call must be refused, or give a graph that is the routine on another input of its path.
"""

import dis
import inspect
import warnings
from contextlib import suppress
from decimal import Decimal
from pkgutil import resolve_name

import numpy as np
import pytest
from mathema import ir
from mathema.semantics.lifting import LiftingContext
from mathema_numpy.tracer import methods, models, routines, special
from mathema_numpy.tracer.array import value
from mathema_numpy.tracer.graphs import Reader
from mathema_numpy.tracer.options import Definition
from mathema_numpy.tracer.patching import routine_definition
from mathema_numpy.tracer.paths import variables_of
from mathema_numpy.tracer.running import Call, Variable, flattened, structure
from mathema_numpy.tracer.tape import Refusal

pytest.importorskip("scipy")
pytest.importorskip("statsmodels")

POINT = {
    "v": np.array([0.75, 0.25, 0.5]),
    "w": np.array([1.5, 2.25, 4.0]),
    "m": np.array([[4.0, 1.25, 0.5], [0.75, 3.0, 0.25], [0.125, 0.625, 2.5]]),
    "t": np.array(0.375),
    "u": np.array(1.75),
}
V, W, M = (Variable(name, np.ndarray) for name in "vwm")
T = Variable("t", float)
USUAL = [(V,), (T,), (M,), (V, W), (M, V), (M, M), (T, T), (W,), (V, 1), (M, 0, 1), (V, W, W)]
MASK = np.array([True, False, True])
# The calls that the usual operands do not make.
WRITTEN = {
    "numpy.einsum": ("i,i", V, W),
    "numpy.bincount": ([0, 1, 1], V),
    "numpy.polyfit": (V, W, 1),
    "numpy.where": (MASK, V, W),
    "numpy.concatenate": ([V, W],),
    "numpy.astype": (V, float),
    "numpy.place": (V, MASK, W),
    "numpy.putmask": (V, MASK, W),
    "numpy.put": (V, [0], T),
    "numpy.broadcast_to": (V, (2, 3)),
    "numpy.ndarray.astype": (V, float),
    "numpy.ndarray.reshape": (M, 9),
    "numpy.ndarray.compress": (V, MASK),
    "math.acosh": (Variable("u", float),),
    "scipy.linalg.solve_banded": ((1, 1), M, V),
    "scipy.linalg.cho_solve": ((M, True), V),
    "scipy.signal.lfilter": (V, W, W),
    "scipy.signal.sosfilt": ([[1.0, 0.5, 0.25, 1.0, 0.5, 0.125]], V),
    "scipy.signal.savgol_filter": (V, 3, 1),
    "scipy.ndimage.convolve": (V, [1.0, 2.0]),
    "scipy.ndimage.convolve1d": (V, [1.0, 2.0]),
    "scipy.ndimage.correlate": (V, [1.0, 2.0]),
    "scipy.ndimage.correlate1d": (V, [1.0, 2.0]),
    "scipy.ndimage.median_filter": (V, 2),
    "scipy.ndimage.minimum_filter": (V, 2),
    "scipy.ndimage.maximum_filter": (V, 2),
}
ODD = [
    np.int64(2),
    np.True_,
    np.array([1, 0, 2]),
    MASK,
    [0.5, 1, 2],
    Decimal(1),
    np.array([]),
    np.array([0.5]),
    np.ones(4),
    np.ma.masked_less([1.0, 2.0, 3.0], 2),
]
OPTIONS = [True, False, 2, 0.5, None]
WORDS = {
    "order": ["F"],
    "axis": [0, None],
    "dtype": [np.float32, int],
    "where": [MASK, None, 0.5],
    "out": [W],
    "device": ["cpu"],
    "check_finite": [False],
    "subok": [False],
    "mode": ["same", "constant"],
    "side": ["right"],
    "casting": ["unsafe", "no"],
    "assume_a": ["sym", "diagonal"],
    "metric": ["cityblock"],
    "trans": ["T"],
}


def by_name(name):
    """It is looked up in each call, as in code that is traced."""
    if name.startswith("numpy.ndarray."):
        method = name.rpartition(".")[2]
        return lambda x, *args, **options: getattr(x, method)(*args, **options)
    module, _, last = name.rpartition(".")
    home = resolve_name(module)
    return lambda *args, **options: getattr(home, last)(*args, **options)


def exists(name):
    with suppress(AttributeError):
        return resolve_name(name) is not None
    return False


DEFINITIONS = {
    **{f"numpy.{n}": x for n, x in (models.DEFINED | models.DIRECT | models.PRODUCTS).items()},
    **{f"numpy.ndarray.{name}": each for name, each in methods.METHODS.items()},
    **{f"numpy.add.{name}": each for name, each in models.OF_UFUNCS.items()},
    **{
        name: routine_definition(name, resolve_name(name))
        for name in filter(exists, routines.ROUTINES | routines.BY_KIND)
    },
}
BY_ROW = """
    square reciprocal fabs exp2 hypot logaddexp logaddexp2 exp10 log1p expm1 cbrt expit log_expit
    logit positive deg2rad radians rad2deg degrees
"""
UFUNCS = [
    next(filter(exists, [f"{home}.{name}" for home in ("scipy.special", "numpy")]), None)
    for name in (*special.DEFINITIONS, *special.NAMED, *BY_ROW.split())
    if name != "clip"  # the ufunc of that name is private
]
NAMES = [*filter(exists, [*DEFINITIONS, *(f"numpy.{name}" for name in sorted(models.MOVES))])]
# What these give is no formula of their arguments.
NO_VALUE = ("numpy.empty_like",)


def with_effects(function):
    """The result, and what has become of the arguments."""

    def run(*args, **options):
        result = function(*args, **options)
        return result, [each for each in args if isinstance(each, np.ndarray)]

    return run


def on_its_path(run, point):
    """The traced result at another point, or None if that is on another path or has no graph."""
    variables = {name: variables_of(name, each.shape) for name, each in point.items()}
    reader, entries = Reader(run.tape, variables), []
    structure(run.result, lambda x: entries.extend(x.ids.ravel().tolist()))
    try:
        tests, nodes = reader.tests(), [reader.node(each) for each in entries]
    except Refusal:
        return None
    at = {x.data: y for n in point for x, y in zip(variables[n], point[n].flat, strict=True)}
    found = ir.float_evaluator([*tests, *nodes])({name: float(x) for name, x in at.items()})
    return found[len(tests) :] if all(each is True for each in found[: len(tests)]) else None


def same(ours, real):
    return len(ours) == len(real) and np.allclose(ours, real, 1e-7, 1e-9, equal_nan=True)


def numbers(result):
    return np.concatenate([[], *(each.ravel() for each in flattened(result))])


def outcome(name, args, options):
    call = Call(with_effects(by_name(name)), list(args), options, LiftingContext({}))
    moved = {key: np.array(x * 1.01 + x * x / 64) for key, x in POINT.items()}
    try:
        real, real_elsewhere = numbers(call.real(POINT)), numbers(call.real(moved))
    except Exception:  # a run that the library refuses proves nothing
        return "invalid"
    try:
        run = call.trace(POINT, strict=name not in routines.BY_KIND and name not in RANKS)
    except Refusal:
        return "refused"
    if name in NO_VALUE:
        return "agrees" if numbers(run.result).shape == real.shape else "differs"
    if any(op == "an overwritten array" for op, _ in run.tape.kinds):
        return "refused"
    elsewhere = on_its_path(run, moved)
    agrees = same(numbers(value(run.result)), real)
    agrees = agrees and (elsewhere is None or same(elsewhere, real_elsewhere))
    return "agrees" if agrees else "differs"


# These assume a numerical rank, which a proof may not.
RANKS = [name for name in NAMES if name.endswith(("pinv", "lstsq", "rank", "polyfit", "extended"))]


def keywords_of(name):
    found = {}
    for each in (name, f"numpy.{name.rpartition('.')[2]}"):
        with suppress(AttributeError, TypeError, ValueError):
            found |= inspect.signature(resolve_name(each)).parameters
        if not name.startswith("numpy.ndarray"):
            break
    if name.startswith("numpy.add."):
        found |= dict.fromkeys(
            ["axis", "dtype", "where", "initial", "keepdims", "casting", "order"]
        )
    return list(found)


def options_for(name, keyword):
    """The gate treats all values of a keyword that a definition does not name alike."""
    named = inspect.signature(DEFINITIONS[name].formula).parameters if name in DEFINITIONS else {}
    passes_on = not named or any(each.kind is each.VAR_KEYWORD for each in named.values())
    return WORDS.get(keyword, OPTIONS if keyword in named or passes_on else [True])


def usual_call(name):
    calls = [WRITTEN[name]] if name in WRITTEN else USUAL
    return next((args for args in calls if outcome(name, args, {}) == "agrees"), None)


@pytest.fixture(autouse=True)
def quietly():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


@pytest.mark.parametrize("name", NAMES)
def test_a_definition_agrees_with_its_routine_or_refuses(name):
    args = usual_call(name)
    assert args, "no usual call reaches the definition: write one in WRITTEN"
    calls = [((*args[:at], x, *args[at + 1 :]), {}) for at in range(1, len(args)) for x in ODD]
    calls += [(args, {key: x}) for key in keywords_of(name) for x in options_for(name, key)]
    assert [call for call in calls if outcome(name, *call) == "differs"] == []


@pytest.mark.parametrize("name", [each for each in UFUNCS if each])
def test_a_ufunc_agrees_with_its_definition(name):
    count = resolve_name(name).nin
    operands = [(V, W, V, V)[:count], (W, W, V, V)[:count], (W, V, W, V)[:count]]
    outcomes = [outcome(name, args, {}) for args in operands]
    assert "agrees" in outcomes and "differs" not in outcomes


def read_by(code):
    loads = (step.argval for step in dis.get_instructions(code) if "LOAD_FAST" in step.opname)
    names = {name for each in loads for name in (each if type(each) is tuple else [each])}
    return names | set(code.co_cellvars)


def test_a_definition_reads_every_parameter_that_it_names():
    for name, definition in DEFINITIONS.items():
        if inspect.isfunction(written := definition.written):
            unread = inspect.signature(written).parameters.keys() - read_by(written.__code__)
            assert not unread, name


def test_a_definition_that_could_swallow_an_option_cannot_be_made():
    with pytest.raises(TypeError, match="could ignore an option"):
        Definition("sort", lambda a, **options: a)
