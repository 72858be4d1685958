"""What a parsed claim and a domain are. Part of the plugin API."""

from .regions import Coding, Domain, Point, Region, Sizes
from .syntax import DOMAIN_KINDS, Binding, Statement, Term

__all__ = [
    "DOMAIN_KINDS",
    "Binding",
    "Coding",
    "Domain",
    "Point",
    "Region",
    "Sizes",
    "Statement",
    "Term",
]
