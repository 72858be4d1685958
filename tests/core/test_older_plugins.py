"""Plugins and axiom packs that were written for mathema 1.0.0 work on this core."""

import importlib
import shutil
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "docs/examples"
RELEASED_NAMES = {
    "mathema": """
        Change Claim ClaimError Finding MathemaError Probe Provider Record Report Result
        TargetError check claim explore hookimpl to_sympy write_spec
    """,
    "mathema.plugin": """
        ALLOWANCE Axiom Change Disproof Domain Executor Failure Fault Finding FloatGoal Formula
        Gate Goal Lifted Lifting Model Node Outcome Point Proof Record Result SIZE_LIMIT Scope
        Search Session Span Subject conjuncts examples Function Inputs Project Judge
    """,
    "mathema.ir": """
        Box CALCULUS COMPARISONS Complex Declined Environment Exported FALSE Failure INFINITY
        Instance Lifted NEGATED Node NotReal OPS PI REDUCTIONS Range Require Span TRUE Type
        UNDEFINED Unlifted Value Vector again apply bind bounds conjunction conjuncts const
        decide differentiate disjunction exact_evaluator expand float_evaluator fold fresh get
        implies item library nearest_float needs node number operate operations postorder
        rebuild rewrite show strings substitute substitute_all to_sympy unbind var variables
    """,
    "mathema.claims": """
        Binding DOMAIN_KINDS Domain Point Region Sizes Statement Term
    """,
    "mathema.libraries": """
        Axioms Container Declined Foreign Host Model Node Thunk Vector list_literal
    """,
    "mathema.reporting": """
        Exhibit Place Row Slice headline markdown_table printable repository_of rows
    """,
    "mathema.scaffolds": """
        NewFile Setup
    """,
    "mathema.errors": """
        ClaimError MathemaError NotFound TargetError did_you_mean
    """,
    "mathema.testing": """
        Prover error_bound lift prove prove_in_floats
    """,
}
RELEASED_PACK = """
# Written by `mathema compendium export`.
from importlib.resources import files

from mathema import Provider, hookimpl


@hookimpl
def mathema_axioms():
    return [Provider("tariffs-axioms", f"{__name__}:rows", triggers=("tariffs",))]


def rows():
    import yaml
    from mathema.plugin import Axiom

    listed = yaml.safe_load((files(__name__) / "axioms.yaml").read_bytes())
    return [Axiom(**{**row, "integers": tuple(row.get("integers", ()))}) for row in listed]
"""
PLUGIN = """
from mathema import Provider, hookimpl, ir
from mathema.plugin import Axiom, Lifted, Proof

@hookimpl
def mathema_provers(): return [Provider("older", "older:prove", 0)]
@hookimpl
def mathema_lifters(): return [Provider("older", "older:lift", 0)]
@hookimpl
def mathema_domains(): return [Provider("older", "older:provide", 0, ("language",))]
@hookimpl
def mathema_reporters(): return [Provider("older", "older:render")]
@hookimpl
def mathema_axioms(): return [Provider("older", "older:rows", triggers=("vendor",))]

def prove(goal, session):
    x = ir.var("x")
    tangent = ir.apply("sub", ir.apply("mul", 2, x), 1)
    if goal.conclusion is ir.apply("ge", ir.apply("mul", x, x), tangent):
        return Proof("squares", "A square lies above its tangent.")

def lift(function, args, kwargs, context):
    if function.__name__ != "square":
        raise ir.Declined("is not the square")
    (x,) = [*args, *kwargs.values()]
    return Lifted([(ir.TRUE, ir.apply("mul", x, x))], [], {}, None, "The older lifter read it.")

class Answers:
    container = None
    def __init__(self, region): self.region = region
    def __contains__(self, value): return value in self.members()
    def members(self): return ["no", "yes"]
    def edges(self, sizes): return self.members()
    def draw(self, random, sizes): return random.choice(self.members())
    def nearest(self, value): return []
    def simpler(self, value): return ["no"] if value == "yes" else []
    def build(self, value): return value

def provide(region):
    return Answers(region) if region.language == "answers" else None

def render(report):
    return "\\n".join(
        f"{record.key} {p.verdict} {p.method}. {p.sketch} {p.counterexample}"
        for record in report.records
        for p in record.probes[:1]
    )

def rows():
    return [Axiom("vendor.half", "x", "x / 2")]
"""
CODE = '''
import vendor

def square(x: float):
    """
    Claims:
        for x in [-2, 2], f(x) >= 2*x - 1
    """
    return eval("x * x")

def length(s: str):
    """
    Claims:
        for s in L[answers], f(s) == 2
    """
    return len(s)

def halved(x: float):
    """
    Claims:
        for x in [1, 2], f(x) <= 1
    """
    return vendor.half(x)
'''


def install(project, name):
    project.write(f"site-packages/{name}-1.0.dist-info/METADATA", f"Name: {name}\nVersion: 1.0\n")
    points = f"[mathema]\n{name} = {name}\n"
    project.write(f"site-packages/{name}-1.0.dist-info/entry_points.txt", points)
    project.env["PYTHONPATH"] = str(project.root / "site-packages")


@pytest.mark.parametrize("module", RELEASED_NAMES)
def test_every_released_name_still_imports(module):
    found = importlib.import_module(module)
    assert [name for name in RELEASED_NAMES[module].split() if not hasattr(found, name)] == []


@pytest.mark.slow
def test_an_older_plugin_of_each_kind_works(project):
    project.write("site-packages/older.py", PLUGIN)
    project.write("site-packages/vendor.py", "def half(x): return eval('x / 2')")
    project.write("m.py", CODE)
    install(project, "older")
    project.run("check", "m.py", "--format", "older", status=1)
    lines = {line.split()[0]: line for line in project.stdout.splitlines()}
    assert "proven" in lines["m.square"]
    assert "The older lifter read it." in lines["m.square"]
    assert "A square lies above its tangent." in lines["m.square"]
    assert "falsified" in lines["m.length"]
    assert "'yes'" in lines["m.length"]
    assert "proven" in lines["m.halved"]
    assert "`vendor.half` (older)" in lines["m.halved"]


def install_pack(project):
    site = project.root / "site-packages"
    shutil.copytree(EXAMPLES / "tariffs-axioms/tariffs_axioms", site / "tariffs_axioms")
    install(project, "tariffs_axioms")


def count_rows(project):
    code = """
from mathema.semantics.lifting import installed_rows
print(sum(row.callable == "tariffs.duty" for row in installed_rows(["tariffs"])))
"""
    return int(project.python("-c", code))


def test_a_pack_exported_by_the_release_loads(project):
    install_pack(project)
    project.write("site-packages/tariffs_axioms/__init__.py", RELEASED_PACK)
    assert count_rows(project) == 2


def test_an_unknown_key_in_an_exported_pack_costs_only_its_row(project):
    install_pack(project)
    rows = project.root / "site-packages/tariffs_axioms/axioms.yaml"
    rows.write_text(rows.read_text() + "  only_on: weekdays\n")
    assert count_rows(project) == 1
