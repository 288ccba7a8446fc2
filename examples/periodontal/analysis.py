"""A table with gaps and groups, from the file to the page.

python analysis.py [FOLDER]

Does periodontal treatment in pregnancy make gum pockets shallower? The women attended four clinics,
and some have no BMI or no record of tobacco use. README.md describes the data.
"""

import sys
from pathlib import Path

import pandas as pd

import priorbench

fit = priorbench.fit(
    Path(__file__).with_name("opt.csv"),
    formula="V5.PD.avg ~ Group + BL.PD.avg + Age + log(BMI) + Use.Tob + Education + (1 | Clinic)",
    keep=["Group", "BL.PD.avg"],  # the treatment and the baseline depth are not shrunk
    impute=True,  # BMI and tobacco use
    drop_missing=True,  # the women with no depth at the last visit: a response is never imputed
)
print(fit)

folder = Path(sys.argv[1] if sys.argv[1:] else "periodontal_fit")
fit.save(folder)
print(f"The page is {folder / 'report.html'}")

# The saved fit holds no rows, and still predicts for a woman with gaps at a new clinic.
woman = {
    "Group": ["C", "T"],
    "BL.PD.avg": [3.0, 3.0],
    "Age": [28, 28],
    "BMI": [None, None],
    "Use.Tob": ["No", "No"],
    "Education": [None, None],
    "Clinic": ["elsewhere", "elsewhere"],
}
print(priorbench.load(folder).predict(pd.DataFrame(woman, index=["control", "treated"])))
