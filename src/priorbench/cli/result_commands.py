"""Commands that ask a saved result what it means, and how it does on new data."""

import warnings
from json import dumps
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import priorbench
from priorbench.cli.data_commands import NOT_CONVERGED
from priorbench.cli.options import (
    At,
    DataFile,
    DropMissing,
    Json,
    Level,
    Reading,
    names,
    with_option_groups,
)
from priorbench.cli.terminal import command_line, warn, working
from priorbench.core.errors import DataWarning, InputError, SamplingWarning

_FORMATS = {"mcse": ".2g", "ess": ".0f", "rhat": ".3f"}


@with_option_groups
def effect(
    folder: Annotated[Path, Argument(help="What fit saved with --out.")],
    of: Annotated[str, Option(help="The column whose effect is wanted.")],
    reading: Reading,
    values: Annotated[
        list[str] | None, Option(help="As A,B. By default a factor's levels, or the quartiles.")
    ] = None,
    by: Annotated[str | None, Option(help="A column whose values make subgroups.")] = None,
    data: Annotated[
        Path | None, Option(help="The rows to average over, unless the fit was saved with --rows.")
    ] = None,
    at: At = None,
    refit: Annotated[bool, Option(help="Fit again with the column kept, if it was shrunk.")] = True,
    level: Level = 0.95,
    drop_missing: DropMissing = False,
    json: Json = False,
) -> None:
    """The mean outcome at each value of a column, with their difference and their ratio."""
    from priorbench.report.text_table import json_ready, text_table

    table, fit = data and reading.of(data), priorbench.load(folder)
    if not isinstance(fit, priorbench.Fit):
        raise InputError(f"{folder} holds a selection. For an effect, run fit with --keep {of}.")
    with working() as progress, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        found = fit.effect(
            of,
            names(values) or None,
            by,
            table,
            at=at,
            level=level,
            refit=refit,
            drop_missing=drop_missing,
            progress=progress,
        )
    notes = [str(w.message) for w in caught if w.category in (DataWarning, SamplingWarning)]
    notes = [*dict.fromkeys(notes), *(f"In the saved fit: {message}" for message in fit.warnings)]
    if json:
        rows = found.rename_axis([*(["by"] if by else []), "value"]).reset_index()
        content = {"effect": rows.to_dict("records"), **found.attrs, "warnings": notes}
        print(dumps(json_ready(content), indent=1))
    else:
        labels = found.index.map(_label)
        shown = found.set_axis(labels.rename(", ".join(map(str, found.index.names))))
        sections = found.attrs["sentences"], [text_table(shown.dropna(axis=1, how="all"), _FORMATS)]
        print(
            *("\n".join(lines) for lines in (*sections, found.attrs["notes"]) if lines), sep="\n\n"
        )
    warn(notes)
    raise Exit(0 if found.attrs["converged"] else NOT_CONVERGED)


def _label(key: object) -> str:
    from priorbench.api.results.effect_words import shown

    return ", ".join(map(shown, key if isinstance(key, tuple) else [key]))


@with_option_groups
def validate(
    folder: Annotated[Path, Argument(help="What fit, project or select saved with --out.")],
    file: DataFile,
    by: Annotated[
        str | None, Option(help="A column, such as the centre, to score each of.")
    ] = None,
    threshold: Annotated[
        list[float] | None, Option(help="A chance at which to give net benefit. May be repeated.")
    ] = None,
    at: At = None,
    drop_missing: DropMissing = False,
    out: Annotated[Path | None, Option(help="A folder for a page that holds no rows.")] = None,
    json: Json = False,
) -> None:
    """Score a saved result on a new table with outcomes."""
    from priorbench.api.results.external import THRESHOLDS, notes_on, validation_of
    from priorbench.api.results.storage import check_target

    table, model = file.read(), priorbench.load(folder)
    if out is not None:
        check_target(out, file.data, "validation")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", DataWarning)
        found = validation_of(
            model,
            table,
            by=by,
            at=at,
            drop_missing=drop_missing,
            thresholds=threshold or THRESHOLDS,
        )
    notes = notes_on(model, caught)
    try:
        print(dumps(found.to_dict() | {"warnings": notes}, indent=1) if json else found.to_text())
        warn(notes)
    finally:  # though the reader of a pipe has stopped
        if out is not None:
            found.save(out, notes, command_line())
    raise Exit(0 if model.converged else NOT_CONVERGED)
