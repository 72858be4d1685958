"""Match each function with its old self, though it was renamed or moved, and say what changed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from mathema.registry import registry

from .surveying import Function

ALIKE = 0.7  # how much of its text a function must share with one that is gone, to be its heir


@dataclass(frozen=True)
class Change:
    """A function that is not as it was. One of the two may be missing."""

    old: Function | None
    new: Function | None

    @property
    def function(self) -> Function:
        """As it is now, or as it last was."""
        function = self.new or self.old
        assert function
        return function

    @property
    def is_only_spelling(self) -> bool:
        """Whether the code, and all that it reaches, is the same but for names."""
        old, new = self.old, self.new
        return bool(old and new and old.form == new.form and old.depends == new.depends)

    @property
    def has_same_settings(self) -> bool:
        """Whether importing each version sets up its libraries alike."""
        return bool(self.old and self.new and self.old.settings == self.new.settings)

    @property
    def cause(self) -> str:
        """What changed, in words."""
        old, new = self.old, self.new
        if not (old and new):
            return ""
        causes = [f"it was `{old.key}`"] if old.key != new.key else []
        if old.member.origin != new.member.origin:
            causes.append(f"it stands for `{new.member.origin}`, and not `{old.member.origin}`")
        elif old.form != new.form:
            causes.append("its body changed")
        elif old.depends != new.depends:
            causes.append(registry().api("records").changes(old.depends, new.depends))
        return ", and ".join(causes) or "its variables were renamed"

    def reaches(self, other: Function) -> bool:
        """Whether either version of this function depends on another."""
        return any(other.key in each.depends for each in (self.old, self.new) if each)


def changes(old: Sequence[Function], new: Sequence[Function]) -> list[Change]:
    """In the order of the keys."""
    before, after = ({f.key: f for f in side if not f.member.origin} for side in (old, new))
    found = [
        Change(before[key], after[key])
        for key in before.keys() & after.keys()
        if _identity(before[key]) != _identity(after[key])
    ]
    gone = {key: each for key, each in before.items() if key not in after}
    added = {key: each for key, each in after.items() if key not in before}
    for is_heir in (_has_same_form, _has_same_name, _is_alike):
        for was, now in list(_sole_matches(gone, added, is_heir)):
            found.append(Change(gone.pop(was), added.pop(now)))
    found += [Change(each, None) for each in gone.values()]
    found += [Change(None, each) for each in added.values()]
    found += _redirected(old, new, found)
    return sorted(found, key=lambda change: change.function.key)


def _redirected(
    old: Sequence[Function], new: Sequence[Function], found: Sequence[Change]
) -> list[Change]:
    """The aliases, re-exports and inherited methods that now stand for another function."""
    before = {each.key: each for each in old if each.member.origin}
    followed = {(each.old.key, each.new.key) for each in found if each.old and each.new}
    pairs = ((before[each.key], each) for each in new if each.member.origin and each.key in before)
    return [
        Change(was, now)
        for was, now in pairs
        if was.member.origin != now.member.origin
        and (was.member.origin, now.member.origin) not in followed
    ]


def _identity(function: Function) -> object:
    return function.form, function.depends, function.text, function.access


def _sole_matches(
    gone: Mapping[str, Function],
    added: Mapping[str, Function],
    is_heir: Callable[[Function, Function], bool],
) -> Iterator[tuple[str, str]]:
    matches = [(was, now) for was in gone for now in added if is_heir(gone[was], added[now])]
    for was, now in matches:
        if sum(was == other[0] or now == other[1] for other in matches) == 1:
            yield was, now


def _has_same_form(old: Function, new: Function) -> bool:
    return old.form == new.form


def _has_same_name(old: Function, new: Function) -> bool:
    return old.found.location.qualname == new.found.location.qualname


def _is_alike(old: Function, new: Function) -> bool:
    first_lines = (each.text.partition("\n")[0] for each in (old, new))
    if len(set(first_lines)) > 1 or old.is_public != new.is_public:
        return False
    return SequenceMatcher(None, old.text, new.text).ratio() >= ALIKE
