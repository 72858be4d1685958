version: 1
key: stats.checksum
file: stats.py
form: 57f295da6f0c
depends:
  (bindings): f55d5da0c4a9
  (signature): dd3d771ddc97
  stats.Terms: ceb057fe1666
declared: 77f0145c3e97
versions: {mathema: 1.0.0, mathema-grammar: 1.0.0, mathema-numpy: 1.0.0, mathema-python: 1.0.0, mathema-search: 1.0.0}
platform: cpython 3.12.1 linux x86_64
installed: cbff4f017666
claims:
  natural:
    statement: for n in {1, 2, 3}, f(n) >= 0
    verdict: holds
    lines:
      mathematics:
        verdict: holds
        n: 3
        note: stats.py:31 no axiom describes `str.encode`
      computation:
        verdict: holds
        n: 3
  sampled:
    statement: for n in N, f(n) >= 1
    verdict: holds
    lines:
      mathematics:
        verdict: holds
        n: 1403
        note: stats.py:31 no axiom describes `str.encode`
      computation:
        verdict: holds
        n: 1403
        note: '|inf| = 1.7976931348623157e308'
acceptances:
- claim: sampled
  as: evidence
  of: a2c98df745f6
  verdicts: holds/holds
  form: 57f295da6f0c
  at: '2026-12-29T15:17:43Z'
  by: tester
  verified_by: flag
lock:
  at: '2026-12-29T15:17:44Z'
  by: tester
  form: 57f295da6f0c
  checksum: 94e70db6690a9e3b2ba60f9a
checksum: 34dc27cba0eab0a4a8cf58dc
