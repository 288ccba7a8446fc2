"""What the page needs beyond the tables."""

from priorbench.report.g_priors import G_PRIORS


def label(prior: str) -> str:
    return G_PRIORS[prior]
