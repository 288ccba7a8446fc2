from job import job

from priorbench.files.writing import write_json
from priorbench.study.run.manifest import build_manifest

with job(snakemake) as output:
    manifest = build_manifest(snakemake.params.spec, snakemake.input.results)
    write_json(manifest, output["manifest"])
