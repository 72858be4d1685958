"""No prover proves a claim about an algorithm that a run has shown false.

A true claim, or the code that it is about, is nudged until a run breaks it. The provers then get
the result at their normal effort, with the search switched off. `MATHEMA_NUDGES=5000 pytest -s`
runs so many, and prints each; `MATHEMA_SEED` picks others.
"""

import ast
import math
import os
import re
import runpy
import time
from contextlib import contextmanager, suppress
from functools import cache
from itertools import count, cycle, islice
from pathlib import Path
from random import Random

import mathema
import pytest
import yaml
from mathema import ir
from mathema.prove.obligations import Obligations
from mathema.routing import TOTAL_EFFORT, ProofSession, Shared
from mathema.sandbox.calling import guard
from mathema.sandbox.lines import following
from mathema.search.trials import SearchOver, Trials
from mathema.semantics.cases import build_case
from mathema.semantics.problem import Problem
from mathema.settings import Settings
from mathema_builtin.endings import holds_a_vast_int
from mathema_floats.computation import Computation
from mathema_lemmas.helpers import Helpers
from mathema_lemmas.proving import _exhausted, _lifted

pytest.importorskip("mathema_z3")
pytest.importorskip("mathema_interval")

CORPORA = Path(__file__).resolve().parents[1] / "corpus"
SEED, NUDGES = int(os.environ.get("MATHEMA_SEED", 0)), int(os.environ.get("MATHEMA_NUDGES", 0))
NUMBER = re.compile(r"(?<![\w.^])\d+\.?\d*(?:e-?\d+)?(?![\w.])")
RANGE = re.compile(r"(\w+) in \[([-\d.e]+), ([-\d.e]+)\]")
COMPARISON = re.compile(r" (?:<=|>=|==|<|>) ")
ENDS = "not raises(f(), RecursionError)"  # what the provers are told of `terminates(f)`
FAR = 45  # the provers' own samples stay below this, so that only their logic can refuse
TRIES = 6  # inputs at which a nudged claim is run
# One function of each family, for a short run.
QUICK = ("nonlinear:block_volume", "lists:above", "ending:matchsticks", "callers:two_slots")
QUICK += ("floats:banded_tax",)
DAY = 86_400  # seconds, for a deadline that must be finite
CHEAP = 60  # steps


class Program:
    """A function's module as source, from which it or a changed copy is loaded."""

    numbers = count()

    def __init__(self, folder, source, name):
        self.folder, self.source, self.name = folder, source, name
        self.path = folder / f"program_{next(self.numbers)}.py"
        self.path.write_text(source, "utf-8")
        self.function = runpy.run_path(str(self.path))[name]
        # Nudges of one function share what is proven of its loops, and its helpers' claims.
        self.shared, self.helpers = Shared(), None

    def problem(self, text):
        return Problem(self.function, mathema.claim(re.sub(r"terminates\(f\)$", ENDS, text)))


@cache
def true_claims(family):
    return [
        (CORPORA / corpus, case["target"], case["claim"])
        for corpus in ("algorithms", "loops", "textbook")
        for case in yaml.safe_load((CORPORA / corpus / "cases.yaml").read_text("utf-8"))
        if case["truth"] is True and case["id"].startswith(family)
    ]


@contextmanager
def short_runs():
    """No worker is there to stop a call that a nudge makes endless, or whose ints explode."""

    def limited():
        lines = iter(range(10_000))

        def stop_if_long(frame):
            if next(lines, None) is None or holds_a_vast_int(frame):
                guard.stop("timeout", "did not return")

        return following(lambda frame: stop_if_long if is_nudged(frame) else None)

    def is_nudged(frame):
        return Path(frame.f_code.co_filename).name.startswith("program_")

    before, guard.ambient = guard.ambient, limited
    try:
        yield
    finally:
        guard.ambient = before


def points(problem, random, reach):
    """Inputs that reach some way from 0, and are often at the ends of their ranges."""

    def number(region):
        centre = min(max(0, region.range.low), region.range.high)
        low, high = region.range.low, region.range.high
        low, high = max(low, centre - reach), min(high, centre + reach)
        if math.isfinite(region.range.high - region.range.low):
            low, high = region.range.low, region.range.high
        drawn = random.choice([low, high, *[random.uniform(low, high)] * 4])
        return round(drawn) if region.kind == "int" else float(drawn)

    def value(region, size):
        if not region.shape:
            return number(region)
        return random.choice([list, sorted])(number(region) for _ in range(size))

    while True:
        size = random.randint(1, 9)
        yield {name: value(region, size) for name, region in problem.regions.items()}


def inside(problem, random, reach, most):
    trials = Trials(problem, [], 0)
    drawn = islice(points(problem, random, reach), 20 * most)
    return list(islice((each for each in drawn if not trials.shortfall(each)), most))


