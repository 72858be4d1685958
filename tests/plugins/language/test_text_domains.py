"""Records, JSON and other languages; and witnesses that survive storing and printing."""

import enum
import json
import os
import subprocess
import sys
from dataclasses import dataclass, field
from random import Random
from typing import Annotated, Literal, TypedDict
from xml.etree import ElementTree

import mathema
import pytest
from hypothesis import strategies
from mathema.claims import Region
from mathema.errors import ClaimError
from mathema.registry import Plugin, registry
from mathema.verdict.check import Check
from mathema_language import budgets, domains
from mathema_language.languages import provide
from mathema_records.entries import witness_text, witnesses
from pydantic import BaseModel, Field


class Size(enum.Enum):
    SMALL = 1
    LARGE = 2


@dataclass
class Line:
    name: str
    count: Annotated[int, Field(ge=1, le=9)]


@dataclass
class Order:
    size: Size
    lines: list[Line]
    spot: tuple[float, bool] | None = None
    tags: list[str] = field(default_factory=list)

    def __post_init__(self):
        if not self.lines:
            raise ValueError("an order has a line")


class Row(TypedDict):
    kind: Literal["in", "out"]
    note: str


class User(BaseModel):
    name: str = Field(min_length=1)
    age: int = Field(ge=0, le=130)


@dataclass
class Tree:
    children: "list[Tree]"


PORT = {"type": "object", "required": ["port"], "additionalProperties": False}
PORT["properties"] = {"port": {"type": "integer", "minimum": 1, "maximum": 65535}}
BROKEN = {"type": "no such type"}


def emptied(order):
    total = sum(line.count for line in order.lines)
    order.lines.clear()
    return total * order.size.value


def port_of(config):
    return 0 if config["port"] == 8080 else config["port"]


def first_word(row):
    return row["note"].split()[0] if row["kind"] == "out" else ""


def older(user):
    return user.model_copy(update={"age": user.age + 1})


def canonical(text):
    return json.dumps(json.loads(text), sort_keys=True)


@pytest.fixture(autouse=True)
def _fewer_draws(monkeypatch):
    monkeypatch.setattr(Check, "draws", (150, 10, 150))
    monkeypatch.setattr(budgets, "BATCHES", 1)
    monkeypatch.setattr(budgets, "BATCH", 15)


def first_line(function, claim):
    return mathema.check(function, claims=[claim], isolate=False).probes[0]


@pytest.mark.parametrize(
    ("function", "claim"),
    [
        (emptied, "for order in L[Order], f(order) >= old(len(order.lines)) >= 1"),
        (canonical, "for text in L[json], f(f(text)) == f(text) and f(text) in L[json]"),
        (lambda xs: ",".join(xs), "for xs in L[ascii]^n, len(f(xs)) >= n - 1"),
    ],
)
def test_a_true_claim_about_records_holds(function, claim):
    line = first_line(function, claim)
    assert (line.verdict, line.n >= 30) == ("holds", True), line.note


@pytest.mark.parametrize(
    ("function", "claim", "witness"),
    [
        (emptied, "for order in L[Order], f(order) != 2*old(len(order.lines))", None),
        (port_of, "for config in L[PORT], f(config) >= 1", {"port": 8080}),
        (first_word, "for row in L[Row], len(f(row)) >= 0", {"kind": "out", "note": ""}),
        (older, "for user in L[User], f(user) in L[User]", {"name": "a", "age": 130}),
        (canonical, "for text in L[json], len(f(text)) <= len(text)", None),
        (lambda v: len(json.dumps(v)), "for v in L[json-value], f(v) >= 2", 0),
        (lambda s: int(s), 'for s in L["[0-9]{3}"] \\ {"000"}, f(s) < 500', "500"),
        (lambda xs: ",".join(xs).split(","), "for xs in L[unicode]^n, f(xs) == xs", [","]),
    ],
)
def test_a_witness_is_plain_data_that_can_be_stored(function, claim, witness):
    line = first_line(function, claim)
    assert line.verdict == "falsified"
    assert witnesses([witness_text(line.witness)]) == [line.witness]
    assert witness is None or list(line.witness.values()) == [witness]


