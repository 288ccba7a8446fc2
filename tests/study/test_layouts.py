import pandas as pd

from priorbench.report.tables import present
from priorbench.study.stages.simulation.claims import PART_COLUMNS


def test_claim_parts_need_no_labels_in_a_study_without_a_simulation():
    table = present("claim_parts", {"claim_parts": pd.DataFrame(columns=PART_COLUMNS)})
    assert table.empty
    assert list(table.columns[:3]) == ["Claim", "Condition", "Method"]
