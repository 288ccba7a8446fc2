"""A study's method that is `priorbench.fit`, `select` or `project`, called as a user calls it."""

import inspect
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

import priorbench
from priorbench.core.errors import ContractError, InputError, unknown
from priorbench.core.estimates import Estimates, Term
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.core.posterior import Caution, pooled
from priorbench.core.table_task import TableTask
from priorbench.files.code_digest import PACKAGE
from priorbench.methods.method import Description, Method
from priorbench.methods.registry import check_name
from priorbench.priors.parts.own import is_own

_SET_BY_THE_STUDY = ("data", "y", "cores", "progress", "settings")
_EFFECT = "effect"  # beside the arguments of `fit`, those of its `effect`
_ABOVE_THE_API = ("priorbench.study", "priorbench.cli")


@dataclass(frozen=True)
class PublicFunction(Method):
    """Its `name` is the function's, and its `options` are the arguments."""

    kind, prior = "public", ""

    @property
    def known_options(self) -> list[str]:
        # `project` hands the rest of its arguments to `fit`.
        names = [self.name, *(["fit"] if self.name == "project" else [])]
        signatures = (inspect.signature(getattr(priorbench, name)) for name in names)
        keys = [key for one in signatures for key in one.parameters if key not in _SET_BY_THE_STUDY]
        return [*keys, _EFFECT] if self.name == "fit" else keys

    @property
    def code(self) -> list[str]:
        """The table decides which prior, family and engine run, so all of them count."""
        return [__name__, *_modules_behind_the_api()]

    def check(self, n: int, p: int) -> None:
        if strays := [key for key in self.options if key not in self.known_options]:
            raise unknown(f"argument of {self.name}", strays[0], self.known_options)
        effect = self.options.get(_EFFECT, {"of": ""})
        if not isinstance(effect, Mapping) or not {"of"} <= effect.keys() <= {
            "of",
            "values",
            "at",
            "refit",
        }:
            raise InputError("effect takes of, and perhaps values, at and refit, as in {of: arm}.")
        prior = self.options.get("prior")
        if is_own(prior):
            raise InputError(
                f"{self.name} takes a built-in prior here. For your own, call priorbench."
                f"{self.name} in a function of (table, rng)."
            )
        if prior is not None and self.name != "select":
            check_name(prior)

    def describe(self) -> Description:
        return Description(self.name, self.call_with(self.options), {})

    def call_with(self, arguments: Mapping[str, Any]) -> str:
        def spelt(given: Mapping[str, Any]) -> list[str]:
            return [f"{key}={value!r}" for key, value in sorted(given.items()) if key != _EFFECT]

        call = f"priorbench.{self.name}({', '.join(['table', *spelt(arguments)])})"
        if _EFFECT in self.options:
            return f"{call}.effect({', '.join(spelt(self.options[_EFFECT]))})"
        return call

    def arguments(self, task: TableTask, seed: int) -> dict[str, Any]:
        """The condition fills in the response and the family, if the method leaves them out."""
        model = dict(task.model)
        for keys in ({"response", "formula"}, {"family", "link"}):
            if keys & self.options.keys():
                model = {key: value for key, value in model.items() if key not in keys}
        given = {key: value for key, value in self.options.items() if key != _EFFECT}
        return {"seed": seed, **model, **given}

    def estimate(self, data: Observations, seed: int) -> Fitted:
        raise ContractError(f"{self.name} takes a table, which only a simulation gives it.")

    def analyse(self, task: TableTask, seed: int) -> Fitted:
        # The result holds its warnings.
        with warnings.catch_warnings(action="ignore"):
            function = getattr(priorbench, self.name)
            result = function(task.table, **self.arguments(task, seed), cores=1)
            at = {"at": task.horizon} if task.horizon else {}
            predicted = None if task.test is None else result.predict(task.rows_to_predict, **at)
            effect = result.effect(**self.options[_EFFECT]) if _EFFECT in self.options else None
        model = result.model if self.name == "project" else result
        if predicted is not None:
            self._check_scale(model, task)
        warned = [Caution("PriorbenchWarning", message) for message in result.warnings]
        if not (result.converged and (effect is None or effect.attrs["converged"])):
            warned = [
                Caution("unconverged", " ".join(result.warnings) or "Its refit has not converged.")
            ]
        estimates = _projected(result) if self.name == "project" else _summarised(result, effect)
        ends = None if predicted is None else predicted[["new_lower", "new_upper"]].to_numpy().T
        return Fitted(
            np.full(1, np.nan),
            estimates=estimates,
            selected=self._selected(result),
            predictions=None if predicted is None else predicted["mean"].to_numpy(),
            prediction_intervals=ends,
            warned=warned,
        )

    def _check_scale(self, model: Any, task: TableTask) -> None:
        has_classes = model.parts.family.kind.has_classes
        as_fitted = model.parts.design.response(task.test, two_classes=has_classes)
        if task.y_test is None or not np.allclose(as_fitted, task.y_test):
            raise ContractError(
                f"{self.name} predicts another response than the condition's, {task.response!r}, "
                "or codes it otherwise, so its predictions cannot be scored."
            )

    def _selected(self, result: Any) -> list[str]:
        if self.name == "select":
            return list(result.median_model)
        return list(result.model.names if self.name == "project" else result.selected())


def _terms(summary: pd.DataFrame) -> dict[str, Term]:
    rows = summary[["mean", "sd", "lower", "upper"]].itertuples(name=None)
    return {name: Term(*values) for name, *values in rows}


def _summarised(result: Any, effect: pd.DataFrame | None = None) -> Estimates:
    terms, posterior = _terms(result.summary()), result.parts.fitted.posterior
    if effect is not None:
        contrasts = [str(name).startswith(("difference", "ratio")) for name in effect.index]
        terms |= _terms(effect[contrasts])
    if posterior is None:
        return Estimates(terms)
    # The summary has the coefficients first. A contrast of the rest gets no interval.
    has_intercept = result.parts.family.has_intercept
    coefficients = pooled(posterior.coefficients if has_intercept else posterior.slopes)
    draws = np.full((len(terms), coefficients.shape[1]), np.nan)
    draws[: len(coefficients)] = coefficients
    return Estimates(terms, draws)


def _projected(projection: Any) -> Estimates:
    """As its output has them: kept terms from the full fit, and 0 for a term that is left out."""
    full, small = _summarised(projection.reference), _summarised(projection.model)
    left_out = dict.fromkeys(projection.reference.names, Term(0.0, 0.0, 0.0, 0.0))
    kept = {name: full.terms[name] for name in projection.kept_effects().index}
    return Estimates(left_out | dict(small.terms) | kept)


@cache
def _modules_behind_the_api() -> list[str]:
    # A wheel also keeps the workflow's scripts here, in a folder that is no package.
    packages = [marker.parent for marker in PACKAGE.glob("*/__init__.py")]
    files = [file.relative_to(PACKAGE.parent) for one in packages for file in one.rglob("*.py")]
    names = [".".join(file.with_suffix("").parts).removesuffix(".__init__") for file in files]
    return sorted(name for name in names if not name.startswith(_ABOVE_THE_API))
