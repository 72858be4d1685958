version: 1
key: stats.step
file: stats.py
form: 584c9cda3512
depends:
  (bindings): b4f4cf3137a4
  (signature): 5a5f007690d9
declared: 81c2ae5b3b62
versions: {mathema: 1.0.0, mathema-grammar: 1.0.0, mathema-python: 1.0.0, mathema-search: 1.0.0, mathema-sympy: 1.0.0}
platform: cpython 3.12.1 linux x86_64
installed: cbff4f017666
claims:
  two:
    statement: for x in [0, 1], f(x) == 2
    verdict: falsified
    lines:
      mathematics:
        verdict: falsified
        counterexample: step(x=0.0) returned 1.0, not 2
      computation:
        verdict: falsified
        counterexample: step(x=0.0) returned 1.0, not 2
    witnesses:
    - '{''x'': 0.0}'
  unit:
    statement: for x in [0, 1e16], f(x) == 1
    verdict: falsified
    lines:
      mathematics:
        verdict: proven
        method: algebra
        sketch: The two sides of `x + 1 - x == 1` are the same once expanded by the laws of arithmetic.
      computation:
        verdict: falsified
        counterexample: step(x=1e16) returned 0.0, not 1
        note: stats.py:18  `x + 1.0` loses the 1.0 beside 1e16 (absorption); the problem is well conditioned
          (κ ≈ 0), so the code is at fault, not the input
    witnesses:
    - '{''x'': 1e16}'
acceptances:
- claim: unit
  as: discovery
  of: 0456f5abfe96
  verdicts: proven/falsified
  form: 584c9cda3512
  at: '2026-12-29T15:17:40Z'
  by: tester
  note: known loss
  verified_by: flag
- claim: two
  as: historical
  of: 10ccc0a53794
  verdicts: falsified/falsified
  form: 584c9cda3512
  at: '2026-12-29T15:17:41Z'
  by: tester
  verified_by: flag
checksum: 76a710d4355c5e7af50feb35
