"""False proofs through the models that published code needs, and through `mathema diff`."""

import re

import pytest

np = pytest.importorskip("numpy")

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


@pytest.mark.parametrize("name", CHANGED)
def test_versions_that_differ_are_not_proven_the_same(verdicts, name):
    assert verdicts[name] == "no-difference-found"


def test_a_method_whose_helper_is_renamed_is_still_proven_the_same(verdicts):
    assert verdicts["renamed"] == "identical"
