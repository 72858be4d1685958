"""The evaluation of a goal on a grid of ints agrees with the exact evaluator."""

from datetime import date
from fractions import Fraction
from random import Random

import pytest
from mathema import ir
from mathema.plugin import Goal
from mathema.routing import ProofSession
from mathema_interval.grids import prove

A, B = ir.var("a", "int"), ir.var("b", "int")
BOX = {A: ir.Range(-6, 6), B: ir.Range(-3, 4)}
DIVISIONS = ("div", "floordiv", "mod")


def term(random, depth):
    if not depth:
        return ir.node(random.choice([A, B, A, B, 3, -2, Fraction(5, 4), Fraction(-1, 10)]))
    op = random.choice(["add", "sub", "mul", "min", "floor", "trunc", "round", "neg", *DIVISIONS])
    x, y = term(random, depth - 1), term(random, depth - 1)
    if op in ("floor", "trunc", "round", "neg"):
        return ir.apply(op, x)
    result = ir.apply(op, x, y)
    return ir.apply("ite", ir.apply("ne", y, 0), result, 1) if op in DIVISIONS else result


@pytest.mark.parametrize("seed", range(30))
def test_only_the_true_value_is_proven(seed):
    value = ir.apply("add", term(Random(seed), 3), ir.apply("mul", 0, ir.apply("bitxor", A, B)))
    evaluate = ir.exact_evaluator([value])
    values = [evaluate({"a": a, "b": b})[0] for a in range(-6, 7) for b in range(-3, 5)]
    for op, strict, end in (("le", "lt", max(values)), ("ge", "gt", min(values))):
        assert prove(Goal(ir.apply(op, value, Fraction(end)), BOX), ProofSession())
        assert not prove(Goal(ir.apply(strict, value, Fraction(end)), BOX), ProofSession())


def test_a_product_that_would_wrap_around_is_not_taken_for_zero():
    wide = ir.apply("mul", ir.apply("mul", A, 2**32), 2**32)
    assert not prove(Goal(ir.apply("eq", wide, 0), BOX), ProofSession())


def test_a_miss_in_the_last_batch_is_found():
    box = {A: ir.Range(0, 999), B: ir.Range(1, 100)}
    total = ir.apply("add", A, B)
    assert prove(Goal(ir.apply("le", total, 1099), box), ProofSession())
    assert not prove(Goal(ir.apply("lt", total, 1099), box), ProofSession())


def test_a_loop_is_run_until_it_ends_at_every_point():
    n = ir.var("n", "int")
    rising = ir.bind("loop", [n], ir.apply("lt", n, A), ir.apply("add", n, 2), B)
    assert prove(Goal(ir.apply("le", ir.get(rising, 0), 7), BOX), ProofSession())
    assert not prove(Goal(ir.apply("le", ir.get(rising, 0), 6), BOX), ProofSession())
    stepping = ir.bind("loop", [n], ir.apply("ne", n, A), ir.apply("add", n, 2), B)
    assert not prove(Goal(ir.apply("halts", stepping), BOX), ProofSession())


@pytest.mark.parametrize("day", [date.min, date(1900, 3, 1), date(2024, 2, 29), date.max])
def test_the_fields_of_a_date_are_those_of_python(day):
    box = {A: ir.Range(day.toordinal(), day.toordinal())}
    for part, value in enumerate((day.year, day.month, day.day)):
        field = ir.apply("int.of_date", part, A)
        assert prove(Goal(ir.apply("eq", field, value), box), ProofSession())
