# Model-written and model-labelled.
- id: nonlinear-bit-count
  target: programs:bit_count
  claim: "for n in N, 0 <= f(n) <= n"
  truth: true
- id: nonlinear-euclid
  target: programs:euclid
  claim: "for a in N, b in N, f(a, b) == gcd(a, b)"
  truth: true
- id: lists-best-stretch
  target: programs:best_stretch
  claim: "for xs in Z^n, f(xs) >= max(xs) and f(xs) >= sum(xs) and f(xs) >= 0"
  truth: true
- id: nonlinear-newton-root
  target: programs:newton_root
  claim: "for n in N, f(n)^2 <= n < (f(n) + 1)^2"
  truth: true
- id: nonlinear-power-mod
  target: programs:power_mod
  claim: "for base in Z, exponent in N, modulus in [1, oo) subset Z, 0 <= f(base, exponent, modulus) < modulus"
  truth: true
- id: nonlinear-floor-log2
  target: programs:floor_log2
  claim: "for n in [1, oo) subset Z, 2^f(n) <= n < 2^(f(n) + 1)"
  truth: true
- id: nonlinear-next-power-of-two
  target: programs:next_power_of_two
  claim: "for n in [1, oo) subset Z, n <= f(n) < 2*n"
  truth: true
- id: nonlinear-digit-count
  target: programs:digit_count
  claim: "for n in N, n < 10^f(n)"
  truth: true
- id: nonlinear-strip-twos
  target: programs:strip_twos
  claim: "for n in [1, oo) subset Z, f(n)[0] * 2^f(n)[1] == n and f(n)[0] % 2 == 1"
  truth: true
- id: nonlinear-smallest-factor
  target: programs:smallest_factor
  claim: "for n in [2, oo) subset Z, n % f(n) == 0 and 2 <= f(n) <= n"
  truth: true
- id: lists-prime-factors
  target: programs:prime_factors
  claim: "for n in [2, oo) subset Z, all(p >= 2 for p in f(n))"
  truth: true
- id: nonlinear-fibonacci-pair
  target: programs:fibonacci_pair
  claim: "for n in N, abs(f(n)[1]^2 - f(n)[0]*f(n)[1] - f(n)[0]^2) == 1"
  truth: true
- id: nonlinear-geometric-total
  target: programs:geometric_total
  claim: "for ratio in [2, 9] subset Z, n in N, (ratio - 1)*f(ratio, n) == ratio^n - 1"
  truth: true
- id: nonlinear-sum-of-cubes
  target: programs:sum_of_cubes
  claim: "for n in N, 4*f(n) == n^2*(n + 1)^2"
  truth: true
- id: nonlinear-triangular-root
  target: programs:triangular_root
  claim: "for n in N, f(n)*(f(n) + 1) <= 2*n < (f(n) + 1)*(f(n) + 2)"
  truth: true
- id: nonlinear-hanoi-moves
  target: programs:hanoi_moves
  claim: "for n in [0, 200] subset Z, f(n) == 2^n - 1"
  truth: true
- id: nonlinear-fast-power
  target: programs:fast_power
  claim: "for x in [-9, 9] subset Z, n in N, f(x, n) == x^n"
  truth: true
- id: nonlinear-alternating-sum
  target: programs:alternating_sum
  claim: "for n in N, (n - f(n)) % 11 == 0"
  truth: true
- id: nonlinear-root-by-search
  target: programs:root_by_search
  claim: "for n in N, f(n)^2 <= n < (f(n) + 1)^2"
  truth: true
- id: lists-bits-of
  target: programs:bits_of
  claim: "for n in N, all(0 <= b <= 1 for b in f(n)) and n < 2^len(f(n))"
  truth: true
- id: lists-bits-of-again
  target: programs:bits_of
  claim: "for n in [1, oo) subset Z, sum(b * 2^i for i, b in enumerate(f(n))) == n"
  truth: true
- id: lists-horner
  target: programs:horner
  claim: "for coefficients in Z^n, f(coefficients, 1) == sum(coefficients)"
  truth: true
- id: nonlinear-make-change
  target: programs:make_change
  claim: "for amount in N, 10*f(amount)[0] + 5*f(amount)[1] + f(amount)[2] == amount and f(amount)[1] <= 1"
  truth: true
- id: lists-has-duplicate
  target: programs:has_duplicate
  claim: "for xs in Z^n, f(xs) == (len(set(xs)) < len(xs))"
  truth: true
- id: lists-distinct
  target: programs:distinct
  claim: "for xs in Z^n, set(f(xs)) == set(xs)"
  truth: true
- id: lists-is-palindrome
  target: programs:is_palindrome
  claim: "for xs in Z^n, f(xs) == (xs == xs[::-1])"
  truth: true
- id: lists-is-ascending
  target: programs:is_ascending
  claim: "for xs in Z^n, f(xs) == (xs == sorted(xs))"
  truth: true
- id: lists-prefix-sums
  target: programs:prefix_sums
  claim: "for xs in Z^n, len(f(xs)) == len(xs) and f(xs)[-1] == sum(xs)"
  truth: true
- id: lists-differences
  target: programs:differences
  claim: "for xs in Z^n, sum(f(xs)) == xs[-1] - xs[0]"
  truth: true
