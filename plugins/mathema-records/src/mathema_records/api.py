"""What other plugins may use to read records and forms, and to write claims files."""

from .details import details_reached
from .forms import definitions, definitions_in, innermost, source_of, tree_of
from .freshness import Environment, code_change, unsettled
from .history import ends, git
from .last_survey import Surveyed
from .locks import Locks
from .prints import changes
from .reach import classes_fingerprint, reach_of, summary, value_fingerprint
from .setting_up import setups
from .store import Damaged, Store, Stored, replace_file
from .survey import Survey, kept_claims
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
    "changes",
    "classes_fingerprint",
    "code_change",
    "definitions",
    "definitions_in",
    "details_reached",
    "ends",
    "git",
    "home_of",
    "innermost",
    "kept_claims",
    "reach_of",
    "replace_file",
    "replace_whole",
    "restate_claim",
    "setups",
    "source_of",
    "summary",
    "tree_of",
    "unsettled",
    "value_fingerprint",
]
