"""The lifted graph against the libraries themselves: every row, and code that is easy to get wrong.

Where the graph says that a call returns, it must give the real value; where it says that a call
raises or is not real, the real call must do so. It may also say nothing.
"""

import importlib.util
import math
import warnings
from functools import lru_cache
from pkgutil import resolve_name
from random import Random

import numpy as np
import pandas as pd
import polars as pl
import pytest
from mathema import ir
from mathema.claims import Region
from mathema.plain_data import leaves, plain
from mathema.semantics.lifting import LiftingContext, covers_installed_version, signature_of
from mathema_compendium import reader
from mathema_numpy import containers as for_numpy
from mathema_pandas import containers as for_pandas
from mathema_polars import containers as for_polars

HEADER = "import math\nimport numpy as np, pandas as pd, polars as pl, numpy, pandas, polars\n"
HEADER += "import scipy.special, bottleneck\n"
HEADER += "TABLE = np.array([[0.0, 1.0, 2.5], [1.0, 4.0, 2.0]])\n"
HEADER += "HALVED, CUBIC = np.vectorize(lambda v: v / 2), np.poly1d([1.0, 0, -2, 3])\n"
LIBRARIES = {np.ndarray: for_numpy, pd.Series: for_pandas, pl.Series: for_polars}
POOLS = [(-2.5, -1.0, 0.0, 0.0, 0.5, 1.0, 3.0), (0.125, 0.25, 0.75), (1.5, 2.0, 4.25, 7.0)]
N = ir.var("n", "int")


