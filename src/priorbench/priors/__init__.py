"""The shrinkage priors, one file each. docs/own-parts.md#a-prior says what such a file defines."""

from priorbench.core.modules import choices_in

NAMES = choices_in(__path__)