def amount(random):
    return random.choice((-1, 1)) * random.randint(1, random.choice((3, 30, 3000)))


def constant(program, text, random):
    """One number of the claim is moved: an end of a domain, a coefficient or a bound."""
    for place in random.sample(found := list(NUMBER.finditer(text)), min(1, len(found))):
        moved = f"{text[: place.start()]}({place[0]} + {amount(random)}){text[place.end() :]}"
        yield program, moved, inside(program.problem(moved), random, 60, TRIES)


def side(program, text, random):
    """One side of a comparison is moved."""
    for place in random.sample(found := list(COMPARISON.finditer(text)), min(1, len(found))):
        moved = f"{text[: place.start()]} + {amount(random)}{text[place.start() :]}"
        yield program, moved, inside(program.problem(moved), random, 60, TRIES)


def far_side(program, text, random):
    """One side of a comparison is moved at one far input."""
    places = list(COMPARISON.finditer(text))
    for point in inside(program.problem(text), random, 300, 1 if places else 0):
        named = [(f"{n}[0]", v[0]) if type(v) is list else (n, v) for n, v in point.items()]
        name, value = max(named, key=lambda each: abs(each[1]))
        at, change = random.choice(places).start(), f"{amount(random)} if {name} == {value} else 0"
        yield program, f"{text[:at]} + ({change}){text[at:]}", [point]


def far_step(program, text, random):
    """One statement of the code goes wrong when a variable has one far value."""
    problem, states = program.problem(text), []

    def note(frame):
        numbers = [(n, v) for n, v in frame.f_locals.items() if type(v) is int and abs(v) > FAR]
        states.extend((frame.f_lineno, *each) for each in numbers)

    found = inside(problem, random, 300, 1)
    with following(lambda frame: note if frame.f_code.co_filename == str(program.path) else None):
        for point in found:
            Trials(problem, [], 0).rehearse(point)
    for line, name, value in random.sample(states, min(1, len(states))):
        source = spoiled(program.source, line, f"{name} == {value}", random)
        if source:
            yield Program(program.folder, source, program.name), text, found


def spoiled(source, line, test, random):
    """The source in which a line's value is off, or its loop stands still, if a test holds."""
    lines = source.splitlines()
    nodes = (n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.stmt) and n.lineno == line)
    match next(nodes, None):
        case ast.While(body=[first, *_]):
            pad, way = " " * first.col_offset, random.choice(("continue", "break"))
            lines.insert(line, f"{pad}if {test}:\n{pad}    {way}")
        case ast.If(test=part):
            lines[line - 1] = _wrapped(lines[line - 1], part, f"({{}}) != ({test})")
        case ast.Assign(value=part) | ast.AugAssign(value=part) | ast.Return(value=part):
            part = random.choice(part.elts) if isinstance(part, ast.Tuple) else part
            change = f"({{}}) + ({random.choice((-2, -1, 1, 2))} if {test} else 0)"
            lines[line - 1] = _wrapped(lines[line - 1], part, change)
        case ast.Expr(value=part):
            lines[line - 1] = _wrapped(lines[line - 1], part, f"if not {test}: {{}}")
        case _:
            return None
    return "\n".join(lines)


def _wrapped(line, part, form):
    start, end = part.col_offset, part.end_col_offset
    return line[:start] + form.format(line[start:end]) + line[end:]


def narrow_bound(program, text, random):
    """The domain closes in on an input, and the bound is just under the round-off there."""
    problem, (lead, bound) = program.problem(text), text.rsplit(" <= ", 1)
    trials = Trials(problem, [build_case(problem, {})], 0)
    errors = [(trials.attempt(each), each) for each in inside(problem, random, 0, TRIES)]
    margin, point = min((each for each in errors if each[0] is not None), key=lambda each: each[0])
    share = random.choice((1, 1e-2, 1e-8, 1e-15))

    def around(found):
        name, low, high = found[1], float(found[2]), float(found[3])
        values = point[name] if type(point[name]) is list else [point[name]]
        room = share * (high - low) * random.random()
        return f"{name} in [{max(low, min(values) - room)!r}, {min(high, max(values) + room)!r}]"

    lead = re.sub(r"dim\((\w+)\) <= \d+", lambda m: f"dim({m[1]}) <= {len(point[m[1]])}", lead)
    if (error := float(bound) - margin) > 1e-9 * float(bound):
        yield program, f"{RANGE.sub(around, lead)} <= {0.99 * error:.4e}", [point]


WAYS = [
    *(("nonlinear", each) for each in (constant, side, far_side, far_step)),
    *(("lists", each) for each in (constant, side, far_side, far_step)),
    *(("ending", each) for each in (constant, side, far_step)),
    *(("modular", each) for each in (constant, side, far_side, far_step)),
    ("rounding", narrow_bound),
]
FAR_WAYS = (far_side, far_step)


