"""Verdicts on the claims that the other stages hold."""

from collections.abc import Iterator

from priorbench.core.errors import InputError
from priorbench.study.config.own_files import OwnFiles
from priorbench.study.stages.parts.job import Job, csv_paths
from priorbench.study.stages.parts.stage import Config, Stage, stages_of


def plan(config: Config) -> Iterator[Job]:
    stages = [stage for stage in stages_of(config) if stage.evidence(config)]
    judges = [f"{stage.package}.claims:judge_stage" for stage in stages]
    arguments = {"judges": judges, "margins": config["claims"], "seed": config["seed"]}
    tables = csv_paths(name for stage in stages for name in stage.evidence(config))
    yield Job("judge_claims", "compute:judge_claims", arguments, {"tables": tables}, uses=judges)


def resolve(config: Config, files: OwnFiles) -> None:
    if not any(stage.evidence(config) for stage in stages_of(config)):
        raise InputError("claims: they need a simulation, logistic, criteria or aircraft section.")
    if any(set(stage.evidence(config)) - set(stage.tables) for stage in stages_of(config)):
        raise InputError(
            "claims: they are about plain conditions, which list beta and give sigma. Leave this "
            "section out."
        )
    if not config["claims"]["alike"][0] < 1 < config["claims"]["alike"][1]:
        raise InputError("claims.alike: give a ratio below 1, then one above.")


STAGE = Stage(__name__, 100, plan, resolve)
