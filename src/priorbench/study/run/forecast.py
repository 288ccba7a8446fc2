"""How long the remaining fits should take, by measured times where there are some.

These times size a cluster's jobs. They have no say in how blocks are packed, so they never make
finished work look out of date.
"""

import csv
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from statistics import fmean

from priorbench.study.results import TIMINGS
from priorbench.study.simulation.fitting.orders import blocks_in
from priorbench.study.simulation.fitting.plan import Block, Growth
from priorbench.study.simulation.fitting.status import Status

_SECONDS_TO_MEASURE = 1e-3  # a fit, with the making of its data


def measured_seconds(folder: Path) -> dict[tuple[str, str], float]:
    """The mean time of a fit, by cell and method, in the last job that made some."""
    means: dict[tuple[str, str], float] = {}
    for file in sorted((folder / TIMINGS).glob("*.csv")):
        times = defaultdict(list)
        with file.open(encoding="utf-8", errors="replace", newline="") as stream:
            for row in csv.reader(stream):
                try:
                    cell, method, _, text = row
                    seconds = float(text)
                except ValueError:
                    continue  # the last line of a job that was killed
                times[cell, method].append(seconds)
        # The slowest fit of several is left out, as it may include compiling.
        means |= {key: fmean(sorted(found)[:-1] or found) for key, found in times.items()}
    return means


def _method_of(block: Block) -> str:
    return str(block.spec["method"]["name"])


class Forecast(Status):
    """A fit's time is the first there is of: the one measured in its cell; the guess, scaled by the
    method's times in other cells; the guess, scaled by the trial fit; and the plain guess."""

    @cached_property
    def _guessed(self) -> dict[tuple[str, str], float]:
        return {(b.cell, _method_of(b)): b.seconds / len(b.replicates) for b in self._blocks}

    @cached_property
    def _measured(self) -> dict[tuple[str, str], float]:
        folders = {(b.cell, _method_of(b)): Path(b.path).parent for b in self._blocks}
        found = {key: s for key, s in measured_seconds(self._folder).items() if key in folders}
        # An own method with no blocks has been edited since it was timed, so its trial says more.
        return {
            (cell, method): seconds
            for (cell, method), seconds in found.items()
            if method not in self._slowness or blocks_in(self._folder / folders[cell, method])
        }

    @cached_property
    def _measured_slowness(self) -> dict[str, float]:
        keys = defaultdict(list)
        for cell, method in self._measured:
            keys[method].append((cell, method))
        return {
            method: sum(self._measured[key] for key in own) / sum(self._guessed[key] for key in own)
            for method, own in keys.items()
        }

    def seconds_for_a_fit(self, cell: str, method: str) -> float:
        slowness = self._measured_slowness.get(method, self._slowness.get(method, 1))
        return self._measured.get((cell, method), slowness * self._guessed[cell, method])

    def _work(self) -> tuple[int, float]:
        seconds = sum(
            count * self.seconds_for_a_fit(block.cell, _method_of(block))
            for block, count in self._wanted
        )
        return sum(count for _, count in self._wanted), seconds

    def blocks_to_fit(self) -> Iterator[tuple[str, str, int]]:
        """The cell, method and number of new fits of each; of growth, one block of each method."""
        for block, count in self._wanted:
            yield block.cell, _method_of(block), count
        for job in self._study.growth.values():
            for growth in job:
                count = min(growth.order.step, growth.order.room)
                yield from ((growth.cell, series.method, count) for series in growth.order.series)

    def seconds_of_jobs(self) -> dict[str, dict[str, float]]:
        """By rule and pack. A cell is expected to grow as far as it may."""
        missing = {(block.path, block.cell): count for block, count in self._wanted}

        def to_fit(block: Block) -> float:
            each = self.seconds_for_a_fit(block.cell, _method_of(block))
            fitting = missing.get((block.path, block.cell), 0) * each
            return fitting + len(block.replicates) * _SECONDS_TO_MEASURE

        def to_grow(growth: Growth) -> float:
            names = [series.method for series in growth.order.series]
            each = (self.seconds_for_a_fit(growth.cell, n) + _SECONDS_TO_MEASURE for n in names)
            return growth.order.room * sum(each)

        packs, growth = self._study.packs, self._study.growth
        return {
            "fit_block": {name: sum(map(to_fit, pack)) for name, pack in packs.items()},
            "grow_cells": {name: sum(map(to_grow, pack)) for name, pack in growth.items()},
        }

    def blocks_done(self, rule: str, pack: str) -> int:
        """How many blocks of a job's work are on the disk now."""
        if rule == "fit_block":
            return sum((self._folder / block.path).exists() for block in self._study.packs[pack])
        every = (series for growth in self._study.growth[pack] for series in growth.order.series)
        return sum(len(blocks_in(self._folder / series.folder)) for series in every)
