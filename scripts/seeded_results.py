"""Seeded results of every engine, family and kind of result, for compare_commits.py.

    python scripts/seeded_results.py FILE.npz [PATTERN]

Only public names are used, so that this runs with the source of any release.
"""

import re
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import priorbench

Results = Iterator[tuple[str, Any]]
QUICK: dict[str, Any] = {"seed": 7, "ess": 100}
SHRINKAGE = (
    *("ridge", "student_t", "lasso", "elastic_net", "group_lasso", "hyperlasso", "horseshoe"),
    *("regularized_horseshoe", "spike_slab", "horseshoe_plus", "r2d2", "dirichlet_laplace"),
)
OTHER_METHODS = (
    *("flat", "g", "nig", "normal", "t", "eb_lasso", "robust_average", "least_squares"),
    *("forward_bic", "cv_ridge", "cv_lasso", "cv_elastic_net", "cv_relaxed_lasso", "forward_cv"),
)
# Each family's response, and what else its fit needs.
FAMILIES: dict[str, tuple[str, dict[str, Any]]] = {
    "normal": ("amount", {}),
    "student": ("amount", {"family": "student"}),
    "gamma": ("cost", {"family": "gamma"}),
    "gamma inverse": ("cost", {"family": "gamma", "link": "inverse"}),
    "poisson": ("count", {"family": "poisson", "exposure": "years"}),
    "negative_binomial": ("count", {"family": "negative_binomial"}),
    "binary": ("event", {}),
    "probit": ("event", {"link": "probit"}),
    "cloglog": ("events", {"family": "binomial", "link": "cloglog", "trials": "tries"}),
    "beta_binomial": ("events", {"family": "beta_binomial", "trials": "tries"}),
}


def table(n: int = 72, missing: bool = False) -> pd.DataFrame:
    rng = np.random.default_rng(1)
    a, b, c = rng.standard_normal((3, n))
    site = np.arange(n) % 8
    eta = 0.6 * a - 0.3 * b + 0.4 * rng.standard_normal(8)[site]
    chance = 1 / (1 + np.exp(-eta))
    frame = pd.DataFrame({"a": a, "b": b + 0.5 * a, "c": c, "arm": rng.choice([*"xyz"], n)}).assign(
        site=[f"site {number}" for number in site],
        years=rng.uniform(1, 2, n),
        tries=6,
        copies=rng.integers(1, 3, n),
        amount=eta + rng.standard_normal(n),
        cost=rng.gamma(8, np.exp(0.2 * eta) / 8),
        count=rng.poisson(np.exp(1 + eta)),
        event=np.where(rng.random(n) < chance, "yes", "no"),
        events=rng.binomial(6, chance),
    )
    return frame.assign(b=frame["b"].mask(np.arange(n) % 9 == 2)) if missing else frame


def arguments(family: str, terms: str = "a + b + c + arm", **more: Any) -> dict[str, Any]:
    response, settings = FAMILIES[family]
    return {"formula": f"{response} ~ {terms}", **settings, **more}


def of_fit(fit: Any, rows: pd.DataFrame) -> Results:
    yield "summary", fit.summary()
    yield "predictions", fit.predict(rows[:6]).select_dtypes("number")
    yield "text", fit.to_text()
    if fit.summary()["sd"].notna().any():
        for name, draws in fit.to_arviz(False, False).posterior.data_vars.items():
            yield f"draws of {name}", draws
        yield "predictive draws", fit.predictive_draws(rows[:6], 50)


def fitted(missing: bool = False, folds: int | None = None, **settings: Any) -> Results:
    rows = table(missing=missing)
    fit = priorbench.fit(rows, impute=missing, **QUICK, **settings)
    yield from of_fit(fit, rows)
    if folds or settings.get("prior") is None:
        yield "performance", fit.performance(folds)


def wide(prior: str) -> Results:
    rng = np.random.default_rng(2)
    x = rng.standard_normal((15, 30))
    fit = priorbench.fit(x, 3 * x[:, 0] + rng.standard_normal(15), prior=prior, **QUICK)
    yield "summary", fit.summary()


def saved(make: Callable[..., Any], missing: bool = False, **settings: Any) -> Results:
    rows = table(missing=missing)
    result = make(rows, impute=missing, seed=7, **settings)
    with tempfile.TemporaryDirectory() as folder:
        result.save(Path(folder) / "saved", rows=True)
        page = (Path(folder) / "saved" / "report.html").read_text("utf-8")
        again = priorbench.load(Path(folder) / "saved")
    yield "page without its pictures", re.sub(r"base64,[^\"]*", "", page)
    yield "predictions", again.predict(rows[:6]).select_dtypes("number")
    yield "text", again.to_text()


def selected(missing: bool = False, **settings: Any) -> Results:
    rows = table(missing=missing)
    found = priorbench.select(rows, impute=missing, seed=7, **settings)
    yield "inclusion", found.joint_inclusion
    yield "summary", found.summary()
    yield "predictions", found.predict(rows[:6])
    yield "Bayes factor", found.log_bayes_factor(["a"])
    yield "text", found.to_text(exponentiate=found.family != "normal")


