"""Every entry of the lifter's catalogue agrees with the real callable, or declines.

Each parameter of each way of calling meets every operand that the entry lets through, and the other
arguments are drawn with a fixed seed. `MATHEMA_DRAWS=20` draws twenty times as many.
"""

import cmath
import collections
import contextlib
import dataclasses
import functools
import inspect
import io
import itertools
import linecache
import logging
import math
import operator
import os
import re
import runpy
import statistics
import warnings
from collections.abc import Iterator, MappingView
from pathlib import Path
from random import Random
from unittest import mock

import numpy as np
import pytest
from mathema import ir
from mathema.semantics.lifting import LiftingContext
from mathema_python.lifter import Interpreter, lift
from mathema_python.models.catalogue import ANY, CATALOGUE, PURE, Entry
from mathema_python.sorts import sort_of
from mathema_python.values import alternatives, is_float, is_plain

OPERANDS = runpy.run_path(Path(__file__).with_name("operands.py"))["OPERANDS"]
DRAWS = int(os.environ.get("MATHEMA_DRAWS", "1"))
LENGTH, SEQUENCE = ir.var("len xs", "int"), ir.var("xs", "seq")
INPUTS = ir.var("x"), ir.var("n", "int"), ir.var("p", "bool"), ir.var("s", "str")
INPUTS += (ir.Vector(LENGTH, lambda i: ir.item(SEQUENCE, i)),)
POINTS = [
    {"x": 1.5, "n": 2, "p": True, "s": "a b", "xs": [2.0, -1.0]},
    {"x": 0.0, "n": 0, "p": False, "s": "", "xs": []},
    {"x": -2.0, "n": -1, "p": False, "s": "a", "xs": [1.0]},
]
CALLS = 150  # at most, for one entry
USUAL = ["x", "n", "s", "xs", "1", "[x, n, 1]", '"a"', '{"a": x}', "double", "(2, 1.0)", "None"]
USUAL += ["Bare", "Bare()"]


IMITATED = (
    collections.deque,
    collections.Counter,
    collections.OrderedDict,
    collections.defaultdict,
)
GROWING = (pow, operator.pow, operator.ipow, operator.lshift, operator.ilshift)


class Context(LiftingContext):
    def describe_call(self, function, *rest):
        """Spare the search for an axiom about each function of this test."""
        is_ours = getattr(function, "__module__", "") in (__name__, "<run_path>")
        return NotImplemented if is_ours else super().describe_call(function, *rest)


CONTEXT = Context({LENGTH: ir.Range(0)})
# These have rows in the compendium, and the lifter decides which arguments may reach a row.
DESCRIBED = [math.sqrt, math.hypot, math.gcd, math.fsum, math.isclose, cmath.exp, statistics.mean]
DESCRIBED += [float.is_integer]
evaluator = functools.cache(lambda node: ir.float_evaluator([node]))


@functools.cache
def program(count, keywords, use):
    """A function that makes the arguments, calls with them, and returns the expression `use`."""
    made = [f"a{at}" for at in range(count)]
    positions = count - len(keywords)
    passed = made[:positions]
    passed += [f"{k}={a}" for k, a in zip(keywords, made[positions:], strict=True)]
    lines = [f"def run(function, {''.join(f'{a}, ' for a in made)}x, n, p, s, xs):\n"]
    lines += [f"    {a} = {a}(x, n, p, s, xs)\n" for a in made]
    lines += [f"    result = function({', '.join(passed)})\n", f"    return {use}\n"]
    file = f"<call {count} {keywords} {use}>"
    linecache.cache[file] = 0, None, lines, file
    namespace = {"__name__": __name__, "first_few": first_few}
    exec(compile("".join(lines), file, "exec"), namespace)
    return namespace["run"]


def first_few(iterable):
    found = []
    for each in iterable:
        found.append(each)
        if len(found) == 4:
            break
    return found


def really(function, makers, keywords, use, point):
    """What Python gives, or the exception that it raises."""
    run = program(len(makers), keywords, use)
    try:
        return run(function, *makers, **point | {"xs": point["xs"][:]}), None
    except BaseException as error:
        return None, type(error)


