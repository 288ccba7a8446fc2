"""The exact linear models. Each prior is a set of extra rows in one least-squares problem."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from priorbench.core.arrays import Floats, qr_triangle
from priorbench.core.errors import InputError
from priorbench.core.observations import Observations
from priorbench.inference.conjugate.exact import ExactPosterior
from priorbench.numerics.rank import first_dependent_column, refuse_exact_fit
from priorbench.numerics.scaling import centre_and_spread

NIG_DEFAULTS = {"mean": 0.0, "variance": 100.0, "a": 0.001, "b": 0.001}
_WIDE = 200
_LARGEST_MOMENT = 1e100


class _Prior(NamedTuple):
    """For standardised data: rows · β ~ N(targets, σ²I), and σ² ~ IG(a, b), where 0 means 1/σ²."""

    rows: Floats
    targets: Floats
    a: float
    b: float
    statement: list[str]
    log_determinant: float = math.nan  # of the rows, over the coefficients that have a prior


def exact_posterior(
    name: str, options: Mapping[str, Any], data: Observations, standardize: bool
) -> tuple[ExactPosterior, list[str]]:
    """The posterior, and the prior in words."""
    x, y, names = data.x, data.y, list(data.names)
    if (
        name == "nig"
        and x.shape[1] > max(len(y), _WIDE)
        and np.ndim(options.get("variance", 1)) < 2
    ):
        return _wide_nig(NIG_DEFAULTS | dict(options), data, standardize)
    table, centre, spread = centre_and_spread(np.column_stack([x, y]), data.weights)
    # A row seen w times adds to every sum of squares what √w times the row does once.
    table = np.column_stack([np.ones(len(y)), table]) * np.sqrt(data.frequencies)[:, None]
    n, design, y_sd = data.total_weight, table[:, :-1], spread[-1]
    if name == "nig":
        prior = _nig(NIG_DEFAULTS | dict(options), centre, spread, standardize)
    else:
        _require_full_rank(name, design, n, names, spare_rows=name == "flat" and not options)
        prior = _flat(options, design.shape[1], y_sd) if name == "flat" else _g(options, design, n)
    stacked = np.vstack([table, np.column_stack(prior[:2])])
    width = design.shape[1]
    triangle = qr_triangle(np.vstack([stacked, np.zeros(width + 1)]))
    root = np.linalg.inv(triangle[:width, :width])
    squares = 2 * prior.b + float(triangle[width, width]) ** 2
    observed = n + len(prior.rows) - width
    degrees = observed + 2 * prior.a
    if "sigma" not in options:
        refuse_exact_fit(
            triangle[:width, :width], triangle[:width, width], squares, negligible=1e-24 * n
        )
    log_marginal = prior.log_determinant - np.log(np.abs(np.diag(triangle)[:width])).sum()
    if not math.isnan(log_marginal):
        log_marginal += math.lgamma(degrees / 2) - degrees / 2 * math.log(squares / 2)
        log_marginal -= observed * math.log(math.sqrt(2 * math.pi) * y_sd)
        log_marginal += prior.a * math.log(prior.b) - math.lgamma(prior.a) if prior.a else 0.0
    units = np.append(1.0, 1 / spread[:-1])
    mean = y_sd * units * (root @ triangle[:width, width])
    mean[0] += centre[-1]
    known = "sigma" in options
    s = float(options["sigma"]) if known else y_sd * math.sqrt(squares / degrees)
    posterior = ExactPosterior(
        mean, units[:, None] * root, centre[:-1], math.inf if known else degrees, s, log_marginal
    )
    return posterior, prior.statement


def _require_full_rank(
    prior: str, design: Floats, n: float, names: list[str], spare_rows: bool
) -> None:
    width = design.shape[1]
    if n < width + spare_rows:
        raise InputError(
            f"Too few rows for the {prior} prior: {n:g} rows for {width} coefficients. "
            "A shrinkage prior, such as the horseshoe, can fit these data."
        )
    dependent = first_dependent_column(design)
    if dependent is not None:
        raise InputError(
            f"Column {names[dependent - 1]!r} is a combination of those before it, so the {prior} "
            "prior cannot be used. Drop it, or use a shrinkage prior."
        )


def _flat(options: Mapping[str, float], width: int, y_sd: float) -> _Prior:
    if set(options) not in (set(), {"sigma"}, {"a", "b"}):
        raise InputError("Give the flat prior either sigma, or both a and b, or neither.")
    a, b = options.get("a", 0.0), options.get("b", 0.0)
    noise = f"σ² ~ IG({a:g}, {b:g})" if a else "p(σ²) ∝ 1/σ²"
    noise = f"σ = {options['sigma']:g}, known" if "sigma" in options else noise
    return _Prior(
        np.zeros((0, width)),
        np.zeros(0),
        a,
        b / y_sd**2 if b else 0.0,
        ["Flat on all coefficients", noise],
    )


def _g(options: Mapping[str, float], design: Floats, n: float) -> _Prior:
    g = options.get("g", n)
    triangle = qr_triangle(design)[1:] / math.sqrt(g)
    statement = [
        f"Zellner's g: slopes ~ N(0, gσ²(X'X)⁻¹) for centred X, with g = {g:g}",
        "p(σ²) ∝ 1/σ²; flat on the intercept",
    ]
    log_determinant = np.log(np.abs(np.diag(triangle, 1))).sum()
    return _Prior(triangle, np.zeros(len(triangle)), 0.0, 0.0, statement, log_determinant)


def _nig_moments(options: Mapping[str, Any], width: int) -> tuple[Floats, Floats]:
    """The mean, and a square root of the variance: a vector, unless a matrix was given."""
    try:
        mean = np.broadcast_to(np.asarray_chkfinite(options["mean"], float), width)
        variance = np.asarray_chkfinite(options["variance"], float)
        if max(np.abs(mean).max(), np.abs(variance).max()) > _LARGEST_MOMENT:
            raise ValueError
        if variance.ndim < 2 and (variance > 1 / _LARGEST_MOMENT).all():
            return mean, np.sqrt(np.broadcast_to(variance, width))
        if variance.shape != (width, width) or not np.allclose(variance, variance.T):
            raise ValueError
        return mean, np.linalg.cholesky(variance).astype(float)
    except (ValueError, TypeError, OverflowError):
        raise InputError(
            f"The nig prior takes a mean and a positive variance that are numbers or have {width} "
            "entries, the intercept's first. The variance may be a positive definite matrix. "
            f"No entry may exceed {_LARGEST_MOMENT:g}, nor a variance be below its inverse."
        ) from None


def _describe_nig(options: Mapping[str, Any], standardize: bool) -> list[str]:
    return [
        f"Normal-inverse-gamma, for {'standardised' if standardize else 'the given'} x and y",
        "β ~ N(mean, σ²·variance), the intercept included; σ² ~ IG(a, b)",
        "with "
        + ", ".join(f"{key} = {np.asarray(value).tolist()}" for key, value in options.items()),
    ]


def _nig(options: Mapping[str, Any], centre: Floats, spread: Floats, standardize: bool) -> _Prior:
    mean, root = _nig_moments(options, len(centre))
    rows: Floats = np.linalg.inv(root).astype(float) if root.ndim == 2 else np.diag(1 / root)
    targets, b = rows @ mean, options["b"]
    if not standardize:
        to_user = np.diag(np.append(1.0, 1 / spread[:-1]))
        to_user[0, 1:] = -centre[:-1] / spread[:-1]
        targets = (targets - rows[:, 0] * centre[-1]) / spread[-1]
        rows, b = rows @ to_user, b / spread[-1] ** 2
    statement = _describe_nig(options, standardize)
    return _Prior(rows, targets, options["a"], b, statement, np.linalg.slogdet(rows)[1])


def _wide_nig(
    options: Mapping[str, Any], data: Observations, standardize: bool
) -> tuple[ExactPosterior, list[str]]:
    """From a thin singular value decomposition, so that nothing is p x p."""
    n, p, a, b = data.total_weight, data.x.shape[1], options["a"], options["b"]
    table, centre, spread = np.column_stack([data.x, data.y]), np.zeros(p + 1), np.ones(p + 1)
    if standardize:
        table, centre, spread = centre_and_spread(table, data.weights)
    table = np.column_stack([np.ones(len(table)), table]) * np.sqrt(data.frequencies)[:, None]
    design, (mean, root) = table[:, :-1], _nig_moments(options, p + 1)
    left, sizes, basis = np.linalg.svd(design * root, full_matrices=False)
    gaps, inflation = (table[:, -1] - design @ mean) @ left, 1 + sizes**2
    squares, degrees, y_sd = 2 * b + float(gaps**2 @ (1 / inflation)), n + 2 * a, float(spread[-1])
    log_marginal = math.lgamma(degrees / 2) - degrees / 2 * math.log(squares / 2)
    log_marginal += a * math.log(b) - math.lgamma(a) - np.log(inflation).sum() / 2
    log_marginal -= n * math.log(math.sqrt(2 * math.pi) * y_sd)
    units = np.append(1.0, 1 / spread[:-1])
    mean = y_sd * units * (mean + root * (gaps * sizes / inflation @ basis))
    mean[0] += centre[-1]
    given = mean, units * root, centre[:-1], degrees, y_sd * math.sqrt(squares / degrees)
    posterior = ExactPosterior(*given, log_marginal, basis, 1 - inflation**-0.5)
    return posterior, _describe_nig(options, standardize)
