"""Tell from the text alone which files a change may reach, so that no other is imported.

A change taints names. A statement that mentions a tainted name taints those that it binds, in its
own file and in each file that names that one. Where code may get at a value without naming it, the
whole file is tainted.
"""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Mapping
from pathlib import Path

from mathema.sources.places import source_files

EVERYTHING = frozenset("*")
_WORD = re.compile(r"\w+")
_DEFINED = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*(?:async\s+)?def\s+(\w+)", re.M)
_MAKES_FUNCTIONS = re.compile(rb"^(class\s|\w.*=\s*(lambda\b|(functools\.)?partial\())", re.M)
_UNNAMED_ACCESS = re.compile(r"import\s+\*|\b(getattr|globals|vars|eval|__dict__|getmembers)\b")


def reached_by(changed: Mapping[Path, bytes | None], root: Path) -> list[Path]:
    """The source files that define a function, and may do something else than they did."""
    sources = {path.relative_to(root): path.read_bytes() for path in source_files(root)}
    texts = {path: source.decode(errors="replace") for path, source in sources.items()}
    tainted = {path: _changed_names(was, sources.get(path)) for path, was in changed.items()}
    pending = list(tainted)
    while pending:
        origin = pending.pop()
        for path in (each for each in texts if _may_use(each, texts[each], origin, root)):
            names = _spread(tainted[origin], sources[path], texts[path])
            if not names <= tainted.get(path, frozenset()):
                tainted[path] = names | tainted.get(path, frozenset())
                pending.append(path)
    found = (path for path in tainted if path in sources or not (root / path).exists())
    both = {path: sources.get(path, b"") + b"\n" + (changed.get(path) or b"") for path in found}
    offering = (path for path in both if _offers_functions(path, both[path], path in changed))
    return sorted(path for path in offering if path.suffix == ".py")


def _offers_functions(path: Path, source: bytes, has_changed: bool) -> bool:
    may_redirect = has_changed and path.name == "__init__.py" and b"import" in source
    return bool(may_redirect or _DEFINED.search(source) or _MAKES_FUNCTIONS.search(source))


def has_lost_a_function(was: bytes | None, path: Path) -> bool:
    """Whether a file no longer defines some name, which may have moved."""
    now = path.read_bytes() if path.is_file() else b""
    return not set(_DEFINED.findall(was or b"")) <= set(_DEFINED.findall(now))


def _may_use(path: Path, text: str, origin: Path, root: Path) -> bool:
    """Whether a file has the word by which it would import another, or open it."""
    if origin.name != "__init__.py":
        return path == origin or origin.stem in text
    return origin.parent in path.parents or (root / origin).parent.name in text


def _statements(source: bytes | None) -> list[ast.stmt] | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(source or b"").body
    except (SyntaxError, ValueError, RecursionError):
        return None


def _changed_names(was: bytes | None, now: bytes | None) -> frozenset[str]:
    before, after = _statements(was), _statements(now)
    if before is None or after is None or now is None:
        return EVERYTHING
    sides = [[(ast.dump(each), each) for each in side] for side in (before, after)]
    old, new = map(dict, sides)
    shared = [[text for text, _ in side if text in old and text in new] for side in sides]
    if shared[0] != shared[1]:  # statements have changed places, or one is repeated
        return EVERYTHING
    return frozenset().union(*(_bound_by((old | new)[text]) for text in old.keys() ^ new.keys()))


def _spread(names: frozenset[str], source: bytes, text: str) -> frozenset[str]:
    """The names of a file that may depend on these."""
    if names and ("*" in names or _UNNAMED_ACCESS.search(text)):
        return EVERYTHING
    if names.isdisjoint(_WORD.findall(text)):
        return frozenset()
    statements = _statements(source)
    if statements is None:
        return EVERYTHING
    mentions = [(frozenset(_WORD.findall(ast.unparse(each))), each) for each in statements]
    found: frozenset[str] = frozenset()
    while True:
        reached = (each for words, each in mentions if not words.isdisjoint(names | found))
        more = found.union(*map(_bound_by, reached))
        if more == found:
            return found
        found = more


def _bound_by(statement: ast.stmt) -> frozenset[str]:
    """What a statement defines; everything, if it may also change what is defined elsewhere."""
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
        shares = (ast.Global, ast.Attribute, ast.Subscript)
        stores = (n for n in ast.walk(statement) if isinstance(n, shares))
        writes = any(not isinstance(getattr(each, "ctx", None), ast.Load) for each in stores)
        return EVERYTHING if statement.decorator_list or writes else frozenset([statement.name])
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return frozenset(each.asname or each.name.partition(".")[0] for each in statement.names)
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant):
        return frozenset()
    targets = getattr(statement, "targets", None) or [getattr(statement, "target", None)]
    is_plain = isinstance(statement, ast.Assign | ast.AnnAssign) and not any(
        isinstance(each, ast.Call) for each in ast.walk(statement)
    )
    if is_plain and all(isinstance(each, ast.Name) for each in targets):
        return frozenset(getattr(each, "id", "") for each in targets)
    return EVERYTHING
