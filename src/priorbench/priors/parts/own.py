"""A user's own prior: one PyMC function, named as FILE.py:FUNCTION, that returns the slopes."""

import ast
import inspect
import traceback
from collections.abc import Callable, Hashable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError, unknown
from priorbench.priors.parts.prior import Prior, Words
from priorbench.user_code.usage import watching

_SUPPLIED = ("sigma", "n", "p")


def is_own(prior: Any) -> bool:
    return callable(prior) or isinstance(prior, OwnPrior) or ".py" in str(prior)


@dataclass(frozen=True)
class OwnPrior:
    name: str
    definition: str | Callable[..., Any]  # the file's text, or the function itself
    home: Path | None = None  # in a study, which must know what the function loads and opens

    def __str__(self) -> str:
        return self.name

    @property
    def facts(self) -> Prior:
        statement = f"Your own, from {self.name}; σ ~ C⁺(sd of y)"
        return Prior(Words(self.name, statement, position=0), {}, light_tails=True)

    @property
    def statement(self) -> list[str]:
        """Only its function knows."""
        return []

    def code(self, part: str) -> list[str]:
        """Its text is in the study's config."""
        return []

    def setting(self, options: Mapping[str, Any], n: int, p: int, *_: Any) -> "OwnSetting":
        self.check(options)
        return OwnSetting(self, options, n, p)

    def check(self, options: Mapping[str, Any]) -> None:
        """Check the function's name and options, without running the file."""
        if callable(self.definition):
            parameters = list(inspect.signature(self.definition).parameters)
        else:
            file, _, function = self.name.rpartition(":")
            try:
                body = ast.parse(self.definition).body
            except SyntaxError as error:
                raise InputError(f"{file}, line {error.lineno}: {error.msg}.") from None
            defined = {node.name: node.args for node in body if isinstance(node, ast.FunctionDef)}
            if function not in defined:
                raise unknown(f"function in {file}", function, defined)
            parameters = [p.arg for p in (*defined[function].args, *defined[function].kwonlyargs)]
        known = [*(name for name in parameters if name not in _SUPPLIED), "sigma_scale"]
        for option in options.keys() - known:
            raise unknown(f"{self.name} option", option, known)

    def slopes(self, sigma: Any, n: int, p: int, options: Mapping[str, Any]) -> Any:
        """Call the function inside the PyMC model that is being built."""
        try:
            with watching(self.name, self.home) if self.home else nullcontext():
                function = _function(self)
                wanted = inspect.signature(function).parameters
                given = {"sigma": sigma, "n": n, "p": p, **options}
                beta = function(**{name: value for name, value in given.items() if name in wanted})
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == self.name]
            place = f" on line {lines[-1]}" if lines else ""
            raise InputError(
                f"{self.name} failed{place}: {type(error).__name__}: {error}"
            ) from error
        if getattr(getattr(beta, "type", None), "shape", None) not in ((p,), (None,)):
            raise InputError(f"{self.name} must return the slopes, as a PyMC vector of length p.")
        return beta


class OwnSetting(NamedTuple):
    """An own prior with its options, for data of one shape."""

    prior: OwnPrior
    options: Mapping[str, Any]
    n: int
    p: int

    @property
    def key(self) -> Hashable:
        """Equal where one compiled model will do."""
        return self.prior, repr(self.options), self.n, self.p

    def slopes(self, sigma: Any) -> Any:
        return self.prior.slopes(sigma, self.n, self.p, self.options)

    def sigma_scale(self, y_sd: float) -> Any:
        """σ is half-Cauchy, as 1/σ² might make the posterior improper under an unknown prior."""
        return self.options.get("sigma_scale", y_sd)


def draw_own_slopes(
    prior: OwnPrior, options: Mapping[str, Any], n: int, p: int, sigmas: Floats, seed: int
) -> Floats:
    """From the prior: one row of slopes for each σ."""
    from priorbench.numerics.pymc_bridge import pm

    with pm.Model() as model:
        sigma = pm.Data("given_sigma", 1.0)
        slopes = prior.slopes(sigma, n, p, options)
    if model.potentials:
        raise InputError(f"{prior} has a Potential, which PyMC leaves out of draws from a prior.")
    try:
        draw = pm.compile([], slopes, random_seed=seed)
        return np.array([sigma.set_value(value) or np.copy(draw()) for value in sigmas], float)
    except NotImplementedError:
        raise InputError(f"{prior} is improper, so nothing can be drawn from it.") from None


def load_prior(prior: Any, folder: Path = Path()) -> OwnPrior:
    if isinstance(prior, OwnPrior):
        return prior
    if callable(prior):
        return OwnPrior(getattr(prior, "__name__", "own prior"), prior)
    file, _, function = str(prior).rpartition(":")
    if not file.endswith(".py"):
        raise InputError(f"Name your own prior as FILE.py:FUNCTION, not {prior!r}.")
    try:
        own = OwnPrior(f"{Path(file).name}:{function}", (folder / file).read_text("utf-8-sig"))
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"Cannot read the prior's file {file}: {error}.") from None
    own.check({})
    return own


@cache
def _function(prior: OwnPrior) -> Callable[..., Any]:
    if callable(prior.definition):
        return prior.definition
    namespace: dict[str, Any] = {"__name__": "__prior__"}
    exec(compile(prior.definition, prior.name, "exec"), namespace)
    function: Callable[..., Any] = namespace[prior.name.rpartition(":")[2]]
    return function
