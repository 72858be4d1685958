"""Generated programs: the lifted graph returns and raises what running them does."""

import os
import re
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mathema.ir import Declined

EXAMPLES = int(os.environ.get("MATHEMA_PROGRAMS", "300"))
NUMBERS = [
    *["({e} + {e})", "({e} - {e})", "({e} * {a})", "({e} / {e})", "({e} // {e})", "({e} % {e})"],
    *["(-{e})", "abs({e})", "round({e})", "int({e})", "float({e})", "({a} ** 2)", "({a} ** {i})"],
    *["min({e}, {e})", "max({e}, {e}, {e})", "({e} if {c} else {e})", "({e} or {e})"],
    *["({e} and {e})", "math.floor({e})", "math.sqrt({e})", "({c})", "({i} & {i})", "({i} >> {i})"],
    *["xs[{i}]", "len(xs)", "ys[{i}]", "len(ys)", "sum(ys)", "max(ys)", "min(xs)", "g({e})"],
    *["sum({e} for v in {s})", "max([{e} for v in {s} if {c}], default=0)", "divmod({e}, {a})[1]"],
    *["({e}, {e})[{c}]", "{1: {e}, 2: {e}}[{i}]", "r({i}, {a})", "sorted(ys)[0]"],
]
CONDITIONS = [
    *["{e} < {e}", "{e} == {e}", "{a} >= {a}", "{a} > 0", "{a} <= {a} < {a}", "p", "not {a}"],
    *["({c} and {c})", "({c} or {c})", "{a} in ys", "any({c} for v in {s})", "o is None"],
    *["all({c} for v in {s})", "isinstance({a}, int)", "bool(ys)"],
]
SEQUENCES = ["xs", "xs", "range({i})", "range(1, {i}, 2)", "range({i}, 0, -1)", "range(3)"]
SEQUENCES += ["ys[:]", "xs[1:]", "reversed(xs)", "({a}, {a})", "[w + 1 for w in xs]"]
SIMPLE = [
    *["a = {e}", "b = {e}", "a += {e}", "b -= {a}", "a, b = b, {e}", "c = {e}", "a = c", "o = {e}"],
    *["ys.append({e})", "zs[{i}] = {e}", "zs = [{e}, {e}]", "zs.append({a})", "assert {c}"],
    *["b += o", "k += 1"],
]
LEAVING = ["return {e}", "raise KeyError", "return None", "return {a}, {a}"]
COMPOUND = [
    *["if {c}:\n{b}", "if {c}:\n{b}else:\n{b}", "if {c}:\n{b}elif {c}:\n{b}", "if {c}:\n{x}"],
    *["for v in {s}:\n{l}", "for v in {s}:\n{l}", "for v in {s}:\n{l}else:\n{b}"],
    *["while m > 0:\n  m -= 1\n{l}", "while m > 0 and {c}:\n  m //= 2\n{l}else:\n{b}"],
    *["while True:\n  m -= 2\n  if m < 0: break\n{l}", "try:\n{b}finally:\n{b}"],
    *["try:\n{b}except ZeroDivisionError:\n{b}", "try:\n{b}except LookupError:\n{b}else:\n{b}"],
    "match {i}:\n  case 0 | 1: a = {e}\n  case w if {c}: b = w",
]
FRAME = """
def r(n, t):
  if n <= 0: return {base}
  return {step}
def f(n, x, p, xs):
  a, b, k, m, o, v, ys = x, 1, 2, n, None, 0, [1.5]
  zs = ys
  def g(t): return t + a
{body}  return a, b, k, o, zs
  c = 0
"""
BASES = ["t", "1", "1 / t"]
STEPS = ["t + r(n - 1, t)", "r(n // 2, t + n)", "r(n - 1, t) - r(n - 3, 1)", "1 / r(n - 2, t)"]


class Writer:
    def __init__(self, random):
        self.pick = random.choice

    def fill(self, template, depth, looping=False):
        return re.sub(r"{(\w)}", lambda hole: self.hole(hole[1], depth - 1, looping), template)

    def hole(self, kind, depth, looping):
        if kind == "i":
            return self.pick(["n", "k", "m", "0", "1", "-1", "(n % 2)"])
        if kind == "a" or (kind == "e" and (depth <= 0 or self.pick([0, 1]))):
            return self.pick(["a", "b", "x", "n", "v", "v", "k", "2", "0.5", "(-3)"])
        if kind in "ecs":
            choices = {"e": NUMBERS, "c": CONDITIONS if depth > 0 else CONDITIONS[:7]}
            return self.fill(self.pick(choices.get(kind, SEQUENCES)), min(depth, 2))
        looping |= kind == "l"
        if kind == "x":
            lines = [self.fill(self.pick(LEAVING + ["break", "continue"] * 2 * looping), 2)]
        else:
            choices = SIMPLE + COMPOUND * (depth > 0) + ["if {c}:\n{x}"] * 4
            count = self.pick([1, 2, 3] if depth > 1 else [1, 1, 2])
            lines = [self.statement(self.pick(choices), depth, looping) for _ in range(count)]
        return "".join(f"  {line}\n" for text in lines for line in text.splitlines())

    def statement(self, template, depth, looping):
        return self.fill(template, depth if "{b}" in template or "{l}" in template else 3, looping)

    def program(self):
        body = self.hole("b", 2, False)
        return FRAME.format(base=self.pick(BASES), step=self.pick(STEPS), body=body)


def points(random):
    lists = [[], [2.0], [1.5, -1.0], [0.5, 3.0, 0.0, -2.0]]
    columns = range(-2, 7), (-2.5, -1.0, 0.0, 0.5, 2.0), (False, True), lists
    return [[random.choice(column) for column in columns] for _ in range(12)]


@pytest.mark.slow
def test_graphs_do_what_programs_do(graph):
    shares = []

    @settings(max_examples=EXAMPLES, derandomize=True, deadline=None, database=None)
    @given(st.integers(0, 10**9))
    def check(seed):
        random = Random(seed)
        source = Writer(random).program()
        print(source)
        try:
            lifted = graph(source, bounded=seed % 2)
        except Declined:
            shares.append(0)
        else:
            shares.append(lifted.compare(points(random)))
            for fork in lifted.lifted.forks:
                names = {each.data for each in fork.path.free | fork.condition.free}
                assert fork.summarised or names <= {"n", "x", "p", "xs", "len xs"}

    check()
    assert sum(shares) / len(shares) > 0.8
