"""Checks of what a command was given, made before anything slow."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import priorbench
from priorbench import families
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


def check_family(family: str | None) -> None:
    if family is not None:
        check_choice("family", family, families.NAMES)


def check_ratios(table: Any, settings: Mapping[str, Any]) -> None:
    """That --exponentiate will apply to the fit of these arguments."""
    from priorbench.api.response import roles_of
    from priorbench.api.results.fit_output import RATIOS
    from priorbench.data.dataset import make_dataset
    from priorbench.data.design import Design
    from priorbench.families.parts.family import Family
    from priorbench.methods.defaults import default_family

    name = settings["family"]
    if name is None:
        roles = roles_of(settings, full_rank=False)
        name = default_family(Design(make_dataset(table, None, roles)))
    link = Family.named(name, settings["link"]).link
    if link not in RATIOS:
        raise InputError(
            f"--exponentiate needs the logit, cloglog or log link, not the {name} family's {link}."
        )


def check_choice(kind: str, name: str, known: Any) -> None:
    if name not in known:
        raise unknown(kind, name, known)
