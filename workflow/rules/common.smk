from priorbench.study.config.locations import ROOT
from priorbench.study.run.conda import environment_file

ENVIRONMENT = str(environment_file())


def of_job(name, attribute):
    """As a function of the wildcards, which Snakemake calls only for the jobs that it needs."""
    return lambda wildcards: getattr(STUDY.job(name, wildcards), attribute)


def growing(name, attribute):
    """A resource that doubles with each retry."""
    return lambda wildcards, attempt: of_job(name, attribute)(wildcards) * 2 ** (attempt - 1)


def outputs_of(job):
    """Tables and figures also go into Snakemake's own report."""
    outputs = dict(job.patterns)
    for name, path in job.patterns.items():
        if path.endswith(".png"):
            caption = str(ROOT / "workflow" / "report" / "figure.rst")
            outputs[name] = report(path, caption=caption, category="Figures")
        elif path.startswith("tables/") and path.endswith(".csv"):
            labels = {"Table": name, "Caption": STUDY.captions[name]}
            outputs[name] = report(path, category="Tables", labels=labels)
    return outputs
