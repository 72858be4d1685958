"""Plain numbers that may be a library's scalars in the running program.

An element of a float array is held as a plain number, so that loops and built-ins work on it. A
comparison of such numbers is really a `numpy.bool`, and arithmetic on that gives an int64. These
checks give up wherever those two differ from Python's `bool` and `int`.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence

from mathema import ir
from mathema.ir import Node, Value
from mathema.libraries import FOLDED_COUNT, Exact, Foreign

from .budgets import MAX_COUNT, MAX_COUNT_STEP, MAX_LENGTH
from .host import host_of
from .machine import Machine
from .values import is_float, is_number, kind_of, lower

_BITS = 64
_LARGEST_INT64 = 2**63 - 1
_LARGEST_EXACT = 2**53  # of the ints that a float holds exactly
_COUNTED = object()  # the note that a bool which may be a library's was used as a number
_METHODS_NEEDED = {id(round): "__round__", id(math.trunc): "__trunc__"}  # these have no fallback
_INDEX = "i#"  # begins the name of a loop's index


def check_arithmetic(m: Machine, op: str, a: Value, b: Value) -> None:
    """Give up unless an operator on two numbers gives what it would on a library's."""
    if not m.foreign:
        return
    if op in ir.COMPARISONS:
        _check_comparison(m, a, b)
        return
    if is_float(ir.number(a)) or is_float(ir.number(b)):
        return
    if bool in (kind_of(a), kind_of(b)):
        m.memo[_COUNTED] = True
    if any(type(lower(each)) is bool for each in (a, b)):
        m.memo[FOLDED_COUNT] = True
    if not (may_be_count(m, a) or may_be_count(m, b)):
        return
    if op in ("lshift", "rshift"):
        m.refuse_foreign("a shift")
    if op == "pow":
        m.require(ir.apply("ge", b, 0), ir.Unlifted, "may raise an int64 to a negative power")
    if float not in (kind_of(a), kind_of(b)):
        _check_range(m, op, ir.number(a), ir.number(b))


def check_compiled(m: Machine, op: str, a: Value, b: Value) -> None:
    """Give up where numba's ints may differ. `computed` checks the size of a symbolic result."""
    if not (is_number(a) and is_number(b)) or is_float(ir.number(a)) or is_float(ir.number(b)):
        return
    if op in ("pow", "lshift", "rshift"):
        is_small = ir.apply("and", ir.apply("ge", b, 0), ir.apply("lt", b, _BITS - 1))
        m.require(is_small, ir.Unlifted, "may not be what numba computes")
    if op in ("add", "sub", "mul", "pow", "lshift"):
        size = ir.apply("abs", ir.apply(op, ir.number(a), ir.number(b)))
        m.require(ir.apply("le", size, _LARGEST_INT64), ir.Unlifted, "may wrap around")


def classes_of(m: Machine, number: Value) -> list[type]:
    """Each class that a number may have in the running program, once a library has been used."""
    own = kind_of(number)
    if not m.foreign or own is str:
        return [own]
    numpy = vars(sys.modules["numpy"]) if "numpy" in sys.modules else {}
    if own is float and is_number(number) and is_float(ir.node(number)):
        return [float, numpy.get("float64", float)]
    names = ("float64", "int64", "bool_", "complex128")
    return [own, float, int, *(numpy[name] for name in names if name in numpy)]


def still_doubtful(m: Machine, result: Value, *operands: Value) -> Value:
    """A truth that was settled from nodes stays a node, since it may be a library's bool."""
    is_settled = type(result) is bool and any(type(each) is Node for each in operands)
    return ir.const(result) if m.foreign and is_settled else result


def _check_comparison(m: Machine, a: Value, b: Value) -> None:
    """A library rounds an int to compare it with a float, where Python is exact."""
    for number, other in ((a, b), (b, a)):
        if kind_of(other) is float:
            m.limit(number, _LARGEST_EXACT)


