"""Where each coding agent looks for a project's skills and MCP servers."""

from __future__ import annotations

import json
import os
import shlex
import shutil
import sys
import sysconfig
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from mathema.scaffolds import NewFile, Setup

from .merging import with_json_entry, with_toml_entry


@dataclass(frozen=True)
class Agent:
    """A scaffold. An editor may start a server anywhere, so it is told the `workspace`."""

    skills: str
    config: str
    table: str = "mcpServers"
    workspace: str = ""
    signs: tuple[str, ...] = ()  # further files that a project has if the agent is used in it

    def is_in_use(self, setup: Setup) -> bool:
        """Whether the project, or the repository around it, has a file of this agent's."""
        names = (self.skills, self.config, *self.signs)
        return any(
            (top / name).exists() for top in (setup.root, setup.repository) for name in names
        )

    def __call__(self, setup: Setup) -> list[NewFile]:
        skill = NewFile(setup.root / self.skills / "mathema" / "SKILL.md", skill_text())
        return [skill, self._config(setup.root / self.config, self._entry(setup.root))]

    def _entry(self, root: Path) -> dict[str, Any]:
        script, args = _own_script(root), ["mcp", "serve"]
        if self.workspace:
            command = f"{self.workspace}/{script}" if script else "mathema"
            return {"type": "stdio", "command": command, "args": [*args, "--root", self.workspace]}
        if not script:
            return {"command": "mathema", "args": args}
        if sys.platform == "win32":
            return {"command": str(root / script), "args": [*args, "--root", str(root)]}
        # The server starts in the agent's folder, which may be below the project's. The shell's
        # text has no `$`, since agents put their own variables in its place.
        path = shlex.quote(f"./{script}")
        climb = f"until [ -x {path} ] || [ . -ef .. ]; do cd -P .. || exit; done"
        return {"command": "sh", "args": ["-c", f"{climb}; exec {path} mcp serve --root ."]}

    def _config(self, path: Path, entry: dict[str, Any]) -> NewFile:
        merge = with_toml_entry if path.suffix == ".toml" else with_json_entry
        try:
            text = path.read_bytes().decode() if os.path.lexists(path) else ""
            return NewFile(path, merge(text, self.table, "mathema", entry), extends=True)
        except (OSError, ValueError, RecursionError) as error:
            wanted = f"add `mathema` to `{self.table}` by hand: {json.dumps(entry)}"
            advice = f"it could not be extended ({error}), so {wanted}"
            return NewFile(path, merge("", self.table, "mathema", entry), advice)


claude = Agent(".claude/skills", ".mcp.json", signs=(".claude", "CLAUDE.md"))
codex = Agent(".agents/skills", ".codex/config.toml", "mcp_servers", signs=(".codex", "AGENTS.md"))
copilot = Agent(
    ".github/skills",
    ".vscode/mcp.json",
    "servers",
    "${workspaceFolder}",
    signs=(".github/copilot-instructions.md", ".github/instructions"),
)
cursor = Agent(
    ".cursor/skills",
    ".cursor/mcp.json",
    workspace="${workspaceFolder}",
    signs=(".cursor", ".cursorrules"),
)
gemini = Agent(".gemini/skills", ".gemini/settings.json", signs=(".gemini", "GEMINI.md"))


def skill_text() -> str:
    """The skill, as it is packed."""
    return files(__package__).joinpath("SKILL.md").read_text("utf-8")


def _own_script(root: Path) -> str:
    """The path of `mathema` from the project's top, if it is installed inside the project."""
    script = shutil.which("mathema", path=sysconfig.get_path("scripts"))
    if script and (path := Path(script).resolve()).is_relative_to(root):
        return path.relative_to(root).as_posix()
    return ""
