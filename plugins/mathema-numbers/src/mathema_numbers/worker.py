"""The process that imports claims modules and calls their functions. It does one job and ends."""

from __future__ import annotations

import hashlib
import json
import math
import numbers
import os
import re
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.machinery import PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from random import Random
from typing import Any

from .declaring import BUDGET_RUNS, DECLARED, Claim, ClaimContext, ClosedForm

_SITE = re.compile("site-packages|dist-packages")
Job = dict[str, Any]


def seed_of(label: str) -> int:
    """The first 8 bytes of a label's SHA-256."""
    return int.from_bytes(hashlib.sha256(label.encode()).digest()[:8], "big")


def _import(path: Path, home: Path) -> None:
    parts = [each for each in path.relative_to(home).with_suffix("").parts if each != "__init__"]
    found = PathFinder.find_spec(parts[0])
    top = path if path.parent == home else home / parts[0] / "__init__.py"
    if found and found.origin == str(top):
        import_module(".".join(parts))
        return
    # Its name is taken, as that of a `numbers.py` is.
    name = f"_claims_{len(sys.modules)}"
    loader = SourceFileLoader(name, str(path))
    spec = spec_from_loader(name, loader)
    assert spec
    sys.modules[name] = module_from_spec(spec)
    loader.exec_module(sys.modules[name])


def _survey(job: Job) -> Iterator[Any]:
    for module, home in job["modules"]:
        known = len(DECLARED)
        _import(Path(module), Path(home))
        for each in DECLARED[known:]:
            fields = ("name", "kind", "packages", "paths", "rtol", "atol", "replicates")
            yield {"module": module, **{field: getattr(each, field) for field in fields}}


def _nudged(value: float, random: Random) -> float:
    towards = random.choice((-math.inf, math.inf))
    for _ in range(random.randint(1, 8)):
        value = math.nextafter(value, towards)
    return value


def _variations(claim: Claim) -> Iterator[tuple[str, dict[str, Any]]]:
    """The inputs of each run of an error budget."""
    random = Random(seed_of(claim.name))
    floats = {
        key: value
        for key, value in claim.inputs.items()
        if isinstance(value, float) and value and math.isfinite(value)
    }
    others = [key for key in floats if key not in claim.jitter and key not in claim.ladders]
    for _ in range(BUDGET_RUNS if others else 0):
        yield "nudge", {key: _nudged(floats[key], random) for key in others}
    for _ in range(BUDGET_RUNS if claim.jitter else 0):
        moves = {key: random.uniform(-size, size) for key, size in claim.jitter.items()}
        yield "jitter", {key: floats[key] * (1 + move) for key, move in moves.items()}
    for key, settings in claim.ladders.items():
        for setting in settings:
            yield "ladder", {key: setting}


def _number(value: Any) -> int | float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"it returned {type(value).__name__}, not an int or a float")
    if not math.isfinite(value):
        raise ValueError(f"it returned {value}, not a finite number")
    return int(value) if isinstance(value, numbers.Integral) else float(value)


def _reference(given: str | ClosedForm) -> str:
    if isinstance(given, str):
        return given
    import mpmath

    with mpmath.workdps(given.dps + 10):
        value = mpmath.mpf(given.expression(mpmath))
        return str(mpmath.nstr(value, given.dps, strip_zeros=False)) if value else f"0e-{given.dps}"


def _measure(job: Job, announce: Callable[[str], None]) -> Iterator[Any]:
    list(_survey(job))
    claim = next(each for each in DECLARED if each.name == job["claim"])

    def run(role: str, inputs: dict[str, Any], seed: int | None = None) -> Any:
        announce(", ".join(f"{k}={v!r}" for k, v in (inputs or {"seed": seed}).items() if v))
        os.chdir(job["root"])
        context = ClaimContext(Path(job["root"]), Path(job["config_dir"]), seed)
        value = claim.function(*[context] * claim.takes_context, **inputs)
        return {"role": role, "inputs": inputs, "value": _number(value)}

    if claim.kind == "random":
        for index in job["replicates"]:
            yield run("replicate", {}, seed_of(f"{claim.name}/{index}"))
        return
    if claim.reference is not None:
        yield {"role": "reference", "value": _reference(claim.reference)}
    yield run("value", {})
    for role, inputs in _variations(claim) if claim.kind == "seeded" else ():
        yield run(role, inputs)


def _described(error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError) and error.name == "numeric_claim":
        error = ImportError("import `mathema_numbers` in place of `numeric_claim`").with_traceback(
            error.__traceback__
        )
    here = os.path.dirname(__file__)
    frames = [
        f" ({each.filename}:{each.lineno})"
        for each in traceback.extract_tb(error.__traceback__)
        if not (each.filename.startswith((here, "<")) or _is_installed(each.filename))
    ]
    return f"{type(error).__name__}: {error}{frames[-1] if frames else ''}"


def _is_installed(path: str) -> bool:
    return path.startswith(os.path.dirname(os.__file__) + os.sep) or bool(_SITE.search(path))


def _sources(names: set[str]) -> dict[str, str]:
    """The top-level package of each of these modules that is not installed, by its file."""
    files = {name: getattr(sys.modules[name], "__dict__", {}).get("__file__") for name in names}
    return {
        file: name.partition(".")[0]
        for name, file in files.items()
        if isinstance(file, str) and os.path.isabs(file) and not _is_installed(file)
    }


def _end_with_the_parent() -> None:
    """The parent holds the other end of stdin for as long as it lives."""
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        os.read(pipe, 1)
        os.killpg(0, signal.SIGKILL)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def main() -> None:
    """Do the job in the current folder, and write one message a line beside it."""
    job = json.loads(Path("job").read_text("utf-8"))
    _end_with_the_parent()
    with open("messages", "a", encoding="utf-8", buffering=1) as messages:

        def send(kind: str, content: Any) -> None:
            messages.write(json.dumps([kind, content]) + "\n")

        # After the standard library, which the project must not shadow, and before its own copy.
        installed = (at for at, each in enumerate(sys.path) if _SITE.search(each))
        at = next(installed, len(sys.path))
        sys.path[at:at] = job["import_path"]
        os.chdir(job["root"])
        own = {*sys.modules, "__mp_main__"}  # multiprocessing's name for this module
        getattr(sys.modules.get("sitecustomize"), "start_afresh", list)()
        try:
            runs = _measure(job, lambda text: send("at", text)) if "claim" in job else _survey(job)
            for each in runs:
                send("result", each)
            send("done", _sources(set(sys.modules) - own))
        except BaseException as error:
            send("error", _described(error))


if __name__ == "__main__":
    main()
