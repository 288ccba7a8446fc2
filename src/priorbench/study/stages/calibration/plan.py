"""Which priors are calibrated in which families, and in which job."""

from itertools import groupby
from typing import Any

from priorbench import priors
from priorbench.families.parts.family import Family
from priorbench.files.digests import value_digest
from priorbench.study.config.methods import listed_methods
from priorbench.study.methods import Entry, code_of_prior, method_of, own_key
from priorbench.study.stage import Config

Settings = dict[str, Any]  # the arguments of `calibrate`
# With fewer, a job would spend much of its time starting.
_REPLICATES_IN_A_JOB = 500


def calibrations(config: Config) -> dict[str, list[Settings]]:
    """What each job calibrates, by a name that is safe in a path. Built-in priors share a job. Any
    other has its own, so that an edit to it redoes nothing else."""
    if "calibration" not in config:
        return {}
    room = max(_REPLICATES_IN_A_JOB // config["calibration"]["replicates"], 1)
    jobs = {}
    for shares, run in groupby(_cases(config).items(), lambda pair: _is_built_in(pair[1]["entry"])):
        cases, size = list(run), room if shares else 1
        for start in range(0, len(cases), size):
            names, settings = zip(*cases[start : start + size], strict=True)
            more = f"-and-{len(names) - 1}-more" if len(names) > 1 else ""
            jobs[names[0] + more] = list(settings)
    return jobs


def _is_built_in(entry: Entry) -> bool:
    return entry["name"] in priors.NAMES and "code" not in entry and not own_key(entry)


def _cases(config: Config) -> dict[str, Settings]:
    section, found = config["calibration"], {}
    clusters = section.get("clusters")
    for entry in listed_methods(config, section["priors"]):
        name = entry["name"] if entry["name"] in priors.NAMES else value_digest(entry["name"])
        # An own method cannot be told the fixed priors that the other families need.
        families = ["normal"] if own_key(entry) else section.get("families", ["normal"])
        for family in [entry["family"]] if "family" in entry else families:
            found[name if family == "normal" else f"{name}-{family}"] = {
                "entry": entry | ({"clustered": clusters} if clusters else {}),
                "family": family,
                "replicates": section["replicates"],
                "seed": config["seed"],
            }
    return found


def code_of_calibration(job: list[Settings]) -> list[str]:
    references: list[str] = []
    for settings in job:
        entry, family = settings["entry"], Family.named(settings["family"])
        references += [*method_of(entry, family).code, *code_of_prior(entry)]
    return references
