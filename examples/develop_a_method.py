# %% [markdown]
# # Developing a method
#
# Least squares with its t intervals, from a first try to a coverage of known precision. Run this
# file with Python in an empty folder, or cell by cell as a notebook.

# %%
import subprocess
import sys
from pathlib import Path

import numpy as np
import yaml

import priorbench


def write_new(name: str, text: str) -> None:
    """As `%%writefile` does in a notebook, but a file with other content is not replaced."""
    if Path(name).exists() and Path(name).read_text("utf-8") != text:
        sys.exit(f"{name} exists, and differs. Remove it, or work in another folder.")
    Path(name).write_text(text, "utf-8")


# %% [markdown]
# Jobs load a method from a file. This one returns its own intervals, and its estimate of σ.

# %%
METHOD = """
import numpy as np
from scipy.special import stdtrit


def least_squares(x, y, rng):
    design = np.column_stack([np.ones(len(y)), x])
    inverse = np.linalg.inv(design.T @ design)
    estimate = inverse @ design.T @ y
    degrees = len(y) - len(estimate)
    sigma = np.sqrt(np.sum((y - design @ estimate) ** 2) / degrees)
    se = sigma * np.sqrt(np.diag(inverse))
    half = stdtrit(degrees, 0.975) * se
    return {
        "coefficients": estimate,
        "se": se,
        "lower": estimate - half,
        "upper": estimate + half,
        "extras": {"sigma_hat": sigma},
    }
"""
write_new("t_intervals.py", METHOD)

# %% [markdown]
# With 12 rows and 4 coefficients, normal quantiles in place of t's would cover only 91%.

# %%
config = {
    "version": 2,
    "name": "t_intervals",
    "seed": 1,
    "report": {"figures": [{"measure": "coverage"}]},
    "simulation": {
        "replicates": 100,
        "max_replicates": 4000,
        "precision": {"coverage": 0.005, "pmse": 0.05},
        "measures": ["coverage", "pmse"],
        "methods": [{"name": "mine", "function": "t_intervals.py:least_squares"}],
        "conditions": {"small": {"beta": [2, 0, 1], "sigma": 1, "n_train": 12, "n_test": 50}},
    },
}
write_new("t_intervals.yaml", yaml.safe_dump(config))

# %% [markdown]
# After each edit, try a few replicates. In a notebook: `!priorbench try t_intervals.yaml`

# %%
subprocess.run([sys.executable, "-m", "priorbench", "try", "t_intervals.yaml"], check=True)

# %% [markdown]
# Then run the study. It adds replicates until each measure has the error that was asked for.

# %%
study = priorbench.run_study(config)
coverage = study.summary.set_index("measure").loc["coverage"]
print(
    f"Coverage {coverage['mean']:.4f}, with a Monte Carlo error of {coverage['se']:.4f}, "
    f"from {coverage['replicates']} replicates."
)

# %% [markdown]
# Look at the data on which it predicted worst.

# %%
worst = study.fits.loc[study.fits["pmse"].idxmax()]
data = study.data(worst["condition"], worst["replicate"])
print(f"The predictors of replicate {worst['replicate']} are correlated like this:")
print(np.corrcoef(data.x.T).round(2))
