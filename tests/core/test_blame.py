import importlib.util
import math
import sys
from pathlib import Path
from random import Random

import mathema
import pytest
import yaml
from mathema import ir
from mathema.ir.exact import precision
from mathema_blame import blame, rules
from mathema_blame.factoring import factored
from mathema_blame.shadow import relative_error
from mathema_blame.spelling import from_python, to_python

CORPUS = Path(__file__).parents[1] / "corpus"


def load(path):
    spec = importlib.util.spec_from_file_location(f"blamed_{path.stem}", path)
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def corpus(folder, prefix):
    cases = yaml.safe_load((CORPUS / folder / "cases.yaml").read_text(encoding="utf-8"))
    return {case["id"]: case for case in cases if case["id"].startswith(prefix)}


def corpus_function(folder, case):
    module, name = case["target"].split(":")
    return getattr(load(CORPUS / folder / f"{module}.py"), name)


def lines(function, claim):
    probes = mathema.check(
        function, [mathema.claim(claim, name="c")], isolate=False, timeout=300
    ).probes
    return [probe for probe in probes if probe.line != "policy"]


def blame_of(function, claim):
    *mathematics, computation = lines(function, claim)
    assert [probe.verdict for probe in mathematics] != ["falsified"]
    assert computation.verdict == "falsified"
    found = computation.blame
    if found.file:
        source = Path(found.file).read_text(encoding="utf-8").split("\n")[found.line - 1]
        assert source[found.column : found.end_column] == found.text
        assert f"{Path(found.file).name}:{found.line}  `{found.text}`" in computation.note
    return found


lossy = load(Path(__file__).with_name("lossy_examples.py"))

# The guilty expression, the kind of loss and the suggestion.
IN_CORPUS = {
    "rounding-one-pass-variance": (
        "sum(x * x for x in xs) / count - mean * mean", "cancellation", ""),
    "rounding-log-one-plus": ("1 + r", "absorption", "math.log1p(r)"),
    "rounding-quadratic-small-root": (
        "-b + math.sqrt(b * b - 4 * c)", "cancellation",
        "-4 * c / (math.sqrt(b ** 2 - 4 * c) + b)"),
    "rounding-magnitude-overflow": (("x * x", "y * y"), "overflow", "math.hypot(x, y)"),
    "rounding-versine-ratio": ("1 - math.cos(x)", "cancellation", "2 * math.sin(x / 2) ** 2"),
    "rounding-expanded-quartic": (
        "(((x - 4e3) * x + 6e6) * x - 4e9) * x + 1e12", "cancellation", "(x - 1000) ** 4"),
    "rounding-secant-near-diagonal": ("b * b - a * a", "cancellation", "b + a"),
    "rounding-cents-round-trip": ("int(dollars * 100)", "floor", ""),
    "rounding-complement-twice": ("1 - p", "absorption", "p * (2 - p)"),
    "reported-antipode": ("math.sqrt(1 - h)", "domain", ""),
    "reported-offset_variance": (
        "(base * base + other * other) / 2 - ((base + other) / 2) ** 2", "cancellation",
        "gap ** 2 / 4"),
    "reported-sigmoid_overflow": (
        "math.exp(-x)", "overflow", "math.exp(-max(-x, 0)) / (1 + math.exp(-abs(x)))"),
}  # fmt: skip


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize("name", sorted({*IN_CORPUS, *corpus("claims", "rounding")}))
def test_corpus_cases_name_the_right_expression(name):
    folder = "claims" if name.startswith("rounding") else "reported"
    case, (text, kind, suggestion) = corpus(folder, name)[name], IN_CORPUS[name]
    found = blame_of(corpus_function(folder, case), case["claim"])
    assert found.text in (text if isinstance(text, tuple) else [text])
    assert (found.kind, found.fault, found.suggestion) == (kind, "code", suggestion)


