from job import job

from priorbench.study.manifest import build_manifest, write_manifest

with job(snakemake) as output:
    manifest = build_manifest(snakemake.params.spec, snakemake.input.results)
    write_manifest(manifest, output["manifest"])
