"""Add or restate a claim in a claims file by editing text, so that comments and layout survive."""

from __future__ import annotations

import math
import os
import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml
from mathema.errors import TargetError
from mathema.sources.claim import Claim
from mathema.sources.files import is_about, read_entries, read_file
from mathema.sources.targets import Found
from mathema.sources.yaml_nodes import is_blank

Listed = list[tuple[str, Claim]]  # each claim of a file, with its key


def add_claim(path: Path, key: str, claim: Claim) -> None:
    """Put a claim last under `key`. The file is replaced whole or not at all."""

    def adds_only(before: Listed, after: Listed) -> bool:
        new = (key, replace(claim, funcs={}))
        return any(after == [*before[:i], new, *before[i:]] for i in range(len(before) + 1))

    if not _change(path, lambda text: _inserted(text, key, claim), adds_only):
        lines = "\n".join(_item(claim))
        raise TargetError(f"{path}: cannot add to this layout; put this under `{key}`:\n{lines}")


def restate_claim(path: Path, claim: Claim, statement: str) -> None:
    """Give a named claim of this file another statement."""

    def restates_only(before: Listed, after: Listed) -> bool:
        changed = [(old, new) for old, new in zip(before, after, strict=False) if old != new]
        wanted = [(claim, replace(claim, text=statement))]
        return len(before) == len(after) and [(a[1], b[1]) for a, b in changed] == wanted

    if not _change(path, lambda text: _restated(text, claim, statement), restates_only):
        raise TargetError(
            f"{path}:{claim.line}: cannot edit this layout; write `{statement}` there"
        )


def _change(
    path: Path, edit: Callable[[str], str], is_right: Callable[[Listed, Listed], bool]
) -> bool:
    """Read the draft back first: an alias or an odd layout can give an edit another meaning."""
    try:
        content = path.read_bytes() if path.exists() else None
        before = _listed(path, content or b"")
        edited = edit((content or b"").decode("utf-8")).encode("utf-8")
        try:
            if not is_right(before, _listed(path, edited)):
                return False
        except TargetError:
            return False
        replace_whole(path, edited, content)
        return True
    except UnicodeError:
        raise TargetError(f"{path}: only a UTF-8 file can be added to") from None
    except OSError as error:
        raise TargetError(f"cannot write {path}: {error.strerror}") from None


def _listed(path: Path, content: bytes) -> Listed:
    return [(entry.key, each) for entry in read_file(path, content) for each in entry.claims]


def replace_whole(path: Path, content: bytes, was: bytes | None) -> None:
    """Replace a person's file, keeping its mode, unless it no longer holds what it `was`."""
    path = path.resolve()  # a link stays a link
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        draft = Path(folder, "draft")
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if (path.read_bytes() if path.exists() else None) != was:
            raise TargetError(f"{path} changed during the run; run again")
        if was is not None:
            shutil.copymode(path, draft)
        draft.replace(path)


def _restated(text: str, claim: Claim, statement: str) -> str:
    pending = list(yaml.compose_all(text, yaml.SafeLoader))
    while pending:
        node = pending.pop()
        if isinstance(node, yaml.SequenceNode):
            pending += node.value
        elif isinstance(node, yaml.MappingNode):
            fields = {str(name.value).lower(): value for name, value in node.value}
            pending += fields.values()
            old = fields.get("statement")
            name = getattr(fields.get("name"), "value", "")
            if old and (name, str(old.value).strip()) == (claim.name, claim.text.strip()):
                start = old.start_mark.index
                end = start + len(text[start : old.end_mark.index].rstrip())
                return text[:start] + _dump([statement], flow=True)[1:-1] + text[end:]
    return text


def _fields(claim: Claim) -> dict[str, Any]:
    route = claim.route if claim.route != "both" else None
    fields = {
        "name": claim.name,
        "statement": claim.text,
        "route": route,
        "tolerance": claim.tolerance,
    }
    return {name: value for name, value in fields.items() if value not in (None, "")}


def _dump(value: Any, flow: bool = False) -> str:
    options: Any = {"sort_keys": False, "allow_unicode": True, "width": math.inf}
    return str(yaml.safe_dump(value, default_flow_style=flow, **options)).rstrip("\n")


def _item(claim: Claim, indent: int = 0) -> list[str]:
    return [" " * indent + line for line in _dump([_fields(claim)]).split("\n")]


def _child(node: yaml.Node, name: str) -> tuple[Any, Any] | None:
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    return next((p for p in pairs if str(p[0].value).replace(":", ".").strip() == name), None)


def _inserted(text: str, key: str, claim: Claim) -> str:
    documents = list(yaml.compose_all(text, yaml.SafeLoader))  # its marks count characters
    entry = next(filter(None, (_child(each, key) for each in documents)), None)
    if entry is None:
        indent = documents[-1].start_mark.column if documents and documents[-1].value else 0
        pad, heading = " " * indent, _dump({key: None}).removesuffix(" null")
        lines = [pad + heading, f"{pad}  claims:", *_item(claim, indent + 4)]
        return _after(text, len(text), [""] * bool(text.strip()) + lines)
    heading, body = entry
    if is_blank(body):
        indent = heading.start_mark.column + 2
        return _after(text, _end(heading), [" " * indent + "claims:", *_item(claim, indent + 2)])
    label, listed = body.value[0] if body.value else (heading, body)
    if is_blank(listed):
        return _after(text, _end(label), _item(claim, label.start_mark.column + 2))
    if listed.flow_style:
        at = listed.value[-1].end_mark.index if listed.value else listed.end_mark.index - 1
        return text[:at] + ", " * bool(listed.value) + _dump(_fields(claim), flow=True) + text[at:]
    return _after(text, _end(listed), _item(claim, listed.start_mark.column))


def _end(node: Any) -> int:
    """The last character of a node. A block's own end mark lies past the comments after it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return int(node.end_mark.index) - 1


def _after(text: str, index: int, lines: Sequence[str]) -> str:
    """The text with more lines after the one that holds `index`."""
    newline = "\r\n" if "\r\n" in text else "\n"
    at = text.find("\n", index) + 1 or len(text)
    head = text[:at] + newline * (bool(text) and not text[:at].endswith("\n"))
    return head + "".join(line + newline for line in lines) + text[at:]


def home_of(root: Path, found: Found) -> tuple[Path, str]:
    """The file and the key that hold the function's claims; else a file named after its module."""
    for entry in read_entries([root]):
        if is_about(entry, found.location.key, found.file):
            return Path(entry.place.rpartition(":")[0]), entry.key
    return root / "claims" / f"{found.location.module}.claims.yaml", found.location.key
