"""The library callables whose results depend on nothing but their arguments.

A name in these tables only says where to find an object: a callable is pure if it is that very
object. Whatever is not listed is taken to be impure. To be listed, a callable must be unable to
reach a random number, a clock, a file or unset memory, whatever plain data it is given.
"""

from __future__ import annotations

import inspect
import sys
from collections.abc import Iterator
from functools import cache
from types import FunctionType, MethodType

LIBRARIES = frozenset(["numpy", "scipy", "sklearn", "statsmodels"])

_ARRAY_METHODS = """
    T all any argmax argmin argpartition argsort astype clip compress conj conjugate copy cumprod
    cumsum diagonal dot dtype fill flat flatten imag item mT max mean min ndim nonzero partition
    prod ravel real repeat reshape round searchsorted shape size sort squeeze std sum swapaxes take
    tolist trace transpose var
"""
_DISTRIBUTIONS = """
    bernoulli beta binom cauchy chi2 expon f gamma geom gumbel_r laplace logistic lognorm norm
    pareto poisson rayleigh t triang uniform weibull_min
"""
_DISTRIBUTION_METHODS = """
    cdf entropy interval isf logcdf logpdf logpmf logsf mean median pdf pmf ppf sf std var
"""

# By where they are found: a module, or a module and an object in it.
_PURE: dict[str, str] = {
    "builtins": """
        abs all any bool dict divmod enumerate filter float int len list map max min pow range
        reversed round slice sorted sum tuple zip
    """,
    "builtins:list": "append clear copy count extend index insert pop remove reverse sort",
    "builtins:tuple": "count index",
    "builtins:dict": "clear copy get items keys pop setdefault update values",
    "builtins:str": "count endswith index lower partition startswith strip upper",
    "builtins:float": "conjugate imag is_integer real",
    "builtins:int": "conjugate imag is_integer real",
    "numpy:ndarray": _ARRAY_METHODS,
    "numpy:generic": _ARRAY_METHODS,
    "numpy:ufunc": "accumulate outer reduce",
    "numpy": """
        all allclose amax amin angle any append apply_along_axis arange argmax argmin argpartition
        argsort argwhere around array array_equal array_split asanyarray asarray ascontiguousarray
        atleast_1d atleast_2d average bartlett bincount blackman block bool_ broadcast_arrays
        broadcast_to c_ choose clip column_stack compress concatenate convolve copy corrcoef
        correlate count_nonzero cov cross cumprod cumsum cumulative_prod cumulative_sum delete diag
        diagflat diagonal diff digitize dot dstack dtype ediff1d einsum expand_dims extract eye
        fill_diagonal finfo fix flatnonzero flip fliplr flipud float32 float64 full full_like
        geomspace gradient hamming hanning histogram hsplit hstack i0 identity imag inner insert
        int16 int32 int64 int8 interp isclose isin kron linspace logspace max mean median meshgrid
        min moveaxis nan_to_num nanargmax nanargmin nancumprod nancumsum nanmax nanmean nanmedian
        nanmin nanpercentile nanprod nanquantile nanstd nansum nanvar ndim nonzero ones ones_like
        outer partition percentile piecewise poly poly1d polyadd polyder polyfit polyint polymul
        polysub polyval prod ptp quantile r_ ravel real repeat reshape resize roll rot90 round
        searchsorted select shape sinc size sort split squeeze stack std sum swapaxes take
        take_along_axis tensordot tile trace transpose trapezoid trapz tri tril tril_indices triu
        triu_indices uint16 uint32 uint64 uint8 unique unwrap vander var vdot vectorize vsplit
        vstack where zeros zeros_like
    """,
    "numpy.fft": "fft fftfreq fftshift ifft ifftshift irfft rfft rfftfreq",
    "numpy.lib.stride_tricks": "sliding_window_view",
    "numpy.linalg": """
        LinAlgError cholesky cross det inv matrix_norm matrix_power multi_dot norm outer slogdet
        solve trace vecdot vector_norm
    """,
    "numpy.polynomial.chebyshev": "chebval",
    "numpy.polynomial.hermite": "hermval",
    "numpy.polynomial.laguerre": "lagval",
    "numpy.polynomial.legendre": "legval",
    "numpy.polynomial.polynomial": "polyadd polyder polyint polymul polysub polyval",
    "scipy.fft": "fft fftfreq fftshift ifft ifftshift irfft rfft rfftfreq",
    "scipy.integrate": "cumulative_simpson cumulative_trapezoid romb simpson trapezoid",
    "scipy.interpolate": "CubicHermiteSpline CubicSpline PchipInterpolator interp1d lagrange",
    "scipy.linalg": """
        block_diag cho_solve cholesky circulant det hankel inv norm solve solve_banded
        solve_triangular toeplitz
    """,
    "scipy.ndimage": "center_of_mass maximum_filter median_filter minimum_filter",
    "scipy.signal": "convolve correlate fftconvolve lfilter medfilt sosfilt",
    "scipy.spatial.distance": """
        braycurtis canberra cdist chebyshev cityblock correlation cosine euclidean hamming
        jensenshannon mahalanobis minkowski pdist seuclidean sqeuclidean
    """,
    "scipy.special": "comb factorial log_softmax logsumexp perm softmax",
    "scipy.stats": f"""
        bartlett boxcox chisquare circmean circstd circvar describe energy_distance entropy f_oneway
        gmean gstd gzscore hmean iqr jarque_bera kstat kurtosis levene linregress
        median_abs_deviation moment pearsonr percentileofscore pmean rankdata scoreatpercentile sem
        skew spearmanr theilslopes tmax tmean tmin trim_mean tsem tstd ttest_1samp ttest_rel tvar
        variation wasserstein_distance yeojohnson zmap zscore {_DISTRIBUTIONS}
    """,
    **{f"scipy.stats:{name}": _DISTRIBUTION_METHODS for name in _DISTRIBUTIONS.split()},
    "sklearn.metrics": """
        auc brier_score_loss explained_variance_score hinge_loss log_loss max_error
        mean_absolute_error mean_absolute_percentage_error mean_gamma_deviance mean_pinball_loss
        mean_poisson_deviance mean_squared_error mean_squared_log_error mean_tweedie_deviance
        median_absolute_error r2_score root_mean_squared_error root_mean_squared_log_error
    """,
    "sklearn.metrics.pairwise": """
        cosine_distances cosine_similarity euclidean_distances linear_kernel manhattan_distances
        polynomial_kernel rbf_kernel
    """,
    "sklearn.preprocessing": "maxabs_scale minmax_scale normalize robust_scale scale",
    "sklearn.utils.extmath": "softmax",
    "statsmodels.robust.scale": "iqr mad",
    "statsmodels.stats.stattools": "durbin_watson jarque_bera",
    "statsmodels.tools.eval_measures": "bias iqr maxabs meanabs medianabs mse rmse rmspe vare",
    "statsmodels.tsa.stattools": "acf acovf",
}
# Every ufunc of these modules is pure, and so is every function of `math`.
_UFUNC_HOMES = ("numpy", "scipy.special")

