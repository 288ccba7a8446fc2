"""Commands for a user's own data."""

import sys
from enum import StrEnum
from json import dumps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import priorbench
from priorbench import families, priors
from priorbench.cli import options as shared
from priorbench.cli.terminal import show, warn, working
from priorbench.core.errors import InputError, unknown
from priorbench.inference.search.names import G_PRIORS, HEREDITIES, MODEL_PRIORS


class Rule(StrEnum):
    interval = "interval"
    neighbourhood = "neighbourhood"


def _read(
    data: Path,
    decimal: str | None,
    encoding: str,
    sheet: str | None,
    separator: str | None,
    header_row: int | None,
    missing: list[str] | None,
    out: Path | None,
) -> Any:
    """The output folder is checked first, so that no long fit ends with nowhere to go."""
    if not data.exists():  # before the second that importing the reader takes
        raise InputError(f"Cannot read {data}: No such file or directory.")
    if out is not None:
        from priorbench.api.results.storage import check_target

        check_target(out)
    return priorbench.read_table(
        data,
        decimal=decimal,
        encoding=encoding,
        sheet=sheet,
        separator=separator,
        header_row=header_row,
        missing=None if missing is None else shared.names(missing),
    )


def _check_model(response: str | None, formula: str | None) -> None:
    if (response is None) == (formula is None):
        raise InputError("Give either --response or --formula, and not both.")


def _check_method(name: str) -> None:
    from priorbench.methods.registry import check_name

    check_name(name)


def _check_choice(kind: str, name: str, known: Any) -> None:
    if name not in known:
        raise unknown(kind, name, known)


def fit(
    data: shared.Data,
    response: shared.Response = None,
    formula: shared.Formula = None,
    prior: Annotated[
        str | None,
        Option(
            help=f"Shrinkage: {', '.join(priors.NAMES)}, or your own as FILE.py:FUNCTION; the "
            "horseshoe by default, or normal for a binomial, count or gamma response. "
            "Empirical Bayes: eb_ridge and the like. Exact: flat, nig, g. "
            "Fixed: normal, t, cauchy, flat. Classical: cv_lasso, forward_bic and more."
        ),
    ] = None,
    option: shared.PriorOptions = None,
    groups: shared.Groups = None,
    standardize: shared.Standardize = True,
    engine: Annotated[str | None, Option(help="numba, or pymc as a check on it.")] = None,
    family: Annotated[str, Option(help=f"{', '.join(families.NAMES)}.")] = "normal",
    link: Annotated[str | None, Option(help="logit, probit or cloglog; log or inverse.")] = None,
    exposure: Annotated[str | None, Option(help="For counts, the column of exposures.")] = None,
    trials: Annotated[str | None, Option(help="For the binomial, the column of trials.")] = None,
    event: Annotated[
        str | None, Option(help="Of a response's two values, the one to model.")
    ] = None,
    weights: Annotated[
        str | None, Option(help="The column of how often each row was seen.")
    ] = None,
    keep: Annotated[list[str] | None, Option(help="Terms to leave unshrunk, as dose,age.")] = None,
    level: shared.Level = 0.95,
    select: Annotated[Rule, Option(help="The rule that selects variables.")] = Rule.interval,
    threshold: shared.Threshold = None,
    seed: shared.Seed = 0,
    ess: shared.Ess = 400,
    chains: Annotated[int, Option(min=2)] = 4,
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
    """Fit a Bayesian regression to a table."""
    options = shared.prior_options(option)
    _check_model(response, formula)
    _check_choice("family", family, families.NAMES)
    if prior is not None:
        _check_method(prior)
    if threshold is not None and select is Rule.interval:
        raise InputError("--threshold is for --select neighbourhood; intervals take --level.")
    table = _read(data, decimal, encoding, sheet, separator, header_row, missing, out)
    with working() as progress:
        result = priorbench.fit(
            table,
            response=response,
            formula=formula,
            prior=prior,
            options=options,
            groups=None if groups is None else shared.names([groups]),
            standardize=standardize,
            engine=engine,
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
            chains=chains,
            max_iterations=max_iterations,
            cores=cores,
            progress=progress,
        )
    show(result, json, level=level, rule=select.value, threshold=threshold or 0.5)
    if out is not None:
        result.save(out, level)


def predict(
    folder: Annotated[Path, Argument(help="What fit or select saved with --out.")],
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

    table = _read(data, decimal, encoding, sheet, separator, header_row, missing, None)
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
    _check_model(response, formula)
    for name in shared.names(prior):
        _check_method(name)
    options: dict[str, dict[str, float]] = {}
    for key, value in shared.prior_options(option).items():
        owner, _, name = key.rpartition(".")
        if not owner:
            raise InputError(f"Say which prior {key} belongs to, as in --option student_t.nu=3.")
        options.setdefault(owner, {})[name] = value
    table = _read(data, decimal, encoding, sheet, separator, header_row, missing, out)
    with working() as progress:
        result = priorbench.compare(
            table,
            response=response,
            formula=formula,
            priors=shared.names(prior) or None,
            options=options,
            groups=None if groups is None else shared.names([groups]),
            folds=folds,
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
    _check_model(response, formula)
    _check_choice("prior on g", prior, G_PRIORS)
    _check_choice("model prior", model_prior, MODEL_PRIORS)
    _check_choice("search", search or "exact", ("exact", "mcmc"))
    _check_choice("heredity", heredity, HEREDITIES)
    table = _read(data, decimal, encoding, sheet, separator, header_row, missing, out)
    with working() as progress:
        result = priorbench.select(
            table,
            response=response,
            formula=formula,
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
