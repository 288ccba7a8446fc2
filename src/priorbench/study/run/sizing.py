"""How the fits are shared among a cluster's jobs, and how much time each job asks for."""

import math
from collections.abc import Collection, Sequence
from itertools import accumulate

from priorbench.core.errors import InputError
from priorbench.study.run.forecast import Forecast
from priorbench.study.simulation.fitting import cost

_GROUPS = {"fit_block": "fits", "grow_cells": "growth"}
_SECONDS_TO_START_A_PACK = 5  # each has a process of its own

Piece = tuple[str, str]  # a rule, and its pack


class Sizing:
    """`limit` is in minutes. The user has set the runtime of the `fixed` rules."""

    def __init__(
        self, forecast: Forecast | None, limit: int | None, fixed: Collection[str] = ()
    ) -> None:
        self._forecast, self._limit, self._fixed = forecast, limit, fixed
        self._seconds = forecast.seconds_of_jobs() if forecast else {}

    def check_blocks(self) -> None:
        """A job that is stopped keeps only whole blocks, so a longer one would never be done."""
        if not self._forecast or not self._limit:
            return
        for cell, method, count in self._forecast.blocks_to_fit():
            each = self._forecast.seconds_for_a_fit(cell, method)
            if count * each <= 60 * self._limit:
                continue
            size = int(60 * self._limit / (cost.MARGIN * each))
            advice = "Raise the limit"
            if count > 1 and each <= 60 * self._limit:
                advice = f"Set simulation.block_size to {max(size, 1)} or less, or raise the limit"
            raise InputError(
                f"A block of {method} in {cell} should take {math.ceil(count * each / 60):,} "
                f"minutes, at {each:,.3g} s a fit, and --max-runtime is {self._limit:,}. {advice}."
            )

    def packs_in_a_job(self, max_jobs: int) -> dict[str, int]:
        """By group: enough for `max_jobs` jobs to hold them all, but no more than fit the limit."""
        sizes = {}
        for rule, packs in self._seconds.items():
            size = math.ceil(len(packs) / max_jobs)
            if self._limit:
                # Snakemake chooses which packs go together, so the longest ones must fit.
                longest = sorted(packs.values(), reverse=True)
                totals = accumulate(seconds + _SECONDS_TO_START_A_PACK for seconds in longest)
                # Under a short limit, the allowance for starting would leave no room for work.
                room = max(self._limit - cost.MINUTES_TO_START, self._limit / 2)
                size = min(size, sum(cost.MARGIN * total <= 60 * room for total in totals))
            sizes[_GROUPS[rule]] = max(size, 1)
        return sizes

    def minutes(self, pieces: Sequence[Piece], stated: int) -> int:
        """For a job of these pieces, whose rules' runtimes add up to `stated`."""
        if not all(rule in self._seconds and rule not in self._fixed for rule, _ in pieces):
            return self.within_limit(stated)
        seconds = sum(self._seconds[rule][pack] + _SECONDS_TO_START_A_PACK for rule, pack in pieces)
        return self.within_limit(cost.minutes_for(seconds))

    def within_limit(self, minutes: int) -> int:
        return min(minutes, self._limit or minutes)

    def blocks_done(self, pieces: Sequence[Piece]) -> int:
        if not self._forecast:
            return 0
        return sum(self._forecast.blocks_done(*piece) for piece in pieces if piece[0] in _GROUPS)
