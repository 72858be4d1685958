"""An edit that no form or dependency shows still makes a record stale."""

import json
import os
import zipfile

import pytest

HEAD = """import abc, collections, copy, csv, dataclasses, decimal, enum, functools, types
from dataclasses import dataclass, field
from typing import Annotated, NewType, get_type_hints
from annotated_types import Ge, Le
"""
PRECISE = "int(decimal.Decimal(14) + 0) - 14"
SET_UP = "def set_up():\n    decimal.getcontext().prec = @@\n"


def claimed(signature, claim, result, indent=""):
    lines = [f"def f{signature}:", '"""Claims:', f"    c: {claim}", '"""', f"return {result}"]
    return indent + f"\n{indent}    ".join(lines) + "\n"


def returning(result, above=""):
    return f"{above}\n" + claimed("(n: int)", "for n in {1, 2}, f(n) >= 0", result)


# A module, and what stands for `@@` while its claim is true and once it is false.
SMALL = "Annotated[int, Ge(@@), Le(9)]"
EDITS = {
    "constraint": (claimed(f"(n: {SMALL})", "f(n) >= 0", "n"), "0", "-5"),
    "alias": (f"T = {SMALL}\n" + claimed("(n: 'T | None')", "f(n) >= 0", "n or 0"), "0", "-5"),
    "element": (
        "T = NewType('T', @@)\n"
        + claimed("(xs: list[T])", "for xs in [0, 3]^2, f(xs) >= 0", "-(xs[0] % 1)"),
        "int",
        "float",
    ),
    "constructor": (
        f"class A:\n    def __init__(self, k: {SMALL}):\n        self.k = k\n"
        + claimed("(self)", "f() >= 0", "self.k", "    "),
        "0",
        "-5",
    ),
    "step": (
        'class A:\n    """Claims:\n        c: always self.k >= 0\n    """\n'
        "    def __init__(self):\n        self.k = 0\n"
        "    def add(self, more: @@):\n        self.k += more\n",
        "bool",
        "int",
    ),
    "result": (claimed("(n: int) -> @@", "is_defined", "None"), "None", "float"),
    "helper_annotation": (
        returning("get_type_hints(h)['v'](0.5) - 0.5", "def h(v: @@): ..."),
        "float",
        "int",
    ),
    "docstring": (returning("int(h.__doc__)", "def h():\n    '@@'"), "1", "-1"),
    "one_row_twice": (
        returning("h(copy.deepcopy(G))", "G = @@\ndef h(g):\n    g[0][0] = -1\n    return g[1][0]"),
        "[[0], [0]]",
        "[[0]] * 2",
    ),
    "one_queue_twice": (
        returning("-(G[0] is G[1])", "Q = collections.deque\nG = @@"),
        "[Q(), Q()]",
        "[Q()] * 2",
    ),
    "unhashable": (returning("len({A()})", "class A: ...\nA.@@ = None"), "__spare__", "__hash__"),
    "sentinel": (returning("-(A is B)", "A = object()\nB = @@"), "object()", "A"),
    "generated_class": (
        returning("P(1, -1).x", "P = dataclasses.make_dataclass('P', @@)"),
        "['x', 'y']",
        "['y', 'x']",
    ),
    "tuple_defaults": (
        returning("P().x", "P = collections.namedtuple('P', 'x')\nP.__new__.__defaults__ = (@@,)"),
        "1",
        "-1",
    ),
    "enum_order": (
        returning("list(E)[0].value", "E = enum.Enum('E', @@)"),
        "dict(A=1, B=-1)",
        "dict(B=-1, A=1)",
    ),
    "virtual_subclass": (
        returning("isinstance(n, A) - 1", "class A(abc.ABC): ...\nA.register(@@)"),
        "int",
        "float",
    ),
    "proxy": (
        returning("P['k']", "P = types.MappingProxyType(collections.defaultdict(lambda: @@))"),
        "1",
        "-1",
    ),
    "mangled": (
        returning("B().m()", "_A__k, _B__k = 5, @@\nclass B:\n    def m(self): return __k"),
        "1",
        "-1",
    ),
    "keywords": (
        returning("make()(a=1, b=0)", "def make(): return lambda @@"),
        "a, b: a - b",
        "b, a: b - a",
    ),
}
SETTINGS = {
    "unpacked": ("c = decimal.getcontext()\nc.prec, c.Emax = @@, 99", "9", "1"),
    "copied": ("c = decimal.@@()\nc.prec = 1", "Context", "getcontext"),
    "in_an_else": (f"{SET_UP}if __name__ == '__main__':\n    pass\nelse:\n    set_up()", "9", "1"),
    "by_a_decorator": (f"def run(g):\n    g()\n@run\n{SET_UP}", "9", "1"),
    "in_a_loop": (
        "for step in [lambda: decimal.setcontext(decimal.Context(prec=@@))]:\n    step()",
        "9",
        "1",
    ),
    "result_kept": ("old = decimal.setcontext(decimal.Context(prec=@@))", "9", "1"),
}


