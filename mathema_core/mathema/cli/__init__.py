"""The `mathema` command. Each subcommand is a module here, or comes from a plugin."""

from __future__ import annotations

import atexit
import errno
import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from ..errors import MathemaError
from ..registry import base_command, registry
from ..version import __version__

COMMANDS = ("check", "plugins")


class _Commands(click.Group):
    """Imports a subcommand only when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({*COMMANDS, *(each.name for each in registry().providers("commands"))})

    def get_command(self, ctx: click.Context, cmd_name: str) -> Any:
        if cmd_name in COMMANDS:
            return import_module(f".{cmd_name}", __name__).command
        if command := base_command(cmd_name):
            return command
        offered = (each for each in registry().providers("commands") if each.name == cmd_name)
        return next(map(registry().load, offered), None)

    def invoke(self, ctx: click.Context) -> Any:
        gc.set_threshold(20_000)  # before the command's imports, which make no garbage
        try:
            return super().invoke(ctx)
        except MathemaError as error:
            from ..output.text import printable

            click.echo(f"error: {printable(str(error), keep_lines=True)}", err=True)
            ctx.exit(2)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT):
                raise
            click.echo(f"error: cannot write: {error.strerror}", err=True)
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python would try again as it exits
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("interrupted", err=True)
            ctx.exit(130)
        finally:
            atexit.register(gc.freeze)  # spares the interpreter a last search for cycles


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="mathema")
def main() -> None:
    """Prove claims about Python functions, or find the inputs that break them."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
