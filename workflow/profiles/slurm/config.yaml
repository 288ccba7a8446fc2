# priorbench run paper --profile slurm
# Add your site's account and partition with --default-resources; see docs/running.md#on-a-cluster.
executor: slurm
# `priorbench run --max-jobs` overrides this.
jobs: 100
# `priorbench run` sets this for any cluster; plain Snakemake does not.
cores: 1
# Under `priorbench run`, a preemption or a dead node costs no retry.
retries: 2
latency-wait: 60
