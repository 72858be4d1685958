"""A workflow that runs `mathema verify` with a read-only token."""

from __future__ import annotations

import json
import re
from string import Template

from mathema import MathemaError
from mathema.scaffolds import NewFile, Setup

_WORKFLOW = Template("""\
name: $name

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    defaults:
      run:
        working-directory: $folder
    env:
      # Such as git+https://HOST/OWNER/mathema@COMMIT. The mathema on PyPI is another project.
      MATHEMA_SOURCE: "$source"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          fetch-depth: 2
      - uses: actions/setup-python@v6
        with:
          python-version: "$python"
      - name: Install
        id: install
        # Add to this command whatever else your code imports.
        run: |
          $install
      - name: Verify
        run: mathema verify --all --format github
      - name: Review
        if: $${{ !cancelled() && steps.install.outcome == 'success' && github.base_ref }}
        run: mathema review HEAD^1 --format markdown >> "$$GITHUB_STEP_SUMMARY"
      - name: Diff
        if: $${{ !cancelled() && steps.install.outcome == 'success' && github.base_ref }}
        # A pull request may well mean to change what a function does.
        continue-on-error: true
        run: mathema diff HEAD^1 --format markdown >> "$$GITHUB_STEP_SUMMARY"
""")


def files(setup: Setup) -> list[NewFile]:
    """One workflow for each project of a repository."""
    if "${{" in setup.folder or not setup.folder.isprintable():
        raise MathemaError(f"a workflow cannot name the folder {setup.folder!r}")
    name = "-".join(["mathema", *re.findall(r"\w+", setup.folder)])
    folder = json.dumps(setup.folder, ensure_ascii=False)
    text = _WORKFLOW.substitute(vars(setup), name=name, folder=folder)
    return [NewFile(setup.repository / ".github" / "workflows" / f"{name}.yml", text)]
