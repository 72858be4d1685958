"""The functions of the claim language that numpy computes."""

from __future__ import annotations

from typing import Any

import numpy as np
from mathema.ir import Declined


def _eigvalsh(reader: Any, matrix: Any) -> list[float]:
    """The eigenvalues of a symmetric matrix, rising. One that is lost in rounding is 0."""
    if not isinstance(reader.length(matrix), int):
        raise Declined("no prover takes `eigvalsh`, so it is only run")
    reader.spend(len(matrix) ** 3)
    values = np.linalg.eigvalsh(np.array(matrix, float))
    noise = 4 * len(values) * np.finfo(float).eps * np.max(np.abs(values))
    return [float(each) if abs(each) > noise else 0.0 for each in values]


TERMS = {"eigvalsh": _eigvalsh}
