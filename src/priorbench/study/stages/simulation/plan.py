"""The blocks of fits that a simulation consists of, and the jobs that they are packed into.

A block's path holds a digest of everything its content depends on, settings and code alike. A
changed block is therefore a new file. What a user's code opens only as it fits cannot be known
here: that is in the block's provenance record, and is checked before each run.
"""

import json
import math
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

from priorbench.data.simulated import scenarios
from priorbench.families.parts import family as families
from priorbench.files.code_digest import code_digest, syntax_digest
from priorbench.files.digests import value_digest
from priorbench.study.config.own_files import digest_of
from priorbench.study.stages.parts.job import Job
from priorbench.study.stages.parts.methods import method_of
from priorbench.study.stages.parts.stage import Config
from priorbench.study.stages.simulation import cost
from priorbench.study.stages.simulation.cells import Cell, family_of, is_plain
from priorbench.study.stages.simulation.choices import measures_of, pairings, spec_in

_FITTING = "priorbench.study.stages.simulation.compute:fit_block"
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
    return {
        "seed": config["seed"],
        "condition": cell.stream,
        "design": design,
        "source": source and digest_of(config, source),
        "bootstrap": section.get("bootstrap") if kind == "penalised" else None,
        "method": spec_in(config, entry, cell),
        **({key: section[key] for key in ("standardize", "sampling")} if kind != "own" else {}),
    }


def fit_roots(spec: dict[str, Any]) -> list[str]:
    method = method_of(spec["method"], family_of(spec["design"]))
    of_data = families.reference_to(family_of(spec["design"]).name)
    return [_FITTING, *method.code, scenarios.reference_to(spec["design"]), of_data]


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
        for first in range(1, wanted + 1, size):
            numbers = range(first, min(first + size, wanted + 1))
            path = f"fits/{slug(cell.grid)}/{slug(method['base'])}-{key}/{first}-{numbers[-1]}"
            needs = len(numbers) * seconds, cost.megabytes(cell)
            blocks.append(Block(f"{path}.parquet", spec, code, cell.name, numbers, *needs))
    return blocks


def slug(name: str) -> str:
    """A name made safe for paths and shells. Two names may give one."""
    return re.sub(r"[^a-z0-9]+", "_", name.lower())[:40]


def _packs(blocks: list[Block]) -> Iterator[list[Block]]:
    """Packing depends on the config alone, as every cluster job plans the study again."""
    least, most = _JOB_SECONDS
    room = min(max(sum(block.seconds for block in blocks) / _JOBS, least), most)
    pack: list[Block] = []
    filled = 0.0
    for block in blocks:
        if pack and filled + block.seconds > room:
            yield pack
            pack, filled = [], 0.0
        pack.append(block)
        filled += block.seconds
    yield pack


def measuring(config: Config) -> dict[str, Any]:
    """What to measure. An own function's digest is here so that an edit measures again."""
    measures = {name: entry.get("function") for name, entry in measures_of(config).items()}
    digests = [digest_of(config, own) for own in measures.values() if own]
    return {"measures": measures, "digests": digests, "plain": is_plain(config)}


def plan_simulation(config: Config) -> Iterator[Job]:
    packs, wanted = [], measuring(config)
    for pack in _packs(plan_blocks(config)):
        job = Job(
            *("fit_block", "blocks:fill_pack", {"blocks": [b[:4] for b in pack], "wanted": wanted}),
            patterns={"fits": "packs/{part}.parquet"},
            part=value_digest([(block.path, block.cell) for block in pack]),
            keeps=[block.path for block in pack],
            wording=False,
            group="fits",
            megabytes=max(block.megabytes for block in pack),
            minutes=cost.minutes(sum(block.seconds for block in pack)),
        )
        packs += job.outputs
        yield job
    own = {"shapes": config.get("own", {}).get("shapes", {})}
    study = {"seed": config["seed"], "simulation": config["simulation"], "own": own}
    inputs = {"packs": packs}
    yield Job(
        "summarise_simulation", "summaries:summarise", {"config": study}, inputs, megabytes=3000
    )
