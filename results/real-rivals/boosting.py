"""Gradient boosting, for the study `real`."""

from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor


def boosting(x, y, rng, x_test, family):
    """At scikit-learn's defaults, with the loss that suits the response."""
    seed = int(rng.integers(2**31))
    if family == "binomial":
        model = HistGradientBoostingClassifier(random_state=seed).fit(x, y)
        return {"predictions": model.predict_proba(x_test)[:, 1]}
    loss = "squared_error" if family == "normal" else "poisson"
    model = HistGradientBoostingRegressor(loss=loss, random_state=seed).fit(x, y)
    return {"predictions": model.predict(x_test)}