def uses(function, makers, keywords):
    """The expressions by which to look at what a call gives and does."""
    for point in POINTS:
        both = "result, a0" if makers else "result, None"
        outcome, error = really(function, makers, keywords, both, point)
        if error:
            yield "None"  # a result that cannot be returned would hide a missing exception
        elif isinstance(outcome[0], Iterator | MappingView):
            yield "first_few(result)"
        elif isinstance(outcome[0], re.Match):
            yield from ("bool(result)", "result.group(), result.span()")
        elif function is set and outcome[0] is not None:
            yield from ("result", "len(result), n in result, 1 in result")
        elif function in IMITATED:
            yield "first_few(result), len(result), 1 in result, result[0]"
            yield "first_few(result), len(result), 1 in result"
        elif isinstance(outcome[0], inspect.Signature):
            yield "list(result.parameters)"
        elif isinstance(outcome[0], inspect.BoundArguments):
            yield "result.args, result.kwargs, result.apply_defaults(), result.arguments"
        elif isinstance(outcome[0], slice):
            yield "(1, 2, 3)[result]"
        elif isinstance(outcome[0], super):
            yield "result.__init__()"
        elif callable(outcome[0]) and not isinstance(outcome[0], type):
            yield from ("result((3, 4))", "result(n)", "result(lambda v: v + 1)(n)")
        else:
            yield "result, a0" if type(outcome[1]) in (list, dict) else "result"


def agrees(found, real, env):
    """Whether a lifted value is the real one, in its class too."""
    if isinstance(found, ir.Node):
        (value,) = evaluator(found)(env)
        classes = {"bool": [bool], "int": [int], "str": [str], "real": [float, int]}[found.type]
        real = real.item() if isinstance(real, np.generic) else real
        if value is ir.UNDEFINED:
            return False
        if type(real) not in classes or (type(real) is int and is_float(found)):
            return False
        return value == real or (found.type == "real" and value == pytest.approx(real, rel=1e-12))
    if isinstance(found, ir.Complex):
        parts = (found.real, found.imag)
        return isinstance(real, complex) and agrees(parts, (real.real, real.imag), env)
    if isinstance(found, ir.Vector):
        (length,) = evaluator(found.length)(env)
        parts = [found.at(ir.const(i)) for i in range(min(length, 20))]  # a range may be vast
        rows = real[:20].tolist() if isinstance(real, np.ndarray) else list(real[:20])
        return type(real) is found.kind and agrees(parts, rows, env)
    if isinstance(found, ir.Keyed):
        (length,) = evaluator(found.members.length)(env)
        places = [ir.const(i) for i in range(length)]
        keys = [evaluator(found.members.at(i))(env)[0] for i in places]
        if found.mapped is None:
            return isinstance(real, set | frozenset) and set(keys) == real
        values = [found.mapped.at(i) for i in places]
        return type(real) is dict and keys == list(real) and agrees(values, [*real.values()], env)
    if isinstance(found, ir.Instance):
        slots = getattr(real, "__slots__", ())
        fields = {name: getattr(real, name) for name in slots} or vars(real)
        return type(real) is found.cls and agrees(found.fields, fields, env)
    if isinstance(real, np.generic) and type(found) is not type(real):
        real = real.item()  # a plain number may stand for a library's scalar
    if type(found) is not type(real):
        return False
    if type(found) is dict:
        return agrees(list(found.items()), list(real.items()), env)
    if type(found) in (list, tuple) or hasattr(found, "_fields"):
        return found is real or (
            len(found) == len(real) and all(map(agrees, found, real, [env] * len(real)))
        )
    return found is real or repr(found) == repr(real) or found == real


def predicted(lifted, env):
    for failure in lifted.failures:
        (happens,) = evaluator(failure.condition)(env)
        if happens is ir.UNDEFINED and failure.error is ir.Unlifted:
            return None, ir.Unlifted  # which no prover could rule out
        if happens is ir.UNDEFINED:
            return None, OverflowError  # no other failure came first, so a number is too large
        if happens:
            return None, failure.error
    return next(value for when, value in lifted.returns if evaluator(when)(env)[0]), None


