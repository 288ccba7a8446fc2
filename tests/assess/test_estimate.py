"""Measures of stored fits, against closed forms and other libraries."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import fit_of, resolved, small_study
from scipy import linalg, stats
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from priorbench.assess import measures, summaries
from priorbench.assess.estimate import Estimate
from priorbench.assess.measures import MEASURES
from priorbench.core.posterior import pooled

NORMAL = {"beta": [2, 0, -1, 0], "sigma": 1.5, "n_train": 25, "n_test": 400}
NORMAL["predictors"] = {"kind": "autoregressive", "rho": 0.6}
BINARY = {"beta": [1, 0, -1], "family": "binomial", "n_train": 80, "n_test": 200}


def measure(folder, method, condition, replicate=1):
    config, files = resolved(small_study(methods=[method], conditions={"a": condition}), folder)
    row, data, fit, _ = fit_of(config, replicate=replicate, home=files.home)
    assert row["status"] == "ok", row
    return {name: each.of(Estimate(row, data), data) for name, each in MEASURES.items()}, data, fit


def test_measures_of_a_linear_fit(tmp_path):
    found, data, fit = measure(tmp_path, "forward_bic", NORMAL)
    predictions, gap = (
        fit.coefficients[0] + data.x_test @ fit.coefficients[1:],
        fit.coefficients[1:] - data.beta,
    )
    covariance, kept = linalg.toeplitz(0.6 ** np.arange(4)), fit.coefficients[1:] != 0
    risk = fit.coefficients[0] ** 2 + gap @ covariance @ gap
    expected = {
        "pmse": metrics.mean_squared_error(data.y_test, predictions),
        "excess_risk": risk,
        "relative_risk": risk / (data.beta @ covariance @ data.beta),
        "slope_risk": gap @ covariance @ gap / (data.beta @ covariance @ data.beta),
        "r2": 1
        - np.sum((data.y_test - predictions) ** 2) / np.sum((data.y_test - data.y.mean()) ** 2),
        "bias": (gap[0] - gap[2]) / 2,
        "coefficient_error": np.mean(gap**2),
        "correct_inclusion": metrics.recall_score(data.beta != 0, kept),
        "false_inclusion": metrics.recall_score(data.beta == 0, kept),
        "mcc": metrics.matthews_corrcoef(data.beta != 0, kept),
        "model_size": kept.sum(),
    }
    assert {name: value for name, value in found.items() if not np.isnan(value)} == pytest.approx(
        expected
    )


def test_the_coverage_of_signals_leaves_out_the_zero_slopes():
    fit = SimpleNamespace(lower=np.full(4, -1.0), upper=np.full(4, 1.0))
    data = SimpleNamespace(beta=np.array([0, 0.5, 0, 3]))
    assert (measures.coverage(fit, data), measures.signal_coverage(fit, data)) == (0.75, 0.5)
    assert np.isnan(measures.signal_coverage(fit, SimpleNamespace(beta=np.zeros(4))))


def test_the_flat_priors_intervals_and_scores_are_the_classical_ones(tmp_path):
    gaps = []
    for replicate in range(1, 41):
        found, data, _ = measure(tmp_path, "flat", NORMAL, replicate)
        classical = sm.OLS(data.y, sm.add_constant(data.x)).fit()
        new, y = classical.get_prediction(sm.add_constant(data.x_test)), data.y_test
        (lower, upper), (least, most) = new.conf_int(obs=True).T, classical.conf_int()[1:].T
        misses = np.maximum(lower - y, 0) + np.maximum(y - upper, 0)
        expected = {
            "width": np.mean(most - least),
            "prediction_width": np.mean(upper - lower),
            "prediction_coverage": np.mean(misses == 0),
            "interval_score": np.mean(upper - lower + 40 * misses),
            "log_score": stats.t.logpdf(y, 20, new.predicted_mean, new.se_obs).mean(),
        }
        gaps.append({name: found[name] / value - 1 for name, value in expected.items()})
    gaps = pd.DataFrame(gaps)
    # Ends from a thousand draws widen an interval, and so raise its score, by under 1%.
    allowed = 4 * gaps.sem() + 0.01 * gaps.columns.isin(["prediction_width", "interval_score"])
    assert (gaps.mean().abs() <= allowed).all()


@pytest.mark.parametrize(
    "estimator", ["linear_model:LogisticRegression", "tree:DecisionTreeClassifier"]
)
def test_measures_of_a_classifier(tmp_path, estimator):
    found, data, fit = measure(tmp_path, {"name": "m", "estimator": f"sklearn.{estimator}"}, BINARY)
    chances = fit.predictions
    if "Logistic" in estimator:
        chances = LogisticRegression().fit(data.x, data.y).predict_proba(data.x_test)[:, 1]
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(data.y_test, chances))
    assert found["brier"] == pytest.approx(metrics.brier_score_loss(data.y_test, chances))
    clipped = np.clip(chances, 1e-12, 1 - 1e-12)
    assert found["log_score"] == pytest.approx(-metrics.log_loss(data.y_test, clipped), rel=1e-4)
    assert np.isnan(found["bias"]) == ("Tree" in estimator)


def test_the_log_score_of_a_posterior_for_counts(tmp_path):
    (tmp_path / "m.py").write_text("def f(x, y, rng):\n    return rng.normal(0, 0.3, (200, 4))\n")
    found, data, fit = measure(
        tmp_path, {"name": "m", "function": "m.py:f"}, BINARY | {"family": "poisson"}
    )
    rates = np.exp(sm.add_constant(data.x_test) @ pooled(fit.posterior.coefficients))
    densities = stats.poisson.pmf(data.y_test[:, None], rates).mean(axis=1)
    assert found["log_score"] == pytest.approx(np.log(densities).mean())
    assert found["pmse"] == pytest.approx(np.mean((data.y_test - rates.mean(axis=1)) ** 2))


def test_means_count_what_is_usable_and_differences_are_paired():
    rng = np.random.default_rng(1)
    first = rng.normal(10, 3, 30)
    second = first + rng.normal(1, 0.1, 30)
    second[:4] = [np.nan, np.nan, np.inf, np.nan]
    fits = pd.DataFrame(
        {"condition": "c", "method": np.repeat(["a", "b"], 30), "m": [*first, *second]}
    )
    fits["replicate"] = [*range(30)] * 2
    a, b = summaries.with_replicates_needed(
        summaries.summarise(fits, ["m"], summaries.Mean()), {"m": 0.1}
    ).itertuples()
    assert (a.usable, b.usable, b.replicates) == (30, 26, 30)
    assert (b.mean, b.se) == pytest.approx((second[4:].mean(), stats.sem(second[4:])))
    assert a.needed == np.ceil(first.var(ddof=1) / 0.1**2)
    for reference in ("a", "absent"):
        pairs = summaries.pairs_with(reference, fits.assign(status="ok"))
        (gap,) = summaries.compare(fits, pairs, ["m"], summaries.Mean()).itertuples()
        interval = stats.ttest_rel(second[4:], first[4:]).confidence_interval()
        assert (gap.reference, gap.pairs) == ("a", 26)
        assert (gap.lower, gap.upper) == pytest.approx(interval)
