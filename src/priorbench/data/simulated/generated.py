"""Data from the user's own function."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from priorbench.core.errors import ContractError, OwnCodeError, listing, unknown
from priorbench.core.seeds import named_seed
from priorbench.data.simulated.replicate import Replicate, Tables
from priorbench.data.simulated.scenarios import Scenario, check_response
from priorbench.user_code.calling import call_own, numbers
from priorbench.user_code.process import in_own_process

_OF_TABLES = ("table", "truth", "test")
_MOST_ESTIMANDS = 1000


class Generated(Scenario):
    _NEEDED = ("x", "y", "x_test", "y_test")
    _KNOWN = (*_NEEDED, "beta", "intercept", "sigma", "covariance", "x_val", "y_val")

    def make(self, replicate: int) -> Replicate:
        parts = in_own_process(self.design["generator"], self.home, self._generate, replicate)
        if "tables" in parts:
            return Replicate.of_tables(parts["tables"], parts["truth"], self.family)
        covariance = parts.pop("covariance", None)
        if covariance is not None:
            parts["mean_square"] = lambda shift, slopes: shift**2 + slopes @ covariance @ slopes
        return Replicate(**parts, family=self.family)

    def _generate(self, replicate: int) -> dict[str, Any]:
        name, options = self.design["generator"], self.design.get("options")
        seed = named_seed(self.seed, "data", self.name, replicate)
        given = {"rng": self.rng(replicate, "generator")}
        found = call_own(name, self.home, given, options, seed=seed)
        if isinstance(found, Mapping) and found.keys() & _OF_TABLES:
            if strays := [key for key in found if key not in _OF_TABLES]:
                raise ContractError(f"{name}: {unknown('key', strays[0], _OF_TABLES)}")
            return {"tables": self._tables(name, found), "truth": self._truth(name, found)}
        return self._checked(name, found)

    def _tables(self, name: str, found: Mapping[str, Any]) -> Tables:
        train = _frame(found.get("table"), f"The table from {name}")
        response = self.design.get("response", "y")
        if found.get("test") is None:
            return Tables(train, None, response)
        test = _frame(found["test"], f"The test table from {name}")
        for frame in (train, test):
            if response not in frame or frame[response].dtype.kind not in "biuf":
                raise ContractError(
                    f"To score predictions, both tables from {name} need a column {response!r} of "
                    "numbers. If the response is another column, name it in the condition, as "
                    "response: NAME."
                )
        y_test = test[response].to_numpy(float, na_value=np.nan)
        if not np.isfinite(y_test).all():
            raise OwnCodeError(f"{response} in the test table from {name} is not finite.")
        check_response(self.family, y_test, f"{response} in the test table from {name}")
        return Tables(train, test, response)

    def _truth(self, name: str, found: Mapping[str, Any]) -> dict[str, float]:
        given = found.get("truth", {})
        if not isinstance(given, Mapping | pd.Series) or len(given) > _MOST_ESTIMANDS:
            raise ContractError(
                f"The truth from {name} must be at most {_MOST_ESTIMANDS:,} numbers by name, as in "
                "{'arm': 0.6}."
            )
        truth = {}
        for key, value in given.items():
            number = numbers(value, f"The truth of {key!r} from {name}")
            if number.size != 1 or not math.isfinite(number.item()):
                raise OwnCodeError(f"The truth of {key!r} from {name} must be one finite number.")
            truth[str(key)] = float(number.item())
        if self.estimands is None:
            return truth
        if truth.keys() != set(self.estimands):
            raise ContractError(
                f"{name} must name the same estimands in every replicate. It named "
                f"{listing(self.estimands, 5) or 'none'} and then {listing(truth, 5) or 'none'}."
            )
        return {key: truth[key] for key in self.estimands}

    def _checked(self, name: str, found: Any) -> dict[str, Any]:
        if not isinstance(found, Mapping):
            raise ContractError(
                f"{name} must give a dict of {listing(self._NEEDED)}, or of 'table' and 'truth', "
                f"not a {type(found).__name__}."
            )
        if unexpected := found.keys() - self._KNOWN:
            key = next(iter(unexpected))
            raise ContractError(f"{name}: {unknown('key', key, self._KNOWN)}")
        parts = {k: numbers(v, f"{k} from {name}") for k, v in found.items() if v is not None}
        if absent := [key for key in self._NEEDED if key not in parts]:
            raise ContractError(f"The dict from {name} lacks {listing(absent)}.")
        for key in ("x", "x_test"):
            if parts[key].ndim != 2 or not parts[key].size:
                raise ContractError(
                    f"{key} from {name} must be rows by predictors, not {parts[key].shape}."
                )
        (n, p), m = parts["x"].shape, len(parts["x_test"])
        if ("x_val" in parts) != ("y_val" in parts):
            raise ContractError(f"{name} must give both x_val and y_val, or neither.")
        k = np.size(parts.get("y_val", ()))
        shapes = [(n, p), (n,), (m, p), (m,), (p,), (), (), (p, p), (k, p), (k,)]
        for key, shape in zip(self._KNOWN, shapes, strict=True):
            if key in parts and parts[key].shape != shape:
                raise ContractError(
                    f"{key} from {name} has the shape {parts[key].shape}; with x of shape {n, p} "
                    f"it must have {shape}."
                )
        for key, values in parts.items():
            if not np.isfinite(values).all():
                raise OwnCodeError(f"{key} from {name} is not finite.")
        for key in sorted(parts.keys() & {"y", "y_test", "y_val"}):
            check_response(self.family, parts[key], f"{key} from {name}")
        return {key: values if values.ndim else float(values) for key, values in parts.items()}


def _frame(given: Any, what: str) -> pd.DataFrame:
    """With nothing of the user's own classes in it, as it leaves their process."""
    if not isinstance(given, pd.DataFrame | Mapping):
        raise ContractError(
            f"{what} must be a pandas DataFrame or a dict of columns, not a {type(given).__name__}."
        )
    try:
        frame = pd.DataFrame(given).rename(columns=str).reset_index(drop=True)
    except ValueError as error:
        raise ContractError(f"{what} is no table: {error}.") from None
    if frame.columns.has_duplicates:
        raise ContractError(
            f"{what} has two columns {frame.columns[frame.columns.duplicated()][0]!r}."
        )
    if frame.empty:
        raise OwnCodeError(f"{what} is empty.")
    frame = frame.infer_objects()
    for name in frame.columns[frame.dtypes == "O"]:
        frame[name] = frame[name].map(_plain, na_action="ignore")
    return frame


def _plain(cell: object) -> object:
    is_plain = type(cell) in (str, bool, int, float) or isinstance(cell, np.generic)
    return cell if is_plain else str(cell)
