"""Results as a Markdown table."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from mathema.reporting import printable


def markdown_table(heading: Sequence[str], body: Iterable[Sequence[str]]) -> str:
    """A table whose cells stay text: each line is a code span, so it links and mentions nothing."""
    lines = [heading, ["---"] * len(heading), *([_cell(each) for each in row] for row in body)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(text: str) -> str:
    return "<br>".join(_code(printable(line)) for line in text.split("\n") if line.strip())


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    pad = " " * ("`" in text)
    # Parsers disagree on whether a backslash can escape the backslash that escapes a bar.
    text = text.replace("\\|", "\\ |").replace("|", "\\|")
    return f"{fence}{pad}{text}{pad}{fence}"
