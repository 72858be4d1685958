"""`mathema.to_sympy`."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from typing import Any

import sympy

from .. import budgets
from .array import Traced
from .checking import agree, check
from .folding import KNOWN, Folder
from .running import call_on, flattened, structure
from .tape import Refusal

_BINDING = (sympy.Sum, sympy.Product, sympy.tensor.array.ArrayComprehension)


class Trace:
    """The formula that one call computed. It is exact wherever the `assumptions` hold."""

    def __init__(self, formula: Any, value: Any, checked: int, folder: Folder) -> None:
        self.formula = formula  #: plain sympy, over symbols named after the parameters
        self.value = value  #: what the function itself returned
        self.checked = checked  #: the number of fresh inputs on which the formula was right
        self.definitions: dict[Any, Any] = {}  #: the shared parts of a long formula, in order
        self._folder = folder
        self._masked: Callable[[Any], Any] = lambda expression: expression

    def _mask(self, masked: Callable[[Any], Any]) -> None:
        """Change each expression, so that the trace is only for show."""
        self.formula, self._masked = masked(self.formula), masked
        self.definitions = {name: masked(each) for name, each in self.definitions.items()}

    def _tests(self) -> Iterator[Any]:
        for tests, outcomes in self._folder.tape.tests:
            for test, outcome in zip(tests.tolist(), outcomes.tolist(), strict=True):
                with _deep():
                    condition = self._folder.condition(test, outcome)
                yield from map(self._masked, _conjuncts(condition))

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
        named = [f"  {name} = {each}" for name, each in self.definitions.items()]
        drawn += ["where", *named] if named else []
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


def _with_names(formula: Any, definitions: dict[Any, Any], taken: set[str]) -> Any:
    """A formula with a symbol for each long part that it uses twice. No part of a sum gets one."""
    uses: Counter[Any] = Counter()
    lengths: dict[Any, int] = {}
    symbols = (each for each in sympy.numbered_symbols("s") if each.name not in taken)

    def parts(x: Any) -> Any:
        return () if isinstance(x, _BINDING) else x.args

    def count(x: Any) -> None:
        uses[x] += 1
        for each in parts(x) if uses[x] == 1 else ():
            count(each)

    @cache
    def named(x: Any) -> Any:
        if _length(x, lengths) < budgets.MIN_NAMED_PARTS:
            return x
        written = x.func(*map(named, x.args)) if parts(x) else x
        if uses[x] < 2 or not isinstance(x, sympy.Expr):
            return written
        definitions[symbol := next(symbols)] = written
        return symbol

    count(formula)
    return named(formula)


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
        definitions: dict[Any, Any] = {}
        if _length(formula, {}) > budgets.MAX_FORMULA_PARTS:
            formula = _with_names(formula, definitions, set(point))
        if (
            sum(_length(x, {}) for x in (formula, *definitions.values()))
            > budgets.MAX_FORMULA_PARTS
        ):
            raise Refusal(f"the formula has more than {budgets.MAX_FORMULA_PARTS:,} parts")
        trace = Trace(formula, value, check(call, point, run, formulas), folder)
        trace.definitions = definitions
        return trace
