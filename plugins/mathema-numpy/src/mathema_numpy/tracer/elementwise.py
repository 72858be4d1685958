"""Ufuncs: an operation of the graph, a compendium row, or a definition in terms of those."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from mathema import ir
from numpy import asarray

from .array import FLOAT, Traced, cast, result, settle, traced, value, varies
from .options import harmless
from .special import DEFINITIONS, NAMED
from .tape import INPUT, Array, Tape, current, refuse

_SAME_NAME = "sqrt cbrt exp expm1 log log1p log2 log10 sin cos tan sinh cosh tanh floor ceil"
UFUNCS: dict[str, Any] = {
    **{name: getattr(np, name) for name in _SAME_NAME.split()},
    **{f"a{n}": getattr(np, f"arc{n}") for n in "sin cos tan tan2 sinh cosh tanh".split()},  # noqa: SIM905
    "add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.true_divide,
    "neg": np.negative, "pow": np.power, "abs": np.absolute, "min": np.minimum, "max": np.maximum,
    "eq": np.equal, "ne": np.not_equal, "lt": np.less, "le": np.less_equal, "gt": np.greater,
    "ge": np.greater_equal, "and": np.logical_and, "or": np.logical_or, "not": np.logical_not,
}  # fmt: skip
_OPS = {ufunc: op for op, ufunc in UFUNCS.items()}
_SCIPY_OPS = {"erf": "erf", "erfc": "erfc", "gamma": "gamma", "gammaln": "lgamma"}
ON_BOOLS: dict[Any, Any] = {
    **dict.fromkeys([np.add, np.maximum, np.bitwise_or], np.logical_or),
    **dict.fromkeys([np.multiply, np.minimum, np.bitwise_and], np.logical_and),
    **dict.fromkeys([np.bitwise_xor, np.logical_xor], np.not_equal),
    np.invert: np.logical_not,
}
# The result is nan or infinite according to the signs of the operands alone.
_BY_SIGN = frozenset(["mul", "div", "sqrt", "log", "log2", "log10"])
_ABSORBING = frozenset(["add", "sub", *ir.COMPARISONS])
_FLOATS = frozenset([np.isnan, np.isinf, np.isfinite])


@harmless("subok")  # a traced array has no subclass
def elementwise(
    ufunc: Any, /, *inputs: Any, dtype: Any = None, casting: str = "same_kind", order: str = "K"
) -> Any:
    """A ufunc's result, without `out` or `where`."""
    options = {"dtype": dtype, "casting": casting, "order": order}
    real = ufunc(*value(list(inputs)), **options)
    narrows = dtype is not None and casting == "unsafe" and asarray(real).dtype != FLOAT
    if narrows and varies(inputs):
        refuse(f"`{ufunc.__name__}` casts its operands unsafely, which has no formula")
    if ufunc in _FLOATS:  # what varies is finite wherever the operations so far are defined
        x = traced(inputs[0])
        if (x.tape.kind[x.ids] > INPUT).any():
            _assume_defined(x.tape)
        return real
    if ufunc.nout > 1:
        if varies(inputs):
            refuse(f"`{ufunc.__name__}` has no formula")
        return real
    dtype = asarray(real).dtype
    if not varies(inputs):
        return result(traced(real).ids, dtype) if dtype.kind == "f" else real
    if dtype.kind not in "bi" and dtype != FLOAT:
        refuse(f"`{ufunc.__name__}` in {dtype} has no formula over the reals")
    operands = [traced(each) for each in inputs]
    if dtype.kind == "b" and any(x.dtype.kind == "f" and x.dtype != FLOAT for x in operands):
        refuse("a comparison with a narrower float may round its other side")
    if all(each.dtype.kind == "b" for each in operands) and dtype.kind == "b":
        ufunc = ON_BOOLS.get(ufunc, ufunc)
    elif dtype.kind == "i":  # ints wrap and divide in their own way
        return ufunc(*settle(list(inputs)), **options)
    return result(_entries(ufunc, operands, asarray(real)), dtype)


def _entries(ufunc: Any, operands: list[Traced], real: Array) -> Array:
    name, special = ufunc.__name__, sys.modules.get("scipy.special")
    ours = getattr(np, name, None) is ufunc or getattr(special, name, None) is ufunc
    ours = ours or getattr(getattr(special, "_ufuncs", None), name, None) is ufunc
    op = _OPS.get(ufunc) or (ours and (_SCIPY_OPS.get(name) or (name in NAMED and name)))
    if op:
        if op in ("and", "or", "not"):
            operands = [cast(each, bool) for each in operands]
        return primitive(current(), op, real, [each.ids for each in operands])
    has_own = ours and name in DEFINITIONS
    defined = DEFINITIONS[name](*operands) if has_own else _by_row(ufunc, operands)
    if defined is None:
        refuse(f"`{name}` has no formula")
    confirm(name, defined, real)
    return np.broadcast_to(traced(defined).ids, real.shape).copy()


def confirm(name: str, defined: Any, real: Any) -> None:
    """Refuse unless a definition gives what the compiled routine really returned."""
    ours, theirs = asarray(value(defined), float), asarray(real, float)
    size = abs(theirs[np.isfinite(theirs)]).max(initial=0.0)
    same = (abs(ours - theirs) <= 1e-8 * size + 1e-13) | (ours == theirs)
    if not (same | (np.isnan(ours) & np.isnan(theirs))).all():
        refuse(f"`{name}` does not return what its definition gives here")


