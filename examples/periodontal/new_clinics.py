"""From the file to an effect in plain units, and to a validation in other clinics.

python new_clinics.py [FOLDER]

A model of who still has deep gum pockets is made in two of the trial's clinics, and tested in the
other two. The cut at 2.6 mm is only for the example. README.md describes the data.
"""

import sys
from pathlib import Path

import pandas as pd

import priorbench

folder = Path(sys.argv[1] if sys.argv[1:] else "new_clinics")
women = pd.read_csv(Path(__file__).with_name("opt.csv")).dropna(subset="V5.PD.avg")
women["deep"] = women.pop("V5.PD.avg") > 2.6
is_ours = women["Clinic"].isin(["NY", "MN"])

fit = priorbench.fit(
    women[is_ours],
    formula="deep ~ Group + s(BL.PD.avg) + Age + Use.Tob + Education",
    keep=["Group"],
    drop_missing=True,
)
fit.save(folder / "fit")

effect = fit.effect("Group")
print(*effect.attrs["sentences"], effect[["mean", "lower", "upper"]], sep="\n")

# The other clinics need only the saved fit, and send back a page that holds no rows.
saved = priorbench.load(folder / "fit")
print(saved.validate(women[~is_ours], by="Clinic", drop_missing=True, out=folder / "validation"))
print(f"The pages are {folder / 'fit/report.html'} and {folder / 'validation/report.html'}")
