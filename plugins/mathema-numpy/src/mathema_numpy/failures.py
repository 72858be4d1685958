"""Keep a model from saying that a library raises what its entry or its row does not declare."""

from __future__ import annotations

from typing import cast

from mathema.ir import Node, NotReal, Unlifted
from mathema.libraries import Host

Errors = tuple[type[BaseException], ...]


class _Declaring:
    def __init__(self, host: Host, errors: Errors) -> None:
        self.host, self._errors = host, (*errors, NotReal, Unlifted)

    def __getattr__(self, name: str) -> object:
        return getattr(self.host, name)

    def require(self, condition: Node, error: type[BaseException], note: str = "") -> None:
        if error in self._errors:
            self.host.require(condition, error, note)
        else:
            self.host.require(condition, Unlifted, note or "passes what the library may refuse")


def declaring(host: Host, errors: Errors) -> Host:
    """The same host, on which a failure of any other class leaves its path unlifted."""
    return cast(Host, _Declaring(host.host if isinstance(host, _Declaring) else host, errors))
