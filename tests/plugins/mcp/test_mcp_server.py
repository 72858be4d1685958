import json
import sys

import anyio
import pytest
from mathema import Finding, Probe, Record, Report, Result
from mathema_mcp.answers import PAGE, Pages, encode, report_answer, tidy
from mathema_mcp.decisions import decisions
from mathema_mcp.server import server
from mcp import Client, StdioServerParameters

CLAIM = "for price in [0, 100], rate in [0, 1], f(price, rate) <= price"
SHOP = '''
def discount(price: float, rate: float) -> float:
    """The price after a discount."""
    return price * (1 + rate)
'''


async def ask(client, tool, failing=False, **arguments):
    result = await client.call_tool(tool, arguments)
    assert bool(result.is_error) == failing, result
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


@pytest.fixture
def call(project, monkeypatch):
    """One call through the SDK's client, to a server in this process."""
    monkeypatch.chdir(project.root)
    served = server(project.root)

    async def once(tool, arguments):
        async with Client(served) as client:
            return await (ask(client, tool, **arguments) if tool else client.list_tools())

    return lambda tool="", **arguments: anyio.run(once, tool, arguments)


@pytest.mark.slow
def test_the_whole_loop_over_stdio(project):
    project.write("shop.py", "print('noise')\n" + SHOP)
    project.commit()
    args = ["-m", "mathema", "mcp", "serve", "--root", str(project.root)]
    start = StdioServerParameters(
        command=sys.executable, args=args, env=project.env, cwd=project.root.parent
    )

    async def loop():
        async with Client(start) as client:
            broken = await ask(client, "check", target="shop.py:discount", claims=[CLAIM])
            witness = broken["items"][0]["mathematics"]["witness"]
            price, rate = float(witness["price"]), float(witness["rate"])
            assert not broken["ok"] and price * (1 + rate) > price

            project.edit("shop.py", "1 + rate", "1 - rate")
            project.edit("shop.py", '."""', f'.\n\n    Claims:\n        less: {CLAIM}\n    """')
            fixed = await ask(client, "check", target="discount")
            assert fixed["ok"] and fixed["items"][0]["mathematics"]["verdict"] == "proven"
            assert fixed["items"][0]["at"] == "shop.py:7"

            locked = await ask(client, "lock_target", target="shop.discount")
            assert (locked["key"], locked["by"]) == ("shop.discount", "an agent")
            assert (await ask(client, "verify"))["ok"]
            changes = (await ask(client, "review"))["items"]
            assert {each["kind"] for each in changes} >= {"added", "locked"}

            project.edit("shop.py", "1 - rate", "1 - rate / 2")
            tripped = await ask(client, "verify")
            assert not tripped["ok"] and tripped["items"][0]["finding"] == "lock"
            again = await ask(client, "lock_target", failing=True, target="shop.discount")
            assert "its code changed" in again["error"]
            (pending,) = (await ask(client, "pending_decisions"))["items"]
            assert pending["person"] == "mathema unlock shop.discount"

    anyio.run(loop)


def test_no_tool_takes_a_decision(call):
    tools = {each.name: each.input_schema["properties"] for each in call().tools}
    assert set(tools) == {
        *("grammar", "parse_claim", "check", "verify", "describe", "suggest_claims", "audit"),
        *("review", "diff", "lock_target", "pending_decisions", "next_page", "trace"),
    }
    assert not {"root", "allow_effects", "by"} & {name for each in tools.values() for name in each}


@pytest.mark.slow
def test_nothing_allows_side_effects(project, call):
    project.write("pyproject.toml", "[tool.mathema]\nallow-effects = true\nallow_effects = true\n")
    project.write(
        "logs.py",
        '''
        def note(x: float) -> float:
            """Claims: same: for x in [0, 1], f(x) == x"""
            open("written", "w").close()
            return x
        ''',
    )
    (checked,) = call("check", target="logs.py", allow_effects=True)["items"]
    assert checked["mathematics"]["reason"] == "side-effect"
    call("suggest_claims", target="note")
    call("describe", target="note", domain="x in [0, 1]")
    assert "tried to" in call("trace", failing=True, target="note", arguments=["0.5"])["error"]
    (pending,) = call("pending_decisions")["items"]
    assert pending["person"] == "mathema verify logs.note --all --allow-effects"
    assert not (project.root / "written").exists()


