"""`priorbench project`."""

from typing import Annotated, Any

from typer import Option

import priorbench
from priorbench.cli import options as shared
from priorbench.cli.inputs import (
    check_family,
    check_method,
    check_model,
    check_ratios,
    read_given,
)
from priorbench.cli.terminal import command_line, show, working


def project(
    data: shared.Data,
    response: shared.Response = None,
    formula: shared.Formula = None,
    prior: Annotated[str | None, Option(help="Of the full fit; by default a horseshoe.")] = None,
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
    folds: Annotated[int, Option(min=2)] = 10,
    max_size: Annotated[
        int | None, Option(min=0, help="By default, 20 terms and the kept ones.")
    ] = None,
    heredity: Annotated[
        str, Option(help="strong: main effects before interactions; or none.")
    ] = "strong",
    level: shared.Level = 0.95,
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
    out: shared.Out = None,
    rows: shared.Rows = True,
    json: shared.Json = False,
) -> None:
    """Find the few variables that predict as well as them all."""
    options = shared.prior_options(option)
    check_model(response, formula)
    check_family(family)
    if prior is not None:
        check_method(prior)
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
        "folds": folds,
        "max_size": max_size,
        "heredity": heredity,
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
        result = priorbench.project(table, **settings, progress=progress)
    result.reference._record.command = command_line()
    show(result, json, level=level, exponentiate=exponentiate)
    if out is not None:
        result.save(out, level, rows)
