"""Ask git about a project's past."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

from mathema.errors import MathemaError

_OF_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


def git(root: Path, *args: str, stdin: bytes = b"", may_fail: bool = False) -> bytes:
    """What git prints, run in a folder."""
    # A hook is given these, and with them git takes any folder for the repository's top.
    is_in_repository = any((each / ".git").exists() for each in (root, *root.parents))
    env = {n: v for n, v in os.environ.items() if not (is_in_repository and n in _OF_HOOKS)}
    try:
        done = subprocess.run(["git", *args], cwd=root, env=env, input=stdin, capture_output=True)
    except OSError as error:
        raise MathemaError(f"this needs git, which did not start: {error.strerror}") from None
    if done.returncode and not may_fail:
        cause = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
        raise MathemaError(f"git cannot read the history of {root}: {cause}")
    return b"" if done.returncode else done.stdout


def ends(root: Path, ref: str) -> tuple[str, str]:
    """The commits to compare. The second is empty for the working tree."""
    first, dots, last = ref.partition("..." if "..." in ref else "..")
    if dots and not (first or last):
        raise MathemaError(f"`{ref}` is not a commit of this repository")
    start = _resolve(root, (first or "HEAD") if dots else ref)
    end = _resolve(root, last or "HEAD") if dots else ""
    if dots == ".." or ref == "HEAD":
        return start, end
    # What the other branch did after this one left it is not this one's change.
    base = git(root, "merge-base", start, end or "HEAD", may_fail=True).decode().strip()
    if not base:
        raise MathemaError(
            f"`{first or 'HEAD'}` and `{last or 'HEAD'}` have no commit in common; "
            "in a shallow clone, run `git fetch --unshallow`"
        )
    return base, end


def _resolve(root: Path, ref: str) -> str:
    """A commit's hash; before the first commit, that of the empty tree."""

    def parse(name: str) -> str:
        return git(root, "rev-parse", "--verify", "-q", name, may_fail=True).decode().strip()

    git(root, "rev-parse", "--show-toplevel")
    found = parse(ref) if ref.isprintable() and not ref.startswith(("-", "^")) else ""
    if found and (commit := parse(f"{found}^{{commit}}")):
        return commit
    if ref == "HEAD" and not found:
        return git(root, "hash-object", "-t", "tree", "--stdin").decode().strip()
    raise MathemaError(f"`{ref}` is not a commit of this repository; a shallow clone may lack it")
