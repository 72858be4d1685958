# numpy's functions. mathema-numpy applies these rows, and sees to axes, dtypes and `out`.
# Where a definition is undefined, numpy gives an infinity or nan.
.all: {versions: ">=1.26,<3", raises: NotReal}
.each: &each {form: each, missing: spread}
.pair: &pair {form: each, missing: spread, signature: "x, y, /"}
.compare: &compare {form: each, missing: "false", signature: "x, y, /"}
.strict: &strict {form: each, signature: "x, y, /"}
.along: &along {form: along, signature: "x, axis=None, *, keepdims=False"}
.skipping: &skipping {<<: *along, missing: skipped}
.some: &some {<<: *along, defined: len(x) >= 1}
.extreme: &extreme {<<: *some, raises: ValueError, same_floats: true}
.spread: &spread
  form: along
  signature: "x, axis=None, *, ddof=0, keepdims=False"
  defined: len(x) > ddof and len(x) >= 1
.running: &running {form: along, signature: "x, axis=None", shape: [len(x)]}
.quantile: &quantile {form: along, signature: "x, q, axis=None", raises: Unlifted}

# Arithmetic.
add: {<<: *pair, definition: x + y, same_floats: true}
subtract: {<<: *pair, definition: x - y, same_floats: true}
multiply: {<<: *pair, definition: x * y, same_floats: true}
divide: {<<: *pair, definition: x / y, same_floats: true}
floor_divide: {<<: *pair, definition: x // y, raises: Unlifted}
remainder: {<<: *pair, definition: x % y, raises: Unlifted}
fmod: {<<: *pair, definition: "fmod(x, y)", raises: Unlifted}
power: &power
  - {<<: *pair, when: y != 0, definition: x ** y}
  - {<<: *strict, definition: x ** y} # nan ** 0 and 1 ** nan are 1
float_power: *power
negative: {<<: *each, definition: -x, same_floats: true}
conjugate: {<<: *each, definition: x, same_floats: true}
positive: {<<: *each, definition: x, same_floats: true}
absolute: {<<: *each, definition: abs(x), same_floats: true}
fabs: {<<: *each, definition: abs(x), same_floats: true}
square: {<<: *each, definition: x * x, same_floats: true}
reciprocal: {<<: *each, definition: 1 / x}
sqrt: {<<: *each, definition: sqrt(x), same_floats: true}
cbrt: {<<: *each, definition: cbrt(x)}
hypot: {<<: *pair, definition: sqrt(x * x + y * y)}

# Selections and steps, which can hide an infinity.
maximum: {<<: *pair, definition: "max(x, y)", same_floats: true, raises: Unlifted}
minimum: {<<: *pair, definition: "min(x, y)", same_floats: true, raises: Unlifted}
fmax: {<<: *strict, definition: "max(x, y)", same_floats: true}
fmin: {<<: *strict, definition: "min(x, y)", same_floats: true}
sign: {<<: *each, definition: sign(x), raises: Unlifted}
heaviside: {<<: *strict, definition: "ite(x == 0, y, ite(x > 0, 1, 0))"}
copysign: {<<: *strict, definition: "copysign(x, y)", defined: y != 0, raises: Unlifted}
floor: {<<: *each, definition: floor(x), same_floats: true}
ceil: {<<: *each, definition: ceil(x), same_floats: true}
fix: {<<: *each, definition: trunc(x), same_floats: true}
trunc: {<<: *each, definition: trunc(x), same_floats: true}
rint: {<<: *each, definition: round(x), same_floats: true}
round: &round
  - {<<: *each, signature: "x, decimals=0", when: decimals == 0, definition: round(x)}
  - {<<: *each, signature: "x, decimals", integers: [decimals], definition: "round(x, decimals)"}
around: *round

# Exponentials and logarithms.
exp: {<<: *each, definition: exp(x)}
exp2: {<<: *each, definition: exp2(x)}
expm1: {<<: *each, definition: expm1(x)}
log: {<<: *each, definition: log(x)}
log2: {<<: *each, definition: log2(x)}
log10: {<<: *each, definition: log10(x)}
log1p: {<<: *each, definition: log1p(x)}
logaddexp: {<<: *pair, definition: log(exp(x) + exp(y))}
logaddexp2: {<<: *pair, definition: log2(exp2(x) + exp2(y))}

# Angles.
sin: {<<: *each, definition: sin(x)}
cos: {<<: *each, definition: cos(x)}
tan: {<<: *each, definition: tan(x)}
arcsin: {<<: *each, definition: asin(x)}
arccos: {<<: *each, definition: acos(x)}
arctan: {<<: *each, definition: atan(x)}
arctan2: {<<: *pair, definition: "atan2(x, y)"}
i0: {fact: "for x in [-700, 700], 1 - 1e-12 <= f(x) <= cosh(x)", raises: ValueError}
sinh: {<<: *each, definition: sinh(x)}
cosh: {<<: *each, definition: cosh(x)}
tanh: {<<: *each, definition: tanh(x)}
arcsinh: {<<: *each, definition: asinh(x)}
arccosh: {<<: *each, definition: acosh(x)}
arctanh: {<<: *each, definition: atanh(x)}
degrees: {<<: *each, definition: degrees(x)}
rad2deg: {<<: *each, definition: degrees(x)}
radians: {<<: *each, definition: radians(x)}
deg2rad: {<<: *each, definition: radians(x)}
sinc: {<<: *each, definition: "ite(x == 0, 1.0, sin(pi * x) / (pi * x))"}

# Comparisons and logic.
equal: {<<: *compare, definition: x == y}
not_equal: {<<: *compare, definition: x != y, missing: "true"}
less: {<<: *compare, definition: x < y}
less_equal: {<<: *compare, definition: x <= y}
greater: {<<: *compare, definition: x > y}
greater_equal: {<<: *compare, definition: x >= y}
isclose:
  <<: *strict
  signature: x, y, rtol=1e-5, atol=1e-8
  definition: abs(x - y) <= atol + rtol * abs(y) or x == y
logical_and: {<<: *strict, definition: x != 0 and y != 0}
logical_or: {<<: *strict, definition: x != 0 or y != 0}
logical_xor: {<<: *strict, definition: (x != 0) != (y != 0)}
logical_not: {form: each, definition: x == 0}

# Reductions.
sum: {<<: *along, definition: sum(x)}
prod: {<<: *along, definition: prod(x)}
mean: {<<: *some, definition: sum(x) / len(x)}
var: {<<: *spread, definition: "var(x, ddof)"}
std: {<<: *spread, definition: "std(x, ddof)"}
median: {<<: *some, definition: median(x), raises: Unlifted}
min: &min {<<: *extreme, definition: min(x)}
max: &max {<<: *extreme, definition: max(x)}
amin: *min
amax: *max
ptp: {<<: *extreme, definition: max(x) - min(x)}
all: {<<: *along, definition: "all(ne(x, 0))", same_floats: true}
any: {<<: *along, definition: "any(ne(x, 0))", same_floats: true}
count_nonzero: {<<: *along, definition: "sum(ne(x, 0))", same_floats: true}
nansum: {<<: *skipping, definition: sum(x)}
nanprod: {<<: *skipping, definition: prod(x)}
nanmean: {<<: *skipping, definition: sum(x) / len(x), present: len(x) >= 1}
nanmedian: {<<: *skipping, definition: median(x), present: len(x) >= 1}
nanmin: {<<: *extreme, missing: skipped, definition: min(x), raises: Unlifted}
nanmax: {<<: *extreme, missing: skipped, definition: max(x), raises: Unlifted}
nanvar: {<<: *spread, missing: skipped, definition: "var(x, ddof)"}
nanstd: {<<: *spread, missing: skipped, definition: "std(x, ddof)"}
quantile: &fraction
  <<: *quantile
  defined: len(x) >= 1 and 0 <= q <= 1
  definition: >-
    sorted(x)[floor(q * (len(x) - 1))] + (q * (len(x) - 1) - floor(q * (len(x) - 1)))
    * (sorted(x)[min(floor(q * (len(x) - 1)) + 1, len(x) - 1)]
    - sorted(x)[floor(q * (len(x) - 1))])
percentile: &percentile
  <<: *quantile
  defined: len(x) >= 1 and 0 <= q <= 100
  definition: >-
    sorted(x)[floor(q / 100 * (len(x) - 1))] + (q / 100 * (len(x) - 1) - floor(q / 100 * (len(x) - 1)))
    * (sorted(x)[min(floor(q / 100 * (len(x) - 1)) + 1, len(x) - 1)]
    - sorted(x)[floor(q / 100 * (len(x) - 1))])
nanquantile: *fraction
nanpercentile: *percentile
average:
  - {form: along, signature: "x, axis=None, weights=None, *, keepdims=False", when: weights == None, definition: sum(x) / len(x), defined: len(x) >= 1, raises: Unlifted}
  - form: whole
    ranks: [1, 1]
    signature: "x, *, weights, axis=None"
    definition: Sum(x[k] * weights[k], k, 0, len(x) - 1) / sum(weights)
    defined: len(x) == len(weights) and sum(weights) != 0
    raises: Unlifted

# Along a vector.
cumsum: {<<: *running, definition: "sum(x[:i + 1])"}
cumprod: {<<: *running, definition: "prod(x[:i + 1])"}
sort: {<<: *running, signature: "x, axis=-1", definition: "sorted(x)[i]", same_floats: true}
roll:
  {form: whole, ranks: [1], signature: "x, shift", integers: [shift], shape: [len(x)], definition: "x[(i - shift) % len(x)]", same_floats: true}
diff:
  - {form: along, signature: "x, n=1, axis=-1", when: n == 1, shape: [len(x) - 1], definition: "x[i + 1] - x[i]", same_floats: true}
  - {form: along, signature: "x, n, axis=-1", when: n == 2, shape: [len(x) - 2], definition: "x[i + 2] - x[i + 1] - (x[i + 1] - x[i])", same_floats: true}
ediff1d: {form: along, shape: [len(x) - 1], definition: "x[i + 1] - x[i]", same_floats: true}
convolve:
  form: whole
  ranks: [1, 1]
  signature: x, y, mode
  when: mode == "valid"
  raises: Unlifted
  defined: len(x) >= len(y) >= 1
  shape: [len(x) - len(y) + 1]
  definition: Sum(x[i + k] * y[len(y) - 1 - k], k, 0, len(y) - 1)
gradient:
  form: whole
  ranks: [1]
  signature: "x, step=1.0, /"
  raises: Unlifted
  defined: len(x) >= 2 and step != 0
  shape: [len(x)]
  definition: (x[min(i + 1, len(x) - 1)] - x[max(i - 1, 0)]) / (step * ite(0 < i < len(x) - 1, 2, 1))
ufunc.accumulate:
  - &accumulate {<<: *running, signature: "name, x, axis=0", when: 'name in {"maximum", "fmax"}', call: "numpy.maximum.accumulate(x)", definition: "max(x[:i + 1])", same_floats: true}
  - {<<: *accumulate, when: 'name in {"minimum", "fmin"}', call: "numpy.minimum.accumulate(x)", definition: "min(x[:i + 1])"}
  - {<<: *accumulate, when: 'name == "add"', call: "numpy.add.accumulate(x)", definition: "sum(x[:i + 1])", same_floats: false}
  - {<<: *accumulate, when: 'name == "multiply"', call: "numpy.multiply.accumulate(x)", definition: "prod(x[:i + 1])", same_floats: false}
trapezoid:
  - &trapezoid
    versions: ">=2,<3"
    form: whole
    ranks: [1]
    signature: "x, /, *, dx=1.0"
    definition: Sum(dx * (x[k + 1] + x[k]) / 2, k, 0, len(x) - 2)
  - <<: *trapezoid
    ranks: [1, 1]
    signature: y, x
    raises: Unlifted
    defined: len(x) == len(y)
    definition: Sum((x[k + 1] - x[k]) * (y[k + 1] + y[k]) / 2, k, 0, len(y) - 2)
polyval:
  form: whole
  ranks: [1]
  signature: p, x
  defined: len(p) >= 1
  raises: Unlifted
  definition: Sum(p[k] * x ** (len(p) - 1 - k), k, 0, len(p) - 1)

# Linear algebra.
.product: &product {form: whole, signature: "x, y, /", raises: ValueError}
.inner: &inner {<<: *product, ranks: [1, 1], defined: len(x) == len(y), definition: "sum(x * y)"}
dot: &dot
  - *inner
  - {<<: *product, ranks: [2, 1], defined: "len(x[0]) == len(y)", shape: [len(x)], definition: "sum(x[i] * y)"}
  - {<<: *product, ranks: [1, 2], defined: len(x) == len(y), shape: ["len(y[0])"], definition: "Sum(x[k] * y[k][i], k, 0, len(x) - 1)"}
  - {<<: *product, ranks: [2, 2], defined: "len(x[0]) == len(y)", shape: [len(x), "len(y[0])"], definition: "Sum(x[i][k] * y[k][j], k, 0, len(y) - 1)"}
matmul: *dot
inner:
  - *inner
  - {<<: *product, ranks: [2, 1], defined: "len(x[0]) == len(y)", shape: [len(x)], definition: "sum(x[i] * y)"}
  - {<<: *product, ranks: [1, 2], defined: "len(x) == len(y[0])", shape: [len(y)], definition: "sum(x * y[i])"}
  - {<<: *product, ranks: [2, 2], defined: "len(x[0]) == len(y[0])", shape: [len(x), len(y)], definition: "sum(x[i] * y[j])"}
vdot: *inner
vecdot: {<<: *inner, versions: ">=2,<3"}
outer: {<<: *product, ranks: [1, 1], shape: [len(x), len(y)], definition: "x[i] * y[j]"}
trace: {form: whole, ranks: [2], definition: "Sum(x[k][k], k, 0, min(len(x), len(x[0])) - 1)"}
linalg.det: {form: whole, ranks: [2], definition: det(x)}
.norm: &norm {form: along, signature: "x, ord=None, axis=None, keepdims=False"}
linalg.norm:
  - {<<: *norm, when: ord == None, definition: norm(x)}
  - {<<: *norm, when: ord == 2 and axis != None, definition: norm(x)}
  - {<<: *norm, when: ord == 1 and axis != None, definition: sum(abs(x))}
  - {form: whole, ranks: [1], signature: "x, ord", when: ord == 2, definition: norm(x)}
  - {form: whole, ranks: [1], signature: "x, ord", when: ord == 1, definition: sum(abs(x))}
  - {form: whole, ranks: [1], signature: "x, ord", when: ord == oo, definition: max(abs(x)), defined: len(x) >= 1, raises: Unlifted}
  - form: whole
    ranks: [1]
    signature: x, ord
    when: 0 < ord < oo
    definition: sum(abs(x) ** ord) ** (1 / ord)
  - form: whole
    ranks: [2]
    signature: x, ord
    when: ord == "fro"
    definition: sqrt(Sum(sum(x[k] * x[k]), k, 0, len(x) - 1))
cov:
  form: whole
  ranks: [1, 1]
  signature: "x, y, *, ddof=1"
  integers: [ddof]
  raises: Unlifted
  defined: len(x) == len(y) and len(x) > ddof and len(x) >= 2
  shape: ["2", "2"]
  definition: >-
    sum(ite(i == 0, x - mean(x), y - mean(y)) * ite(j == 0, x - mean(x), y - mean(y)))
    / (len(x) - ddof)
corrcoef:
  form: whole
  ranks: [1, 1]
  signature: x, y
  raises: Unlifted
  defined: len(x) == len(y) and len(x) >= 2 and var(x) > 0 and var(y) > 0
  shape: ["2", "2"]
  definition: >-
    ite(i == j, 1.0, sum((x - mean(x)) * (y - mean(y))) / (norm(x - mean(x)) * norm(y - mean(y))))
