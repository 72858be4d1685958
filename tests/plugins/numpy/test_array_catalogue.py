"""Every model and every row about arrays, against the real library, on usual and odd arguments.

The calls are generated from the catalogue and from the real signatures. A model must agree with the
library or decline, and each must agree at least once, so a new model is tested without a line here.
"""

import enum
import inspect
import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import product
from pkgutil import resolve_name

import mathema_pandas.models
import mathema_polars.models  # noqa: F401 (which registers its models)
import numpy as np
import pandas as pd
import polars as pl
import pytest
from mathema import ir
from mathema.semantics.lifting import LiftingContext, covers_installed_version, signature_of
from mathema_compendium import reader
from mathema_numpy import api, budgets, catalogue
from mathema_numpy.api import Array, Frame, Sort
from mathema_numpy.arrays import Memory
from mathema_numpy.tables import INFINITE, UNSET, Cell, tabulate

# Operands. Each has a real value, and what the lifter would hold in its place.

VALUES = {}  # of every variable
LENGTHS = []


@dataclass(frozen=True)
class Operand:
    label: str
    real: Callable  # makes a new one, which a call may change
    held: Callable  # makes the same for a host

    def __repr__(self):
        return self.label


def constant(value):
    return Operand(repr(value), lambda: value, lambda host: value)


def variable(value, type_):
    node = ir.var(f"v{len(VALUES)}", type_)
    VALUES[node.data] = value
    return node


def number(value):
    node = variable(value, {float: "real", int: "int", bool: "bool"}[type(value)])
    return Operand(f"symbolic {value}", lambda: value, lambda host: node)


def table(data, fixed=False):
    shape = [ir.const(each) if fixed else variable(each, "int") for each in data.shape]
    LENGTHS.extend(each for each in shape if not fixed)
    type_ = {"f": "real", "b": "bool"}.get(data.dtype.kind, "int")
    values = variable(np.nan_to_num(data).tolist(), "seq" if data.ndim else type_)
    holes = variable(np.isnan(data).tolist(), "seq") if np.isnan(data).any() else None

    def cell(*index):
        missing = ir.item(holes, *index, type_="bool") if holes is not None else ir.FALSE
        return Cell(ir.item(values, *index, type_=type_) if index else values, missing)

    return tabulate(shape, cell, data.dtype)


def array(data, kind=np.ndarray, dtype=None, fixed=False):
    data = np.array(data, dtype)
    contents = table(data, fixed)
    make = {pl.Series: lambda x: pl.Series(x, nan_to_null=True), pd.Series: pd.Series}
    label = f"{kind.__module__[:6]} {data.dtype} {data.tolist()}{' fixed' if fixed else ''}"
    real = make.get(kind, np.asarray)
    return Operand(label, lambda: real(data.copy()), lambda host: api.new(host, contents, kind))


def scalar(value):
    held = Array(type(value), Memory(table(np.array(value))))
    return Operand(f"symbolic {value!r}", lambda: value, lambda host: held)


def sequence(*items, kind=list):
    def held(host):
        parts = [each.held(host) for each in items]
        return ir.Vector.of(parts) if kind is list else tuple(parts)

    return Operand(repr(kind(items)), lambda: kind(each.real() for each in items), held)


def columns(**given):
    return Operand(
        repr(given),
        lambda: {name: each.real() for name, each in given.items()},
        lambda host: {name: each.held(host) for name, each in given.items()},
    )


def frame(kind, series):
    given = columns(a=array(FLOATS, fixed=True), b=array(INTS, fixed=True))

    def held(host):
        made = api.frame_of_columns(host, kind, series, given.held(host))
        return made.holding(host, made.read(host))

    return Operand(f"{kind.__module__[:6]} frame", lambda: kind(given.real()), held)


