"""The facts behind the page's sentences."""

from priorbench.methods.glm import DEFAULTS
from priorbench.study.stages.logistic.compute import DESIGNS, ITERATIONS, WEAK

__all__ = ["DEFAULTS", "DESIGNS", "ITERATIONS", "WEAK"]
