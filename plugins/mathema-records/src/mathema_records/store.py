"""The files under `.mathema/`: sealed with a checksum, and replaced whole or not at all."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

from mathema import __version__
from mathema.errors import MathemaError, TargetError

VERSION = 1
Data = dict[str, Any]


@dataclass
class Stored:
    """One function's record. docs/records.md describes the fields."""

    key: str
    file: str = ""
    form: str = ""
    renamed_from: str = ""
    depends: dict[str, str] = field(default_factory=dict)
    setups: dict[str, str] = field(default_factory=dict)
    reads: list[str] = field(default_factory=list)
    unpinned: str = ""
    declared: str = ""
    versions: dict[str, str] = field(default_factory=dict)
    builds: dict[str, str] = field(default_factory=dict)
    platform: str = ""
    installed: str = ""
    effects: list[str] = field(default_factory=list)
    claims: dict[str, Data] = field(default_factory=dict)
    acceptances: list[Data] = field(default_factory=list)
    lock: Data = field(default_factory=dict)
    lock_history: list[Data] = field(default_factory=list)

    def data(self) -> Data:
        """What is written, without the checksum."""
        return {"version": VERSION, **{name: value for name, value in vars(self).items() if value}}


@dataclass
class Damaged:
    """A file that is not as mathema wrote it."""

    path: Path
    how: str


def checksum(data: Mapping[str, Any]) -> str:
    """A hash of the data, whatever its layout or line endings."""
    content = {name: value for name, value in data.items() if name != "checksum"}
    return sha256(json.dumps(content, sort_keys=True, default=str).encode()).hexdigest()[:24]


def read_versioned(path: Path, content: bytes | None = None) -> Data | Damaged:
    """A file's mapping, without its version. A later version is an error, and is left alone."""
    from mathema.sources.yaml_nodes import load  # a run in which nothing changed reads no YAML

    try:
        if content is None:
            content = path.read_bytes() if path.is_file() else b""
        if re.search(rb"^(<{7}|>{7})", content, re.M):
            return Damaged(path, "holds a merge conflict")
        data = load(path, content)
        json.dumps(data, sort_keys=True, default=str)  # as the checksum will
    except (OSError, TargetError, TypeError):
        return Damaged(path, "is cut short or is not valid YAML")
    version = data.get("version") if isinstance(data, dict) else None
    if type(version) is not int or version < 1 or not all(isinstance(key, str) for key in data):
        return Damaged(path, "is cut short or has no version")
    if version > VERSION:
        raise MathemaError(f"{path}: format version {version} needs a newer mathema")
    return dict(data)


def parse_record(path: Path, content: bytes | None = None) -> Stored | Damaged:
    """A record, if its checksum stands."""
    data = read_versioned(path, content)
    if isinstance(data, Damaged):
        return data
    if "checksum" not in data:
        return Damaged(path, "is cut short")
    try:
        if data["checksum"] != checksum(data):
            return Damaged(path, "was edited by hand")
        record = Stored(**{k: v for k, v in data.items() if k not in ("version", "checksum")})
    except TypeError:
        return Damaged(path, "was edited by hand")
    moved = file_name(record.key) != path.name
    return Damaged(path, f"is the record of `{record.key}`, moved by hand") if moved else record


def file_name(key: str) -> str:
    """A name that is safe everywhere, and distinct where file names ignore case."""
    plain = re.fullmatch(r"(?!(con|prn|aux|nul|com\d|lpt\d)\.)[a-z0-9_.]{1,120}", key)
    tag = "" if plain else "-" + sha256(ascii(key).encode()).hexdigest()[:6]
    return f"{re.sub(r'[^A-Za-z0-9_.-]', '_', key)[:120]}{tag}.yaml"


def key_of_file(path: Path) -> str:
    """The key that a record's file name stands for."""
    return re.sub(r"-[0-9a-f]{6}$", "", path.stem)