def defined(tmp_path, body):
    """`f(x, y, A, B, t)`, whose last statement is its result."""
    *steps, last = body.split("; ")
    lines = "".join(f"    {line}\n" for line in [*steps, f"return {last}"])
    (path := tmp_path / "code.py").write_text(f"{HEADER}def f(x, y, A, B, t):\n{lines}")
    spec = importlib.util.spec_from_file_location("code", path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module.f


def variable(name, rank, length, type_, at=()):
    if len(at) == rank:
        return ir.item(ir.var(name, "seq"), *at, type_=type_)
    return ir.Vector(length, lambda i: variable(name, rank, length, type_, (*at, i)))


@lru_cache(256)
def evaluator(node):
    return ir.float_evaluator([node])


@lru_cache(256)
def element_of(vector):
    index = ir.fresh("int")
    return index.data, vector.at(index)


def evaluated(value, env):
    if isinstance(value, ir.Vector):
        if (fixed := value.elements()) is not None:
            return evaluated(fixed, env)
        index, element = element_of(value)
        return [evaluated(element, {**env, index: i}) for i in range(evaluated(value.length, env))]
    if isinstance(value, list | tuple):
        return [evaluated(each, env) for each in value]
    return evaluator(value)(env)[0] if isinstance(value, ir.Node) else value


def compare(function, kind, element="real", fixed=None, draws=9):
    """How many runs returned what the graph says, and the rows that it used."""
    length = ir.const(fixed) if fixed else N
    vectors = LIBRARIES[kind].container(Region("x", element, ir.Range(-9, 9), annotation=kind))
    matrices = for_numpy.container(Region("A", element, ir.Range(-9, 9)))
    shapes = {"x": (1, vectors), "y": (1, vectors), "A": (2, matrices), "B": (2, matrices)}
    context = LiftingContext({N: ir.Range(1)}, [N])
    args = [c.symbolic(variable(name, rank, length, element)) for name, (rank, c) in shapes.items()]
    lifted, agreed, random = context.lift(function, [*args, ir.var("t")], {}), 0, Random(0)
    for turn in range(draws):
        n, pool = fixed or (1, 2, 3, 5)[turn % 4], POOLS[turn % 3]
        pool = pool if element == "real" else [int(each * 2) for each in pool]
        rows = [random.choices(pool, k=n) for _ in range(2 * n + 2)]
        env = {"x": rows[0], "y": rows[1], "A": rows[2 : n + 2], "B": rows[n + 2 :], "n": n}
        env["t"] = float(random.choice(pool))
        failure = next((f for f in lifted.failures if evaluated(f.condition, env)), None)
        if failure and failure.error is ir.Unlifted:
            continue
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                real = function(*(c.build(env[k]) for k, (_, c) in shapes.items()), env["t"])
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:
            assert failure and failure.error in (type(error), ir.NotReal), (env, error)
            continue
        found = list(leaves(plain(real)))
        if failure:
            assert failure.error is ir.NotReal and not all(map(math.isfinite, found)), (env, real)
            continue
        value = evaluated(next(v for when, v in lifted.returns if evaluated(when, env)), env)
        assert np.shape(value) == np.shape(plain(real)), (env, real)
        assert (value is None and real is None) or list(leaves(value)) == pytest.approx(
            found, rel=1e-9, abs=1e-7
        ), (env, real)
        agreed += 1
    return agreed, set(context.used)


OPTIONS = {
    "axis": ["0", "-1"],
    "keepdims": ["True"],
    "ddof": ["0", "1", "2"],
    "ord": ["1", "2", "3", "np.inf", "'fro'"],
    "q": ["0.3", "1"],
    **dict.fromkeys(["periods", "n", "shift"], ["2", "-1", "0"]),
    **dict.fromkeys(["window", "window_size"], ["1", "2", "3"]),
    "decimals": ["1"],
    **dict.fromkeys(["dx", "alpha"], ["0.25"]),
    "min_periods": ["1"],
    "mode": ["'valid'"],
    **dict.fromkeys(["ascending", "descending", "adjust", "pct"], ["True", "False"]),
    "name": ["maximum", "fmax", "minimum", "fmin", "add", "multiply"],
}


def calls(row):
    """Source text for calls that may reach a row."""
    parameters = list(signature_of(row.signature).parameters.values())
    ranks = iter(row.ranks or [1] * (3 if row.form == "each" else 1))
    arrays, plain_call = [iter("tt"), iter("xyx"), iter("AB")], {}
    for each in parameters:
        if each.default is each.empty:
            plain_call[each] = (OPTIONS.get(each.name) or [next(arrays[next(ranks, 0)])])[0]
    variants = [plain_call]
    variants += [{**plain_call, p: v} for p in parameters for v in OPTIONS.get(p.name, ())]
    if row.form == "each" and len(plain_call) == 2 and not row.integers:
        variants.append({**plain_call, parameters[1]: "2"})
    for given in variants:
        parts = [
            v if p in plain_call and p.kind != p.KEYWORD_ONLY else f"{p.name}={v}"
            for p, v in given.items()
        ]
        if row.pack == "polars" and row.callable.endswith((".all", ".any")):
            parts = ["x > 0"]
        name, inside = row.callable.rpartition(".")[2], ", ".join(parts)
        if "Rolling" in row.callable and "ddof" in row.signature:
            yield f"x.rolling({', '.join(parts[1:3])}).{name}({''.join(parts[3:])})"
        elif "Rolling" in row.callable:
            yield f"x.rolling({', '.join(parts[1:])}).{name}()"
        elif "Expanding" in row.callable:
            yield f"x.expanding().{name}()"
        elif "MovingWindow" in row.callable:
            yield f"x.ewm(alpha=0.25, adjust={'adjust=False' not in parts}).{name}()"
        elif ".ufunc." in row.callable:
            yield f"np.{parts[0]}.{name}({', '.join(parts[1:])})"
        else:
            yield f"{row.callable}({inside})"
            if (
                parts[-1] == "axis=0"
                or "keepdims" in inside
                or (name == "norm" and "ord" in inside)
            ):
                more = ", axis=1" * ("axis" not in inside)
                yield f"{row.callable}({inside.replace('x', 'A', 1)}{more})"


def described():
    found = {}
    for pack in ("numpy", "pandas", "polars", "scipy", "bottleneck"):
        resolve_name(pack)
        for row in filter(covers_installed_version, reader.rows(pack)):
            if not row.fact:  # which `compendium verify` tests
                found.setdefault(row.callable, []).append(row)
    return found


ROWS = described()


@pytest.mark.parametrize("name", ROWS)
def test_each_row_is_what_the_library_does(name, tmp_path):
    rows, confirmed = ROWS[name], set()
    kind = {"pandas": pd.Series, "polars": pl.Series}.get(rows[0].pack, np.ndarray)
    fill = {pd.Series: ".fillna(-99)", pl.Series: ".fill_null(-99)"}.get(kind, "")
    fixed = {"numpy.linalg.det": 3}.get(name)
    for i, text in enumerate(dict.fromkeys(text for row in rows for text in calls(row))):
        (tmp_path / str(i)).mkdir()
        function = defined(tmp_path / str(i), text + fill * bool(rows[0].shape))
        try:
            agreed, used = compare(function, kind, fixed=fixed)
        except ir.Declined:
            continue
        confirmed |= used if agreed else set()
    assert set(rows) <= confirmed


def test_the_packs_are_large():
    assert len(ROWS) > 200


ANYWHERE = [
    "x + y * t",
    "t / x",
    "x // 2 + x % 2",
    "-abs(x) ** 2",
    "((x > 0) & ~(y < 1)).sum()",
    "x[1:].sum() + x[:-1].sum() + len(x[::2])",
    "x.clip(0, 2).mean()",
    "x.max() / x.min()",
    "max(x.sum(), 0) + round(x.min())",
    "[v * 2 for v in x]",
    "np.exp(x).sum()",
    "np.asarray(x).std()",
]
NUMPY = [
    "a = x.copy(); b = a; b *= 2; a - x",
    "a = x.copy(); b = a[1:]; b += 1; a",
    "a = x * 1; b = a[::-1]; a[0] = 7; b",
    "a = x * 1; a[1:] += a[:-1]; a",
    "a = x * 1; a[::2] = t; a",
    "a = x * 1; b = np.asarray(a); c = np.array(a); a += 1; b - c",
    "a = A * 1; a.T[0] = 5; a",
    "a = A * 1; a[:, -1] = x; a",
    "a = x * 1; a[a < 1] = t; a",
    "a = x * 1; m = a > 0; a[m] = np.log(a[m]); a",
    "a = x * 1; a[a > 0] *= 2; a",
    "a = x * 1; a.sort(); a",
    "a = x * 1\n    if t > 0.5:\n        a += 1; a",
    "a = np.zeros(len(x), dtype=int); a[:] = x; a",
    "a = np.empty(len(x) + 1); a[0] = 1; np.cumsum(x, out=a[1:]); a",
    "(x * 40).astype(int).astype(np.int8) * np.int8(3)",
    "np.array([200], dtype=np.uint8) + (x > 0).astype(np.uint8) * 100",
    "(x > 0) + (y > 0)",
    "np.where(x > 0, np.log(x), t)",
    "np.where(t == 0, 1, np.asarray(1.0) / t)",
    "np.nanmean(np.where(x > 0, x, np.nan))",
    "np.nanmax(np.where(x > 0, -x, np.nan))",
    "np.nan_to_num(np.where(x > 0, x, np.nan))",
    "x[x > 0].mean()",
    "a = np.array([t, x[0], 1, y[0]]); a[a > 0.5]",
    "a = np.array([t, x[0], y[-1]]); a[a > 0.5][-1]",
    "x[x < 1].max()",
    "x[x > 0].std(ddof=1)",
    "x[x > 0] @ y[x > 0]",
    "sum(x[x > 0]) + len(x[x < 0])",
    "x[-2]",
    "x[-3:]",
    "x[2:-1]",
    "x[:, None] * y",
    "A - A.mean(axis=0)",
    "A / A.sum(axis=1, keepdims=True)",
    "A @ B.T @ x",
    "A.reshape(-1)",
    "A.ravel()[1:].sum() + A.max()",
    "np.concatenate([[t], x, y])",
    "np.vstack([x, y]).sum(axis=0)",
    "np.column_stack((x, y))",
    "np.append(x, 1)",
    "np.flip(A) + np.diag(x) + np.diag(B)",
    "y[np.argmax(x)] + x.argmin()",
    "np.convolve(x, [1.0, 3.0], 'valid')",
    "np.arange(1, len(x) + 1) * x",
    "np.eye(len(x)) + A",
    "np.clip(x, -np.inf, t)",
    "np.clip(x, 1, t)",
    "np.full_like(x, 2.5) + np.ones(x.shape)",
    "x.sum().item() + float(np.sqrt(x.size))",
    "[row.sum() for row in A[:2]] if len(x) > 99 else 0",
    "math.isnan(np.nanmean(np.where(x > 1, x, np.nan)))",
    # Dtypes.
    "x.astype(np.result_type(x, 1, np.int8), copy=False) + np.finfo(x.dtype).eps",
    "[x.dtype.kind == 'f', x.dtype == np.int64, x.dtype != 'd', np.iscomplexobj(x)]",
    "x.dtype.type(t) + np.iinfo(np.int8).max + np.dtype(int).itemsize",
    "1 if x.dtype in (np.float32, np.float64) and np.can_cast(x.dtype, complex) else 0",
    "np.require(t, float, ['W']) + np.asarray(x, order='C') + np.array(y, ndmin=2)",
    "np.sum(x > 0, dtype=float) + x.real.sum() + np.asarray_chkfinite(x)",
    # Tables and calls on constants.
    "TABLE[1] * t + TABLE.T[2].sum() + sum(row[0] for row in TABLE[:])",
    "TABLE[0, int(t > 0.5)] + np.interp(x, TABLE[0], TABLE[1], right=t)",
    "a = np.arange(0, 1, 0.25); a[1] = t; a * np.hanning(4) + np.polyfit(TABLE[0], TABLE[1], 1)[0]",
    # Masks and positions.
    "np.divide(x, y, out=np.zeros_like(x), where=y != 0)",
    "np.nansum(abs(x) / (abs(x) + abs(y)))",
    "np.nan_to_num(x * y / x, nan=t)",
    "np.select([x > 1, y > 0.5], [y, np.sqrt(y)], t)",
    "a = x * 1; a[np.where(y > 0.5)] = t; a",
    "a = x * 1; at = np.flatnonzero(y > 0.5); a[at] += y[at]; a",
    "x[np.nonzero(y)[0]].sum() + len(np.where(x > 1)[0])",
    "x[[0, -1, 0]] + np.take(y, [0, 0, -1])",
    "a = x * 1; a[[0, -1]] = [t, 2]; a",
    "a = x * 1; b = a[[0]]; b += 1; a",
    "A[:, [0, -1]] + A[[0, -1]].T + A[..., [0]] + A[0, [0, -1]]",
    "A[np.arange(len(x)), np.arange(len(x))]",
    "a = A * 1; a[x > 0.5, 0] = A[x > 0.5, -1] * 2; a[y < 1, 1:] = t; a[y > 2] = 0; a",
    "a = np.array([[t, x[0], 2]]); m = a[:, 0] > 0.5; a[m, 1:] = -a[m][:, :2]; a + a[m].sum()",
    "a = np.array([[[t, x[0]]]]); m = a[..., 1] > 0.5; a[m, 0] = 3; a[~m] *= 2; a",
    "a = x * 1; s = x.sum(); a[s > 1] = a[s > 1] / s[s > 1, None]; a[t > 1, 0] = 7; a",
    "A.max(axis=(-1,), keepdims=True) + np.mean(A, axis=(-2, -1)) + A.T.flat[-1] + x.argmax()[()]",
    "a = (x * 4).astype(int); (a & 5) + (3 | np.bitwise_xor(a, -2)) + np.bitwise_or(x > 0, t > 1)",
    # Order.
    "y[np.argsort(x, kind='stable')]",
    "y[np.argsort(x)[::-1]]",
    "np.argsort(np.argsort(x)) - y.argsort(kind='stable').argsort()",
    "at = np.argsort(x); a = np.empty_like(x); a[at] = np.minimum(x[at] * 2, 1); a",
    "np.partition(x, 0)[0] + np.percentile(x, [25, 50])",
    "np.searchsorted(np.sort(x), y) + np.searchsorted([0, 1], y, side='right')",
    "np.digitize(x, [0.25, 1.0]) + np.digitize(x, [0.25, 1.0], right=True)",
    "np.interp(t, np.cumsum(abs(x) + 1), y)",
    # Arrangement.
    "a = x * 1; np.atleast_2d(a)[0, 0] = t; np.expand_dims(a, -1)[-1] += 1; a",
    "a = A * 1; np.swapaxes(a, 0, 1)[0] = x; np.moveaxis(a[None], 0, -1)",
    "np.stack([x, y], axis=-1).sum(axis=0) + np.squeeze(x[None], 0).sum()",
    "np.squeeze(A[:1]).sum() + np.fliplr(A) + np.broadcast_to(x, A.shape)",
    "a, b = np.meshgrid(x, [1.0, t]); a - b + np.subtract.outer([t, 2.0], y)",
    "np.r_[t, x, 0] + np.add.reduce(x)",
    "v = np.array([t, x[0], 1]); np.tile(v, 2) * v.repeat(2) + np.pad(v, (1, 2), 'reflect')",
    "a, b = np.split(np.triu(np.outer([t, 1], [x[0], 2])), 2); a - b",
    "a = A * 1; np.fill_diagonal(a, t); b = x * 1; b.fill(t); a + b",
    # Arrays with no axis, and scalars that are used as arrays.
    "a = np.asarray(t); b = np.zeros_like(a); b[a > 0.5] = np.log(a[a > 0.5]); b[~(a > 0)] += 2; b",
    "a = np.array(t); a[t < 1] = [7]; a[()] + np.ones_like(x[x > 0]).sum()",
    "a = np.sqrt(abs(t)) * 2; (a + 1).item() + (a > 1).astype(int) + a.ndim + a.clip(0, 1)[()]",
    "[~(x.sum() > 0), (x.sum() > 0) + (y.sum() > 0), (x.sum() + 1 > 0).any()]",
    "np.squeeze(t) + np.squeeze(x.sum() + 1) + x.sum().reshape(1)[0] + x.item(-1) + x.max()[None]",
    "a = 1 / np.sin(t); np.where((t == 0) | (a < 0), 7, a) + np.where((t > 0) & (a > 2), a, 1)",
    # Infinities that the code wrote, and operands with gaps.
    "np.minimum(x, np.inf) + np.maximum(-np.inf, t) + (x == np.inf) + (x > -np.inf)",
    "a = np.where(x > 0, x, np.nan); [a < np.inf, -np.inf >= a, np.isposinf(a)]",
    "np.nan_to_num(np.fmax(np.where(x > 0, x, np.nan), np.where(y < 1, y, np.nan)), posinf=1)",
    "old = np.seterr(divide='ignore'); a = np.where(x > 0, 1 / x, 0); np.seterr(**old); a",
    "np.ones(np.broadcast(x, A, t).shape) + np.ones(np.broadcast_shapes(x.shape, (2, 1, 1)))",
    # Arguments that are changed.
    "x *= 2; x[y < 1] = t; np.asarray(y)[0] = 5; x + y",
    "A[0] /= 2; x.sort(); np.putmask(y, x > 1, t); np.copyto(x, 3, where=y > 0); A @ (x + y)",
    # numpy's own Python, and functions that are given functions.
    "np.piecewise(t, [t < 0.5, t > 2], [lambda v: v * 2, 7, lambda v: v - 1])",
    "np.piecewise(x, [x < 0.5, x > 0.2], [lambda v: -v, np.square])",
    "np.trapezoid(np.abs(x).astype(np.uint8) * 60) + np.trapezoid(x > 0)",
    "np.nancumsum(x) + np.real_if_close(y) + np.isreal(t) + np.dstack([x, y])[0, :, 1]",
    "np.vectorize(lambda v, by: v * by if v > 1 else -v)(x, by=t)",
    "np.vectorize(lambda v: v if v > 1 else 0.5, otypes=[int])(t) + HALVED(t) + HALVED(x)",
    "np.apply_along_axis(lambda v, by: v[0] * by, 0, x, t) + np.apply_over_axes(np.sum, x, 0)",
    "np.polyval([1, t, 3], x) + np.poly1d([0, 2, t])(y) + CUBIC(t) + np.polyval(x, t)",
    "np.polynomial.polynomial.polyval(x, [1, t, 2]) + np.percentile(x, 20, method='linear')",
    "np.select([x < 0, x < 1], [1, 2], 3) + np.select([x > 1], [0], t) + np.dot(t, y)",
    "np.transpose(A[None], (2, 0, 1)).transpose(1, 2, 0) + sum(np.modf(x)) + np.divmod(y, 2)[1]",
    # Complex numbers on the way to real ones.
    "np.abs(1 / (1 + 1j * t)) + np.angle(t + 2j) + np.real(np.exp(1j * t)) + np.imag(t * 1j)",
    "z = np.exp(1j * x) * y; abs(z.sum()) + np.angle(np.mean(z) + 9) + z[-1].imag + (-z[:1]).real",
    "z = (A + 1j) / (x - 2j); abs(np.conj(z) ** 2 - t).T + np.sum(2 - z, axis=0).imag",
    "z = np.exp(t * 1j); (z * x.sum() / (3 - z)).real + abs(np.asarray(t) + z)",
    # Algebra.
    "np.einsum('...ij,...j->...i', A, x) + np.einsum('ii', B) + np.einsum('ji,j', A, y)",
    "np.einsum('i,ij,j', x, A, y) + np.linalg.matrix_power(A, 3)",
    "M = np.array([[t, 1, 0], [x[0], 2, 1], [0, y[0], 9]]); np.linalg.solve(M, TABLE.T)",
    "np.linalg.inv(np.array([[t, 1, 0], [x[0], 2, 1], [0, y[0], 9]]))",
    "np.cross(TABLE, [t, x[0], 1]) + np.linspace(t, 1, 3) + np.linspace(0, t, 3, endpoint=False)",
    "[np.allclose(x, y), np.array_equal(x, abs(x))]",
]
PANDAS = [
    "x.std() - np.std(x)",
    "np.mean(x.diff())",
    "x.diff().diff().fillna(t)",
    "x.diff().cumsum().fillna(t)",
    "x.shift(-1).mean()",
    "float(x.diff().max())",
    "x.diff().rolling(3, min_periods=2).mean().fillna(t)",
    "x.diff().ewm(span=3).mean().fillna(t) + x.diff().expanding().mean().fillna(t)",
    "(x.shift() > 0).mean()",
    "(x.shift() != 0).mean()",
    "x.diff().rolling(2).sum().dropna()",
    "x.where(x > 0).std()",
    "x.where(x > 0).count()",
    "x.mask(x > 0, t)",
    "x.where(y > 0.2).ffill().fillna(t) - x.where(y < 2).bfill().fillna(0) + x.ffill()",
    "x[x > 0].min()",
    "x.diff().dropna()[1]",
    "x[0] + x.iloc[-1]",
    "x[-1] if t > 0.5 else 0",
    "x.iloc[1:] * y.iloc[1:]",
    "x.values[1:] - x.to_numpy()[:-1]",
    "a = x.copy(); b = a; b += 1; a",
    "a = x * 1; a[a < 0] = 0; a.iloc[0] = 4; a",
    "x.sort_values().iloc[0]",
    "x.clip(lower=0).tail(2)",
    "d = pd.DataFrame({'a': x, 'b': y}); d['c'] = d.a * 2; d[d.b > 0]['c'].sum()",
    "pd.Series(np.asarray(x) * 2, index=x.index) + y",
    "pd.Series(x, name='a').rename('b').copy(deep=False).rsub(t).sum(axis=0, skipna=True)",
    "x.replace([np.inf, 0, 2], np.nan).replace(0.5, t).fillna(9)",
    "x.diff().ewm(com=2, min_periods=2, adjust=False).mean().fillna(t)",
    "x.rolling(3, min_periods=0).mean() + x.rolling(2).std(ddof=0).fillna(t)",
    "x.diff().rolling(3, min_periods=0, center=False).var().fillna(t)",
    "x.apply(lambda v: v * t if v > 1 else -v) + y.map(lambda v: v > 1)",
    "d = pd.DataFrame({'a': x.diff(), 'b': y.shift(2)}); d.max(axis=1).fillna(t) + d.sum(axis=1)",
    "x.groupby(y > 0.5).sum()",
    "x.diff().dropna().index.to_numpy() + x[x > 0].index.size + len(x.index) + x.index.empty",
    "a = x * t; a.name = 'scaled'; a",
    "d = pd.DataFrame({'a': x, 'k': (y > 1) * 2}); d.groupby('k')['a'].mean()",
    "x[y < 1] = t; x *= 2; x",
]
FRAME = "pl.DataFrame({'a': x, 'b': y})"
GROUPS = f"{FRAME}.with_columns(k=pl.col('b') > 0.5).group_by('k')"
POLARS = [
    "x.std()",
    "x.diff().mean()",
    "(x.diff() > 0).mean()",
    "(x.diff() != 0).sum()",
    "x.diff().drop_nulls()",
    "x.shift(1).cum_sum().fill_null(0)",
    "x.diff()[-1]",
    "x.filter(y.diff() > 0).sum()",
    "x[1:] - x[:-1]",
    "a = x * 1; b = a; b += 1; a",
    "x.reverse().head(2)",
    f"{FRAME}.select((pl.col('a') - pl.min_horizontal('a', 'b', 1)).sum()).item()",
    f"{FRAME}.with_columns(a=t / pl.col('b').exp(), c=-pl.col('a') ** 2)['c']",
    f"{FRAME}.select(pl.col('a').diff().fill_null(t).alias('c') - pl.col('b').mean())['c']",
    f"{FRAME}.select(pl.sum_horizontal(pl.col('a').shift(1), 'b').clip(0, 2).cum_sum())['a']",
    f"{FRAME}.filter((pl.col('a') > 0.2) & ~(pl.col('b') == 2)).select(pl.col('a').max()).item()",
    f"{FRAME}.lazy().select(pl.col('a').max() - pl.col('b').min() * pl.lit(2)).collect().item()",
    f"{GROUPS}.agg((pl.col('a') * 2).sum()).select(pl.col('a').max()).item()",
    f"{GROUPS}.agg(m=pl.col('a').mean()).filter(pl.col('k')).select(pl.col('m').sum()).item()",
]
CODE = [(kind, text) for kind in LIBRARIES for text in ANYWHERE]
CODE += [(k, t) for k, texts in zip(LIBRARIES, (NUMPY, PANDAS, POLARS), strict=True) for t in texts]


@pytest.mark.parametrize(("kind", "text"), CODE, ids=[f"{k.__module__[:6]} {t}" for k, t in CODE])
def test_code_lifts_to_what_it_does(kind, text, tmp_path):
    function = defined(tmp_path, text)
    assert compare(function, kind)[0]
    compare(function, kind, fixed=3, draws=3)


@pytest.mark.parametrize("kind", LIBRARIES)
@pytest.mark.parametrize("text", ["x * y - 1", "x / 2", "x // 2", "x ** 2", "x.sum() + x.mean()"])
def test_integers_keep_their_meaning(kind, text, tmp_path):
    assert compare(defined(tmp_path, text), kind, "int")[0]


@pytest.mark.parametrize(
    ("kind", "text", "reason"),
    [
        (np.ndarray, "np.vectorize(lambda v: v if v > 1 else 0)(x)", "depends on the values"),
        (np.ndarray, "a = A * 1; b = a.ravel(); a += 1; b", "may share memory"),
        (np.ndarray, "a = np.ones(2)\n    for v in a:\n        a[-1] = v + 1; a", "may be shared"),
        (np.ndarray, "x.astype(np.float32)", "has no model"),
        (np.ndarray, "x[x > 0] + y[y > 0]", "different masks"),
        (np.ndarray, "x[x > 0][0]", "positions"),
        (np.ndarray, "np.median(x[x > 0])", "positions"),
        (np.ndarray, "np.fft.fft(x)", "no axiom"),
        (np.ndarray, "z = x * 1j; z *= 2; abs(z)", "no model"),
        (np.ndarray, "z = x * 1j; z.real[0] = 2; abs(z)", "outlives"),
        (np.ndarray, "abs(2 ** (x * 1j))", "power"),
        (np.ndarray, "abs(np.sqrt(x * 1j))", "no model"),
        (np.ndarray, "a = TABLE[0]; a[0] = 1; x", "outlives the call"),
        (np.ndarray, "np.negative(TABLE, out=TABLE)", "no model"),
        (np.ndarray, "np.ndarray.sort(TABLE); x", "outlives the call"),
        (np.ndarray, "np.median(TABLE, overwrite_input=True)", "no axiom"),
        (np.ndarray, "a = np.ones(4); b = np.hsplit(a, 2)[0]; a += 1; b", "no axiom"),
        (np.ndarray, "a = x * 1; b = np.asarray(a, order='C'); b += 1; a", "may be shared"),
        (np.ndarray, "a = x * 1; b = np.require(a); a += 1; b", "may share memory"),
        (np.ndarray, "a = A * 1; b = np.einsum('ii->i', a); a += 1; b", "gives a view"),
        (np.ndarray, "np.result_type(x[0], np.float32)", "depends on the values"),
        (np.ndarray, "np.result_type(max(t, 0))", "depends on the values"),
        (np.ndarray, "at = np.argsort(x); a = x * 0; a[at] = np.cumsum(x[at]); a", "ranks"),
        (np.ndarray, "A[None][[0], :, [0]]", "apart"),
        (pl.Series, f"{GROUPS}.agg(pl.col('a').sum())['a']", "no model"),
        (pl.Series, f"{GROUPS}.agg(pl.col('a').sum()).select(pl.col('a').cum_sum())", "positions"),
        (pl.Series, f"{GROUPS}.agg((pl.col('a') - pl.col('a').mean()).sum())", "own values"),
        (pd.Series, "x.groupby(y).sum()", "ints in a row"),
        (pd.Series, "x[1:] - x[:-1]", "aligns"),
        (pd.Series, "x.sort_values() - y", "aligns"),
        (pd.Series, "x.sort_values()[0]", "label"),
        (pd.Series, "a = x * 1; a.values[0] = 1; a", "may be shared"),
        (pd.Series, "x.mean(skipna=False)", "no axiom"),
        (pd.Series, "x.interpolate()", "no axiom"),
    ],
)
def test_what_has_no_model_is_declined(kind, text, reason, tmp_path):
    with pytest.raises(ir.Declined, match=reason):
        compare(defined(tmp_path, text), kind)
