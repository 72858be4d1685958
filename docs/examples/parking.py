def parking_fee(minutes: int, hourly: float) -> float:
    hours = minutes // 60
    if minutes % 60:
        hours += 1
    return min(hours, 8) * hourly


def gross(net: float, rate: float) -> float:
    return net + net * rate
