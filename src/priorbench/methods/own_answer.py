"""What a user's method gave back, checked and turned into a fit."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from priorbench.core.arrays import Floats
from priorbench.core.errors import ContractError, OwnCodeError, errors_at, unknown
from priorbench.core.estimates import Estimates
from priorbench.core.fitted import Fitted
from priorbench.core.posterior import Posterior
from priorbench.methods.named_coefficients import in_order
from priorbench.methods.named_estimates import covariance_in_order, read_terms
from priorbench.user_code.calling import numbers

_ENDS, _PREDICTION_ENDS = ("lower", "upper"), ("prediction_lower", "prediction_upper")
_OF_ANY = ("predictions", "se", *_ENDS, *_PREDICTION_ENDS, "covariance", "extras")
PARTS = ("coefficients", "sigma", "estimates", *_OF_ANY)
# Fewer rows are a table of estimates and errors, far more often than a posterior.
_FEWEST_DRAWS = 20
_MOST_EXTRAS = 50


@dataclass(frozen=True)
class Answer:
    title: str  # of the method
    parts: Mapping[str, Any]
    slopes: Sequence[str]  # their names; none, if the method got a table
    rows: int  # to predict
    gives_chances: bool

    def as_fit(self) -> Fitted:
        if strays := [key for key in self.parts if key not in PARTS]:
            raise ContractError(f"{self.title}: {unknown('key', strays[0], PARTS)}")
        if "estimates" in self.parts or not self.slopes:
            return replace(self._named(), extras=self._extras())
        main = self.parts.keys() & {"coefficients", "sigma", "predictions"}
        if main not in ({"coefficients"}, {"coefficients", "sigma"}, {"predictions"}):
            raise ContractError(
                f"{self.title} must give coefficients, with sigma if they are draws, or else "
                f"predictions. It gave {' and '.join(self.parts) or 'neither'}."
            )
        fitted = self._predicted() if "predictions" in main else self._estimated()
        return replace(fitted, extras=self._extras())

    def _named(self) -> Fitted:
        given = self.parts.keys()
        if given & {"coefficients", "sigma"} or not given & {"estimates", "predictions"}:
            raise ContractError(
                f"{self.title} gets a table, and must give estimates by name, as in "
                "{'estimates': {'arm': 0.5}}, or predictions. It gave "
                f"{' and '.join(self.parts) or 'neither'}."
            )
        terms = read_terms(self.title, self.parts)
        covariance = self._covariance(list(terms))
        if covariance is not None:
            for name, variance in zip(terms, np.diag(covariance), strict=True):
                if math.isnan(terms[name].se):
                    terms[name] = terms[name]._replace(se=math.sqrt(variance))
        return Fitted(
            np.full(1, np.nan),
            estimates=Estimates(terms, covariance=covariance),
            predictions=self._predictions() if "predictions" in given else None,
            prediction_intervals=self._intervals(_PREDICTION_ENDS, self._for_each_row),
        )

    def _covariance(self, names: list[str]) -> Floats | None:
        """A matrix with no names is in the order of the estimates."""
        if (given := self.parts.get("covariance")) is None:
            return None
        if isinstance(given, Mapping):
            given = pd.DataFrame(given)
        if isinstance(given, pd.DataFrame) and "estimates" in self.parts:
            given = covariance_in_order(self.title, given, names)
        elif isinstance(given, pd.DataFrame):
            given = self._in_order(pd.DataFrame(self._in_order(given).T, columns=given.columns))
        matrix = self._finite("covariance", self._numbers("covariance", given))
        if matrix.shape != (len(names),) * 2:
            raise ContractError(
                f"The covariance of {self.title} must have a row and a column for each of its "
                f"{len(names)} estimates. It has the shape {matrix.shape}."
            )
        scale = np.sqrt(np.abs(np.outer(np.diag(matrix), np.diag(matrix))))
        if (np.diag(matrix) < 0).any() or (np.abs(matrix - matrix.T) > 1e-6 * scale).any():
            raise OwnCodeError(
                f"The covariance of {self.title} is not symmetric, or has a negative variance."
            )
        return matrix

    def _predictions(self) -> Floats:
        values = self._finite("predictions", self._for_each_row("predictions"))
        if self.gives_chances and (np.abs(values - 0.5) > 0.5).any():
            raise OwnCodeError(f"The predictions of {self.title} must be chances, from 0 to 1.")
        return values

    def _predicted(self) -> Fitted:
        values = self._predictions()
        if strays := self.parts.keys() & {"se", "covariance"}:
            raise ContractError(f"{self.title} gave {min(strays)}, which is for coefficients.")
        # With no coefficients, the ends can only be the predictions'.
        ends = _ENDS if self.parts.keys() & _ENDS else _PREDICTION_ENDS
        return Fitted(
            np.full(len(self.slopes) + 1, np.nan),
            predictions=values,
            prediction_intervals=self._intervals(ends, self._for_each_row),
        )

    def _estimated(self) -> Fitted:
        values, size = self._by_name("coefficients"), len(self.slopes) + 1
        is_point = values.size == size and max(values.shape) == size
        fitted = Fitted(values.ravel()) if is_point else self._sampled(values, size)
        self._finite("coefficients", values)
        covariance = self._covariance(["Intercept", *self.slopes])
        errors = None if covariance is None else np.sqrt(np.diag(covariance))
        if "se" in self.parts:
            errors = self._finite("se", self._for_each_coefficient("se"))
            if (errors < 0).any():
                raise OwnCodeError(f"The se of {self.title} must not be negative.")
        return replace(
            fitted,
            standard_errors=errors,
            covariance=covariance,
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
        values, size = self._by_name(key).ravel(), len(self.slopes) + 1
        if len(values) != size:
            raise ContractError(
                f"The {key} of {self.title} must be {size} numbers, for the intercept and then "
                f"{size - 1} slopes. It gave {len(values)}."
            )
        return values

    def _for_each_row(self, key: str) -> Floats:
        values = self._numbers(key, self.parts[key]).ravel()
        if len(values) != self.rows:
            raise ContractError(f"{self.title} gave {len(values)} {key} for {self.rows} rows.")
        return values

    def _by_name(self, key: str) -> Floats:
        return self._numbers(key, self._in_order(self.parts[key]))

    def _in_order(self, coefficients: Any) -> Any:
        with errors_at(self.title):
            return in_order(coefficients, self.slopes)

    def _numbers(self, key: str, value: Any) -> Floats:
        return numbers(value, f"The {key} of {self.title}")

    def _finite(self, key: str, values: Floats) -> Floats:
        if not np.isfinite(values).all():
            raise OwnCodeError(f"The {key} of {self.title} are not all finite.")
        return values
