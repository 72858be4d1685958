"""Imported by the worker that the tests of this folder share."""

import os

from mathema.sources.targets import forget_project_modules
from mathema_records.reads import installed
from mathema_records.reads.journal import journal


def start_over(folder, environment, progress):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    journal.__init__()
    installed.forget()
    forget_project_modules()
