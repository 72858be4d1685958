"""What other plugins may use to read an axiom's fact as a claim."""

from .facts import Fact, stand_in

__all__ = ["Fact", "stand_in"]
