"""Simulation-based calibration of the compiled samplers."""

from collections.abc import Iterator
from pathlib import Path

from priorbench.core.errors import errors_at
from priorbench.priors.parts.prior import all_priors, prior_named, reference_to
from priorbench.study.stages.parts.job import Job
from priorbench.study.stages.parts.stage import Config, Stage


def plan(config: Config) -> Iterator[Job]:
    section, ranks = config["calibration"], []
    arguments = {"replicates": section["replicates"], "seed": config["seed"]}
    for prior in section["priors"]:
        job = Job(
            *("calibrate_prior", "compute:calibrate", arguments | {"prior": prior}),
            patterns={"ranks": "calibration/{part}.csv"},
            part=prior,
            uses=[reference_to(prior, part) for part in ("PRIOR", "SAMPLER", "draw")],
            wording=False,
            minutes=30,
        )
        ranks += job.outputs
        yield job
    yield Job("summarise_calibration", "compute:summarise", inputs={"parts": ranks})


def resolve(config: Config, folder: Path) -> None:
    with errors_at("calibration.priors"):
        for prior in config["calibration"].setdefault("priors", list(all_priors())):
            prior_named(prior)


STAGE = Stage(__name__, 90, plan, resolve)
