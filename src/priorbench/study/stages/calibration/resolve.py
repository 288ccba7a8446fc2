"""The checks of its section that a schema cannot express."""

from priorbench.core.errors import InputError, errors_at
from priorbench.priors.parts.prior import all_priors
from priorbench.study.config.methods import check_has_prior, listed_methods, resolve_listed
from priorbench.study.config.own_files import OwnFiles
from priorbench.study.methods import family_in_study, fits_random_intercepts
from priorbench.study.stage import Config


def resolve(config: Config, files: OwnFiles) -> None:
    with errors_at("calibration.priors"):
        listed = config["calibration"].setdefault("priors", list(all_priors()))
        resolve_listed(config, listed, files)
        for entry in listed_methods(config, listed):
            check_has_prior(entry)
            if config["calibration"].get("clusters") and not fits_random_intercepts(entry):
                raise InputError(f"{entry['name']} cannot fit the clusters' intercepts.")
    with errors_at("calibration.families"):
        for family in config["calibration"].get("families", []):
            family_in_study(family)
