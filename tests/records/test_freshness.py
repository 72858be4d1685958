"""An edit anywhere in what a function reaches is noticed, and no other edit is."""

import pytest

DOC = '"""Claims:\n        c: for x in {1, 2}, f(x) > 0\n    """'


def why(project, *args, **options):
    functions = project.json("verify", *args, **options)["functions"]
    return {each["key"]: each["why"] for each in functions}


def test_an_edit_that_is_reached_invalidates(project):
    values = {"callee": "a()", "constant": "cfg.K", "reading": "int(open('k.txt').read())"}
    files = {"cfg.py": "K = +1", "k.txt": "+1", "m.py": "import cfg\ndef a(): return +1\n"}
    for name, value in values.items():
        files["m.py"] += f"def {name}(x):\n    {DOC}\n    return {value}\n"
    for name, text in files.items():
        project.write(name, text.encode())
    project.run("verify")
    project.commit()
    assert [key for key, each in why(project).items() if each != "fresh"] == ["m.reading"]
    assert not project.git("status", "--porcelain")
    for name, text in files.items():
        project.write(name, text.replace("+1", "-1").encode())
    functions = project.json("verify", status=1)["functions"]
    assert [each["claims"][0]["status"] for each in functions] == ["invalidated"] * 3


def test_a_record_does_not_depend_on_what_else_a_worker_imported(project):
    project.write(
        "a.py", f"import cfg\ncfg.T['k'] = 1\ndef f(x):\n    {DOC}\n    return x".encode()
    )
    project.write("b.py", f"import cfg\ndef f(x):\n    {DOC}\n    return cfg.T['k']".encode())
    project.write("cfg.py", "T = {'k': -1}")
    project.run("verify", status=1)
    assert why(project, "b.f", status=1) == {"b.f": "fresh"}


@pytest.mark.parametrize(
    "source",
    [
        "int(os.environ['SIGN'])",
        "int(open('sign.txt').read())",
        "1.5 - os.stat('sign.txt').st_size",
    ],
)
def test_what_an_import_reads_is_watched_though_no_source_changes(project, source):
    project.write("m.py", f"import os\nK = {source}\ndef f(x):\n    {DOC}\n    return K\n".encode())
    for sign, status in (("1", 0), ("1", 0), ("-1", 1)):
        project.env["SIGN"] = sign
        project.write("sign.txt", sign)
        project.run("verify", status=status)


def test_cosmetic_and_unrelated_edits_leave_a_record_fresh(loans):
    loans.edit("loans.py", "kept", "share")
    loans.edit("loans.py", "What is left.", "The rest.")
    loans.edit("loans.py", "def rate(", "UNUSED = 1\n\n\n# A comment.\ndef rate(")
    loans.edit("loans.py", "<= price", "<=  price")
    assert why(loans) == {"loans.net": "fresh"}
    assert loans.git("status", "--porcelain") == " M loans.py\n"


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("price * kept", "kept * price", "its code changed"),
        ("0.05", "0.04", "dependency `loans.rate` changed"),
        ("net(price, years)", "net(price, years: int)", "its signature changed"),
        ("{0, 10}", "{0, 9}", "claims changed"),
    ],
)
def test_a_change_is_checked_again_and_says_why(loans, old, new, reason):
    loans.edit("loans.py", old, new)
    assert reason in why(loans)["loans.net"]
    assert why(loans) == {"loans.net": "fresh"}


def test_a_function_named_by_a_claim_is_a_dependency(project):
    claim = "let g = spec.reference, for x in {0, 1}, f(x) == g(x)"
    project.write("spec.py", "def reference(x): return 2 * x")
    project.write("m.py", f'def f(x):\n    """Claims:\n    c: {claim}\n    """\n    return x + x')
    project.run("verify")
    project.edit("spec.py", "2", "3")
    assert "spec.reference" in project.run("verify", status=1)


@pytest.mark.slow
@pytest.mark.parametrize("home", ["lib.core", "lib"])
def test_a_new_library_version_is_checked_again(project, home):
    project.run = project.start
    project.write("venv/pyvenv.cfg", "")
    library = "venv/site-packages/lib.py"
    series = "class Series: __module__ = 'lib.core'"  # an upgrade may move it, as pandas 3 did
    project.write(library, f"__version__ = '1.0'\ndef one(): return 1\n{series}")
    project.write("venv/site-packages/lib-1.0.dist-info/METADATA", "Name: lib\nVersion: 1.0")
    project.env["PYTHONPATH"] = str(project.root / "venv/site-packages")
    head = "import lib\ndef f(x, s: lib.Series = None):"
    project.write("m.py", f"{head}\n    {DOC}\n    return lib.one()\n".encode())
    project.run("verify")
    project.edit(library, "1.0", "1.10")
    project.edit(library, "lib.core", home)
    folder = project.root / "venv/site-packages"
    (folder / "lib-1.0.dist-info").rename(folder / "lib-1.10.dist-info")
    assert why(project) == {"m.f": "lib went from 1.0 to 1.10"}


def test_an_unchanged_verify_imports_no_user_code_or_solver(project):
    project.write(
        "m.py", f"import os\nos.mkdir('imported')\ndef f(x):\n    {DOC}\n    return x".encode()
    )
    project.edit("m.py", "os.mkdir('imported')", "os.makedirs('.imported', exist_ok=True)")
    project.start("verify", "--allow-effects")
    (project.root / ".imported").rmdir()
    loaded = project.python("-X", "importtime", "-m", "mathema", "verify", "--allow-effects")
    loaded = loaded.split()
    assert not (project.root / ".imported").exists()
    assert not {"sympy", "z3", "numpy", "lark", "flint", "importlib_metadata", "yaml"} & set(loaded)


@pytest.mark.slow
def test_only_an_edited_helper_and_its_callers_are_checked_again(project, pytestconfig):
    project.python(pytestconfig.rootpath / "tests/corpus/make_project.py", 20, ".")
    project.run("verify", "--jobs", 1)
    project.edit("proj/m000.py", "amount / 2", "amount / 4")
    checked = {key for key, each in why(project).items() if each != "fresh"}
    assert checked == {"proj.m000.fee_0", "proj.m000.net_0", "proj.m001.net_1"}
