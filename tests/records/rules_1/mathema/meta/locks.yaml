version: 1
locks:
  stats.checksum:
    at: '2026-12-29T15:17:44Z'
    by: tester
    form: 57f295da6f0c
    file: stats.py
    deep: true
    reaches:
      (bindings): f55d5da0c4a9
      stats.Terms: ceb057fe1666
    checksum: 94e70db6690a9e3b2ba60f9a
  stats.variance:
    at: '2026-12-29T15:17:45Z'
    by: tester
    form: 1fcb20f0750c
    file: stats.py
    deep: false
    reaches:
      (bindings): b4f4cf3137a4
    checksum: 3eea5ae1ca1ff4b925107ce2