def compare(function, texts, keywords):
    """At how many points the lifter said what a call does, and where it was wrong."""
    makers, said, wrong = tuple(OPERANDS[text] for text in texts), 0, []
    if function in GROWING and "BIG" in texts[1:2]:
        return said, wrong  # Python itself would not finish
    for use in dict.fromkeys(uses(function, makers, keywords)):
        run = program(len(makers), keywords, use)
        try:
            lifted = lift(run, (function, *makers, *INPUTS), {}, CONTEXT)
        except ir.Declined:
            continue
        for point in POINTS:
            env = {**point, "len xs": len(point["xs"])}
            found, error = predicted(lifted, env)
            real, real_error = really(function, makers, keywords, use, point)
            # The reals have no limit of size. A float64 proof checks that, from `computed`.
            too_large = "BIG" in texts and {error, real_error} & {OverflowError, MemoryError}
            if error in (ir.Unlifted, ir.NotReal) or too_large:
                continue
            said += 1
            if error is not real_error or not (error or agrees(found, real, env)):
                lifter, python = error or found, real_error or real
                wrong.append(f"{texts} {keywords} at {point}: {lifter!r:.80}, not {python!r:.80}")
                break
    return said, wrong


@functools.cache
def lifted_value(text):
    m = Interpreter(CONTEXT)
    ends = m.attempt(lambda: m.call(OPERANDS[text], *INPUTS))
    assert ends, f"{text}: {m.failures}"
    return ends[0].value


@functools.cache
def operands(allowed):
    """The operands that have one of these sorts."""

    def fits(text):
        return any(sort_of(each) in allowed for _, each in alternatives(lifted_value(text)))

    return [text for text in OPERANDS if allowed is ANY or fits(text)]


def shapes(entry):
    """Each way of calling that an entry accepts: a count of positions, and keywords."""
    names = [
        "a" if each.kind is each.VAR_KEYWORD else each.name
        for each in entry.signature.parameters.values()
    ]
    tried = [(count, ()) for count in range(5)]
    tried += [(count, (name,)) for name in names for count in range(3)]
    tried += [(count, tuple(names[count:])) for count in range(2)]
    for count, keywords in dict.fromkeys(tried):
        with contextlib.suppress(ir.Declined):
            yield keywords, [operands(each) for each in entry.accepted(count, keywords)]


def cases(columns, random):
    """Each operand of each column, beside others that are more often usual than odd."""

    def draw(column):
        usual = [text for text in column if text in USUAL]
        return random.choice(usual if usual and random.random() < 0.7 else column)

    rows = [] if columns else [()]
    for at, column in enumerate(columns):
        for text in column * DRAWS:
            row = [draw(each) for each in columns]
            row[at] = text
            rows.append(tuple(row))
    return list(dict.fromkeys(rows))


def check(function, ways):
    # pytest's own handler raises what the usual ones only report.
    handlers = [logging.StreamHandler(io.StringIO())]
    with mock.patch.object(logging.root, "handlers", handlers), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return check_quietly(function, ways)


def check_quietly(function, ways):
    random, said, wrong = Random(function.__name__), 0, []
    calls = [(texts, keywords) for keywords, columns in ways for texts in cases(columns, random)]
    for texts, keywords in random.sample(calls, min(len(calls), CALLS * DRAWS)):
        count, faults = compare(function, texts, keywords)
        said, wrong = said + count, wrong + faults
    return said, wrong


def raiser(base):
    """An exception's `__init__` is reached only from that of a subclass."""

    class Child(base):
        def __init__(self, *args):
            base.__init__(self, *args)

    def raise_child(*args):
        raise Child(*args)

    return raise_child


def keyed_by(cls):
    def from_keys(*args):
        return list(cls.fromkeys(*args).items())

    return from_keys


def flattened(sources):
    return itertools.chain.from_iterable(sources)


def suppressing(error):
    with contextlib.suppress(error):
        return {}[1]
    return 2


def filtering(category):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning if category is KeyError else category)
        return 1


# These do nothing outside a `with`.
MANAGED = {contextlib.suppress: suppressing, warnings.catch_warnings: filtering}
MANAGED[warnings.simplefilter] = filtering


