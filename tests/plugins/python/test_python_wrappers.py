"""Through each stand-in, the graph does what the real library does, or says nothing."""

import contextlib

import pytest
from mathema import ir
from mathema.semantics.lifting import LiftingContext
from packaging.version import Version

pytest.importorskip("mathema_numpy")
scipy = pytest.importorskip("scipy", minversion="1.15")
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
# Older releases have other shims, so less is followed. What is followed must still agree.
IS_RECENT = Version(scipy.__version__) >= Version("1.18")
HEAD = "import numpy as np\nfrom scipy import special, stats, integrate\n"
POINTS = [(x, y) for x in (-1.0, 0.0, 0.25, 1.0, 3.0) for y in (-1.0, 0.0, 0.5, 2.0)]
DISTRIBUTIONS = ["norm", "expon", "uniform", "logistic", "laplace", "cauchy", "rayleigh"]
SHAPED = ["lognorm", "weibull_min", "gamma", "pareto", "triang"]


@pytest.fixture(autouse=True)
def without_the_tracer(monkeypatch):
    def refuse(*args):
        raise ir.Declined("only running it would tell")

    monkeypatch.setattr(LiftingContext, "run", refuse)


def share_said(graph, body, head=HEAD):
    with contextlib.suppress(ir.Declined):
        return graph(f"{head}def f(x, y): return {body}").compare(POINTS)
    return 0


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize("method", ["cdf", "sf", "pdf", "logpdf", "ppf", "isf"])
def test_the_continuous_distributions(graph, method):
    calls = [f"stats.{name}.{method}(x, 0.25, scale=y)" for name in DISTRIBUTIONS]
    calls += [f"stats.{name}(y).{method}(x)" for name in SHAPED]
    assert sum(share_said(graph, f"float({call})") > 0 for call in calls) >= 4 * IS_RECENT


def test_the_discrete_distributions(graph):
    calls = ["poisson.pmf(x, y)", "geom.pmf(x, y)", "geom.cdf(x, y)", "randint.cdf(x, 0, 3, y)"]
    assert sum(share_said(graph, f"float(stats.{call})") > 0 for call in calls) >= 2 * IS_RECENT


STATISTICS = [
    "stats.gmean([x, y, 2.0])",
    "stats.hmean([x, y, 2.0])",
    "stats.zscore([x, y, 0.5], ddof=1)[0]",
    "stats.sem([x, y, 1.0], axis=None)",
    "stats.skew([x, y, 9.0])",
    "stats.entropy([x, y], [1.0, 3.0])",
    "stats.variation([x, y, 9.0])",
    "integrate.trapezoid([x, y, 2.0], dx=0.5)",
    "x * special.ndtri(0.975)",
]


@pytest.mark.parametrize("call", STATISTICS)
def test_a_function_of_scipy(graph, call):
    assert share_said(graph, f"float({call})") or not IS_RECENT


def test_the_rows_of_a_modules_array(graph):
    head = "import numpy as np\nTABLE = np.array([[1.0, 2.0], [3.0, 5.0]])\n"
    assert share_said(graph, "float(sum(a * x + b for a, b in TABLE))", head) == 1


METRICS = {
    "mean_squared_error([x, y], [1.0, 2.0])": True,
    "mean_absolute_error([x, y], [1, 2], multioutput='raw_values')[0]": True,
    "r2_score([x, y, 1.0], [1.0, 2.0, y])": True,
    "mean_squared_log_error([x, y], [1.0, 2.0])": True,
    "accuracy_score([int(x), int(y)], [0, 2])": True,
    "mean_squared_error([x, y], [1.0])": False,
    "mean_squared_error([x], [y], multioutput='other')": False,
    "mean_pinball_loss([x], [1.0], alpha=y)": False,
    "accuracy_score([x, y], [0.0, 2.0])": False,
}


@pytest.mark.parametrize("call", METRICS)
def test_a_metric_of_scikit_learn(graph, call):
    sklearn = pytest.importorskip("sklearn", minversion="1.6")
    said = share_said(graph, f"float(metrics.{call})", "from sklearn import metrics\n")
    is_recent = Version(sklearn.__version__) >= Version("1.10")
    assert bool(said) is METRICS[call] or not (said or is_recent)