# The fields of the records that the callables above return.
FIELDS = frozenset([
    "correlation", "df", "eps", "intercept", "kurtosis", "logabsdet", "minmax", "nobs", "pvalue",
    "rvalue", "sign", "skewness", "slope", "statistic", "stderr", "tiny", "variance",
])  # fmt: skip

Identity = tuple[int, ...]


def package_of(thing: object) -> str:
    """The top-level package in which something was defined."""
    if type(thing) is FunctionType:  # `wraps` gives a wrapper the module of what it wraps
        module = thing.__globals__.get("__name__")
    elif inspect.ismodule(thing):
        module = thing.__name__
    elif inspect.isclass(thing) or inspect.isroutine(thing):
        module = getattr(getattr(thing, "__objclass__", thing), "__module__", "")
    else:
        module = type(thing).__module__
    return str(module).partition(".")[0]


def is_pure(thing: object) -> bool:
    """Whether this very object is listed. No library is imported to find out."""
    loaded = tuple(place for place in _PURE if place.partition(":")[0] in sys.modules)
    return _identity(thing) in _known(loaded)


def _identity(thing: object) -> Identity:
    # A bound method is a new object each time that it is read.
    if type(thing) is MethodType:
        return id(thing.__self__), id(thing.__func__)
    return (id(thing),)


@cache
def _known(places: tuple[str, ...]) -> dict[Identity, object]:
    """The objects are kept, so that no other can come to have one's `id`."""
    found = [*_listed(places), *_ufuncs(), *filter(inspect.isbuiltin, _members("math"))]
    # A project may have put its own function in a library's place.
    homes = {*LIBRARIES, "builtins", "math"}
    return {_identity(each): each for each in found if package_of(each) in homes}


def _listed(places: tuple[str, ...]) -> Iterator[object]:
    for place in places:
        module, _, member = place.partition(":")
        owner = getattr(sys.modules[module], member) if member else sys.modules[module]
        for name in _PURE[place].split():
            if hasattr(owner, name):  # not every version has each
                yield getattr(owner, name)


def _members(module: str) -> list[object]:
    return list(vars(sys.modules[module]).values()) if module in sys.modules else []


def _ufuncs() -> Iterator[object]:
    ufunc = getattr(sys.modules.get("numpy"), "ufunc", None)
    for home in _UFUNC_HOMES:
        yield from (each for each in _members(home) if type(each) is ufunc)