@pytest.mark.parametrize(
    ("language", "message"),
    [
        ("asci", "did you mean `ascii`"),
        ('"a("', "not valid"),
        ("Tree", "contains itself"),
        ("BROKEN", "no records can be drawn"),
        ("Random", "not a dataclass"),
    ],
)
def test_a_bad_language_is_a_mistake_in_the_claim(language, message):
    with pytest.raises(ClaimError, match=message):
        first_line(canonical, f"for text in L[{language}], f(text) == text")


def test_draws_repeat_and_leave_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def draws():
        domain, random = provide(Region("row", "language", language=Row)), Random(1)
        return [domain.draw(random, {}) for _ in range(80)]

    assert draws() == draws()
    assert not list(tmp_path.iterdir())


def test_what_hypothesis_drew_is_shrunk_by_hypothesis():
    numerals = strategies.integers(0, 10**6).map(str)
    domain = domains.Drawn(Region("s", "language"), numerals, lambda s: isinstance(s, str))
    witness = max((domain.draw(Random(0), {}) for _ in range(10)), key=int)
    assert domain.shrink(witness, lambda s: int(s) >= 77) == "77"


def evens(region):
    if region.language != "even":
        return None
    numerals = strategies.integers(0, 10**6).map(lambda n: str(2 * n))
    return domains.Drawn(
        region, numerals, lambda s: isinstance(s, str) and s.isdecimal() and int(s) % 2 == 0
    )


@pytest.fixture
def plugins():
    registry.cache_clear()
    yield registry()
    registry.cache_clear()


def test_another_plugin_can_add_a_language(plugins):
    class Evens:
        @mathema.hookimpl
        def mathema_domains(self):
            return [mathema.Provider("even", f"{__name__}:evens", triggers=("language",))]

    plugins.add(Plugin("evens"), Evens)
    plugins._loaded[plugins.plugins["evens"].provides["domains"][0]] = evens
    assert first_line(lambda s: int(s), "for s in L[even], f(s) < 1000").witness == {"s": "1000"}


@pytest.mark.parametrize(
    "claim", ["for s in L[ascii], f(s) == s", "for s in {1}, f(s) in L[ascii]"]
)
def test_without_the_plugin_the_claim_names_the_extra(plugins, claim):
    del plugins.plugins["language"]
    line = first_line(lambda s: s, claim)
    assert (line.verdict, line.reason) == ("unknown", "needs-extra")
    assert "`language` extra" in line.note


MODULE = '''
def size(s: str) -> int:
    """Claims:
        encodes: for s in L[unicode], f(s) >= len(s)
    """
    if "\\ud800" in s:
        raise ValueError("cannot send \\0" + s)
    return len(s) + {}
'''


@pytest.mark.slow
def test_a_lone_surrogate_is_stored_replayed_and_reported(tmp_path):
    def verify(style):
        command = [sys.executable, "-m", "mathema", "verify", "--format", style]
        environment = os.environ | {"PYTHONIOENCODING": "utf-8:strict"}
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
        assert done.returncode == 1, done.stderr
        return done.stdout.decode()

    (tmp_path / "pyproject.toml").write_text("[tool.mathema]\n")
    (tmp_path / "wire.py").write_text(MODULE.format(0))
    assert r"size(s='\ud800') raised ValueError" in verify("text")
    (stored,) = (tmp_path / ".mathema").rglob("wire*.yaml")
    assert r"\ud800" in stored.read_text()
    assert '{"s": "\\ud800"}' in json.dumps(json.loads(verify("json")))
    (tmp_path / "wire.py").write_text(MODULE.format(1))
    failure = ElementTree.fromstring(verify("junit")).find(".//failure")
    assert r"size(s='\ud800')" in failure.get("message") + failure.text
    assert not (tmp_path / ".hypothesis").exists()


@pytest.mark.slow
def test_a_drawn_language_leaves_nothing_in_the_project(project):
    project.write("texts.py", "def same(s: str) -> str:\n    return s")
    project.env["XDG_CACHE_HOME"] = f"{project.root}-cache"
    project.run("check", "texts.py", "--claim", 'for s in L["[a-c]+"], f(s) == s')
    assert sorted(each.name for each in project.root.iterdir()) == ["pyproject.toml", "texts.py"]
