import json
import os
import re
import subprocess
import sys

import mathema
import pytest
import yaml
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from mathema.cli import main
from mathema_mcp.agents import skill_text
from mathema_mcp.merging import tomllib, with_json_entry, with_toml_entry

ENTRY = {"command": "mathema", "args": ["mcp", "serve"]}


def init(project, agent):
    done = CliRunner().invoke(main, ["init", "--agents", agent, "--root", str(project.root)])
    assert done.exit_code == 0, done.output
    return done.output


@pytest.mark.parametrize(
    "agent, skills, config, table",
    [
        ("claude", ".claude", ".mcp.json", "mcpServers"),
        ("Codex", ".agents", ".codex/config.toml", "mcp_servers"),
        ("gemini", ".gemini", ".gemini/settings.json", "mcpServers"),
        ("cursor", ".cursor", ".cursor/mcp.json", "mcpServers"),
        ("copilot", ".github", ".vscode/mcp.json", "servers"),
    ],
)
def test_each_agent_gets_a_skill_and_a_server(project, agent, skills, config, table):
    init(project, agent)
    assert (project.root / skills / "skills/mathema/SKILL.md").read_text("utf-8") == skill_text()
    load = tomllib.loads if config.endswith(".toml") else json.loads
    entry = load((project.root / config).read_text("utf-8"))[table]["mathema"]
    assert (entry["command"], entry["args"][:2]) == ("mathema", ["mcp", "serve"])
    assert all(line.startswith("kept ") for line in init(project, agent).splitlines())


def test_the_skill_is_well_formed():
    assert yaml.safe_load(skill_text().split("---")[1])["name"] == "mathema"
    claims = re.findall(r"for price[^`\n]*", skill_text())
    assert claims and all(mathema.claim(each).statement.domains for each in claims)


@pytest.mark.skipif(sys.platform == "win32", reason="it runs a shell script")
def test_an_environment_inside_the_project_is_named(project, monkeypatch):
    script = project.write(".venv/bin/mathema", '#!/bin/sh\necho "$(pwd -P)" "$@"')
    script.chmod(0o755)
    monkeypatch.setattr("shutil.which", lambda *args, **options: str(script))
    init(project, "claude"), init(project, "cursor")
    entry = json.loads((project.root / ".mcp.json").read_text())["mcpServers"]["mathema"]
    below = project.write("src/deep/x.txt", "").parent
    said = subprocess.check_output([entry["command"], *entry["args"]], cwd=below, text=True)
    assert said == f"{project.root.resolve()} mcp serve --root .\n"
    assert "${workspaceFolder}/.venv/bin" in (project.root / ".cursor/mcp.json").read_text()


def test_comments_and_permissions_are_kept(project):
    before = b'\xef\xbb\xbf// {ours}\r\n{\r\n\t"servers": { /* a */\r\n'
    before += b'\t\t"a": {"url": "x//y"},\r\n\t},\r\n}'
    path = project.write(".vscode/mcp.json", before)
    path.chmod(0o640)
    mode = path.stat().st_mode
    assert "added to .vscode/mcp.json" in init(project, "copilot")
    head, _, tail = before.partition(b" /* a */")
    after = path.read_bytes()
    assert after.startswith(head + b'\r\n\t\t"mathema": {') and after.endswith(b"}, /* a */" + tail)
    assert path.stat().st_mode == mode and os.listdir(path.parent) == ["mcp.json"]


@pytest.mark.parametrize(
    "agent, name, content",
    [
        ("claude", ".mcp.json", b'{"mcpServers": '),
        ("claude", ".mcp.json", b"[]"),
        ("claude", ".mcp.json", b'{"mcpServers": null}'),
        ("claude", ".mcp.json", b"\xff\xfe{\0}\0"),
        ("codex", ".codex/config.toml", b"mcp_servers = { a = { command = 'a' } }"),
    ],
)
def test_a_file_that_cannot_be_extended_is_left_alone(project, agent, name, content):
    path = project.write(name, content)
    assert "by hand: {" in init(project, agent)
    assert path.read_bytes() == content


keys = st.sampled_from(["servers", "mathema", "a", '"servers": {', "//", "/*", "\\", ",}"])
values = st.recursive(
    keys | st.integers(), lambda each: st.lists(each) | st.dictionaries(keys, each), max_leaves=6
)


@settings(max_examples=40)
@given(
    st.dictionaries(keys.filter(lambda key: key != "servers"), values),
    st.none() | st.dictionaries(keys, values),
    st.sampled_from([None, 1, "\t"]),
)
def test_json_gains_one_entry_and_loses_nothing(others, servers, indent):
    document = others if servers is None else {**others, "servers": servers}
    text = json.dumps(document, indent=indent)
    merged = with_json_entry(text, "servers", "mathema", ENTRY)
    assert json.loads(merged) == {**others, "servers": {"mathema": ENTRY, **(servers or {})}}
    rest = iter(merged)
    assert all(character in rest for character in text)


@pytest.mark.parametrize("text", ["", "# ours", "model = 'm'\r\n", "[servers.a]\ncommand = 'a'"])
def test_toml_gains_one_table(text):
    merged = with_toml_entry(text, "servers", "mathema", ENTRY)
    assert merged.startswith(text) and tomllib.loads(merged)["servers"]["mathema"] == ENTRY
    assert with_toml_entry(merged, "servers", "mathema", {"command": "other"}) == merged


@pytest.mark.parametrize(
    "signs, skills",
    [
        (["CLAUDE.md"], [".claude"]),
        (["AGENTS.md", ".cursor/rules/style.mdc"], [".agents", ".cursor"]),
        ([".github/copilot-instructions.md", "GEMINI.md"], [".gemini", ".github"]),
        ([".github/workflows/ci.yml", ".vscode/settings.json"], []),
    ],
)
def test_with_no_name_the_agents_in_use_are_set_up(project, signs, skills):
    for each in signs:
        project.write(each, "")
    done = CliRunner().invoke(main, ["init", "--agents", "--root", str(project.root)])
    assert done.exit_code == 0, done.output
    assert sorted(each.parent.name for each in project.root.glob("*/skills")) == skills
    assert ("found no sign of a coding agent" in done.output) == (not skills)
