"""Commands for a user's own data."""

import sys
from enum import StrEnum
from json import dumps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import priorbench
from priorbench import priors
from priorbench.cli import options as shared
from priorbench.cli.inputs import (
    check_choice,
    check_family,
    check_method,
    check_model,
    check_ratios,
    read_given,
)
from priorbench.cli.terminal import command_line, show, warn, working
from priorbench.core.errors import InputError
from priorbench.inference.search.names import G_PRIORS, HEREDITIES, MODEL_PRIORS


class Rule(StrEnum):
    interval = "interval"
    neighbourhood = "neighbourhood"


def fit(
    data: shared.Data,
    response: shared.Response = None,
    formula: shared.Formula = None,
    prior: Annotated[
        str | None,
        Option(
            help=f"Shrinkage: {', '.join(priors.NAMES)}, or your own as FILE.py:FUNCTION. "
            "By default regularized_horseshoe for binomial or wide data; else horseshoe, or normal "
            "for a count or gamma response. "
            "Empirical Bayes: eb_ridge and the like. Exact: flat, nig, g. "
            "Fixed: normal, t, cauchy, flat. Classical: cv_lasso, forward_bic and more."
        ),
    ] = None,
    option: shared.PriorOptions = None,
    groups: shared.Groups = None,
    standardize: shared.Standardize = True,
    engine: shared.Engine = None,
    family: shared.Family = None,
    link: shared.Link = None,
    exposure: shared.Exposure = None,
    trials: shared.Trials = None,
    event: shared.Event = None,
    weights: shared.Weights = None,
    keep: shared.Keep = None,
    level: shared.Level = 0.95,
    select: Annotated[Rule, Option(help="The rule that selects variables.")] = Rule.interval,
    threshold: shared.Threshold = None,
    seed: shared.Seed = 0,
    ess: shared.Ess = 400,
    chains: shared.Chains = 4,
    max_iterations: shared.MaxIterations = None,
    cores: shared.Cores = None,
    drop: shared.Drop = None,
    factors: shared.Factors = None,
    drop_missing: shared.DropMissing = False,
    decimal: shared.Decimal = None,
    encoding: shared.Encoding = "utf-8",
    sheet: shared.Sheet = None,
    separator: shared.Separator = None,
    header_row: shared.HeaderRow = None,
    missing: shared.Missing = None,
    exponentiate: shared.Exponentiate = False,
    performance: Annotated[bool, Option("--performance", help="Say how well it predicts.")] = False,
    every_term: Annotated[bool, Option("--all", help="Print every slope of a wide fit.")] = False,
    out: shared.Out = None,
    rows: shared.Rows = True,
    json: shared.Json = False,
) -> None:
    """Fit a Bayesian regression to a table."""
    options = shared.prior_options(option)
    check_model(response, formula)
    check_family(family)
    if prior is not None:
        check_method(prior)
    if threshold is not None and select is Rule.interval:
        raise InputError("--threshold is for --select neighbourhood; intervals take --level.")
    table = read_given(data, decimal, encoding, sheet, separator, header_row, missing, out)
    settings: dict[str, Any] = {
        "response": response,
        "formula": formula,
        "prior": prior,
        "options": options,
        "groups": None if groups is None else shared.names([groups]),
        "standardize": standardize,
        "engine": engine,
        "family": family,
        "link": link,
        "exposure": exposure,
        "trials": trials,
        "weights": weights,
        "event": event,
        "keep": shared.names(keep),
        "drop": shared.names(drop),
        "factors": shared.names(factors),
        "drop_missing": drop_missing,
        "seed": seed,
        "ess": ess,
        "chains": chains,
        "max_iterations": max_iterations,
        "cores": cores,
    }
    if exponentiate:
        check_ratios(table, settings)
    with working() as progress:
        result = priorbench.fit(table, **settings, progress=progress)
        if performance:
            result.performance(progress=progress)
    result._record.command, found = command_line(), result._record.performance
    shown = {"level": level, "exponentiate": exponentiate} | (
        {} if json else {"every_term": every_term}
    )
    extra = {"performance": found} if found else {}
    show(result, json, extra, rule=select.value, threshold=threshold or 0.5, **shown)
    if out is not None:
        result.save(out, level, rows)


def predict(
    folder: Annotated[Path, Argument(help="What fit, project or select saved with --out.")],
    data: shared.Data,
    level: shared.Level = 0.95,
    drop_missing: shared.DropMissing = False,
    decimal: shared.Decimal = None,
    encoding: shared.Encoding = "utf-8",
    sheet: shared.Sheet = None,
    separator: shared.Separator = None,
    header_row: shared.HeaderRow = None,
    missing: shared.Missing = None,
    json: shared.Json = False,
) -> None:
    """Predict new rows, as CSV: the mean, its interval, and an interval for a new observation."""
    from priorbench.files.csv_text import to_csv
    from priorbench.report.text_table import json_ready

    table = read_given(data, decimal, encoding, sheet, separator, header_row, missing, None)
    model = priorbench.load(folder)
    rows = model.predict(table, level, drop_missing).reset_index(names=table.row_word)
    notes = [*table.notes, *(f"In the saved fit: {message}" for message in model.warnings)]
    if json:
        print(
            dumps(json_ready({"predictions": rows.to_dict("records"), "warnings": notes}), indent=1)
        )
    else:
        sys.stdout.write(to_csv(rows))
    warn(notes)


