"""Which priors are calibrated in which families, and in which job."""

from typing import Any

from priorbench import priors
from priorbench.families.parts.family import Family
from priorbench.files.digests import value_digest
from priorbench.study.config.methods import listed_methods
from priorbench.study.methods import code_of_prior, method_of, own_key
from priorbench.study.stage import Config


def calibrations(config: Config) -> dict[str, dict[str, Any]]:
    """The arguments of `calibrate`, by a name that is safe in a path."""
    if "calibration" not in config:
        return {}
    section, found = config["calibration"], {}
    for entry in listed_methods(config, section["priors"]):
        name = entry["name"] if entry["name"] in priors.NAMES else value_digest(entry["name"])
        # An own method cannot be told the fixed priors that the other families need.
        families = ["normal"] if own_key(entry) else section.get("families", ["normal"])
        for family in [entry["family"]] if "family" in entry else families:
            found[name if family == "normal" else f"{name}-{family}"] = {
                "entry": entry,
                "family": family,
                "replicates": section["replicates"],
                "seed": config["seed"],
            }
    return found


def code_of_calibration(settings: dict[str, Any]) -> list[str]:
    entry = settings["entry"]
    return [*method_of(entry, Family.named(settings["family"])).code, *code_of_prior(entry)]
