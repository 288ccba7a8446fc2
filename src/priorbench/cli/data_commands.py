"""Commands for a user's own data."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from json import dumps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import priorbench
from priorbench.cli.options import (
    At,
    Computing,
    DataFile,
    DropMissing,
    Exponentiate,
    Heredity,
    Json,
    Level,
    Model,
    OnePrior,
    Outcome,
    Output,
    Shrinking,
    arguments_of,
    check_choice,
    check_method,
    names,
    prior_options,
    probability,
    with_option_groups,
)
from priorbench.cli.terminal import command_line, show, warn, working
from priorbench.core.errors import DataWarning, InputError
from priorbench.inference.search.names import G_PRIORS, HEREDITIES, MODEL_PRIORS

NOT_CONVERGED = 3  # the exit status; the results are still printed and saved
Constants = Annotated[
    list[str] | None, Option(help="A constant of the prior, as nu=3. May be repeated.")
]


class Rule(StrEnum):
    interval = "interval"
    neighbourhood = "neighbourhood"


@with_option_groups
def fit(
    file: DataFile,
    model: Model,
    outcome: Outcome,
    one_prior: OnePrior,
    shrinking: Shrinking,
    computing: Computing,
    output: Output,
    option: Constants = None,
    at: At = None,
    level: Level = 0.95,
    select: Annotated[Rule, Option(help="The rule that selects variables.")] = Rule.interval,
    threshold: Annotated[
        float | None,
        Option(callback=probability, help="Of the neighbourhood rule; 0.5 by default."),
    ] = None,
    exponentiate: Exponentiate = False,
    performance: Annotated[bool, Option("--performance", help="Say how well it predicts.")] = False,
    every_term: Annotated[bool, Option("--all", help="Print every slope of a wide fit.")] = False,
    intercepts: Annotated[
        bool,
        Option("--intercepts", help="Print, and save, the intercept of each group in (1 | g)."),
    ] = False,
) -> None:
    """Fit a Bayesian regression to a table."""
    settings = arguments_of(model, outcome, one_prior, shrinking, computing)
    settings["options"] = prior_options(option)
    if threshold is not None and select is Rule.interval:
        raise InputError("--threshold is for --select neighbourhood; intervals take --level.")
    output.check(file)
    table = file.read()
    if exponentiate:
        _check_ratios(table, settings)
    with working() as progress:
        result = priorbench.fit(table, **settings, at=at, progress=progress)
        if performance:
            result.performance(progress=progress)
    record = result.parts.record
    record.command = command_line()
    shown = {"rule": select.value, "threshold": threshold or 0.5, "exponentiate": exponentiate}
    if not output.json:
        shown["every_term"] = every_term
    extra: dict[str, Any] = {}
    if performance:
        groups = result.performance().attrs.get("groups")
        extra["performance"] = result.parts.performance() | ({"groups": groups} if groups else {})
    if intercepts and result.parts.design.clusters:
        extra["intercepts"] = result.random_intercepts(level).reset_index().to_dict("records")
    elif intercepts:
        warn(["--intercepts has none to print, as the formula has no term such as (1 | g)."])
    with _then_saved(result, output, level=level, intercepts=intercepts):
        show(result, output.json, extra, level=level, **shown)


@with_option_groups
def project(
    file: DataFile,
    model: Model,
    outcome: Outcome,
    one_prior: OnePrior,
    shrinking: Shrinking,
    computing: Computing,
    output: Output,
    option: Constants = None,
    at: At = None,
    folds: Annotated[int, Option(min=2)] = 10,
    max_size: Annotated[
        int | None, Option(min=0, help="By default, 20 terms and the kept ones.")
    ] = None,
    heredity: Heredity = "strong",
    level: Level = 0.95,
    exponentiate: Exponentiate = False,
    intercepts: Annotated[
        bool, Option("--intercepts", help="Save the intercept of each group in (1 | g).")
    ] = False,
) -> None:
    """Find the few variables that predict as well as them all."""
    settings = arguments_of(model, outcome, one_prior, shrinking, computing)
    settings["options"] = prior_options(option)
    output.check(file)
    table = file.read()
    if exponentiate:
        _check_ratios(table, settings)
    with working() as progress:
        result = priorbench.project(
            table,
            **settings,
            at=at,
            folds=folds,
            max_size=max_size,
            heredity=heredity,
            progress=progress,
        )
    result.command = command_line()
    with _then_saved(result, output, level=level, intercepts=intercepts):
        show(result, output.json, level=level, exponentiate=exponentiate)


@with_option_groups
def compare(
    file: DataFile,
    model: Model,
    outcome: Outcome,
    shrinking: Shrinking,
    computing: Computing,
    output: Output,
    prior: Annotated[
        list[str] | None,
        Option("--prior", "--priors", help="As ridge,lasso,FILE.py:FUNCTION; all by default."),
    ] = None,
    option: Annotated[list[str] | None, Option(help="A constant, as student_t.nu=3.")] = None,
    at: At = None,
    folds: Annotated[int, Option(min=2)] = 5,
    by: Annotated[str, Option(help="What ranks them: log_score or mse.")] = "log_score",
) -> None:
    """Cross-validate priors on a table: which suits these data?"""
    for name in names(prior):
        check_method(name)
    options: dict[str, dict[str, float]] = {}
    for key, value in prior_options(option).items():
        owner, _, name = key.rpartition(".")
        if not owner:
            raise InputError(f"Say which prior {key} belongs to, as in --option student_t.nu=3.")
        options.setdefault(owner, {})[name] = value
    output.check(file)
    table = file.read()
    with working() as progress:
        result = priorbench.compare(
            table,
            **arguments_of(model, outcome, shrinking, computing),
            priors=names(prior) or None,
            options=options,
            at=at,
            folds=folds,
            by=by,
            progress=progress,
        )
    result.command = command_line()
    with _then_saved(result, output):
        show(result, output.json)


@with_option_groups
def select(
    file: DataFile,
    model: Model,
    outcome: Outcome,
    computing: Computing,
    output: Output,
    prior: Annotated[str, Option(help=f"{', '.join(G_PRIORS)}.")] = "robust",
    option: Annotated[list[str] | None, Option(help="a, b or rho, or g: as a=1.")] = None,
    model_prior: Annotated[str, Option(help=f"{', '.join(MODEL_PRIORS)}.")] = "scott_berger",
    inclusion: Annotated[float | None, Option(help="The Bernoulli prior's probability.")] = None,
    search: Annotated[str | None, Option(help="exact or mcmc; exact where it is quick.")] = None,
    heredity: Heredity = "strong",
    bayes_factor: Annotated[
        tuple[str, str] | None, Option(help='Two models to set against each other: "x1,x2" "x1".')
    ] = None,
    level: Level = 0.95,
    exponentiate: Exponentiate = False,
) -> None:
    """Bayesian variable selection and model averaging."""
    options = prior_options(option)
    check_choice("prior on g", prior, G_PRIORS)
    check_choice("model prior", model_prior, MODEL_PRIORS)
    check_choice("search", search or "exact", ("exact", "mcmc"))
    check_choice("heredity", heredity, HEREDITIES)
    output.check(file)
    table, settings = file.read(), arguments_of(model, outcome, computing)
    if exponentiate:
        _check_ratios(table, settings)
    with working() as progress:
        result = priorbench.select(
            table,
            **settings,
            prior=prior,
            options=options,
            model_prior=model_prior,
            inclusion=inclusion,
            search=search,
            heredity=heredity,
            progress=progress,
        )
    result.command = command_line()
    with _then_saved(result, output):
        extra = {}
        if bayes_factor:
            first, second = (names([terms]) for terms in bayes_factor)
            extra["log_bayes_factor"] = result.log_bayes_factor(first, second)
        show(result, output.json, extra, level=level, exponentiate=exponentiate)


@with_option_groups
def predict(
    folder: Annotated[Path, Argument(help="What fit, project or select saved with --out.")],
    file: DataFile,
    at: At = None,
    level: Level = 0.95,
    drop_missing: DropMissing = False,
    json: Json = False,
) -> None:
    """Predict new rows, as CSV: the mean, its interval, and an interval for a new observation."""
    from priorbench.files.csv_text import to_csv
    from priorbench.model.baselines import with_horizon
    from priorbench.report.text_table import json_ready

    table, model = file.read(), priorbench.load(folder)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", DataWarning)
        if isinstance(model, priorbench.Fit):
            rows = model.predict(table, level, drop_missing, at=at)
        else:
            with_horizon(model.parts.family, at, None)
            rows = model.predict(table, level, drop_missing)
    rows = rows.reset_index(names=table.row_word)
    notes = [str(warning.message) for warning in caught if warning.category is DataWarning]
    notes += [f"In the saved fit: {message}" for message in model.warnings]
    if json:
        content = {"predictions": rows.to_dict("records"), "warnings": notes}
        print(dumps(json_ready(content), indent=1))
    else:
        sys.stdout.write(to_csv(rows))
    warn(notes)
    if not model.converged:
        raise Exit(NOT_CONVERGED)


def _save(result: Any, output: Output, **presentation: Any) -> None:
    if output.out is None:
        return
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", DataWarning)
        result.save(output.out, rows=output.rows, **presentation)
    notes = dict.fromkeys(str(warning.message) for warning in caught)
    warn([note for note in notes if note not in result.warnings])


@contextmanager
def _then_saved(result: Any, output: Output, **presentation: Any) -> Iterator[None]:
    """Neither a mistyped name nor a reader that stops early, as `head` does, costs the result."""
    try:
        yield
    finally:
        _save(result, output, **presentation)
    if not result.converged:
        raise Exit(NOT_CONVERGED)


def _check_ratios(table: Any, settings: dict[str, Any]) -> None:
    """That --exponentiate will apply to the fit of these arguments."""
    from priorbench.api.response import roles_of
    from priorbench.data.dataset import make_dataset
    from priorbench.data.design import Design
    from priorbench.families.parts.family import Family
    from priorbench.methods.defaults import default_family

    name = settings["family"]
    if name is None:
        roles = roles_of(settings, full_rank=False)
        name = default_family(Design(make_dataset(table, None, roles)))
    family = Family.named(name, settings["link"])
    if not family.ratio_name:
        raise InputError(
            f"--exponentiate needs the logit, cloglog or log link, not the {name} family's "
            f"{family.link}."
        )
