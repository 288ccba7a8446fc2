"""Search by several chains over models, run until the inclusion probabilities are precise."""

import math
from collections import Counter
from functools import partial

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError
from priorbench.core.posterior import Progress
from priorbench.core.seeds import named_rng
from priorbench.inference.search.model_chain import Chain, Record, Relatives, run_scans
from priorbench.inference.search.problem import (
    BEST_MODELS,
    SAMPLED_MODELS,
    Problem,
    Search,
)
from priorbench.inference.search.scorers import scorers_for
from priorbench.numerics.diagnostics import mean_error
from priorbench.numerics.threads import workers

MOST_TERMS, MOST_COLUMNS = 5000, 1000
CHAINS = 4
TARGET_ERROR = 0.003  # so that ±0.01 is over three standard errors
_BATCHES = 50
_FIRST_SCANS = 4
_OPERATIONS_CAP = 3e10


class _Runner:
    """One chain. Each round is longer than the last, and the rounds before it are its warm-up."""

    def __init__(self, problem: Problem, seed: int, index: int) -> None:
        self.problem = problem
        self.rng, heredity = named_rng(seed, "chain", index), problem.heredity
        # Starts run from the null to the full model, or for wide data to one of n/2 columns.
        fullest = 1.0 if problem.p < 0.9 * problem.n else 0.5 * problem.n / problem.p
        self.chain = Chain(
            most_columns=problem.most_columns,
            starts=np.array(problem.starts),
            log_prior=problem.model_prior.log_probabilities(problem.terms),
            model=self.rng.random(problem.terms) < fullest * index / (CHAINS - 1),
            parents=Relatives.of(heredity.parents),
            children=Relatives.of(heredity.children),
            interactions=np.array(heredity.interactions, np.int64),
        )
        self.scorer = scorers_for(problem, self.chain.model)

    def begin_round(self) -> None:
        terms = self.problem.terms
        self.inclusion = np.zeros((_BATCHES, terms))
        self.sampled = np.zeros((_BATCHES, SAMPLED_MODELS // CHAINS // _BATCHES, terms), bool)
        self.record = Record(
            joint=np.zeros((terms, terms), np.int32),
            sizes=np.zeros(terms + 1, np.int64),
            means=np.zeros(self.problem.mean_count),
            best=np.zeros((BEST_MODELS, terms), bool),
            best_scores=np.full(BEST_MODELS, -np.inf),
            best_visits=np.zeros(BEST_MODELS, np.int64),
        )

    def run_batch(self, batch: int, scans: int) -> None:
        outputs = (self.inclusion[batch], self.sampled[batch])
        run_scans(self.rng, self.scorer(), self.chain, self.record, scans, *outputs)
        self.inclusion[batch] /= scans


def sample_models(
    problem: Problem,
    seed: int,
    cores: int | None,
    progress: Progress | None,
    max_iterations: int | None = None,
    target_error: float = TARGET_ERROR,
) -> Search:
    if problem.terms > MOST_TERMS or problem.most_columns > MOST_COLUMNS:
        raise InputError(
            f"The search is limited to {MOST_TERMS:,} terms, and to {MOST_COLUMNS:,} candidate "
            "columns when there are more rows than that."
        )
    runners = [_Runner(problem, seed, index) for index in range(CHAINS)]
    scans, warmed = _FIRST_SCANS, False
    with workers(cores) as each:
        while True:
            for runner in runners:
                runner.begin_round()
            for batch in range(_BATCHES):
                list(each(partial(_Runner.run_batch, batch=batch, scans=scans), runners))
                if progress:
                    progress(f"MCMC: a round of {scans * _BATCHES:,} scans", (batch + 1) / _BATCHES)
            batches = np.array([runner.inclusion for runner in runners]).transpose(2, 0, 1)
            errors, spread = mean_error(batches), _disagreement(batches)
            cap = max((max_iterations or _affordable_scans(problem, batches)) // _BATCHES, 1)
            if warmed and (1.3 * scans > cap or (errors.max() <= target_error and not spread)):
                break
            growth = min(max(1.3 * (errors.max() / target_error) ** 2, 2), 10) if warmed else 4
            scans, warmed = min(math.ceil(scans * growth), cap), True
    notes = []
    if spread:
        notes.append(
            f"The chains disagree, by up to {spread:.2f} in an inclusion probability. Do not rely "
            "on these results; raise --max-iterations, or use fewer candidates."
        )
    elif errors.max() > target_error:
        notes.append(
            f"The chains reached their cap with Monte Carlo errors of up to {errors.max():.3f}. "
            "Raise --max-iterations for more precision."
        )
    return _collect(problem, runners, batches, errors, scans * _BATCHES, notes)


def _affordable_scans(problem: Problem, batches: Floats) -> int:
    size = batches.mean(axis=(1, 2)).sum()
    return int(min(_OPERATIONS_CAP / problem.scan_cost(size), 2e6))


def _disagreement(batches: Floats) -> float:
    """The widest gap between chains that their own errors do not explain, or 0."""
    gaps = np.ptp(batches.mean(axis=2), axis=1)
    own = mean_error(batches.reshape(-1, 1, _BATCHES)).reshape(-1, CHAINS).max(axis=1)
    return float(gaps[gaps > np.minimum(0.01 + 6 * own, 0.2)].max(initial=0.0))


def _collect(
    problem: Problem,
    runners: list[_Runner],
    batches: Floats,
    errors: Floats,
    scans: int,
    notes: list[str],
) -> Search:
    total, records = scans * CHAINS, [runner.record for runner in runners]
    inclusion = problem.heredity.capped(batches.mean(axis=(1, 2)))
    joint = np.sum([record.joint for record in records], axis=0) / total
    joint = np.minimum(joint + joint.T, np.minimum.outer(inclusion, inclusion))
    for term, parents in enumerate(problem.heredity.parents):
        implied = [term, *parents]
        joint[term, implied] = joint[implied, term] = inclusion[term]
    visits: Counter[bytes] = Counter()
    scores = {}
    for record in records:
        for model, value, count in zip(
            record.best, record.best_scores, record.best_visits, strict=True
        ):
            if count:
                visits[model.tobytes()] += count
                scores[model.tobytes()] = value
    best = sorted(scores, key=lambda model: -scores[model])[:BEST_MODELS]
    # Among themselves the best models' odds are exact; only their joint share is estimated.
    odds = np.exp(np.array([scores[model] for model in best]) - scores[best[0]])
    converged = not notes
    if problem.most_columns < problem.p or problem.has_dependent_columns:
        notes.append(
            "Models that are rank-deficient or have as many columns as there are rows get no "
            "prior mass."
        )
    return Search(
        joint=joint,
        errors=errors,
        sizes=np.sum([record.sizes for record in records], axis=0) / total,
        means=np.sum([record.means for record in records], axis=0) / total,
        best=np.array([np.frombuffer(model, bool) for model in best]),
        probabilities=odds / odds.sum() * sum(visits[model] for model in best) / total,
        sampled=np.concatenate([runner.sampled for runner in runners]).reshape(-1, problem.terms),
        description=f"MCMC, {CHAINS} chains of {scans:,} scans",
        warnings=notes,
        converged=converged,
    )
