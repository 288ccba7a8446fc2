"""What an incomplete column is regressed on, besides the other incomplete ones."""

from collections.abc import Collection, Sequence

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.observations import Observations
from priorbench.data.design import Design
from priorbench.families.parts.family import Family
from priorbench.imputation.scales import normal_scores
from priorbench.imputation.variables import Variable
from priorbench.numerics.scaling import centre_and_spread

_SKEWED = 1.0


def complete_features(
    design: Design, variables: Sequence[Variable], incomplete: Collection[str]
) -> tuple[Floats, Floats]:
    """Of the complete columns. First the model's own terms in them, curves and interactions
    included, with normal scores for any skewed column; and then the logs of the positive ones."""
    uses, frame = design.uses(), design.dataset.frame
    affected = {use.term for use in uses if use.column in incomplete}
    wanted = np.zeros(len(design.names), bool)
    wanted[[j for term in design.terms if term.name not in affected for j in term.columns]] = True
    coding = design.coding
    blocks = [
        design.x @ coding.matrix[:, wanted[coding.sources]] if coding else design.x[:, wanted]
    ]
    as_terms = {use.column for use in uses if use.function == "" and not use.interacts}
    logs = [np.empty((len(frame), 0))]
    for variable in (own for own in variables if own.name not in incomplete):
        scores = variable.scores(frame[variable.name])
        if variable.name not in as_terms:
            blocks.append(variable.features(scores))
        if not variable.levels:
            values = frame[variable.name].to_numpy(float)
            if abs(skewness(values)) > _SKEWED:
                blocks.append(normal_scores(values)[:, None])
            if values.min() > 0:
                logs.append(np.log(values)[:, None])
    return centre_and_spread(np.hstack(blocks))[0], centre_and_spread(np.hstack(logs))[0]


def skewness(values: Floats) -> float:
    return float(np.mean(centre_and_spread(values)[0] ** 3))


def response_features(family: Family, data: Observations) -> Floats:
    """The response, in the forms in which another column's mean is nearly linear."""
    forms = family.kind.as_predictors(data.response)
    if not family.kind.is_count:
        forms.append(normal_scores(data.y))
    return centre_and_spread(np.column_stack(forms))[0]
