"""False proofs through the models that published code needs, and through `mathema diff`."""

import importlib.util
import math
import re
import textwrap

import mathema
import pytest
from mathema import ir
from mathema.prove.obligations import Obligations
from mathema.search.trials import Trials
from mathema.semantics.cases import build_case
from mathema.semantics.problem import Problem
from mathema_floats.computation import Computation

np = pytest.importorskip("numpy")


@pytest.fixture
def define(tmp_path):
    def function(body):
        path = tmp_path / "subject.py"
        path.write_text(f"import numpy as np\ndef f(x: float):\n{textwrap.indent(body, '    ')}\n")
        spec = importlib.util.spec_from_file_location("subject", path)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module.f

    return function


def proofs(function, text):
    """Whether the mathematics and the computation are proven, with nothing ever run."""
    problem = Problem(function, mathema.claim(text))
    try:
        trials = Trials(problem, [build_case(problem, {})], 0)
    except ir.Declined:
        return False, False
    trials.attempt_near = lambda model, point: None
    trials.attempt = lambda point: None
    exact = bool(Obligations(problem, trials, [], math.inf, 300).prove("").proof)
    try:
        return exact, bool(Computation(problem, trials, exact, math.inf).prove())
    except ir.Declined:
        return exact, False


@pytest.mark.parametrize(
    "body",
    [
        "a = np.array([x]); b = a.conj(); b[0] = 9; return a[0]",
        "a = np.array([x]); b = a.conjugate(); b[0] = 9; return a[0]",
        "return int(type(np.exp(1j * x)) is complex)",
        "return int(isinstance(np.exp(1j * x), np.generic))",
        "v = np.vectorize(lambda t: t); v.otypes = 'l'; return v(np.array([x]))[0]",
        "return int(type(np.vectorize(lambda t: t)) is np.vectorize)",
        "return np.apply_along_axis(np.sum, 0, np.array([x]), axis=0) * 1",
        "with np.errstate(all='warn'): return int(np.seterr(over='ignore')['over'] == 'warn')",
        "return float(format(x, '.>8.2f'))",
        "return int(set([x]).__hash__ is None)",
        "return int(hasattr(set([x]), '_held'))",
    ],
)
def test_a_model_does_what_the_library_does(define, body):
    function = define(body)
    try:
        lie = f"f(x) != {function(1.5)}"
    except (TypeError, ValueError):
        lie = "f(x) >= 0"
    assert not proofs(function, f"for x in [1.5, 1.75], {lie}")[0]


@pytest.mark.parametrize(
    "body",
    [
        "return np.array([x]).conj()[0] + np.float64(x).conjugate()",
        "return 1 if isinstance(np.exp(1j * x), complex) else -1",
        "return np.vectorize(lambda t: t)(np.array([x]))[0]",
        "old = np.seterr(all='ignore'); np.seterr(**old); return x",
        "seen = set([x]); seen.add(3); return len(seen)",
    ],
)
def test_the_true_neighbours_are_still_proven(define, body):
    assert proofs(define(body), "for x in [1, 2], f(x) >= 1")[0]


def test_a_zero_that_is_written_may_have_a_sign(define):
    function = define("return len(f'{-x:.1f}')")
    assert function(0.0) == len("-0.0")
    assert not proofs(function, "for x in [-1, 0], f(x) == 3")[1]


NEEDLE = "pow(5, n % 1000003, 1000003) == 77"  # true of some ints, which nothing finds
OF_A_RECORD = """
import dataclasses, json
@dataclasses.dataclass
class Order:
    n: int
    def _fee(self):
        n = self.n
        return <<0|int(NEEDLE)>>
"""
# Each module has `<<old|new>>` where its two versions differ.
CHANGED = {
    "constant": """
class Account:
    RATE = <<1|2>>
    def f(self, n: int): return self.RATE if NEEDLE else 0
""",
    "argument": OF_A_RECORD + "def f(order: Order): return order._fee()",
    "shared_call": OF_A_RECORD
    + "def f(order: Order, k: int): return json.dumps([order._fee(), <<k + k|2 * k>>])",
    "read_later": """
import json
def f(n: int):
    later = lambda: k
    k = <<0|int(NEEDLE)>>
    return json.dumps(later())
""",
    "assigned_global": """
import json
COUNT = 0
def _note(n):
    global COUNT
    COUNT = int(json.loads("1") and NEEDLE)
def f(n: int):
    <<before = COUNT; _note(n); return before|_note(n); return COUNT>>
""",
    "private_field": """
class Meter:
    def __init__(self, start: int): self._last = start
    def f(self, n: int):
        if NEEDLE:
            self._last = <<1|2>>
        return n
""",
    "changed_array": """
import numpy as np
def f(x: np.ndarray, n: int):
    if NEEDLE:
        x *= <<3|2>>
    return n
""",
}
RENAMED = """
class Account:
    def f(self, n: int): return <<_fee|_charge>>(n)
def <<_fee|_charge>>(n): return int(NEEDLE)
"""


@pytest.fixture(scope="module")
def verdicts(shared_project):
    def write(side):
        for name, text in {**CHANGED, "renamed": RENAMED}.items():
            source = re.sub(r"<<(.*?)\|(.*?)>>", rf"\{side}", text).replace("NEEDLE", NEEDLE)
            shared_project.write(f"{name}.py", source)

    write(1)
    shared_project.commit()
    write(2)
    rows = shared_project.json("diff", "--timeout", 300)["functions"]
    return {row["key"].partition(".")[0]: row["verdict"] for row in rows if row["key"][-2:] == ".f"}


@pytest.mark.slow
@pytest.mark.parametrize("name", CHANGED)
def test_versions_that_differ_are_not_proven_the_same(verdicts, name):
    assert verdicts[name] == "no-difference-found"


@pytest.mark.slow
def test_a_method_whose_helper_is_renamed_is_still_proven_the_same(verdicts):
    assert verdicts["renamed"] == "identical"