def write_all(project, edits, is_true):
    for name, (source, true, false) in edits.items():
        project.write(f"with_{name}.py", HEAD + source.replace("@@", true if is_true else false))


def verdicts(project, status):
    project.run("verify", "--format", "json", status=status)
    functions = json.loads(project.stdout)["functions"]
    return {each["key"]: each["claims"][0]["verdict"] for each in functions}


@pytest.mark.slow
def test_an_edit_of_a_detail_is_checked(project):
    write_all(project, EDITS, True)
    assert len(verdicts(project, 0)) == len(EDITS)
    write_all(project, EDITS, False)
    found = verdicts(project, 1)
    assert found == dict.fromkeys(found, "falsified")


@pytest.mark.slow
def test_details_are_steady(project):
    write_all(project, EDITS, True)
    project.run("verify")
    records = sorted((project.root / ".mathema/verified").iterdir())
    before = [each.read_text() for each in records]
    edited = {name: (f"UNUSED = 1\n{source}", *rest) for name, (source, *rest) in EDITS.items()}
    write_all(project, edited, True)
    project.env["PYTHONHASHSEED"] = "7"
    project.start("verify")
    assert [each.read_text() for each in records] == before


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize("name", SETTINGS)
def test_an_edit_of_a_setting_is_checked(project, name):
    above, true, false = SETTINGS[name]
    edit = {name: (returning(PRECISE, above), true, false)}
    write_all(project, edit, True)
    project.start("verify")
    write_all(project, edit, False)
    assert "falsified" in project.start("verify", status=1)


def test_plain_code_has_no_details(loans):
    assert "setups" not in loans.record.read_text()


@pytest.mark.slow
def test_an_optional_module_that_appears_is_imported(project):
    above = "import sys\nsys.path.append('.site')\nK = 1\ntry:\n    from local import K\n"
    project.write("m.py", returning("K", f"{above}except ImportError:\n    pass"))
    project.write(".site/other.py", "")
    project.start("verify")
    project.write(".site/local.py", "K = -1")
    assert "falsified" in project.start("verify", status=1)


@pytest.mark.slow
def test_a_module_in_an_archive_is_watched(project):
    project.write("m.py", returning("K", "import sys\nsys.path.append('a.zip')\nfrom z import K"))
    for value, status in ((1, 0), (-1, 1)):
        with zipfile.ZipFile(project.root / "a.zip", "w") as archive:
            archive.writestr("z.py", f"K = {value}")
        project.start("verify", status=status)


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_where_a_link_leads_is_watched(project):
    project.write("m.py", returning("K", "import os\nK = int(os.readlink('current'))"))
    for target, status in (("1", 0), ("-1", 1)):
        (project.root / "current").unlink(missing_ok=True)
        (project.root / "current").symlink_to(target)
        project.start("verify", status=status)
