"""What a user's method gave back, checked and turned into a fit."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.errors import ContractError, OwnCodeError, errors_at, unknown
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.core.posterior import Posterior
from priorbench.methods.named_coefficients import in_order
from priorbench.user_code.calling import numbers

_ENDS, _PREDICTION_ENDS = ("lower", "upper"), ("prediction_lower", "prediction_upper")
PARTS = ("coefficients", "sigma", "predictions", "se", *_ENDS, *_PREDICTION_ENDS, "extras")
# Fewer rows are a table of estimates and errors, far more often than a posterior.
_FEWEST_DRAWS = 20
_MOST_EXTRAS = 50


@dataclass(frozen=True)
class Answer:
    title: str  # of the method
    parts: Mapping[str, Any]
    data: Observations
    gives_chances: bool

    def as_fit(self) -> Fitted:
        if strays := [key for key in self.parts if key not in PARTS]:
            raise ContractError(f"{self.title}: {unknown('key', strays[0], PARTS)}")
        main = self.parts.keys() & {"coefficients", "sigma", "predictions"}
        if main not in ({"coefficients"}, {"coefficients", "sigma"}, {"predictions"}):
            raise ContractError(
                f"{self.title} must give coefficients, with sigma if they are draws, or else "
                f"predictions. It gave {' and '.join(self.parts) or 'neither'}."
            )
        fitted = self._predicted() if "predictions" in main else self._estimated()
        return replace(fitted, extras=self._extras())

    def _predicted(self) -> Fitted:
        values = self._finite("predictions", self._for_each_row("predictions"))
        if self.gives_chances and (np.abs(values - 0.5) > 0.5).any():
            raise OwnCodeError(f"The predictions of {self.title} must be chances, from 0 to 1.")
        if "se" in self.parts:
            raise ContractError(f"{self.title} gave se, which is for coefficients.")
        # With no coefficients, the ends can only be the predictions'.
        ends = _ENDS if self.parts.keys() & _ENDS else _PREDICTION_ENDS
        return Fitted(
            np.full(self.data.x.shape[1] + 1, np.nan),
            predictions=values,
            prediction_intervals=self._intervals(ends, self._for_each_row),
        )

    def _estimated(self) -> Fitted:
        values, size = self._by_name("coefficients"), self.data.x.shape[1] + 1
        is_point = values.size == size and max(values.shape) == size
        fitted = Fitted(values.ravel()) if is_point else self._sampled(values, size)
        self._finite("coefficients", values)
        errors = None
        if "se" in self.parts:
            errors = self._finite("se", self._for_each_coefficient("se"))
            if (errors < 0).any():
                raise OwnCodeError(f"The se of {self.title} must not be negative.")
        return replace(
            fitted,
            standard_errors=errors,
            intervals=self._intervals(_ENDS, self._for_each_coefficient),
            prediction_intervals=self._intervals(_PREDICTION_ENDS, self._for_each_row),
        )

    def _sampled(self, values: Floats, size: int) -> Fitted:
        if values.ndim != 2 or values.shape[1] != size or len(values) < _FEWEST_DRAWS:
            raise ContractError(
                f"{self.title} must give {size} numbers, the intercept and then {size - 1} slopes, "
                f"or {_FEWEST_DRAWS} or more draws of them with one row a draw. It gave the shape "
                f"{values.shape}."
            )
        auxiliary = {}
        if "sigma" in self.parts:
            sigma = self._numbers("sigma", self.parts["sigma"]).ravel()
            if len(sigma) != len(values):
                raise ContractError(
                    f"{self.title} gave {len(values)} draws but {len(sigma)} of sigma."
                )
            auxiliary["sigma"] = self._finite("sigma", sigma)[None]
        return Fitted.posterior_mean(Posterior(values.T[:, None].copy(), auxiliary), [])

    def _intervals(self, ends: tuple[str, str], read: Any) -> Floats | None:
        given = [end for end in ends if end in self.parts]
        if not given:
            return None
        if len(given) == 1:
            raise ContractError(f"{self.title} must give both {ends[0]} and {ends[1]}, or neither.")
        lower, upper = map(read, ends)
        # An end may be infinite, as that of a one-sided interval is.
        if not (lower <= upper).all():
            raise OwnCodeError(f"A {ends[0]} of {self.title} is above its {ends[1]}, or is NaN.")
        return np.array([lower, upper])

    def _extras(self) -> dict[str, float]:
        extras = self.parts.get("extras", {})
        if not isinstance(extras, Mapping) or len(extras) > _MOST_EXTRAS:
            raise ContractError(
                f"The extras of {self.title} must be at most {_MOST_EXTRAS} numbers by name, as in "
                "{'penalty': 0.3}."
            )
        values = {str(name): self._numbers(f"extra {name!r}", v) for name, v in extras.items()}
        if several := [name for name, value in values.items() if value.size != 1]:
            raise ContractError(f"The extra {several[0]!r} of {self.title} must be one number.")
        return {name: float(value.item()) for name, value in values.items()}

    def _for_each_coefficient(self, key: str) -> Floats:
        values, size = self._by_name(key).ravel(), self.data.x.shape[1] + 1
        if len(values) != size:
            raise ContractError(
                f"The {key} of {self.title} must be {size} numbers, for the intercept and then "
                f"{size - 1} slopes. It gave {len(values)}."
            )
        return values

    def _for_each_row(self, key: str) -> Floats:
        values = self._numbers(key, self.parts[key]).ravel()
        wanted = 0 if self.data.x_new is None else len(self.data.x_new)
        if len(values) != wanted:
            raise ContractError(f"{self.title} gave {len(values)} {key} for {wanted} rows.")
        return values

    def _by_name(self, key: str) -> Floats:
        with errors_at(self.title):
            ordered = in_order(self.parts[key], self.data.names)
        return self._numbers(key, ordered)

    def _numbers(self, key: str, value: Any) -> Floats:
        return numbers(value, f"The {key} of {self.title}")

    def _finite(self, key: str, values: Floats) -> Floats:
        if not np.isfinite(values).all():
            raise OwnCodeError(f"The {key} of {self.title} are not all finite.")
        return values
