"""How far the fits are, and how they went, from the blocks in the working directory."""

from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from priorbench.study.stages.parts.stage import Config
from priorbench.study.stages.simulation.blocks import overlapping, replicates_of
from priorbench.study.stages.simulation.plan import plan_blocks

_MOST_NAMED = 8


class Status:
    def __init__(self, config: Config) -> None:
        self._blocks, self._folder = plan_blocks(config), Path.cwd()
        self.total = sum(len(block.replicates) for block in self._blocks)
        self._wanted = {}
        for block in self._blocks:
            there = {number for other in overlapping(block.path) for number in replicates_of(other)}
            if missing := len(set(block.replicates) - there):
                self._wanted[block.path] = missing, block.seconds * missing / len(block.replicates)

    def left(self) -> tuple[int, float]:
        """The fits that are still to do, and a guess at their CPU seconds."""
        wanted = {p: work for p, work in self._wanted.items() if not (self._folder / p).exists()}
        self._wanted = wanted
        return sum(fits for fits, _ in wanted.values()), sum(time for _, time in wanted.values())

    def describe_work(self) -> str:
        fits, seconds = self.left()
        return (
            f"The simulation has {self.total:,} fits, of which {fits:,} are still to do: "
            f"roughly {seconds / 3600:.2g} CPU hours. {self.total - fits:,} are reused."
        )

    def outcome(self) -> tuple[list[str], bool]:
        """Lines on failed and unconverged fits, and whether every method has a usable one."""
        columns = ["condition", "method", "replicate", "status", "error"]
        there = [path for block in self._blocks if (path := self._folder / block.path).exists()]
        if not there:
            return [], True
        fits = pd.concat(pq.ParquetFile(path).read(columns).to_pandas() for path in there)
        useless: list[str] = []
        others: list[str] = []
        for method, own in fits.groupby("method", sort=False):
            counts = own["status"].value_counts()
            failed, unconverged = counts.get("failed", 0), counts.get("unconverged", 0)
            if not failed + unconverged:
                continue
            first = own[own["status"] == ("failed" if failed else "unconverged")].iloc[0]
            line = (
                f"{method}: {failed:,} failed and {unconverged:,} unconverged of {len(own):,} "
                f"fits. First in {first['condition']}, replicate {first['replicate']}: "
                + " ".join(str(first["error"]).split())
            )
            (useless if failed == len(own) else others).append(line)
        lines = [f"Error: no usable fit of {line}" for line in useless]
        lines += [f"Warning: {line}" for line in others]
        if len(lines) > _MOST_NAMED:
            lines[_MOST_NAMED:] = [f"{len(lines) - _MOST_NAMED} more: see tables/convergence.csv."]
        return lines or [f"None of {len(fits):,} fits failed or stayed unconverged."], not useless
