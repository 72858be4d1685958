"""Imported by the worker that the tests of this folder share."""

import os

from mathema.sources.targets import forget_project_modules
from mathema_records import import_reads as inputs


def start_over(folder, environment, progress):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    inputs.seen.clear()
    forget_project_modules()
