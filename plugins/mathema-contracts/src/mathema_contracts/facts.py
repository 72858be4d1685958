"""The facts plugin's api, under whichever package name that plugin is installed."""

from typing import TYPE_CHECKING, Any

from mathema.registry import registry

if TYPE_CHECKING:
    from mathema_facts.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        return getattr(registry().api("facts"), name)