CODE_AT_FAULT = [
    (lossy.step, "for x in [0, 1e16], f(x) == 1", "x + 1.0", "absorption", "1"),
    (lossy.growth, "for x in (0, 1], f(x) >= 0.99", "math.exp(x) - 1", "cancellation",
     "math.expm1(x)"),
    (lossy.gap, "for x in [1, 1e18], f(x) > 0", "math.sqrt(x + 1) - math.sqrt(x)", "cancellation",
     "1 / (math.sqrt(x + 1) + math.sqrt(x))"),
    (lossy.softplus, "for x in [0, 1000], f(x) >= x", "math.exp(x)", "overflow",
     "max(x, 0) + math.log1p(math.exp(-abs(x)))"),
    (lossy.logadd, "for a in [-2000, 0], f(a, a - 1) >= a", "math.exp(a)", "underflow",
     "max(a, b) + math.log1p(math.exp(-abs(a - b)))"),
    (lossy.mid, "for a in [0, oo), b in [0, oo), f(a, b) <= max(a, b)", "a + b", "overflow",
     "a / 2 + b / 2"),
    (lossy.scaled_mid, "for a in [0, oo), f(a, a) >= 0", "a + b", "overflow", "(a / 2 + b / 2)"),
    (lossy.unit, "for x in (0, 1], f(x, 0.0) <= 1", "x**2", "underflow", "math.hypot(x, y)"),
    (lossy.annuity, "for rate in (0, 0.2], n in [1, 360] subset Z, f(rate, n) >= 0.9 * n",
     "1 + rate", "absorption", "math.expm1(n * math.log1p(rate))"),
    (lossy.tail, "for z in [0, 20], f(z) > 0", "1 - math.erf(z / math.sqrt(2))", "cancellation",
     "math.erfc(z / math.sqrt(2))"),
    (lossy.geo, "for a in [1, 1e200], b in [1, 1e200], f(a, b) <= max(a, b)", "a * b", "overflow",
     "math.sqrt(abs(a)) * math.sqrt(abs(b))"),
    (lossy.loglik, "for ps in (0, 1]^n, f(ps) <= 0", "total *= p", "underflow", ""),
    (lossy.softmax, "for xs in [0, 1000]^n, sum(f(xs)) == 1", "math.exp(x)", "overflow",
     "math.exp(x - max(xs))"),
    (lossy.lse, "for xs in [0, 1000]^n, f(xs) >= 0", "math.exp(x)", "overflow",
     "max(xs) + math.log(sum(math.exp(x - max(xs)) for x in xs))"),
    (lossy.cosine, "for x in [1, 2], y in [1, 2], f(x, y) >= 0",
     "math.acos((x * x + y * y) / (math.sqrt(x * x + y * y) * math.sqrt(x * x + y * y)))",
     "domain", ""),
    (lossy.tenths, "for n in [0, 100] subset Z, f(n) == 1", "n * 0.1 == n / 10", "branch", ""),
    (lossy.checked, "for n in [0, 100] subset Z, f(n) == n", "n * 0.1 > n / 10", "branch", ""),
    (lossy.tanh, "for x in [0, 1000], f(x) <= 1", "math.exp(x)", "overflow", "math.tanh(x)"),
    (lossy.area, "for a in [1, 2], b in [1, 2], assuming a > b, f(a, b) == a + b",
     "p * p - q * q", "cancellation", "(p - q) * (p + q)"),
    (lossy.heron, "for a in [1, 1e9], c in [1e-9, 1], f(a, c) > 0", "a + a + c", "absorption",
     "c / 2"),
    (lossy.logret, "for a in [100, 200], b in [100, 200], assuming b > a, f(a, b) >= 0.004",
     "math.log(b) - math.log(a)", "cancellation", "math.log1p((b - a) / a)"),
    (lossy.Loan.force, "for self.rate in (0, 1], f() >= 0.69", "1 + self.rate", "absorption",
     "math.log1p(self.rate)"),
    (lossy.recip, "for x in [1, 1e15], f(x) == 1", "1 / x - 1 / (x + 1)", "cancellation",
     "1"),
    (lossy.asinh, "for x in [-1e9, 0], f(x) <= 0", "x + math.sqrt(x * x + 1)", "cancellation",
     "math.asinh(x)"),
    (lossy.newton, "for x in [0.5, 100], f(x) > 0", "g + 1e17", "absorption", "g"),
    (lossy.walk, "for x in {1.0}, f(x) <= 1", "t < x", "accumulation", ""),
    # `r` is not in scope where the logarithm is taken.
    (lossy.in_helper, "for r in (0, 1], f(r) >= 0.69", "1 + r", "absorption", ""),
]  # fmt: skip


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize("case", CODE_AT_FAULT, ids=lambda case: case[0].__name__)
def test_the_code_is_blamed_where_it_lost_precision(case):
    function, claim, *expected = case
    found = blame_of(function, claim)
    assert [found.text, found.kind, found.suggestion, found.fault] == [*expected, "code"]


