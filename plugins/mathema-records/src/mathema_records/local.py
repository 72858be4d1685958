"""What this machine knows of each record, which cannot be committed: the state of what was read."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from .reads.states import States, in_words
from .store import Store


def states_for(store: Store) -> States:
    """The world as it is now, under the key of this store's cache."""
    key = store.recall("key")
    if key is None:
        store.remember("key", key := os.urandom(16).hex())
    return States(key)


class Local:
    """By function: the token of the record that was last confirmed here, and what its runs read."""

    def __init__(self, store: Store, states: States) -> None:
        self._store, self._states = store, states
        self._new: dict[str, Any] = {}

    @cached_property
    def _known(self) -> dict[str, Any]:
        return self._store.recall("local") or {}

    def is_confirmed(self, key: str, token: str) -> bool:
        """Whether this very record was confirmed here."""
        return bool(self._known.get(key, {}).get("token") == token)

    def change(self, key: str) -> str:
        """What its runs read that has changed since, in words."""
        changed = self._states.changed(self._known.get(key, {}).get("reads", {}))
        words = sorted({in_words(each, self._store.root) for each in changed})
        more = f" and {len(words) - 1} more" if words[1:] else ""
        return f"{words[0]}{more} changed" if words else ""

    def confirm(self, key: str, token: str, reads: Iterable[str]) -> None:
        """Note a check that has just ended."""
        self._new[key] = {"token": token, "reads": self._states.taken(sorted(reads))}

    def adopt(self, key: str, reads: Iterable[str]) -> None:
        """Start to watch for a record that was made elsewhere, and is fresh here."""
        if key not in self._known:
            self.confirm(key, "", reads)

    def save(self) -> None:
        """Add to the cache, which another run may have changed meanwhile."""
        if self._new:
            self._store.remember("local", {**(self._store.recall("local") or {}), **self._new})
