"""The stages of a study, one folder each. docs/architecture.md says what such a folder holds."""

from priorbench.core.modules import choices_in

NAMES = choices_in(__path__)
FOLDER = __path__[0]
