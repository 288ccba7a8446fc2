"""Methods of a user's own, in Python: a function, or a scikit-learn estimator."""

import inspect
import warnings
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.errors import ContractError
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.core.posterior import Caution
from priorbench.core.seeds import named_rng
from priorbench.core.table_task import TableTask
from priorbench.methods.method import Description, Method
from priorbench.methods.own_answer import Answer
from priorbench.numerics.threads import workers
from priorbench.user_code.calling import call_own, check_definition, own_definition, running
from priorbench.user_code.process import in_own_process

VALIDATION, TRUTH = ("x_val", "y_val"), ("beta", "sigma")
Given = Observations | TableTask
_ROUNDING = 1e-13


def horizon_of(data: Given) -> dict[str, float]:
    """As a setting by name, if the data are of a time to event."""
    horizon = data.horizon if isinstance(data, TableTask) else data.offered.get("horizon")
    return {"horizon": horizon} if horizon else {}


@dataclass(frozen=True)
class OwnMethod(Method):
    """It gets the data as they are, and scales them itself if it wants to."""

    source: Any = field(kw_only=True)  # what the config names
    home: Path = field(kw_only=True)  # of the user's files
    timeout: float | None = field(kw_only=True, default=None)

    kind, prior = "own", ""
    takes_constants = True

    def check(self, n: int, p: int) -> None:
        """Only a call can tell whether the options are right."""

    @property
    def title(self) -> str:
        return str(self.source)

    def estimate(self, data: Observations, seed: int) -> Fitted:
        return self.run(data, seed)

    def analyse(self, task: TableTask, seed: int) -> Fitted:
        return self.run(task, seed)

    @abstractmethod
    def run(self, data: Given, seed: int) -> Fitted: ...

    def outcomes(self, data: Observations) -> Floats:
        """A time to event has two columns, the time and the event, so that a method which does not
        know of censoring fails, and is not silently wrong."""
        if self.family.kind.is_timed:
            return np.column_stack([data.response.denominator, data.y])
        return data.y

    def fitted(self, answer: Mapping[str, Any], data: Given) -> Fitted:
        slopes, new = ([], data.test) if isinstance(data, TableTask) else (data.names, data.x_new)
        rows = 0 if new is None else len(new)
        are_chances = self.family.of_predictions.kind.has_classes
        return Answer(self.title, answer, slopes, rows, are_chances).as_fit()

    def describe(self) -> Description:
        statement = f"The {type(self).__name__.lower()} {self.title}"
        return Description(self.name, statement, self.options)


class _InPython(OwnMethod):
    def run(self, data: Given, seed: int) -> Fitted:
        if self.timeout:
            # Imports do not count against the time limit.
            in_own_process(self.source, self.home, check_definition, self.source, self.home)
        fitted: Fitted = in_own_process(
            self.source, self.home, self._estimate, data, seed, timeout=self.timeout
        )
        return fitted

    def _estimate(self, data: Given, seed: int) -> Fitted:
        # What its imports warn of belongs to no one fit.
        check_definition(self.source, self.home)
        with workers(1), warnings.catch_warnings(record=True) as raised:
            answer = self.answer(data, seed)
        warned = [Caution(each.category.__name__, str(each.message)) for each in raised]
        return replace(self.fitted(answer, data), warned=warned)

    @abstractmethod
    def answer(self, data: Any, seed: int) -> Mapping[str, Any]: ...


class Function(_InPython):
    def asks_for(self) -> dict[str, bool]:
        """Each name that it takes of what a study offers, and whether it must have it."""
        return dict(in_own_process(self.source, self.home, self._asks_for))

    def takes_table(self) -> bool:
        return bool(in_own_process(self.source, self.home, self._takes_table))

    def _arguments(self) -> list[inspect.Parameter]:
        return [*inspect.signature(own_definition(self.source, self.home)).parameters.values()]

    def _takes_table(self) -> bool:
        """As (table, rng), and not (x, y, rng)."""
        names = [argument.name for argument in self._arguments()]
        return names[1:2] == ["rng"] or (names[:1] == ["table"] and len(names) < 3)

    def _asks_for(self) -> dict[str, bool]:
        """An argument with an option, or with a value as its default, is the user's own setting."""
        arguments = self._arguments()
        by_position, offers = ["x", "y", "rng"], [*VALIDATION, *TRUTH, "clusters"]
        if self._takes_table():
            by_position, offers = ["table", "rng"], ["truth", "test"]
        elif early := [each.name for each in arguments[:3] if each.name in (*VALIDATION, *TRUTH)]:
            raise ContractError(f"{self.source} must take x, y and rng first, and then {early[0]}.")
        return {
            argument.name: argument.default is argument.empty
            for argument in arguments[len(by_position) :]
            if argument.name in offers
            and argument.name not in self.options
            and (argument.default is argument.empty or argument.default is None)
        }

    def answer(self, data: Given, seed: int) -> Mapping[str, Any]:
        offered: dict[str, Any] = {"family": self.family.name, "link": self.family.link}
        offered |= horizon_of(data)
        if isinstance(data, TableTask):
            given = {"table": data.table, "rng": named_rng(seed)}
            available: Mapping[str, Any] = {"test": data.rows_to_predict, "truth": data.truth}
        else:
            given = {"x": data.x, "y": self.outcomes(data), "rng": named_rng(seed)}
            available = data.offered
            offered["x_test"] = data.x_new
        offered |= {name: available.get(name) for name in self._asks_for()}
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
        if not self.family.kind.has_classes:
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
