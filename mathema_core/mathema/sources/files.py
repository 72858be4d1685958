"""Claims declared in YAML files."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from ..errors import ClaimError, did_you_mean
from ..origins import is_project_file
from .claim import Claim
from .places import claims_files, is_project
from .yaml_nodes import fault, is_blank, mapping, read_documents, text

VERSION = "1"  # a file without `version:` is version 1
_FIELDS = ("name", "statement", "route", "tolerance", "note")


@dataclass
class Entry:
    """The claims under one key of a claims file."""

    key: str
    place: str  # file:line
    claims: list[Claim] = field(default_factory=list)
    # What `may_mean` has found on the disk, shared by the entries of one file.
    answers: dict[tuple[str, str], bool] = field(default_factory=dict, compare=False, repr=False)

    @property
    def home(self) -> Path:
        """The folder that holds its file, or the `claims` folder that its file is in."""
        folder = Path(self.place).parent
        return folder.parent if folder.name == "claims" else folder

    def may_mean(self, file: str) -> bool:
        """If its key starts with a module that lies beside it, it means none further off."""
        question = self.key.partition(".")[0], file
        if question not in self.answers:
            names = question[0], f"{question[0]}.py"
            near = (self.home / src / name for src in ("", "src") for name in names)
            own = [each.resolve() for each in near if each.is_file() or any(each.glob("*.py"))]
            is_own = any(map(Path(file).resolve().is_relative_to, own))
            self.answers[question] = is_own or not (own and is_project_file(file))
        return self.answers[question]

    def names(self, key: str) -> bool:
        """Whether this is about the function with that dotted name, in full or by its ending."""
        return f".{key}".endswith(f".{self.key}")


def read_entries(roots: Iterable[Path], deep: bool = False) -> list[Entry]:
    """The entries in these folders. One that is no project is searched whole only if `deep`."""
    found = (
        p for root in dict.fromkeys(roots) for p in claims_files(root, deep or is_project(root))
    )
    paths = {path.resolve(): path for path in found}
    return [entry for path in paths.values() for entry in read_file(path)]


def read_file(path: Path, content: bytes | None = None) -> list[Entry]:
    """The entries of one claims file. A stub has none: its claims must be its module's too."""
    entries = []
    answers: dict[tuple[str, str], bool] = {}
    for document in () if path.suffix == ".pyi" else read_documents(path, content):
        for key, (key_node, body) in mapping(path, document, "a claims file").items():
            if key.lower() == "version" and isinstance(body, yaml.ScalarNode):
                if body.value != VERSION:
                    raise fault(path, body, f"format version {body.value} needs a newer mathema")
                continue
            place = f"{path}:{key_node.start_mark.line + 1}"
            entries.append(Entry(key.replace(":", "."), place, _claims(path, body), answers))
    return entries


def _fields(path: Path, node: yaml.Node, what: str, known: Iterable[str]) -> dict[str, yaml.Node]:
    entries = mapping(path, node, what, lower=True)
    for name, (key, _) in entries.items():
        if name not in known:
            hint = (
                did_you_mean(name, known)
                or f"; expected {', '.join(f'`{each}`' for each in known)}"
            )
            raise fault(path, key, f"unknown field `{name}`{hint}")
    return {name: value for name, (_, value) in entries.items() if not is_blank(value)}


def _claims(path: Path, body: yaml.Node) -> list[Claim]:
    listed = _fields(path, body, "a function's entry", ["claims"]).get("claims")
    if listed is not None and not isinstance(listed, yaml.SequenceNode):
        raise fault(path, listed, "`claims` must be a list, each item starting with `- `")
    return [_claim(path, item) for item in (listed.value if listed else ()) if not is_blank(item)]


def _claim(path: Path, item: yaml.Node) -> Claim:
    is_bare = isinstance(item, yaml.ScalarNode)
    nodes = {"statement": item} if is_bare else _fields(path, item, "a claim", _FIELDS)
    fields = {name: text(path, node, f"`{name}`") for name, node in nodes.items()}
    if "statement" not in fields:
        raise fault(path, item, "this claim has no `statement`")
    try:
        tolerance = float(fields["tolerance"]) if "tolerance" in fields else None
    except ValueError:
        raise fault(path, nodes["tolerance"], "a tolerance is a number such as 1e-9") from None
    route, line = fields.get("route", "both").lower(), nodes["statement"].start_mark.line + 1
    try:
        return Claim(
            fields["statement"], fields.get("name", ""), route, tolerance, {}, str(path), line
        )
    except ClaimError as error:
        raise fault(path, item, str(error)) from None


def is_about(entry: Entry, key: str, file: str) -> bool:
    """Whether an entry names a function, also by way of folders that are not packages."""
    if entry.names(key):
        is_namesake = entry.key.partition(".")[0] in (Path(file).stem, *Path(file).parts)
        return not is_namesake or entry.may_mean(file)
    folders = entry.key.removesuffix(f".{key}").split(".")
    top = Path(file).resolve().parents[0] if file and is_project_file(file) else Path()
    return entry.key.endswith(f".{key}") and any(
        list(p.parts[-len(folders) :]) == folders for p in (top, *top.parents)
    )