def projected(missing: bool = False, **settings: Any) -> Results:
    rows = table(missing=missing)
    found = priorbench.project(rows, impute=missing, folds=2, **QUICK, **settings)
    yield "sizes", found.table.select_dtypes("number")
    yield "search", found.to_text()
    yield from of_fit(found.at_size(2), rows)


def compared(missing: bool = False, **settings: Any) -> Results:
    priors = ["adaptive", "lasso", "cv_lasso"]
    rows = table(missing=missing)
    found = priorbench.compare(rows, priors=priors, impute=missing, folds=2, **QUICK, **settings)
    yield "table", found.table.select_dtypes("number")


def estimators() -> Results:
    rows = table()
    x = rows[["a", "b", "c"]]
    regressor = priorbench.ShrinkageRegressor(ess=100).fit(x, rows["amount"])
    yield "regressor", np.array(regressor.predict(x, return_std=True))
    yield (
        "classifier",
        priorbench.ShrinkageClassifier(ess=100).fit(x, rows["event"]).predict_proba(x),
    )


def study() -> Results:
    shape = {"beta": [1, 0, 0.5], "n_train": 40, "n_test": 20}
    conditions = {
        "normal": shape | {"sigma": 1},
        "counts": shape | {"family": "poisson"},
        "binary": shape | {"family": "binomial"},
    }
    methods = ["adaptive", "horseshoe", "cv_lasso"]
    simulation = {"replicates": 6, "methods": methods, "conditions": conditions}
    with tempfile.TemporaryDirectory() as folder:
        results = priorbench.run_study(
            {"name": "seeded", "seed": 7, "simulation": simulation}, folder
        )
        summary = results.summary
        yield (
            "summary",
            summary[~summary["measure"].str.contains("seconds")].select_dtypes("number"),
        )


def cases() -> dict[str, Callable[[], Results]]:
    grouped = "a + b + arm + (1 | site)"
    found: dict[str, Callable[[], Results]] = {"estimators": estimators, "study": study}
    for family in FAMILIES:
        found[f"default, {family}"] = partial(fitted, **arguments(family))
        found[f"horseshoe, {family}"] = partial(fitted, **arguments(family, prior="horseshoe"))
    for prior in (*SHRINKAGE, *OTHER_METHODS):
        found[f"{prior}, tall"] = partial(fitted, **arguments("normal", prior=prior))
    for prior in ("adaptive", "horseshoe", "spike_slab", "ridge", "nig"):
        found[f"{prior}, wide"] = partial(wide, prior)
    for family in ("normal", "binary", "poisson"):
        found |= {
            f"groups, {family}": partial(fitted, folds=2, **arguments(family, grouped)),
            f"groups, lasso, {family}": partial(
                fitted, **arguments(family, grouped, prior="lasso")
            ),
            f"kept, {family}": partial(fitted, **arguments(family, keep=["a"], weights="copies")),
            f"cv_lasso, {family}": partial(fitted, folds=2, **arguments(family, prior="cv_lasso")),
            f"flat, {family}": partial(fitted, **arguments(family, prior="flat")),
            f"select, {family}": partial(selected, **arguments(family)),
            f"project, {family}": partial(projected, **arguments(family)),
            f"compare, {family}": partial(compared, **arguments(family)),
        }
    for family in ("negative_binomial", "beta_binomial", "gamma"):
        found[f"project, {family}"] = partial(projected, **arguments(family))
    return found | {
        "select, by MCMC": partial(selected, **arguments("normal", search="mcmc")),
        "imputed, normal": partial(fitted, True, 2, **arguments("normal", "a * b + arm")),
        "imputed, binary, groups": partial(fitted, True, **arguments("binary", grouped, prior="t")),
        "imputed, flat": partial(fitted, True, **arguments("normal", prior="flat")),
        "imputed, cv_ridge": partial(fitted, True, **arguments("normal", prior="cv_ridge")),
        "imputed, select": partial(selected, True, **arguments("normal")),
        "imputed, project": partial(projected, True, **arguments("normal")),
        "imputed, compare": partial(compared, True, **arguments("normal")),
        "saved fit": partial(saved, priorbench.fit, **arguments("binary", grouped, keep=["a"])),
        "saved exact fit": partial(saved, priorbench.fit, **arguments("normal", prior="flat")),
        "saved selection": partial(saved, priorbench.select, True, **arguments("poisson")),
        "saved projection": partial(saved, priorbench.project, **arguments("normal", folds=2)),
        "NUTS, normal": partial(fitted, **arguments("normal", prior="lasso", engine="pymc")),
        "NUTS, counts": partial(fitted, **arguments("poisson", prior="ridge", engine="pymc")),
    }


def main(file: str, pattern: str = "") -> None:
    warnings.simplefilter("ignore")
    results: dict[str, Any] = {}
    for name, case in cases().items():
        if not re.search(pattern, name):
            continue
        try:
            for part, value in case():
                results[f"{name}: {part}"] = np.asarray(
                    value, str if isinstance(value, str) else float
                )
        except priorbench.InputError as error:  # an older commit may refuse what a newer one fits
            results[f"{name}: refusal"] = np.asarray(str(error))
    np.savez(file, **results)


if __name__ == "__main__":
    main(*sys.argv[1:])
