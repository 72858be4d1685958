import hashlib


def shares(cents: int, people: int) -> list[int]:
    """Split a bill."""
    return [cents // people] * people


def price(cost: float, margin: float) -> float:
    """The price of which `margin` is profit."""
    return cost / (1 - margin)


def reference(number: int) -> str:
    """A short code to print on the invoice."""
    return hashlib.sha256(str(number).encode()).hexdigest()[:8]
