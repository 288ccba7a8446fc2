"""Data from the user's own function."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from priorbench.core.errors import ContractError, OwnCodeError, listing, unknown
from priorbench.core.seeds import named_seed
from priorbench.data.simulated.replicate import Replicate
from priorbench.data.simulated.scenarios import Scenario, check_response
from priorbench.user_code.calling import call_own, numbers
from priorbench.user_code.process import in_own_process


class Generated(Scenario):
    _NEEDED = ("x", "y", "x_test", "y_test")
    _KNOWN = (*_NEEDED, "beta", "intercept", "sigma", "covariance", "x_val", "y_val")

    def make(self, replicate: int) -> Replicate:
        parts = in_own_process(self.design["generator"], self.home, self._generate, replicate)
        covariance = parts.pop("covariance", None)
        if covariance is not None:
            parts["mean_square"] = lambda shift, slopes: shift**2 + slopes @ covariance @ slopes
        return Replicate(**parts, family=self.family)

    def _generate(self, replicate: int) -> dict[str, Any]:
        name, options = self.design["generator"], self.design.get("options")
        seed = named_seed(self.seed, "data", self.name, replicate)
        given = {"rng": self.rng(replicate, "generator")}
        return self._checked(name, call_own(name, self.home, given, options, seed=seed))

    def _checked(self, name: str, found: Any) -> dict[str, Any]:
        if not isinstance(found, Mapping):
            raise ContractError(
                f"{name} must give a dict of {listing(self._NEEDED)}, not a {type(found).__name__}."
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
