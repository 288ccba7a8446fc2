"""The curves."""

from priorbench.study.stage import Table

TABLES = {
    "prior_shapes": Table("Each prior's density and shrinkage profile, with Monte Carlo errors."),
}
