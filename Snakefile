# The priorbench study. Run it with `priorbench run STUDY`, or `snakemake --cores all`.
# docs/workflow.md has its rule graph, and shows how to import it as a module.
from snakemake.exceptions import WorkflowError
from snakemake.utils import min_version

from priorbench.core.errors import InputError
from priorbench.study.run.folder import default_folder
from priorbench.study.run.study import RESOLVED, read_study

min_version("9.27")

IS_MODULE = str(workflow.snakefile) != str(workflow.main_snakefile)

# There is no `configfile:`, as Snakemake would merge it into every other study's config.
try:
    STUDY = read_study(config, workflow, IS_MODULE)
except InputError as error:
    raise WorkflowError(str(error)) from None

# The study has a folder of its own. An importing workflow stays in its working directory, and
# finds ours below it. `priorbench run` has chosen the folder already.
FOLDER = f"{default_folder(STUDY.config['name'])}/" if IS_MODULE else ""
if not IS_MODULE and RESOLVED not in config:

    workdir: default_folder(STUDY.config["name"])


if not IS_MODULE:

    report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/simulation.smk"
include: "workflow/rules/model_choice.smk"
include: "workflow/rules/aircraft.smk"
include: "workflow/rules/calibration.smk"
include: "workflow/rules/claims.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/session.smk"


rule all:
    """The whole study."""
    default_target: not IS_MODULE
    input:
        report=f"{FOLDER}report.html",
        manifest=f"{FOLDER}manifest.json",
        results=[f"{FOLDER}{name}" for name in STUDY.results],
