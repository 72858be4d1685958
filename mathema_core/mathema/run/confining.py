"""A run whose targets come from someone who may name only the project's own code."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from ..errors import MathemaError, NotFound, TargetError
from ..origins import is_project_file
from ..sources.targets import Found, Location
from .session import Session


class Confined(Session):
    """What lies outside the root, also by way of a link, is neither imported nor called."""

    def _holds(self, path: str | Path) -> bool:
        real = os.path.realpath(path)
        return Path(real).is_relative_to(self.root) and is_project_file(real)

    def locate(self, target: str | Location) -> list[Location]:
        if isinstance(target, str):
            paths = (target, target.rpartition(":")[0].rstrip(":"))
            if not target.isprintable() or not all(self._holds(each) for each in paths):
                raise TargetError(f"`{target}` is outside the project")
        return super().locate(target)

    def _discover_group(self, group: Sequence[Location]) -> list[list[Found] | MathemaError]:
        return [self._discover_own(each) for each in group]

    def _discover_own(self, location: Location) -> list[Found] | MathemaError:
        files = [Path(location.file)] if location.file else _files(location)
        if not files:
            return NotFound(f"the project has no module or function `{location.key}`")
        if not all(map(self._holds, files)):
            return TargetError(f"`{location.key}` is outside the project")
        (found,) = super()._discover_group([location])
        if isinstance(found, MathemaError):
            return found
        own = [each for each in found if os.path.isfile(each.file) and self._holds(each.file)]
        if not own and any(each.named for each in found):  # a name that the module imported
            return TargetError(f"`{location.key}` is defined outside the project")
        return own


def _files(location: Location) -> list[Path]:
    """The source files that importing a dotted name may run."""
    parts = location.module.split(".")
    stems = [Path(p, *parts[: i + 1]) for p in location.paths for i in range(len(parts))]
    files = (file for stem in stems for file in (Path(f"{stem}.py"), stem / "__init__.py"))
    return [each for each in files if os.path.isfile(each)]
