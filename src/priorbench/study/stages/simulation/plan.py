"""The blocks of fits that a simulation consists of, and the jobs that they are packed into.

A block's path holds a digest of everything its content depends on, settings and code alike. A
changed block is therefore a new file, and an existing file is never stale.
"""

import math
import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from priorbench.files.code_digest import code_digest, text_digest
from priorbench.files.digests import value_digest
from priorbench.study.stages.parts.job import Job
from priorbench.study.stages.parts.stage import Config
from priorbench.study.stages.simulation import cost
from priorbench.study.stages.simulation.methods import describe, method_of, method_spec, runs_in

_DATA_KEYS = ("beta", "sigma", "n_train", "n_test", "predictors")
_FITTING = "priorbench.study.stages.simulation.compute:fit_block"
# A job should outlast its start-up, and a small study should still use several cores.
_JOB_SECONDS, _JOBS = (4.0, 60.0), 16


class Block(NamedTuple):
    path: str
    spec: dict[str, Any]
    code: str
    replicates: range
    seconds: float  # a rough guess


def fit_spec(config: Config, name: str, method: Config) -> dict[str, Any]:
    section = config["simulation"]
    condition = section["conditions"][name]
    resampled = "bootstrap" in section and method_of(method).kind == "penalised"
    return {
        "seed": config["seed"],
        "condition": name,
        "design": {key: condition[key] for key in _DATA_KEYS},
        **({"bootstrap": section["bootstrap"]} if resampled else {}),
        "method": method_spec(method, condition),
        "standardize": section["standardize"],
        "sampling": section["sampling"],
    }


def fit_digest(spec: dict[str, Any]) -> str:
    return _digest_of(*method_of(spec["method"]).code, own=spec["method"].get("code", ""))


@cache
def _digest_of(*roots: str, own: str) -> str:
    return value_digest([code_digest([_FITTING, *roots]), text_digest(own)])


def plan_blocks(config: Config) -> list[Block]:
    section, blocks = config["simulation"], []
    size = section["block_size"]
    for name, condition in section["conditions"].items():
        for method in section["methods"]:
            if not runs_in(method, name, condition):
                continue
            spec = fit_spec(config, name, method)
            code, seconds = fit_digest(spec), cost.seconds_for_a_fit(spec)
            key = value_digest([spec | {"method": spec["method"] | {"code": None}}, code])
            wanted = min(part.get("replicates", math.inf) for part in (section, condition, method))
            for first in range(1, wanted + 1, size):
                numbers = range(first, min(first + size, wanted + 1))
                path = f"fits/{_slug(name)}/{_slug(method['name'])}-{key}/{first}-{numbers[-1]}"
                blocks.append(Block(f"{path}.parquet", spec, code, numbers, len(numbers) * seconds))
    return blocks


def _slug(name: str) -> str:
    """A name made safe for paths and shells. The digest beside it keeps names apart."""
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


def plan_simulation(config: Config) -> Iterator[Job]:
    blocks, packs, section = plan_blocks(config), [], config["simulation"]
    for pack in _packs(blocks):
        paths = [block.path for block in pack]
        job = Job(
            *("fit_block", "blocks:fill_blocks", {"blocks": [block[:3] for block in pack]}),
            patterns={"blocks": "packs/{part}.json"},
            part=value_digest(paths),
            keeps=paths,
            wording=False,
            group="fits",
            megabytes=max(cost.megabytes(block.spec) for block in pack),
            minutes=cost.minutes(sum(block.seconds for block in pack)),
        )
        packs += job.outputs
        yield job
    arguments = {
        "blocks": [block.path for block in blocks],
        "section": {key: section[key] for key in ("conditions", "reference")},
        "described": [describe(method) for method in section["methods"]],
        "seed": config["seed"],
    }
    yield Job("summarise_simulation", "summaries:summarise", arguments, after=packs, megabytes=2000)
