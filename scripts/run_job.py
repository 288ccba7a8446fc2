import gc

# Importing Numba and pandas makes a million objects that the collector need not keep visiting.
gc.set_threshold(200_000, 50, 50)

from priorbench.study.run.execute import execute  # noqa: E402

execute(snakemake, **snakemake.params.call)
