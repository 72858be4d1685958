# The methods of a pandas series. Its operators are numpy's rows.
.all: {versions: ">=2.2,<4", raises: NotReal, form: along, missing: skipped}
.some: &some {present: len(x) >= 1}
.spread: &spread {signature: "x, *, ddof=1", defined: abs(ddof) < 2 ** 31, raises: Unlifted, present: len(x) > ddof and len(x) >= 1}
.running: &running {shape: [len(x)]}
.lagged: &lagged {signature: "x, periods=1", integers: [periods], when: periods >= 0, shape: [len(x)], present: i >= periods, call: "x.{}(periods).fillna(-9.0)"}
.picked: &picked {signature: "x, n=5", integers: [n], when: n >= 0, missing: "", shape: ["min(n, len(x))"], same_floats: true}
.paired: &paired {form: whole, ranks: [1, 1], signature: "x, y", missing: "", raises: Unlifted}
.window: &window {signature: "x, window", integers: [window], shape: [len(x)], present: i >= window - 1, call: "x.rolling(window).{}().fillna(-9.0)"}
.partial: &partial
  signature: x, window, min_periods
  call: x.rolling(window, min_periods).{}().fillna(-9.0)
  when: min_periods >= 1
  integers: [window, min_periods]
  shape: [len(x)]
  present: i >= min_periods - 1
  defined: min_periods <= window
  raises: Unlifted

Series.sum: {definition: sum(x)}
Series.prod: {definition: prod(x)}
Series.count: {definition: len(x)}
Series.mean: {<<: *some, definition: sum(x) / len(x)}
Series.median: {<<: *some, definition: median(x)}
Series.min: {<<: *some, definition: min(x), same_floats: true}
Series.max: {<<: *some, definition: max(x), same_floats: true}
Series.var: {<<: *spread, definition: "var(x, ddof)"}
Series.std: {<<: *spread, definition: "std(x, ddof)"}
Series.sem: {<<: *spread, definition: "std(x, ddof) / sqrt(len(x))"}
Series.all: {definition: "all(ne(x, 0))", same_floats: true}
Series.any: {definition: "any(ne(x, 0))", same_floats: true}
Series.quantile:
  <<: *some
  signature: x, q=0.5
  defined: 0 <= q <= 1
  raises: Unlifted
  definition: >-
    sorted(x)[floor(q * (len(x) - 1))] + (q * (len(x) - 1) - floor(q * (len(x) - 1)))
    * (sorted(x)[min(floor(q * (len(x) - 1)) + 1, len(x) - 1)]
    - sorted(x)[floor(q * (len(x) - 1))])
Series.round:
  - {form: each, missing: spread, signature: "x, decimals=0", when: decimals == 0, definition: round(x)}
  - {form: each, missing: spread, signature: "x, decimals", integers: [decimals], definition: "round(x, decimals)"}
Series.between: {form: each, missing: "false", signature: "x, left, right", definition: left <= x <= right}

Series.cumsum: {<<: *running, definition: "sum(x[:i + 1])"}
Series.cumprod: {<<: *running, definition: "prod(x[:i + 1])"}
Series.cummin: {<<: *running, definition: "min(x[:i + 1])", same_floats: true}
Series.cummax: {<<: *running, definition: "max(x[:i + 1])", same_floats: true}
Series.sort_values:
  - {<<: *running, missing: "", signature: "x, *, ascending=True", when: ascending, definition: "sorted(x)[i]", same_floats: true}
  - {<<: *running, missing: "", signature: "x, *, ascending", when: not ascending, definition: "sorted(x)[len(x) - 1 - i]", same_floats: true}
Series.nlargest: {<<: *picked, definition: "sorted(x)[len(x) - 1 - i]"}
Series.nsmallest: {<<: *picked, definition: "sorted(x)[i]"}
Series.rank:
  - &ranked
    <<: *running
    missing: ""
    signature: "x, *, pct=False"
    when: not pct
    definition: (sum(lt(x, x[i])) + sum(le(x, x[i])) + 1) / 2
  - <<: *ranked
    signature: "x, *, pct"
    when: pct
    definition: (sum(lt(x, x[i])) + sum(le(x, x[i])) + 1) / 2 / len(x)
