"""The claim that the robust prior meets each criterion."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from priorbench.assess.verdicts import NOT_REPRODUCED, REPRODUCED, Claim

Tables = Mapping[str, pd.DataFrame]
EVIDENCE = ("criteria_evidence",)


def judge_stage(tables: Tables, margins: Mapping[str, Any], seed: int) -> Iterator[Claim]:
    for row in tables["criteria_evidence"].query("prior == 'robust'").itertuples():
        statement = f"The robust prior meets criterion {row.number}: {row.criterion.lower()}"
        verdict = REPRODUCED if row.passed else NOT_REPRODUCED
        yield Claim(f"criterion_{row.number}", statement, verdict, row.evidence)._replace(
            shown_in="criteria_evidence"
        )
