"""Read from git what changed since a revision, and lay out the project as it was then."""

from __future__ import annotations

import os
import shutil
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mathema.errors import MathemaError
from mathema.registry import registry
from mathema.sources.places import source_files


@dataclass(frozen=True)
class History:
    """A project's folder, held against one commit."""

    root: Path
    commit: str

    @classmethod
    def since(cls, root: Path, revision: str) -> History:
        """Against the commit at which this branch left the revision's."""
        start, end = registry().api("records").ends(root, revision)
        if end:
            raise MathemaError("`diff` compares the working tree, so give it just one revision")
        return cls(root, start)

    def git(self, *args: str, stdin: bytes = b"") -> bytes:
        """What git prints, run in the project's folder."""
        return bytes(registry().api("records").git(self.root, *args, stdin=stdin))

    def changed(self) -> dict[Path, bytes | None]:
        """Each file that is not as it was, with what it held then; None if it is new."""
        # `diff` would refresh the index. This lists touched files too, which are dropped below.
        raw = self.git("diff-index", "-z", "--raw", "--no-renames", "--relative", self.commit, "--")
        fields = raw.split(b"\0")
        blobs = {}
        for entry, name in zip(fields[::2], fields[1::2], strict=False):
            mode, _, blob, _, _ = entry.lstrip(b":").split()
            if mode.startswith(b"100") or mode == b"000000":  # and not a link or a submodule
                blobs[Path(os.fsdecode(name))] = blob if mode != b"000000" else b""
        untracked = self.git("ls-files", "-z", "--others", "--exclude-standard", "--", "*.py")
        old: dict[Path, bytes | None] = {
            Path(os.fsdecode(n)): None for n in untracked.split(b"\0") if n
        }
        old |= dict.fromkeys(blobs) | self._contents({p: blob for p, blob in blobs.items() if blob})
        return {path: was for path, was in old.items() if was != _read(self.root / path)}

    def _contents(self, blobs: Mapping[Path, bytes]) -> dict[Path, bytes]:
        stream = self.git("cat-file", "--batch", stdin=b"\n".join(blobs.values())) if blobs else b""
        found, at = {}, 0
        for path in blobs:
            start = stream.index(b"\n", at) + 1
            end = start + int(stream[at:start].split()[2])
            found[path], at = stream[start:end], end + 1
        return found


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def lay_out(root: Path, changed: Mapping[Path, bytes | None], folder: Path) -> None:
    """Fill a folder with the project as it was. Data that has not changed is only linked to."""
    sources = {path.relative_to(root) for path in source_files(root)}
    opened = {parent for path in (*sources, *changed) for parent in path.parents}
    for parent in sorted(opened):
        (folder / parent).mkdir(parents=True, exist_ok=True)
        _fill(root, folder, parent, sources, {*opened, *changed})
    for path, was in changed.items():
        if was is not None and not (folder / path).is_dir():
            (folder / path).write_bytes(was)


def _fill(
    root: Path, folder: Path, parent: Path, sources: Collection[Path], skipped: Collection[Path]
) -> None:
    names = os.listdir(root / parent) if (root / parent).is_dir() else []
    for path in (parent / name for name in names if name not in (".git", "__pycache__")):
        if path in skipped:
            continue
        if path in sources:  # through a link, Python would find the new modules beside it
            shutil.copyfile(root / path, folder / path)
        else:
            with suppress(OSError):  # Windows may refuse, and then a module that needs it says so
                (folder / path).symlink_to(root / path)