def read_of(series, name, *args, **kwargs):
    """What a series gives for an attribute, such as `iloc`, or for a call, such as `rolling(2)`."""
    attribute = inspect.getattr_static(pd.Series, name)

    def real():
        found = getattr(series.real(), name)
        return found(*args, **kwargs) if inspect.isfunction(attribute) else found

    def held(host):
        if inspect.isfunction(attribute):
            return catalogue.ENTRIES[id(attribute)].call(host, series.held(host), *args, **kwargs)
        return series.held(host).attribute(host, name)

    return Operand(f"{series}.{name}{args}", real, held)


def made_by(function, *operands):
    """What a modelled call gives, such as an expression or the groups of a frame."""

    def held(host):
        return catalogue.ENTRIES[id(function)].call(host, *(each.held(host) for each in operands))

    label = f"{catalogue.name_of(function)}{operands}"
    return Operand(label, lambda: function(*(each.real() for each in operands)), held)


class Level(enum.IntEnum):
    LOW = 1


class Metres(float):
    pass


class Vector(np.ndarray):
    pass


FLOATS, INTS, BOOLS = [0.75, -2.5, 3.0, 0.25], [3, -2, 0, 100], [True, False, True, True]
X, SERIES, POLARS = (array(FLOATS, kind) for kind in (np.ndarray, pd.Series, pl.Series))
GAPS = [math.nan, 1.5, math.nan, -2.0]
KEYED = made_by(
    pl.DataFrame,
    columns(a=array(FLOATS, pl.Series, fixed=True), k=array(BOOLS, pl.Series, fixed=True)),
)
LAZY = made_by(pl.DataFrame.lazy, KEYED)
USUAL = [
    X,
    SERIES,
    POLARS,
    constant(2),
    number(0.5),
    array([[2.0, 0.5], [-1.0, 3.0]], fixed=True),
    array([0.125, 0.25, 0.75], fixed=True),
    array([1.5, 2.0], fixed=True),
    *(array(BOOLS, kind) for kind in (np.ndarray, pd.Series, pl.Series)),
    *map(constant, [True, 1, float, "a", "valid", "ignore", np.add]),
    sequence(X, X),
    sequence(SERIES, SERIES),
    columns(a=X),
    frame(pd.DataFrame, pd.Series),
    frame(pl.DataFrame, pl.Series),
    *(read_of(SERIES, name) for name in ("iloc", "loc", "index", "expanding")),
    read_of(SERIES, "rolling", 2),
    read_of(SERIES, "ewm", span=3),
    *(array([0.5], kind, fixed=True) for kind in (np.ndarray, pd.Series, pl.Series)),
    *map(constant, [0, np.dtype(float), np.int8, "i->", "name", "real floating", np.r_]),
    constant(np.array([1.5, 2.0])),
    made_by(np.poly1d, constant((1.5, 2.0))),
    made_by(pd.Series.groupby, SERIES, array(BOOLS, pd.Series)),
    made_by(pd.DataFrame.groupby, frame(pd.DataFrame, pd.Series), constant("b")),
    made_by(pd.DataFrame, columns(a=X)),
    columns(a=POLARS),
    made_by(pl.DataFrame, columns(a=array([0.5], pl.Series, fixed=True))),
    made_by(pl.col, constant("a")),
    made_by(pl.Expr.__gt__, made_by(pl.col, constant("a")), constant(0.5)),
    made_by(pl.Expr.sum, made_by(pl.col, constant("a"))),
    Operand("flat", lambda: X.real().flat, lambda host: X.held(host).attribute(host, "flat")),
    KEYED,
    LAZY,
    made_by(pl.DataFrame.group_by, KEYED, constant("k")),
    made_by(pl.LazyFrame.group_by, LAZY, constant("k")),
    sequence(array(BOOLS)),
    sequence(X),
    array(1.5),
    array(True),
    array(3),
    *(scalar(kind(1)) for kind in catalogue.SCALARS),
]
ODD = [
    *map(constant, [None, 0, -1, 2**70, 2.0, False, math.nan, math.inf, slice(1, None), ...]),
    *map(constant, [np.int8, bool, np.float32(0.1), np.int64(-1), np.uint64(2**63 + 1)]),
    *map(constant, [Decimal(1), Fraction(1, 2), Level.LOW, Metres(2), 1j]),
    constant(np.array(FLOATS).view(Vector)),
    constant(np.ma.masked_less(FLOATS, 0)),
    *map(number, [-1, 0, 300, 2**53 + 1, 2**63, -2.5, 0.0, True]),
    *map(scalar, [np.float64(0), np.int64(2**53 + 1), np.int8(-128), np.uint8(200), np.False_]),
    sequence(),
    sequence(number(0.5)),
    sequence(*map(number, FLOATS)),
    sequence(*map(constant, BOOLS)),
    sequence(*map(constant, [1, 2.5, True, 0])),
    sequence(constant(0), constant(1), kind=tuple),
    sequence(*map(constant, INTS), kind=tuple),
    array(INTS, dtype=np.int8),
    array([3, 2, 0, 200], dtype=np.uint64),
    array([[2.0, 0.5, 1.0, 0.0], [-1.0, 3.0, 1.0, 1.0]]),
    *(array(data, kind) for kind in (np.ndarray, pd.Series, pl.Series) for data in (INTS, GAPS)),
    *(array([], kind) for kind in (np.ndarray, pd.Series, pl.Series)),
    array([0.5]),
]
OPERANDS = [*USUAL, *ODD]
FEW = [X, *map(constant, [None, True, 1, np.int8])]  # for a parameter that no model has


