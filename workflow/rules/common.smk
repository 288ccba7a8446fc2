from priorbench.study import outputs
from priorbench.study.conda import environment_file
from priorbench.study.config.locations import ROOT, STUDY_DATA
from priorbench.study.stages.simulation.plan import plan_blocks, script_digest

ENVIRONMENT = str(environment_file())
DATA_BLOCKS, FIT_BLOCKS = plan_blocks(STUDY)
TABLES = outputs.tables_of_study(STUDY)
FIGURES = outputs.figures_of_study(STUDY)
CALIBRATION_RANKS = expand(
    "calibration/{prior}.csv", prior=STUDY.get("calibration", {}).get("priors", [])
)
RANKINGS = expand("real_data/{name}.csv", name=STUDY.get("real_data", {}).get("datasets", []))
RESULTS = [*DATA_BLOCKS, *FIT_BLOCKS, *CALIBRATION_RANKS, *RANKINGS]
RESULTS += outputs.published_files(STUDY)


def settings(*sections):
    """A rule's slice of the config. As a function, Snakemake does not search it for wildcards."""
    return lambda wildcards: {key: STUDY.get(key) for key in ("seed", *sections)}


def tables_from(rule):
    return {
        name: report(f"tables/{name}.csv", caption=caption(name, "tables"), category="Tables")
        for name in outputs.TABLES_BY_RULE[rule].names
    }


def caption(name, kind):
    return str(ROOT / "workflow" / "report" / kind / f"{name}.rst")


def growing(amount):
    """A resource that doubles with each retry. The amount may be a function of the wildcards."""
    first = amount if callable(amount) else lambda wildcards: amount
    return lambda wildcards, attempt: first(wildcards) * 2 ** (attempt - 1)


def block_of_data(wildcards):
    return DATA_BLOCKS[f"data/{wildcards.block}.npz"]


def block_of_fits(wildcards):
    return FIT_BLOCKS[f"fits/{wildcards.block}.parquet"]


def figure_code(name):
    return script_digest("draw_figure", outputs.FIGURES[name].module)
