"""What `priorbench try` prints."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator

import pandas as pd

from priorbench.assess import summaries
from priorbench.report.text_table import text_table
from priorbench.study.develop.attempt import Fault
from priorbench.study.develop.selection import Selection
from priorbench.study.simulation.design.choices import measures_of
from priorbench.user_code.tracebacks import traceback_behind

_MOST_FAULTS, _MEASURES_ACROSS = 3, 4


def summary_lines(selection: Selection, fits: pd.DataFrame) -> Iterator[str]:
    if (fits["status"] != "failed").any():
        yield from _tables(selection, fits)
    elif len(fits):
        yield f"All {len(fits)} fits failed."
    if notes := [*_warnings(fits), *_left_out(selection)]:
        yield from ("", *notes)


def _tables(selection: Selection, fits: pd.DataFrame) -> Iterator[str]:
    measures, mean = list(measures_of(selection.config)), summaries.Mean()
    means, counts = summaries.summarise(fits, measures, mean), _counts(fits)
    pairs = summaries.pairs_with(selection.reference, fits)
    differences = summaries.compare(fits, pairs, measures, mean)
    yield "Means, with Monte Carlo errors in brackets."
    for condition, of_cell in means.groupby("condition", sort=False):
        yield from ("", f"Condition {condition}")
        table = _side_by_side(of_cell, "mean")
        yield from _in_panels(table, counts.loc[condition])
        paired = differences[differences["condition"] == condition]
        if len(paired):
            heading = f"minus {paired['reference'].iloc[0]}, paired"
            yield from _in_panels(_side_by_side(paired, "difference").rename_axis(heading))


def _in_panels(table: pd.DataFrame, counts: pd.DataFrame | None = None) -> Iterator[str]:
    """The counts stand beside the first few measures."""
    for first in range(0, table.shape[1], _MEASURES_ACROSS):
        panel = table.iloc[:, first : first + _MEASURES_ACROSS]
        beside = [] if first or counts is None else [counts]
        yield text_table(pd.concat([panel, *beside], axis="columns"))


def _side_by_side(summary: pd.DataFrame, column: str) -> pd.DataFrame:
    """A row for each method, and a column for each measure."""
    cells: dict[str, dict[str, str]] = defaultdict(dict)
    for row in summary.to_dict("records"):
        error = "-" if math.isnan(row["se"]) else f"{row['se']:.2g}"
        text = "-" if math.isnan(row[column]) else f"{row[column]:.4g} ({error})"
        cells[row["method"]][row["measure"]] = text
    return pd.DataFrame.from_dict(cells, orient="index").rename_axis("method")


def _counts(fits: pd.DataFrame) -> pd.DataFrame:
    flags = {
        "fits": True,
        "failed": fits["status"] == "failed",
        "unconverged": fits["status"] == "unconverged",
        "warned": fits["warnings"].notna(),
    }
    return pd.DataFrame(flags).groupby([fits[key] for key in summaries.CELL]).sum()


def _warnings(fits: pd.DataFrame) -> Iterator[str]:
    counts: Counter[tuple[str, str]] = Counter()
    first: dict[tuple[str, str], str] = {}
    warned = fits[fits["warnings"].notna()]
    for method, warnings in zip(warned["method"], warned["warnings"], strict=True):
        for warning in warnings:
            counts[method, warning["kind"]] += 1
            first.setdefault((method, warning["kind"]), warning["message"])
    for (method, kind), count in counts.items():
        total = (fits["method"] == method).sum()
        yield f"{method}: {kind} in {count} of {total} fits. The first: {first[method, kind]}"


def _left_out(selection: Selection) -> Iterator[str]:
    skipped = Counter((p.method["name"], p.reason) for p in selection.pairings if p.reason)
    for (method, reason), count in skipped.items():
        yield f"{method} was skipped in {count} of the cells. {reason}"
    if selection.cells_left_out:
        yield (
            f"Cells left out, to be quick: {selection.cells_left_out:,}. "
            "Name a cell or a whole grid with --condition."
        )


def fault_lines(faults: list[Fault], with_tracebacks: bool) -> Iterator[str]:
    """Each place in the code once, at the first fit that failed there."""
    alike = defaultdict(list)
    for fault in faults:
        frames = traceback_behind(fault.error).rpartition("\n")[0]
        alike[frames or str(fault.error)].append(fault)
    for first, *others in list(alike.values())[:_MOST_FAULTS]:
        yield ""
        if with_tracebacks and (shown := traceback_behind(first.error)):
            yield shown
        place = f"Condition {first.condition}, replicate {first.replicate}, method {first.method}"
        more = f" (and {len(others)} more like it)" if others else ""
        yield f"{place}{more}: {first.error}"
    if len(alike) > _MOST_FAULTS:
        yield f"\nOther errors, not shown: {len(alike) - _MOST_FAULTS}."