# A host that follows the one path that the variables' values take.


BOX = {ir.var(name, "int"): ir.Range() for name, x in VALUES.items() if type(x) is int}
BOX |= dict.fromkeys(LENGTHS, ir.Range(0))


class Ended(Exception):
    def __init__(self, error):
        self.error = error


@cache
def evaluator(*nodes):
    return ir.float_evaluator(list(nodes))


def at_the_values(node):
    return node.data if node.op == "const" else evaluator(node)(VALUES)[0]


class Host:
    def __init__(self):
        self.context = LiftingContext(BOX, LENGTHS)
        self.notes, self.places = {}, {}
        self.load, self.store = self.places.__getitem__, self.places.__setitem__

    def known(self, condition):
        return ir.decide(condition, self.context.box)

    def require(self, condition, error, note=""):
        if at_the_values(condition) is not True:
            raise Ended(error)

    def branch(self, condition, yes, no):
        return yes() if at_the_values(condition) else no()

    def is_float(self, node):
        return node.type == "real"


# Comparing.

UNDEFINED = object()  # an infinity or a nan
OVERFLOWS = object()  # the formula cannot be run in floats


def listed(table):
    """A table's shape, and each element, with None for one that is missing."""
    shape = [at_the_values(each) for each in table.shape]
    cell = table.cell
    run, elements = evaluator(table.keep, cell.missing, cell.value, *cell.faults), []
    for index in np.ndindex(*shape):
        place = {variable.data: i for variable, i in zip(table.index, index, strict=True)}
        kept, missing, value, *faults = run(VALUES | place)
        if kept:
            is_undefined = any(each is True for each in faults)
            value = OVERFLOWS if value is ir.UNDEFINED else value
            elements.append(UNDEFINED if is_undefined else None if missing else value)
    return ([len(elements)] if len(shape) == 1 else shape), elements


def same_number(ours, real):
    if ours is UNDEFINED:
        return real is not None and not math.isfinite(real)
    if ours is OVERFLOWS or ours is ir.UNDEFINED:
        return real is not None and not abs(real) < 700  # beyond which `exp` overflows
    if ours is None or real is None:
        return ours is None and (real is None or math.isnan(real))
    if isinstance(real, float):
        both_nan = math.isnan(real) and math.isnan(ours)
        return both_nan or math.isclose(real, ours, rel_tol=1e-9, abs_tol=1e-9)
    return ours == real and isinstance(ours, bool) == isinstance(real, bool)


