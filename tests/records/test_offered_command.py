"""The `accept` command under a falsified computation works as it is printed."""

import shlex

import pytest

UNIT = "for x in [0, 1e16], f(x) == 1"
STEP = """
def step(x: float) -> float:
    {doc!r}
    return (x + 1.0) - x
"""
DECLARED = STEP.format(doc=f"Claims:\n    unit: {UNIT}")


def offered(output):
    lines = [line for line in output.splitlines() if "to accept the loss: " in line]
    return [shlex.split(line.partition("to accept the loss: mathema ")[2]) for line in lines]


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    "file, source, args",
    [
        ("ledger.py", DECLARED, ["check", "ledger.py"]),
        ("ledger.py", DECLARED, ["verify", "--seed", "3", "--allow-effects"]),
        ("my scripts/ledger.py", DECLARED, ["check", "my scripts"]),
        ("inner/ledger.py", DECLARED, ["verify", "--root", "inner"]),
        ("old/ledger.py", STEP.format(doc="A step."), ["check", "old", "--claim", UNIT]),
    ],
)
def test_the_printed_command_makes_verify_pass(project, file, source, args):
    project.write(file, source)
    project.env["COLUMNS"] = "50"
    (command,) = offered(project.run(*args, status=1))
    assert "as discovery" in project.run(*command, "--yes")
    output = project.run("verify", *(args[1:] if args[0] == "verify" else ()))
    assert "1 accepted" in " ".join(output.split())
    assert not offered(output)


def test_a_claim_that_is_false_over_the_reals_is_offered_none(project):
    project.write("ledger.py", DECLARED.replace("== 1", "== 2"))
    assert not offered(project.run("check", "ledger.py", status=1))
