from pathlib import Path

from priorbench.study.config.locations import ROOT, STUDY_DATA
from priorbench.study.run.code import PRIORS, digest_of_script
from priorbench.study.stage import STAGE_NAMES, Stage

ENVIRONMENT = str(ROOT / "workflow/envs/priorbench.yaml")
INPUTS = f"{FOLDER}inputs.json"  # once this is written, the user's files are in the folder
CAPTIONS = {
    name: table.caption
    for stage in STAGE_NAMES
    for name, table in Stage(stage, STUDY.config).tables.items()
}


def tables(names):
    return [f"{FOLDER}tables/{name}.csv" for name in names]


def as_label(text):
    """An invisible character keeps Snakemake from taking a user's braces for a wildcard."""
    return text.replace("{", "{\N{WORD JOINER}")


def new_tables(*names):
    """As outputs, which also go into Snakemake's own report."""
    labels = {name: {"Table": name, "Caption": as_label(CAPTIONS[name])} for name in names}
    return {
        name: report(path, category="Tables", labels=labels[name])
        for name, path in zip(names, tables(names))
    }


def data_file(name):
    """Its content is in the rule's `code`, so that its date does not matter."""
    return ancient(str(STUDY_DATA / name))


def section(name):
    return lambda wildcards: STUDY.section(name)


def code_of(script, also=lambda wildcards: [], wording=True):
    """Snakemake runs a job again when this changes. With `wording`, messages count as code."""
    return lambda wildcards: digest_of_script(script, also(wildcards), wording)


def folder_on_disk():
    """With any prefix that an importing workflow has put before it."""
    return Path(rules.prepare_data.output[0]).parent


def revision_of(output):
    """This rises when something has changed that the user's own code used."""
    return lambda wildcards: STUDY.revision(output.format(**wildcards), folder_on_disk())


def doubling(amount):
    """A resource that doubles with each retry, as a rule is not told why it failed. On SLURM,
    `priorbench run` starts from the first value and raises only what ran out."""
    of_job = amount if callable(amount) else lambda wildcards: amount
    return lambda wildcards, attempt: of_job(wildcards) * 2 ** (attempt - 1)


def tables_behind(names):
    return tables(dict.fromkeys(table for name in names for table in STUDY.figures[name].tables))


def labels_of(name):
    return {"Figure": name, "Caption": as_label(STUDY.figures[name].caption)}


def new_figures(names):
    """As outputs. Each PNG goes into Snakemake's own report, with its caption."""
    pngs = {name: f"{FOLDER}figures/{name}.png" for name in names}
    shown = [report(png, category="Figures", labels=labels_of(name)) for name, png in pngs.items()]
    return [*shown, *(f"{FOLDER}figures/{name}.pdf" for name in names)]


def drawings_of(names):
    return {name: STUDY.figures[name].drawing for name in names}


def code_of_figures(names):
    return [*(STUDY.figures[name].reference for name in names), *PRIORS]
