"""The curves."""

from priorbench.study.stages.parts.stage import Table

TABLES = {
    "prior_shapes": Table("Each prior's density and shrinkage profile, with Monte Carlo errors."),
}
