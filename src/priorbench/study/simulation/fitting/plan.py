"""The blocks of fits that a simulation consists of, and the jobs that they are packed into.

A block's path holds a digest of everything its content depends on, settings and code alike. A
changed block is therefore a new file. What a user's code opens only as it fits cannot be known
here: that is in the block's provenance record, and is checked before each run.
"""

import json
import re
from collections import defaultdict
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypeVar

from priorbench.files.code_digest import code_digest, syntax_digest
from priorbench.files.digests import value_digest
from priorbench.study.config.own_files import digest_of
from priorbench.study.methods import method_of
from priorbench.study.simulation.design.cells import Cell, cells_of
from priorbench.study.simulation.design.choices import (
    growing_pairings,
    measures_of,
    named_estimands,
    pairings,
    spec_in,
)
from priorbench.study.simulation.fitting import cost
from priorbench.study.simulation.fitting.orders import BlockOrder, GrowthOrder, Series, in_blocks
from priorbench.study.simulation.fitting.replicate import fit_roots
from priorbench.study.stage import Config

# A job should outlast its start-up, and a small study should still use several cores.
_JOB_SECONDS, _JOBS = (20.0, 120.0), 8


# An order is a rule's parameter, and so holds nothing that only guesses at a cost.
class Block(NamedTuple):
    order: BlockOrder
    seconds: float  # a rough guess
    megabytes: int

    @property
    def path(self) -> str:
        return self.order.path

    @property
    def spec(self) -> dict[str, Any]:
        return self.order.series.spec

    @property
    def cell(self) -> str:
        return self.order.series.cell

    @property
    def replicates(self) -> range:
        return self.order.replicates


class Growth(NamedTuple):
    order: GrowthOrder
    seconds: float  # if it grows to the most
    megabytes: int

    @property
    def cell(self) -> str:
        return self.order.cell


Work = TypeVar("Work", Block, Growth)


def fit_spec(config: Config, cell: Cell, entry: Config) -> dict[str, Any]:
    section, design = config["simulation"], cell.design
    kind = method_of(entry, cell.family).kind
    table = design.get("data") or design.get("predictors", {})
    source = design.get("generator") or table.get("path")
    spec = {
        "seed": config["seed"],
        "condition": cell.stream,
        "design": design,
        "source": source and digest_of(config, source),
        "bootstrap": section.get("bootstrap") if kind == "penalised" else None,
        "method": spec_in(config, entry, cell),
    }
    if "contrasts" in section:
        spec["contrasts"] = section["contrasts"]
    if "estimands" in cell.seen:
        spec["estimands"] = cell.seen["estimands"]
    if kind not in ("own", "public"):
        spec["standardize"] = cell.condition.get("standardize", section["standardize"])
        spec["sampling"] = section["sampling"]
    return spec


def fit_digest(spec: dict[str, Any]) -> str:
    return _digest_of(tuple(fit_roots(spec)), spec["method"].get("code"))


@cache
def _digest_of(roots: tuple[str, ...], own_prior: str | None) -> str:
    return value_digest([code_digest(roots), own_prior and syntax_digest(own_prior)])


def plan_blocks(config: Config) -> list[Block]:
    return _plan_blocks(json.dumps(config))


@lru_cache(1)
def _plan_blocks(given: str) -> list[Block]:
    config, blocks = json.loads(given), []
    section = config["simulation"]
    for pairing in pairings(config):
        cell, method, reason = pairing
        if reason or method.get("inherited"):
            continue
        spec = fit_spec(config, cell, method)
        code, seconds = fit_digest(spec), cost.seconds_for_a_fit(method, cell, section["sampling"])
        key = value_digest([spec | {"method": spec["method"] | {"code": None}}, code])
        folder = f"fits/{slug(cell.grid)}/{slug(method['base'])}-{key}"
        wanted = pairing.replicates(section["replicates"])
        series = Series(cell.name, folder, spec, code)
        blocks += [
            Block(BlockOrder(series, numbers), len(numbers) * seconds, cost.megabytes(cell))
            for numbers in in_blocks(1, wanted, section["block_size"])
        ]
    return blocks


def slug(name: str) -> str:
    """A name made safe for paths and shells. Two names may give one."""
    return re.sub(r"[^a-z0-9]+", "_", name.lower())[:40]


def plan_packs(config: Config) -> dict[str, list[Block]]:
    """The blocks of each job, by a name that their paths fix."""
    if "simulation" not in config:
        return {}
    packs = _packed(plan_blocks(config))
    return {value_digest([(block.path, block.cell) for block in pack]): pack for pack in packs}


def plan_growth(config: Config) -> dict[str, list[Growth]]:
    """The cells that each job grows, by a name that they fix. A cell is grown by one job."""
    section = config.get("simulation", {})
    if "max_replicates" not in section:
        return {}
    growing = growing_pairings(config)
    last_blocks: dict[str, dict[str, Block]] = defaultdict(dict)
    for block in plan_blocks(config):
        if (method := block.spec["method"]["name"]) in growing.get(block.cell, ()):
            last_blocks[block.cell][method] = block
    growths = []
    for cell in cells_of(config):
        blocks = list(last_blocks[cell.name].values())
        if not blocks:
            continue
        pairing = growing[cell.name][blocks[0].spec["method"]["name"]]
        first, most = blocks[0].replicates.stop, pairing.replicates(section["max_replicates"])
        for_a_replicate = sum(block.seconds / len(block.replicates) for block in blocks)
        series, step = (
            [block.order.series for block in blocks],
            pairing.replicates(section["block_size"]),
        )
        order = GrowthOrder(cell.name, series, first=first, most=most, step=step)
        growths.append(Growth(order, order.room * for_a_replicate, cost.megabytes(cell)))
    return {
        value_digest([(growth.cell, growth.order.first) for growth in pack]): pack
        for pack in _packed(growths)
    }


def _packed(work: list[Work]) -> list[list[Work]]:
    least, most = _JOB_SECONDS
    room = min(max(sum(item.seconds for item in work) / _JOBS, least), most)
    packs: list[list[Work]] = []
    filled = 0.0
    for item in work:
        if not packs or filled + item.seconds > room:
            packs.append([])
            filled = 0.0
        packs[-1].append(item)
        filled += item.seconds
    return packs


def measuring(config: Config) -> dict[str, Any]:
    """What to measure. An own function's digest is here so that an edit measures again."""
    measures = {name: entry.get("function") for name, entry in measures_of(config).items()}
    digests = [digest_of(config, own) for own in measures.values() if own]
    contrasts = config["simulation"].get("contrasts", {})
    named = named_estimands(config)
    return {"measures": measures, "digests": digests, "contrasts": contrasts, "named": named}
