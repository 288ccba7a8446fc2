import numpy as np
import pandas as pd
import pytest
from helpers import simulated
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import (
    GridSearchCV,
    PredefinedSplit,
    cross_val_predict,
    cross_val_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.utils.estimator_checks import check_estimator

import priorbench


def test_errors_are_those_of_scikit_learns_cross_validation():
    x, y = simulated(40, [1, 0, 2])
    found = priorbench.compare(x, y, priors=["flat", "ridge"])
    predictions = cross_val_predict(LinearRegression(), x, y, cv=PredefinedSplit(found._fold_of))
    assert found.errors["flat"].to_numpy() == pytest.approx((y - predictions) ** 2)
    assert found.verdict == "These data cannot tell the priors apart."


def test_a_clear_winner_is_named():
    found = priorbench.compare(*simulated(50, [5, 5] + [0] * 58), priors=["ridge", "horseshoe"])
    assert found.verdict == "horseshoe predicts best on these data."


def test_a_held_out_row_does_not_reach_its_own_fold():
    x, y = simulated(30, [1, 2])
    data = pd.DataFrame({"y": y, "a": x[:, 0], "b": x[:, 1]})
    moved = data.copy()
    moved.loc[0] = 100.5
    settings = {"formula": "scale(y) ~ scale(a) + poly(b, 2)", "priors": ["ridge", "lasso"]}
    before, after = priorbench.compare(data, **settings), priorbench.compare(moved, **settings)
    companions = np.flatnonzero(before._fold_of == before._fold_of[0])[1:]
    assert after.errors["lasso"][companions].equals(before.errors["lasso"][companions])


@pytest.mark.parametrize(
    "model", [{"response": "y"}, {"formula": "y ~ a + rare + C(kind) + C(code)"}]
)
def test_a_column_that_is_constant_in_a_fold_is_counted(model):
    x, y = simulated(20, [1])
    once = np.arange(20) == 3
    data = pd.DataFrame(
        {"y": y, "a": x[:, 0], "rare": once, "kind": np.where(once, "z", "a"), "code": once * 7}
    )
    assert priorbench.compare(data, priors=["ridge", "lasso"], **model).constant_columns == 3


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["ShrinkageRegressor", "ShrinkageClassifier"])
def test_the_estimators_pass_scikit_learns_checks(name):
    check_estimator(getattr(priorbench, name)(max_iterations=300))


def test_the_classifier_in_a_grid_search_with_text_labels():
    x, y = simulated(120, [3, 0])
    labels = np.where(y > 0, "ill", "well")
    pipeline = make_pipeline(PolynomialFeatures(1), priorbench.ShrinkageClassifier(n_jobs=-1))
    grid = {"shrinkageclassifier__prior": ["lasso", "cv_lasso"]}
    search = GridSearchCV(pipeline, grid, cv=3, scoring="roc_auc").fit(x, labels)
    assert search.cv_results_["mean_test_score"].min() > 0.9
    assert search.predict([[3, 0], [-3, 0]]).tolist() == ["ill", "well"]


def test_the_regressor_in_a_pipeline_with_a_constant_column():
    x, y = simulated(80, [3, 0])
    pipeline = make_pipeline(PolynomialFeatures(2), priorbench.ShrinkageRegressor())
    assert cross_val_score(pipeline, x, y).min() > 0.7
    regressor = pipeline.fit(x, y)[-1]
    assert (regressor.coef_[0], regressor.n_constant_) == (0, 1)
    assert pipeline.predict(x[:1], return_std=True)[1] == pytest.approx(1, abs=0.3)
