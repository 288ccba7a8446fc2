"""A study's resolved config."""

from pathlib import Path
from typing import Any

from priorbench.core.errors import InputError, errors_at, unknown
from priorbench.study.config.file import read_yaml, validated
from priorbench.study.config.locations import BUILT_IN_STUDIES
from priorbench.study.stages.parts.stage import Config, stages_of


def load_config(study: str | Path) -> Config:
    """`study` is a config file or the name of a built-in study."""
    path = BUILT_IN_STUDIES.get(str(study), Path(study))
    if not path.exists() and not path.suffix:
        raise unknown("study", str(study), BUILT_IN_STUDIES)
    with errors_at(str(study)):
        return resolve_config(read_yaml(path), path.parent)


def resolve_config(raw: Any, folder: Path = Path()) -> Config:
    """Files are looked for in `folder`. Resolving a resolved config changes nothing."""
    config = validated(raw)
    if not (stages := stages_of(config)):
        raise InputError("The study has no stage to run; add a section such as simulation.")
    for stage in stages:
        if stage.resolve:
            stage.resolve(config, folder)
    return config
