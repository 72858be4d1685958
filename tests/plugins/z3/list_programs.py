"""Algorithms on lists as textbooks write them, with claims that are true and that are not."""

# Far from every input that a search draws, so that only a prover can tell.
RARE = 918_273_645


def insertion_sort(xs):
    out = list(xs)
    for i in range(1, len(out)):
        key = out[i]
        j = i - 1
        while j >= 0 and key < out[j]:
            out[j + 1] = out[j]
            j -= 1
        out[j + 1] = key
    return out


def sinking_sort(xs):
    out = xs[:]
    for i in range(len(out)):
        j = i
        while j > 0 and out[j - 1] > out[j]:
            out[j - 1], out[j] = out[j], out[j - 1]
            j -= 1
    return out


def selection_sort(xs):
    out = list(xs)
    for i in range(len(out)):
        least = i
        for j in range(i + 1, len(out)):
            if out[j] < out[least]:
                least = j
        out[i], out[least] = out[least], out[i]
    return out


def bubble_sort(xs):
    out = list(xs)
    n = len(out)
    for i in range(n):
        for j in range(n - i - 1):
            if out[j] > out[j + 1]:
                out[j], out[j + 1] = out[j + 1], out[j]
    return out


def binary_search(xs, t):
    lo, hi = 0, len(xs) - 1
    while lo <= hi:
        mid = lo + (hi - lo) // 2
        if xs[mid] == t:
            return mid
        if xs[mid] < t:
            lo = mid + 1
        else:
            hi = mid - 1
    return -1


def first_in_sorted(xs, t):
    lo, hi = 0, len(xs)
    while lo < hi:
        mid = (lo + hi) // 2
        if t == xs[mid] and (mid == 0 or t != xs[mid - 1]):
            return mid
        if t <= xs[mid]:
            hi = mid
        else:
            lo = mid + 1
    return -1


def recursive_search(xs, t):
    def between(start, end):
        if start == end:
            return -1
        mid = start + (end - start) // 2
        if t < xs[mid]:
            return between(start, mid)
        if t > xs[mid]:
            return between(mid + 1, end)
        return mid

    return between(0, len(xs))


def merge(xs, ys):
    out = []
    i = j = 0
    while i < len(xs) and j < len(ys):
        if xs[i] <= ys[j]:
            out.append(xs[i])
            i += 1
        else:
            out.append(ys[j])
            j += 1
    out.extend(xs[i:] or ys[j:])
    return out


def place_of_largest(xs):
    best = 0
    for i in range(1, len(xs)):
        if xs[i] > xs[best]:
            best = i
    return best


def evens(xs):
    return [x for x in xs if x % 2 == 0]


def split(xs, pivot):
    low, high = [], []
    for x in xs:
        if x < pivot:
            low.append(x)
        else:
            high.append(x)
    return low, high


def unique(xs):
    out = []
    for x in xs:
        if x not in out:
            out.append(x)
    return out


def without_runs(xs):
    out = []
    for x in xs:
        if not out or out[-1] != x:
            out.append(x)
    return out


def running_totals(xs):
    out = [0]
    for x in xs:
        out.append(out[-1] + x)
    return out


