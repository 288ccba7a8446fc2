"""The priors cross-validated on real data."""

from collections.abc import Iterator

from priorbench.core.errors import errors_at
from priorbench.priors.parts.prior import all_priors
from priorbench.study.config.locations import STUDY_DATA
from priorbench.study.config.own_files import OwnFiles
from priorbench.study.stages.parts.job import Job
from priorbench.study.stages.parts.methods import listed_methods, method_of, resolve_listed
from priorbench.study.stages.parts.stage import Config, Stage


def plan(config: Config) -> Iterator[Job]:
    section, rankings = config["real_data"], []
    methods = listed_methods(config, section["priors"])
    code = [root for entry in methods for root in method_of(entry).code]
    arguments = {"methods": methods, "folds": section["folds"], "seed": config["seed"]}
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


def resolve(config: Config, files: OwnFiles) -> None:
    section = config["real_data"]
    if "priors" not in section:
        section["priors"] = [name for name, prior in all_priors().items() if not prior.grouped]
    with errors_at("real_data.priors"):
        resolve_listed(config, section["priors"], files)


STAGE = Stage(__name__, 40, plan, resolve)
