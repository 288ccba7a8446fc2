"""The checks of its section that a schema cannot express."""

from priorbench.core.errors import InputError, errors_at
from priorbench.data.simulated.predictors import check_predictors
from priorbench.study.config.own_files import OwnFiles
from priorbench.study.stage import Config


def resolve(config: Config, files: OwnFiles) -> None:
    section = config["consistency"]
    with errors_at("consistency"):
        check_predictors(section["predictors"], len(section["beta"]))
        if min(section["sample_sizes"]) < len(section["beta"]) + 2:
            raise InputError("sample_sizes must exceed the number of predictors by two or more.")
    with errors_at("consistency.glm"):
        check_predictors(section["glm"]["predictors"], len(section["glm"]["beta"]))
        # Beyond this, counts are too large to draw, and nearly every logistic model is separated.
        if sum(map(abs, section["glm"]["beta"])) > 5:
            raise InputError("beta is on the log scale: its absolute values may sum to 5 at most.")
