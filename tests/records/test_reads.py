"""What a run really imported and read is noticed when it changes, here and in a fresh clone."""

import json
import shutil
import sys

import pytest
import yaml

DOC = '"""Claims:\n        c: for x in {1, 2}, f(x) > 0\n    """'
SITE = "venv/site-packages"
# A library's `g`, by what it depends on. Each gives a positive number until the world changes.
LIBRARIES = {
    "variable": "def g(): return int(os.getenv('SIGN', '1'))",
    "presence": "def g(): return -1 if 'SIGN' in os.environ else 1",
    "whole": "def g(): return -1 if any(each == 'SIGN' for each in os.environ) else 1",
    "at_import": "K = int(os.getenv('SIGN', '1'))\ndef g(): return K",
    "content": "def g(): return int(open('sign.txt').read())",
    "outside": "def g(): return int(open(os.getcwd() + '-sign').read())",
    "absent": "def g(): return -1 if os.path.exists('flag') else 1",
    "listing": "def g(): return 2 - len(os.listdir('data'))",
    "own_data": "def g(): return int(open(os.path.dirname(__file__) + '/k.txt').read())",
    "transitive": "def g():\n import inner\n return inner.K",
    "by_name": "import importlib\ndef g(): return importlib.import_module('plug' + 'in').K",
    "steady": "def g(): return int(os.getenv('OTHER', '1'))",
}


def statuses(project, *args, **options):
    functions = project.json("verify", *args, **options)["functions"]
    return {each["key"]: each["claims"][0]["status"] or each["why"] for each in functions}


def records(project):
    return {each.name: each.read_bytes() for each in project.root.glob(".mathema/verified/*")}


@pytest.mark.slow
def test_what_libraries_read_is_noticed_with_the_cache_and_without(project):
    project.run = project.start
    project.write("venv/pyvenv.cfg", "")
    project.env["PYTHONPATH"] = str(project.root / SITE)
    signed = [f"{SITE}/inner.py", "plugin.py", f"{SITE}/lib_own_data/k.txt", "sign.txt"]
    signed.append(f"{project.root}-sign")
    for name in signed:
        project.write(name, "K = +1" if name.endswith(".py") else "+1")
    project.write("data/one", "")
    source = ""
    for name, text in LIBRARIES.items():
        project.write(f"{SITE}/lib_{name}/__init__.py", f"import os\n__version__ = '1'\n{text}")
        source += f"import lib_{name}\ndef {name}(x):\n    {DOC}\n    return lib_{name}.g()\n"
    source, steady, rest = source.partition("import lib_steady")
    project.write("m.py", source.encode())
    project.write("n.py", (steady + rest).encode())
    project.run("verify")
    first = records(project)
    assert str(project.root).encode() not in b"".join(first.values())
    assert set(statuses(project).values()) == {"fresh"}
    shutil.rmtree(project.root / ".mathema")
    project.run("verify", "--jobs", 2)
    assert records(project) == first

    project.env["SIGN"] = "-1"
    for name in signed:
        project.edit(name, "+1", "-1")
    project.write("flag", "")
    project.write("data/two", "")
    broken = {f"m.{name}": "invalidated" for name in LIBRARIES if name != "steady"}
    assert statuses(project, status=1) == {**broken, "n.steady": "fresh"}
    shutil.rmtree(project.root / ".mathema/cache")
    for name, content in first.items():
        project.write(f".mathema/verified/{name}", content)
    assert statuses(project, status=1).items() >= broken.items()


def test_a_release_is_known_by_its_metadata_with_all_that_it_requires(project, monkeypatch):
    from mathema_records.reads import installed

    def install(name, version, hashed, requires=""):
        for old in project.root.glob(f"{SITE}/{name}_dist-*"):
            shutil.rmtree(old)
        project.write(f"{SITE}/{name}.py", "")
        folder = f"{SITE}/{name}_dist-{version}.dist-info"
        project.write(f"{folder}/RECORD", f"{name}.py,sha256={hashed},0")
        project.write(f"{folder}/METADATA", requires)
        monkeypatch.syspath_prepend(project.root / SITE)
        installed.forget()
        return installed.builds(["outer"])

    install("unused", "1", "a")
    install("inner", "1", "a")
    requires = "Requires-Dist: Inner-Dist>=1\nRequires-Dist: unused.dist; extra == 'x'"
    first = install("outer", "1", "a", requires)
    assert list(first) == ["inner", "outer"]
    assert first != install("inner", "2", "a") != install("inner", "2", "b")


