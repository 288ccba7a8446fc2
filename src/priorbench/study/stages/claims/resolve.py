"""The checks of its section that a schema cannot express."""

from priorbench.core.errors import InputError
from priorbench.study.config.own_files import OwnFiles
from priorbench.study.stage import Config, stages_of


def resolve(config: Config, files: OwnFiles) -> None:
    if not any(stage.evidence for stage in stages_of(config)):
        raise InputError("claims: they need a simulation, logistic, criteria or aircraft section.")
    if not config["claims"]["alike"][0] < 1 < config["claims"]["alike"][1]:
        raise InputError("claims.alike: give a ratio below 1, then one above.")
