from job import job

from priorbench.data.scenarios import make_replicate, save_replicates

with job(snakemake) as output:
    spec = snakemake.params.spec
    replicates = (
        make_replicate(spec["seed"], spec["condition"], spec["design"], replicate)
        for replicate in range(spec["first"], spec["last"] + 1)
    )
    save_replicates(output["data"], replicates)
