"""The fits that did not converge, failed or warned."""

import pandas as pd

from priorbench.assess.summaries import CELL


def convergence(fits: pd.DataFrame) -> pd.DataFrame:
    flagged = fits.assign(**{word: fits["status"] == word for word in ("unconverged", "failed")})
    summary = flagged.groupby(["condition", "method"], sort=False).agg(
        fits=("status", "size"),
        unconverged=("unconverged", "sum"),
        failed=("failed", "sum"),
        divergences=("divergences", "sum"),
        worst_rhat=("rhat", "max"),
        least_ess=("ess", "min"),
        median_iterations=("iterations", "median"),
        most_iterations=("iterations", "max"),
    )
    return summary.reset_index()


def failures(fits: pd.DataFrame) -> pd.DataFrame:
    """An error beside a usable fit is that of a user's measure."""
    failed = fits[fits["error"].notna() & (fits["status"] != "unconverged")].groupby(
        ["condition", "method", "error"], sort=False
    )
    return failed["replicate"].agg(fits="size", first_replicate="min").reset_index()


def warnings(fits: pd.DataFrame) -> pd.DataFrame:
    """A fit holds each kind of warning once. The message is that of the first replicate."""
    each = fits[[*CELL, "replicate", "warnings"]].explode("warnings").dropna(subset="warnings")
    each = each.assign(
        kind=[warning["kind"] for warning in each["warnings"]],
        message=[warning["message"] for warning in each["warnings"]],
    )
    each = each.reset_index(drop=True)
    kinds = each.groupby([*CELL, "kind"], sort=False)["replicate"]
    found = kinds.agg(fits="size", first_replicate="min").reset_index()
    return found.assign(message=each["message"].loc[kinds.idxmin()].to_numpy())
