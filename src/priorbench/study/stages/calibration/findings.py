"""The facts behind the page's sentences."""

from priorbench.report.tables import FitCount, Tables


def count_fits(tables: Tables) -> list[FitCount]:
    # Each quantity that is tested repeats the counts of its case.
    cases = tables["calibration"].drop_duplicates(["prior", "family", "shape"])
    cases = cases.rename(columns={"replicates": "fits"})
    return [FitCount.of("the calibration of the samplers", "calibration", cases)]