SCENES = {
    "registry": (
        "from base import R\n",
        "import filler\n    return sum(g() for g in R)",
        {"base.py": "R = []", "filler.py": "import base\nbase.R.append(lambda: +1)"},
    ),
    "setting": (
        "import conf\nfrom decimal import Decimal\nconf.start(+1)\n",
        "return float(Decimal(1) / 3) - 0.31",
        {"conf.py": "import decimal\ndef start(k):\n c = decimal.getcontext()\n c.prec = 2 + k"},
    ),
}


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize("scene", SCENES)
def test_code_that_is_not_reached_but_sets_the_scene(project, scene):
    project.run = project.start  # a library's setting would outlive the test in a shared worker
    head, body, others = SCENES[scene]
    files = {**others, "m.py": f"{head}def f(x):\n    {DOC}\n    {body}\n"}
    for sign, status in (("+1", 0), ("-1", 1)):
        for name, text in files.items():
            project.write(name, text.replace("+1", sign).encode())
        project.run("verify", status=status)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="TZ has another meaning there")
def test_the_time_zone(project):
    project.run = project.start
    body = "return 1 - datetime.fromtimestamp(0).hour"
    project.write(
        "m.py", f"from datetime import datetime\ndef f(x):\n    {DOC}\n    {body}".encode()
    )
    project.env["TZ"] = "UTC0"
    project.run("verify")
    assert "the time zone" in (project.root / ".mathema/verified/m.f.yaml").read_text()
    project.env["TZ"] = "XXX-9"
    assert "the time zone changed" in project.run("verify", status=1)


def test_a_lock_pins_the_constants_that_the_body_reads(project):
    source = """
        import cfg
        RATE, TABLE, UNREAD = 101, {"a": [102]}, 100
        def helper(): return UNREAD
        class Tax:
            BAND = 103
            def due(self, x, floor=cfg.FLOOR):
                from cfg import LATE
                return RATE + TABLE["a"][0] + self.BAND + cfg.it.k + floor + LATE + helper()
    """
    project.write("m.py", source)
    project.write(
        "cfg.py", "FLOOR, LATE = 104, 105\nclass A: pass\nit = A()\nit.k, it.j = 106, 100"
    )
    project.run("lock", "m.Tax.due")
    for file in ("m.py", "cfg.py"):
        project.edit(file, "100", "200")
    project.run("verify")
    for file, values in (("m.py", "123"), ("cfg.py", "456")):
        for digit in values:
            project.edit(file, f"10{digit}", f"20{digit}")
    names = "`RATE`, `TABLE`, `cfg.FLOOR`, `cfg.LATE`, `cfg.it.k`, `self.BAND`"
    assert f"the value of {names} changed" in project.run("verify", status=1)


def test_a_lock_from_before_constants_were_pinned_keeps_its_meaning(project):
    from mathema_records.locks import mirror, sealed
    from mathema_records.store import Store

    project.write("m.py", "K = 1\ndef f(x): return K * x")
    project.run("lock", "m.f")
    path, store = project.root / ".mathema/meta/locks.yaml", Store(project.root)
    entry = yaml.safe_load(path.read_text())["locks"]["m.f"]
    del entry["constants"]
    record, entry = store.read("m.f"), sealed("m.f", entry)
    record.lock = mirror(entry)
    store.write(record)
    path.write_text(json.dumps({"version": 1, "locks": {"m.f": entry}}))
    project.edit("m.py", "K = 1", "K = 2")
    assert "since then, dependency `m.K` changed" in project.run("verify")
    project.run("lock", "m.f")
    project.edit("m.py", "K = 2", "K = 3")
    project.run("verify", status=1)
