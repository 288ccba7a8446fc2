"""The blocks of data and of fits that a simulation consists of.

A block's path holds a digest of everything its content depends on, settings and code alike. A
changed block is therefore a new file, and an existing file is never stale.
"""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from priorbench.files.digests import code_digest, module_file, value_digest
from priorbench.methods.kinds import kind_of, method_spec, modules, runs_in
from priorbench.study.config.locations import ROOT
from priorbench.study.config.resolve import Config
from priorbench.study.layout import block_name

_DATA_KEYS = ("beta", "sigma", "n_train", "n_test", "predictors")


@dataclass(frozen=True)
class Block:
    path: str
    spec: dict[str, Any]
    code: str
    data_path: str = ""


@cache
def script_digest(script: str, *loaded_by_name: str, files: tuple[Path, ...] = ()) -> str:
    """The digest of a rule's script and of the library code that it runs."""
    return code_digest(ROOT / "scripts" / f"{script}.py", *map(module_file, loaded_by_name), *files)


def data_spec(config: Config, name: str) -> dict[str, Any]:
    condition = config["simulation"]["conditions"][name]
    design = {key: condition[key] for key in _DATA_KEYS}
    return {"seed": config["seed"], "condition": name, "design": design}


def fit_spec(config: Config, name: str, method: Config) -> dict[str, Any]:
    section = config["simulation"]
    resampled = "bootstrap" in section and kind_of(method) == "penalised"
    return data_spec(config, name) | {
        **({"bootstrap": section["bootstrap"]} if resampled else {}),
        "method": method_spec(method, section["conditions"][name]),
        "standardize": section["standardize"],
        "sampling": section["sampling"],
    }


def fit_digest(spec: dict[str, Any]) -> str:
    return script_digest("fit_block", *modules(spec["method"]))


def plan_blocks(config: Config) -> tuple[dict[str, Block], dict[str, Block]]:
    """The blocks of data and the blocks of fits, by path."""
    data: dict[str, Block] = {}
    fits: dict[str, Block] = {}
    section = config.get("simulation", {"conditions": {}})
    data_code = script_digest("prepare_data")
    for name, condition in section["conditions"].items():
        available = min(section["replicates"], condition.get("replicates", section["replicates"]))
        of_data = data_spec(config, name)
        data_folder = f"data/{_slug(name)}-{value_digest([of_data, data_code])}"
        for method in section["methods"]:
            if not runs_in(method, name, condition):
                continue
            spec = fit_spec(config, name, method)
            code = fit_digest(spec)
            key = value_digest([spec, code, data_code])
            folder = f"fits/{_slug(name)}/{_slug(method['name'])}-{key}"
            wanted = min(available, method.get("replicates", available))
            for first in range(1, wanted + 1, section["block_size"]):
                last = min(first + section["block_size"] - 1, available)
                source = f"{data_folder}/{block_name(first, last)}.npz"
                data[source] = Block(source, of_data | {"first": first, "last": last}, data_code)
                last = min(last, wanted)
                path = f"{folder}/{block_name(first, last)}.parquet"
                fits[path] = Block(path, spec | {"first": first, "last": last}, code, source)
    return data, fits


def _slug(name: str) -> str:
    """A name made safe for paths and shells. The digest beside it keeps names apart."""
    return re.sub(r"[^a-z0-9]+", "_", name.lower())[:40]
