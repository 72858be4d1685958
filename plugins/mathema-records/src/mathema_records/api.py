"""What other plugins may use to read a project's records and locks."""

from .freshness import Environment, code_change, unsettled
from .locks import Locks
from .store import Damaged, Store, Stored, replace_file
from .survey import Survey, Surveyed, kept_claims

__all__ = [
    "Damaged",
    "Environment",
    "Locks",
    "Store",
    "Stored",
    "Survey",
    "Surveyed",
    "code_change",
    "kept_claims",
    "replace_file",
    "unsettled",
]
