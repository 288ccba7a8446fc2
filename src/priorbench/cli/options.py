"""The options of the data commands, in groups that each state theirs once."""

import csv
import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

import priorbench
from priorbench import families, priors
from priorbench.core.errors import InputError, unknown
from priorbench.families.parts.names import check_family_name


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass parameter, and give the command the dataclass."""
    shown: list[inspect.Parameter] = []
    groups: dict[str, Any] = {}
    for name, parameter in inspect.signature(command).parameters.items():
        if is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            shown += inspect.signature(groups[name]).parameters.values()
        else:
            shown.append(parameter)

    @wraps(command)
    def from_options(**options: Any) -> None:
        for name, group in groups.items():
            options[name] = group(**{item.name: options.pop(item.name) for item in fields(group)})
        command(**options)

    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in shown]
    from_options.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    from_options.__annotations__ = {parameter.name: parameter.annotation for parameter in shown}
    return from_options


def probability(value: float | None) -> float | None:
    if value is not None and not 0 < value < 1:
        raise BadParameter(f"{value:g} is not a probability between 0 and 1.")
    return value


DropMissing = Annotated[bool, Option("--drop-missing", help="Leave out rows with missing values.")]
Exponentiate = Annotated[bool, Option("--exponentiate", help="Give odds, rate or hazard ratios.")]
Heredity = Annotated[
    str, Option(help="strong: an interaction enters only with its main effects; or none.")
]
At = Annotated[
    float | None, Option(help="For a time to event: risks are those by this time.", metavar="TIME")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Level = Annotated[float, Option(callback=probability, help="The probability of the intervals.")]


@dataclass
class Reading:
    decimal: Annotated[
        str | None, Option(help="The decimal mark, where the file leaves it open.")
    ] = None
    encoding: Annotated[str | None, Option(help="Any Python codec, as latin-1.")] = None
    sheet: Annotated[str | None, Option(help="Of a spreadsheet, or a data frame in .RData.")] = None
    separator: Annotated[
        str | None, Option(help="Of a text file's cells: one character, or tab.")
    ] = None
    header_row: Annotated[
        int | None, Option(min=1, help="The line or row with the column names.")
    ] = None
    missing: Annotated[
        list[str] | None, Option(help="Further codes for a missing value, as --missing=-999,9.")
    ] = None

    def of(self, path: Path) -> Any:
        if not path.exists():  # before the second that importing the reader takes
            raise InputError(f"Cannot read {path}: No such file or directory.")
        options = {item.name: getattr(self, item.name) for item in fields(Reading)}
        options["missing"] = None if self.missing is None else names(self.missing)
        return priorbench.read_table(path, **options)


@dataclass(kw_only=True)
class DataFile(Reading):
    data: Annotated[Path, Argument(help="A table as text, Excel, Parquet, SPSS, Stata, SAS or R.")]

    def read(self) -> Any:
        return self.of(self.data)


@dataclass
class Model:
    response: Annotated[
        str | None, Option(help="The column to predict; the rest are predictors.")
    ] = None
    formula: Annotated[
        str | None, Option(help='In place of --response: "np.log(y) ~ a + C(b)".')
    ] = None
    family: Annotated[
        str | None,
        Option(
            help=f"{', '.join(families.NAMES)}. By default cox for Surv(time, event), binomial for "
            "a response with two values, and else normal."
        ),
    ] = None
    keep: Annotated[
        list[str] | None, Option(help="Terms that stay in the model, unshrunk, as dose,age.")
    ] = None
    drop: Annotated[list[str] | None, Option(help="Columns to leave out, as id,date.")] = None
    factors: Annotated[list[str] | None, Option(help="Columns to treat as categorical.")] = None
    drop_missing: DropMissing = False
    impute: Annotated[
        bool, Option("--impute", help="Multiple imputation of missing predictors.")
    ] = False
    impute_with: Annotated[
        list[str] | None, Option(help="Further columns for the imputation, and not for the model.")
    ] = None

    def __post_init__(self) -> None:
        if (self.response is None) == (self.formula is None):
            raise InputError("Give either --response or --formula, and not both.")
        if self.family is not None:
            check_family_name(self.family)
        self.keep, self.drop, self.factors = names(self.keep), names(self.drop), names(self.factors)
        self.impute_with = names(self.impute_with)


@dataclass
class Outcome:
    link: Annotated[str | None, Option(help="logit, probit or cloglog; log or inverse.")] = None
    exposure: Annotated[str | None, Option(help="For counts, the column of exposures.")] = None
    trials: Annotated[str | None, Option(help="The column of numbers of trials.")] = None
    event: Annotated[str | None, Option(help="Of a response's two values, the one to model.")] = (
        None
    )
    weights: Annotated[str | None, Option(help="The column of how often each row was seen.")] = None


@dataclass
class Shrinking:
    groups: Annotated[
        list[str] | None, Option(help="For the group lasso, one label a predictor: a,a,b.")
    ] = None
    guard: Annotated[
        bool, Option(help="Keep the effects of shrunk confounders out of the kept slopes.")
    ] = True
    curves: Annotated[
        bool, Option("--curves", help="Let every numeric column bend, as s(x) does in a formula.")
    ] = False
    ess: Annotated[int, Option(min=10, help="The effective sample size to reach.")] = 400

    def __post_init__(self) -> None:
        self.groups = names(self.groups) if self.groups else None


@dataclass
class OnePrior:
    prior: Annotated[
        str | None,
        Option(
            help=f"Shrinkage: {', '.join(priors.NAMES)}, or your own as FILE.py:FUNCTION. "
            "The default is adaptive. "
            "Empirical Bayes: eb_ridge and the like. Exact: flat, nig, g. "
            "Fixed: normal, t, cauchy, flat. Classical: cv_lasso, forward_bic and more."
        ),
    ] = None
    standardize: Annotated[bool, Option(help="State the prior for standardised data.")] = True
    engine: Annotated[str | None, Option(help="numba, or pymc as a check on it.")] = None
    chains: Annotated[int, Option(min=2)] = 4

    def __post_init__(self) -> None:
        if self.prior is not None:
            check_method(self.prior)


@dataclass
class Computing:
    seed: Annotated[int, Option(min=0, help="The same seed gives the same result.")] = 0
    max_iterations: Annotated[int | None, Option(help="The cap for each chain.")] = None
    cores: Annotated[int | None, Option(min=1, help="All by default. They change no result.")] = (
        None
    )


@dataclass
class Output:
    out: Annotated[Path | None, Option(help="A folder to save the result and its plots in.")] = None
    rows: Annotated[bool, Option(help="Whether --out keeps a copy of the rows.")] = False
    json: Json = False

    def check(self, file: DataFile) -> None:
        """Before the work, so that no long fit ends with nowhere to go."""
        if self.out is not None:
            from priorbench.api.results.storage import check_target

            check_target(self.out, file.data)


def arguments_of(*groups: Any) -> dict[str, Any]:
    """The options of these groups, as the keyword arguments of the same names in Python."""
    return {name: value for group in groups for name, value in asdict(group).items()}


def check_choice(kind: str, name: str, known: Any) -> None:
    if name not in known:
        raise unknown(kind, name, known)


def check_method(name: str) -> None:
    from priorbench.methods.registry import check_name

    check_name(name)


def names(given: list[str] | None) -> list[str]:
    """Comma-separated lists, in which a name with a comma is quoted as in CSV."""
    rows = csv.reader(given or [], skipinitialspace=True)
    return [name.strip() for row in rows for name in row if name.strip()]


def prior_options(given: list[str] | None) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for item in given or []:
        name, _, text = (part.strip() for part in item.partition("="))
        if name in options:
            raise InputError(f"--option {name} is given twice.")
        try:
            options[name] = float(text)
        except ValueError:
            raise InputError(
                f"--option takes a name and a number, as nu=3, not {item!r}."
            ) from None
    return options
