"""Each CSV table as it is printed. The report and the LaTeX files share these layouts."""

import re

import pandas as pd

from priorbench.report.layouts import (
    calibration,
    claims,
    examples,
    glm,
    inference,
    model_choice,
    real_data,
    simulation,
)
from priorbench.report.layouts.grid import Tables

_TOPICS = (claims, simulation, inference, real_data, calibration, model_choice, glm, examples)


def present(name: str, tables: Tables) -> pd.DataFrame:
    layout = next(topic.LAYOUTS[name] for topic in _TOPICS if name in topic.LAYOUTS)
    return layout(tables).astype(str)


def is_text(column: pd.Series) -> bool:
    return any(re.search(r"[^\W\d_e]{2}", str(cell)) for cell in column)
