# scipy.special. mathema-numpy applies these rows.
.all: {versions: ">=1.11,<2", raises: NotReal, form: each, missing: spread}
.pair: &pair {signature: "x, y, /", missing: "", raises: Unlifted}
.along: &along {form: along, missing: "", signature: "x, axis=None", defined: len(x) >= 1, raises: Unlifted}

special.expit: {definition: 1 / (1 + exp(-x))}
special.log_expit: {definition: -log(1 + exp(-x))}
special.logit: {definition: log(x / (1 - x))}
special.erf: {definition: erf(x)}
special.erfc: {definition: erfc(x)}
special.ndtr: {definition: erfc(-x / sqrt(2)) / 2}
special.gamma: {definition: gamma(x)}
special.gammaln: {definition: lgamma(x)}
special.beta: {<<: *pair, definition: gamma(x) * gamma(y) / gamma(x + y), defined: x > 0 and y > 0}
special.betaln: {<<: *pair, definition: lgamma(x) + lgamma(y) - lgamma(x + y), defined: x > 0 and y > 0}
special.expm1: {definition: expm1(x)}
special.log1p: {definition: log1p(x)}
special.exp2: {definition: exp2(x)}
special.exp10: {definition: 10.0 ** x}
special.cbrt: {definition: cbrt(x)}
special.exprel: {definition: "ite(x == 0, 1.0, expm1(x) / x)"}
special.entr: {definition: "ite(x == 0, 0.0, -x * log(x))"}
special.xlogy: {<<: *pair, definition: "ite(x == 0, 0.0, x * log(y))"}
special.xlog1py: {<<: *pair, definition: "ite(x == 0, 0.0, x * log1p(y))"}
special.rel_entr: {<<: *pair, definition: "ite(x == 0, 0.0, x * log(x / y))", defined: x >= 0 and y > 0}
special.kl_div: {<<: *pair, definition: "ite(x == 0, y, x * log(x / y) - x + y)", defined: x >= 0 and y > 0}
special.huber: {<<: *pair, definition: "ite(abs(y) <= x, y * y / 2, x * (abs(y) - x / 2))", defined: x >= 0}
special.logsumexp: {<<: *along, definition: log(sum(exp(x)))}
special.softmax: {<<: *along, form: whole, ranks: [1], signature: x, shape: [len(x)], definition: "exp(x[i]) / sum(exp(x))"}
special.log_softmax: {<<: *along, form: whole, ranks: [1], signature: x, shape: [len(x)], definition: "x[i] - log(sum(exp(x)))"}

# Functions with no formula. Each fact also says where the function has a real value.
.fact: &fact {form: "", missing: "", raises: ValueError}
special.ndtri:
  - {<<: *fact, fact: "for p in (0, 1), erfc(-f(p) / sqrt(2)) / 2 == p"}
  - {<<: *fact, fact: "for p in (0, 0.5), f(p) < 0"}
  - {<<: *fact, fact: "for p in [0.5, 1), f(p) >= 0"}
  - {<<: *fact, fact: "for p in (0, 1), q in (0, 1), assuming p <= q, f(p) <= f(q)"}
special.erfinv:
  - {<<: *fact, fact: "for y in (-1, 1), erf(f(y)) == y"}
  - {<<: *fact, fact: "for y in (-1, 1), f(y) * y >= 0"}
  - {<<: *fact, fact: "for x in (-1, 1), y in (-1, 1), assuming x <= y, f(x) <= f(y)"}
special.erfcx:
  - {<<: *fact, fact: "for x in [0, 1e300], 0 < f(x) <= 1"}
special.i0:
  - {<<: *fact, fact: "for x in [-700, 700], 1 - 1e-12 <= f(x) <= cosh(x)"}
special.i1:
  - {<<: *fact, fact: "for x in [0, 700], x / 2 <= f(x) <= sinh(x)"}
special.i0e:
  - {<<: *fact, fact: "for x in [-1e300, 1e300], 0 < f(x) <= 1"}
special.j0:
  - {<<: *fact, fact: "for x in [-1e300, 1e300], -0.403 <= f(x) <= 1"}
special.j1:
  - {<<: *fact, fact: "for x in [-1e300, 1e300], -0.582 <= f(x) <= 0.582"}
special.k0:
  - {<<: *fact, fact: "for x in [1e-300, 700], f(x) > 0"}
special.k1:
  - {<<: *fact, fact: "for x in [1e-300, 700], f(x) > 0"}
special.exp1:
  - {<<: *fact, fact: "for x in [1e-300, 700], f(x) > 0"}
special.ellipk:
  - {<<: *fact, fact: "for m in [0, 1), f(m) >= pi / 2"}
special.ellipe:
  - {<<: *fact, fact: "for m in [0, 1], 1 - 1e-12 <= f(m) <= pi / 2 + 1e-12"}
special.digamma:
  - {<<: *fact, fact: "for x in [1e-6, 1e6], log(x) - 1 / x <= f(x) <= log(x)"}
special.gammainc:
  - {<<: *fact, signature: "a, x, /", fact: "for a in [1e-6, 1e6], x in [0, 1e300], 0 <= f(a, x) <= 1"}
special.gammaincc:
  - {<<: *fact, signature: "a, x, /", fact: "for a in [1e-6, 1e6], x in [0, 1e300], 0 <= f(a, x) <= 1"}
special.chdtr:
  - {<<: *fact, signature: "v, x, /", fact: "for v in [1e-6, 1e6], x in [0, 1e300], 0 <= f(v, x) <= 1"}
special.chdtrc:
  - {<<: *fact, signature: "v, x, /", fact: "for v in [1e-6, 1e6], x in [0, 1e300], 0 <= f(v, x) <= 1"}
special.stdtr:
  - {<<: *fact, signature: "v, t, /", fact: "for v in [1e-3, 1e6], t in [-1e100, 1e100], 0 <= f(v, t) <= 1"}
special.betainc:
  - {<<: *fact, signature: "a, b, x, /", fact: "for a in [1e-3, 1e6], b in [1e-3, 1e6], x in [0, 1], 0 <= f(a, b, x) <= 1"}
