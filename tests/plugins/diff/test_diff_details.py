"""A function whose dependencies change only in a detail is compared."""

import json

import pytest

MODULE = """import copy, dataclasses
GRID = {grid}
Pair = dataclasses.make_dataclass("Pair", {fields})

def corner(n: int):
    grid = copy.deepcopy(GRID)
    grid[0][0] = n
    return grid[1][0]

def first(n: int):
    return Pair(n, 0).x
"""


@pytest.mark.slow
def test_a_shared_row_and_a_generated_class_are_seen(project):
    project.write("m.py", MODULE.format(grid="[[0], [0]]", fields=["x", "y"]))
    project.commit()
    project.write("m.py", MODULE.format(grid="[[0]] * 2", fields=["y", "x"]))
    project.run("diff", "-j1", "--format", "json", status=1)
    found = {each["key"]: each["verdict"] for each in json.loads(project.stdout)["functions"]}
    assert found == {"m.corner": "differs", "m.first": "differs"}
