"""Where a study's data come from. A data set depends only on the study's seed, the scenario's name
and the replicate."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats, Integers
from priorbench.core.errors import ContractError
from priorbench.core.response import Response
from priorbench.core.seeds import named_rng
from priorbench.data.simulated import columns
from priorbench.data.simulated.censoring import censored
from priorbench.data.simulated.errors import draw_errors
from priorbench.data.simulated.predictors import draw_predictors, variance_along
from priorbench.data.simulated.replicate import Replicate, Tables


def true_slopes(spec: Any, rng: np.random.Generator) -> Floats:
    """A list, or a pattern. All but `random` follow Hastie, Tibshirani and Tibshirani (2020)."""
    if not isinstance(spec, dict):
        return np.array(spec, float)
    pattern, p, signals = spec["pattern"], spec["p"], spec["signals"]
    beta = np.zeros(p)
    if pattern == "spaced":
        beta[np.round(np.linspace(1, p, signals)).astype(int) - 1] = 1.0
    elif pattern == "random":
        sizes = (
            rng.standard_t(spec["df"], signals) if "df" in spec else rng.standard_normal(signals)
        )
        beta[rng.choice(p, signals, replace=False)] = sizes
    else:
        beta[:signals] = np.linspace(10, 0.5, signals) if pattern == "linear" else 1.0
    if pattern == "decaying":
        beta[signals:] = 0.5 ** np.arange(1.0, p - signals + 1)
    return float(spec.get("size", 1)) * beta


PARTS = ("n_train", "n_test")


@dataclass(frozen=True)
class Scenario:
    """Responses simulated on normal predictors."""

    seed: int
    name: str
    design: Mapping[str, Any]
    family: Any = None  # by default the normal
    home: Path = Path()  # of the user's files
    estimands: Sequence[str] | None = None  # those that its first replicates named, once known

    @property
    def notes(self) -> list[str]:
        """What the user should know of how their file was read."""
        return []

    def rng(self, replicate: int, part: str) -> np.random.Generator:
        return named_rng(self.seed, "data", self.name, replicate, part)

    def make(self, replicate: int) -> Replicate:
        design = self.design
        beta = true_slopes(design["beta"], self.rng(replicate, "beta"))
        streams = [self.rng(replicate, part) for part in PARTS]
        x, x_test, mean_square = self._predictors(streams, len(beta))
        if "signal_sd" in design:
            beta = beta * design["signal_sd"] / math.sqrt(self._variance_along(beta))
        sigma = design.get("sigma", math.nan)
        if "snr" in design:
            sigma = math.sqrt(self._variance_along(beta) / design["snr"])
        clusters = None
        if "clusters" in design:
            clusters, shared = (
                np.arange(len(x)) % design["clusters"]["count"],
                design["clusters"].get("shared", 0),
            )
            x[:, :shared] = x[clusters, :shared]
        added, added_test = (
            self._added(replicate, part, rows, beta)
            for part, rows in zip(PARTS, (x, x_test), strict=True)
        )
        y = self._respond(beta, sigma, streams[0], x, clusters, added.shift)
        y_test = self._respond(beta, sigma, streams[1], x_test, shift=added_test.shift)
        x_val = y_val = None
        if "n_val" in design:
            # From a stream of their own, so that asking for them changes no other row.
            rng = self.rng(replicate, "n_val")
            x_val = self._validation_rows(replicate, rng, len(beta))
            y_val = self._respond(beta, sigma, rng, x_val)
        data = Replicate(
            x=x,
            y=y,
            x_test=x_test,
            y_test=y_test,
            family=self.family,
            beta=beta,
            intercept=design.get("intercept", 0.0),
            sigma=sigma,
            mean_square=mean_square,
            x_val=x_val,
            y_val=y_val,
            clusters=clusters,
            cluster_sd=design["clusters"]["sd"] if "clusters" in design else 0.0,
        )
        if self.family and self.family.kind.is_timed:
            data = censored(data, design.get("censored", 0.0), self.rng(replicate, "censoring"))
        if not columns.makes_table(design):
            return data
        return self._as_table(replicate, data, added, added_test)

    def _added(self, replicate: int, part: str, x: Floats, beta: Floats) -> columns.Added:
        treatment, score = self.design.get("treatment", {}), np.zeros(len(x))
        if treatment.get("confounding"):
            weights = np.zeros(len(beta)) if "weights" in treatment else beta.copy()
            weights[: len(treatment.get("weights", []))] = treatment.get("weights", [])
            score = (x * weights).sum(axis=1) / math.sqrt(self._variance_along(weights))
        return columns.add_columns(
            self.design, score, lambda name: self.rng(replicate, f"{part} {name}")
        )

    def _as_table(
        self, replicate: int, data: Replicate, added: columns.Added, added_test: columns.Added
    ) -> Replicate:
        train, test = data.table.assign(**added.columns), data.test
        test = test.assign(**added_test.columns) if test is not None and len(test) else None
        if missing := self.design.get("missing"):
            train = columns.with_missing_values(train, missing, partial(self.rng, replicate))
        truth = columns.true_effects(self.design) | dict(data.truth)
        table = Replicate.of_tables(Tables(train, test), truth, data.family)
        return replace(table, intercept=data.intercept, sigma=data.sigma, horizon=data.horizon)

    def _validation_rows(self, replicate: int, rng: np.random.Generator, p: int) -> Floats:
        return draw_predictors(rng, self.design["n_val"], p, self.design["predictors"])

    def _predictors(self, streams: list[np.random.Generator], p: int) -> tuple[Any, ...]:
        spec, sizes = self.design["predictors"], (self.design[part] for part in PARTS)
        x, x_test = (
            draw_predictors(rng, n, p, spec) for rng, n in zip(streams, sizes, strict=True)
        )
        return x, x_test, lambda shift, slopes: shift**2 + variance_along(spec, slopes)

    def _variance_along(self, slopes: Floats) -> float:
        return variance_along(self.design["predictors"], slopes)

    def _respond(
        self,
        beta: Floats,
        sigma: float,
        rng: np.random.Generator,
        x: Floats,
        clusters: Integers | None = None,
        shift: Floats | float = 0.0,
    ) -> Floats:
        eta = (x * beta).sum(axis=1) + self.design.get("intercept", 0) + shift
        if "clusters" in self.design:
            intercepts = self.design["clusters"]["sd"] * rng.standard_normal(len(x))
            eta += intercepts if clusters is None else intercepts[clusters]
        if self.family and self.family.kind.is_timed:
            return np.asarray(rng.standard_exponential(len(x)) * np.exp(-eta.clip(-600, 600)))
        if self.family and not self.family.is_gaussian and "errors" not in self.design:
            dispersion = self.design.get("dispersion", sigma)
            return np.asarray(self.family.simulate(rng, eta, np.ones(len(x)), dispersion), float)
        errors = self.design.get("errors", {"kind": "normal"})
        first = x[:, 0] / self._first_sd(len(beta)) if "errors" in self.design else x[:, 0]
        return np.asarray(eta + sigma * draw_errors(rng, errors, first))

    def _first_sd(self, p: int) -> float:
        return math.sqrt(self._variance_along(np.eye(1, p)[0]))


def reference_to(design: Mapping[str, Any]) -> str:
    """The kind of scenario, by name, so that a block's digest covers that kind alone."""
    kind = "scenarios:Scenario"
    if "data" in design or "generator" in design:
        kind = "real:RealSplits" if "data" in design else "generated:Generated"
    elif design["predictors"]["kind"] == "table":
        kind = "real:OnRealPredictors"
    return f"priorbench.data.simulated.{kind}"


def check_response(family: Any, y: Floats, what: str) -> None:
    possible, wanted = family.kind.possible(Response.of(y))
    if not possible.all():
        raise ContractError(
            f"{what} must be {wanted} in the {family.name} family, not {y[possible.argmin()]:.10g}."
        )