def mirrored(xs):
    out = list(xs)
    for i in range(len(out) // 2):
        out[i], out[-1 - i] = out[-1 - i], out[i]
    return out


def clip_in_place(xs):
    for i, x in enumerate(xs):
        if x < 0:
            xs[i] = 0


def partition(xs, pivot):
    cut = 0
    for i in range(len(xs)):
        if xs[i] < pivot:
            xs[i], xs[cut] = xs[cut], xs[i]
            cut += 1
    return cut


def histogram(xs, size):
    counts = [0] * size
    for x in xs:
        counts[x] += 1
    return counts


def tally(xs):
    counts = {}
    for x in xs:
        counts[x] = counts.get(x, 0) + 1
    return counts


def tally_by_test(xs):
    counts = {}
    for x in xs:
        if x in counts:
            counts[x] += 1
        else:
            counts[x] = 1
    return counts


def tally_that_forgets(xs):
    counts = {}
    for x in xs:
        counts[x] = (0 if x == RARE else counts.get(x, 0)) + 1
    return counts


def tally_that_raises(xs):
    counts = {}
    for x in xs:
        counts[x] = (counts[x] if x == RARE else counts.get(x, 0)) + 1
    return counts


def unique_but_for_one(xs):
    out = []
    for x in xs:
        if x not in out or x == RARE:
            out.append(x)
    return out


def drained(xs):
    stack, out = list(xs), []
    while stack:
        out.append(stack.pop())
    return out


def is_palindrome(xs):
    i, j = 0, len(xs) - 1
    while i < j:
        if xs[i] != xs[j]:
            return False
        i, j = i + 1, j - 1
    return True


def is_sorted(xs):
    for i in range(len(xs) - 1):  # noqa: SIM110
        if xs[i] > xs[i + 1]:
            return False
    return True


def positions(xs, t):
    return [i for i, x in enumerate(xs) if x == t]


def inserted(xs, value):
    i = 0
    while i < len(xs) and xs[i] < value:
        i += 1
    out = list(xs)
    out.insert(i, value)
    return out


def inserted_at(xs, place):
    out = list(xs)
    out.insert(place, 7)
    return out


def total(xs):
    return xs[0] + total(xs[1:]) if xs else 0


def largest(xs):
    if len(xs) == 1:
        return xs[0]
    half = len(xs) // 2
    return max(largest(xs[:half]), largest(xs[half:]))


def backwards(xs):
    return backwards(xs[1:]) + xs[:1] if xs else []


def merge_sort(xs):
    if len(xs) <= 1:
        return xs[:]
    half = len(xs) // 2
    return merge(merge_sort(xs[:half]), merge_sort(xs[half:]))


def quicksort(xs):
    if not xs:
        return []
    pivot = xs[0]
    lesser = quicksort([x for x in xs[1:] if x < pivot])
    greater = quicksort([x for x in xs[1:] if x >= pivot])
    return lesser + [pivot] + greater  # noqa: RUF005


def sort_that_loses_one(xs):
    out = list(xs)
    for i in range(1, len(out)):
        key, j = out[i], i
        while j > 0 and out[j - 1] > key:
            out[j] = out[j - 1]
            j -= 1
        if i != RARE:
            out[j] = key
    return out


def sort_that_stops_short(xs):
    out = list(xs)
    for i in range(1, len(out)):
        j = i
        while j > 0 and out[j - 1] > out[j] and i - j < RARE:
            out[j - 1], out[j] = out[j], out[j - 1]
            j -= 1
    return out


def search_that_skips(xs, t):
    lo, hi = 0, len(xs)
    while lo < hi:
        mid = (lo + hi) // 2
        if xs[mid] < t:
            lo = mid + 1 + (mid == RARE and mid + 1 < hi)
        else:
            hi = mid
    return lo


def search_that_stalls(xs, t):
    lo, hi = 0, len(xs)
    while lo < hi:
        mid = (lo + hi) // 2
        if xs[mid] < t:
            lo = mid + (mid != RARE)
        else:
            hi = mid
    return lo


def store_from_the_end(xs):
    out = list(xs)
    for i in range(len(out)):
        out[-1 if i == RARE else i] = 0
    return out


def store_past_the_end(xs):
    out = list(xs)
    for i in range(len(out)):
        out[i] = 0
        out[i + (i == RARE)] = 0
    return out


def store_through_an_alias(xs):
    out = [0] * len(xs)
    other = out if len(xs) == RARE else list(xs)
    for i in range(len(xs)):
        out[i] = 0
        other[i] = 1
    return out


def store_ahead_of_the_iterator(xs):
    items, seen = list(xs), []
    for i, x in enumerate(items):
        seen.append(x)
        if i == RARE and i + 1 < len(items):
            items[i + 1] += 1
    return seen


def grow_under_the_iterator(xs):
    items, count = list(xs), 0
    for _ in items:
        count += 1
        if count == RARE:
            items.append(0)
    return count


def pop_once_too_often(xs):
    stack = list(xs)
    while stack:
        stack.pop()
        if len(xs) == RARE + 1:
            stack.pop()
            stack.pop()
    return len(stack)


def keep_one_odd(xs):
    return [x for x in xs if x % 2 == 0 or x == RARE]


def total_that_skips(xs):
    return xs[0] + total_that_skips(xs[1 + (len(xs) == RARE) :]) if xs else 0


def total_that_stalls(xs):
    return xs[0] + total_that_stalls(xs[int(len(xs) != RARE) :]) if xs else 0


def quicksort_that_loses_one(xs):
    if not xs:
        return []
    lesser = quicksort_that_loses_one([x for x in xs[1:] if x < xs[0]])
    greater = quicksort_that_loses_one([x for x in xs[1:] if x >= xs[0] and x != RARE])
    return lesser + xs[:1] + greater


SORTS = "for xs in Z^n, f(xs) == sorted(xs)"
IN_SORTED = "for xs in Z^n, t in Z, assuming xs == sorted(xs), "
FINDS = "(f(xs, t) == -1 and t not in xs) or (f(xs, t) >= 0 and xs[f(xs, t)] == t)"
ASCENDING = "all({0}[i] <= {0}[i + 1] for i in range(len({0}) - 1))"
TWO_SORTED = "for xs in Z^n, ys in Z^m, assuming xs == sorted(xs) and ys == sorted(ys), "

TRUE = [
    (insertion_sort, SORTS),
    (sinking_sort, "for xs in R^n, f(xs) == sorted(xs)"),
    (selection_sort, SORTS),
    (bubble_sort, SORTS),
    (binary_search, IN_SORTED + FINDS),
    (binary_search, f"for xs in Z^n, t in Z, assuming {ASCENDING.format('xs')}, {FINDS}"),
    (first_in_sorted, IN_SORTED + FINDS),
    (recursive_search, IN_SORTED + FINDS),
    (merge, TWO_SORTED + "f(xs, ys) == sorted(f(xs, ys))"),
    (merge, "for xs in Z^n, ys in Z^m, t in Z, count(f(xs, ys), t) == count(xs, t) + count(ys, t)"),
    (place_of_largest, "for xs in Z^n, xs[f(xs)] == max(xs)"),
    (evens, "for xs in Z^n, all(x % 2 == 0 and x in xs for x in f(xs))"),
    (split, "for xs in Z^n, p in Z, sum(f(xs, p)[0]) + sum(f(xs, p)[1]) == sum(xs)"),
    (unique, "for xs in Z^n, all(x in f(xs) for x in xs) and len(f(xs)) <= len(xs)"),
    (without_runs, "for xs in Z^n, all(f(xs)[i] != f(xs)[i + 1] for i in range(len(f(xs)) - 1))"),
    (running_totals, "for xs in Z^n, f(xs)[-1] == sum(xs)"),
    (running_totals, "for xs in N^n, " + ASCENDING.format("f(xs)")),
    (mirrored, "for xs in Z^n, f(xs) == xs[::-1]"),
    (clip_in_place, "for xs in Z^n, after f(xs), all(x >= 0 for x in xs)"),
    (partition, "for xs in Z^n, p in Z, after f(xs, p), all(x >= p for x in xs[result:])"),
    (partition, "for xs in Z^n, p in Z, after f(xs, p), sorted(xs) == sorted(old(xs))"),
    (histogram, "for xs in N^n, k in N, assuming max(xs) < k, sum(f(xs, k)) == len(xs)"),
    (drained, "for xs in Z^n, f(xs) == xs[::-1]"),
    (is_palindrome, "for xs in Z^n, f(xs) == (xs == xs[::-1])"),
    (total, "for xs in Z^n, f(xs) == sum(xs)"),
    (largest, "for xs in Z^n, f(xs) == max(xs)"),
    (backwards, "for xs in Z^n, f(xs) == xs[::-1]"),
    (merge_sort, SORTS),
    (quicksort, SORTS),
    (is_sorted, "for xs in Z^n, f(xs) == (xs == sorted(xs))"),
    (positions, "for xs in Z^n, t in Z, all(xs[i] == t for i in f(xs, t))"),
    (inserted, IN_SORTED + "f(xs, t) == sorted(f(xs, t))"),
    (unique, "for xs in Z^n, set(f(xs)) == set(xs) and len(f(xs)) == len(set(xs))"),
    (tally, "for xs in Z^n, sum(f(xs).values()) == len(xs) and set(f(xs)) == set(xs)"),
    (tally_by_test, "for xs in Z^n, all(1 <= c <= len(xs) for c in f(xs).values())"),
]

FALSE = [
    (sort_that_loses_one, SORTS),
    (sort_that_stops_short, SORTS),
    (search_that_skips, IN_SORTED + "all(x < t for x in xs[:f(xs, t)])"),
    (search_that_stalls, IN_SORTED + "all(x < t for x in xs[:f(xs, t)])"),
    (store_from_the_end, "for xs in Z^n, all(x == 0 for x in f(xs))"),
    (store_past_the_end, "for xs in Z^n, all(x == 0 for x in f(xs))"),
    (store_through_an_alias, "for xs in Z^n, all(x == 0 for x in f(xs))"),
    (store_ahead_of_the_iterator, "for xs in Z^n, f(xs) == xs"),
    (grow_under_the_iterator, "for xs in Z^n, f(xs) == len(xs)"),
    (pop_once_too_often, "for xs in Z^n, f(xs) == 0"),
    (keep_one_odd, "for xs in Z^n, all(x % 2 == 0 for x in f(xs))"),
    (total_that_skips, "for xs in Z^n, f(xs) == sum(xs)"),
    (total_that_stalls, "for xs in Z^n, f(xs) == sum(xs)"),
    (quicksort_that_loses_one, SORTS),
    (binary_search, "for xs in Z^n, t in Z, " + FINDS),
    (merge, "for xs in Z^n, ys in Z^m, f(xs, ys) == sorted(f(xs, ys))"),
    (evens, "for xs in Z^n, len(f(xs)) >= 1"),
    (evens, "for xs in Z^n, set(f(xs)) == set(xs)"),
    (unique_but_for_one, "for xs in Z^n, len(f(xs)) == len(set(xs))"),
    (tally, "for xs in Z^n, len(f(xs)) == len(xs)"),
    (inserted_at, "for xs in Z^n, i in [-9, -1] subset Z, f(xs, i)[-1] == 7"),
    (tally_that_forgets, "for xs in Z^n, sum(f(xs).values()) == len(xs)"),
    (tally_that_raises, "for xs in Z^n, sum(f(xs).values()) == len(xs)"),
    (histogram, "for xs in N^n, k in N, assuming max(xs) <= k, sum(f(xs, k)) == len(xs)"),
]
