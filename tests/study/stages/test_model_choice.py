"""The robust prior in the aircraft stage, and in the consistency stage's regressions."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from priorbench.study.config.locations import STUDY_DATA
from priorbench.study.stages.aircraft.compute import analyse
from priorbench.study.stages.consistency.compute import check_consistency

REFERENCE = json.loads((Path(__file__).parents[2] / "reference/glm_selection.json").read_text())


def test_the_aircraft_models_have_the_probabilities_of_bas():
    data = (pd.read_csv(STUDY_DATA / f"aircraft_{name}.csv") for name in ("damage", "textbook"))
    models = analyse(*data, ess=100, seed=1)["aircraft_dic"]
    assert len(models) == 8
    for term, expected in REFERENCE["aircraft_damage.csv"]["inclusion"].items():
        found = models.loc[models["model"].str.contains(term), "probability"].sum()
        assert found == pytest.approx(expected, abs=1e-5)


def test_the_true_model_gains_with_n_in_both_families():
    predictors = {"kind": "equicorrelated", "rho": 0.5}
    glm = {"sample_sizes": [30, 3000], "beta": [0.6, 0.3, 0], "predictors": predictors}
    linear = {"sample_sizes": [20], "beta": [1], "sigma": 1, "predictors": predictors}
    table = check_consistency(linear | {"replicates": 20, "glm": glm}, 1)["consistency_glm"]
    cells = table.groupby(["family", "truth"])
    assert len(cells) == 4
    for _, cell in cells:
        assert cell["mean"].diff().iloc[-1] > 3 * np.hypot(*cell["se"])
