"""Run what an async function returns."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Coroutine
from functools import cache
from typing import Any

from mathema.sandbox.calling import MAX_YIELDED


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """One for all calls, since making a loop costs more than most of them."""
    return asyncio.new_event_loop()


def awaited(result: Coroutine[Any, Any, Any] | AsyncIterator[Any]) -> Any:
    """A coroutine's value, or an iterator over what an async generator yields."""
    work = _drawn(result) if isinstance(result, AsyncIterator) else result
    return _loop().run_until_complete(work)


async def _drawn(generator: AsyncIterator[Any]) -> Any:
    items = []
    async for item in generator:
        items.append(item)
        if len(items) > MAX_YIELDED:
            break
    return iter(items)
