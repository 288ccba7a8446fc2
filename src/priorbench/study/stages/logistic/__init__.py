"""Heavy tails in logistic regression: do they predict better, and is the horseshoe stable?"""

from collections.abc import Iterator

from priorbench.study.stages.logistic.compute import methods
from priorbench.study.stages.parts.job import Job
from priorbench.study.stages.parts.stage import Config, Stage


def plan(config: Config) -> Iterator[Job]:
    arguments = config["logistic"] | {"seed": config["seed"]}
    code = [root for method in methods().values() for root in method.code]
    yield Job("fit_logistic", "compute:analyse", arguments, uses=code, minutes=60)


STAGE = Stage(__name__, 20, plan, evidence=lambda _: ["logistic_tails", "logistic_stability"])
