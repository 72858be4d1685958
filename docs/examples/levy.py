def levy(amount: float) -> float:
    """Claims:
    bounded: for amount in [0, 1e6], 0 <= f(amount) <= amount
    """
    return amount * 0.22
