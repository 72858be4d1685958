"""The python plugin's api, under whichever package name that plugin is installed."""

from typing import TYPE_CHECKING, Any

from mathema.registry import registry

if TYPE_CHECKING:
    from mathema_python.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        return getattr(registry().api("python"), name)
