import pandas as pd

from priorbench.assess.verdicts import Part
from priorbench.study.stages.claims.report import TABLES


def test_claim_parts_need_no_labels_in_a_study_without_a_simulation():
    table = TABLES["claim_parts"].layout({"claim_parts": pd.DataFrame(columns=Part._fields)})
    assert table.empty
    assert list(table.columns[:3]) == ["Claim", "Condition", "Method"]
