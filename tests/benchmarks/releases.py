"""Run `mathema diff` on consecutive releases from PyPI, and confirm each `differs` by direct calls.

    python tests/benchmarks/releases.py [NAME OLD NEW]

A direct call evaluates the printed witness in a plain interpreter that has only that release.
convertdate needs `pymeeus` to be installed.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

RELEASES = [
    ("pytweening", "1.0.7", "1.1.0"),
    ("mercantile", "1.1.6", "1.2.0"),
    ("convertdate", "2.4.1", "2.5.0"),
    ("hsluv", "5.0.3", "5.0.4"),
]
GIT = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
DIRECT_CALL = """
import pkgutil, sys
from collections.abc import Iterator
key, call = sys.argv[1:]
try:
    import numpy as np
    names = {"np": np, call.partition("(")[0]: pkgutil.resolve_name(key)}
    result = eval(call, names)
    print("returned", repr(list(result) if isinstance(result, Iterator) else result))
except Exception as error:
    print("raised", type(error).__name__)
"""


def unpack(name, version, folder):
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
    subprocess.run([*pip, "--target", folder, f"{name}=={version}"], check=True)
    for each in [*folder.glob("*.dist-info"), folder / "bin"]:
        shutil.rmtree(each, ignore_errors=True)


def called(folder, row):
    command = [sys.executable, "-B", "-c", DIRECT_CALL, row["key"], row["call"]]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60).stdout


def compare(name, old, new, scratch):
    before, after = scratch / old, scratch / new
    unpack(name, old, before)
    for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", old]):
        subprocess.run([*GIT, *step], cwd=before, check=True)
    unpack(name, new, after)
    shutil.move(before / ".git", after / ".git")
    start = time.perf_counter()
    command = [sys.executable, "-m", "mathema", "diff", "--format", "json"]
    report = json.loads(subprocess.run(command, cwd=after, stdout=subprocess.PIPE).stdout)
    seconds = time.perf_counter() - start
    confirmed = 0
    for row in (row for row in report["functions"] if row["verdict"] == "differs"):
        outcomes = called(before, row).strip(), called(after, row).strip()
        confirmed += outcomes[0] != outcomes[1]
        print(f"  {row['call']}: {outcomes[0][:60]} / {outcomes[1][:60]}", file=sys.stderr)
    counts = Counter(row["verdict"] for row in report["functions"])
    others = ", ".join(f"{n} {verdict}" for verdict, n in counts.items() if verdict != "differs")
    cells = [f"{name} {old} to {new}", counts["differs"], confirmed, others, f"{seconds:.0f} s"]
    print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    print("| Releases | Differ | Confirmed | Others | Time |\n|---|---|---|---|---|")
    for release in [sys.argv[1:]] if sys.argv[1:] else RELEASES:
        with tempfile.TemporaryDirectory() as scratch:
            compare(*release, Path(scratch))
