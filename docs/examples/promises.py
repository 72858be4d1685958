def spread(p: float) -> float:
    assert 0 <= p <= 1
    variance = p * (1 - p)
    assert variance <= 0.2
    return variance
