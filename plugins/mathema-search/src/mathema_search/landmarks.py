"""The values that a variable's type or the code marks out, such as leap days."""

from __future__ import annotations

from itertools import chain, islice, repeat, zip_longest

from mathema.plugin import Search

from .domains import lengths_of, nest
from .points import Drawer


def sample(search: Search) -> None:
    """Run each landmark, and the values beside it, with the other variables at random."""
    marked = [
        [(name, near) for mark in domain.region.landmarks for near in _beside(mark)]
        for name, domain in search.domains.items()
    ]
    if not any(marked):
        return
    drawer = Drawer(search)
    for name, mark in islice(filter(None, chain(*zip_longest(*marked))), search.draws):
        point, depth = drawer.point(), len(search.domains[name].region.shape)
        lengths = lengths_of(point[name], depth) or []
        search.attempt({**point, name: nest(repeat(mark), lengths)})


def _beside(mark: float) -> tuple[float, ...]:
    return (mark, mark - 1, mark + 1) if isinstance(mark, int) else (mark,)
