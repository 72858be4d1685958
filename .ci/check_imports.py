"""Runs import-linter on the layers of the core, and on each plugin on disk."""

import re
import sys
from configparser import ConfigParser
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from tempfile import TemporaryDirectory

from importlinter import Contract, ContractCheck, output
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
# From the top down. Each imports only those below it; those joined by `|` do not import each other.
LAYERS = [
    "__main__",
    "cli",
    "plugin | testing | reporting | tracing | api",
    "output",
    "run",
    "verdict",
    "prove",
    "search",
    "routing",
    "semantics",
    "sources",
    "sandbox",
    "libraries",
    "contracts",
    "results | settings | plain_data | scaffolds",
    "claims",
    "registry",
    "hookspecs",
    "ir",
    "errors | origins | signatures | version",
]
# A plugin that requires the core's own minor version may use its layers too.
PINNED = '"mathema>=1.0.0,<1.1"'
# The option was renamed in a release that does not install on Python 3.10.
IGNORED = "ignored_imports" if hasattr(ForbiddenContract, "ignored_imports") else "ignore_imports"


class NoCircles(Contract):
    """No module imports itself by way of others, even lazily or only for the type checker."""

    def check(self, graph, verbose):
        imports = {each: graph.find_modules_directly_imported_by(each) for each in graph.modules}
        try:
            TopologicalSorter(imports).prepare()
        except CycleError as error:
            return ContractCheck(kept=False, metadata={"circle": error.args[1][::-1]})
        return ContractCheck(kept=True)

    def render_broken_contract(self, check):
        output.print_error(" -> ".join(check.metadata["circle"]))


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


def project_of(package):
    return (package.parents[1] / "pyproject.toml").read_text(encoding="utf-8")


def contracts(packages):
    names = [package.name for package in packages]
    config = ConfigParser()
    config["importlinter"] = {
        "root_packages": "\n".join(["mathema", *names]),
        "contract_types": "\nno_circles: __main__.NoCircles",
    }
    config["importlinter:contract:circles"] = {"name": "No import circle", "type": "no_circles"}
    config["importlinter:contract:layers"] = {
        "name": "Each layer of the core imports only those below it",
        "type": "layers",
        "containers": "mathema",
        "layers": "\n".join(LAYERS),
        "exhaustive": "True",
    }
    config["importlinter:contract:core"] = forbid("The core imports no plugin", "mathema", names)
    for package in packages:
        project = project_of(package)
        apis = [f"mathema_{name}.api" for name in re.findall(r'"mathema-(\w+)>=', project)]
        core = [] if PINNED in project else ["mathema"]
        others = sorted({*core, *names} - {package.name})
        title = f"{package.name} imports only the core and the api of plugins that it declares"
        config[f"importlinter:contract:{package.name}"] = forbid(
            title, package.name, others, [*PUBLIC, *apis]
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
