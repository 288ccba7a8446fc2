"""The checks of its section that a schema cannot express."""

from priorbench.core.errors import errors_at
from priorbench.study.config.methods import check_has_prior, listed_methods, resolve_listed
from priorbench.study.config.own_files import OwnFiles
from priorbench.study.stage import Config


def resolve(config: Config, files: OwnFiles) -> None:
    with errors_at("prior_shapes.priors"):
        resolve_listed(config, config["prior_shapes"]["priors"], files)
        for entry in listed_methods(config, config["prior_shapes"]["priors"]):
            check_has_prior(entry)