class Store:
    """A project's `.mathema/`. Change it only inside `writing`."""

    def __init__(self, root: Path) -> None:
        self.root, self.folder = root, root / ".mathema"
        self.cache = self.folder / "cache"  # local, and never needed
        self._mutex: Any = None
        self._written: dict[str, Data] = {}

    def path(self, key: str) -> Path:
        """Where a function's record goes."""
        return self.folder / "verified" / file_name(key)

    def shown(self, path: Path | str) -> str:
        """A path from the project's root."""
        with suppress(ValueError):  # on another drive
            path = os.path.relpath(path, self.root)
        return Path(path).as_posix()

    def read(self, key: str) -> Stored | Damaged | None:
        """A function's record, if it has one."""
        path = self.path(key)
        return parse_record(path) if path.exists() else None

    def read_all(self) -> dict[str, Stored | Damaged]:
        """Every record, by key."""
        parsed, kept = self.recall("records") or {}, {}  # JSON is much quicker to read than YAML
        found: dict[Path, Stored | Damaged] = {}
        for path in sorted((self.folder / "verified").glob("[!.]*.yaml"), key=str):
            content = None
            with suppress(OSError):
                content = path.read_bytes() if path.is_file() else None
            mark = _mark(path, content or b"")
            found[path] = Stored(**parsed[mark]) if mark in parsed else parse_record(path, content)
            if content and isinstance(found[path], Stored):
                kept[mark] = vars(found[path])
        if kept.keys() != parsed.keys():
            self.remember("records", kept)
        return {r.key if isinstance(r, Stored) else key_of_file(p): r for p, r in found.items()}

    def write(self, record: Stored) -> None:
        """Store a record, or delete it if it has nothing to say."""
        path = self.path(record.key)
        if record.claims or record.lock or record.lock_history:
            data = record.data()
            if content := self.write_yaml(path, {**data, "checksum": checksum(data)}):
                self._written[_mark(path, content)] = json.loads(json.dumps(vars(record)))
        else:
            path.unlink(missing_ok=True)

    def remember_written(self) -> None:
        """Spare the next run the parsing of what this one wrote."""
        if self._written:
            replaced = {mark.partition(" ")[0] for mark in self._written}
            known = (self.recall("records") or {}).items()
            kept = {mark: each for mark, each in known if mark.partition(" ")[0] not in replaced}
            self.remember("records", kept | self._written)

    def write_yaml(self, path: Path, data: Data) -> bytes:
        """Replace a file, unless it already says this. Gives what was written."""
        if path.exists() and read_versioned(path) == data:
            return b""
        replace_file(path, content := _as_yaml(data).encode(), self.cache)
        return content

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keep other runs out. Read afresh inside it whatever is to be changed."""
        from filelock import FileLock

        try:
            self._make_cache()
            self._mutex = self._mutex or FileLock(self.cache / "mutex")
            with self._mutex:
                yield
        except OSError as error:
            cause = error.strerror or error
            raise MathemaError(f"cannot write in {self.folder}: {cause}; nothing is lost") from None

    def _make_cache(self) -> None:
        ignore = self.cache / ".gitignore"
        if not ignore.exists():
            replace_file(ignore, b"*\n", self.cache)

    def recall(self, name: str) -> Any:
        """Something from the local cache; None if it is absent or unreadable."""
        with suppress(OSError, ValueError):
            seal, _, content = (self.cache / name).read_bytes().partition(b"\n")
            if seal == _seal(content):
                return json.loads(content)
        return None

    def remember(self, name: str, value: Any) -> None:
        """Put something in the local cache, if the disk allows."""
        with suppress(OSError):
            self._make_cache()
            content = json.dumps(value).encode()
            # The seal shows up whatever a power cut leaves, so there is no wait for the disk.
            sealed = _seal(content) + b"\n" + content
            replace_file(self.cache / name, sealed, self.cache, must_last=False)


def _mark(path: Path, content: bytes) -> str:
    return f"{path.name} {sha256(content).hexdigest()[:16]}"


def _as_yaml(data: Data) -> str:
    import yaml

    as_json = json.dumps(data)  # read back, since shared parts would be written as aliases
    node = yaml.representer.SafeRepresenter(sort_keys=False).represent_data(json.loads(as_json))
    for name, value in node.value:
        if name.value == "versions":
            value.flow_style = True
    # YAML reads these back as other line breaks, unless they are escaped.
    is_plain = not re.search(r"\\u(0085|2028|2029|feff)", as_json)
    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    return str(yaml.serialize(node, Dumper=dumper, allow_unicode=is_plain, width=100))


def _seal(content: bytes) -> bytes:
    return f"{__version__} {sha256(content).hexdigest()}".encode()


def replace_file(
    path: Path, content: bytes, drafts: Path, mode: int = 0o666, must_last: bool = True
) -> None:
    """Write by way of a draft in a folder on the same disk, so a reader sees all or nothing."""
    draft = drafts / f"draft-{os.urandom(8).hex()}"
    for folder in (path.parent, drafts):
        folder.mkdir(parents=True, exist_ok=True)
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
            if must_last:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
