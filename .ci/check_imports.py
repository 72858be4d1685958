"""Runs import-linter with one contract for the core and one for each plugin on disk."""

import re
import sys
from configparser import ConfigParser
from pathlib import Path
from tempfile import TemporaryDirectory

from importlinter.cli import lint_imports
from importlinter.contracts.forbidden import ForbiddenContract

ROOT = Path(__file__).resolve().parents[1]
PUBLIC = [
    "mathema",
    *(
        f"mathema.{name}"
        for name in (
            "claims",
            "errors",
            "ir",
            "ir.laws",
            "ir.polynomials",
            "libraries",
            "plugin",
            "reporting",
            "scaffolds",
            "signatures",
            "testing",
        )
    ),
]
# The option was renamed in a release that does not install on Python 3.10.
IGNORED = "ignored_imports" if hasattr(ForbiddenContract, "ignored_imports") else "ignore_imports"


def forbid(name, source, forbidden, allowed=()):
    exceptions = [f"{each} -> {module}" for each in (source, f"{source}.**") for module in allowed]
    return {
        "name": name,
        "type": "forbidden",
        "source_modules": source,
        "forbidden_modules": "\n".join(forbidden),
        "allow_indirect_imports": "True",
        f"unmatched_{IGNORED}_alerting": "none",
        **({IGNORED: "\n".join(exceptions)} if exceptions else {}),
    }


def declared(package):
    """The siblings that a plugin's pyproject.toml requires."""
    project = (package.parents[1] / "pyproject.toml").read_text(encoding="utf-8")
    return {f"mathema_{name}" for name in re.findall(r'"mathema-(\w+)>=', project)}


def contracts(packages):
    names = [package.name for package in packages]
    config = ConfigParser()
    config["importlinter"] = {"root_packages": "\n".join(["mathema", *names])}
    config["importlinter:contract:core"] = forbid("The core imports no plugin", "mathema", names)
    for package in packages:
        others = sorted({"mathema", *names} - {package.name} - declared(package))
        title = f"{package.name} imports only the public core and plugins that it declares"
        config[f"importlinter:contract:{package.name}"] = forbid(
            title, package.name, others, PUBLIC
        )
    return config


def main():
    packages = sorted(
        [*ROOT.glob("compendium/src/mathema_*"), *ROOT.glob("plugins/*/src/mathema_*")]
    )
    sys.path[:0] = [str(ROOT / "mathema_core"), *(str(package.parent) for package in packages)]
    with TemporaryDirectory() as folder:
        path = Path(folder, "contracts.ini")
        with path.open("w", encoding="utf-8") as file:
            contracts(packages).write(file)
        return lint_imports(config_filename=str(path), no_cache=True)


if __name__ == "__main__":
    sys.exit(main())
