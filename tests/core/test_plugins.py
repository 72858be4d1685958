"""A plugin that is broken, or wrong, costs only its own features."""

import pytest

HEAD = "from mathema import Provider, hookimpl\n"
PROVER = HEAD + "@hookimpl\ndef mathema_provers(): return [Provider('odd', 'odd:prove', 0)]\n"
LIFTER = HEAD + "@hookimpl\ndef mathema_lifters(): return [Provider('odd', 'odd:lift', 0)]\n"


def install(project, source):
    project.write("site/odd.py", source)
    project.write("site/odd-1.2.dist-info/METADATA", "Name: odd\nVersion: 1.2\n")
    project.write("site/odd-1.2.dist-info/entry_points.txt", "[mathema]\nodd = odd\n")
    project.write("m.py", "def f(x): return x * x")
    project.env["PYTHONPATH"] = str(project.root / "site")


def mathematics(project, claim, status):
    return next(iter(project.probes("m.py", "--claim", claim, status=status).values()))


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import not_installed", "not_installed"),
        ("raise SystemExit(3)", "SystemExit"),
        (HEAD + "@hookimpl\ndef mathema_provers(): return [1]", "must return Providers"),
        (HEAD + "@hookimpl\ndef mathema_provres(): return []", "is not a hook"),
        (PROVER, "no attribute 'prove'"),
    ],
)
def test_a_broken_plugin_is_listed_with_its_cause(project, source, cause):
    install(project, source)
    listing = project.run("plugins")
    assert "odd 1.2" in listing
    assert cause in listing
    assert mathematics(project, "for x in [0, 1], f(x) <= x", 0)["verdict"] == "proven"


def test_a_prover_that_raises_is_named_and_passed_over(project):
    install(project, PROVER + "def prove(goal, session): raise KeyError('oops')")
    probe = mathematics(project, "for x in [0, 1], f(x) <= x", 0)
    assert probe["verdict"] == "proven"
    assert "plugin odd failed" in probe["note"]


def test_a_counterexample_beats_a_proof(project):
    source = "from mathema.plugin import Proof\ndef prove(goal, session): return Proof('faith', '')"
    install(project, PROVER + source)
    assert mathematics(project, "for x in [0, 9], f(x) != 49", 1)["verdict"] == "falsified"


def test_a_formula_that_disagrees_with_the_code_is_discarded(project):
    source = "from mathema.ir import TRUE, Lifted\n"
    source += "def lift(function, args, kwargs, context): return Lifted([(TRUE, args[0])])"
    install(project, LIFTER + source)
    probe = mathematics(project, "for x in [0, 1], f(x) <= x", 0)
    assert probe["verdict"] == "holds"
    assert "discarded" in probe["note"]


def test_importing_mathema_loads_no_solver(project):
    code = "import sys, mathema.cli; print({'sympy', 'z3', 'numpy', 'lark'} & set(sys.modules))"
    assert project.python("-c", code).strip() == "set()"
