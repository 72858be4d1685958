version: 1
key: stats.variance
file: stats.py
form: 1fcb20f0750c
depends:
  (bindings): b4f4cf3137a4
  (signature): c16bf16e9d7d
declared: 66b3eefe8d3b
versions: {mathema: 1.0.0, mathema-grammar: 1.0.0, mathema-interval: 1.0.0, mathema-python: 1.0.0, mathema-search: 1.0.0,
  mathema-sympy: 1.0.0, mathema-z3: 1.0.0}
platform: cpython 3.12.1 linux x86_64
claims:
  positive:
    statement: for a in [0, 10], b in [0, 10], f(a, b) >= 0
    verdict: proven
    lines:
      mathematics:
        verdict: proven
        method: real arithmetic
        sketch: Z3 finds that no values in range break `(a * a + b * b) / 2 - ((a + b) / 2)^2 >= 0`.
      computation:
        verdict: proven
        method: error bounds
        sketch: '`(a * a + b * b) / 2 - ((a + b) / 2)^2 >= 0` is true over the reals, and errors bounded
          on the whole domain cannot break it. No operation fails or overflows. Library errors are taken
          to be under these ulps, as tested here: `pow` 1.'
lock:
  at: '2026-12-29T15:17:45Z'
  by: tester
  form: 1fcb20f0750c
  checksum: 3eea5ae1ca1ff4b925107ce2
checksum: dab8d0df3f5c6e1ac37176da
