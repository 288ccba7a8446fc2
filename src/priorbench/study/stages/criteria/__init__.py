"""The seven criteria for model-choice priors."""

from collections.abc import Iterator

from priorbench.study.stages.parts.job import Job
from priorbench.study.stages.parts.stage import Config, Stage


def plan(config: Config) -> Iterator[Job]:
    arguments = config["criteria"] | {"seed": config["seed"]}
    yield Job("check_criteria", "compute:check_criteria", arguments, minutes=20)


STAGE = Stage(__name__, 60, plan, evidence=lambda _: ["criteria_evidence"])
