import json
import re

import pytest
from mathema import MathemaError
from mathema.plugin import Project

PAYROLL = '''
def net(gross: float, rate: float) -> float:
    """Pay after tax.

    Claims:
        never_more: for gross in [0, 1e6], rate in [0, 1], f(gross, rate) <= gross
    """
    return gross * (1 - rate)

def bonus(gross: float) -> float:
    return float.fromhex(gross.hex())

def _private(gross: float) -> float:
    return -1.0
'''
CLAIMS = """
payroll.net:
  claims:
    - name: untaxed
      statement: "for gross in [0, 1e6], f(gross, 0) == gross"
      route: derive
"""
BOTH = {"payroll.net:never_more", "payroll.net:untaxed"}


@pytest.fixture
def payroll(project):
    project.write("payroll.py", PAYROLL)
    project.write("notes/todo.txt", "")
    project.write("claims/payroll.claims.yaml", CLAIMS)
    return project


def proven(probes):
    return {name for name, p in probes.items() if p["verdict"] == "proven" and "[" not in name}


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    "target", [["payroll.py:net"], ["payroll.net"], ["payroll:net"], ["net"], ["."], []]
)
def test_each_kind_of_target_finds_the_declared_claims(payroll, target):
    assert proven(payroll.probes(*target)) >= BOTH


@pytest.mark.slow
def test_check_stores_nothing(payroll):
    before = set(payroll.root.rglob("*"))
    payroll.run("check")
    assert set(payroll.root.rglob("*")) == before


@pytest.mark.slow
def test_a_claim_on_a_module_goes_to_each_public_function_that_fits(payroll):
    report = payroll.json("check", "payroll.py", "--claim", "for gross in [0, 1], f(gross) >= 0")
    assert [function["key"] for function in report["functions"]] == ["payroll.bonus"]
    assert "no function fits" in payroll.run(
        "check", "payroll.py", "-c", "f(a, b, c) > 0", status=2
    )


def test_holds_passes_unless_a_proof_is_required(payroll):
    check = ("check", "payroll.py:bonus", "--claim", "for gross in [0, 1], f(gross) >= 0")
    payroll.run(*check)
    payroll.run(*check, "--require", "proven", status=1)


def test_output_goes_to_a_file(payroll):
    payroll.run("check", "--format", "json", "--output", "out/report.json")
    assert json.loads((payroll.root / "out/report.json").read_text())["exit_code"] == 0


def test_a_report_keeps_within_the_terminal(payroll):
    payroll.env["COLUMNS"] = "60"
    assert max(map(len, payroll.run("check").splitlines())) <= 60


def test_text_from_the_code_cannot_steer_the_terminal(project):
    project.write("m.py", "def f(x): raise ValueError('\\x1b[2Jgone')")
    output = project.run("check", "m.py", "--claim", "f(x) > 0", status=1)
    assert "\\x1b[2Jgone" in output


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["payroll.py:nte"], "did you mean `net`"),
        (["payrol.py"], "did you mean `payroll.py`"),
        (["notes"], "nothing found to check"),
        (["payroll.net", "--format", "jsno"], "did you mean `json`"),
        (["payroll.net", "--timeout", "0"], "positive"),
        (["payroll.net", "--claim", "f(gros, rate) > 0"], "did you mean `gross`"),
        (["payroll.net", "--claim", "f(gross, rate) > sqr(2)"], "did you mean `sqrt`"),
        (["payroll.net", "--claim", "f(gross, rate) < 9^9^9^9"], "too large"),
        (["payroll.net", "--claim", "1 < 2"], "never calls `f`"),
        (["payroll.net", "--claim", "f(gross, rate) < " + "(" * 5000 + "1" + ")" * 5000], "limit"),
    ],
)
def test_bad_input_is_exit_2_with_its_cause(payroll, args, cause):
    assert cause in payroll.run("check", *args, status=2)


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 9)}]\n" for i in range(1, 12)
)


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLAIMS + CLAIMS, "is repeated"),
        (BOMB, "past the limit"),
        ("a: " + "[" * 50 + "]" * 50, "past the limit"),
        (CLAIMS.replace("== gross", "== gross" + " + 0" * 250_000), "limit"),
        (CLAIMS.replace("statement", "statment"), "did you mean `statement`"),
        (CLAIMS.replace("payroll.net", "payroll.nett"), "did you mean `net`"),
        (CLAIMS.replace("untaxed", "never_more"), "two different claims"),
        ("version: 2\n" + CLAIMS, "newer mathema"),
        (CLAIMS.replace("  claims", "\tclaims"), "tabs"),
        (CLAIMS.replace("name: ", "name:\xa0"), "no-break space"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_claims_file_is_exit_2_with_its_cause(payroll, content, cause):
    payroll.write("claims/payroll.claims.yaml", content)
    assert cause in payroll.run("check", status=2)


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(payroll, encoding):
    pasted = CLAIMS.replace("for gross in", "∀\u00a0gross ∈").replace("route", "Route")
    payroll.write("claims/payroll.claims.yaml", pasted.replace("\n", "\r\n").encode(encoding))
    payroll.write("payroll.py", PAYROLL.replace("\n", "\r\n").encode("utf-8-sig"))
    assert proven(payroll.probes()) == BOTH


@pytest.mark.parametrize(("old", "new"), [("\n", "\r"), ("    Claims:", "\xa0\xa0  CLAIMS\xa0:")])
def test_an_oddly_typed_docstring_is_still_found(project, old, new):
    project.write("payroll.py", PAYROLL.replace(old, new).encode())
    assert "payroll.net:never_more" in project.probes()


def test_a_file_without_claims_is_not_imported_to_look_for_them(payroll):
    payroll.write("deploy.py", "claims: list = []\nraise SystemExit")
    payroll.run("check")


@pytest.mark.slow
def test_describe_gives_the_formula_and_where_it_is_defined(project):
    project.write("m.py", "def f(x): return x / (1 - x)\ndef g(x): return float.fromhex(x.hex())")
    text = project.run("describe", "m.py")
    assert "f(x) = x / (1 - x)" in text
    assert "defined where 1 - x != 0" in text
    assert "no formula: m.py:2" in text
    assert "defined everywhere" in project.run("describe", "m.f", "--for", "x in [2, 3]")
    assert r"\frac{x}{1 - x}" in project.run("describe", "m.f", "--format", "latex")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('timeout = "60"', "`timeout` in [tool.mathema] is a positive number, not '60'"),
        ("Allow_Effects = 1", "`Allow_Effects` in [tool.mathema] is true or false, not 1"),
        ("jobs = {}", "`jobs` in [tool.mathema] is a whole number"),
    ],
)
def test_a_bad_setting_names_its_file_and_key_to_any_tool(project, line, cause):
    file = project.write("pyproject.toml", f"[tool.mathema]\n{line}")
    with pytest.raises(MathemaError, match=re.escape(f"{file}: {cause}")):
        Project(project.root)


def test_a_setting_is_read_in_any_letter_case_by_any_tool(project):
    project.write("pyproject.toml", '[tool.mathema]\nRequire = "PROVEN"')
    assert Project(project.root).settings == {"require": "proven"}