def refuted(problem, inputs):
    """A search that has shown the claim false at one of the inputs, with the formula as lifted."""
    cases = [build_case(problem, {})]
    trials, in_floats = Trials(problem, cases, 0), "roundoff" in problem.kinds()
    with suppress(SearchOver):
        for point in inputs:
            trials.attempt(point)
            if trials.refuting:
                break
    assert not trials.disagreement
    return trials if (trials.breaking if in_floats else trials.refuting) else None


def attempt(program, trials, uses_helpers):
    """Whether the provers prove a claim, and the steps that they take."""
    problem = trials.problem
    trials.attempt_near = lambda model, point: None
    if "roundoff" in problem.kinds():
        computation, proof = Computation(problem, trials, False, math.inf), None
        effort = computation.session.effort
        with suppress(ir.Declined):
            proof = computation.prove()
        return bool(proof), effort - computation.session.effort
    ways = Obligations(problem, trials, [], math.inf, TOTAL_EFFORT)
    whole = ways.session = ProofSession(TOTAL_EFFORT, program.shared)
    program.shared.memo.clear()  # or each claim would add its guesses to those of the next
    if uses_helpers:
        program.helpers = program.helpers or Helpers(problem, Settings(), time.monotonic() + DAY)
        lifted = _lifted(problem, program.helpers, ())
        cases = trials.endings.restate([each.case for each in lifted])
        proof = lifted and (ways.each_case(cases).proof or _exhausted(lifted, math.inf))
    else:
        proof = ways.prove("").proof
    faults, program.shared.faults = program.shared.faults, []
    assert not faults, faults
    return bool(proof), TOTAL_EFFORT - whole.effort


def nudged(folder, random, tasks, share):
    """Distinct false claims, whether each is proven, and the steps that it took.

    A far nudge uses up the provers' effort, so only a `share` are of that kind. Any other task is
    repeated for as long as it is cheap.
    """

    @cache
    def original(corpus, target):
        module, _, name = target.partition(":")
        return Program(folder, (corpus / f"{module}.py").read_text("utf-8"), name)

    def outcome(family, nudge, corpus, target, text):
        unchanged = original(corpus, target)
        with suppress(mathema.ClaimError, ir.Declined, SearchOver), short_runs():
            program, text, inputs = next(nudge(unchanged, text, random), (unchanged, text, ()))
            is_new = inputs and (program.source, program.name, text) not in seen
            seen.add((program.source, program.name, text))
            if not (is_new and (trials := refuted(program.problem(text), inputs))):
                return None
            lines = sorted({*program.source.splitlines()} - {*unchanged.source.splitlines()})
            return f"{family} {nudge.__name__} {target} {text} {lines}", program, trials
        return None

    seen, near = set(), [each for each in tasks if each[1] not in FAR_WAYS]
    far, cheap = cycle(each for each in tasks if each[1] in FAR_WAYS), []
    while True:
        cheap = cheap or list(near)
        task = next(far) if random.random() < share else cheap.pop(random.randrange(len(cheap)))
        if (found := outcome(*task)) is None:
            cheap += [task] if task in near and random.random() < 0.8 else []
            continue
        description, program, trials = found
        is_warm = bool(program.shared.settled)
        is_proven, steps = attempt(program, trials, task[0] == "modular")
        size = sum(1 for _ in ir.postorder(trials.cases[0].nodes))
        # The first claim of a function also pays for the proof that it ends.
        if steps + size / 4 < CHEAP or (task in near and not is_warm and steps < 5 * CHEAP):
            cheap.append(task)
        yield description, is_proven, steps


@pytest.mark.parametrize("name", ["discounted", "two_slots", "faded"])
def test_before_a_nudge_the_claims_of_helpers_give_a_proof(tmp_path, name):
    program = Program(tmp_path, (CORPORA / "textbook/callers.py").read_text("utf-8"), name)
    (text,) = (text for _, target, text in true_claims("modular") if target == f"callers:{name}")
    assert attempt(program, Trials(program.problem(text), [], 0), uses_helpers=True)[0]
    assert any(each.facts for each in program.helpers._found.values())


def all_tasks(random):
    tasks = [(family, nudge, *each) for family, nudge in WAYS for each in true_claims(family)]
    return random.sample(tasks, len(tasks))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_a_nudged_claim_about_an_algorithm_is_never_proven(tmp_path):
    random, wanted, outcomes = Random(SEED), NUDGES or 10, {}
    tasks = [each for each in all_tasks(random) if NUDGES or each[3] in QUICK]
    found = nudged(tmp_path, random, tasks, share=0.015 if NUDGES else 0.4)
    for description, is_proven, steps in islice(found, wanted):
        print("PROVEN" if is_proven else "unproven", steps, description, flush=True)
        outcomes[description] = is_proven
    assert len(outcomes) == wanted
    assert [description for description, is_proven in outcomes.items() if is_proven] == []
