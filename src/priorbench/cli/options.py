"""Options that several commands share, and their parsing."""

import csv
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from priorbench import families
from priorbench.core.errors import InputError


def _probability(value: float | None) -> float | None:
    if value is not None and not 0 < value < 1:
        raise BadParameter(f"{value:g} is not a probability between 0 and 1.")
    return value


Threshold = Annotated[
    float | None, Option(callback=_probability, help="Of the neighbourhood rule; 0.5 by default.")
]
Data = Annotated[Path, Argument(help="A CSV, TSV, Excel, Parquet, SPSS or Stata file.")]
Response = Annotated[str | None, Option(help="The column to predict; the rest are predictors.")]
Formula = Annotated[str | None, Option(help='In place of --response: "np.log(y) ~ a + C(b)".')]
PriorOptions = Annotated[
    list[str] | None, Option("--option", help="A constant of the prior, as nu=3. May be repeated.")
]
Groups = Annotated[str | None, Option(help="For the group lasso, one label a predictor: a,a,b.")]
Standardize = Annotated[bool, Option(help="State the prior for standardised data.")]
Engine = Annotated[str | None, Option(help="numba, or pymc as a check on it.")]
Chains = Annotated[int, Option(min=2)]
Family = Annotated[
    str | None,
    Option(
        help=f"{', '.join(families.NAMES)}. By default binomial for a response with two values, "
        "and else normal."
    ),
]
Link = Annotated[str | None, Option(help="logit, probit or cloglog; log or inverse.")]
Exposure = Annotated[str | None, Option(help="For counts, the column of exposures.")]
Trials = Annotated[str | None, Option(help="For the binomial, the column of trials.")]
Event = Annotated[str | None, Option(help="Of a response's two values, the one to model.")]
Weights = Annotated[str | None, Option(help="The column of how often each row was seen.")]
Keep = Annotated[list[str] | None, Option(help="Terms to leave unshrunk, as dose,age.")]
Exponentiate = Annotated[bool, Option("--exponentiate", help="Give odds or rate ratios.")]
Rows = Annotated[bool, Option(help="Whether --out keeps a copy of the rows.")]
Drop = Annotated[list[str] | None, Option(help="Columns to leave out, as id,date.")]
Factors = Annotated[list[str] | None, Option(help="Columns to treat as categorical.")]
DropMissing = Annotated[bool, Option("--drop-missing", help="Leave out rows with missing values.")]
Decimal = Annotated[str | None, Option(help="The decimal mark, where the file leaves it open.")]
Encoding = Annotated[str, Option(help="Of a text file: any Python codec, as latin-1.")]
Separator = Annotated[str | None, Option(help="Of a text file's cells: one character, or tab.")]
HeaderRow = Annotated[int | None, Option(min=1, help="The line or row with the column names.")]
Missing = Annotated[
    list[str] | None, Option(help="Codes for a missing value, as --missing=-999,NA.")
]
Sheet = Annotated[str | None, Option(help="Of a spreadsheet; the first visible one by default.")]
Seed = Annotated[int, Option(min=0, help="The same seed gives the same result.")]
Ess = Annotated[int, Option(min=10, help="The bulk effective sample size to reach.")]
Cores = Annotated[int | None, Option(min=1, help="All by default. They change no result.")]
Level = Annotated[float, Option(callback=_probability, help="The probability of the intervals.")]
Out = Annotated[Path | None, Option(help="A folder to save the result and its plots in.")]
MaxIterations = Annotated[int | None, Option(help="The cap for each chain.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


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
