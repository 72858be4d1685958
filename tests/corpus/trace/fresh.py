"""Calls for score_trace.py that no change to the tracer was made for."""

import numpy as np
import pandas as pd
from scipy import integrate, interpolate, linalg, ndimage, optimize, signal, special, stats
from scipy.spatial import distance
from sklearn import linear_model, metrics, preprocessing
from statsmodels.regression import linear_model as regression
from statsmodels.stats import weightstats
from statsmodels.tsa import stattools


def np_second_gradient(a, t):
    return np.gradient(np.gradient(a, t), t)[2]


def np_kron_trace(m):
    return np.trace(np.kron(m, m.T))


def np_weighted_cov(a, b, p):
    return np.cov(a, b, aweights=p)[0, 1]


def np_nanquantile(a):
    return np.nanquantile(a, 0.4, method="midpoint")


def np_condition(m):
    return np.linalg.cond(m, 1)


def np_qr(m):
    return abs(np.linalg.qr(m)[1][0, 0])


def np_chebyshev_fit(t, a):
    return np.polynomial.chebyshev.chebfit(t, a, 1)[1]


def np_logaddexp(p):
    return np.logaddexp.reduce(p)


def np_tensordot(m):
    return np.tensordot(m, m @ m)


def np_padded(a):
    return np.convolve(np.pad(a, 1, "edge"), [0.25, 0.5, 0.25], "valid").max()


def stats_ttest(a, b):
    return stats.ttest_ind(a, b, equal_var=False).statistic


def stats_kendall(a, b):
    return stats.kendalltau(a, b).statistic


def stats_lmoment(a):
    return stats.lmoment(a, 2)


def stats_differential_entropy(a):
    return stats.differential_entropy(a, window_length=1)


def stats_laplace(a):
    return stats.laplace.logpdf(a, 2.0, 1.5).sum()


def stats_cramer(p):
    return stats.cramervonmises(p, "uniform").statistic


def stats_expectile(a):
    return stats.expectile(a, 0.3)


def stats_kde(a):
    return stats.gaussian_kde(a)(3.0)[0]


def special_box_cox(a):
    return special.boxcox1p(a, 0.3).mean()


def special_pseudo_huber(a, b):
    return special.pseudo_huber(1.5, a - b).sum()


def linalg_lu(m, a):
    return linalg.lu_solve(linalg.lu_factor(m), a[:3])[1]


def linalg_normal_equations(m, a):
    return linalg.cho_solve(linalg.cho_factor(m.T @ m), m.T @ a[:3])[0]


def linalg_toeplitz(a, b):
    return linalg.solve_toeplitz(a[:3], b[:3])[0]


def interpolate_akima(t, a):
    return float(interpolate.Akima1DInterpolator(t, a)(1.5))


def interpolate_barycentric(t, a):
    return float(interpolate.barycentric_interpolate(t, a, 1.5))


def integrate_running(a, t):
    return integrate.cumulative_trapezoid(a**2, t, initial=0)[3]


def signal_decay(a):
    return signal.lfilter([0.2], [1, -0.8], a[::-1])[-1]


def ndimage_variance(m):
    return ndimage.variance(m)


def optimize_rosenbrock(p):
    return optimize.rosen_der(p)[2]


def distance_weighted(a, b, p):
    return distance.minkowski(a, b, 3, p)


def sklearn_balanced(p):
    return metrics.balanced_accuracy_score([0, 1, 1, 0, 1], [0, 1, 0, 0, 1], sample_weight=p)


def sklearn_matthews(p):
    return metrics.matthews_corrcoef([0, 1, 1, 0, 1], [0, 1, 0, 1, 1], sample_weight=p)


def sklearn_explained(a, b):
    return metrics.d2_absolute_error_score(a, b)


def sklearn_ridge(t, a):
    return linear_model.Ridge(0.5).fit(t[:, None], a).coef_[0]


def sklearn_scaled(m):
    return preprocessing.MaxAbsScaler().fit_transform(m)[1, 0]


def sklearn_laplacian(m):
    return metrics.pairwise.laplacian_kernel(m)[0, 1]


def statsmodels_weighted(a, p):
    return weightstats.DescrStatsW(a, weights=p).var


def statsmodels_wls(a, t, p):
    return regression.WLS(a, np.column_stack([np.ones(5), t]), weights=p).fit().params[1]


def statsmodels_cross(a, b):
    return stattools.ccovf(a, b, fft=False)[1]


def pandas_autocorrelation(a):
    return pd.Series(a).autocorr()
