"""Wall time beside PyPI's mathema, measured in the same run, and how we scale.

    python tests/benchmarks/speed.py PEER_PYTHON [--only project|scale|changes] [--rounds N]

PEER_PYTHON is the interpreter of a separate environment that holds `mathema[all]==0.6.2.1`. Both
environments need tests/corpus/requirements.txt. Each figure is the median of runs that alternate
between the two. Memory is read on Linux only.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

CORPUS = Path(__file__).resolve().parents[1] / "corpus"
ENV = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
ONE_CLAIM = ["check", "proj/m000.py:fee_0", "--claim", "for amount in [0, 9], f(amount) <= amount"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the main process's peak


class Project:
    """A generated project, and the mathema that works on it."""

    def __init__(self, python, folder, size):
        subprocess.run([sys.executable, CORPUS / "make_project.py", str(size), folder], check=True)
        self.folder, self.mathema = folder, shutil.which("mathema", path=os.path.dirname(python))

    def run(self, *args):
        peaks, has_ended = [0.0], threading.Event()

        def watch():
            while not has_ended.wait(0.02):
                peaks.append(peak_memory(process.pid))

        start = time.perf_counter()
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        process = subprocess.Popen([self.mathema, *args], cwd=self.folder, env=ENV, **streams)
        threading.Thread(target=watch, daemon=True).start()
        output = process.communicate()[0]
        has_ended.set()
        assert process.returncode == 0, output.decode()[-500:]
        return Cost(time.perf_counter() - start, max(peaks))

    def verify_without(self, name):
        shutil.rmtree(self.folder / name, ignore_errors=True)
        return self.run("verify")

    def verify_after_a_comment(self):
        """Every other module imports this one."""
        path = self.folder / "proj/m000.py"
        path.write_text(f"# A comment.\n{path.read_text()}")
        return self.run("verify")


def peak_memory(pid):
    try:
        found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    except OSError:
        return 0
    return int(found[1]) / 1024 if found else 0


WORK = {
    "one claim": lambda project: project.run(*ONE_CLAIM),
    "`audit`": lambda project: project.run("audit", "proj"),
    "first `verify`": lambda project: project.verify_without(".mathema"),
    "unchanged `verify`": lambda project: project.run("verify"),
    "the same in a fresh clone": lambda project: project.verify_without(".mathema/cache"),
    "after a comment is edited": Project.verify_after_a_comment,
}


def medians(projects, rounds):
    """Each piece of work, with its cost on each project."""
    for name, work in WORK.items():
        costs = [[work(each) for each in projects] for _ in range(rounds)]
        by_project = zip(*costs, strict=True)
        yield name, [Cost(*map(median, zip(*own, strict=True))) for own in by_project]


def compare(peer, scratch, rounds):
    projects = Project(sys.executable, scratch / "ours", 200), Project(peer, scratch / "peer", 200)
    print("| Work | mathema | Peer | Faster by |\n|---|---|---|---|")
    for name, (ours, theirs) in medians(projects, rounds):
        ratio = theirs.seconds / ours.seconds
        print(
            f"| {name} | {ours.seconds:.2f} s | {theirs.seconds:.1f} s | {ratio:.1f}x |", flush=True
        )


def scale(scratch, rounds):
    projects = [Project(sys.executable, scratch / str(size), size) for size in (200, 2000)]
    print("\n| Work | 200 functions | 2,000 functions |\n|---|---|---|")
    for name, costs in medians(projects, rounds):
        cells = (f"{each.seconds:.2f} s, {each.megabytes:.0f} MB" for each in costs)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def changes(scratch, rounds):
    """`diff` with one function of 2,000 changed, and `mutate` on each of a sample of 200."""
    large = Project(sys.executable, scratch / "changed", 2000)
    git = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *step], cwd=large.folder, check=True)
    path = large.folder / "proj/m100.py"
    path.write_text(path.read_text().replace("m * v * v", "v * v * m"))
    costs = [(large.run("diff").seconds, large.run(*ONE_CLAIM).seconds) for _ in range(rounds)]
    diff, one = map(median, zip(*costs, strict=True))
    print(f"\n`diff`: {diff:.2f} s, or {diff / one:.1f} times one claim ({one:.2f} s)")
    small = Project(sys.executable, scratch / "mutated", 200)
    names = re.findall(r"def (\w+)", (small.folder / "proj/m010.py").read_text())
    seconds = [small.run("mutate", f"proj/m010.py:{name}").seconds for name in names]
    print(f"`mutate`: a median of {median(seconds):.1f} s a function, at most {max(seconds):.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("peer", help="the peer's Python")
    parser.add_argument("--only", choices=["project", "scale", "changes"])
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if args.only in (None, "project"):
            compare(os.path.abspath(args.peer), Path(scratch), args.rounds)
        if args.only in (None, "scale"):
            scale(Path(scratch), args.rounds)
        if args.only in (None, "changes"):
            changes(Path(scratch), args.rounds)


if __name__ == "__main__":
    main()
