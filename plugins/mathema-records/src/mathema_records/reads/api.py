"""What a plugin that runs code in processes of its own needs, to follow it in the same way."""

from . import recorder
from .installed import build, forget, is_library_name, is_released, library_of, places
from .recorder import SYSTEM

RECORDER = recorder.__file__  # which a child process loads by its path

__all__ = [
    "RECORDER",
    "SYSTEM",
    "build",
    "forget",
    "is_library_name",
    "is_released",
    "library_of",
    "places",
]
