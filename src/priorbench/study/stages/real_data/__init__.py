"""The priors cross-validated on real data."""

from collections.abc import Iterator
from pathlib import Path

from priorbench.core.errors import errors_at
from priorbench.methods.registry import make_method
from priorbench.priors.parts.prior import all_priors, prior_named
from priorbench.study.config.locations import STUDY_DATA
from priorbench.study.stages.parts.job import Job
from priorbench.study.stages.parts.stage import Config, Stage


def plan(config: Config) -> Iterator[Job]:
    section, rankings = config["real_data"], []
    code = [root for prior in section["priors"] for root in make_method(prior).code]
    arguments = {"priors": section["priors"], "folds": section["folds"], "seed": config["seed"]}
    for name in section["datasets"]:
        job = Job(
            *("cross_validate", "compute:cross_validate", arguments | {"dataset": name}),
            patterns={"ranking": "real_data/{part}.csv"},
            part=name,
            uses=[*code, *STUDY_DATA.glob(f"{name}.csv")],
            wording=False,
            megabytes=2500,
            minutes=120,
        )
        rankings += job.outputs
        yield job
    yield Job("collect_rankings", "compute:collect", inputs={"rankings": rankings})


def resolve(config: Config, folder: Path) -> None:
    section = config["real_data"]
    if "priors" not in section:
        section["priors"] = [name for name, prior in all_priors().items() if not prior.grouped]
    with errors_at("real_data.priors"):
        for name in section["priors"]:
            prior_named(name)


STAGE = Stage(__name__, 40, plan, resolve)