def primitive(tape: Tape, op: str, real: Array, operands: list[Array]) -> Array:
    """Entries for an operation of the graph."""
    ids = tape.record(op, real, *operands)
    finite = np.isfinite(real)
    for each in operands:
        finite = finite & np.isfinite(tape.values[each])
    if op in ("and", "or"):  # one fixed operand may settle it
        for each in operands:
            tape.kind[ids[~tape.varies(each) & (tape.values[each] == (op == "or")) & finite]] = 0
    if op in ir.COMPARISONS:
        tape.kind[ids[(operands[0] == operands[1]) & finite]] = 0
    if op in ir.OPS and ir.OPS[op].needs and not _is_total(tape, op, operands):
        tape.partial.append((op, [each.copy() for each in operands]))
        if tape.strict:
            _assume_defined(tape)
    odd = ~finite & tape.varies(ids)
    if odd.any():
        picked = [np.broadcast_to(each, ids.shape)[odd] for each in operands]
        ids[odd] = _beyond_reals(tape, op, real[odd], picked)
    return ids


def _is_total(tape: Tape, op: str, operands: list[Array]) -> bool:
    """Whether it is a division or a power that its fixed second operand keeps defined."""
    if op not in ("div", "pow") or tape.varies(operands[1]).any():
        return False
    fixed = tape.values[operands[1]]
    return op == "div" or bool(((fixed >= 0) & (fixed % 1 == 0)).all())


def _assume_defined(tape: Tape) -> None:
    pending, tape.partial = tape.partial, []
    for op, operands in pending:
        names = [ir.var(f"x{i}") for i in range(len(operands))]
        given = {name: Traced(each) for name, each in zip(names, operands, strict=True)}
        for condition, _ in ir.needs(op, *names):
            settle(_replay(condition, given))


def _beyond_reals(tape: Tape, op: str, real: Array, operands: list[Array]) -> Array:
    """Entries where an operand or the result is nan or infinite."""
    values = [tape.values[each] for each in operands]
    fixed = tape.constants(real)
    if op in ("min", "max"):
        return np.where(
            values[0] == real, operands[0], np.where(values[1] == real, operands[1], fixed)
        )
    open_ = ~np.logical_or.reduce([np.isnan(each) for each in values])  # nan absorbs anything
    infinite = np.logical_or.reduce([np.isinf(each) for each in values])
    if op in _ABSORBING:
        open_ &= ~infinite
    outside = infinite | (op != "mul" and values[-1] == 0) | (len(values) == 1 and values[0] < 0)
    if (open_ & ~(outside & (op in _BY_SIGN))).any():
        refuse(f"`{op}` overflows or leaves its domain here")
    if op == "div":
        tape.signed_zero |= bool((np.isinf(real) & tape.varies(operands[1])).any())
    for each in operands:
        tested = each[open_]
        for sign, relation in enumerate(("lt", "eq", "gt"), -1):
            tape.assume_that(relation, tested[np.sign(tape.values[tested]) == sign], 0)
    return fixed


def where(condition: Any, yes: Any, no: Any) -> Any:
    """`np.where`. A choice stays open, unless it offers nan or infinity or tests an equality."""
    tape, real = current(), np.where(value(condition), value(yes), value(no))
    test = cast(traced(condition), bool).ids
    test, first, second = np.broadcast_arrays(
        test, *(cast(traced(x), real.dtype).ids for x in (yes, no))
    )
    finite = np.isfinite(tape.values[first]) & np.isfinite(tape.values[second])
    if not tape.strict:
        finite &= ~tape.is_equality(test)
    tape.assume(test[~finite])
    ids = np.where(tape.values[test] != 0, first, second)
    same = (first == second) | (
        ~tape.varies(first) & ~tape.varies(second) & (tape.values[first] == tape.values[second])
    )
    open_ = tape.varies(test) & finite & ~same
    ids[open_] = tape.record("ite", real[open_], test[open_], first[open_], second[open_])
    x = Traced(ids, real.dtype)
    return x if real.dtype.kind == "f" or varies(x) else real


def _by_row(ufunc: Any, operands: list[Traced]) -> Any:
    """The value by the compendium's row, if it has one that holds at these operands."""
    axioms, variables = current().axioms, [ir.var(f"x{i}") for i in range(len(operands))]
    given = {name: cast(each, FLOAT) for name, each in zip(variables, operands, strict=True)}
    for row, names in axioms.candidates(ufunc, variables, {}):
        if row.form not in ("", "each"):
            continue
        try:
            formula = ir.node(axioms.read(row, row.definition, names))
            condition = ir.node(axioms.read(row, row.defined or "True", names))
        except ir.Declined:
            continue
        known = {*UFUNCS, *_SCIPY_OPS.values(), *_STRUCTURAL, "var", "const"}
        if ir.operations(formula, condition) <= known and np.all(settle(_replay(condition, given))):
            return _replay(formula, given)
    return None


_STRUCTURAL: dict[str, Callable[..., Any]] = {
    "ite": where,
    "library": lambda definition, *operands: definition,
    "float": lambda x: x,
    "pi": lambda: np.pi,
}


def _replay(root: ir.Node, given: dict[ir.Node, Any]) -> Any:
    """Run a graph on traced arrays."""

    def visit(node: ir.Node, args: list[Any]) -> Any:
        if node.op == "const":
            return node.data if node.type == "bool" else float(node.data)
        if node.op in _SCIPY_OPS.values():
            name = next(name for name, op in _SCIPY_OPS.items() if op == node.op)
            return getattr(sys.modules["scipy.special"], name)(*args)
        return (UFUNCS.get(node.op) or _STRUCTURAL[node.op])(*args)

    return ir.fold(root, visit, dict(given))
