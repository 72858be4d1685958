"""`mathema init`."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import click
from mathema.cli.options import root_of, root_option, session
from mathema.errors import MathemaError, did_you_mean
from mathema.hookspecs import Provider
from mathema.registry import registry
from mathema.reporting import printable, repository_of
from mathema.scaffolds import NewFile, Setup
from mathema.sources.targets import Found

from .install_source import extras, install_command, is_archive, source_url
from .stored import home_of

_IN_USE = "auto"  # what a bare `--agents` stands for
_ATTRIBUTES = ".mathema/**/*.yaml text eol=lf\n"
_STUBS = """\
# Uncomment a function and put a claim in place of the dots, such as
# `for x in [0, 1], f(x) >= 0`. `mathema claims --help` shows how to get suggestions.
"""
_NO_SOURCE = (
    "CI cannot reach what this mathema was installed from: a local path cannot work.\n"
    "  The job fails until you set MATHEMA_SOURCE in it to mathema's git URL, such as\n"
    "  git+https://HOST/OWNER/mathema@COMMIT. Never install it by name: PyPI's is another project."
)


@click.command("init")
@click.argument("target", required=False, metavar="[TARGET]")
@click.option("--ci", metavar="NAME", help="Add a job that runs `verify`: github or gitlab.")
@click.option(
    "--source",
    metavar="URL",
    help="Where CI installs mathema from. By default, the URL that this copy came from.",
)
@click.option(
    "--agents",
    metavar="[NAME]",
    multiple=True,
    is_flag=False,
    flag_value=_IN_USE,
    help="Set up a coding agent, or with no NAME those in use; needs the `mcp` extra. Repeatable.",
)
@root_option
def command(
    target: str | None,
    ci: str | None,
    source: str | None,
    agents: tuple[str, ...],
    root: Path | None,
) -> None:
    """Set a project up. Nothing that is there is removed or changed.

    With a TARGET, its public functions that have no claim get stubs under claims/.
    """
    if source is not None and ci is None:
        raise click.UsageError("--source goes with --ci")
    root, url = root_of(root), source_url(source)
    python = "{}.{}".format(*sys.version_info)
    setup = Setup(root, repository_of(root), python, url, install_command(root, url))
    jobs = [] if ci is None else [*_scaffold("ci", ci)(setup)]
    files = [
        NewFile(root / ".gitattributes", _ATTRIBUTES, f"add the line `{_ATTRIBUTES.strip()}`"),
        NewFile(root / ".mathema" / ".gitignore", "cache/\n"),
        *jobs,
        *(each for name in _agents(agents, setup) for each in _scaffold("agents", name)(setup)),
        *(() if target is None else _stubs(root, target)),
    ]
    written = [each for each in files if _write(each, root)]
    if any(each in written for each in jobs):
        if not url:
            click.echo(f"warning: {_NO_SOURCE}", err=True)
        elif is_archive(url) and extras():
            left_out = ", ".join(extras())
            click.echo(f"warning: only a git URL brings the extras; CI lacks {left_out}", err=True)


def _agents(names: Sequence[str], setup: Setup) -> list[str]:
    """The agents that are named, and for a bare `--agents` those that are in use."""
    chosen = [name for name in names if name != _IN_USE]
    if _IN_USE in names:
        offered = list(_offered("agents"))
        for name in offered:
            is_in_use = getattr(_scaffold("agents", name), "is_in_use", None)
            if is_in_use and is_in_use(setup):
                chosen.append(name)
        if not chosen:
            remedy = f"name one with `--agents NAME`: {', '.join(offered)}"
            click.echo(f"warning: found no sign of a coding agent; {remedy}", err=True)
    return list(dict.fromkeys(chosen))


def _offered(option: str) -> dict[str, Provider]:
    offered = {each.name: each for each in registry().providers("scaffolds", [option])}
    if not offered and option == "agents":
        raise MathemaError("--agents needs the `mcp` extra; install mathema with `[mcp]`")
    return offered


def _scaffold(option: str, name: str) -> Callable[[Setup], Sequence[NewFile]]:
    offered = _offered(option)
    if name.lower() not in offered:
        hint = f"{did_you_mean(name, offered)} (installed: {', '.join(offered) or 'none'})"
        raise MathemaError(f"no plugin provides `--{option} {name}`{hint}")
    found: Callable[[Setup], Sequence[NewFile]] | None = registry().load(offered[name.lower()])
    if found is None:
        raise MathemaError(f"`--{option} {name}` failed to load; `mathema plugins` says why")
    return found


def _stubs(root: Path, target: str) -> Iterator[NewFile]:
    """Stubs are comments: they claim nothing, and outlive a rename without an error."""
    with session(root) as run:
        functions: list[Found] = run.find([target])
    if run.errors or not functions:
        raise MathemaError("\n".join(run.errors) or f"no function found in {target}")
    texts: dict[Path, str] = {}
    for path, key in (home_of(root, each) for each in functions if not each.claims):
        stub = f"\n# {printable(key)}:\n#   claims:\n#     - statement: ...\n"
        texts[path] = texts.get(path, _STUBS) + stub
    return (NewFile(path, text) for path, text in texts.items())


def _write(file: NewFile, root: Path) -> bool:
    shown, content = Path(os.path.relpath(file.path, root)).as_posix(), file.text.encode()
    try:
        if file.extends and file.path.is_file() and file.path.read_bytes() != content:
            _replace(file.path.resolve(), content)
            click.echo(printable(f"added to {shown}"))
            return True
        if os.path.lexists(file.path):
            has_it = file.path.is_file() and content.strip() in file.path.read_bytes()
            advice = f"; {file.advice}" if file.advice and not has_it else ""
            click.echo(printable(f"kept {shown}{advice}"))
            return False
        file.path.parent.mkdir(parents=True, exist_ok=True)
        _create(file.path, content)
    except OSError as error:
        raise MathemaError(f"cannot write {shown}: {error.strerror}") from None
    click.echo(printable(f"wrote {shown}"))
    return True


def _replace(path: Path, content: bytes) -> None:
    """The file is whole at every moment, and keeps its permissions."""
    new = path.with_name(f"{path.name}.{os.getpid()}.new")
    new.touch(0o600, exist_ok=False)
    try:
        new.write_bytes(content)
        shutil.copymode(path, new)
        new.replace(path)
    finally:
        new.unlink(missing_ok=True)


def _create(path: Path, content: bytes) -> None:
    """Leave no part of a file behind, since the next run would keep it."""
    with path.open("xb", buffering=0) as file:
        try:
            while content:
                content = content[file.write(content) :]
        except OSError:
            file.close()
            path.unlink()
            raise
