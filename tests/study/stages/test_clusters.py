"""Conditions with clusters, and calibration with random intercepts."""

import numpy as np
import pytest
from helpers import fit_of, resolved, small_study

from priorbench.core.errors import InputError
from priorbench.study.config.methods import listed_methods
from priorbench.study.stages.calibration.compute import calibrate, summarise

CLINICS = {"beta": [0, 1], "sigma": 1, "n_train": 200, "n_test": 4000}
CLINICS |= {"clusters": {"count": 20, "sd": 2, "shared": 1}}


def test_methods_that_can_fit_the_clusters_do(tmp_path):
    alone = {"name": "alone", "prior": "flat", "random_intercepts": False}
    config, _ = resolved(small_study(methods=["flat", alone], conditions={"a": CLINICS}), tmp_path)
    (row, data, fit, _), (naive, *_) = fit_of(config), fit_of(config, method=1)
    assert np.ptp(data.x[data.clusters == 3], axis=0).astype(bool).tolist() == [False, True]
    noise = data.y_test - data.x_test @ data.beta
    assert noise.var() == pytest.approx(5, rel=4 * np.sqrt(2 / 4000))
    widths = [each["upper"][0] - each["lower"][0] for each in (row, naive)]
    assert widths[0] > 2 * widths[1]
    spread = np.hypot(fit.posterior.random_effects[0].sds.mean(), fit.posterior.dispersions.mean())
    assert np.mean(row["prediction_upper"] - row["prediction_lower"]) > 3.8 * spread


def test_the_true_mean_of_a_count_allows_for_its_cluster(tmp_path):
    condition = {key: value for key, value in CLINICS.items() if key != "sigma"}
    study = small_study(methods=["flat"], conditions={"a": condition | {"family": "poisson"}})
    data = fit_of(resolved(study, tmp_path)[0]).data
    assert data.true_mean(np.array([0.3])) == pytest.approx(np.exp(0.3 + 2**2 / 2))


def test_as_many_clusters_as_rows_are_refused(tmp_path):
    condition = CLINICS | {"clusters": {"count": 200, "sd": 1}}
    with pytest.raises(InputError, match="below n_train"):
        resolved(small_study(conditions={"a": condition}), tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("family", ["normal", "binomial", "negative_binomial"])
@pytest.mark.parametrize("prior", ["adaptive", "horseshoe"])
@pytest.mark.parametrize(("clusters", "tested"), [(True, "cluster_sd"), ("slopes", "correlation")])
def test_random_effects_are_calibrated(prior, family, clusters, tested):
    entry = listed_methods({}, [prior])[0] | {"clustered": clusters}
    tests = summarise([calibrate(entry, 60, 1, family)])["calibration"]
    assert tested in set(tests["quantity"]) and tests["passed"].all(), tests.to_string()
