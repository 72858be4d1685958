# bottleneck's reductions, which pass over nans. mathema-numpy applies these rows.
.all: {versions: ">=1.3,<2", raises: Unlifted, form: along, missing: skipped, signature: "x, axis=None"}
.spread: &spread {signature: "x, axis=None, ddof=0", integers: [ddof], defined: abs(ddof) < 2 ** 31, present: len(x) > ddof and len(x) >= 1}

nansum: {definition: sum(x)}
nanmean: {definition: sum(x) / len(x), present: len(x) >= 1}
nanmedian: {definition: median(x), present: len(x) >= 1}
nanmin: {definition: min(x), defined: len(x) >= 1, same_floats: true}
nanmax: {definition: max(x), defined: len(x) >= 1, same_floats: true}
nanvar: {<<: *spread, definition: "var(x, ddof)"}
nanstd: {<<: *spread, definition: "std(x, ddof)"}