def check_call(m: Machine, function: object, args: Sequence[Value]) -> None:
    """The same for a built-in that is described by a row."""
    needs = _METHODS_NEEDED.get(id(function))
    if needs and args and isinstance(args[0], Foreign) and not hasattr(args[0].kind, needs):
        raise ir.Declined(f"a `{args[0].kind.__name__}` has no `{needs}`")
    m.foreign |= any(map(_is_library_int, args))
    if not m.foreign or function is int or function is float:
        return
    if getattr(function, "__module__", None) not in ("builtins", "math"):
        return
    if any(kind_of(each) is bool for each in args):
        m.refuse_foreign("this function of a bool")
    needs_int = function is math.trunc or function is math.ldexp
    keeps_class = function is divmod or (function is round and len(args) > 1)
    if (needs_int or keeps_class) and any(
        may_be_count(m, each) or _is_library_int(each) for each in args
    ):
        m.refuse_foreign("this function of an int")


def _is_library_int(value: Value) -> bool:
    is_library = isinstance(value, Foreign) and not isinstance(value, Exact)
    return is_library and not issubclass(value.kind, float)


def may_be_count(m: Machine, value: Value) -> bool:
    """Whether a number may be a library's bool, or an int that was made of one."""
    if not m.foreign or not is_number(value):
        return False
    if kind_of(value) is bool:
        return True
    if _COUNTED not in m.memo or is_float(ir.node(value)):
        return False
    if type(value) is not Node:
        return FOLDED_COUNT in m.memo
    # Nothing shows where a loop's state came from.
    return _holds_truth(value) or any(_is_state(m, each) for each in value.free)


def _holds_truth(number: Node) -> bool:
    one, zero = ir.const(1), ir.const(0)
    parts = ir.postorder([number])
    return any(each.op == "ite" and {*each.args[1:]} == {one, zero} for each in parts)


def _is_state(m: Machine, variable: Node) -> bool:
    is_made_here = "#" in variable.data and variable not in m.context.box
    return is_made_here and not variable.data.startswith(_INDEX)


def _check_range(m: Machine, op: str, a: Node, b: Node) -> None:
    """An int64 wraps around, and refuses a Python int that it cannot hold.

    In a loop or a recursion, a count may only take small steps or be set to a number under
    `MAX_COUNT`. That is what lets `_largest` take any such count to be under twice as much.
    """
    sizes = sorted([_largest(m, a), _largest(m, b)])
    is_state = any(_is_state(m, each) for each in a.free | b.free)
    in_loop = is_state or bool(m.rehearsals)
    if in_loop and op in ("add", "sub") and sizes[0] <= MAX_COUNT_STEP:
        fits = sizes[1] <= (4 * MAX_COUNT if is_state else MAX_COUNT)
    else:
        result = _largest(m, ir.apply("ipow" if op == "pow" else op, a, b)) if op != "div" else 0
        fits = sizes[1] <= _LARGEST_INT64 and result <= (MAX_COUNT if in_loop else _LARGEST_INT64)
    if not fits:
        m.refuse_foreign("whether this int overflows")


def _largest(m: Machine, number: Node) -> float:
    """A bound on the size of an int, if no array is longer than `MAX_LENGTH`."""
    outermost = ir.postorder([number], lambda each: not (each.binds or each.op == "get"))
    totals = [each for each in outermost if each.type == "int" and (each.binds or each.op == "get")]
    counts = {each: ir.fresh("int", "count") for each in totals if _holds_truth(each)}
    number = ir.substitute(number, counts)
    box = dict(m.context.box)
    for each in number.free:
        if _is_state(m, each):
            box[each] = ir.Range(-2 * MAX_COUNT, 2 * MAX_COUNT)
        elif each.type == "int" and (each not in box or each in host_of(m).context.lengths):
            box[each] = ir.Range(0, MAX_LENGTH)
    low, high = ir.bounds(number, box)
    return float(max(-low, high))
