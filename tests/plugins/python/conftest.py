"""Compare a lifted graph with running the function."""

import inspect
import itertools
import linecache
import math
import sys
import textwrap

import pytest
from mathema import ir
from mathema.testing import lift

INTS = (-7, -2, -1, 0, 1, 2, 3, 8)
FLOATS = (-2.5, -1.0, 0.0, 0.5, 1.0, 1.5, 7.25)
LISTS = ([], [2.0], [1.5, -1.0], [0.5, 3.0, 0.0, -2.0], [1.0, 1.0, 4.0])
_files = itertools.count()


def define(source):
    """The function `f` of a module. Parameters are typed by name: see `samples`."""
    text = "import bisect, dataclasses, enum, functools, itertools, math, operator, typing\n"
    text += textwrap.dedent(source)
    name = f"<program {next(_files)}>"
    linecache.cache[name] = len(text), None, text.splitlines(True), name
    namespace = {"__name__": __name__ if __name__ in inspect.sys.modules else "builtins"}
    exec(compile(text, name, "exec"), namespace)
    return namespace["f"]


def samples(name):
    if name.endswith("s"):
        return LISTS
    return INTS if name in "ijkmn" else (False, True) if name in "pq" else FLOATS


def argument(name):
    if name.endswith("s"):
        sequence = ir.var(name, "seq")
        return ir.Vector(ir.var(f"len {name}", "int"), lambda i: ir.item(sequence, i))
    return ir.var(name, {INTS: "int", FLOATS: "real"}.get(samples(name), "bool"))


def parameters(function):
    found = inspect.signature(function).parameters.values()
    return [each.name for each in found if each.default is each.empty]


class Graph:
    def __init__(self, function, bounded=False):
        self.function, self.names = function, parameters(function)
        box = {ir.var(f"len {name}", "int"): ir.Range(0) for name in self.names}
        if bounded:
            box |= {ir.var(name, "int"): ir.Range(min(INTS), max(INTS)) for name in self.names}
        self.lifted = lift(function, *map(argument, self.names), box=box)
        self._compiled = {}

    def value(self, value, env):
        if isinstance(value, ir.Node):
            if value not in self._compiled:
                self._compiled[value] = ir.float_evaluator([value])
            return self._compiled[value](env)[0]
        if isinstance(value, ir.Vector):
            length = self.value(value.length, env)
            return value.kind(self.value(value.at(ir.const(i)), env) for i in range(length))
        if isinstance(value, ir.Complex):
            return complex(self.value(value.real, env), self.value(value.imag, env))
        if isinstance(value, dict):
            return {key: self.value(each, env) for key, each in value.items()}
        if isinstance(value, list | tuple):
            parts = [self.value(each, env) for each in value]
            return parts if isinstance(value, list) else tuple(parts)
        return value

    def outcome(self, env):
        for failure in self.lifted.failures:
            happens = self.value(failure.condition, env)
            if happens is ir.UNDEFINED or happens:
                return happens if happens is ir.UNDEFINED else failure.error
        return next(self.value(v, env) for when, v in self.lifted.returns if self.value(when, env))

    def run(self, args, strays):
        """Call the function, and add to `strays` each line that runs though it was not lifted."""

        def trace(frame, event, _):
            lines = self.lifted.lines.get((frame.f_code.co_filename, frame.f_code.co_firstlineno))
            if lines is not None and event == "line" and frame.f_lineno not in lines:
                strays.append(frame.f_lineno)
            return None if lines is None else trace

        previous = sys.gettrace()
        sys.settrace(trace)
        try:
            return self.function(*args)
        finally:
            sys.settrace(previous)

    def compare(self, points=None):
        """Assert that the two agree; the share of points at which the graph says something."""
        points = points or list(itertools.product(*map(samples, self.names)))
        said = 0
        for point in points:
            env = dict(zip(self.names, point, strict=True))
            env |= {f"len {name}": len(v) for name, v in env.items() if isinstance(v, list)}
            strays = []
            try:
                expected = self.run([v[:] if isinstance(v, list) else v for v in point], strays)
            except OverflowError:
                continue
            except Exception as error:
                expected = type(error)
            found = self.outcome(env)
            if found is not ir.Unlifted and found is not ir.NotReal:
                assert same(found, expected), f"at {env}: the graph gives {found}, not {expected}"
                assert not strays, f"at {env}: the lines {strays} ran and were not lifted"
                said += 1
        return said / len(points)


def same(found, expected):
    if isinstance(expected, list | tuple):
        fits = isinstance(expected, type(found)) and len(found) == len(expected)
        return fits and all(map(same, found, expected))
    if found is ir.UNDEFINED or isinstance(found, bool) != isinstance(expected, bool):
        return False
    if isinstance(expected, float) and isinstance(found, int | float):
        # From Python 3.12, `sum` compensates for rounding.
        close = math.isclose(found, expected, rel_tol=1e-13, abs_tol=1e-13)
        return close or not math.isfinite(expected)
    return found == expected


@pytest.fixture(scope="session")
def graph():
    return lambda source, **options: Graph(define(source), **options)
