"""Data that `select` refuses, and reasons to doubt what it finds."""

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError, listing
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.core.posterior import Caution
from priorbench.data.design import Design
from priorbench.families.parts.separation import separating_columns
from priorbench.inference.search.glm_problem import GlmProblem
from priorbench.inference.search.problem import DEPENDENT, LinearProblem, Problem, Search
from priorbench.model.fitted_model import FittedModel
from priorbench.numerics.rank import refuse_exact_fit
from priorbench.numerics.scaling import centre_and_spread

_EVENTS_FOR_A_SLOPE = 5


def refuse_perfect_fit(problem: Problem) -> None:
    if isinstance(problem, LinearProblem):
        candidates, rest = problem.reduced[:, :-1], problem.reduced[:, -1]
        refuse_exact_fit(candidates, rest, degrees=problem.n - problem.k0, negligible=1e-26)


def refuse_duplicates(design: Design, x: Floats) -> None:
    """Copies, in any units, would split their evidence and each look unimportant."""
    columns = centre_and_spread(x)[0] / np.sqrt(len(x) - 1)
    # Copies project alike on any direction, so only neighbours in that order need comparing.
    projections = np.abs(np.cos(np.arange(len(columns)) ** 2.0) @ columns)
    order = np.argsort(projections, kind="stable")
    for first, second in np.sort(np.column_stack([order[:-1], order[1:]])):
        a, b = columns[:, first], columns[:, second]
        if min(np.linalg.norm(a - b), np.linalg.norm(a + b)) < DEPENDENT:
            option = design.option_without([design.term_of(second)])
            raise InputError(
                f"Columns {design.names[first]!r} and {design.names[second]!r} are duplicates, up "
                f"to their units. Leave one out with {option}"
            )


def doubts_of(
    problem: Problem, observed: Observations, found: Search, mean: Floats
) -> list[Caution]:
    if not isinstance(problem, GlmProblem):
        return []
    return [
        *(Caution("separation", doubt) for doubt in _separation(problem, observed, found)),
        *(Caution("few events", doubt) for doubt in _few_events(problem, observed, found)),
        *(Caution("dispersion", doubt) for doubt in _extra_spread(problem, observed, mean)),
    ]


def _few_events(problem: GlmProblem, observed: Observations, found: Search) -> list[str]:
    events, kind = problem.family.kind.limiting_count(observed.response, observed.frequencies)
    slopes = problem.k0 - 1 + np.diag(found.joint) @ np.diff(problem.starts)
    if events >= _EVENTS_FOR_A_SLOPE * slopes:
        return []
    return [
        f"The likely models have {slopes:.1f} slopes on average, and the data only {events:.0f} "
        f"{kind}. With so few, Laplace's approximation favours large models. Use fewer "
        "candidates, or `priorbench project`."
    ]


def _extra_spread(problem: GlmProblem, observed: Observations, mean: Floats) -> list[str]:
    """Judged at the model-averaged coefficients."""
    return [
        f"{doubt} with `priorbench project`: here, columns of pure noise will be selected."
        for doubt in FittedModel.of(problem.family, Fitted(mean)).doubts(observed)
    ]


def _separation(problem: GlmProblem, observed: Observations, found: Search) -> list[str]:
    """If the largest model is separated, or any that was drawn by its probability."""
    models, counts = np.unique(found.sampled, axis=0, return_counts=True)
    models, counts = np.vstack([models, np.ones(problem.terms, bool)]), np.append(counts, 0)
    separated = np.array([problem.fit(model).separated for model in models])
    if not separated.any():
        return []
    likeliest = problem.fit(models[separated][counts[separated].argmax()]).used
    signs = problem.family.kind.extremes(observed.response)
    columns = likeliest[separating_columns(problem.columns[likeliest].T, signs)]
    names = [observed.names[problem.order[column - 1]] for column in columns]
    share = counts[separated].sum() / counts.sum()
    return [
        f"Some models are separated{f', as by {listing(names)}' if names else ''}: they predict "
        "some rows perfectly, so their likelihood has no maximum. Each is scored where it peaks "
        "once half an event is added for each column, as in Firth's method. They hold "
        f"{f'about {share:.0%}' if share >= 0.01 else 'under 1%'} of the posterior. Their Bayes "
        "factors, and the sizes of their slopes, depend on that rule."
    ]
