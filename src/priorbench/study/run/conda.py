"""The environment that Snakemake builds under `--sdm conda`."""

from pathlib import Path

import yaml

from priorbench.files.cache_folder import cache_folder
from priorbench.files.digests import value_digest
from priorbench.files.writing import write_text
from priorbench.study.config.locations import ROOT


def environment_file() -> Path:
    """environment.yml with the lock written out in it.

    Snakemake builds from a copy, where relative paths lead nowhere, and rebuilds only when the text
    changes. priorbench is left out: jobs import the copy that planned them, from Snakemake's path.
    """
    environment = yaml.safe_load((ROOT / "environment.yml").read_text(encoding="utf-8"))
    pins = (ROOT / "requirements.lock").read_text(encoding="utf-8").splitlines()
    from_conda = [entry for entry in environment["dependencies"] if isinstance(entry, str)]
    text = yaml.safe_dump(environment | {"dependencies": [*from_conda, {"pip": pins}]})
    path = cache_folder() / "conda" / f"{value_digest(text)}.yaml"
    if not path.exists():
        write_text(path, text)
    return path
