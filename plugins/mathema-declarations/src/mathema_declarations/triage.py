"""Which files are worth importing."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from pathlib import Path

from mathema.sources.files import Entry, is_about
from mathema.sources.places import claims_files, source_files
from mathema.sources.targets import Location, locate_file

from .blocks import blocks_of, content
from .trees import FUNCTIONS, UNREADABLE, syntax_tree

# The kinds of block whose claims an import can bring to a target.
CHECKED = ("function", "assigned", "class")


def declares(path: Path) -> bool:
    """Whether a file's functions or classes have claims. If it is broken, importing says how."""
    blocks = blocks_of(path)
    return blocks is None or any(each.claims and each.kind in CHECKED for each in blocks)


def mentioning(root: Path) -> list[Location]:
    """A project's modules and stubs in which something reads as a claim."""
    stubs = [each for each in claims_files(root) if each.suffix == ".pyi"]
    paths = (each for each in [*source_files(root), *stubs] if blocks_of(each) != ())
    return [locate_file(each, root) for each in paths]


def triage(
    modules: Sequence[Location], entries: Sequence[Entry], private: bool
) -> tuple[set[Location], set[Location]]:
    """The modules with nothing to check; and those, these included, with no declared claim."""
    by_name: dict[str, list[Entry]] = {}
    for entry in entries:
        by_name.setdefault(entry.key.rpartition(".")[2], []).append(entry)
    holders = {entry.key.rpartition(".")[0] for entry in entries}
    idle, unclaimed = set(), set()
    for module in modules:
        path = Path(module.file)
        if path.suffix != ".pyi" and (declares(path) or module.module in holders):
            continue
        try:
            names = [*_functions(syntax_tree(content(path)), "", {})]
        except UNREADABLE:
            continue
        if not any(
            is_about(entry, f"{module.module}.{name}", module.file)
            for name in names
            for entry in by_name.get(name.rpartition(".")[2], ())
        ):
            unclaimed.add(module)
            if not any(private or "._" not in f".{name}" for name in names):
                idle.add(module)
    return idle, unclaimed


def _functions(holder: ast.AST, prefix: str, defined: dict[str, ast.AST]) -> Iterator[str]:
    """The qualified names that an import may bind to functions of the file's own."""
    for node in ast.iter_child_nodes(holder):
        if isinstance(node, FUNCTIONS):
            defined[node.name] = node
            yield prefix + node.name
        elif isinstance(node, ast.ClassDef):
            defined[node.name] = node
            yield prefix + node.name
            yield from _functions(node, f"{prefix}{node.name}.", defined)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            if node.value and _may_be_function(node.value, defined):
                names = (each for target in targets for each in ast.walk(target))
                yield from (prefix + each.id for each in names if isinstance(each, ast.Name))
        elif isinstance(node, ast.If) and _is_main_guard(node.test):
            yield from _functions(ast.Module(node.orelse, []), prefix, defined)
        elif not isinstance(node, ast.expr):
            yield from _functions(node, prefix, defined)


def _is_main_guard(test: ast.expr) -> bool:
    return ast.unparse(test) in ("__name__ == '__main__'", "'__main__' == __name__")


def _may_be_function(value: ast.expr, defined: dict[str, ast.AST]) -> bool:
    """A lambda, an alias, a wrapper of one of those, or what a factory of the file returns."""
    if isinstance(value, ast.Call):
        callee = defined.get(ast.unparse(value.func))
        inner = list(ast.walk(callee))[1:] if isinstance(callee, FUNCTIONS) else []
        is_factory = any(isinstance(each, (*FUNCTIONS, ast.Lambda)) for each in inner)
        return is_factory or (len(value.args) == 1 and _may_be_function(value.args[0], defined))
    if isinstance(value, ast.IfExp):
        return _may_be_function(value.body, defined) or _may_be_function(value.orelse, defined)
    if isinstance(value, ast.Tuple):
        return any(_may_be_function(each, defined) for each in value.elts)
    if isinstance(value, ast.Attribute):
        return _may_be_function(value.value, defined)
    return isinstance(value, ast.Lambda) or (isinstance(value, ast.Name) and value.id in defined)
