"""Least squares, on all predictors or on those that forward selection keeps."""

from priorbench.core.errors import InputError
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.inference.penalised.forward import least_squares, select_forward
from priorbench.methods.method import Description, Method


class LeastSquares(Method):
    kind, prior = "unpenalised", ""
    needs_full_rank = True

    def suits(self, n: int, p: int) -> bool:
        return p < n - 1

    def columns(self, data: Observations) -> list[int]:
        return list(range(data.x.shape[1]))

    def estimate(self, data: Observations, seed: int) -> Fitted:
        n, p = data.x.shape
        if not self.suits(n, p):
            raise InputError(f"{self.name} needs {p + 2} rows for {p} predictors, and has {n}.")
        return Fitted(least_squares(data.x, data.y, self.columns(data)), self.describe_fit())

    def describe(self) -> Description:
        return Description("Least squares", "All predictors", {})


class Forward(LeastSquares):
    @property
    def recodes(self) -> bool:
        return True

    def suits(self, n: int, p: int) -> bool:
        return self.name != "forward_cp" or super().suits(n, p)

    def columns(self, data: Observations) -> list[int]:
        return select_forward(data.x, data.y, self.name.removeprefix("forward_"))

    def describe(self) -> Description:
        criterion = {"forward_bic": "BIC", "forward_cp": "Cp"}.get(self.name, "adjusted R²")
        statement = (
            "Forward selection up to min(p, n/2) predictors, then least squares on the best by "
            + criterion.replace("Cp", "Mallows’ Cp")
        )
        return Description(f"Forward {criterion}", statement, {})
