"""Loops over whole numbers whose invariants are not linear."""


def cube(n: int) -> int:
    i, x, y, z = 0, 0, 1, 6
    while i != n:
        i += 1
        x += y
        y += z
        z += 6
    return x


def doubling_division(x: int, y: int) -> tuple[int, int]:
    q, r = 0, x
    while r >= y:
        a, b = 1, y
        while r >= 2 * b:
            a, b = 2 * a, 2 * b
        r -= b
        q += a
    return q, r


def binary_division(a: int, b: int) -> tuple[int, int]:
    q, r, d = 0, a, b
    while r >= d:
        d <<= 1
    while d != b:
        q, d = q << 1, d >> 1
        if r >= d:
            q, r = q + 1, r - d
    return q, r


def hardware_division(a: int, b: int) -> tuple[int, int]:
    r, d, p, q = a, b, 1, 0
    while r >= d:
        d, p = 2 * d, 2 * p
    while p != 1:
        d, p = d // 2, p // 2
        if r >= d:
            r, q = r - d, q + p
    return q, r


def counting_division(x: int, y: int) -> tuple[int, int]:
    q, r, left = 0, 0, x
    while left != 0:
        if r + 1 == y:
            q, r = q + 1, 0
        else:
            r += 1
        left -= 1
    return q, r


def bezout_by_subtraction(x: int, y: int) -> tuple[int, int, int]:
    a, b, p, q, r, s = x, y, 1, 0, 0, 1
    while a != b:
        if a > b:
            a, p, r = a - b, p - q, r - s
        else:
            b, q, s = b - a, q - p, s - r
    return a, p, r


def bezout_nested(x: int, y: int) -> tuple[int, int, int]:
    a, b, p, q, r, s = x, y, 1, 0, 0, 1
    while b != 0:
        c, k = a, 0
        while c >= b:
            c, k = c - b, k + 1
        a, b = b, c
        p, q = q, p - q * k
        r, s = s, r - s * k
    return a, p, r


def bezout(x: int, y: int) -> tuple[int, int, int]:
    a, b, p, q, r, s = x, y, 1, 0, 0, 1
    while b:
        k, c = divmod(a, b)
        a, b, p, q, r, s = b, c, q, p - k * q, s, r - k * s
    return a, p, r


def fermat(n: int, root: int) -> tuple[int, int]:
    u, v, r = 2 * root + 1, 1, root * root - n
    while r != 0:
        if r > 0:
            r, v = r - v, v + 2
        else:
            r, u = r + u, u + 2
    return u, v


def geometric(z: int, k: int) -> int:
    x, y, c = 1, z, 1
    while c < k:
        c, x, y = c + 1, x * z + 1, y * z
    return x * (z - 1) - y


def multiple(a: int, b: int) -> tuple[int, int]:
    x, y, u, v = a, b, b, a
    while x != y:
        if x > y:
            x, v = x - y, v + u
        else:
            y, u = y - x, u + v
    return x, u + v


def multiple_nested(a: int, b: int) -> tuple[int, int]:
    x, y, u, v = a, b, b, 0
    while x != y:
        while x > y:
            x, v = x - y, v + u
        while x < y:
            y, u = y - x, u + v
    return x, u + v


def product(a: int, b: int) -> int:
    z = 0
    while b != 0:
        if b % 2 == 1:
            z += a
            b -= 1
        a, b = 2 * a, b // 2
    return z


def product_by_bits(a: int, b: int) -> int:
    z = 0
    while b:
        if b & 1:
            z += a
        a <<= 1
        b >>= 1
    return z


def product_by_cases(x: int, y: int) -> int:
    a, b, p, q = x, y, 1, 0
    while a != 0 and b != 0:
        if a % 2 == 0 and b % 2 == 0:
            a, b, p = a // 2, b // 2, 4 * p
        elif a % 2 == 1 and b % 2 == 0:
            a, q = a - 1, q + b * p
        elif a % 2 == 0 and b % 2 == 1:
            b, q = b - 1, q + a * p
        else:
            a, b, q = a - 1, b - 1, q + (a + b - 1) * p
    return q


def power(x: int, n: int) -> int:
    result = 1
    while n:
        if n & 1:
            result *= x
        x *= x
        n >>= 1
    return result


def fifth_powers(k: int) -> int:
    x = y = 0
    while y < k:
        y += 1
        x += y * y * y * y * y
    return x


def root(n: int) -> int:
    a, s, t = 0, 1, 1
    while s <= n:
        a, t = a + 1, t + 2
        s += t
    return a


def root_by_bits(n: int) -> int:
    p, q, r = 0, 1, n
    while q <= n:
        q *= 4
    while q != 1:
        q //= 4
        h = p + q
        p //= 2
        if r >= h:
            p, r = p + q, r - h
    return p


def root_by_halving(n: int) -> int:
    low, high = 0, n + 1
    while high - low > 1:
        middle = (low + high) // 2
        if middle * middle <= n:
            low = middle
        else:
            high = middle
    return low


def cube_root(n: int) -> int:
    x, r, s = n, 0, 1
    while x >= s:
        x -= s
        r += 1
        s += 6 * r
    return r


def alternating_digits(n: int) -> int:
    total, sign = 0, 1
    while n:
        n, digit = divmod(n, 10)
        total += sign * digit
        sign = -sign
    return total


def octal_digits(n: int) -> int:
    total = 0
    while n:
        total, n = total + n % 8, n // 8
    return total


def triples(n: int) -> int:
    count = 0
    for i in range(n):
        for j in range(i):
            for _ in range(j):
                count += 1
    return count


def grid(rows: int, columns: int) -> int:
    count = i = 0
    while i < rows:
        j = 0
        while j < columns:
            count, j = count + 1, j + 1
        i += 1
    return count
