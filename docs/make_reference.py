"""Write reference.md from the commands and hooks themselves. Needs every extra installed."""

import inspect
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click
from mathema import hookspecs
from mathema.cli import main

SHARED_BY = 5  # an option that this many commands have is described once


def cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def commands(group: click.Group, path: str) -> Iterator[tuple[str, click.Command]]:
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        assert command
        if isinstance(command, click.Group):
            yield from commands(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command


def options(command: click.Command) -> list[click.Option]:
    return [each for each in command.params if isinstance(each, click.Option)]


def section(path: str, command: click.Command, shared: list[str]) -> Iterator[str]:
    arguments = [
        each.metavar or each.human_readable_name
        for each in command.params
        if isinstance(each, click.Argument)
    ]
    yield f"### `{' '.join([path, *arguments])}`"
    yield inspect.cleandoc(command.help or "")
    if own := [row(each) for each in options(command) if row(each) not in shared]:
        yield table(own)
    if common := [f"`{each.opts[0]}`" for each in options(command) if row(each) in shared]:
        yield f"[Shared options](#shared-options): {', '.join(common)}."


def table(rows: list[str]) -> str:
    return "\n".join(["| Option | Meaning |", "|---|---|", *rows])


def row(option: click.Option) -> str:
    value = (
        "|".join(getattr(option.type, "choices", ())) or option.metavar or option.type.name.upper()
    )
    usage = ", ".join(option.opts) + ("" if option.is_flag else f" {value}")
    default = f" Default: `{option.default}`." if option.show_default else ""
    return f"| `{cell(usage)}` | {cell((option.help or '') + default)} |"


def page() -> str:
    hooks = [
        f"| `{name}` | {cell(hook.__doc__)} |"
        for name, hook in vars(hookspecs).items()
        if name.startswith("mathema_")
    ]
    found = dict(commands(main, "mathema"))
    uses = Counter(row(each) for command in found.values() for each in options(command))
    shared = [each for each, count in uses.items() if count >= SHARED_BY]
    parts = [
        "# Commands and hooks (reference)",
        "`python docs/make_reference.py` writes this page from the code.",
        "## Shared options",
        "Several commands take these options. Some can also be [settings](settings.md).",
        table(shared),
        "## Commands",
        *(part for path, command in found.items() for part in section(path, command, shared)),
        "## Hooks",
        "Each returns a list of `Provider`s; see [writing a plugin](plugins.md).",
        "\n".join(["| Hook | Providers |", "|---|---|", *hooks]),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(page(), encoding="utf-8")
