"""Find the project's claims, and give each one place in pytest's tree."""

from __future__ import annotations

import os
from collections.abc import Generator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest
from mathema import Claim, MathemaError
from mathema.plugin import Function, Project

from .items import ClaimsFile, Problems


class Claims:
    """The hooks of one pytest run."""

    def __init__(self, config: pytest.Config) -> None:
        self._config, self._errors = config, list[str]()
        here = config.invocation_params.dir
        self._by_path = config.args_source is pytest.Config.ArgsSource.ARGS
        # `testpaths` says where the tests are, and claims live beside the code.
        given = [each.partition("::")[0] for each in config.args] if self._by_path else ["."]
        self._paths = [(here / each).resolve() for each in given]
        self._collected = 0
        try:
            inside = here.is_relative_to(config.rootpath)
            root = Project(None if inside else config.rootpath)
        except MathemaError as error:
            raise pytest.UsageError(str(error)) from None
        self._project = Project(root.root, allow_effects=root.settings.get("allow-effects", False))
        config.add_cleanup(self._project.__enter__().__exit__)

    @cached_property
    def _homes(self) -> dict[Path, list[tuple[Function, Claim]]]:
        """A claim goes with its function's file if that was asked for, or else with its own."""
        try:
            functions = self._project.functions((), self._errors)
        except MathemaError as error:
            functions, self._errors = [], [str(error)]
        homes: dict[Path, list[tuple[Function, Claim]]] = {}
        for function in functions:
            for claim in function.claims:
                files = (Path(each).resolve() for each in (function.file, claim.file) if each)
                if home := next(filter(self._is_wanted, files), None):
                    homes.setdefault(home, []).append((function, claim))
        return dict(sorted(homes.items()))

    def _is_wanted(self, file: Path) -> bool:
        installed = {"site-packages", "dist-packages"} & {*file.parts}
        return file.is_file() and not installed and any(map(file.is_relative_to, self._paths))

    def _file(self, parent: pytest.Collector, path: Path, **naming: Any) -> ClaimsFile:
        claims = self._homes[path.resolve()]
        self._collected += len(claims)
        return ClaimsFile.from_parent(
            parent, path=path, project=self._project, claims=claims, **naming
        )

    @pytest.hookimpl(wrapper=True)
    def pytest_collect_file(
        self, file_path: Path, parent: pytest.Collector
    ) -> Generator[None, list[pytest.Collector], list[pytest.Collector]]:
        """Under the paths on the command line, so that a node id can be one of them."""
        found = yield
        if not self._by_path or file_path.is_symlink() or file_path.resolve() not in self._homes:
            return found
        return [*found, self._file(parent, file_path)]

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        """With no paths, every claim; and in any case, whatever could not be read."""
        report = yield
        if isinstance(collector, pytest.Session) and report.passed:
            homes = self._homes
            for path in () if self._by_path else homes:
                name = Path(os.path.relpath(path, self._config.rootpath)).as_posix()
                report.result.append(self._file(collector, path, nodeid=name))
            errors = self._errors
            if not (homes or errors or self._by_path):
                errors = [f"no claim is declared in {self._paths[0]}"]
            if errors:
                naming = {"name": "mathema", "nodeid": "mathema"}
                report.result.append(Problems.from_parent(collector, errors=errors, **naming))
        return report

    def pytest_report_collectionfinish(self) -> list[str]:
        """Paths that hold no claim must not look like claims that passed."""
        nothing = self._by_path and not self._collected
        return ["mathema: no claim is declared under these paths"] * nothing