@pytest.fixture
def outside(project, tmp_path_factory):
    """A folder beside the project, whose modules leave a mark if they are imported."""
    folder = tmp_path_factory.mktemp("outside")
    for name in ("other.py", "__init__.py"):
        (folder / name).write_text(f"open({str(folder / 'mark')!r}, 'w').close()\ndef g(x): ...\n")
    project.write("folder/own.py", "")
    try:
        (project.root / "link.py").symlink_to(folder / "other.py")
        (project.root / "linked").symlink_to(folder, target_is_directory=True)
        (project.root / "folder/inner.py").symlink_to(folder / "other.py")
    except OSError:
        pytest.skip("needs symbolic links")
    yield folder
    assert not (folder / "mark").exists()


@pytest.mark.slow
def test_targets_stay_inside_the_project(project, call, outside):
    project.write("wrap.py", "import math\nfrom statistics import mean\n")
    far = [f"../{outside.name}/other.py", f"{outside}/other.py:g", str(outside), "..", "../no.py"]
    far += ["link.py", "link.py:g", "link", "link:g", "linked", "linked.other.g", "g", "folder"]
    for target in [*far, "wrap.mean", "wrap.math.sqrt", "a\0b"]:
        assert "outside the project" in call("check", failing=True, target=target)["error"], target
    for target in ("statistics.mean", "colorsys", "math:sqrt"):
        assert "has no module" in call("check", failing=True, target=target)["error"]


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize("target", ["link.py:g", "linked.other", "--help", "--root=.."])
def test_every_tool_is_confined(call, outside, target):
    for tool in ("describe", "trace", "suggest_claims", "lock_target"):
        assert call(tool, failing=True, target=target)["error"]
    for tool in ("audit", "verify"):
        assert call(tool, failing=True, targets=[target])["error"]


def test_a_revision_is_never_an_option(project, call):
    project.commit()
    assert "is not a commit" in call("review", failing=True, ref="--output=written")["error"]


@pytest.mark.slow
def test_the_tools_that_read_code(project, call):
    project.write("shop.py", SHOP + "\ndef square(x: float) -> float:\n    return x * x\n")
    project.write("click.py", "raise SystemExit('not the library')")
    (described,) = call("describe", target="shop.square")["items"]
    assert described["key"] == "shop.square" and "x" in described["formulas"][0]["lines"][0]
    audited = call("audit", targets=["shop.py"])
    rows = [dict(zip(audited["cols"], row, strict=True)) for row in audited["items"]]
    assert [row["key"] for row in rows] == ["shop.discount", "shop.square"]
    (project.root / "click.py").unlink()
    traced = call("trace", target="square", arguments=["-3.0"])
    assert (traced["formula"], traced["value"]) == ("x**2", "9.0")
    offers = call("suggest_claims", target="square")["items"]
    assert any("f(-x)" in each["statement"] for each in offers)


def test_a_mistake_in_one_claim_is_never_a_pass(project, call):
    project.write(
        "m.py",
        'def f(x):\n    """Claims:\n        f(x) == x\n        f(x) <= 2x\n"""\n    return x',
    )
    checked = call("check", target="m.py")
    assert not checked["ok"] and checked["items"][0]["error"].startswith("m.py:4: write `2*x`")


def test_the_grammar_and_its_parser(call, pytestconfig):
    page = (pytestconfig.rootpath / "docs/grammar.md").read_text("utf-8")
    (section,) = call("grammar", section="ASSUMING")["items"]
    assert "assuming dim(v) >= 2" in section["text"] and section["text"] in page
    assert "Relations" in call("grammar", failing=True, section="nothing")["error"]
    parsed = call("parse_claim", claim="∀ x ∈ ℝ, f(x) ≥ 0")
    assert parsed == {"ok": True, "canonical": "for x in R, f(x) >= 0", "variables": ["x"]}
    assert call("parse_claim", claim="f(x) <= 2x")["position"] == 9


