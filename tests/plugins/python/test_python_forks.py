"""A lift reports each fork that it took and each line that it followed."""

import pytest
from mathema import ir

X, N = ir.var("x"), ir.var("n", "int")
POSITIVE = ir.apply("gt", X, 0)


@pytest.mark.parametrize(
    "body",
    [
        "if x > 0: pass",
        "y = 1 if x > 0 else 1",
        "x > 0 and 1",
        "x > 0 or 1",
        "while x > 0: break",
        "[v for v in (1, 2) if x > 0]",
        "match x:\n  case _ if x > 0: pass",
    ],
)
def test_a_fork_is_reported_though_its_sides_give_one_value(graph, body):
    lifted = graph(f"def f(x):\n {body}\n return 1").lifted
    assert lifted.returns == [(ir.TRUE, 1)]
    first = lifted.forks[0]
    assert (first.path, first.condition, first.summarised) == (ir.TRUE, POSITIVE, False)
    assert first.span.text == "x > 0"


def test_a_fork_has_its_path_and_the_failures_before_it(graph):
    lifted = graph("def f(x, n):\n if x > 0: return 1 // n if n < 9 else 0\n return n or 2").lifted
    outer, inner, last = lifted.forks
    assert (outer.path, inner.path, last.path) == (ir.TRUE, POSITIVE, ir.apply("not", POSITIVE))
    assert (outer.after, inner.after, last.after) == (0, 0, 1)


def test_a_failure_is_a_fork_only_if_it_is_caught(graph):
    assert not graph("def f(x): return 1 / x").lifted.forks
    caught = graph("def f(x):\n try: 1 / x\n except ZeroDivisionError: pass").lifted
    assert [fork.condition for fork in caught.forks] == [ir.apply("ne", X, 0)]


@pytest.mark.parametrize(
    "source",
    [
        "def f(n):\n t = 0\n for i in range(n):\n  if i == 7: t += 1\n return t",
        "def f(n): return 0 if n <= 0 else f(n - 1) + (1 if n == 7 else 0)",
    ],
)
def test_a_fork_inside_a_binder_says_so_once(graph, source):
    forks = graph(source).lifted.forks
    assert [fork.summarised for fork in forks if "== 7" in fork.span.text] == [True]
    assert all((f.path.free | f.condition.free) <= {N} for f in forks if not f.summarised)


def test_lines_leave_out_a_branch_that_was_ruled_out(graph):
    found = graph("def f(n):\n if n > 100:\n  return (\n   1)\n return 2", bounded=True)
    code = found.function.__code__
    assert found.lifted.lines == {(code.co_filename, code.co_firstlineno): {2, 3, 6}}
    strays = []
    found.run([101], strays)
    assert strays


def test_lines_cover_statements_that_are_spread_out(graph):
    source = """
    def twice(g):
        return lambda v: g(
            g(v)
        )
    def f(x, n):
        @twice
        def step(
            v,
            by=1,
        ):
            return v + by
        try:
            total = sum((lambda: v)() for v in
                (x, 1 / n)
                if v
            )
        except (
            KeyError
        ):
            total = 0
        finally:
            x = 0
        match (
            n
        ):
            case (
                1
                | 2
            ) if (
                total > 0
            ):
                return 0
        return step(
            total
        )
    """
    assert graph(source).compare() == 1
