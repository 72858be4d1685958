"""What another plugin may import, to put a theory of its own to z3. The README shows how.

Importing this loads z3. Every other module of this package may change in any release.
"""

from .budgets import MAX_NUMERAL_BITS
from .lowering import Lowering
from .script import Script, Unencodable
from .solving import Answer, Solver, Strategy, general

__all__ = [
    "MAX_NUMERAL_BITS",
    "Answer",
    "Lowering",
    "Script",
    "Solver",
    "Strategy",
    "Unencodable",
    "general",
]
