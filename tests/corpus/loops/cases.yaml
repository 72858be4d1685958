# Model-written and model-labelled.
- id: nonlinear-cube
  target: polynomials:cube
  claim: for n in N, f(n) == n^3
  truth: true
- id: nonlinear-doubling-division
  target: polynomials:doubling_division
  claim: for x in N, y in [1, oo) subset Z, f(x, y)[0]*y + f(x, y)[1] == x and 0 <= f(x, y)[1] < y
  truth: true
- id: nonlinear-binary-division
  target: polynomials:binary_division
  claim: for a in N, b in [1, oo) subset Z, f(a, b)[0]*b + f(a, b)[1] == a and 0 <= f(a, b)[1] < b
  truth: true
- id: nonlinear-hardware-division
  target: polynomials:hardware_division
  claim: for a in N, b in [1, oo) subset Z, f(a, b)[0]*b + f(a, b)[1] == a and 0 <= f(a, b)[1] < b
  truth: true
- id: nonlinear-counting-division
  target: polynomials:counting_division
  claim: for x in N, y in [1, oo) subset Z, f(x, y)[0]*y + f(x, y)[1] == x and 0 <= f(x, y)[1] < y
  truth: true
- id: nonlinear-bezout-by-subtraction
  target: polynomials:bezout_by_subtraction
  claim: for x in [1, oo) subset Z, y in [1, oo) subset Z, f(x, y)[0] == x*f(x, y)[1] + y*f(x, y)[2]
  truth: true
- id: nonlinear-bezout-nested
  target: polynomials:bezout_nested
  claim: for x in N, y in N, f(x, y)[0] == x*f(x, y)[1] + y*f(x, y)[2]
  truth: true
- id: nonlinear-bezout
  target: polynomials:bezout
  claim: for x in N, y in N, f(x, y)[0] == x*f(x, y)[1] + y*f(x, y)[2]
  truth: true
- id: nonlinear-fermat
  target: polynomials:fermat
  claim: for n in [1, oo) subset Z, root in N, assuming terminates(f), 4*n == (f(n, root)[0] - 1)^2 - (f(n, root)[1] - 1)^2
  truth: true
- id: nonlinear-geometric
  target: polynomials:geometric
  claim: for z in [-9, 9] subset Z, k in [1, oo) subset Z, f(z, k) == -1
  truth: true
- id: nonlinear-multiple
  target: polynomials:multiple
  claim: for a in [1, oo) subset Z, b in [1, oo) subset Z, f(a, b)[0]*f(a, b)[1] == 2*a*b
  truth: true
- id: nonlinear-multiple-nested
  target: polynomials:multiple_nested
  claim: for a in [1, oo) subset Z, b in [1, oo) subset Z, f(a, b)[0]*f(a, b)[1] == a*b
  truth: true
- id: nonlinear-product
  target: polynomials:product
  claim: for a in Z, b in N, f(a, b) == a*b
  truth: true
- id: nonlinear-product-by-bits
  target: polynomials:product_by_bits
  claim: for a in Z, b in N, f(a, b) == a*b
  truth: true
- id: nonlinear-product-by-cases
  target: polynomials:product_by_cases
  claim: for x in N, y in N, f(x, y) == x*y
  truth: true
- id: nonlinear-power
  target: polynomials:power
  claim: for x in [-9, 9] subset Z, n in N, f(x, n) == x^n
  truth: true
- id: nonlinear-fifth-powers
  target: polynomials:fifth_powers
  claim: for k in N, 12*f(k) == 2*k^6 + 6*k^5 + 5*k^4 - k^2
  truth: true
- id: nonlinear-root
  target: polynomials:root
  claim: for n in N, f(n)^2 <= n < (f(n) + 1)^2
  truth: true
- id: nonlinear-root-by-bits
  target: polynomials:root_by_bits
  claim: for n in N, f(n)^2 <= n < (f(n) + 1)^2
  truth: true
- id: nonlinear-root-by-halving
  target: polynomials:root_by_halving
  claim: for n in N, f(n)^2 <= n < (f(n) + 1)^2
  truth: true
- id: nonlinear-cube-root
  target: polynomials:cube_root
  claim: for n in N, f(n)^3 <= n < (f(n) + 1)^3
  truth: true
- id: nonlinear-alternating-digits
  target: polynomials:alternating_digits
  claim: for n in N, (n - f(n)) % 11 == 0
  truth: true
- id: nonlinear-octal-digits
  target: polynomials:octal_digits
  claim: for n in N, f(n) % 7 == n % 7
  truth: true
- id: nonlinear-triples
  target: polynomials:triples
  claim: for n in N, 6*f(n) == n*(n - 1)*(n - 2)
  truth: true
- id: nonlinear-grid
  target: polynomials:grid
  claim: for rows in N, columns in N, f(rows, columns) == rows*columns
  truth: true
- id: ending-thrown
  target: endings:thrown
  claim: for x in Z, y in Z, z in Z, terminates(f)
  truth: true
- id: ending-countdown
  target: endings:countdown
  claim: for hours in N, minutes in N, seconds in N, terminates(f)
  truth: true
- id: ending-refilled
  target: endings:refilled
  claim: for x in Z, y in Z, terminates(f)
  truth: true
- id: ending-scan
  target: endings:scan
  claim: for n in Z, m in Z, terminates(f)
  truth: true
- id: ending-chase
  target: endings:chase
  claim: for x in Z, y in Z, terminates(f)
  truth: true
- id: ending-thirds-assumed
  target: endings:thirds
  claim: for n in Z, assuming terminates(f), 3*f(n) == n
  truth: true
- id: ending-thirds-premise
  target: endings:thirds
  claim: for n in N, assuming n % 3 == 0, terminates(f)
  truth: true
- id: ending-hailstones-assumed
  target: endings:hailstones
  claim: for n in Z, assuming terminates(f), f(n) == 1
  truth: true
- id: ending-rows-of
  target: endings:rows_of
  claim: for n in N, step in [1, oo) subset Z, terminates(f)
  truth: true
- id: ending-thirds-endless
  target: endings:thirds
  claim: for n in N, terminates(f)
  truth: false
- id: ending-hailstones-endless
  target: endings:hailstones
  claim: for n in N, terminates(f)
  truth: false
- id: ending-stuck-root-endless
  target: endings:stuck_root
  claim: for n in N, f(n)^2 <= n
  truth: false
- id: ending-rows-of-endless
  target: endings:rows_of
  claim: for n in N, step in N, terminates(f)
  truth: false
- id: ending-bisect-root-endless
  target: endings:bisect_root
  claim: for x in [1, 1e20], f(x) >= 0
  truth: float-false
- id: ending-tenths-endless
  target: endings:tenths
  claim: for n in [0, 50] subset Z, terminates(f)
  truth: float-false