def compare(
    data: shared.Data,
    response: shared.Response = None,
    formula: shared.Formula = None,
    prior: Annotated[
        list[str] | None,
        Option("--prior", "--priors", help="As ridge,lasso,FILE.py:FUNCTION; all by default."),
    ] = None,
    option: Annotated[list[str] | None, Option(help="A constant, as student_t.nu=3.")] = None,
    groups: shared.Groups = None,
    folds: Annotated[int, Option(min=2)] = 5,
    by: Annotated[str, Option(help="What ranks them: log_score or mse.")] = "log_score",
    family: shared.Family = None,
    link: shared.Link = None,
    exposure: shared.Exposure = None,
    trials: shared.Trials = None,
    event: shared.Event = None,
    weights: shared.Weights = None,
    keep: shared.Keep = None,
    seed: shared.Seed = 0,
    ess: shared.Ess = 400,
    max_iterations: shared.MaxIterations = None,
    cores: shared.Cores = None,
    drop: shared.Drop = None,
    factors: shared.Factors = None,
    drop_missing: shared.DropMissing = False,
    decimal: shared.Decimal = None,
    encoding: shared.Encoding = "utf-8",
    sheet: shared.Sheet = None,
    separator: shared.Separator = None,
    header_row: shared.HeaderRow = None,
    missing: shared.Missing = None,
    out: shared.Out = None,
    json: shared.Json = False,
) -> None:
    """Cross-validate priors on a table: which suits these data?"""
    check_model(response, formula)
    for name in shared.names(prior):
        check_method(name)
    options: dict[str, dict[str, float]] = {}
    for key, value in shared.prior_options(option).items():
        owner, _, name = key.rpartition(".")
        if not owner:
            raise InputError(f"Say which prior {key} belongs to, as in --option student_t.nu=3.")
        options.setdefault(owner, {})[name] = value
    table = read_given(data, decimal, encoding, sheet, separator, header_row, missing, out)
    with working() as progress:
        result = priorbench.compare(
            table,
            response=response,
            formula=formula,
            priors=shared.names(prior) or None,
            options=options,
            groups=None if groups is None else shared.names([groups]),
            folds=folds,
            by=by,
            family=family,
            link=link,
            exposure=exposure,
            trials=trials,
            weights=weights,
            event=event,
            keep=shared.names(keep),
            drop=shared.names(drop),
            factors=shared.names(factors),
            drop_missing=drop_missing,
            seed=seed,
            ess=ess,
            max_iterations=max_iterations,
            cores=cores,
            progress=progress,
        )
    show(result, json)
    if out is not None:
        result.save(out)


def select(
    data: shared.Data,
    response: shared.Response = None,
    formula: shared.Formula = None,
    family: Annotated[
        str | None, Option(help="Only normal. Give it to treat a response with two values so.")
    ] = None,
    prior: Annotated[str, Option(help=f"{', '.join(G_PRIORS)}.")] = "robust",
    option: Annotated[list[str] | None, Option(help="a, b or rho, or g: as a=1.")] = None,
    model_prior: Annotated[str, Option(help=f"{', '.join(MODEL_PRIORS)}.")] = "scott_berger",
    inclusion: Annotated[float | None, Option(help="The Bernoulli prior's probability.")] = None,
    keep: Annotated[list[str] | None, Option(help="Variables in every model, as x1,x2.")] = None,
    search: Annotated[str | None, Option(help="exact or mcmc; exact up to 28 terms.")] = None,
    heredity: Annotated[
        str, Option(help="strong: an interaction enters only with its main effects; or none.")
    ] = "strong",
    bayes_factor: Annotated[
        tuple[str, str] | None, Option(help='Two models to set against each other: "x1,x2" "x1".')
    ] = None,
    level: shared.Level = 0.95,
    seed: shared.Seed = 0,
    max_iterations: shared.MaxIterations = None,
    cores: shared.Cores = None,
    drop: shared.Drop = None,
    factors: shared.Factors = None,
    drop_missing: shared.DropMissing = False,
    decimal: shared.Decimal = None,
    encoding: shared.Encoding = "utf-8",
    sheet: shared.Sheet = None,
    separator: shared.Separator = None,
    header_row: shared.HeaderRow = None,
    missing: shared.Missing = None,
    out: shared.Out = None,
    json: shared.Json = False,
) -> None:
    """Bayesian variable selection and model averaging."""
    options = shared.prior_options(option)
    check_model(response, formula)
    check_choice("prior on g", prior, G_PRIORS)
    check_choice("model prior", model_prior, MODEL_PRIORS)
    check_choice("search", search or "exact", ("exact", "mcmc"))
    check_choice("heredity", heredity, HEREDITIES)
    table = read_given(data, decimal, encoding, sheet, separator, header_row, missing, out)
    with working() as progress:
        result = priorbench.select(
            table,
            response=response,
            formula=formula,
            family=family,
            prior=prior,
            options=options,
            model_prior=model_prior,
            inclusion=inclusion,
            keep=shared.names(keep),
            search=search,
            heredity=heredity,
            drop=shared.names(drop),
            factors=shared.names(factors),
            drop_missing=drop_missing,
            seed=seed,
            max_iterations=max_iterations,
            cores=cores,
            progress=progress,
        )
    if out is not None:
        result.save(out)
    extra = {}
    if bayes_factor:
        extra["log_bayes_factor"] = result.log_bayes_factor(
            *(shared.names([m]) for m in bayes_factor)
        )
    show(result, json, extra, level=level)
