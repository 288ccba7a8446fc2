"""The tables of an earlier format, with what today's have that follows from them."""

from collections.abc import Mapping

import pandas as pd

from priorbench.study.simulation.summaries.derived import DerivedTables
from priorbench.study.stage import Config

# The last format in which a table printed other columns of its CSV file under today's headings.
PRINTED_OTHERWISE = {"paired": 3}  # differences, where today's has ratios


def brought_up_to_date(
    tables: Mapping[str, pd.DataFrame], config: Config
) -> dict[str, pd.DataFrame]:
    found = dict(tables)
    for name in {"calibration", "calibration_ranks"} & found.keys():
        if "family" not in found[name]:  # format 1 calibrated only this one
            found[name] = found[name].assign(family="normal")
    if "methods" in found and "oracle" not in found["methods"]:  # both marks came with format 3
        found["methods"] = found["methods"].assign(oracle=False, beyond=False)
    if "losses" in found and "cell_losses" not in found:
        found["cell_losses"] = DerivedTables(found["fits"], [], config).cell_losses()
    return found
