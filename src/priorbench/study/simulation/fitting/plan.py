"""The blocks of fits that a simulation consists of, and the jobs that they are packed into.

A block's path holds a digest of everything its content depends on, settings and code alike. A
changed block is therefore a new file. What a user's code opens only as it fits cannot be known
here: that is in the block's provenance record, and is checked before each run.
"""

import json
import math
import re
from functools import cache, lru_cache
from typing import Any, NamedTuple

from priorbench.files.code_digest import code_digest, syntax_digest
from priorbench.files.digests import value_digest
from priorbench.study.config.own_files import digest_of
from priorbench.study.methods import method_of
from priorbench.study.simulation.design.cells import Cell
from priorbench.study.simulation.design.choices import measures_of, pairings, spec_in
from priorbench.study.simulation.fitting import cost
from priorbench.study.simulation.fitting.replicate import fit_roots
from priorbench.study.stage import Config

# A job should outlast its start-up, and a small study should still use several cores.
_JOB_SECONDS, _JOBS = (8.0, 120.0), 8


class Block(NamedTuple):
    path: str
    spec: dict[str, Any]
    code: str
    cell: str
    replicates: range
    seconds: float  # a rough guess
    megabytes: int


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
    if kind != "own":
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
    size = section["block_size"]
    for cell, method, reason in pairings(config):
        if reason:
            continue
        spec = fit_spec(config, cell, method)
        code, seconds = fit_digest(spec), cost.seconds_for_a_fit(method, cell, section["sampling"])
        key = value_digest([spec | {"method": spec["method"] | {"code": None}}, code])
        wanted = min(part.get("replicates", math.inf) for part in (section, cell.condition, method))
        wanted = math.ceil(wanted / cell.folds) * cell.folds
        for first in range(1, wanted + 1, size):
            numbers = range(first, min(first + size, wanted + 1))
            path = f"fits/{slug(cell.grid)}/{slug(method['base'])}-{key}/{first}-{numbers[-1]}"
            block = Block(
                path=f"{path}.parquet",
                spec=spec,
                code=code,
                cell=cell.name,
                replicates=numbers,
                seconds=len(numbers) * seconds,
                megabytes=cost.megabytes(cell),
            )
            blocks.append(block)
    return blocks


def slug(name: str) -> str:
    """A name made safe for paths and shells. Two names may give one."""
    return re.sub(r"[^a-z0-9]+", "_", name.lower())[:40]


def plan_packs(config: Config) -> dict[str, list[Block]]:
    """The blocks of each job, by a name that their paths fix."""
    if "simulation" not in config:
        return {}
    blocks = plan_blocks(config)
    least, most = _JOB_SECONDS
    room = min(max(sum(block.seconds for block in blocks) / _JOBS, least), most)
    packs: list[list[Block]] = [[]]
    filled = 0.0
    for block in blocks:
        if packs[-1] and filled + block.seconds > room:
            packs.append([])
            filled = 0.0
        packs[-1].append(block)
        filled += block.seconds
    return {value_digest([(block.path, block.cell) for block in pack]): pack for pack in packs}


def measuring(config: Config) -> dict[str, Any]:
    """What to measure. An own function's digest is here so that an edit measures again."""
    measures = {name: entry.get("function") for name, entry in measures_of(config).items()}
    digests = [digest_of(config, own) for own in measures.values() if own]
    return {"measures": measures, "digests": digests}
