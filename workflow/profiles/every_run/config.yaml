# `priorbench run` applies this profile to every run.
rerun-incomplete: true
keep-going: true
# Outputs appear whole or not at all, so those of a failed group's finished jobs can stay.
keep-incomplete: true
# Each rule's params hold a digest of its code. Snakemake's own trigger would fire on `touch`.
rerun-triggers: [mtime, params, input]
# The default scheduler solves an integer program at each step, for no gain on equal jobs.
scheduler: greedy
