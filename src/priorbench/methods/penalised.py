"""Penalised least squares, tuned by cross-validation, with bootstrap resamples on request."""

from abc import abstractmethod
from collections.abc import Collection
from typing import Any, ClassVar

import numpy as np

from priorbench.core.errors import InputError
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.core.seeds import named_rng
from priorbench.methods.method import Description, Method
from priorbench.methods.recoding import Recoded
from priorbench.numerics.scaling import centre_and_spread


class _Penalised(Method):
    kind, takes_kept = "penalised", True
    defaults: ClassVar[dict[str, float]] = {}

    @property
    def prior(self) -> str:
        """The one whose posterior mode this is."""
        return self.name.removeprefix("cv_")

    @property
    def known_options(self) -> Collection[str]:
        return list(self.defaults)

    @property
    def recodes(self) -> bool:
        return True

    def with_kept(self, recoded: Recoded) -> Recoded:
        return recoded.with_independent_kept()

    @abstractmethod
    def penalty(self, data: Observations) -> Any: ...

    @abstractmethod
    def describe_penalty(self) -> str: ...

    def estimate(self, data: Observations, seed: int) -> Fitted:
        from priorbench.inference.penalised.tuning import Model, cross_validate, fit_path

        penalty, n = self.penalty(data.with_columns(data.shrunk)), len(data.y)
        model, linear = (
            Model(self.family, data.response.denominator, data.kept),
            self.family.is_linear,
        )
        x_unit = centre_and_spread(data.x)[2] if self.standardize else np.ones(data.x.shape[1])
        y_unit = float(centre_and_spread(data.y)[2]) if linear else 1.0
        x, y, units = data.x / x_unit, data.y / y_unit, y_unit / np.append(1.0, x_unit)
        grid, error = cross_validate(penalty, x, y, named_rng(seed, "folds"), model)
        resamples = named_rng(seed, "bootstrap").integers(n, size=(self.resamples, n))
        fits = [
            fit_path(penalty, x[rows], y[rows], grid[-1:] if linear else grid, model.of_rows(rows))
            for rows in [np.arange(n), *resamples]
        ]
        found = units[:, None] * np.column_stack([path[:, -1] for path in fits])
        resampled, error = found[:, 1:] if self.resamples else None, error * y_unit * y_unit
        return Fitted(found[:, 0], self.describe_fit(), resampled=resampled, squared_error=error)

    def describe(self) -> Description:
        label = f"{self.prior.replace('_', ' ').capitalize()} CV"
        statement = f"Penalty {self.describe_penalty()}, at the minimum of 10-fold cross-validation"
        return Description(label, statement, {**self.defaults, **self.options})


class Ridge(_Penalised):
    def penalty(self, data: Observations) -> Any:
        from priorbench.inference.penalised import paths

        return paths.Ridge()

    def describe_penalty(self) -> str:
        return "β²/2"


class Lasso(_Penalised):
    def penalty(self, data: Observations) -> Any:
        from priorbench.inference.penalised import paths

        return paths.Lasso()

    def describe_penalty(self) -> str:
        return "|β|"


class ElasticNet(_Penalised):
    defaults: ClassVar = {"mixing": 0.5}

    def check(self, n: int, p: int) -> None:
        super().check(n, p)
        if self.options.get("mixing", 1) > 1:
            raise InputError("Option mixing is a share and may be at most 1.")

    def penalty(self, data: Observations) -> Any:
        from priorbench.inference.penalised import paths

        return paths.ElasticNet({**self.defaults, **self.options}["mixing"])

    def describe_penalty(self) -> str:
        return "mixing·|β| + (1 − mixing)·β²/2 for y of unit variance"


class GroupLasso(_Penalised):
    grouped = True

    def penalty(self, data: Observations) -> Any:
        from priorbench.inference.penalised import paths

        return paths.GroupLasso(data.groups)

    def describe_penalty(self) -> str:
        return "√m_g·|β_g|"


class RelaxedLasso(_Penalised):
    def penalty(self, data: Observations) -> Any:
        from priorbench.inference.penalised import refitted

        return refitted.RelaxedLasso()

    def describe_penalty(self) -> str:
        return "|β|, blended with least squares on the slopes that it keeps"


class Forward(_Penalised):
    def penalty(self, data: Observations) -> Any:
        from priorbench.inference.penalised import refitted

        return refitted.Steps()

    def describe_penalty(self) -> str:
        return "on the number of steps of forward selection, up to min(p, n/2)"

    def describe(self) -> Description:
        return super().describe()._replace(label="Forward CV")
