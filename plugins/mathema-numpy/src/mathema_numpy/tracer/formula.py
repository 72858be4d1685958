"""`mathema.to_sympy`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import sympy

from .. import budgets
from .array import Traced
from .checking import agree, check
from .folding import KNOWN, Folder
from .running import call_on, flattened, structure
from .tape import Refusal


class Trace:
    """The formula that one call computed. It is exact wherever the `assumptions` hold."""

    def __init__(self, formula: Any, value: Any, checked: int, folder: Folder) -> None:
        self.formula = formula  #: plain sympy, over symbols named after the parameters
        self.value = value  #: what the function itself returned
        self.checked = checked  #: the number of fresh inputs on which the formula was right
        self._folder = folder

    def _tests(self) -> Iterator[Any]:
        for tests, outcomes in self._folder.tape.tests:
            for test, outcome in zip(tests.tolist(), outcomes.tolist(), strict=True):
                with _deep():
                    condition = self._folder.condition(test, outcome)
                yield from _conjuncts(condition)

    @cached_property
    def assumptions(self) -> list[Any]:
        """Each test of the data that steered the code, the way that it came out."""
        return [each for each in dict.fromkeys(self._tests()) if each is not sympy.true]

    def pretty(self) -> str:
        """The formula in two dimensions, then the first assumptions."""
        shown: dict[Any, None] = {}
        for test in self._tests():
            if test is not sympy.true:
                shown[test] = None
            if len(shown) > budgets.SHOWN_ASSUMPTIONS:
                break
        lines = [f"  {each}" for each in shown]
        if len(lines) > budgets.SHOWN_ASSUMPTIONS:
            lines[-1] = "  ..."
        formula = sympy.pretty(self.formula, use_unicode=True, wrap_line=False)
        drawn = [line.rstrip() for line in formula.splitlines()]
        return "\n".join([*drawn, *(["assuming", *lines] if lines else [])])

    def __repr__(self) -> str:
        return f"Trace({self.formula})"

    def _repr_latex_(self) -> str:
        return f"$\\displaystyle {sympy.latex(self.formula)}$"


def _conjuncts(condition: Any) -> Iterator[Any]:
    if isinstance(condition, sympy.Not) and isinstance(condition.args[0], sympy.Or):
        condition = sympy.And(*map(sympy.Not, condition.args[0].args))
    if not isinstance(condition, sympy.And):
        yield condition
        return
    for part in condition.args:
        yield from _conjuncts(part)


@contextmanager
def _deep() -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, budgets.RECURSION_FRAMES))
    try:
        yield
    except RecursionError:
        raise Refusal("the formula is nested too deeply to write") from None
    finally:
        sys.setrecursionlimit(limit)


def _length(formula: Any, known: dict[Any, int]) -> int:
    if formula not in known:
        known[formula] = 1 + sum(_length(each, known) for each in formula.args)
    return known[formula]


def _joined(thing: Any) -> Any:
    if isinstance(thing, list | tuple):
        return sympy.Tuple(*map(_joined, thing))
    if isinstance(thing, dict):
        return sympy.Dict({sympy.Symbol(str(key)): _joined(each) for key, each in thing.items()})
    return thing if isinstance(thing, sympy.Basic) else sympy.Symbol(repr(thing))


def to_sympy(
    function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any], axioms: Any
) -> Trace:
    """The checked formula of one call. Raises `NotImplementedError` if it has no exact one."""
    call, point = call_on(function, args, kwargs, axioms)
    value = call.real(point)
    run = call.trace(point)
    if run.error is not None:
        raise run.error
    if not agree(flattened(value), flattened(call.real(point))):
        raise Refusal("the function gives two results for the same numbers")
    folder, formulas = Folder(run.tape), []

    def read(x: Traced) -> Any:
        formulas.append(folder.array(x.ids))
        return formulas[-1]

    with _deep():
        if any(op not in KNOWN for op, _ in run.tape.kinds):  # a test must not rest on one either
            list(Trace(None, None, 0, folder)._tests())
        formula = _joined(structure(run.result, read))
        if _length(formula, {}) > budgets.MAX_FORMULA_PARTS:
            raise Refusal(f"the formula has more than {budgets.MAX_FORMULA_PARTS:,} parts")
        return Trace(formula, value, check(call, point, run, formulas), folder)
