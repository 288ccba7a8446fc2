"""Methods of a user's own, in Python: a function, or a scikit-learn estimator."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.errors import ContractError, OwnCodeError, errors_at
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.core.posterior import Posterior
from priorbench.core.seeds import named_rng
from priorbench.methods.method import Description, Method
from priorbench.methods.named_coefficients import in_order
from priorbench.numerics.threads import workers
from priorbench.user_code.calling import call_own, check_definition, numbers, running
from priorbench.user_code.process import in_own_process

ANSWERS = ("coefficients", "sigma", "predictions")
# Fewer rows are a table of estimates and errors, far more often than a posterior.
_FEWEST_DRAWS = 20
_ROUNDING = 1e-13


@dataclass(frozen=True)
class OwnMethod(Method):
    """It gets the data as they are, and scales them itself if it wants to."""

    source: Any = field(kw_only=True)  # what the config names
    home: Path = field(kw_only=True)  # of the user's files
    timeout: float | None = field(kw_only=True, default=None)

    kind, prior = "own", ""
    any_family, takes_constants = True, True

    def check(self, n: int, p: int) -> None:
        """Only a call can tell whether the options are right."""

    @property
    def title(self) -> str:
        return str(self.source)

    def fitted(self, answer: Mapping[str, Any], data: Observations) -> Fitted:
        if set(answer) not in ({"coefficients"}, {"coefficients", "sigma"}, {"predictions"}):
            raise ContractError(
                f"{self.title} must give coefficients, with sigma if they are draws, or else "
                f"predictions. It gave {' and '.join(map(str, answer)) or 'neither'}."
            )
        if "coefficients" in answer:
            with errors_at(self.title):
                answer = {**answer, "coefficients": in_order(answer["coefficients"], data.names)}
        parts = {key: numbers(value, f"The {key} of {self.title}") for key, value in answer.items()}
        size = data.x.shape[1] + 1
        if "predictions" in parts:
            found = self._predicted(parts["predictions"].ravel(), data)
        else:
            found = self._estimated(parts["coefficients"], parts.get("sigma"), size)
        for key, values in parts.items():
            if not np.isfinite(values).all():
                raise OwnCodeError(f"The {key} of {self.title} are not all finite.")
        return found

    def _predicted(self, values: Floats, data: Observations) -> Fitted:
        wanted = 0 if data.x_new is None else len(data.x_new)
        if len(values) != wanted:
            raise ContractError(f"{self.title} gave {len(values)} predictions for {wanted} rows.")
        if self.family.scale_role == "trials" and (np.abs(values - 0.5) > 0.5).any():
            raise OwnCodeError(f"The predictions of {self.title} must be chances, from 0 to 1.")
        return Fitted(np.full(data.x.shape[1] + 1, np.nan), predictions=values)

    def _estimated(self, values: Floats, sigma: Floats | None, size: int) -> Fitted:
        if values.size == size and max(values.shape) == size:
            return Fitted(values.ravel())
        if values.ndim != 2 or values.shape[1] != size or len(values) < _FEWEST_DRAWS:
            raise ContractError(
                f"{self.title} must give {size} numbers, the intercept and then {size - 1} slopes, "
                f"or {_FEWEST_DRAWS} or more draws of them with one row a draw. It gave the shape "
                f"{values.shape}."
            )
        if sigma is not None and sigma.size != len(values):
            raise ContractError(f"{self.title} gave {len(values)} draws but {sigma.size} of sigma.")
        draws = np.vstack([values.T, *([] if sigma is None else [sigma.ravel()])])
        dispersion = None if sigma is None else "sigma"
        return Fitted.posterior_mean(Posterior(draws[:, None], dispersion=dispersion), [])

    def describe(self) -> Description:
        statement = f"The {type(self).__name__.lower()} {self.title}"
        return Description(self.name, statement, self.options)


class _InPython(OwnMethod):
    def estimate(self, data: Observations, seed: int) -> Fitted:
        if self.timeout:
            # Imports do not count against the time limit.
            in_own_process(self.source, self.home, check_definition, self.source, self.home)
        fitted: Fitted = in_own_process(
            self.source, self.home, self._estimate, data, seed, timeout=self.timeout
        )
        return fitted

    def _estimate(self, data: Observations, seed: int) -> Fitted:
        with workers(1):
            return self.fitted(self.answer(data, seed), data)

    @abstractmethod
    def answer(self, data: Observations, seed: int) -> Mapping[str, Any]: ...


class Function(_InPython):
    def answer(self, data: Observations, seed: int) -> Mapping[str, Any]:
        given = {"x": data.x, "y": data.y, "rng": named_rng(seed)}
        offered = {"x_test": data.x_new, "family": self.family.name, "link": self.family.link}
        found = call_own(self.source, self.home, given, self.options, offered, seed)
        return found if isinstance(found, dict) else {"coefficients": found}


class Estimator(_InPython):
    def is_classifier(self) -> bool:
        return bool(in_own_process(self.source, self.home, self._gives_chances))

    def _gives_chances(self) -> bool:
        return hasattr(self._build(), "predict_proba")

    def _build(self) -> Any:
        model = call_own(self.source, self.home, {}, self.options)
        if not (hasattr(model, "fit") and hasattr(model, "predict")):
            raise ContractError(f"{self.source} gives no estimator: it lacks fit or predict.")
        if hasattr(model, "decision_function") and not hasattr(model, "predict_proba"):
            raise ContractError(
                f"{self.source} is a classifier that gives no chances. Build it in a function, "
                "inside sklearn.calibration.CalibratedClassifierCV."
            )
        return model

    def answer(self, data: Observations, seed: int) -> Mapping[str, Any]:
        model, rows = self._build(), data.x if data.x_new is None else data.x_new
        with running(self.source, self.home, seed):
            for key, value in getattr(model, "get_params", dict)().items():
                if key.endswith("random_state") and value is None:
                    model.set_params(**{key: seed % 2**32})
            model.fit(data.x, data.y)
            predictions = self._predict(model, rows)
            coefficients = self._linear_form(model, data.x, rows, predictions)
        if coefficients is None:
            return {"predictions": predictions}
        return {"coefficients": coefficients}

    def _predict(self, model: Any, rows: Floats) -> Floats:
        if self.family.scale_role != "trials":
            return np.ravel(model.predict(rows))
        events = np.asarray(getattr(model, "classes_", [0, 1])) == 1
        return np.asarray(model.predict_proba(rows)[:, events].sum(axis=1))

    def _linear_predictor(self, model: Any, rows: Floats) -> Floats:
        # Log odds that are worked back from a chance near 1 have lost their digits.
        if self.family.link == "logit" and hasattr(model, "decision_function"):
            return np.ravel(model.decision_function(rows)).astype(float)
        with np.errstate(all="ignore"):
            return np.asarray(self.family.linear_predictor(self._predict(model, rows)), float)

    def _linear_form(
        self, model: Any, x: Floats, rows: Floats, predictions: Floats
    ) -> Floats | None:
        """The coefficients, if some give its predictions, even through a pipeline or a search."""
        found: Floats | None
        if np.size(getattr(model, "coef_", [])) == x.shape[1]:
            found = np.append(getattr(model, "intercept_", 0.0), model.coef_)
        else:
            found = self._probed(model, x)
        if found is None:
            return None
        implied = self.family.rate(found[0] + rows @ found[1:])
        tolerance = 1e-9 * np.abs(predictions).max()
        return found if np.allclose(implied, predictions, rtol=0, atol=tolerance) else None

    def _probed(self, model: Any, x: Floats) -> Floats | None:
        """Slopes from moving one predictor at a time away from the mean row."""
        centre, steps = x.mean(axis=0), np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1.0)
        fitted = self._linear_predictor(model, np.vstack([centre, x]))
        size = np.abs(fitted).max()
        # Most models that are not linear show it here, which spares p more predictions.
        if not np.isfinite(size) or abs(fitted[0] - fitted[1:].mean()) > 1e-9 * size:
            return None
        changes = self._linear_predictor(model, centre + np.diag(steps)) - fitted[0]
        # Rounding must not make a slope that the model left out count as selected.
        slopes = np.where(np.abs(changes) > _ROUNDING * size, changes / steps, 0.0)
        return np.append(fitted[0] - centre @ slopes, slopes)
