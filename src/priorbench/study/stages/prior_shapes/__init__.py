"""The densities and shrinkage profiles of the built-in priors."""

from collections.abc import Iterator
from pathlib import Path

from priorbench.core.errors import errors_at
from priorbench.priors.parts.prior import prior_named, reference_to
from priorbench.study.stages.parts.job import Job
from priorbench.study.stages.parts.stage import Config, Stage


def plan(config: Config) -> Iterator[Job]:
    priors = config["prior_shapes"]["priors"]
    uses = [reference_to(name, part) for name in priors for part in ("PRIOR", "draw")]
    arguments = {"priors": priors, "seed": config["seed"]}
    yield Job("trace_priors", "compute:prior_shapes", arguments, uses=uses)


def resolve(config: Config, folder: Path) -> None:
    with errors_at("prior_shapes.priors"):
        for prior in config["prior_shapes"]["priors"]:
            prior_named(prior)


STAGE = Stage(__name__, 20, plan, resolve)
