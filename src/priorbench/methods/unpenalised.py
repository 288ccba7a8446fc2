"""Least squares, on all predictors or on those that forward selection keeps."""

from priorbench.inference.penalised.forward import least_squares, select_forward
from priorbench.methods.estimate import Estimate, Task
from priorbench.methods.kinds import Method


def estimate(spec: Method, task: Task) -> Estimate:
    columns = list(range(task.x.shape[1]))
    if spec["prior"] != "least_squares":
        columns = select_forward(task.x, task.y, spec["prior"].removeprefix("forward_"))
    return Estimate(least_squares(task.x, task.y, columns))
