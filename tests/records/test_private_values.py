"""A value from the environment or from a file is shown by its name, and is never stored."""

import base64
import json
import shutil

import pytest

TOKEN, PIN, RATE, WORD = "sk_live_Zq8wXv31Kp", "7391468", "0.318271", "correcthorse"
HEAD = """import base64, functools, json, os
from dataclasses import dataclass
import cfg
TOKEN = os.environ["API_TOKEN"]
TAIL = TOKEN[8:].upper()
PIN = int(os.getenv("PIN"))
NEXT = PIN + 1
RATE = float(os.environ.get("RATE", "1"))
DEBUG = int(os.environ["DEBUG"])
with open("keys.json") as file:
    KEYS = json.load(file)
@dataclass
class Settings:
    word: str
    size: int = 417
SETTINGS = Settings(cfg.read("WORD"))
LATER = None
def load():
    global LATER
    LATER = os.environ["API_TOKEN"][::-1]
load()
"""
TEXT, WHOLE = "for x in L[ascii], ", "for x in [0, 99999999] subset Z, "
FUNCTIONS = {
    "sketch": (f"{TEXT}assuming len(x) <= 3, f(x) == False", "x == TOKEN"),
    "solved": (f"{TEXT}f(x) == False", "x == TOKEN"),
    "sliced": (f"{TEXT}f(x) == False", "x == TAIL"),
    "number": (f"{WHOLE}f(x) == False", "x == PIN"),
    "beside": (f"{WHOLE}f(x) == False", "x == NEXT + 1"),
    "scaled": ("for x in [1, 2], f(x) > 1", "x * RATE"),
    "in_call": ("for x in [1, 2], f(x) > 0", "x * float(os.environ['RATE'])"),
    "filed": (f"{TEXT}f(x) == False", "x == KEYS['api']"),
    "held": (f"{TEXT}f(x) == False", "x == SETTINGS.word"),
    "stored": ("for x in {1}, f(x) == 1", "LATER"),
    "encoded": ("for x in {1}, f(x) == 1", "base64.b64encode(os.environ['API_TOKEN'].encode())"),
    "raised": ("for x in {1}, f(x) == 1", "int(cfg.read('WORD'))"),
    "default": ("for x in {1}, f(x) == 1", "cfg.with_default()"),
    "public": ("for x in {12345}, f(x) == 1", "x * 3 * DEBUG"),
}
TRACES = [
    *(TOKEN[8:], TOKEN[::-1][:8], base64.b64encode(TOKEN.encode()).decode()[:16], WORD),
    *(PIN[:5], RATE[2:], "hunter2-in-a-file"),
]


def assert_clean(text):
    assert [each for each in TRACES if each.lower() in text.lower()] == []


def everything_stored(project):
    files = (each for each in (project.root / ".mathema").rglob("*") if each.is_file())
    return "".join(each.read_text("utf-8") for each in files)


@pytest.fixture
def secretive(project):
    source = HEAD
    for name, (claim, value) in FUNCTIONS.items():
        source += f'def {name}(x):\n    """Claims:\n    c: {claim}\n    """\n    return {value}\n'
    project.write("m.py", source.encode())
    reader = "import os\ndef read(name): return os.environ[name].strip()\n"
    project.write("cfg.py", reader + "def with_default(k=os.environ['PIN']): return k")
    project.write("keys.json", json.dumps({"api": "hunter2-in-a-file"}))
    project.env |= {"API_TOKEN": TOKEN, "PIN": PIN, "RATE": RATE, "WORD": WORD, "DEBUG": "1"}
    return project


@pytest.mark.slow
def test_nothing_that_is_said_or_stored_holds_one(secretive):
    functions = {each["key"]: each for each in secretive.json("verify", status=1)["functions"]}
    assert_clean(secretive.stdout + everything_stored(secretive))
    probes = {key: each["claims"][0]["probes"][0] for key, each in functions.items()}
    assert "failed" not in probes["m.in_call"]["note"]
    assert "<LATER>" in probes["m.stored"]["counterexample"]
    assert "returned 37035" in probes["m.public"]["counterexample"]
    assert probes["m.public"]["witness"] == {"x": 12345}
    for format_ in ("text", "latex"):
        formula = secretive.run("describe", "m.scaled", "--format", format_)
        assert "RATE" in formula
        assert_clean(formula)
    pytest.importorskip("mathema_html")
    assert_clean(secretive.run("verify", "--format", "html", status=1))


SURVEYED = """import os
TOKEN, RATE = os.environ["API_TOKEN"], float(os.environ["RATE"])
def looked_up(x): return getattr(x, TOKEN)
def parsed(x): return x + float(TOKEN)
def stepped(x): return x * (1 - RATE) if x > RATE else x * 7
def in_call(x): return x * float(os.environ["RATE"])
"""


def test_an_audit_repeats_none(secretive):
    secretive.write("s.py", SURVEYED)
    assert_clean(secretive.run("audit", "s.py", "m.py", "--format", "json"))


@pytest.mark.slow
def test_a_trace_repeats_none(secretive):
    pytest.importorskip("mathema_numpy")
    secretive.write("s.py", SURVEYED)
    found = secretive.json("trace", "s.stepped", "1.5", "--explore")
    assert found["assumptions"] == ["x > <RATE>"]
    assert found["cases"][0]["call"] == "stepped(1.5)"
    assert "681729" not in secretive.stdout  # 1 - RATE
    assert_clean(secretive.stdout)
    assert_clean(secretive.run("trace", "s.in_call", "1.0"))
    assert_clean(secretive.run("trace", "s.parsed", "1.0", status=2))


def test_a_record_holds_no_hash_of_one_yet_is_not_fresh_when_it_changes(project):
    body = 'def f(x):\n    """Claims:\n    c: for x in {1}, f(x) > 0\n    """\n    return x * K'
    project.write("m.py", f"import os\nK = int(os.environ['PIN'])\n{body}".encode())
    record, found = project.root / ".mathema/verified/m.f.yaml", []
    for pin in ("4817", "9352"):
        shutil.rmtree(project.root / ".mathema", ignore_errors=True)
        project.env["PIN"] = pin
        project.run("verify")
        project.run("lock", "m.f", "--deep")
        found.append(record.read_text().partition("\nlock:")[0])
    assert found[0] == found[1]
    project.run("verify")
    assert "1 fresh" in project.run("verify")
    shutil.rmtree(project.root / ".mathema/cache")
    project.env["PIN"] = "-4817"
    assert "invalidated" in project.run("verify", status=1)


def test_a_failed_import_does_not_repeat_one(secretive):
    secretive.env["PIN"] = TOKEN
    output = secretive.run("verify", status=2)
    assert "m.py:6: ValueError" in output
    assert_clean(output)


def test_a_witness_that_was_stored_before_it_was_private_is_dropped(project):
    body = f'def f(x):\n    """Claims:\n    c: {TEXT}f(x) == False\n    """\n    return x == T'
    project.write("m.py", f"import os\nT = {TOKEN!r}\n{body}".encode())
    project.run("verify", status=1)
    assert TOKEN in everything_stored(project)
    project.edit("m.py", repr(TOKEN), "os.environ['VALUE']")
    project.env["VALUE"] = TOKEN
    assert "f(x=<T>)" in project.run("verify", status=1)
    assert_clean(everything_stored(project))
