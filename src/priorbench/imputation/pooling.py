"""One posterior from the fits of several completed tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from priorbench.core.arrays import Floats
from priorbench.core.fitted import Fitted, Predictability
from priorbench.core.posterior import Caution, Convergence, Posterior
from priorbench.numerics.diagnostics import diagnose
from priorbench.numerics.scaling import centre_and_spread
from priorbench.numerics.summary import mean_and_sd, summarise_draws

_USUAL_DRAWS = 400  # that are kept of each table
_MOST_CORRELATION = 0.9


@dataclass(frozen=True)
class Pooling:
    """What the pooled draws cannot tell. Each list has an entry for every row of the summary, or
    none. The tables' posteriors differ, so chains are compared only within a table."""

    tables: int
    shares: Sequence[float] = ()  # of the variance, that which lies between the tables
    ess: Sequence[float] = ()  # the least in any table
    rhat: Sequence[float] = ()  # the largest
    is_chain: bool = False  # whether the tables are successive, and not independent

    def mean_error(self, draws: Floats) -> Floats:
        """The spread of the tables' means holds all Monte Carlo error."""
        means = draws.reshape(len(draws), self.tables, -1).mean(axis=2)
        return (
            error_over_tables(means.T)
            if self.is_chain
            else np.asarray(mean_and_sd(means)[1] / np.sqrt(self.tables))
        )

    def summary(self, posterior: Posterior, level: float) -> pd.DataFrame:
        draws = posterior.parameters
        diagnostics = {"ess": self.ess, "rhat": self.rhat, "due_to_gaps": self.shares}
        columns = {name: np.array(v, float) if v else np.nan for name, v in diagnostics.items()}
        return summarise_draws(draws, level).assign(mcse=self.mean_error(draws), **columns)


def error_over_tables(values: Floats) -> Floats:
    """Of each column's mean, where successive tables may be correlated as in an autoregression."""
    scaled, _, spread = centre_and_spread(values)
    count = len(values)
    # The sample's correlation is too low by about 1/count.
    correlation = (np.sum(scaled[1:] * scaled[:-1], axis=0) + 1) / (count - 1)
    correlation = correlation.clip(0, _MOST_CORRELATION)
    return np.asarray(spread * np.sqrt((1 + correlation) / (1 - correlation) / count))


def pool(
    fits: Iterable[Fitted], draws: int = _USUAL_DRAWS, sampled: bool = True
) -> tuple[Fitted, Pooling]:
    """The tables' chains stand side by side, in order, with about `draws` draws from each table.
    Each fit is thinned as it arrives, so that a wide one needs little memory."""
    kept, moments, diagnostics = [], [], []
    for fitted in fits:
        posterior = fitted.posterior
        if posterior:
            values = posterior.parameters
            moments.append(mean_and_sd(values.reshape(len(values), -1)))
            if sampled and fitted.exact is None:
                diagnostics.append(diagnose(values))
            posterior = posterior.thinned_to(max(draws, _USUAL_DRAWS))
        kept.append(replace(fitted, posterior=posterior, exact=None, resampled=None))
    first, cautions = kept[0], _cautions(kept)
    coefficients = np.mean([fitted.coefficients for fitted in kept], axis=0)
    if first.posterior is None:
        return Fitted(coefficients, first.statement, warned=cautions), Pooling(len(kept))
    posterior = _joined([fitted.posterior for fitted in kept if fitted.posterior], cautions)
    pooling = Pooling(len(kept), _shares(*np.swapaxes(moments, 0, 1)).tolist(), is_chain=True)
    if diagnostics:
        rhat, ess, _ = np.swapaxes(diagnostics, 0, 1)
        pooling = replace(pooling, ess=ess.min(axis=0).tolist(), rhat=rhat.max(axis=0).tolist())
    learnt = first.learnt and f"In the first completed table: {first.learnt}"
    predictability = {
        name: Predictability(*np.mean([fit.predictability.get(name, own) for fit in kept], axis=0))
        for name, own in first.predictability.items()
    }
    said: dict[str, Any] = {"learnt": learnt, "predictability": predictability}
    return Fitted(coefficients, first.statement, posterior, **said), pooling


def of_table(posterior: Posterior, table: int, tables: int) -> Posterior:
    """One table's draws, out of those that were pooled."""
    chains = len(posterior.intercept) // tables
    return posterior.map(lambda draws: draws[..., table * chains : (table + 1) * chains, :])


def first_table_of(pooled: Fitted, tables: int) -> Fitted:
    """The fit that goes with the first table's rows. Without draws, the pooled one must do."""
    if tables == 1 or pooled.posterior is None:
        return pooled
    return Fitted.posterior_mean(of_table(pooled.posterior, 0, tables), pooled.statement)


def _shares(means: Floats, sds: Floats) -> Floats:
    """Rubin's λ, from table x parameter."""
    between = centre_and_spread(means)[2] * np.sqrt(1 + 1 / len(means))
    total = np.hypot(between, np.hypot.reduce(sds) / np.sqrt(len(sds)))
    return np.asarray((between / np.where(total > 0, total, 1.0)) ** 2)


def _joined(posteriors: Sequence[Posterior], cautions: list[Caution]) -> Posterior:
    length = min(posterior.intercept.shape[1] for posterior in posteriors)
    checks = [posterior.convergence for posterior in posteriors]
    worst = Convergence(
        converged=all(check.converged for check in checks),
        worst_rhat=max(check.worst_rhat for check in checks),
        least_ess=min(check.least_ess for check in checks),
        iterations=max(check.iterations for check in checks),
        divergences=sum(check.divergences for check in checks),
        cautions=cautions,
    )
    parts = [posterior.thinned(length) for posterior in posteriors]
    return Posterior.combined(parts, lambda chains: np.concatenate(chains, axis=-2), worst)


def _cautions(fits: Sequence[Fitted]) -> list[Caution]:
    """The first of each kind, and how many tables gave one."""
    by_kind: dict[str, list[str]] = {}
    for fitted in fits:
        for kind, message in dict(fitted.cautions).items():
            by_kind.setdefault(kind, []).append(message)
    return [
        Caution(kind, f"In {len(messages)} of {len(fits)} completed tables: {messages[0]}")
        for kind, messages in by_kind.items()
    ]
