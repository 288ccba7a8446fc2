"""How far the fits are, and how they went, from the files in the working directory."""

from collections import Counter
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from priorbench.assess.estimands import applied
from priorbench.core.errors import listing
from priorbench.report.page import why_not_drawn
from priorbench.study.run.mixed_environments import note_on_environments
from priorbench.study.run.provenance import is_stale
from priorbench.study.run.study import Study
from priorbench.study.simulation.design.choices import (
    inherited_methods,
    measures_of,
    pairings,
    precision_of,
)
from priorbench.study.simulation.fitting import trial
from priorbench.study.simulation.fitting.blocks import overlapping, remove_replaced
from priorbench.study.simulation.fitting.growth import deciding_measures, is_precise
from priorbench.study.simulation.fitting.orders import replicates_of
from priorbench.study.simulation.fitting.plan import Block, measuring, slug

_MOST_NAMED, _MOST_NOTES = 6, 3


class Status:
    def __init__(self, study: Study) -> None:
        self._study, self._config, self._folder = study, study.config, Path.cwd()
        self._blocks, changes = [b for pack in study.packs.values() for b in pack], study.changes
        self.total = sum(len(block.replicates) for block in self._blocks)
        self._wanted: list[tuple[Block, int]] = []
        self._slowness: dict[str, float] = {}
        for block in self._blocks:
            if not Path(block.path).exists() or is_stale(block.path, changes):
                others = overlapping(block.path, changes)
                there = {number for other in others for number in replicates_of(other)}
                if missing := len(set(block.replicates) - there):
                    self._wanted.append((block, missing))

    def try_out(self, home: Path) -> list[str]:
        """Run the user's code once, which also tells how long it takes."""
        trial.try_measures(self._config, home)
        self._slowness, notes = trial.try_methods([block for block, _ in self._wanted], home)
        return _first(notes, _MOST_NOTES, "as the results will show")

    def left(self) -> tuple[int, float]:
        """The fits that are still to do, and a guess at their CPU seconds."""
        self._wanted = [pair for pair in self._wanted if not (self._folder / pair[0].path).exists()]
        return self._work()

    def _work(self) -> tuple[int, float]:
        seconds = sum(
            block.seconds
            * count
            / len(block.replicates)
            * self._slowness.get(block.spec["method"]["name"], 1)
            for block, count in self._wanted
        )
        return sum(count for _, count in self._wanted), seconds

    def describe_work(self) -> list[str]:
        fits, seconds = self._work()
        unit, size = ("hours", 3600) if seconds > 5400 else ("minutes", 60)
        rounded = float(f"{seconds / size:.2g}")
        time = f"roughly {rounded:,g} CPU {unit}" if seconds > 90 else "a CPU minute or less"
        shapes = self._config.get("own", {}).get("shapes", {})
        notes = {note: name for name, seen in shapes.items() for note in seen["notes"]}
        unsuited = Counter(
            (p.method["base"], p.reason)
            for p in pairings(self._config)
            if p.reason and not p.method.get("inherited")
        )
        skipped = [
            f"{name} does not apply in {count:,} {'case' if count == 1 else 'cases'}. {reason}"
            for (name, reason), count in unsuited.items()
        ]
        return [
            *_first(
                [f"{name}: {note}" for note, name in notes.items()], _MOST_NOTES, "see the report"
            ),
            *_first(skipped, _MOST_NOTES, "see tables/not_applicable.csv"),
            f"Fits in the simulation: {self.total:,}. Reused: {self.total - fits:,}. Still to do: "
            f"{fits:,}{f', in {time}' if fits else ''}.",
            *self._describe_growth(),
        ]

    def _describe_growth(self) -> list[str]:
        if not self._study.growth:
            return []
        most = self._config["simulation"]["max_replicates"]
        return [f"Cells then grow to the wanted precision, or to {most:,} replicates."]

    def conclude(self) -> tuple[list[str], bool]:
        """Lines on what went wrong, and whether every method has a usable fit."""
        packs = [Path(name) for name in self._study.pack_files]
        with chdir(self._folder):
            remove_replaced((block.path for block in self._blocks), packs)
        columns = ["condition", "method", "replicate", "status", "error", "warnings"]
        there = [self._folder / pack for pack in packs if (self._folder / pack).exists()]
        if not there:
            return [], True
        fits = pd.concat(pq.ParquetFile(path).read(columns).to_pandas() for path in there)
        fits = fits[~fits["method"].isin(inherited_methods(self._config))]
        useless: list[str] = []
        others: list[str] = []
        for method, own in fits[fits["error"].notna()].groupby("method", sort=False):
            counts, total = own["status"].value_counts(), (fits["method"] == method).sum()
            failed, unconverged = counts.get("failed", 0), counts.get("unconverged", 0)
            first = own.sort_values("status", key=lambda s: s != "failed", kind="stable").iloc[0]
            what = f"{failed:,} failed and {unconverged:,} unconverged"
            what += f", and a measure failed in {counts['ok']:,}," if "ok" in counts else ""
            line = (
                f"{method}: {what} of {total:,} fits. First in {first['condition']}, replicate "
                f"{first['replicate']}: {' '.join(str(first['error']).split())}"
            )
            (useless if failed == total else others).append(line)
        lines = [f"Error: no usable fit of {line}" for line in useless]
        lines += [f"Warning: {line}" for line in others]
        lines = _first(lines, _MOST_NAMED, "see tables/failures.csv and convergence.csv")
        lines = lines or [f"None of {len(fits):,} fits failed or stayed unconverged."]
        lines += _first(_warnings(fits), _MOST_NAMED, "see tables/warnings.csv")
        lines += self._unmeasured(there)
        if self._study.growth and len(there) == len(packs):
            lines.append(self._precision_reached(there))
        if note := note_on_environments(self._study.tables, self._folder):
            lines.append(f"{note} To make them all in one, add --forceall.")
        return [*lines, *_first(self._undrawn(), _MOST_NOTES, "see the report")], not useless

    def _unmeasured(self, packs: list[Path]) -> list[str]:
        """No config can tell which estimates and extras a method will give."""
        names = list(filter(applied, measures_of(self._config)))
        values = pd.concat(pq.ParquetFile(path).read(names).to_pandas() for path in packs)
        empty = [name for name in names if values[name].isna().all()]
        return [f"Warning: no fit has a value for {listing(empty, 6)}."] if empty else []

    def _precision_reached(self, packs: list[Path]) -> str:
        precision = precision_of(self._config)
        measures = deciding_measures(measuring(self._config), precision)
        columns = ["condition", "method", "replicate", *measures]
        fits = pd.concat(pq.ParquetFile(path).read(columns).to_pandas() for path in packs)
        growing = {
            (series.cell, series.method)
            for job in self._study.growth.values()
            for growth in job
            for series in growth.order.series
        }
        fits = fits[pd.MultiIndex.from_frame(fits[["condition", "method"]]).isin(growing)]
        cells = fits.reset_index(drop=True).groupby("condition", sort=False)
        short = [str(name) for name, cell in cells if not is_precise(cell, measures, precision)]
        sizes = cells["replicate"].max()
        span = " to ".join(f"{size:,}" for size in sorted({sizes.min(), sizes.max()}))
        line = (
            f"Cells with the wanted precision: {len(cells) - len(short):,} of {len(cells):,}. "
            f"Replicates in a cell: {span}."
        )
        return f"{line} Too few were allowed in {listing(short, 4)}." if short else line

    def _undrawn(self) -> list[str]:
        listed = self._config.get("report", {}).get("figures", [])
        own = [
            slug(f["function"].rpartition(":")[2])
            for f in listed
            if isinstance(f, dict) and "function" in f
        ]
        files = [self._folder / f"figures/own-{name}.png" for name in own]
        reasons = [why_not_drawn(file.read_bytes()) for file in files if file.exists()]
        return [f"Warning: a figure is not drawn. {reason}" for reason in reasons if reason]


def _warnings(fits: pd.DataFrame) -> list[str]:
    counts: Counter[tuple[str, str]] = Counter()
    messages: dict[tuple[str, str], str] = {}
    for method, warnings in fits[["method", "warnings"]].dropna().itertuples(index=False):
        for warning in warnings:
            counts[method, warning["kind"]] += 1
            messages.setdefault((method, warning["kind"]), warning["message"])
    totals = fits["method"].value_counts()
    return [
        f"Warning: {method}: {kind} in {count:,} of {totals[method]:,} fits. First: "
        f"{messages[method, kind]}"
        for (method, kind), count in counts.items()
    ]


def _first(lines: list[str], most: int, where: str) -> list[str]:
    return [*lines[:most], f"{len(lines) - most} more: {where}."] if len(lines) > most else lines
