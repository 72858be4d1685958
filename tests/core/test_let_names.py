"""What `let` may name."""

import pytest

SHAPES = """
from pathlib import Path
from subprocess import Popen

class Square:
    def __init__(self, side):
        self.side = side

    def area(self):
        return self.side * self.side

class Scale:
    def __call__(self, x):
        return 4 * x

fourfold = Scale()

def perimeter(square):
    return 4 * square.side
"""


def check(project, lets, relation, status=0):
    project.write("shapes.py", SHAPES)
    claim = f"{lets}, for s in [0, 9], {relation}"
    return project.run("check", "shapes.py:perimeter", "--claim", claim, status=status)


def test_a_class_and_a_callable_object_of_the_project(project):
    said = check(project, "let box = shapes.Square, let g = fourfold", "f(box(s)) == g(s)")
    assert "1 proven" in said


@pytest.mark.slow
def test_a_method_is_given_its_object_in_a_claim_with_no_self(project):
    lets = "let box = shapes.Square, let area = shapes.Square.area"
    assert "1 proven" in check(project, lets, "16*area(box(s)) == f(box(s))^2")
    assert "1 falsified" in check(project, lets, "area(box(s)) <= f(box(s))", status=1)


def test_a_method_under_test_is_given_an_object_that_the_claim_builds(project):
    project.write("shapes.py", SHAPES)
    claim = "let box = shapes.Square, for s in [0, 9], f(box(2*s)) == 4*s^2"
    assert "1 proven" in project.run("check", "shapes.py:Square.area", "--claim", claim)


@pytest.mark.parametrize("name", ["Path", "Popen"])
def test_a_class_of_another_package_is_refused(project, name):
    assert "neither the project's" in check(project, f"let g = {name}", "f(g(s)) == 0", status=2)