def agrees(host, ours, real):
    if isinstance(ours, Array):
        contents = ours.read(host)
        shape, elements = listed(contents)
        if type(real) is float and ours.kind is np.float64:  # as pandas gives for no elements
            return elements == [None] and math.isnan(real)
        if type(real) is not ours.kind or list(real.shape) != shape:
            return False
        found = real.to_list() if ours.kind is pl.Series else np.ravel(real).tolist()
        has_labels = isinstance(contents.labels, ir.Node) and contents.keep is ir.TRUE
        if has_labels and len(real) and real.index[0] != at_the_values(contents.labels):
            return False
        return ours.flavour.dtype(real) == contents.dtype and all(map(same_number, elements, found))
    if isinstance(ours, Frame):
        series = [Array(ours.series, Memory(each)) for each in ours.read(host).values()]
        found = real.get_columns() if ours.kind is pl.DataFrame else [x for _, x in real.items()]
        return agrees(host, tuple(series), found)
    if isinstance(ours, ir.Vector):
        ours = tuple(ours.at(ir.const(i)) for i in range(at_the_values(ours.length)))
    if isinstance(ours, tuple | Iterator):
        ours, real = list(ours), list(real)
        return len(ours) == len(real) and all(map(agrees, [host] * len(ours), ours, real))
    if isinstance(ours, ir.Node | int | float):
        ours = at_the_values(ours) if isinstance(ours, ir.Node) else ours
        return type(real) in (bool, int, float, np.float64) and same_number(ours, real)
    if isinstance(ours, dict):  # of the modes that `seterr` gives
        return ours.keys() == real.keys()
    if isinstance(ours, np.ndarray):
        return np.array_equal(ours, real)
    if isinstance(ours, mathema_pandas.models.Foreign):
        return isinstance(real, ours.kind)
    return ours == real


def is_not_real(real):
    return not np.isfinite(np.asarray(real, float)).all()


def is_too_long(host, ours):
    """A proof takes it that no such array is made."""
    shape = ours.read(host).shape if isinstance(ours, Array) else ()
    return math.prod(map(at_the_values, shape)) > budgets.MAX_LENGTH


def outcome(entry, args, kwargs):
    """`declined`, `agrees`, or what went wrong."""
    host = Host()
    given, named = [x.held(host) for x in args], {key: x.held(host) for key, x in kwargs.items()}
    error = None
    try:
        ours = entry.call(host, *given, **named)
        if host.notes.get(INFINITE) and not host.notes.get(UNSET):
            for each in (ours, *given):
                if isinstance(each, Array):
                    each.read(host).sound(host)
    except ir.Declined:
        return "declined"
    except Ended as ended:
        error = ended.error
    if error is ir.Unlifted or (error is None and is_too_long(host, ours)):
        return "declined"
    reals, keywords = [x.real() for x in args], {key: x.real() for key, x in kwargs.items()}
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            real = entry.real(*reals, **keywords)
    except Exception as raised:
        expected = error is ir.NotReal or type(raised) is error
        return "raises" if expected else f"raises {raised!r}, not {error}"
    if error is not None:
        return "raises" if error is ir.NotReal and is_not_real(real) else f"does not raise {error}"
    if host.notes.get(UNSET):  # its elements may be anything
        return "agrees" if listed(ours.read(host))[0] == list(real.shape) else f"gives {real!r}"
    if not agrees(host, ours, real):
        return f"gives {real!r}"
    for held, after in zip([*given, *named.values()], [*reals, *keywords.values()], strict=True):
        if isinstance(held, Array | Frame) and not agrees(host, held, after):
            return f"leaves an argument as {after!r}"
    return "agrees"


# The calls of each entry.


@dataclass(frozen=True, eq=False)
class Subject:
    entry: catalogue.Entry
    signatures: tuple  # the model's own, or those of its rows

    @property
    def family(self):
        """The same for those that take their arguments through the same code."""
        return self.entry.model.__code__, self.signatures, str(self).partition(".")[0]

    def __str__(self):
        function = self.entry.function
        home = getattr(getattr(function, "__objclass__", function), "__module__", None) or "numpy"
        return f"{home.partition('.')[0]}.{catalogue.name_of(function)}"


