"""Small algorithms as textbooks and interviews spell them."""


def bit_count(n: int) -> int:
    count = 0
    while n:
        n &= n - 1
        count += 1
    return count


def euclid(a: int, b: int) -> int:
    if b == 0:
        return a
    return euclid(b, a % b)


def best_stretch(xs: list[int]) -> int:
    ending_here = best = 0
    for x in xs:
        ending_here = max(0, ending_here + x)
        best = max(best, ending_here)
    return best


def newton_root(n: int) -> int:
    x = n
    y = (x + 1) // 2
    while y < x:
        x = y
        y = (x + n // x) // 2
    return x


def power_mod(base: int, exponent: int, modulus: int) -> int:
    result = 1 % modulus
    base %= modulus
    while exponent > 0:
        if exponent & 1:
            result = result * base % modulus
        base = base * base % modulus
        exponent >>= 1
    return result


def floor_log2(n: int) -> int:
    k = 0
    while n > 1:
        n //= 2
        k += 1
    return k


def next_power_of_two(n: int) -> int:
    p = 1
    while p < n:
        p <<= 1
    return p


def digit_count(n: int) -> int:
    count = 1
    while n >= 10:
        n //= 10
        count += 1
    return count


def strip_twos(n: int) -> tuple[int, int]:
    twos = 0
    while n % 2 == 0:
        n //= 2
        twos += 1
    return n, twos


def smallest_factor(n: int) -> int:
    d = 2
    while d * d <= n:
        if n % d == 0:
            return d
        d += 1
    return n


def prime_factors(n: int) -> list[int]:
    factors = []
    d = 2
    while n > 1:
        if n % d == 0:
            factors.append(d)
            n //= d
        else:
            d += 1
    return factors


def fibonacci_pair(n: int) -> tuple[int, int]:
    a, b = 0, 1
    for _ in range(n):
        a, b = b, a + b
    return a, b


def geometric_total(ratio: int, n: int) -> int:
    total, term = 0, 1
    for _ in range(n):
        total += term
        term *= ratio
    return total


def sum_of_cubes(n: int) -> int:
    total = i = 0
    while i < n:
        i += 1
        total += i**3
    return total


def triangular_root(n: int) -> int:
    k = 0
    while n > k:
        k += 1
        n -= k
    return k


def hanoi_moves(n: int) -> int:
    if n == 0:
        return 0
    return 2 * hanoi_moves(n - 1) + 1


def fast_power(x: int, n: int) -> int:
    if n == 0:
        return 1
    half = fast_power(x, n // 2)
    return half * half * x if n % 2 else half * half


def alternating_sum(n: int) -> int:
    total, sign = 0, 1
    while n:
        n, digit = divmod(n, 10)
        total += sign * digit
        sign = -sign
    return total


def root_by_search(n: int) -> int:
    lo, hi = 0, n
    while lo < hi:
        mid = (lo + hi + 1) // 2
        if mid * mid <= n:
            lo = mid
        else:
            hi = mid - 1
    return lo


def bits_of(n: int) -> list[int]:
    bits = []
    while n:
        bits.append(n % 2)
        n //= 2
    return bits


def horner(coefficients: list[int], x: int) -> int:
    value = 0
    for c in reversed(coefficients):
        value = value * x + c
    return value


def make_change(amount: int) -> tuple[int, int, int]:
    tens = fives = 0
    while amount >= 10:
        amount -= 10
        tens += 1
    while amount >= 5:
        amount -= 5
        fives += 1
    return tens, fives, amount


def has_duplicate(xs: list[int]) -> bool:
    seen = set()
    for x in xs:
        if x in seen:
            return True
        seen.add(x)
    return False


def distinct(xs: list[int]) -> list[int]:
    seen, out = set(), []
    for x in xs:
        if x not in seen:
            seen.add(x)
            out.append(x)
    return out


def is_palindrome(xs: list[int]) -> bool:
    i, j = 0, len(xs) - 1
    while i < j:
        if xs[i] != xs[j]:
            return False
        i += 1
        j -= 1
    return True


def is_ascending(xs: list[int]) -> bool:
    for i in range(1, len(xs)):
        if xs[i - 1] > xs[i]:
            return False
    return True


def prefix_sums(xs: list[int]) -> list[int]:
    out, total = [], 0
    for x in xs:
        total += x
        out.append(total)
    return out


def differences(xs: list[int]) -> list[int]:
    out = []
    for i in range(1, len(xs)):
        out.append(xs[i] - xs[i - 1])
    return out


def pair_with_sum(xs: list[int], target: int) -> tuple[int, int]:
    i, j = 0, len(xs) - 1
    while i < j:
        total = xs[i] + xs[j]
        if total == target:
            return i, j
        if total < target:
            i += 1
        else:
            j -= 1
    return -1, -1


def upper_bound(xs: list[int], t: int) -> int:
    lo, hi = 0, len(xs)
    while lo < hi:
        mid = lo + (hi - lo) // 2
        if t < xs[mid]:
            hi = mid
        else:
            lo = mid + 1
    return lo


def until_no_swaps(xs: list[int]) -> list[int]:
    out = list(xs)
    end = len(out)
    swapped = True
    while swapped:
        swapped = False
        for i in range(1, end):
            if out[i - 1] > out[i]:
                out[i - 1], out[i] = out[i], out[i - 1]
                swapped = True
        end -= 1
    return out


def zeros_last(xs: list[int]) -> list[int]:
    out = [x for x in xs if x != 0]
    while len(out) < len(xs):
        out.append(0)
    return out


def longest_run(xs: list[int]) -> int:
    best = run = 1
    for i in range(1, len(xs)):
        run = run + 1 if xs[i] == xs[i - 1] else 1
        best = max(best, run)
    return best


def best_profit(prices: list[int]) -> int:
    lowest, best = prices[0], 0
    for price in prices[1:]:
        best = max(best, price - lowest)
        lowest = min(lowest, price)
    return best


def interleave(xs: list[int], ys: list[int]) -> list[int]:
    out = []
    for x, y in zip(xs, ys):
        out.append(x)
        out.append(y)
    return out


def insert_sorted(xs: list[int], t: int) -> list[int]:
    i = 0
    while i < len(xs) and xs[i] < t:
        i += 1
    return xs[:i] + [t] + xs[i:]


def largest_recursive(xs: list[int]) -> int:
    if len(xs) == 1:
        return xs[0]
    middle = len(xs) // 2
    return max(largest_recursive(xs[:middle]), largest_recursive(xs[middle:]))


def histogram(xs: list[int]) -> list[int]:
    counts = [0] * 10
    for x in xs:
        counts[x] += 1
    return counts


def occurrences(xs: list[int], t: int) -> int:
    counts: dict[int, int] = {}
    for x in xs:
        if x in counts:
            counts[x] += 1
        else:
            counts[x] = 1
    return counts.get(t, 0)


def indices_of(xs: list[int], t: int) -> list[int]:
    return [i for i, x in enumerate(xs) if x == t]


def windows(xs: list[int], k: int) -> list[int]:
    total = sum(xs[:k])
    out = [total]
    for i in range(k, len(xs)):
        total += xs[i] - xs[i - k]
        out.append(total)
    return out


def digital_root(n: int) -> int:
    while n > 9:
        n = n // 10 + n % 10
    return n


def binary_gcd(a: int, b: int) -> int:
    while a != b:
        if a % 2 == 0:
            a //= 2
        elif a > b:
            a -= b
        else:
            b -= a
    return a


def approach(x: int, y: int) -> int:
    while x + y > 0:
        x, y = y - 1, x - 2
    return x


def outgrow(x: int, y: int) -> int:
    steps = 0
    while x > y:
        x, y = x + 1, 2 * y
        steps += 1
    return steps
