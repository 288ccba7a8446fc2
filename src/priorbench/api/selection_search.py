"""Search each completed table, of which data with no gaps have one."""

from dataclasses import dataclass

import numpy as np

from priorbench.api.selection_checks import doubts_of, refuse_perfect_fit
from priorbench.api.selection_pooling import DRAWS_OF_A_TABLE, Averages, Solved, pooled
from priorbench.api.selection_problem import Settings, problem_of, problems_of
from priorbench.core.observations import Observations
from priorbench.core.posterior import Caution, Progress
from priorbench.core.seeds import named_rng
from priorbench.imputation.pooling import over_tables
from priorbench.imputation.tables import CompletedTables
from priorbench.inference.search.averaging import draw_parameters
from priorbench.inference.search.enumeration import enumerate_models
from priorbench.inference.search.mcmc import TARGET_ERROR, sample_models
from priorbench.inference.search.problem import SAMPLED_MODELS, Problem, Search


@dataclass
class Searcher:
    completed: CompletedTables
    settings: Settings
    search: str | None  # if none is named, the first table's problem decides it
    max_iterations: int | None = None
    cores: int | None = None

    def solve(self, observed: Observations, progress: Progress | None = None) -> Solved:
        completed, status = self.completed, "Searching the completed tables"
        tables, seed = completed.observations(observed), self.settings["seed"]
        solved = list(over_tables(self._solve, tables, completed.count, seed, progress, status))
        return pooled(solved, problems_of(completed, self.settings, observed))

    def _solve(self, table: Observations, seed: int, progress: Progress | None) -> Solved:
        problem, count = (
            problem_of(self.completed.design, self.settings, table),
            self.completed.count,
        )
        self.search = self.search or ("exact" if problem.is_quick_to_enumerate(count) else "mcmc")
        refuse_perfect_fit(problem)
        if self.search == "exact":
            found = enumerate_models(problem, seed, self.cores, progress)
        else:
            # The chains' errors average out over the tables.
            target = TARGET_ERROR * np.sqrt(count)
            found = sample_models(problem, seed, self.cores, progress, self.max_iterations, target)
        if count > 1:
            found = found._replace(
                sampled=found.sampled[:: SAMPLED_MODELS // DRAWS_OF_A_TABLE].copy()
            )
        return _averaged(problem, table, found, seed)


def _averaged(problem: Problem, observed: Observations, found: Search, seed: int) -> Solved:
    draws = draw_parameters(problem, found.sampled, named_rng(seed, "averaging"))
    averages = Averages.of(problem, found, draws, len(observed.y))
    # A search that has not converged says so first. Its other note is on the models' rank.
    kinds = ["rank"] if found.converged else ["search", "rank"]
    cautions = [Caution(*pair) for pair in zip(kinds, found.warnings, strict=False)]
    return Solved(found, averages, cautions + doubts_of(problem, observed, found, averages.mean))
