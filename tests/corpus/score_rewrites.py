#!/usr/bin/env python3
"""Score warnings and rewrites for formulas that lose digits:  python score_rewrites.py FILE

A formula is `warned` if a check with no claim falsifies its stability. It is `mended` if the rewrite
that a round-off claim suggests keeps the relative error under 1e-12 on the whole of its range.
"""

import inspect
import math
import random
import sys
from pathlib import Path

import mathema
import mpmath


def compiled(source, name, library):
    names = {**vars(library), "math": library}
    exec(source, names)
    return names[name]


def worst_error(rewritten, source, name, ranges):
    ours, exact = compiled(rewritten, name, math), compiled(source, name, mpmath)
    draw = random.Random(0).uniform
    errors = []
    with mpmath.workprec(2000):
        for _ in range(300):
            point = {p: math.exp(draw(math.log(lo), math.log(hi))) for p, (lo, hi) in ranges.items()}
            truth = exact(**{p: mpmath.mpf(value) for p, value in point.items()})
            try:
                errors.append(float(abs(ours(**point) / truth - 1)))
            except (ArithmeticError, ValueError):
                return math.inf
    return math.inf if any(map(math.isnan, errors)) else max(errors)


def main():
    path = Path(sys.argv[1]).resolve()
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(path.parent))
    module = __import__(path.stem)
    warned = mended = 0
    for name, ranges in module.DOMAINS.items():
        function = getattr(module, name)
        bare = mathema.check(function).probes
        warns = any(p.name == "is_numerically_stable" and p.verdict == "falsified" for p in bare)
        domain = ", ".join(f"{p} in [{lo}, {hi}]" for p, (lo, hi) in ranges.items())
        claim = f"for {domain}, relative_roundoff(f({', '.join(ranges)})) <= 1e-12"
        blame = mathema.check(function, claims=[claim]).probes[0].blame
        error = math.inf
        if blame and blame.suggestion:
            source = inspect.getsource(function)
            error = worst_error(source.replace(blame.replaces, f"({blame.suggestion})"), source, name, ranges)
        warned, mended = warned + warns, mended + (error < 1e-12)
        print(f"{name:24} warned: {warns!s:6} error after the rewrite: {error:.1e}")
    print(f"warned {warned}/{len(module.DOMAINS)}, mended {mended}/{len(module.DOMAINS)}")


if __name__ == "__main__":
    main()