def test_the_client_turns_pages(call, monkeypatch):
    monkeypatch.setattr("mathema_mcp.answers.PAGE", 10**6)
    whole = call("grammar")["items"]
    monkeypatch.setattr("mathema_mcp.answers.PAGE", 3000)
    pages = [call("grammar")]
    while "cursor" in pages[-1]:
        pages.append(call("next_page", cursor=pages[-1]["cursor"]))
    assert len(pages) > 2 and [item for each in pages for item in each["items"]] == whole
    assert pages[0]["remaining"] == len(whole) - len(pages[0]["items"])
    assert "too old" in call("next_page", failing=True, cursor="page-0")["error"]


def report_of(*results, findings=()):
    return Report([Record("m.f", results)], findings=list(findings))


def test_failures_come_first_and_a_page_is_short(tmp_path):
    passing = [Result(f"c{i}", "f(x) == x", (Probe("c", "proven"),)) for i in range(500)]
    witness = {"s": "\ud800", "n": 2**70, "x": float("inf")}
    broken = Result("b", "", (Probe("b", "falsified", counterexample="\ud800", witness=witness),))
    page = Pages().first(tidy(report_answer(report_of(*passing, broken)), tmp_path))
    assert page["counts"] == {"proven": 500, "falsified": 1} and not page["ok"]
    assert len(encode(page).encode()) < PAGE + 200
    shown = page["items"][0]["mathematics"]["witness"]
    assert shown == {"s": r"'\ud800'", "n": str(2**70), "x": "inf"}


@pytest.mark.parametrize(
    "verdict, standing, command",
    [
        ("falsified", {}, "mathema accept m.f c --as discovery"),
        ("falsified", {"accepted": "lapsed"}, "mathema accept m.f c --as discovery"),
        ("falsified", {"accepted": "discovery"}, None),
        ("falsified", {"status": "invalidated"}, "mathema accept m.f c --as historical"),
        ("unknown", {}, "mathema accept m.f c --as risk"),
        ("unknown", {"accepted": "risk"}, "mathema verify --lenient"),
        ("holds", {}, None),
    ],
)
def test_each_decision_has_its_remedy(verdict, standing, command):
    report = report_of(Result("c", "", (Probe("c", verdict),), **standing))
    assert [each["person"] for each in decisions(report)] == [command] * bool(command)


def test_what_an_agent_can_mend_is_no_decision():
    gone = Finding("deleted", "m.g", "it is gone. To retire it: mathema accept m.g --as historical")
    renamed = Finding("renamed", "m.h", "it is now `m.i`; rename it in the claims file")
    (found,) = decisions(report_of(findings=[gone, renamed]))
    assert found["person"] == "mathema accept m.g --as historical"


@pytest.mark.skipif(sys.platform == "win32", reason="it asks after a process by a signal")
def test_a_cancelled_call_stops_its_workers(project):
    source = 'import time\ndef f(x):\n    "Claims: f(1) == 1"\n    return x\n'
    project.write("slow.py", source + "time.sleep(3000)\n")
    project.write("pyproject.toml", "[tool.mathema]\ntimeout = 3000")
    psutil = pytest.importorskip("psutil")
    before = {*psutil.Process().children(recursive=True)}

    def started():
        return {*psutil.Process().children(recursive=True)} - before

    async def cancel():
        async with Client(server(project.root)) as client:
            async with anyio.create_task_group() as group:
                group.start_soon(client.call_tool, "verify", {})
                while len(running := started()) < 2:  # the call and a worker
                    await anyio.sleep(0.1)
                group.cancel_scope.cancel()
            with anyio.fail_after(120):
                while any(each.is_running() for each in running):
                    await anyio.sleep(0.1)
            return await ask(client, "parse_claim", claim="f(1) == 1")

    assert anyio.run(cancel)["ok"]
    assert not list(project.root.glob(".mathema/verified/*"))
