"""Cox's model against R's survival, and random slopes against lme4, on those packages' own data."""

import io
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import priorbench

pytestmark = [pytest.mark.r, pytest.mark.skipif(not shutil.which("Rscript"), reason="needs .ci/r")]
ESS = 4000


def from_r(code, value):
    script = f"suppressMessages({{{code}}}); write.csv({value}, row.names = FALSE)"
    said = subprocess.run(["Rscript", "-e", script], capture_output=True, text=True, check=True)
    return pd.read_csv(io.StringIO(said.stdout))


def test_lung():
    formula = "Surv(time, status) ~ age + sex + ph.ecog"
    code = f"library(survival); fit <- coxph({formula}, lung)"
    code += "; new <- data.frame(age = 60, sex = 1:2, ph.ecog = 1)"
    lung, theirs = from_r(code, "lung"), from_r(code, "summary(fit)$coefficients")
    fit = priorbench.fit(lung, formula=formula, prior="flat", drop_missing=True, ess=ESS)
    ours = fit.summary().reset_index()
    # A mode and a mean differ by about 1/√events of an sd.
    assert (abs(ours["mean"] - theirs["coef"]) < 4 * ours["mcse"] + ours["sd"] / np.sqrt(164)).all()
    np.testing.assert_allclose(ours["sd"], theirs["se(coef)"], rtol=4 / np.sqrt(2 * ESS))
    curves = "with(summary(survfit(fit, new), times = 365), cbind(surv = c(surv), se = c(std.err)))"
    theirs, risks = from_r(code, curves), fit.predict(from_r(code, "new"), at=365)
    assert (
        abs(risks["mean"] - 1 + theirs["surv"])
        < theirs["se"] * (4 / np.sqrt(ESS) + 1 / np.sqrt(164))
    ).all()
    widths = risks["mean_upper"] - risks["mean_lower"]
    np.testing.assert_allclose(widths, 3.92 * theirs["se"], rtol=4 / np.sqrt(ESS))
    concordance = fit.validate(lung, drop_missing=True).loc["concordance"]
    np.testing.assert_allclose(concordance, from_r(code, "fit$concordance[6:7]")["x"], atol=1e-3)


@pytest.mark.parametrize("bar", ["|", "||"])
def test_sleepstudy(bar):
    formula = f"Reaction ~ Days + (Days {bar} Subject)"
    code = f"library(lme4); fit <- lmer({formula}, sleepstudy)"
    ours = priorbench.fit(from_r(code, "sleepstudy"), formula=formula, ess=ESS).summary()
    days, parts = (
        from_r(code, "coef(summary(fit))").iloc[1],
        from_r(code, "data.frame(VarCorr(fit))"),
    )
    assert abs(ours.loc["Days", "mean"] - days["Estimate"]) < 4 * ours.loc["Days", "mcse"]
    # lme4 takes its estimates of the sds for known, and those are modes, of 18 groups.
    assert 1 < ours.loc["Days", "sd"] / days["Std. Error"] < 1 + 1 / np.sqrt(18)
    ours = ours.iloc[[*range(3, len(ours)), 2]]
    assert (abs(ours["mean"].to_numpy() - parts["sdcor"]) < ours["sd"].to_numpy()).all()