- id: lists-pair-with-sum
  target: programs:pair_with_sum
  claim: "for xs in Z^n, target in Z, f(xs, target)[0] == -1 or xs[f(xs, target)[0]] + xs[f(xs, target)[1]] == target"
  truth: true
- id: lists-upper-bound
  target: programs:upper_bound
  claim: "for xs in Z^n, t in Z, assuming xs == sorted(xs), f(xs, t) == sum(1 for x in xs if x <= t)"
  truth: true
- id: lists-until-no-swaps
  target: programs:until_no_swaps
  claim: "for xs in Z^n, f(xs) == sorted(xs)"
  truth: true
- id: lists-zeros-last
  target: programs:zeros_last
  claim: "for xs in Z^n, len(f(xs)) == len(xs) and sum(f(xs)) == sum(xs)"
  truth: true
- id: lists-longest-run
  target: programs:longest_run
  claim: "for xs in Z^n, 1 <= f(xs) <= len(xs)"
  truth: true
- id: lists-best-profit
  target: programs:best_profit
  claim: "for prices in Z^n, 0 <= f(prices) <= max(prices) - min(prices)"
  truth: true
- id: lists-interleave
  target: programs:interleave
  claim: "for xs in Z^n, ys in Z^n, len(f(xs, ys)) == 2*len(xs) and sum(f(xs, ys)) == sum(xs) + sum(ys)"
  truth: true
- id: lists-insert-sorted
  target: programs:insert_sorted
  claim: "for xs in Z^n, t in Z, assuming xs == sorted(xs), f(xs, t) == sorted(f(xs, t))"
  truth: true
- id: lists-largest-recursive
  target: programs:largest_recursive
  claim: "for xs in Z^n, f(xs) == max(xs)"
  truth: true
- id: lists-histogram
  target: programs:histogram
  claim: "for xs in ([0, 9] subset Z)^n, sum(f(xs)) == len(xs)"
  truth: true
- id: lists-occurrences
  target: programs:occurrences
  claim: "for xs in Z^n, t in Z, f(xs, t) == count(xs, t)"
  truth: true
- id: lists-indices-of
  target: programs:indices_of
  claim: "for xs in Z^n, t in Z, all(xs[i] == t for i in f(xs, t))"
  truth: true
- id: lists-windows
  target: programs:windows
  claim: "for xs in Z^n, k in [1, oo) subset Z, assuming k <= len(xs), len(f(xs, k)) == len(xs) - k + 1"
  truth: true
- id: nonlinear-digital-root
  target: programs:digital_root
  claim: "for n in N, f(n) % 9 == n % 9 and 0 <= f(n) <= 9"
  truth: true
- id: ending-binary-gcd
  target: programs:binary_gcd
  claim: "for a in [1, oo) subset Z, b in [1, oo) subset Z, terminates(f)"
  truth: true
- id: ending-approach
  target: programs:approach
  claim: "for x in Z, y in Z, terminates(f)"
  truth: true
- id: ending-outgrow
  target: programs:outgrow
  claim: "for x in Z, y in [1, oo) subset Z, terminates(f)"
  truth: true
- id: modular-discounted
  target: callers:discounted
  claim: "for price in [1, 100], points in [0, 1000] subset Z, goal in [1000, 5000] subset Z, 0.69*price <= f(price, points, goal) <= price"
  truth: true
- id: modular-two-slots
  target: callers:two_slots
  claim: "for key in [0, 900] subset Z, size in [1, 64] subset Z, 0 <= f(key, size) <= 2*size - 2"
  truth: true
- id: modular-faded
  target: callers:faded
  claim: "for start in [0, 1], end in [2, 3], t in [0, 10], 0 <= f(start, end, t) <= 3.001"
  truth: true
- id: rounding-slope
  target: floats:slope
  claim: "for x0 in [0, 10], x1 in [0, 10], rise in [-5, 5], assuming x1 >= x0 + 0.25, roundoff(f(x0, x1, rise)) <= 1e-12"
  truth: true
- id: rounding-leg
  target: floats:leg
  claim: "for hypotenuse in [1, 10], other in [0, 10], assuming hypotenuse >= other + 0.5, roundoff(f(hypotenuse, other)) <= 1e-13"
  truth: true
- id: rounding-huber
  target: floats:huber
  claim: "for x in [0, 50], delta in [1, 3], roundoff(f(x, delta)) <= 1e-13"
  truth: true
- id: rounding-banded-tax
  target: floats:banded_tax
  claim: "for income in [0, 1000], allowance in [50, 200], roundoff(f(income, allowance)) <= 1e-12"
  truth: true
- id: rounding-relaxed
  target: floats:relaxed
  claim: "for x in [0, 100], goal in [0, 100], roundoff(f(x, goal)) <= 1e-12"
  truth: true
- id: rounding-swing
  target: floats:swing
  claim: "for position in [-1, 1], speed in [-1, 1], roundoff(f(position, speed)) <= 1e-13"
  truth: true
- id: rounding-energy
  target: floats:energy
  claim: "for v in [-2, 2]^n, assuming dim(v) <= 1000, roundoff(f(v)) <= 1e-9"
  truth: true