@pytest.mark.parametrize(
    ("function", "claim", "text", "kind", "fault"),
    [
        (lossy.decay, "for x in [0, 1000], f(x) > 0", "math.exp(-x)", "underflow", "input"),
        (lossy.blow, "for x in [0, 1000], f(x) > 0", "math.exp(x)", "overflow", "input"),
        (lossy.shift, "for x in [0, 1], f(x + 1e9) - x < 1e-9", "", "amplification", "input"),
        (lossy.wave, "for t in [1, 2], roundoff(f(t)) <= 1e-6", "math.sin(t * 1e15 / 3)",
         "amplification", "input"),
        (lossy.broken_line, "for x in [2, 2.000000001], relative_roundoff(f(x, sqrt(2))) < 1e-9",
         "x - y", "cancellation", "input"),
        (lossy.ident, "for x in [0, 1e17], f(x) + 1 > x", "", "rounding", "claim"),
        (lossy.root, "for x in [1, 4], roundoff(f(x)) <= 3e-16", "math.sqrt(x)", "rounding",
         "claim"),
        (lossy.clock, "for n in [0, 3] subset Z, floor(f(10 * n)) == n", "t += 0.1", "rounding",
         "claim"),
    ],
)  # fmt: skip
def test_the_code_is_not_blamed_for_what_no_code_could_avoid(function, claim, text, kind, fault):
    found = blame_of(function, claim)
    assert (found.text, found.kind, found.fault, found.suggestion) == (text, kind, fault, "")


