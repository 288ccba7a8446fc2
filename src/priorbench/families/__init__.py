"""The families of a response, one file each, which defines a subclass of `Family` as FAMILY."""

from priorbench.core.modules import choices_in

NAMES = choices_in(__path__)
