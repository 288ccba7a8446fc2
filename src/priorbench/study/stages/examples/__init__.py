"""The Hald and US crime data, worked through."""

from collections.abc import Iterator
from pathlib import Path

from priorbench.methods.registry import make_method
from priorbench.study.config.locations import STUDY_DATA
from priorbench.study.stages.parts.job import Job
from priorbench.study.stages.parts.stage import Config, Stage


def plan(config: Config) -> Iterator[Job]:
    uses: list[str | Path] = [*make_method("flat").code, *STUDY_DATA.glob("*.csv")]
    yield Job("work_examples", "compute:work_examples", {"seed": config["seed"]}, uses=uses)


STAGE = Stage(__name__, 70, plan)
