"""Checks of what a command was given, made before anything slow."""

from pathlib import Path
from typing import Any

import priorbench
from priorbench.cli import options as shared
from priorbench.core.errors import InputError, unknown


def read_given(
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
    if out is not None:
        from priorbench.api.results.storage import check_target

        check_target(out)
    if not data.exists():  # before the second that importing the reader takes
        raise InputError(f"Cannot read {data}: No such file or directory.")
    return priorbench.read_table(
        data,
        decimal=decimal,
        encoding=encoding,
        sheet=sheet,
        separator=separator,
        header_row=header_row,
        missing=None if missing is None else shared.names(missing),
    )


def check_model(response: str | None, formula: str | None) -> None:
    if (response is None) == (formula is None):
        raise InputError("Give either --response or --formula, and not both.")


def check_method(name: str) -> None:
    from priorbench.methods.registry import check_name

    check_name(name)


def check_ratios(exponentiate: bool, family: str, link: str | None) -> None:
    if exponentiate and (family in ("normal", "student") or link in ("probit", "inverse")):
        raise InputError("--exponentiate needs the logit, cloglog or log link.")


def check_choice(kind: str, name: str, known: Any) -> None:
    if name not in known:
        raise unknown(kind, name, known)
