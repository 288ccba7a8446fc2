"""A study's resolved config."""

from pathlib import Path
from typing import Any

from priorbench.core.errors import InputError, errors_at, unknown
from priorbench.study.config.credit import resolve_credit
from priorbench.study.config.file import validated
from priorbench.study.config.locations import BUILT_IN_STUDIES
from priorbench.study.config.own_files import OwnFiles, own_facts
from priorbench.study.config.yaml_file import read_yaml
from priorbench.study.stage import Config, stages_of
from priorbench.user_code.process import end_processes


def config_path(study: str | Path) -> Path:
    """`study` is a config file or the name of a built-in study."""
    path = BUILT_IN_STUDIES.get(str(study), Path(study))
    if not path.exists() and not path.suffix:
        raise unknown("study", str(study), BUILT_IN_STUDIES)
    return path


def load_config(study: str | Path, files: OwnFiles | None = None) -> Config:
    path = config_path(study)
    with errors_at(str(study)):
        return resolve_config(read_yaml(path), files or OwnFiles(path.parent))


def resolve_config(raw: Any, files: OwnFiles | None = None) -> Config:
    """This may run the user's code. Resolving a resolved config changes nothing."""
    files = files or OwnFiles()
    config = validated(raw)
    resolve_credit(config)
    if not (stages := stages_of(config)):
        raise InputError("The study has no stage to run; add a section such as simulation.")
    if "figures" in config.get("report", {}) and "simulation" not in config:
        raise InputError("report.figures: they show a simulation, and the study has none.")
    if "files" in config:
        with errors_at("files"):
            config["files"] = files.add_listed(config["files"])
    try:
        for stage in stages:
            if module := stage.module("resolve"):
                module.resolve(config, files)
    finally:
        end_processes()
    return config | ({"own": files.facts} if files.facts else {})


def as_typed(config: Config) -> Config:
    """A resolved config without what is worked out from the user's files, which may be edited."""
    files = own_facts(config, "files")

    def typed(value: object) -> object:
        if isinstance(value, dict):
            on_file = str(value.get("prior")).rpartition(":")[0] in files
            return {key: typed(v) for key, v in value.items() if not (on_file and key == "code")}
        return list(map(typed, value)) if isinstance(value, list) else value

    return {key: typed(value) for key, value in config.items() if key != "own"}
