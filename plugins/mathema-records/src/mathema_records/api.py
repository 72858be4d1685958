"""What other plugins may use to read records and forms, and to write claims files."""

from .forms import definitions, innermost, source_of
from .freshness import Environment, code_change, unsettled
from .locks import Locks
from .store import Damaged, Store, Stored, replace_file
from .survey import Survey, Surveyed, kept_claims
from .writing import add_claim, home_of, replace_whole, restate_claim

__all__ = [
    "Damaged",
    "Environment",
    "Locks",
    "Store",
    "Stored",
    "Survey",
    "Surveyed",
    "add_claim",
    "code_change",
    "definitions",
    "home_of",
    "innermost",
    "kept_claims",
    "replace_file",
    "replace_whole",
    "restate_claim",
    "source_of",
    "unsettled",
]
