"""`@claim`, as a claims module uses it."""

from __future__ import annotations

import inspect
import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from mathema.signatures import signature

NAME = r"[\w.-]+"
KINDS = ("exact", "seeded", "random")
BUDGET_RUNS = 32  # with nudged inputs, and again with jittered ones
Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class ClaimContext:
    """What a claim's function is handed, if it takes an argument."""

    root: Path
    config_dir: Path
    seed: int | None = None  # of this replicate of a random claim


@dataclass(frozen=True)
class ClosedForm:
    """A reference that mpmath works out."""

    expression: Callable[[Any], Any]
    dps: int


@dataclass(frozen=True)
class Claim:
    """One declaration. It lives only in the process that imported its module."""

    name: str
    function: Callable[..., Any]
    kind: str
    packages: list[str]
    paths: list[str]
    rtol: float
    atol: float
    reference: str | ClosedForm | None
    ladders: dict[str, list[Any]]
    jitter: dict[str, float]
    replicates: int
    inputs: dict[str, Any]  # the keyword-only parameters, with their defaults
    takes_context: bool


DECLARED: list[Claim] = []


def closed_form(expression: Callable[[Any], Any], dps: int = 50) -> ClosedForm:
    """A reference such as `lambda mp: mp.pi`, worked out to `dps` digits by mpmath."""
    _need(callable(expression), "`closed_form` takes a function, such as `lambda mp: mp.pi`")
    _need(isinstance(dps, int) and dps >= 20, f"`dps` is an int of at least 20, not {dps!r}")
    return ClosedForm(expression, dps)


def claim(
    name: str,
    kind: str = "exact",
    *,
    packages: str | Iterable[str] = (),
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] = (),
    rtol: float | None = None,
    atol: float = 0.0,
    reference: str | ClosedForm | None = None,
    ladders: Mapping[str, Iterable[Any]] | None = None,
    jitter: Mapping[str, float] | None = None,
    replicates: int = 32,
) -> Callable[[Function], Function]:
    """Declare that a function computes the number that documents print under `name`.

    `rtol` is 1e-12 for a seeded claim and 0 for the others. The function is returned unchanged.
    """
    _need(isinstance(name, str), 'a claim needs a name, as in `@claim("total")`')
    _need(re.fullmatch(NAME, name), f"the name {name!r} may hold only letters, digits and `_.-`")

    def declare(function: Function) -> Function:
        parameters = signature(function).parameters.values()
        inputs = {each.name: each.default for each in parameters if each.kind is each.KEYWORD_ONLY}
        positional = [each for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
        _need(
            all(each.default is not each.empty for each in positional[1:])
            and all(each is not inspect.Parameter.empty for each in inputs.values()),
            f"`{name}` may take a ClaimContext, and keyword-only inputs that have defaults",
        )
        declared = Claim(
            name=name,
            function=function,
            kind=kind,
            packages=_names(packages),
            paths=_names(paths),
            rtol=float((1e-12 if kind == "seeded" else 0) if rtol is None else rtol),
            atol=float(atol),
            reference=reference,
            ladders={key: list(values) for key, values in (ladders or {}).items()},
            jitter=dict(jitter or {}),
            replicates=replicates,
            inputs=inputs,
            takes_context=bool(positional) and _is_context(positional[0]),
        )
        _validate(declared)
        DECLARED.append(declared)
        return function

    return declare


def _is_context(parameter: inspect.Parameter) -> bool:
    return parameter.default is parameter.empty or parameter.default is None


def _names(given: Any) -> list[str]:
    return [str(each) for each in ([given] if isinstance(given, str | os.PathLike) else given)]


def _validate(each: Claim) -> None:
    def need(condition: object, message: str) -> None:
        _need(condition, f"`{each.name}`: {message}")

    need(each.kind in KINDS, f"the kind is exact, seeded or random, not {each.kind!r}")
    need(0 <= each.rtol < math.inf and 0 <= each.atol < math.inf, "a tolerance is 0 or more")
    need(isinstance(each.replicates, int) and each.replicates >= 2, "it needs 2 replicates or more")
    need(
        isinstance(each.reference, str | ClosedForm | None),
        "write the reference as a string, which shows its digits, or with `closed_form`",
    )
    need(each.kind != "random" or not each.reference, "a random claim takes no reference")
    need(
        each.kind == "seeded" or not (each.ladders or each.jitter),
        "only a seeded claim takes ladders or jitter",
    )
    for key in (*each.ladders, *each.jitter):
        need(key in each.inputs, f"`{key}` is not a keyword-only parameter of its function")
    for key, settings in each.ladders.items():
        plain = all(isinstance(setting, int | float | str) for setting in settings)
        need(settings and plain, f"the ladder of `{key}` is a list of numbers or strings")
    for key, amplitude in each.jitter.items():
        need(1e-12 <= amplitude <= 1e-6, f"the jitter of `{key}` is from 1e-12 to 1e-6")
        default = each.inputs[key]
        need(
            isinstance(default, float) and default, f"only a nonzero float can jitter, not `{key}`"
        )


def _need(condition: object, message: str) -> None:
    if not condition:
        raise ValueError(message)
