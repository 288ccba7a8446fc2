"""The densities and shrinkage profiles of priors."""

from collections.abc import Iterator

from priorbench.core.errors import errors_at
from priorbench.study.config.own_files import OwnFiles
from priorbench.study.stages.parts.job import Job
from priorbench.study.stages.parts.methods import listed_methods, resolve_listed
from priorbench.study.stages.parts.prior_draws import check_has_prior, code_of_draws
from priorbench.study.stages.parts.stage import Config, Stage


def plan(config: Config) -> Iterator[Job]:
    entries = listed_methods(config, config["prior_shapes"]["priors"])
    uses = [root for entry in entries for root in code_of_draws(entry)]
    arguments = {"entries": entries, "seed": config["seed"]}
    yield Job("trace_priors", "compute:prior_shapes", arguments, uses=uses)


def resolve(config: Config, files: OwnFiles) -> None:
    with errors_at("prior_shapes.priors"):
        resolve_listed(config, config["prior_shapes"]["priors"], files)
        for entry in listed_methods(config, config["prior_shapes"]["priors"]):
            check_has_prior(entry)


STAGE = Stage(__name__, 20, plan, resolve)
