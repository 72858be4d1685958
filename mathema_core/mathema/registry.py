"""Find plugins and load their providers. A plugin that breaks costs only its own features."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pkgutil import iter_modules, resolve_name
from types import ModuleType
from typing import Any

import pluggy

from . import hookspecs
from .errors import MathemaError
from .hookspecs import Provider

GROUPS = ("mathema.bundled", "mathema")  # a later group supersedes an earlier one, name by name
BUNDLE = "mathema_bundled"  # the package in which the root wheel carries the base plugins
HOOKS = tuple(name[len("mathema_") :] for name in vars(hookspecs) if name.startswith("mathema_"))


@dataclass
class Plugin:
    """An installed plugin, what it provides, and what went wrong with it."""

    name: str
    version: str = ""
    bundled: bool = False
    provides: dict[str, list[Provider]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


class Registry:
    """The providers of every plugin, by hook."""

    def __init__(self) -> None:
        self.plugins: dict[str, Plugin] = {}
        self.used: set[str] = set()  # the plugins that were asked for something
        self._manager = pluggy.PluginManager("mathema")
        self._manager.add_hookspecs(hookspecs)
        self._owners: dict[Provider, Plugin] = {}
        self._loaded: dict[Provider, Any] = {}

    def scan(self) -> None:
        """Add each installed plugin."""
        from importlib_metadata import entry_points  # slow to import

        installed = entry_points()
        found = {entry.name: entry for group in GROUPS for entry in installed.select(group=group)}
        for name, entry in sorted(found.items()):
            self.add(Plugin(name, _version(entry.dist), entry.group == GROUPS[0]), entry.load)

    def add(self, plugin: Plugin, load: Any) -> None:
        """Register the module that `load()` returns, and ask each of its hooks what it offers."""
        self.plugins[plugin.name] = plugin
        try:
            module = load()
            self._manager.register(module, plugin.name)
            provides = {}
            for caller in self._manager.get_hookcallers(module) or ():
                if not caller.has_spec():
                    plugin.problems.append(f"`{caller.name}` is not a hook of this mathema")
                    continue
                (own,) = (each for each in caller.get_hookimpls() if each.plugin is module)
                offered: Any = own.function()
                provides[caller.name.removeprefix("mathema_")] = offered = list(offered)
                if not all(isinstance(each, Provider) for each in offered):
                    raise TypeError(f"`{caller.name}` must return Providers")
            self._owners.update({each: plugin for found in provides.values() for each in found})
            plugin.provides = provides
        except (Exception, SystemExit) as error:
            plugin.problems.append(f"{type(error).__name__}: {error}")

    def providers(self, hook: str, present: Collection[str] | None = None) -> list[Provider]:
        """A hook's providers in order; with `present`, only those that it triggers."""
        offered = [each for p in self.plugins.values() for each in p.provides.get(hook, ())]
        if present is not None:
            offered = [
                p for p in offered if not p.triggers or any(t in present for t in p.triggers)
            ]
        return sorted(offered, key=lambda each: (each.cost, each.name))

    def load(self, provider: Provider) -> Any:
        """The object behind a provider, or None if it cannot be imported."""
        self.used.add(self._owners[provider].name)
        if provider not in self._loaded:
            try:
                self._loaded[provider] = resolve_name(provider.target)
            except (Exception, SystemExit) as error:
                self._loaded[provider] = None
                self.blame(provider, error)
        return self._loaded[provider]

    def loaded(
        self, hook: str, present: Collection[str] | None = None
    ) -> Iterator[tuple[Provider, Any]]:
        """Each provider that imports, with its object, imported only when it is reached."""
        for provider in self.providers(hook, present):
            target = self.load(provider)
            if target is not None:
                yield provider, target

    def service(self, name: str, default: Any = None) -> Any:
        """What a plugin offers behind one of the core's names. Raises unless there is a default."""
        services = (p.provides.get("services", ()) for p in self.plugins.values())
        named = (each for own in services for each in own if each.name == name)
        offered = sorted(named, key=lambda each: each.cost)
        found = next(filter(None, map(self.load, offered)), default)
        if found is None:
            raise MathemaError(f"no plugin that provides `{name}` loaded; see `mathema plugins`")
        return found

    def api(self, name: str) -> ModuleType:
        """A plugin's `api` module. One that is carried in the root wheel has another package."""
        module = self._manager.get_plugin(name)
        if module is None:
            raise MathemaError(f"the `{name}` plugin did not load; see `mathema plugins`")
        return import_module(f"{module.__name__}.api")

    def blame(self, provider: Provider, error: BaseException) -> str:
        """Record that a provider failed, and say so in a line."""
        plugin = self._owners[provider]
        problem = f"{provider.name}: {type(error).__name__}: {error}"
        if problem not in plugin.problems:
            plugin.problems.append(problem)
        return f"plugin {plugin.name} failed; to report that, run again with MATHEMA_DEBUG=1"


def _version(distribution: Any) -> str:
    """Asking a distribution loads an email parser, which takes as long as the rest of a scan."""
    stated = re.search(r"^Version: (\S+)", distribution.read_text("METADATA") or "", re.M)
    return str(stated[1] if stated else distribution.version)


def base_command(name: str) -> Any:
    """A command of a base plugin, or None.

    It is found without a scan of every distribution, which would take a quarter of the time of an
    unchanged `verify`. As in a scan, a plugin that is installed separately comes first.
    """
    with suppress(Exception):  # a scan will say what is broken
        for each in iter_modules(import_module(BUNDLE).__path__):
            plugin = import_module(each.name if find_spec(each.name) else f"{BUNDLE}.{each.name}")
            for provider in getattr(plugin, "mathema_commands", list)():
                if provider.name == name:
                    return resolve_name(provider.target)
    return None


@cache
def registry() -> Registry:
    """The installed plugins, scanned once a process."""
    found = Registry()
    found.scan()
    return found
