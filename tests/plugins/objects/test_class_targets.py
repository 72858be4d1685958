"""A class on the command line, and its record."""

import mathema
import pytest
from mathema.api import source_of
from mathema.run.tasks import Task, perform
from mathema.settings import Settings

pytest.importorskip("z3")

SOURCE = '''
class Gauge:
    """Claims:
        bounded: for n in [0, 9], always self.level <= 9
    """

    def __init__(self) -> None:
        self.level = 0

    def set(self, n: int) -> None:
        self.level = n + 1


class Policy:
    """Claims:
        Those that the holder has made.
    """

    def __init__(self) -> None:
        self.made = 0
'''


@pytest.mark.slow
def test_a_class_has_a_record_a_witness_and_a_lock(project):
    project.write("gauges.py", SOURCE)
    assert "gauge = Gauge(); gauge.set(9)" in project.run("verify", status=1)
    (record,) = (project.root / ".mathema").rglob("gauges.*")
    assert "['set', {'n': 9}, 1]" in record.read_text("utf-8").replace("''", "'")
    project.edit("gauges.py", "n + 1", "n")
    assert "proven" in project.run("verify")
    project.run("lock", "gauges.Gauge")
    project.edit("gauges.py", "self.level = n\n", "self.level = n\n\n    def drop(self): ...\n")
    assert "lock" in project.run("verify", status=1)


@pytest.mark.slow
def test_a_claim_goes_to_the_classes_that_it_fits(project):
    project.write("gauges.py", SOURCE)
    project.write("gauges.claims.yaml", "gauges.Policy:\n  claims:\n    - always self.made == 0\n")
    shown = project.run("check", "gauges.py", "--claim", "always self.made >= 0")
    assert "gauges.Policy" in shown
    assert "gauges.Gauge" not in shown
    assert "self.made == 0" in project.run("check", "gauges.py:Policy")


class Latch:
    def __init__(self) -> None:
        self.key = 0

    def turn(self, key: int) -> None:
        self.key = key * key % 1009


def test_a_stored_script_is_run_first():
    claim = mathema.claim("for key in [0, 1e9], always self.key != 4", "c", route="probe")
    stored = [
        {"steps": [["gone", {}, 1]]},
        {"steps": [["__init__", {}, 1], ["turn", {"key": 2}, 1]]},
    ]
    task = Task("Latch", source_of(Latch, [], False)[0], claim, Settings(), replay=stored)
    (probe, _) = perform(task).results[0].probes
    assert (probe.verdict, probe.n, probe.witness) == ("falsified", 0, stored[1])
