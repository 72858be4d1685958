"""Notice when importing one module has changed settings that the claims of another would see.

Such a change cannot be undone, so the other module is checked in a fresh worker.
"""

from __future__ import annotations

import sys
from types import ModuleType
from typing import Any

from mathema.sandbox.calling import NeedsFreshWorker
from mathema.sources.setups import loaded_with, setup_of

from .effects import settings_changed

# The rest of the standard library is set up in ways
# that bear on no result, or are in `_settings`.
_WITH_SETTINGS = ("calendar", "decimal", "locale", "mimetypes", "random", "time")
_WITHOUT_SETTINGS = ("loguru", "matplotlib", "seaborn", "structlog")
_marking: set[str] = set()  # the modules whose import has changed a setting
_earlier: set[str] = set()  # those among them that an earlier task imported
_known: set[str] = set()
_before: list[Any] = []


def begin() -> None:
    """Start a task. Only the marks of earlier ones count, or one might never find a worker."""
    _earlier.update(_marking)
    _before[:] = _settings()


def vet_import(module: ModuleType) -> None:
    """Raises `NeedsFreshWorker` if a module that this one does not load has left a mark."""
    own = {str(each.__file__): each for each in loaded_with(module).values()}
    if not _earlier.issubset(own):
        raise NeedsFreshWorker
    new = own.keys() - _known
    marking = {file for file in new if _configures(own[file])}
    has_changed = bool(_before) and _settings() != _before
    _marking.update(marking or (new if has_changed else ()))
    _known.update(new)
    _before[:] = _settings() if _before else ()


def _configures(module: ModuleType) -> bool:
    setup = setup_of(module)
    return setup.calls_own_code or any(
        library in _WITH_SETTINGS
        or not (library in sys.stdlib_module_names or library in _WITHOUT_SETTINGS)
        for library, _ in setup.configures
    )


def _settings() -> list[Any]:
    """What is commonly changed in ways that the source does not show. None stands for a default."""
    decimal, numpy, mpmath = map(sys.modules.get, ("decimal", "numpy", "mpmath"))
    context = decimal and (decimal.getcontext().prec, decimal.getcontext().rounding)
    raised = numpy and {kind for kind, how in numpy.geterr().items() if how == "raise"}
    return [
        settings_changed[0],
        sys.getrecursionlimit(),
        None if context == (28, "ROUND_HALF_EVEN") else context,
        raised or None,
        mpmath.mp.prec if mpmath and mpmath.mp.prec != 53 else None,
    ]
