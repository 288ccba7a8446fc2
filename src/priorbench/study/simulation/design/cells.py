"""A simulation's cells: its conditions, with every grid spread out."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from priorbench.assess import estimands
from priorbench.core.errors import errors_at
from priorbench.data.simulated import columns, errors
from priorbench.data.simulated.replicate import slope_places
from priorbench.families.parts.family import Family
from priorbench.files.digests import value_digest
from priorbench.study.config.grid import Level, crossed, factors_of
from priorbench.study.methods import family_of

TAKEN = {"condition", "grid", "method", "replicate", "status", "error", "environment", "measure"}
TAKEN |= {"fingerprint", "pmse_mcse", "divergences", "iterations", "rhat", "ess", "at_bound"}
TAKEN |= {"mean", "se", "lower", "upper", "usable", "replicates", "wanted", "needed", "label"}
TAKEN |= {"reference", "difference", "pairs", "kept_signals", "kept_zeros", "true_signals"}
TAKEN |= {"warnings", "extras", *estimands.COLUMNS}


Condition = Mapping[str, Any]
DATA_KEYS = (
    "beta",
    "sigma",
    "snr",
    "signal_sd",
    "n_train",
    "n_val",
    "n_test",
    "predictors",
    "clusters",
    "errors",
    "intercept",
    "family",
    "link",
    "dispersion",
    "censored",
    "generator",
    "options",
    "data",
    "response",
    *columns.KEYS,
)
OF_NORMAL_ERRORS = ("sigma", "snr", "errors")
_OTHER_KEYS = (
    "groups",
    "p0",
    "replicates",
    "methods",
    "standardize",
    "beyond",
    "confirmed",
    "published",
    "source",
    "label",
)


@dataclass(frozen=True)
class Cell:
    name: str
    grid: str  # the condition in the config that it comes from
    levels: Mapping[str, Any]  # of the varied keys
    condition: Condition
    seen: Mapping[str, Any]  # n_train, n_test, p and more, where only the data could tell

    @cached_property
    def family(self) -> Family:
        return family_of(self.condition)

    @cached_property
    def design(self) -> dict[str, Any]:
        """What its data depend on, spelt in one way."""
        design = {key: self.condition[key] for key in DATA_KEYS if key in self.condition}
        if design.get("family") == "normal":
            del design["family"]
        if not self.family.is_linear:
            design = {key: value for key, value in design.items() if key not in OF_NORMAL_ERRORS}
        if not self.family.kind.is_timed:
            design.pop("censored", None)
        if law := design.pop("errors", None):
            law = {"kind": law} if isinstance(law, str) else law
            if law["kind"] != "normal" or "family" in design:
                design["errors"] = errors.DEFAULTS[law["kind"]] | law
        if "data" in design and "folds" not in design["data"]:
            design["data"] = {"train_share": 0.75} | design["data"]
        if "beta" in design:
            design.setdefault("predictors", {"kind": "independent"})
            design.setdefault("n_test", 0)
        if isinstance(design.get("beta"), dict) and self.seen:
            design["beta"] = {"p": self.seen["p"]} | design["beta"]
        return design

    @cached_property
    def stream(self) -> str:
        """What its random numbers are named by: its values, and not its place in the grid."""
        if not self.levels:
            return self.grid
        # Validation rows have a stream of their own, and naming the response changes no data.
        design = {k: v for k, v in self.design.items() if k not in ("n_val", "response")}
        if "data" in design:
            # It changes the columns, and not the split.
            design["data"] = {k: v for k, v in design["data"].items() if k != "learn_from"}
        return f"{self.grid} {value_digest(design)}"

    @property
    def shape(self) -> tuple[int, int, int]:
        """The training rows, the test rows and the predictors."""
        if self.seen:
            return self.seen["n_train"], self.seen["n_test"], self.seen["p"]
        beta = self.condition["beta"]
        p = beta["p"] if isinstance(beta, dict) else len(beta)
        return self.condition["n_train"], self.design["n_test"], p

    @property
    def has_matrix(self) -> bool:
        """Otherwise its data are only a table."""
        return "estimands" not in self.seen and not columns.makes_table(self.condition)

    @property
    def truth_is_known(self) -> bool:
        """That of a matrix's slopes."""
        return self.has_matrix and bool(self.seen.get("truth", True))

    @cached_property
    def true_names(self) -> dict[str, Any]:
        """Its keys are those of each replicate's truth."""
        if "estimands" in self.seen:
            return dict.fromkeys(self.seen["estimands"])
        slopes = slope_places(self.shape[2]) if self.seen.get("truth", True) else {}
        return {**columns.true_effects(self.design), **slopes}

    @property
    def has_validation_rows(self) -> bool:
        return "n_val" in self.condition or "n_val" in self.seen

    @property
    def folds(self) -> int:
        """The replicates that make one round of cross-validation; 1 if there are no folds."""
        return int(self.design.get("data", {}).get("folds", 1))


def is_key(dotted: str) -> bool:
    return dotted.partition(".")[0] in (*DATA_KEYS, *_OTHER_KEYS)


def factors_in(condition: Condition) -> dict[str, list[Level]]:
    return factors_of(condition.get("vary", {}), is_key)


def cells_of(config: Mapping[str, Any]) -> list[Cell]:
    shapes = config.get("own", {}).get("shapes", {})
    return _cells(json.dumps([config["simulation"]["conditions"], shapes]))


@lru_cache(1)
def _cells(given: str) -> list[Cell]:
    (conditions, shapes), cells = json.loads(given), []
    for grid, condition in conditions.items():
        base = {key: value for key, value in condition.items() if key != "vary"}
        with errors_at(f"simulation.conditions.{grid}"):
            for name, levels, keys in crossed(grid, base, factors_in(condition)):
                cells.append(Cell(name, grid, levels, keys, shapes.get(name, {})))
    return cells
