# priorbench run paper --profile slurm
# Add your site's account and partition with --default-resources; see docs/clusters.md.
executor: slurm
jobs: 100
# `priorbench run` sets this for any cluster; plain Snakemake does not.
cores: 1
# Every rule doubles its memory and time with each attempt.
retries: 2
latency-wait: 60
