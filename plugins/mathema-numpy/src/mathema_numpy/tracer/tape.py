"""The record of one run: every number that was computed, and every test that steered the code.

A number is an entry, known by its position. Arrays of positions are moved about by numpy itself,
and an operation on a whole array appends a block of entries, so nothing is done element by element.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from types import FrameType
from typing import Any, NoReturn

import numpy as np
from mathema import ir
from numpy import asarray, zeros  # a run replaces the attributes of `np`, but not these

from .. import budgets

Array = Any
MAX_OPERANDS = 4
REDUCTIONS = frozenset(["sum", "prod", "least", "greatest", "all", "any"])
CONSTANT, INPUT = 0, 1
PACKAGE = __name__.rpartition(".")[0]

active: ContextVar[Tape | None] = ContextVar("tape", default=None)


class Refusal(NotImplementedError):
    """The call has no formula that is known to be faithful."""

    def __init__(self, reason: str, span: ir.Span | None = None) -> None:
        super().__init__(reason, span)
        self.reason, self.span = reason, span

    def __str__(self) -> str:
        return f"{self.reason} ({self.span.file}:{self.span.line})" if self.span else self.reason


class Abandoned(BaseException):
    """Ends a refused run. It passes the `except Exception` of the code that is traced."""


@dataclass(frozen=True)
class Input:
    """A parameter whose numbers are the entries from `start` on."""

    name: str
    start: int
    shape: tuple[int, ...]


class Tape:
    """Entries, as columns. Entry 0 is the constant 0, so that padding with zeros needs no help."""

    def __init__(self, axioms: Any, strict: bool = False) -> None:
        self.axioms = axioms
        self.strict = strict  # also record where each operation is defined, as a test
        self.kinds = [("const", 0), ("input", 0)]  # each operation seen, with its operand count
        self.kind = np.zeros(256, np.int16)
        self.operands = np.zeros((256, MAX_OPERANDS), np.int64)
        self.values = zeros(256)
        self.size = 1
        self.rows: list[Array] = []  # a reduction's operands are (table in here, row, length)
        self.inputs: list[Input] = []
        self.tests: list[tuple[Array, Array]] = []  # conditions, and how each came out
        self.partial: list[tuple[str, list[Array]]] = []  # operations not yet assumed to be defined
        self.signed_zero = False  # whether the sign of a zero decided that of an infinity
        self.refusal: Refusal | None = None
        self.unfit_for_proof = ""  # why the formula may not hold everywhere on its path
        self.converter: dict[str, Any] | None = None  # the globals of code that called `float`

    def _append(self, kind: int, values: Array) -> tuple[Array, slice]:
        start, end = self.size, self.size + values.size
        if end > budgets.MAX_ENTRIES:
            refuse(f"the call computes more than {budgets.MAX_ENTRIES:,} numbers")
        if end > len(self.kind):
            for name in ("kind", "operands", "values"):
                old = getattr(self, name)
                new = zeros((2 * end, *old.shape[1:]), old.dtype)
                new[:start] = old[:start]
                setattr(self, name, new)
        self.kind[start:end], self.values[start:end], self.size = kind, values.ravel(), end
        return np.arange(start, end, dtype=np.int64).reshape(values.shape), slice(start, end)

    def _kind(self, op: str, count: int) -> int:
        if (op, count) not in self.kinds:
            self.kinds.append((op, count))
        return self.kinds.index((op, count))

    def constants(self, values: Array) -> Array:
        """New entries for numbers that do not depend on the inputs."""
        return self._append(CONSTANT, asarray(values))[0]

    def declare(self, name: str, values: Array) -> Array:
        """New entries for a parameter. A nan or an infinity is no variable: it stays as it is."""
        self.inputs.append(Input(name, self.size, values.shape))
        ids, block = self._append(INPUT, values)
        self.operands[block, 0] = len(self.inputs) - 1
        self.kind[ids[~np.isfinite(values)]] = CONSTANT
        return ids

    def varies(self, ids: Array) -> Array:
        """Which of these entries depend on the inputs."""
        return self.kind[ids] != CONSTANT

    def record(self, op: str, values: Array, *operands: Array, varies: Array = None) -> Array:
        """New entries for an operation on each element of the broadcast operands."""
        ids, block = self._append(self._kind(op, len(operands)), asarray(values))
        columns = self.operands[block].reshape(*ids.shape, MAX_OPERANDS)
        for position, operand in enumerate(operands):
            columns[..., position] = operand
        if varies is None:
            varies = self.varies(columns[..., : len(operands)]).any(-1)
        self.kind[block] *= varies.ravel()
        return ids

    def reduce(self, op: str, values: Array, terms: Array, running: bool = False) -> Array:
        """New entries for a reduction along the last axis, or for each of its partial results."""
        width = terms.shape[-1]
        self.rows.append(terms.reshape(-1, width).copy())
        rows = np.arange(terms.size // width).reshape(terms.shape[:-1])
        if not running:
            varies = self.varies(terms).any(-1)
            return self.record(op, values, len(self.rows) - 1, rows, width, varies=varies)
        varies, lengths = np.logical_or.accumulate(self.varies(terms), -1), np.arange(1, width + 1)
        return self.record(op, values, len(self.rows) - 1, rows[..., None], lengths, varies=varies)

    def assume(self, conditions: Array) -> None:
        """Note that the run depends on these conditions being as they are."""
        tested = conditions[self.varies(conditions)]
        if tested.size:
            self.tests.append((tested, self.values[tested] != 0))
        if self.strict and len(self.tests) > budgets.MAX_TESTS_ON_A_PATH:
            refuse(f"the call tests its data more than {budgets.MAX_TESTS_ON_A_PATH} times")

    def is_equality(self, ids: Array) -> Array:
        """Which of these entries are `==` or `!=`. Assuming one costs almost no inputs."""
        kinds = self.kind[ids]
        return (kinds == self._kind("eq", 2)) | (kinds == self._kind("ne", 2))

    def assume_that(self, op: str, left: Array, right: Array) -> None:
        """The same for a comparison, element by element."""
        outcome = ir.OPS[op].run(self.values[left], self.values[right])  # type: ignore[misc]
        self.assume(self.record(op, outcome, left, right))

    def parts(self, entry: int) -> tuple[str, list[int]]:
        """One entry's operation, and the entries that it takes."""
        op, count = self.kinds[self.kind[entry]]
        operands = self.operands[entry, :count].tolist()
        if op in REDUCTIONS:
            table, row, length = operands
            operands = self.rows[table][row, :length].tolist()
        return op, operands


def current() -> Tape:
    """The tape of the run in progress."""
    tape = active.get()
    if tape is None:
        raise RuntimeError("a traced array was kept after its run had ended")
    return tape


@contextmanager
def recording(tape: Tape | None) -> Iterator[None]:
    """Record on this tape for a while; with None, let numpy be itself."""
    token = active.set(tape)
    try:
        yield
    finally:
        active.reset(token)


def caller() -> FrameType:
    """The innermost frame of the code that is traced."""
    frame = sys._getframe(1)
    while frame.f_back and str(frame.f_globals.get("__name__")).startswith(PACKAGE):
        frame = frame.f_back
    return frame


def refuse(reason: str) -> NoReturn:
    """End the run. It stays refused even if the code swallows the exception."""
    tape, frame = current(), caller()
    tape.refusal = tape.refusal or Refusal(
        reason, ir.Span(frame.f_code.co_filename, frame.f_lineno)
    )
    raise Abandoned
