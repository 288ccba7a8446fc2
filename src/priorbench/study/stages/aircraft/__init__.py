"""The aircraft-damage Poisson regression of Ntzoufras (2009), chapter 7."""

from collections.abc import Iterator

from priorbench.families.parts.family import reference_to
from priorbench.study.config.locations import STUDY_DATA
from priorbench.study.stages.parts.job import Job
from priorbench.study.stages.parts.stage import Config, Stage


def plan(config: Config) -> Iterator[Job]:
    yield Job(
        *("fit_aircraft", "compute:analyse", config["aircraft"] | {"seed": config["seed"]}),
        uses=[
            *(reference_to("poisson", part) for part in ("FAMILY", "KERNELS")),
            *STUDY_DATA.glob("aircraft*"),
        ],
        megabytes=3000,
        minutes=20,
    )


STAGE = Stage(__name__, 80, plan, evidence=lambda _: ["aircraft_posterior", "aircraft_dic"])
