"""Loops that end for a reason that is not plain, or that may not end."""


def thrown(x: int, y: int, z: int) -> int:
    while x > 0:
        x, y, z = x + y, y + z, z - 1
    return x


def countdown(hours: int, minutes: int, seconds: int) -> int:
    ticks = 0
    while hours > 0 or minutes > 0 or seconds > 0:
        if seconds > 0:
            seconds -= 1
        elif minutes > 0:
            minutes, seconds = minutes - 1, 59
        else:
            hours, minutes, seconds = hours - 1, 59, 59
        ticks += 1
    return ticks


def refilled(x: int, y: int) -> int:
    while x > 0 and y > 0:
        if y % 3 == 0:
            x, y = x - 1, y * y + x
        else:
            y -= 1
    return x


def scan(n: int, m: int) -> int:
    i = j = 0
    while i < n:
        if j < m:
            j += 1
        else:
            i, j = i + 1, 0
    return i


def chase(x: int, y: int) -> int:
    speed = 0
    while x < y:
        x, y, speed = x + speed, y + 5, speed + 1
    return speed


def ackermann(m: int, n: int) -> int:
    if m == 0:
        return n + 1
    return ackermann(m - 1, 1 if n == 0 else ackermann(m, n - 1))


def thirds(n: int) -> int:
    count = 0
    while n != 0:
        n, count = n - 3, count + 1
    return count


def hailstones(n: int) -> int:
    count = 0
    while n != 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        count += 1
    return n


def stuck_root(n: int) -> int:
    low, high = 0, n
    while low < high:
        middle = (low + high) // 2
        if middle * middle <= n:
            low = middle
        else:
            high = middle - 1
    return low


def bisect_root(x: float) -> float:
    low, high = 0.0, x
    while high - low > 1e-9:
        middle = (low + high) / 2
        if middle * middle < x:
            low = middle
        else:
            high = middle
    return low


def tenths(n: int) -> int:
    x, count = 0.0, 0
    while x != n:
        x, count = x + 0.1, count + 1
    return count


def rows_of(n: int, step: int) -> int:
    total = 0
    for i in range(n):
        j = 0
        while j < i:
            j, total = j + step, total + 1
    return total
