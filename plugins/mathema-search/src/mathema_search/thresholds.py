"""Put several variables at once on the numbers that they are compared with.

A special case such as `56 <= a < 64 and 3 <= b < 12` is at its worst in one of its own corners,
which neither the corners of the domain nor one boundary at a time reach.
"""

from __future__ import annotations

import math
from collections import defaultdict
from itertools import product
from typing import Any

from mathema.ir import COMPARISONS, nearest_float, postorder
from mathema.plugin import Model, Search

from .points import Drawer

MAX_POINTS = 150  # on the thresholds, and as many again beside them
MAX_MODELS = 3


def sample(search: Search) -> None:
    """Run combinations of thresholds, if two variables or more have some inside their domains."""
    for model in search.models[:MAX_MODELS]:
        columns = _thresholds(search, model)
        if len(columns) < 2:
            continue
        drawer, random = Drawer(search), search.random
        if math.prod(map(len, columns.values())) <= MAX_POINTS:
            rows = list(product(*columns.values()))
        else:
            rows = [tuple(map(random.choice, columns.values())) for _ in range(MAX_POINTS)]
        for row in rows:
            base = {**drawer.plain(), **model.fixed}
            search.attempt(base | dict(zip(columns, row, strict=True)))
            beside = (_beside(each, random.choice((-1, 1))) for each in row)
            search.attempt(base | dict(zip(columns, beside, strict=True)))


def _beside(value: Any, side: int) -> Any:
    return value + side if type(value) is int else math.nextafter(value, side * math.inf)


def _thresholds(search: Search, model: Model) -> dict[str, list[Any]]:
    """For each variable, the constants with which a term of that variable alone is compared."""
    roots = [*(each.condition for each in model.failures), model.conclusion]
    found: defaultdict[str, dict[Any, None]] = defaultdict(dict)
    for test in postorder(roots, lambda each: not each.binds):
        if test.op not in COMPARISONS or len(test.free) != 1:
            continue
        (variable,), numbers = test.free, [e for e in test.args if e.op == "const"]
        domain = search.domains.get(variable.data)
        if not numbers or numbers[0].type not in ("int", "real") or domain is None:
            continue
        value, span = numbers[0].data, domain.region.range
        if variable.type in ("int", "real") and span.low < value < span.high:
            held = math.floor(value) if variable.type == "int" else nearest_float(value)
            found[variable.data][held] = None
    return {name: list(values) for name, values in found.items()}