@pytest.mark.parametrize(
    ("function", "claim", "kind"),
    [
        (lambda price: int(price * 100), "f(0.29) == 29", "floor"),
        (lambda price: int(price * 100), "for n in [0, 999] subset Z, f(n / 100) == n", "floor"),
        (lambda share: int(share * 49), "f(1 / 49) == 1", "floor"),
        (lambda price: round(price, 2), "f(2.675) == 2.68", "floor"),
        (lambda length: length // 0.1, "f(0.3) == 3", "floor"),
        (lambda x: 1 if 3 * x <= 0.3 else 0, "f(0.1) == 1", "branch"),
    ],
)
def test_a_step_that_a_written_number_misses_is_the_fault_of_the_code(function, claim, kind):
    found = blame_of(function, claim)
    assert (found.kind, found.fault) == (kind, "code")


def test_an_argument_that_the_claim_spoils_is_not_the_fault_of_the_code():
    found = blame_of(lambda x: int(x), "for n in [0, 99] subset Z, f(n / 100 * 100) == n")
    assert found.fault != "code"


def test_the_condition_number_is_that_of_the_exact_function():
    assert blame_of(lossy.blow, "for x in {800.0}, f(x) > 0").condition == pytest.approx(800)
    assert blame_of(lossy.gap, "for x in {1e17}, f(x) > 0").condition == pytest.approx(0.5)
    assert blame_of(lossy.step, "for x in {1e16}, f(x) == 1").condition == 0


def test_nothing_is_blamed_when_the_mathematics_is_false():
    probes = lines(lossy.growth, "for x in (0, 1], f(x) <= 1")
    assert [(probe.verdict, probe.blame) for probe in probes] == [("falsified", None)] * 2


def test_a_fault_in_blame_leaves_the_verdict(monkeypatch):
    monkeypatch.delenv("MATHEMA_DEBUG", raising=False)
    monkeypatch.setattr(blame, "find_culprit", lambda *_: 1 / 0)
    probe = lines(lossy.step, "for x in [0, 1e16], f(x) == 1")[-1]
    assert (probe.verdict, probe.blame, probe.witness) == ("falsified", None, {"x": 1e16})


def points():
    random = Random(0)
    for _ in range(150):
        scales = (
            0,
            1,
            -1,
            *(random.uniform(-3, 3) * 10 ** random.randint(-3, 1) for _ in "123456"),
        )
        yield {name: float(random.choice(scales)) for name in "xyz"}


def assert_equal_where_defined(before, after, proviso=ir.TRUE):
    evaluate, compared = ir.exact_evaluator([before, after, proviso], (1000,)), 0
    for point in points():
        old, new, applies = evaluate(point)
        if old is not ir.UNDEFINED and applies:
            compared += 1
            assert new is not ir.UNDEFINED, point
            with precision(1000):
                assert relative_error(new, old) < 1e-100, point
    assert compared >= 20


@pytest.mark.parametrize("rule", rules.RULES, ids=lambda rule: rule.before)
def test_each_rule_keeps_the_value_and_is_defined_wherever_the_original_is(rule):
    before, after = from_python(rule.before), from_python(rule.after)
    proviso = from_python(rule.proviso) if rule.proviso else ir.TRUE
    assert_equal_where_defined(before, after, proviso)
    assert_equal_where_defined(before, factored(after), proviso)
    assert next(rules.rewritings(before), None) is not None


def random_formula(random, depth):
    if not depth:
        return random.choice(["x", "y", "z", "1", "2", "0.5"])
    a, b = (random_formula(random, random.randrange(depth)) for _ in "ab")
    shapes = ["({} + {})", "({} - {})", "({} - {})", "({} * {})", "({} ** 2)", "(-{})", "cos({})"]
    return random.choice(shapes).format(a, b)


@pytest.mark.parametrize("seed", range(40))
def test_rewritten_text_runs_as_python_to_the_same_value(seed):
    random = Random(seed)
    formula = from_python(f"{random_formula(random, 4)} - {random_formula(random, 3)}")
    point = {name: random.uniform(-2, 2) for name in "xyz"}
    (expected,) = ir.float_evaluator([formula])(point)
    for after, proviso in rules.rewritings(formula):
        if proviso is not None and not ir.float_evaluator([proviso])(point)[0]:
            continue
        assert eval(to_python(after), {"math": math, **point}) == pytest.approx(expected, abs=1e-9)


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize("name", ["loose-turbine1", "loose-kepler2", "loose-jetEngine"])
def test_half_the_largest_known_error_is_exceeded(name):
    case = corpus("roundoff", name)[name]
    claim = mathema.claim(case["claim"], route="probe")
    probe = mathema.check(
        corpus_function("roundoff", case), [claim], isolate=False, timeout=300
    ).probes[0]
    assert (probe.verdict, probe.line) == ("falsified", "computation")


def test_json_holds_the_blame(project):
    project.write("m.py", "def step(x: float):\n    return (x + 1.0) - x\n")
    probes = project.probes("m.py", "--claim", "for x in [0, 1e16], f(x) == 1", status=1)
    (found,) = [probe["blame"] for probe in probes.values() if probe["blame"]]
    assert (found["line"], found["column"], found["end_column"]) == (2, 12, 19)
    assert (found["kind"], found["fault"], found["condition"]) == ("absorption", "code", 0)


@pytest.mark.slow
def test_describe_measures_over_the_given_domain_or_the_first_claims(project):
    project.write(
        "m.py",
        '''
        def third(x: float):
            """
            Claims:
                small: for x in [1, 2], assuming x > 1, max(f(x), 0) < 1
            """
            return x / 3

        def pole(x: float):
            if x > 5:
                return 1 / (x - 6)
            return 0.0 if x < 0 else x
        ''',
    )

    def measured(*args):
        return project.json("describe", "m.third", *args)["functions"]["m.third"]["roundoff"]

    declared, given = measured(), measured("--for", "x in [1024, 2048]")
    assert declared["domain"] == "for x in [1, 2], assuming x > 1"
    assert declared["worst"] == pytest.approx(2**-53 / 3, rel=1e-9, abs=0)
    assert given["worst"] == pytest.approx(2**-43 / 3, rel=1e-9, abs=0)
    assert given["note"] if given["bound"] is None else given["worst"] <= given["bound"] < 1e-13
    text = project.run("describe", "m.pole", "--for", "x in [-9, 9]")
    assert "      1 / (x - 6)  if x > 5\n      0            if x < 0\n" in text
    assert "defined where x - 6 != 0, if x > 5" in text
    assert "no bound: pole(x=6.0) raised ZeroDivisionError" in text
