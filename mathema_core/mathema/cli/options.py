"""Options that several commands share, and what is built from them."""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

import click

from ..errors import MathemaError, did_you_mean
from ..output import json_format, text
from ..registry import registry
from ..results import Report
from ..run.session import Session
from ..run.supervisor import Pool
from ..settings import DEFAULT_TIMEOUT, SETTINGS, Settings, project_settings
from ..sources.places import project_root

Decorator = Callable[[Any], Any]
Renderer = Callable[[Report], str]
MAX_DEFAULT_JOBS = 8


def _stacked(*options: Decorator) -> Decorator:
    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def root_of(given: Path | None) -> Path:
    """The project's folder."""
    return given.resolve() if given else project_root(Path.cwd())


def _take_defaults(context: click.Context, option: click.Parameter, root: Path | None) -> Any:
    """Let `[tool.mathema]` set the defaults of the other options."""
    settings = project_settings(root_of(root)).items()
    context.default_map = {k.replace("-", "_"): v for k, v in settings if k in SETTINGS}
    return root


root_option = click.option(
    "--root",
    is_eager=True,
    callback=_take_defaults,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The project's folder. By default, the nearest one at or above the current folder.",
)
running_options = _stacked(
    root_option,
    click.option(
        "--jobs", "-j", type=click.IntRange(1, 256), help="Workers. By default, one a core."
    ),
    click.option(
        "--timeout",
        type=float,
        default=DEFAULT_TIMEOUT,
        show_default=True,
        help="Seconds for one claim; one call may take a tenth of it.",
    ),
    click.option("--seed", type=int, default=0, show_default=True, help="Seed of the search."),
    click.option(
        "--allow-effects",
        is_flag=True,
        help="Let functions write files, start processes and open sockets.",
    ),
)


def _read_shard(context: click.Context, option: click.Parameter, text: str) -> tuple[int, int]:
    parts = re.fullmatch(r"\s*(\d{1,6})\s*/\s*(\d{1,6})\s*", text)
    if not (parts and 1 <= int(parts[1]) <= int(parts[2])):
        raise click.BadParameter("write I/N, with I from 1 to N")
    return int(parts[1]), int(parts[2])


spreading_options = _stacked(
    click.option(
        "--shard",
        default="1/1",
        metavar="I/N",
        callback=_read_shard,
        help="Take only part I of N of the functions.",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Check on this Dask cluster."),
)
reporting_options = _stacked(
    click.option(
        "--format",
        "format_",
        default="text",
        show_default=True,
        help="text, concise, json or a plugin's format.",
    ),
    click.option(
        "--output",
        "-o",
        type=click.Path(dir_okay=False, path_type=Path),
        help="Write the report to this file.",
    ),
    click.option(
        "--verbose",
        "-v",
        is_flag=True,
        expose_value=False,
        callback=lambda context, option, is_given: context.meta.update(verbose=is_given),
        help="Show each line of each verdict, with the argument of each proof.",
    ),
    click.option("--strict", is_flag=True, help="Fail on the findings of built-in claims too."),
    click.option(
        "--require",
        type=click.Choice(["holds", "proven"], case_sensitive=False),
        default="holds",
        show_default=True,
        help="The weakest verdict that passes.",
    ),
)


@contextmanager
def session(
    root: Path | None,
    jobs: int | None = None,
    shard: tuple[int, int] = (1, 1),
    scheduler: str | None = None,
    **settings: Any,
) -> Iterator[Session]:
    """A run's workers, with a progress bar on a terminal."""
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    root = root_of(root)
    with Pool() as pool, ExitStack() as stack:
        run = Session(root, pool, Settings(**settings), jobs or min(cores, MAX_DEFAULT_JOBS))
        run.shard = shard
        if scheduler:
            stack.enter_context(registry().service("scheduler")(run, scheduler))
        bars: list[Any] = []

        def advance(done: int, total: int) -> None:
            if not done:
                bar = click.progressbar(
                    length=total, label="checking", show_pos=True, file=sys.stderr
                )
                bars.append(stack.enter_context(bar))
            bars[-1].update(done - bars[-1].pos)

        if sys.stderr.isatty():
            run.advance = advance
        yield run


def renderer(name: str) -> Renderer:
    """The reporter with this name."""
    own: dict[str, Renderer] = {"text": text.render, "json": json_format.render}
    if name.lower() in own:
        return own[name.lower()]
    offered = {each.name: each for each in registry().providers("reporters")}
    if name.lower() not in offered:
        known = [*own, *offered]
        raise MathemaError(
            f"no format `{name}`{did_you_mean(name, known)} (installed: {', '.join(known)})"
        )
    found: Renderer | None = registry().load(offered[name.lower()])
    if found is None:
        raise MathemaError(f"the `{name}` format failed to load; `mathema plugins` says why")
    return found


@contextmanager
def reported(render: Renderer, output: Path | None, root: Path | None) -> Iterator[None]:
    """An error that ends the run still gets a report, so that CI never reads an old one."""
    try:
        yield
    except MathemaError as error:
        finish(Report(errors=[str(error)], root=str(root_of(root))), render, output)


def _given_options() -> tuple[str, ...]:
    """The options on this command line that bear on a verdict or on where it is stored."""
    context, words = click.get_current_context(), []
    for name in ("root", "seed", "timeout", "allow_effects"):
        if context.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE:
            words.append(f"--{name.replace('_', '-')}")
            if not isinstance(context.params[name], bool):
                words.append(str(context.params[name]))
    return tuple(words)


def finish(report: Report, render: Renderer, output: Path | None) -> NoReturn:
    """Print or write a report, then exit with its code."""
    on_terminal = output is None and sys.stdout.isatty()
    colour = on_terminal and not os.environ.get("NO_COLOR")
    width = shutil.get_terminal_size((100, 24)).columns
    brief = not click.get_current_context().meta.get("verbose")
    shown = replace(report, width=width, colour=colour, brief=brief, options=_given_options())
    rendered = render(shown)
    errors = list(report.errors)
    if output is not None:
        try:
            output.parent.mkdir(parents=True, exist_ok=True)
            output.write_text(rendered + "\n", encoding="utf-8", errors="backslashreplace")
            rendered = text.summary(report)
        except OSError as error:
            errors.append(f"cannot write {output}: {error.strerror}")
    if rendered:
        click.echo(rendered, color=colour)
    for each in errors:
        # CI runners read commands from the log: after `::` at a line's start, or `##[` anywhere.
        said = re.sub(
            r"(?m)^( *:)(?=:)|(##)(?=\[)", r"\g<0> ", text.printable(each, keep_lines=True)
        )
        click.echo(f"error: {said}", err=True)
    sys.exit(2 if errors else report.exit_code)
