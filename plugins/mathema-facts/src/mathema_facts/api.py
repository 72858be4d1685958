"""What other plugins may use to put a built-in question of their own."""

from .definedness import first_failures
from .survey import Survey
from .usage import find_usage

__all__ = ["Survey", "find_usage", "first_failures"]
