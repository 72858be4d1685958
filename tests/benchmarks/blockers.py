"""Rank what first stops the lifter, over a sample of the public functions of 41 packages.

    python tests/benchmarks/blockers.py --requirements | xargs pip install
    python tests/benchmarks/blockers.py

The types of the arguments are guessed as `mathema audit` guesses them, so some blockers are only
wrong guesses. Blockers are ranked by the number of packages in which they occur.
"""

import importlib
import inspect
import pkgutil
import sys
import warnings
from collections import Counter, defaultdict
from random import Random
from types import SimpleNamespace

from mathema_audit.inspecting import inspect_function

_NAMES = """ahrs amortization base58 chemicals colour convertdate gpxpy haversine hsluv humanize
HydroErr iapws jdcal julian lmoments3 luhn maidenhead meteocalc mir_eval navpy polyline pyerf
pygeohash pyluach pymeeus pynverse pyrr pysolar pytweening rdp s2sphere seawater sgp4 sigfig skfuzzy
stdnum suncalc ta uncertainties vincenty webcolors"""
PACKAGES = _NAMES.split()
DISTRIBUTIONS = {"skfuzzy": "scikit-fuzzy", "stdnum": "python-stdnum"}
NOT_LIBRARY = (
    "test",
    "__main__",
    "numba",
    "display",
    "setup",
    "vectorized",
    "cli",
    "example",
    "units",
)
MODULES = FUNCTIONS = 30  # that are sampled from one package
SHOWN = 40


def sampled(items, count):
    Random(0).shuffle(items)
    return items[:count]


def functions_of(package):
    modules = [importlib.import_module(package)]
    found = pkgutil.walk_packages(
        getattr(modules[0], "__path__", []), f"{package}.", lambda _: None
    )
    names = [each.name for each in found if not any(word in each.name for word in NOT_LIBRARY)]
    for name in sampled(names, MODULES):
        try:
            modules.append(importlib.import_module(name))
        except ImportError:  # it needs an optional dependency
            continue
    public = {
        (module.__name__, name): value
        for module in modules
        for name, value in vars(module).items()
        if inspect.isfunction(value) and value.__module__ == module.__name__
        if not name.startswith("_") and inspect.signature(value).parameters
    }
    return [public[key] for key in sampled(sorted(public), FUNCTIONS)]


def lift_of(function):
    location = SimpleNamespace(load=lambda: (function, {}))
    return inspect_function(SimpleNamespace(claims=[], location=location)).lift


def main():
    warnings.simplefilter("ignore")
    counts, blocked = Counter(), defaultdict(list)
    for package in PACKAGES:
        for lift in map(lift_of, functions_of(package)):
            counts[lift.liftable] += 1
            if lift.liftable != "yes":
                blocked[lift.blocker[0]].append(package)
    print(f"{counts['yes']} of {counts.total()} lift whole, and {counts['partly']} more in part")
    ranked = sorted(blocked.items(), key=lambda pair: (-len(set(pair[1])), -len(pair[1])))
    print("packages functions blocker")
    for blocker, packages in ranked[:SHOWN]:
        print(f"{len(set(packages)):8} {len(packages):9} {blocker}")


if __name__ == "__main__":
    if "--requirements" in sys.argv:
        print(*(DISTRIBUTIONS.get(each, each) for each in PACKAGES))
    else:
        main()
