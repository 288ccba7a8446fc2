"""Each CSV table as it is printed. The report and the LaTeX files share these layouts."""

import re

import pandas as pd

from priorbench.report.layouts import inference
from priorbench.report.layouts_shared import Tables
from priorbench.study.stages.aircraft import tables as glm
from priorbench.study.stages.calibration import tables as calibration
from priorbench.study.stages.claims import tables as claims
from priorbench.study.stages.criteria import tables as model_choice
from priorbench.study.stages.examples import tables as examples
from priorbench.study.stages.real_data import tables as real_data
from priorbench.study.stages.simulation import tables as simulation

_TOPICS = (claims, simulation, inference, real_data, calibration, model_choice, glm, examples)


def present(name: str, tables: Tables) -> pd.DataFrame:
    layout = next(topic.LAYOUTS[name] for topic in _TOPICS if name in topic.LAYOUTS)
    return layout(tables).astype(str)


def is_text(column: pd.Series) -> bool:
    return any(re.search(r"[^\W\d_e]{2}", str(cell)) for cell in column)
