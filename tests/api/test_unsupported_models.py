"""A model of another kind is told so, and is not taken for a typo."""

import pandas as pd
import pytest

import priorbench
from priorbench.core.errors import InputError

TABLE = pd.DataFrame({"y": [1, 4, 2, 8, 5], "event": [0, 1, 1, 0, 1], "x": [1, 3, 2, 5, 9]})


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("Surv(x, y, event) ~ 1", "delayed entry"),
        ("cbind(event, y - event) ~ x", "--trials"),
        ("y ~ s(x, k=5, bs='cr')", r"no settings.*cr\(x,"),
        ("y ~ te(x, event)", r"does not fit penalised smooths.*cr\(x,.* \* cr\(event,"),
        ("y ~ x + strata(event)", r"does not fit stratified.*\(1 \| event\)"),
        ("y ~ x + cluster(event)", r"\(1 \| event\)"),
        ("y ~ event + offset(log(x))", "--exposure"),
        ("ordered(y) ~ x", "does not fit an ordered outcome"),
    ],
)
def test_formulas(formula, message):
    with pytest.raises(InputError, match=message):
        priorbench.fit(TABLE, formula=formula)


@pytest.mark.parametrize(
    ("family", "message"),
    [
        ("ordinal", "does not fit models of an ordered outcome"),
        ("cumulative", "does not fit models of an ordered outcome"),
        ("multinomial", "more than two classes"),
        ("Weibull", "does not fit parametric survival models"),
        ("zero-inflated", "does not fit zero-inflated"),
        ("zero_inflated_poisson", "does not fit zero-inflated"),
        ("quasibinomial", "does not fit quasi-likelihood.*beta_binomial"),
        ("betabinomial", "Did you mean 'beta_binomial'"),
    ],
)
def test_families(family, message):
    with pytest.raises(InputError, match=message):
        priorbench.fit(TABLE, response="y", family=family)