def subjects():
    rows = {}
    for pack in ("numpy", "pandas", "polars", "scipy", "bottleneck"):
        resolve_name(pack)
        defining = (row for row in reader.rows(pack) if not row.fact)
        for row in filter(covers_installed_version, defining):
            function = resolve_name(row.callable)
            rows.setdefault(id(function), (function, []))[1].append(signature_of(row.signature))
    for key, (function, signatures) in rows.items():
        if key not in catalogue.ENTRIES:
            entry = catalogue.Entry.of(function, catalogue.by_rows(function), None, ())
            yield Subject(entry, tuple(dict.fromkeys(signatures)))
    for entry in catalogue.ENTRIES.values():
        name = getattr(entry.function, "__name__", "")
        by_rows = entry.model.__qualname__.startswith(("by_rows", "_dispatching"))
        signatures = rows[id(getattr(np, name))][1] if by_rows else [entry.parameters.signature]
        yield Subject(entry, tuple(dict.fromkeys(signatures)))


@cache
def sort_of(operand):
    return catalogue.sort_of(operand.held(Host()))


@cache
def class_of(operand):
    kind = type(operand.real())
    return pd.Index if kind is pd.RangeIndex else kind


def choices(subject, is_first, operands):
    """An owner is of its class. Any other operand is tried whatever its sort."""
    if is_first and subject.entry.owners:
        return [each for each in operands if class_of(each) in subject.entry.owners]
    return operands


def usual_calls(subject, signature):
    """Calls with the required arguments, or with the first optional one if those are declined."""
    parameters = list(signature.parameters.values())
    required = [p for p in parameters if p.default is p.empty and p.kind is not p.VAR_KEYWORD]
    fewest = [p for p in required if p.kind is not p.VAR_POSITIONAL]
    for chosen in (required, parameters[: len(required) + 1], fewest):
        pools = []
        for at, each in enumerate(chosen):
            sorts = subject.entry.parameters.sorts.get(each.name, Sort.NUMERIC | Sort.TEXT)
            pools.append([x for x in choices(subject, not at, USUAL) if sort_of(x) & sorts])
        # Each operand comes early, since the first may be the one that is wrong.
        places = sorted(product(*(range(len(each)) for each in pools)), key=sum)
        for place in places:
            args, kwargs = [], {}
            for each, pool, at in zip(chosen, pools, place, strict=True):
                if each.kind in (each.KEYWORD_ONLY, each.VAR_KEYWORD):
                    kwargs["all" if each.kind is each.VAR_KEYWORD else each.name] = pool[at]
                else:
                    args.append(pool[at])
            yield args, kwargs


UFUNC_KEYWORDS = ("out", "where", "casting", "order", "dtype", "subok", "signature")


def keywords_of(subject):
    """Those of the real signature, and those of the model in case the library has renamed one."""
    function, signatures = subject.entry.function, list(subject.signatures)
    for each in (function, getattr(np, str(getattr(function, "__name__", "")), None)):
        try:
            signatures.append(inspect.signature(each))
        except (TypeError, ValueError):
            continue
    names = [name for signature in signatures for name in signature.parameters]
    return dict.fromkeys([*names, *(UFUNC_KEYWORDS if type(function) is np.ufunc else ())])


def binds(subject, args, kwargs):
    kwargs = {name: each for name, each in kwargs.items() if name != "out"}  # no row has it
    for signature in subject.signatures:
        with suppress(TypeError):
            return bool(signature.bind(*args, **kwargs))
    return False


def has_name(subject, position):
    listed = [[*each.parameters.values()][position:][:1] for each in subject.signatures]
    return all(each.kind is each.POSITIONAL_OR_KEYWORD for found in listed for each in found)


def odd_calls(subject, args, kwargs):
    """A usual call with one argument changed, or with one more."""
    for at in range(len(args) + 1):
        # A further argument meets every operand by its name below, unless it has none.
        is_named = at == len(args) and has_name(subject, at)
        takes = binds(subject, [*args[:at], X, *args[at + 1 :]], kwargs)
        pool = OPERANDS if takes and not is_named else FEW
        for operand in choices(subject, not at, pool):
            yield [*args[:at], operand, *args[at + 1 :]], kwargs
    for name in keywords_of(subject):
        for operand in OPERANDS if binds(subject, args, {**kwargs, name: X}) else FEW:
            yield args, {**kwargs, name: operand}


