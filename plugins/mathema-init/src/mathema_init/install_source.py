"""How another machine can install this mathema. The name on PyPI is another project's."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from pathlib import Path

from importlib_metadata import PackageNotFoundError, distribution
from mathema.errors import MathemaError
from mathema.registry import registry

# No credentials, and no character that a shell, YAML or a CI's expressions would act on.
_REMOTE = re.compile(
    r"(https://|git\+https://|git\+ssh://(\w[\w.-]*@)?)(?!localhost[:/]|127\.)"
    r"\w[\w.-]*(:\d+)?/[\w.~/@%+=#&-]+",
    re.ASCII,
)


def source_url(given: str | None) -> str:
    """The URL that was given, else the one that this copy came from; empty if that is local."""
    if given is None:
        found = _installed_from()
        return found if _REMOTE.fullmatch(found) else ""
    if not _REMOTE.fullmatch(given):
        raise MathemaError(
            "--source takes a URL that CI can reach, with no password or token in it, such as "
            "git+https://HOST/OWNER/mathema@COMMIT. A local path or a package name cannot work"
        )
    return given


def _installed_from() -> str:
    with suppress(PackageNotFoundError, ValueError, KeyError, TypeError):
        origin = json.loads(distribution("mathema").read_text("direct_url.json") or "")
        url = origin["url"]
        if "vcs_info" in origin:
            url = f"{origin['vcs_info']['vcs']}+{url}@{origin['vcs_info']['commit_id']}"
        return str(
            url + "#subdirectory=" + origin["subdirectory"] if "subdirectory" in origin else url
        )
    return ""


def extras() -> list[str]:
    """The extras that are installed here, so that CI reaches the same verdicts."""
    with suppress(PackageNotFoundError):
        offered = distribution("mathema").metadata.get_all("Provides-Extra") or ()
        return sorted({*offered} & {*registry().plugins})
    return []


def is_archive(source: str) -> bool:
    """A wheel or an sdist holds no extras, so pip would ask an index for their names."""
    return source.startswith("https:")


def install_command(root: Path, source: str) -> str:
    """One call of pip, so that no requirement of the project can put PyPI's mathema in place."""
    wanted = "" if is_archive(source) else ",".join(extras())
    name = f"mathema[{wanted}]" if wanted else "mathema"
    url = "${MATHEMA_SOURCE:?set it to the git URL of mathema}"
    words = [f'python -m pip install --no-cache-dir "{name} @ {url}"']
    if (root / "requirements.txt").is_file():
        words.append("-r requirements.txt")
    project = root / "pyproject.toml"
    if (root / "setup.py").is_file() or (
        project.is_file() and re.search(rb"^\[build-system\]", project.read_bytes(), re.M)
    ):
        words.append("-e .")
    return " ".join(words)
