"""The tools, on the official SDK."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import mathema
from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, TextContent, ToolAnnotations

from .answers import Answer, Pages, encode, tidy
from .calls import call
from .tools import Tools

_INSTRUCTIONS = """\
mathema proves claims about Python functions, or runs them on an input that breaks a claim.
Read `grammar`, then `check` claims, fix the code for each witness, and `verify` before finishing.
`holds` is evidence, never proof. Never weaken a claim to make it pass, and never edit .mathema/.
Accepting and unlocking are for a person: tell them what `pending_decisions` lists."""
_WRITING = ("verify", "pending_decisions", "lock_target")
_QUICK = ("grammar", "parse_claim")  # they start no worker, so there is nothing to cancel


def server(root: Path) -> MCPServer[Any]:
    """A server for the project in `root`, which must be the current folder."""
    served: MCPServer[Any] = MCPServer(
        "mathema", instructions=_INSTRUCTIONS, version=mathema.__version__, log_level="WARNING"
    )
    tools, pages = Tools(root), Pages()

    def next_page(cursor: str) -> Answer:
        """More `items` of an answer that had a `cursor`, as they were when it was made."""
        return pages.rest(cursor)

    for tool in [*(getattr(tools, name) for name in vars(Tools) if name[0] != "_"), next_page]:
        name = tool.__name__
        hints = ToolAnnotations(
            read_only_hint=name not in _WRITING, destructive_hint=False, open_world_hint=False
        )
        answering = _answering(tool, root, pages)
        served.add_tool(answering, name, description=inspect.getdoc(tool), annotations=hints)
    return served


def _answering(tool: Callable[..., Answer], root: Path, pages: Pages) -> Callable[..., Any]:
    async def answer(**arguments: Any) -> CallToolResult:
        try:
            if "cursor" in arguments:
                found = tool(**arguments)  # a later page was tidied with the first
            elif tool.__name__ in _QUICK:
                found = tidy(tool(**arguments), root)
            else:
                found = await call(root, tool.__name__, arguments)
            data, failed = pages.first(found), False
        except mathema.MathemaError as error:
            data, failed = tidy({"error": str(error)}, root), True
        text = TextContent(type="text", text=encode(data))
        return CallToolResult(content=[text], structured_content=data, is_error=failed)

    signature = inspect.signature(tool, eval_str=True).replace(return_annotation=CallToolResult)
    answer.__signature__, answer.__name__ = signature, tool.__name__  # type: ignore[attr-defined]
    return answer
