"""One posterior from the fits of several completed tables."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.fitted import Fitted, Pooling, Predictability
from priorbench.core.posterior import Caution, Convergence, Posterior, Progress
from priorbench.core.seeds import named_seed
from priorbench.numerics.diagnostics import diagnose
from priorbench.numerics.scaling import centre_and_spread
from priorbench.numerics.summary import mean_and_sd

_USUAL_DRAWS = 400  # that are kept of each table
Table = TypeVar("Table")
Result = TypeVar("Result")


def over_tables(
    work: Callable[[Table, int, Progress | None], Result],
    tables: Iterable[Table],
    count: int,
    seed: int,
    progress: Progress | None = None,
    status: str = "",
) -> Iterator[Result]:
    """The work's result for each table. An only table has the seed and the progress to itself."""
    for index, table in enumerate(tables):
        if count == 1:
            yield work(table, seed, progress)
            return
        yield work(table, named_seed(seed, "table", index), None)
        if progress:
            progress(status, (index + 1) / count)


def pool(
    fits: Iterable[Fitted], count: int, draws: int = _USUAL_DRAWS, sampled: bool = True
) -> Fitted:
    """With about `draws` draws from each of the `count` tables. Each fit is thinned as it arrives,
    so that a wide one needs little memory."""
    if count == 1:
        return next(iter(fits))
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
        return Fitted(coefficients, first.statement, warned=cautions, pooling=Pooling(count))
    posterior = _joined([fitted.posterior for fitted in kept if fitted.posterior], cautions)
    pooling = Pooling(count, _shares(*np.swapaxes(moments, 0, 1)).tolist(), is_chain=True)
    if diagnostics:
        rhat, ess, _ = np.swapaxes(diagnostics, 0, 1)
        pooling = replace(pooling, ess=ess.min(axis=0).tolist(), rhat=rhat.max(axis=0).tolist())
    learnt = first.learnt and f"In the first completed table: {first.learnt}"
    predictability = {
        name: Predictability(*np.mean([fit.predictability.get(name, own) for fit in kept], axis=0))
        for name, own in first.predictability.items()
    }
    return Fitted(
        coefficients,
        first.statement,
        posterior,
        pooling=pooling,
        learnt=learnt,
        predictability=predictability,
    )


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
