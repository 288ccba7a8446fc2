"""The posterior probability of the true model as the sample grows."""

from collections.abc import Iterator

from priorbench.core.errors import InputError, errors_at
from priorbench.data.simulated.predictors import check_predictors
from priorbench.study.config.own_files import OwnFiles
from priorbench.study.stages.parts.job import Job
from priorbench.study.stages.parts.stage import Config, Stage


def plan(config: Config) -> Iterator[Job]:
    arguments = {"section": config["consistency"], "seed": config["seed"]}
    yield Job(
        "check_consistency", "compute:check_consistency", arguments, megabytes=2000, minutes=60
    )


def resolve(config: Config, files: OwnFiles) -> None:
    section = config["consistency"]
    with errors_at("consistency"):
        check_predictors(section["predictors"], len(section["beta"]))
        if min(section["sample_sizes"]) < len(section["beta"]) + 2:
            raise InputError("sample_sizes must exceed the number of predictors by two or more.")


STAGE = Stage(__name__, 50, plan, resolve)
