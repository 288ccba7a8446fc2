"""The facts behind the page's sentences."""

from priorbench.methods.glm import DEFAULTS
from priorbench.study.stages.logistic.designs import DESIGNS, ITERATIONS, WEAK_DESIGN

__all__ = ["DEFAULTS", "DESIGNS", "ITERATIONS", "WEAK_DESIGN"]