def name(function):
    function = getattr(function, "real", function)
    return f"{getattr(function, '__module__', '')}.{function.__qualname__}"


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize("entry", sorted(CATALOGUE.values(), key=name), ids=name)
def test_a_model_agrees_or_declines(entry):
    owner = getattr(entry.real, "__objclass__", object)
    if issubclass(owner, BaseException):
        said, wrong = check(raiser(owner), [((), []), ((), [["x", "None"], ["s"]])])
    elif entry.real in MANAGED:
        said, wrong = check(MANAGED[entry.real], [((), [["KeyError", "ArithmeticError", "int"]])])
    elif entry.real is functools.partial:  # few operands can be called with what is then passed
        callables = ["double", "abs", "Bare", "(lambda *v: x)", "Agreeable(x)", "PARTIAL", "x"]
        ways = [((), [list(OPERANDS)]), ((), [callables, USUAL]), (("a",), [callables, USUAL])]
        said, wrong = check(functools.partial, ways)
    elif entry.real is inspect.Signature.bind:
        ways = [((), [["SIGNATURE", "Bare()"], *[USUAL] * count]) for count in range(3)]
        said, wrong = check(entry.real, [*ways, (("z",), [["SIGNATURE"], USUAL, USUAL])])
    elif entry.real is vars(itertools.chain)["from_iterable"]:
        said, wrong = check(flattened, [((), [list(OPERANDS)])])
    elif entry.real.__name__ == "fromkeys":
        ways = [((), [list(OPERANDS)]), ((), [["[(n, x)]", '" aB"', "(2, 1.0)"], USUAL])]
        said, wrong = check(keyed_by(owner), ways)
    elif owner is re.Pattern:
        ways = [(names, [["PATTERN", '"a"'], *rest]) for names, (_, *rest) in shapes(entry)]
        said, wrong = check(entry.real, ways)
    elif entry.real in (inspect.signature, inspect.getfullargspec):
        # `double` may by now wrap anything, since `update_wrapper` is really run on it.
        said, wrong = check(entry.real, [((), [["subclass", "double", "(lambda *v: x)", "abs"]])])
    elif entry.real is super:
        said, wrong = check(super, [((), [["Bare", "Point", "int"], list(OPERANDS)])])
    elif entry.real in vars(logging.Logger).values():
        ways = [(names, [["LOGGER", "Bare()"], *rest]) for names, (_, *rest) in shapes(entry)]
        said, wrong = check(entry.real, ways)
    else:
        said, wrong = check(entry.real, shapes(entry))
    assert not wrong, "\n".join(wrong[:12])
    assert said, "no operand reached this model"


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize("function", DESCRIBED, ids=name)
def test_only_what_the_real_function_takes_reaches_an_axiom(function):
    everything = list(OPERANDS)
    ways = [((), [everything]), ((), [everything, ["x", "n", "3"]]), (("x",), [["x"]])]
    said, wrong = check(function, ways)
    assert said and not wrong, "\n".join(wrong[:12])


@pytest.mark.parametrize("function", PURE, ids=name)
def test_what_is_really_run_agrees(function):
    plain = [text for text in OPERANDS if is_plain(lifted_value(text))]
    said, wrong = check(function, [((), [plain]), ((), [['" aB"', "3"], plain])])
    assert said and not wrong, "\n".join(wrong[:12])


@pytest.mark.slow
def test_a_sort_that_an_entry_does_not_list_never_reaches_its_model():
    def unreachable(*args, **kwargs):
        raise AssertionError

    m = Interpreter(CONTEXT)
    for entry in CATALOGUE.values():
        guarded = dataclasses.replace(entry, run=unreachable)
        guarded.signature = entry.signature
        for keywords, columns in shapes(entry):
            count = len(columns) - len(keywords)
            for at, column in enumerate(columns):
                for stranger in OPERANDS.keys() - column:
                    values = [lifted_value(each[0]) for each in columns]
                    values[at] = lifted_value(stranger)
                    with pytest.raises(ir.Declined):
                        guarded.call(
                            m, values[:count], dict(zip(keywords, values[count:], strict=True))
                        )


def test_every_listed_sort_has_an_operand():
    listed = {
        sort for entry in CATALOGUE.values() for sorts in entry.takes.values() for sort in sorts
    }
    present = {sort_of(each) for text in OPERANDS for _, each in alternatives(lifted_value(text))}
    assert listed - ANY <= present


def test_a_model_must_list_each_parameter():
    with pytest.raises(TypeError, match="does not list"):
        Entry(len, lambda m, value: 0, {}, splits=True, defers=False).accepted(1, ())


def test_a_wrong_model_is_noticed(monkeypatch):
    entry = CATALOGUE[id(bool)]
    monkeypatch.setattr(entry, "run", lambda m, value=False, /: value is None or m.truth(value))
    assert check(bool, shapes(entry))[1]
