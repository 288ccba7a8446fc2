"""The methods of a study that are not shrinkage priors."""

from collections.abc import Mapping
from typing import NamedTuple


class Rival(NamedTuple):
    kind: str  # also the module that runs it
    counterpart: str = ""  # the prior whose posterior mode it is
    defaults: Mapping[str, float] = {}
    grouped: bool = False
    needs_full_model: bool = False  # and so p < n - 1


RIVALS = {
    "cv_ridge": Rival("penalised", "ridge"),
    "cv_lasso": Rival("penalised", "lasso"),
    "cv_elastic_net": Rival("penalised", "elastic_net", {"mixing": 0.5}),
    "cv_group_lasso": Rival("penalised", "group_lasso", grouped=True),
    "forward_bic": Rival("unpenalised"),
    "forward_adjusted_r2": Rival("unpenalised"),
    "forward_cp": Rival("unpenalised", needs_full_model=True),
    "least_squares": Rival("unpenalised", needs_full_model=True),
    "robust_average": Rival("averaging"),
}
