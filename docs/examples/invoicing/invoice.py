def shares(cents: int, people: int) -> list[int]:
    """Split a bill."""
    return [cents // people] * people


def margin(price: float, cost: float) -> float:
    """The profit as a share of the price."""
    return (price - cost) / price