Series.shift:
  - {<<: *lagged, definition: "x[i - periods]", same_floats: true}
  - {<<: *lagged, when: periods < 0, missing: "", present: i - periods < len(x), definition: "x[i - periods]", same_floats: true}
Series.diff: {<<: *lagged, definition: "x[i] - x[i - periods]", same_floats: true}
Series.pct_change: {<<: *lagged, definition: "x[i] / x[i - periods] - 1", defined: "x[i - periods] != 0"}

Series.dot: {<<: *paired, defined: len(x) == len(y), definition: sum(x * y)}
Series.cov:
  <<: *paired
  defined: len(x) == len(y) and len(x) >= 2
  definition: sum((x - mean(x)) * (y - mean(y))) / (len(x) - 1)
Series.corr:
  <<: *paired
  defined: len(x) == len(y) and len(x) >= 2 and var(x) > 0 and var(y) > 0
  definition: sum((x - mean(x)) * (y - mean(y))) / (norm(x - mean(x)) * norm(y - mean(y)))

# `x.rolling(window)`, with the series and the window for its parameters.
api.typing.Rolling.sum:
  - {<<: *window, definition: "sum(x[i + 1 - window:i + 1])"}
  - {<<: *partial, definition: "sum(x[max(i + 1 - window, 0):i + 1])"}
api.typing.Rolling.mean:
  - {<<: *window, definition: "sum(x[i + 1 - window:i + 1]) / window"}
  - {<<: *partial, definition: "sum(x[max(i + 1 - window, 0):i + 1]) / min(i + 1, window)"}
api.typing.Rolling.min:
  - {<<: *window, definition: "min(x[i + 1 - window:i + 1])", same_floats: true}
  - {<<: *partial, definition: "min(x[max(i + 1 - window, 0):i + 1])"}
api.typing.Rolling.max:
  - {<<: *window, definition: "max(x[i + 1 - window:i + 1])", same_floats: true}
  - {<<: *partial, definition: "max(x[max(i + 1 - window, 0):i + 1])"}
api.typing.Rolling.var:
  - {<<: *window, when: window >= 2, definition: "var(x[i + 1 - window:i + 1], 1)"}
  - &partial_spread
    <<: *partial
    signature: x, window, min_periods, ddof=1
    call: x.rolling(window, min_periods).{}(ddof).fillna(-9.0)
    when: min_periods >= 1 and 0 <= ddof < window
    integers: [window, min_periods, ddof]
    present: i >= max(min_periods - 1, ddof)
    definition: var(x[max(i + 1 - window, 0):i + 1], ddof)
api.typing.Rolling.std:
  - {<<: *window, when: window >= 2, definition: "std(x[i + 1 - window:i + 1], 1)"}
  - {<<: *partial_spread, definition: "std(x[max(i + 1 - window, 0):i + 1], ddof)"}

# `x.expanding()`.
api.typing.Expanding.sum: {<<: *running, call: "x.expanding().{}()", definition: "sum(x[:i + 1])"}
api.typing.Expanding.mean: {<<: *running, call: "x.expanding().{}()", definition: "sum(x[:i + 1]) / (i + 1)"}
api.typing.Expanding.min: {<<: *running, call: "x.expanding().{}()", definition: "min(x[:i + 1])", same_floats: true}
api.typing.Expanding.max: {<<: *running, call: "x.expanding().{}()", definition: "max(x[:i + 1])", same_floats: true}

# `x.ewm(alpha=alpha, adjust=adjust)`.
api.typing.ExponentialMovingWindow.mean:
  - &weighted
    <<: *running
    signature: x, alpha=0.5, adjust=True
    call: x.ewm(alpha=alpha, adjust=adjust).{}()
    when: adjust
    defined: 0 < alpha <= 1
    raises: Unlifted
    definition: Sum((1 - alpha) ** (i - k) * x[k], k, 0, i) / Sum((1 - alpha) ** (i - k), k, 0, i)
  - <<: *weighted
    when: not adjust
    definition: (1 - alpha) ** i * x[0] + alpha * Sum((1 - alpha) ** (i - k) * x[k], k, 1, i)
