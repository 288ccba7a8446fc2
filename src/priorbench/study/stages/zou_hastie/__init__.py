"""The classical lasso and ridge, against the figures of Zou and Hastie (2005)."""

from collections.abc import Iterator

from priorbench.study.stages.parts.job import Job
from priorbench.study.stages.parts.stage import Config, Stage


def plan(config: Config) -> Iterator[Job]:
    yield Job(
        "check_rivals", "compute:check_rivals", config["zou_hastie"] | {"seed": config["seed"]}
    )


STAGE = Stage(__name__, 30, plan)
