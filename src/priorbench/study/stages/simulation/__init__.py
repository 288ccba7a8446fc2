"""Methods compared on simulated data."""

from priorbench.study.stages.parts.stage import Stage
from priorbench.study.stages.simulation.config import resolve
from priorbench.study.stages.simulation.plan import plan_simulation

STAGE = Stage(
    __name__, 10, plan_simulation, resolve, ("conditions", "methods", "fits", "paired", "widths")
)
