"""A coroutine that is awaited where it is made is followed, and any other is declined."""

import asyncio

import mathema
import pytest


async def fee(x: float) -> float:
    await asyncio.sleep(0)
    return 0.5 * max(x - 2, 0.0)


async def total(x: float) -> float:
    return min(1 + await fee(x), 5.0)


async def forgets_to_await(k: int) -> bool:
    return fee(k) == 0 if pow(5, k, 1000003) == 777 else True


async def awaits_a_number(k: int) -> int:
    return await abs(1) if pow(5, k, 1000003) == 777 else 1


async def sums_an_asynchronous_generator(k: int) -> bool:
    if pow(5, k, 1000003) == 777:
        return sum(await fee(x) for x in (0, 1)) == 0
    return True


async def iterates_over_a_tuple(k: int) -> int:
    if pow(5, k, 1000003) == 777:
        return len([x async for x in (0,)])
    return 1


async def stops() -> int:
    raise StopIteration


async def catches_stop_iteration(k: int) -> int:
    try:
        return await stops() if pow(5, k, 1000003) == 777 else 1
    except StopIteration:
        return 1


def verdict(function, claim):
    return mathema.check(function, mathema.claim(claim, name="c"), timeout=4).probes[0].verdict


def test_an_awaited_helper_is_followed():
    assert verdict(total, "for x in [0, 100], f(x) in [1, 5]") == "proven"
    assert verdict(total, "for x in [0, 100], f(x) < 5") == "falsified"


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    "function",
    [
        forgets_to_await,
        awaits_a_number,
        sums_an_asynchronous_generator,
        iterates_over_a_tuple,
        catches_stop_iteration,
    ],
)
def test_what_does_not_run_as_a_plain_call_is_not_proven(function):
    assert verdict(function, "for k in [0, 1000002] subset Z, f(k) == 1") != "proven"
