"""What the core calls."""

from .accounting import unchecked
from .classes import class_claims, class_place
from .entries import attach, holds_claims, reexporting
from .examples import examples
from .trees import written_docstring
from .triage import declares, mentioning, triage


class Declarations:
    """Questions about source files. None of them runs the user's code."""

    attach = staticmethod(attach)
    class_claims = staticmethod(class_claims)
    class_place = staticmethod(class_place)
    examples = staticmethod(examples)
    holds_claims = staticmethod(holds_claims)
    declares = staticmethod(declares)
    mentioning = staticmethod(mentioning)
    reexporting = staticmethod(reexporting)
    triage = staticmethod(triage)
    unchecked = staticmethod(unchecked)
    written_docstring = staticmethod(written_docstring)
