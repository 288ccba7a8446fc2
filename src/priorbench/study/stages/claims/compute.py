"""A verdict on each claim of the sources, from whichever stages ran."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any

import pandas as pd

from priorbench.assess.verdicts import Claim, Part, Question


def judge_claims(
    judges: Sequence[str], tables: Mapping[str, pd.DataFrame], margins: Mapping[str, Any], seed: int
) -> dict[str, pd.DataFrame]:
    found = [
        item for judge in judges for item in import_module(judge).judge_stage(tables, margins, seed)
    ]
    return {
        name: pd.DataFrame([item for item in found if type(item) is kind], columns=kind._fields)
        for name, kind in (("claims", Claim), ("questions", Question), ("claim_parts", Part))
    }
