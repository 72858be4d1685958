def crates(items: int) -> int:
    filled = 0
    while items != 0:
        items, filled = items - 6, filled + 1
    return filled
