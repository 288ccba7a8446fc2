"""Search each completed table, of which data with no gaps have one."""

from dataclasses import dataclass

import numpy as np

from priorbench.api.results.selection_parts import Averages
from priorbench.api.selection_checks import doubts_of, refuse_perfect_fit
from priorbench.api.selection_pooling import DRAWS_OF_A_TABLE, Solved, pooled
from priorbench.api.selection_problem import Settings, problem_of, problems_of
from priorbench.core.observations import Observations
from priorbench.core.posterior import Caution, Progress
from priorbench.core.seeds import named_rng, named_seed
from priorbench.imputation.tables import CompletedTables
from priorbench.inference.search.averaging import draw_parameters
from priorbench.inference.search.enumeration import enumerate_models
from priorbench.inference.search.mcmc import TARGET_ERROR, sample_models
from priorbench.inference.search.problem import SAMPLED_MODELS, Problem, Search


@dataclass(frozen=True)
class Searcher:
    completed: CompletedTables
    settings: Settings
    max_iterations: int | None
    cores: int | None
    progress: Progress | None

    def solve(self, observed: Observations, first: Problem) -> Solved:
        """`first` is the problem of the first table."""
        completed, seed = self.completed, self.settings["seed"]
        if completed.count == 1:
            return _averaged(first, observed, self._search(first, seed, self.progress), seed)
        solved = []
        for index, table in enumerate(completed.observations(observed)):
            problem = problem_of(completed.design, self.settings, table)
            own_seed = named_seed(seed, "table", index)
            found = self._search(problem, own_seed, None)
            found = found._replace(
                sampled=found.sampled[:: SAMPLED_MODELS // DRAWS_OF_A_TABLE].copy()
            )
            solved.append(_averaged(problem, table, found, own_seed))
            if self.progress:
                self.progress("Searching the completed tables", (index + 1) / completed.count)
        log_prior = first.model_prior.log_probabilities(first.terms)
        return pooled(solved, problems_of(completed, self.settings, observed), log_prior)

    def _search(self, problem: Problem, seed: int, progress: Progress | None) -> Search:
        refuse_perfect_fit(problem)
        if self.settings["search"] == "exact":
            return enumerate_models(problem, seed, self.cores, progress)
        # The chains' errors average out over the tables.
        target = TARGET_ERROR * np.sqrt(self.completed.count)
        return sample_models(problem, seed, self.cores, progress, self.max_iterations, target)


def _averaged(problem: Problem, observed: Observations, found: Search, seed: int) -> Solved:
    draws = draw_parameters(problem, found.sampled, named_rng(seed, "averaging"))
    averages = Averages.of(problem, found, draws, len(observed.y))
    # A search that has not converged says so first. Its other note is on the models' rank.
    kinds = ["rank"] if found.converged else ["search", "rank"]
    cautions = [Caution(*pair) for pair in zip(kinds, found.warnings, strict=False)]
    return Solved(found, averages, cautions + doubts_of(problem, observed, found, averages.mean))
