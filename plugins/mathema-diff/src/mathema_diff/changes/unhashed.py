"""Stand in for the values that no hash describes, such as a path or what a file holds."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import Any

from mathema.registry import registry

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def written_sources(reach: Any, module: ModuleType, data: Sequence[Path]) -> dict[str, str]:
    """A hash of the statements that set each global that is reached, and of each file named."""
    records = registry().api("records")
    statements = [
        (each.__name__, statement)
        for each in dict.fromkeys([module, *reach.modules])
        for statement in records.tree_of(getattr(each, "__file__", None) or "").body
        if not isinstance(statement, _DEFINITIONS)
    ]
    roots: list[ast.AST] = [each.node for each in reach.visited]
    texts: dict[str, str] = {}
    names: set[str] = set()
    for root in roots:
        fresh = set(_mentioned(root)) - names
        names |= fresh
        for home, statement in statements if fresh else ():
            for name in fresh.intersection(_assigned(statement)):
                texts[f"{home}.{name}"] = texts.get(f"{home}.{name}", "") + ast.dump(statement)
                roots.append(statement)
    found = {name: _hashed(text.encode()) for name, text in texts.items()}
    literals = [getattr(node, "value", None) for root in roots for node in ast.walk(root)]
    for path in data:
        if any(type(each) is str and path.name in each for each in literals):
            found[path.name] = _hashed(path.read_bytes() if path.is_file() else b"")
    return found


def _mentioned(root: ast.AST) -> Iterator[str]:
    for node in ast.walk(root):
        if isinstance(node, ast.Name | ast.Attribute):
            yield node.id if isinstance(node, ast.Name) else node.attr


def _assigned(statement: ast.stmt) -> Iterator[str]:
    names = (each for each in ast.walk(statement) if isinstance(each, ast.Name))
    return (each.id for each in names if isinstance(each.ctx, ast.Store))


def _hashed(content: bytes) -> str:
    return sha256(content).hexdigest()[:12]
