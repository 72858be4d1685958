"""Turn a project's proven claims into an axiom pack that others can install."""

from __future__ import annotations

import inspect
import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import yaml
from mathema import ir
from mathema.errors import ClaimError, MathemaError
from mathema.plugin import Axiom
from mathema.run.session import Session
from mathema.semantics.cases import build_case
from mathema.semantics.problem import Problem
from mathema.settings import project_table
from mathema.sources.claim import Claim, named
from mathema.sources.targets import Found

from .listing import in_workers, is_public
from .stated import Fact
from .stored import (
    Damaged,
    Environment,
    Store,
    Stored,
    Survey,
    Surveyed,
    code_change,
    replace_file,
    unsettled,
)

_MARK = "# Written by `mathema compendium export`."
_PROJECT = """\
{mark}
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "{name}"
version = "{version}"
description = {description}
dependencies = ["mathema>=1.0.0,<2", "pyyaml"]

[project.entry-points.mathema]
{name} = "{module}"

[tool.hatch.build.targets.wheel]
packages = ["{module}"]
"""
_MODULE = """\
{mark}
from dataclasses import fields
from importlib.resources import files

from mathema import Provider, hookimpl


@hookimpl
def mathema_axioms():
    return [Provider("{name}", f"{{__name__}}:rows", triggers={triggers})]


def rows():
    import yaml
    from mathema.plugin import Axiom

    listed = yaml.safe_load((files(__name__) / "axioms.yaml").read_bytes())
    # A key that this mathema does not know may limit where a row is true, so that row is left out.
    known = {{field.name for field in fields(Axiom)}}
    readable = [row for row in listed if row.keys() <= known]
    return [Axiom(**{{**row, "integers": tuple(row.get("integers", ()))}}) for row in readable]
"""


@dataclass
class Export:
    """`left_out` says, for each other claim, why it gave no row."""

    rows: list[Axiom] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)


def release(root: Path, name: str | None, version: str | None) -> tuple[str, str]:
    """The pack's name, and the one version of the library that it speaks of."""
    from packaging.version import InvalidVersion, Version

    project = project_table(root, "project")
    name = name or f"{project.get('name') or root.name}-axioms"
    if not re.fullmatch(r"[A-Za-z]([A-Za-z0-9._-]*[A-Za-z0-9])?", name):
        raise MathemaError(f"`{name}` cannot be a package's name; give one with --name")
    if not (version := version or project.get("version")):
        raise MathemaError("pyproject.toml states no version; give it with --library-version")
    try:
        return re.sub(r"[._-]+", "-", name).lower(), str(Version(str(version)))
    except InvalidVersion:
        raise MathemaError(f"`{version}` is not a version") from None


def export(run: Session, version: str) -> Export:
    """A row for each claim that its record says is proven of the code as it is now."""
    store, result = Store(run.root), Export()
    records, survey = store.read_all(), Survey(run, store)
    survey.everything({key: each for key, each in records.items() if isinstance(each, Stored)})
    proven: list[tuple[Found, Claim, str]] = []
    for key, function in sorted(survey.functions.items()):
        record = records.get(key)
        for claim in named(function.found.claims):
            if doubt := _doubt(function, record, claim):
                result.left_out.append(f"{key}: `{claim.name}` {doubt}")
            else:
                proven.append((function.found, claim, version))
    for (found, claim, _), row in in_workers(run, _row, proven, lambda how: f"lifting it {how}"):
        if isinstance(row, Axiom):
            result.rows.append(row)
        else:
            result.left_out.append(f"{found.location.key}: `{claim.name}` cannot be a fact: {row}")
    return result


def _doubt(function: Surveyed, record: Stored | Damaged | None, claim: Claim) -> str:
    now, found = function.fingerprint, function.found
    if not is_public(found.location.qualname):
        return "is about a private function"
    if isinstance(record, Damaged):
        return f"has a record that {record.how}"
    change = code_change(record, now, found.claims)
    if record and not change:
        change = unsettled(record, now, ()) or Environment().changed_versions(record, now)
    if change or not record or claim.name not in record.claims:
        return f"is not verified ({change or 'no record yet'}); run `mathema verify`"
    entry = record.claims[claim.name]
    if entry["verdict"] not in ("proven", "holds"):
        return f"is {entry['verdict']}"
    is_proven = entry["lines"].get("mathematics", {}).get("verdict") == "proven"
    return "is a built-in claim" if entry.get("builtin") else "" if is_proven else "is not proven"


