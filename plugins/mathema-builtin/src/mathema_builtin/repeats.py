"""See a real run come back to the head of a `while` loop in the same state, with no formula.

That shows the loop to be endless only if its variables are all that it can read. So they must be
plain data, and the function may name nothing but constants and functions that are closed too.
"""

from __future__ import annotations

import ast
import builtins
import dis
import inspect
import math
import pickle
import textwrap
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType
from typing import Any

from mathema.ir import Span
from mathema.sandbox.lines import Listener
from mathema.search.overruns import NeverReturns
from mathema.signatures import nested_code

MAX_VALUES = 300  # in a state, as each turn copies them all
_SCALARS = (int, float, complex, bool, str, bytes, type(None), Fraction, Decimal)
_PURE_NAMES = """abs all any bin bool chr dict divmod enumerate float int len list max min ord pow
    range reversed round sorted str sum tuple zip ArithmeticError IndexError KeyError TypeError
    ValueError"""
_PURE = [math, Fraction, Decimal, *(getattr(builtins, name) for name in _PURE_NAMES.split())]
_OUTSIDE = frozenset(["STORE_GLOBAL", "DELETE_GLOBAL", "IMPORT_NAME", "STORE_ATTR", "YIELD_VALUE"])


class Repeats:
    """Chooses the frames to follow, and raises `NeverReturns` in one whose state repeats."""

    def __init__(self) -> None:
        self._closed: dict[CodeType, bool] = {}
        self._heads: dict[CodeType, tuple[set[int], set[int]]] = {}

    def __call__(self, frame: FrameType) -> Listener | None:
        code = frame.f_code
        if not self._is_closed(code, frame.f_globals):
            return None
        if code not in self._heads:
            self._heads[code] = _loop_heads(code)
        whiles, fors = self._heads[code]
        seen: dict[int, set[bytes]] = {line: set() for line in whiles}

        def watch(frame: FrameType) -> None:
            line = frame.f_lineno
            if line in fors:  # its iterator is state that no variable shows
                for head in (each for each in whiles if each > line):
                    seen[head].clear()
            elif line in whiles and (values := self._values(frame)) is not None:
                state = pickle.dumps(values)
                if state in seen[line]:
                    raise _never_returns(Span(code.co_filename, line), values)
                seen[line].add(state)

        return watch if whiles else None

    def _values(self, frame: FrameType) -> dict[str, Any] | None:
        """The variables, if they are plain data or closed functions."""
        values = {
            name: id(each.__code__) if type(each) is FunctionType and self._is_fixed(each) else each
            for name, each in frame.f_locals.items()
        }
        for count, part in enumerate(_parts(values)):
            if count > MAX_VALUES or type(part) not in (*_SCALARS, list, tuple, dict):
                return None
        return values

    def _is_closed(self, code: CodeType, names: dict[str, Any]) -> bool:
        if code not in self._closed:
            self._closed[code] = False  # so a function that calls itself is not
            steps = [step for each in nested_code(code) for step in dis.get_instructions(each)]
            read = (step.argval for step in steps if step.opname == "LOAD_GLOBAL")
            self._closed[code] = not (
                code.co_freevars
                or any(step.opname in _OUTSIDE for step in steps)
                or any(
                    name.startswith("__") for each in nested_code(code) for name in each.co_names
                )
            ) and all(self._is_fixed(names.get(n, vars(builtins).get(n, names))) for n in read)
        return self._closed[code]

    def _is_fixed(self, value: Any) -> bool:
        """Whether something always reads the same, or gives the same for the same arguments."""
        if type(value) is tuple:
            return all(map(self._is_fixed, value))
        if type(value) is FunctionType:
            defaults = (*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values())
            is_bare = not vars(value) and all(type(each) in _SCALARS for each in defaults)
            return is_bare and self._is_closed(value.__code__, value.__globals__)
        is_of_math = type(value) is BuiltinFunctionType and value.__self__ is math
        return type(value) in _SCALARS or is_of_math or any(value is each for each in _PURE)


def _never_returns(place: Span, values: dict[str, Any]) -> NeverReturns:
    stop = NeverReturns(f"it was stopped, as the loop at {place} never ends: its state repeats")
    stop.over_the_reals = not any(type(x) in (float, complex, Decimal) for x in _parts(values))
    return stop


def _parts(root: Any) -> Iterator[Any]:
    pending = [root]
    while pending:
        yield (value := pending.pop())
        if type(value) is dict:
            pending += [*value, *value.values()]
        elif type(value) in (list, tuple):
            pending += value


def _loop_heads(code: CodeType) -> tuple[set[int], set[int]]:
    """The lines that start a turn of a `while` loop, and those that may advance an iterator."""
    try:
        lines, first = inspect.getsourcelines(code)
        nodes = list(ast.walk(ast.parse(textwrap.dedent("".join(lines)))))
    except (OSError, SyntaxError):
        return set(), set()
    whiles = (n for n in nodes if isinstance(n, ast.While) and n.test.end_lineno == n.lineno)
    iterated = (n.iter for n in nodes if isinstance(n, ast.For | ast.comprehension))
    fors = {n.lineno for n in iterated} | {n.lineno for n in nodes if isinstance(n, ast.For)}
    return {first + n.lineno - 1 for n in whiles}, {first + line - 1 for line in fors}
