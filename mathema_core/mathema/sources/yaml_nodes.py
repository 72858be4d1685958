"""Read YAML that people wrote, as nodes that keep their lines. No tag can run code."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import yaml

from ..errors import TargetError

MAX_BYTES = 2_000_000
MAX_DEPTH = 20
MAX_NODES = 200_000  # with every alias written out
_Loader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def fault(path: Path, node: Any, cause: str) -> TargetError:
    """An error at a node's line."""
    return TargetError(f"{path}:{node.start_mark.line + 1}: {cause}")


def read_documents(path: Path, content: bytes | None = None) -> list[yaml.Node]:
    """Each document of a file, within the limits."""
    try:
        if (path.stat().st_size if content is None else len(content)) > MAX_BYTES:
            raise TargetError(f"{path}: larger than the limit of {MAX_BYTES:,} bytes")
        content = path.read_bytes() if content is None else content
        _check_size(path, content)
        return list(yaml.compose_all(content, _Loader))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise TargetError(
            f"{path}:{line}: not valid YAML: {error.problem}{_advice(content or b'', line)}"
        ) from None
    except yaml.YAMLError as error:
        raise TargetError(
            f"{path}: not UTF-8 or UTF-16 text: {str(error).splitlines()[0]}"
        ) from None
    except OSError as error:
        raise TargetError(f"{path}: {error.strerror}") from None


def load(path: Path, content: bytes) -> Any:
    """The plain data of a file with one document."""
    documents = read_documents(path, content)
    try:
        build: Any = yaml.constructor.SafeConstructor().construct_document
        return build(documents[0]) if len(documents) == 1 else None
    except (yaml.YAMLError, ValueError) as error:
        raise TargetError(f"{path}: not plain data: {error}") from None


def _advice(content: bytes, line: int) -> str:
    text = b"".join(content.splitlines()[line - 1 : line])
    if "\N{NO-BREAK SPACE}".encode() in b"".join(content.splitlines()[max(0, line - 2) : line]):
        return "; a no-break space here or on the line before must be a plain space"
    if text.lstrip().startswith(b"```"):
        return "; remove the Markdown fence"
    if b"\t" in text:
        return "; indent with spaces, not tabs"
    return "; put a claim with a backslash in single quotes" if b"\\" in text else ""


def _check_size(path: Path, content: bytes) -> None:
    total = 0
    sizes: dict[Any, int] = {}
    opened: list[tuple[Any, int]] = []
    for event in yaml.parse(content, _Loader):
        if isinstance(event, yaml.AliasEvent):
            if any(event.anchor == anchor for anchor, _ in opened):
                raise fault(path, event, "an alias contains itself")
            total += sizes.get(event.anchor, 1)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = total - before
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
        total += 1
        if total > MAX_NODES or len(opened) > MAX_DEPTH:
            limit = f"{MAX_NODES:,} values (aliases included) or {MAX_DEPTH} levels"
            raise fault(path, event, f"past the limit of {limit}")


def is_blank(node: yaml.Node) -> bool:
    """Whether nothing was written here."""
    return isinstance(node, yaml.ScalarNode) and node.tag.endswith(":null")


def text(path: Path, node: yaml.Node, what: str) -> str:
    """A scalar as it was written."""
    if not isinstance(node, yaml.ScalarNode):
        raise fault(path, node, f"{what} must be text; put it in quotes")
    return str(node.value).strip()


def mapping(
    path: Path, node: yaml.Node, what: str, lower: bool = False
) -> dict[str, tuple[yaml.Node, yaml.Node]]:
    """A mapping's key and value nodes, by key. A repeated key is an error."""
    if is_blank(node):
        return {}
    if not isinstance(node, yaml.MappingNode):
        raise fault(path, node, f"{what} must be a mapping of `key: value` lines")
    entries: dict[str, tuple[yaml.Node, yaml.Node]] = {}
    for key, value in node.value:
        name = text(path, key, "a key").lower() if lower else text(path, key, "a key")
        if name in entries:
            first = entries[name][0].start_mark.line + 1
            raise fault(path, key, f"the key `{name}` is repeated; it is first on line {first}")
        entries[name] = key, value
    return entries