SUBJECTS = list(subjects())
FAMILIES = {}
for each in SUBJECTS:
    FAMILIES.setdefault(each.family, []).append(each)


SILENT = ("declined", "raises")
# Beside an operand this large they lose every digit to cancellation: the definition of the first,
# and polars' own remainder. Neither is taken to be the same in floats.
CANCELLING, LARGE = ("numpy.betaln", "polars.Series.__rmod__"), str(2**53 + 1)


def check(subject, share):
    entry, usual = subject.entry, []
    for signature in subject.signatures:
        calls = usual_calls(subject, signature)
        found = next((call for call in calls if outcome(entry, *call) not in SILENT), None)
        usual += [found] if found else []
    assert usual, "no usual call reaches the model"
    odd = [each for call in usual for each in odd_calls(subject, *call)]
    odd = [call for call in odd if not (str(subject) in CANCELLING and LARGE in str(call))]
    outcomes = {str(call): outcome(entry, *call) for call in [*usual, *odd[share]]}
    wrong = {call: x for call, x in outcomes.items() if x not in ("agrees", *SILENT)}
    assert not wrong, "\n".join(f"{call} {found}" for call, found in wrong.items())
    assert "agrees" in outcomes.values()


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize("subject", SUBJECTS, ids=str)
def test_a_model_agrees_with_the_library_or_declines(subject):
    """The odd calls are dealt out among a family, such as the ufuncs of one operand."""
    family = FAMILIES[subject.family]
    check(subject, slice(family.index(subject), None, len(family)))


@pytest.mark.slow
@pytest.mark.parametrize("subject", SUBJECTS, ids=str)
def test_a_model_agrees_or_declines_on_every_call(subject):
    check(subject, slice(None))


def test_a_model_that_lists_no_sorts_cannot_be_registered():
    with pytest.raises(TypeError, match="lists no sorts for `a`"):
        api.models(np.rot90)(lambda host, a: a)


def plant(function, model):
    return catalogue.Entry.of(function, model, None, ())


def test_a_method_is_declined_on_another_class():
    entry = catalogue.ENTRIES[id(pl.Series.__getitem__)]
    assert outcome(entry, [SERIES, constant(9)], {}) == "declined"


def test_a_model_cannot_accept_what_the_library_refuses():
    def lenient(host, a: api.ArrayLike, axis: api.Whole):
        return a

    with pytest.raises(ir.Declined, match="refuses"):
        plant(np.flip, lenient).call(host := Host(), X.held(host), 3)


def test_a_model_cannot_give_another_class_than_the_library():
    def plain(host, a: api.ArrayLike):
        return api.length(host, a)

    with pytest.raises(ir.Declined, match="int64"):
        plant(np.argmax, plain).call(host := Host(), X.held(host))


def test_a_model_cannot_say_that_the_library_raises_unless_it_declares_so():
    def guessing(host, a: api.ArrayLike):
        host.require(ir.FALSE, ValueError)

    assert outcome(plant(np.copy, guessing), [X], {}) == "declined"


@pytest.mark.parametrize(
    ("function", "args"),
    [
        (np.ndarray.__rfloordiv__, [array(BOOLS), constant(1)]),
        (np.ndarray.__pow__, [array(BOOLS), array(3)]),
        (pl.Series.__rfloordiv__, [array(BOOLS, pl.Series), number(-2.5)]),
        (pl.Series.fill_null, [array(INTS, pl.Series), scalar(np.uint64(1))]),
        (np.ndarray.all, [constant("text")]),
    ],
)
def test_two_odd_operands_at_once_agree_or_are_declined(function, args):
    assert outcome(catalogue.ENTRIES[id(function)], args, {}) in ("agrees", "declined")
