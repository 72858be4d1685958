"""Uses this Python's mathema as a person would, on a small project outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory

import mathema

# Before 3.14, an annotation can name what only the type checker imports if it is postponed.
POSTPONED = "" if sys.version_info >= (3, 14) else "from __future__ import annotations\n"
PRICES = '''
import dataclasses
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Mapping
    from fractions import Fraction


@dataclasses.dataclass
class Item:
    price: float
    notes: Mapping[str, Fraction] | None = None

    def doubled(self, unit: Fraction | None = None) -> float:
        return 2 * self.price


def half(price: float, notes: Mapping[str, Fraction] | None = None) -> Fraction | float:
    """Claims:
    below: for price in [0, 100], f(price) <= price
    """
    return price / 2


def pair(price: float) -> float:
    """Claims:
    above: for price in [0, 100], f(price) >= price
    """
    return Item(price).doubled()


def cost(item: Item) -> float:
    """Claims:
    same: for item.price in [0, 100], f(item) == item.price
    """
    return item.price
'''
FROM_PYTHON = """
import mathema, prices
for function in (prices.half, prices.pair, prices.cost):
    print(mathema.check(function).probes[0].verdict)
"""
SCRIPT = shutil.which("mathema", path=sysconfig.get_path("scripts"))


def run(folder, *command, status=0):
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    if done.returncode != status or "Traceback" in done.stdout + done.stderr:
        sys.exit(f"{command} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def functions(folder, *args, status=0):
    output = run(folder, SCRIPT, *args, "--format", "json", status=status)
    return json.loads(output)["functions"]


def mathematics(reported):
    return [claim["probes"][0]["verdict"] for each in reported for claim in each["claims"]]


def expect(what, found, wanted):
    if found != wanted:
        sys.exit(f"{what} gave {found}, not {wanted}")


def main():
    home = Path(mathema.__file__).resolve().parents[1]
    expect("the place of the install", home, Path(sysconfig.get_path("purelib")).resolve())
    os.environ["PYTHONUTF8"] = "1"
    proven = ["proven"] * 3
    with TemporaryDirectory() as folder:
        Path(folder, "pyproject.toml").write_text("[tool.mathema]\njobs = 1\n", "utf-8")
        Path(folder, "prices.py").write_text(POSTPONED + PRICES, "utf-8")

        expect("check", mathematics(functions(folder, "check")), proven)
        false = ["prices.half", "--claim", "for price in [0, 100], f(price) >= price"]
        reported = functions(folder, "check", *false, status=1)
        expect("check of a false claim", mathematics(reported), ["falsified"])
        expect("mathema.check", run(folder, sys.executable, "-c", FROM_PYTHON).split(), proven)

        expect("verify", mathematics(functions(folder, "verify")), proven)
        shutil.rmtree(Path(folder, ".mathema", "cache"))
        expect("verify again", [each["why"] for each in functions(folder, "verify")], ["fresh"] * 3)

        rows = functions(folder, "audit")
        expect("audit", [row["liftable"] for row in rows if row["public"]], ["yes"] * 4)
        private = {row["key"].rpartition(".")[2] for row in rows if not row["public"]}
        expect("audit's private functions", private - {"__init__", "__repr__", "__eq__"}, set())
    print(f"Python {sys.version.split()[0]}: check, verify and audit work.")


if __name__ == "__main__":
    main()
