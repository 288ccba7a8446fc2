"""Simulation-based calibration of samplers."""

from collections.abc import Iterator

from priorbench import priors
from priorbench.core.errors import errors_at
from priorbench.families.parts.family import Family
from priorbench.files.digests import value_digest
from priorbench.priors.parts.prior import all_priors
from priorbench.study.config.own_files import OwnFiles
from priorbench.study.stages.parts.job import Job
from priorbench.study.stages.parts.methods import (
    Entry,
    listed_methods,
    method_of,
    own_key,
    resolve_listed,
)
from priorbench.study.stages.parts.prior_draws import check_has_prior, code_of_draws
from priorbench.study.stages.parts.stage import Config, Stage


def _pairs(config: Config) -> Iterator[tuple[Entry, str]]:
    """An own method cannot be told the fixed priors that the other families need."""
    section = config["calibration"]
    for entry in listed_methods(config, section["priors"]):
        listed = ["normal"] if own_key(entry) else section.get("families", ["normal"])
        for family in [entry["family"]] if "family" in entry else listed:
            yield entry, family


def plan(config: Config) -> Iterator[Job]:
    section, ranks = config["calibration"], []
    arguments = {"replicates": section["replicates"], "seed": config["seed"]}
    for entry, family in _pairs(config):
        built_in = entry["name"] in priors.NAMES
        part = entry["name"] if built_in else value_digest(entry["name"])
        job = Job(
            *("calibrate_prior", "compute:calibrate"),
            arguments | {"entry": entry, "family": family},
            patterns={"ranks": "calibration/{part}.csv"},
            part=part + f"-{family}" * (family != "normal"),
            uses=[*method_of(entry, Family.named(family)).code, *code_of_draws(entry)],
            wording=False,
            minutes=30 if built_in else 240,
        )
        ranks += job.outputs
        yield job
    yield Job("summarise_calibration", "compute:summarise", inputs={"parts": ranks})


def resolve(config: Config, files: OwnFiles) -> None:
    with errors_at("calibration.priors"):
        listed = config["calibration"].setdefault("priors", list(all_priors()))
        resolve_listed(config, listed, files)
        for entry in listed_methods(config, listed):
            check_has_prior(entry)
    with errors_at("calibration.families"):
        for family in config["calibration"].get("families", []):
            Family.named(family)


STAGE = Stage(__name__, 90, plan, resolve)