def _row(work: tuple[Found, Claim, str]) -> Axiom | str:
    """A claim as a row, or why it cannot be one. This runs in a worker."""
    found, claim, version = work
    function = found.location.load()[0]
    try:
        problem = Problem(function, claim)
        if claim.tolerance is not None or not inspect.isfunction(function):
            return "a row has no tolerance, and is about a plain function"
        whole = tuple(name for name, each in problem.parameters.items() if each.annotation is int)
        fields: Any = {"integers": whole, "versions": f"=={version}", "fact": claim.statement.text}
        row = Axiom(found.location.key, _signature(problem), **fields)
        fact = Fact(row, function)
        if _domains(fact.problem) != _domains(problem):
            return "a variable takes its domain from an annotation; state it in the claim"
        calls = build_case(problem, {}).calls
    except (ClaimError, ir.Declined) as error:
        return error.cause if isinstance(error, ClaimError) else error.reason
    types = {_type(value) for call in calls for _, value in call.lifted.returns}
    if not types or not types <= {"int", "real"}:
        return "it does not return one number"
    return Axiom(row.callable, row.signature, **fields, returns=max(types))


def _type(value: Any) -> str:
    is_number = isinstance(value, ir.Node | int | float)
    return ir.node(value).type if is_number and value not in (math.inf, -math.inf) else ""


def _domains(problem: Problem) -> dict[str, Any]:
    return {name: (r.kind, r.range, r.shape, r.excluded) for name, r in problem.regions.items()}


def _signature(problem: Problem) -> str:
    declared = problem.parameters.values()
    for each in declared:
        is_finite = type(each.default) is float and math.isfinite(each.default)
        is_plain = each.default is None or type(each.default) in (bool, int, str) or is_finite
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            raise ClaimError(f"`{each.name}` takes any number of arguments")
        if not (is_plain or each.default is each.empty):
            raise ClaimError(f"the default of `{each.name}` is not a plain constant")
    return str(inspect.Signature([each.replace(annotation=each.empty) for each in declared]))[1:-1]


def write_pack(folder: Path, name: str, version: str, rows: Sequence[Axiom]) -> None:
    """Write a project that builds into a wheel. Only files that an export wrote are replaced."""
    files = {folder / path: text.encode() for path, text in _files(name, version, rows)}
    try:
        for path in files:
            if path.exists() and not path.read_bytes().startswith(_MARK.encode()):
                raise MathemaError(f"{path} was not written by an export; give another --output")
        for path, content in files.items():
            replace_file(path, content, path.parent)
    except OSError as error:
        raise MathemaError(f"cannot write in {folder}: {error.strerror}") from None


def _files(name: str, version: str, rows: Sequence[Axiom]) -> Iterator[tuple[str, str]]:
    module, packages = name.replace("-", "_"), sorted({r.callable.partition(".")[0] for r in rows})
    description = json.dumps(f"Proven facts about {', '.join(packages)} {version}, for mathema")
    triggers = f"({', '.join(map(json.dumps, packages))}{',' * (len(packages) == 1)})"
    words = {"mark": _MARK, "name": name, "version": version, "module": module}
    blank = asdict(Axiom("", "\0"))
    listed = [{k: v for k, v in asdict(row).items() if v != blank[k]} for row in rows]
    yield "pyproject.toml", _PROJECT.format(**words, description=description)
    yield f"{module}/__init__.py", _MODULE.format(**words, triggers=triggers)
    style: Any = {"sort_keys": False, "allow_unicode": True, "width": math.inf}
    yield f"{module}/axioms.yaml", f"{_MARK}\n{yaml.safe_dump(listed, **style)}"
