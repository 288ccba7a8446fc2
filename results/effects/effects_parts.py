"""The rivals of the study `effects`, and the designs that a config alone cannot state."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy.special import expit, ndtri
from sklearn.linear_model import Lasso, LogisticRegression

import priorbench

_NOT_COVARIATES = ["y", "time", "treatment", "centre"]


def maximum_likelihood(table, rng, family):
    """With every covariate, on the complete rows, and with the usual Wald interval."""
    return _unpenalised(table.dropna(), _covariates(table).columns, family)


def lasso_then_refit(table, rng, family):
    """The treatment has no penalty. The refit's interval ignores that the lasso chose its terms."""
    seed = int(rng.integers(2**31))
    lasso = priorbench.fit(
        table, response="y", family=family, prior="cv_lasso", keep=["treatment"], seed=seed
    )
    return _unpenalised(table, [name for name in lasso.selected() if name != "treatment"], family)


def double_selection(table, rng, family):
    """Adjust for what predicts the response or the treatment (Belloni, Chernozhukov and Hansen
    2014), with a sandwich interval. A binary response is screened by the logistic lasso."""
    covariates = _covariates(table)
    x = ((covariates - covariates.mean()) / covariates.std(ddof=0)).to_numpy()
    screen = _logistic_plug_in_lasso if family == "binomial" else _plug_in_lasso
    chosen = screen(x, table["y"].to_numpy()) | _plug_in_lasso(x, table["treatment"].to_numpy())
    return _unpenalised(table, covariates.columns[chosen], family, cov_type="HC1")


def mixed_model(table, rng):
    """By restricted maximum likelihood, with the Wald interval. The treatment has a random slope
    if it varies within centres."""
    random = "treatment" if table.groupby("centre")["treatment"].nunique().max() > 1 else "1"
    formula = " + ".join(["y ~ treatment", *_covariates(table)])
    model = sm.MixedLM.from_formula(formula, table, groups="centre", re_formula=random)
    fitted = model.fit()
    return _answer(fitted, list(fitted.params.index).index("treatment"))


def _covariates(table):
    return table.drop(columns=_NOT_COVARIATES, errors="ignore")


def _unpenalised(table, covariates, family, **errors):
    x = table[["treatment", *covariates]]
    if family == "cox":
        return _answer(sm.PHReg(table["time"], x, table["y"], ties="efron").fit(), 0)
    x = x.assign(intercept=1.0)
    if family == "binomial":
        return _answer(sm.GLM(table["y"], x, sm.families.Binomial()).fit(**errors), 0)
    return _answer(sm.OLS(table["y"], x).fit(use_t=True, **errors), 0)


def _answer(fitted, place):
    lower, upper = np.asarray(fitted.conf_int())[place]
    estimate, se = np.asarray(fitted.params)[place], np.asarray(fitted.bse)[place]
    found = {"estimates": estimate, "se": se, "lower": lower, "upper": upper}
    return {key: {"treatment": float(value)} for key, value in found.items()}


def _penalty(n, p):
    """Their rule, for a score of unit variance: c = 1.1 and γ = 0.1 / log n."""
    return 1.1 * ndtri(1 - 0.1 / np.log(n) / (2 * p)) / np.sqrt(n)


def _plug_in_lasso(x, y):
    """Which columns it keeps. Each one's penalty has a loading, the sd of its score. The first
    loadings come from the five columns most correlated with y, and the next from each refit."""
    y = y - y.mean()
    chosen = np.isin(np.arange(x.shape[1]), np.argsort(-np.abs(y @ x))[:5])
    for _ in range(15):
        residuals = y - x[:, chosen] @ np.linalg.lstsq(x[:, chosen], y)[0]
        loadings = np.sqrt(residuals**2 @ x**2 / (len(y) - chosen.sum()))
        before, chosen = chosen, Lasso(_penalty(*x.shape)).fit(x / loadings, y).coef_ != 0
        if (chosen == before).all():
            break
    return chosen


def _logistic_plug_in_lasso(x, y):
    """The sd of a score is at most 1/2 (Belloni, Chernozhukov and Wei 2016)."""
    cost = 1 / (len(y) * _penalty(*x.shape) / 2)
    lasso = LogisticRegression(C=cost, l1_ratio=1, solver="saga", max_iter=5000, random_state=0)
    return lasso.fit(x, y).coef_[0] != 0


def _table(x, **columns):
    return pd.DataFrame(x, columns=[f"x{j + 1}" for j in range(x.shape[1])]).assign(**columns)


def bent(rng, n=320, p=10, effect=0.6):
    """Two confounders act on both sides through curves: a threshold, and a wave."""
    x = rng.standard_normal((n, p))
    risk = 1.4 * np.maximum(x[:, 0], 0) + np.cos(1.5 * x[:, 1]) - 0.9
    treatment = (rng.random(n) < expit(risk + 0.4 * x[:, 2])).astype(int)
    y = effect * treatment + 0.8 * risk + 0.5 * x[:, 2] - 0.3 * x[:, 3] + rng.standard_normal(n)
    return {"table": _table(x, treatment=treatment, y=y), "truth": {"treatment": effect}}


def centres(rng, by_centre, effect_sd, count=18, size=16, p=8, effect=0.6):
    """Treatment is assigned by centre, or by row. Its effect may vary between the centres, and
    the truth is then its mean over all the centres that might have been drawn."""
    centre = np.repeat(np.arange(count), size)
    x = rng.standard_normal((len(centre), p))
    if by_centre:
        treatment = rng.permutation(np.arange(count) % 2)[centre]
    else:
        treatment = (rng.random(len(x)) < expit(0.8 * x[:, 0] - 0.6 * x[:, 1])).astype(int)
    intercepts, effects = rng.normal(0, 0.6, count), rng.normal(effect, effect_sd, count)
    y = intercepts[centre] + effects[centre] * treatment + x[:, :3] @ [0.6, -0.4, 0.3]
    y += rng.standard_normal(len(x))
    table = _table(x, treatment=treatment, centre=[f"c{number}" for number in centre], y=y)
    return {"table": table, "truth": {"treatment": effect}}
