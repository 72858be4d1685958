"""Switch each prover off in turn, and print how many proofs are lost, as a Markdown table.

Run as `python tests/benchmarks/ablation.py FOLDER...`, on folders of `tests/corpus`. One pass notes
which provers each true claim's proof used. A claim is then checked again without each of those.
"""

import mmap
import os
import sys
from collections import Counter
from dataclasses import replace
from functools import cache, partial
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory

import yaml
from mathema import hookimpl
from mathema.plugin import Proof

HERE = Path(__file__).parent
SWITCHES = "MATHEMA_ABLATION"  # names a folder, through which the workers are told and reply
LINES = ("mathematics", "computation")
TIMEOUT = 120


def offered():
    """Each installed plugin that has provers, with those provers."""
    entries = [*entry_points(group="mathema.bundled"), *entry_points(group="mathema")]
    plugins = (entry.load() for entry in {each.name: each for each in entries}.values())
    return {each: each.mathema_provers() for each in plugins if hasattr(each, "mathema_provers")}


@cache
def prover_names():
    return sorted(provider.name for each in offered().values() for provider in each)


@cache
def marks():
    """A byte for each prover that has given a proof. A confined worker can write no file."""
    with open(Path(os.environ[SWITCHES], "used"), "r+b") as file:
        return mmap.mmap(file.fileno(), 0)


def switched(provider, goal, session):
    if Path(os.environ[SWITCHES], "off").read_text() == provider.name:
        return None
    outcome = resolve_name(provider.target)(goal, session)
    if isinstance(outcome, Proof):
        marks()[prover_names().index(provider.name)] = 1
    return outcome


def install():
    """Put a switch in front of each prover. Every worker runs this as it starts."""
    marks()
    for plugin, providers in offered().items():
        switches = []
        for number, provider in enumerate(providers):
            setattr(plugin, f"switch{number}", partial(switched, provider))
            switches.append(replace(provider, target=f"{plugin.__name__}:switch{number}"))
        plugin.mathema_provers = hookimpl(lambda switches=switches: switches)


def check(checker, case, off=""):
    """The lines of a claim that are proven without one prover, and the provers that took part."""
    Path(os.environ[SWITCHES], "off").write_text(off)
    marks()[:] = bytes(len(prover_names()))
    answer = checker.ask(case)
    used = [name for name, mark in zip(prover_names(), marks()[:], strict=True) if mark]
    return {line for line in LINES if answer.get(line) == "proven"}, used


def count(folders):
    from score import Checker

    counts = Counter()
    for folder in folders:
        checker = Checker(str(folder.resolve()), TIMEOUT)
        cases = yaml.safe_load((folder / "cases.yaml").read_text(encoding="utf-8"))
        try:
            for case in (each for each in cases if str(each["truth"]).lower() == "true"):
                proven, used = check(checker, case)
                counts.update(["true", *proven])
                for name in used if proven else ():
                    lost = proven - check(checker, case, off=name)[0]
                    counts.update((name, column) for column in ("used", *lost))
                    if lost:
                        print(f"{case['id']} needs {name}", file=sys.stderr)
        finally:
            checker.close()
    return counts


def main(folders):
    sys.path.append(str(HERE.parent / "corpus"))
    with TemporaryDirectory() as switches:
        Path(switches, "used").write_bytes(bytes(len(prover_names())))
        Path(switches, "sitecustomize.py").write_text("import ablation\nablation.install()\n")
        os.environ[SWITCHES] = switches
        paths = [switches, str(HERE), os.environ.get("PYTHONPATH")]
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        counts = count(folders)
    print("Proven: {mathematics} of {true}, and {computation} in float64.\n".format_map(counts))
    print(
        "| Prover | Takes part in | Proofs lost without it | Lost in float64 |\n|---|---|---|---|"
    )
    for name in prover_names():
        cells = (str(counts[name, column]) for column in ("used", *LINES))
        print(f"| `{name}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main([Path(each) for each in sys.argv[1:]] or [HERE.parent / "corpus" / "claims"])
