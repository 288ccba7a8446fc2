"""The names that the results use for columns, which a user's names must leave free."""

from priorbench.assess import estimands

TAKEN = {"condition", "grid", "method", "replicate", "status", "error", "environment", "measure"}
TAKEN |= {"fingerprint", "pmse_mcse", "divergences", "iterations", "rhat", "ess", "at_bound"}
TAKEN |= {"mean", "se", "lower", "upper", "usable", "replicates", "wanted", "needed", "label"}
TAKEN |= {"reference", "difference", "pairs", "kept_signals", "kept_zeros", "true_signals"}
TAKEN |= {"warnings", "extras", *estimands.COLUMNS}
