"""A result scored on new rows, against scikit-learn and statsmodels."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import ROOT, cli, slow
from scipy.special import expit, logit
from sklearn import metrics

import priorbench
from priorbench import InputError
from priorbench.api.results import external, validation


def patients(n, seed, shift=0.0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"a": rng.normal(size=n), "b": rng.choice(["u", "v"], n)})
    eta = shift + table["a"] - (table["b"] == "v")
    return table.assign(
        died=np.where(rng.random(n) < expit(eta), "yes", "no"),
        size=np.exp(3 + eta / 4 + rng.normal(size=n) / 4),
        centre=rng.choice(["Leeds", "<York>"], n),
    )


OLD, NEW = patients(300, 0), patients(400, 1, shift=-0.5)


@pytest.fixture(scope="module")
def binary():
    return priorbench.fit(OLD, formula="died ~ a + b", prior="flat")


def test_a_binary_fit_agrees_with_other_libraries(binary):
    found = binary.validate(NEW, by="centre")
    for name, rows in [("(all)", NEW), ("Leeds", NEW.query("centre == 'Leeds'"))]:
        y, chance = rows["died"].eq("yes").astype(int), binary.predict(rows)["mean"]
        slope = sm.Logit(y, sm.add_constant(logit(chance))).fit(disp=0)
        shift = sm.GLM(y, np.ones(len(y)), sm.families.Binomial(), offset=logit(chance)).fit()
        wanted = {
            "log_score": -metrics.log_loss(y, chance),
            "auc": metrics.roc_auc_score(y, chance),
            "brier": metrics.brier_score_loss(y, chance),
            "calibration_slope": slope.params.iloc[1],
            "calibration_intercept": shift.params.iloc[0],
            "observed_over_expected": y.sum() / chance.sum(),
        }
        assert found.loc[name, "estimate"].to_dict() == pytest.approx(wanted)
        errors = found.loc[name, "se"][["calibration_slope", "calibration_intercept"]]
        assert list(errors) == pytest.approx([slope.bse.iloc[1], shift.bse.iloc[0]], rel=1e-4)

    treated = binary.predict(NEW)["mean"] >= 0.2
    (_, false), (_, true) = metrics.confusion_matrix(NEW["died"] == "yes", treated)
    assert found.attrs["net_benefit"][0.2]["model"] == pytest.approx((true - false / 4) / len(NEW))
    scored = external.validation_of(binary, NEW)
    assert len(validation.calibration(scored.family, scored.held)) == 10


def test_the_errors_are_the_spread_over_new_samples(binary):
    samples = patients(40 * 400, 2).assign(sample=np.arange(40 * 400) % 40)
    found = binary.validate(samples, by="sample").drop("(all)", level=0).groupby(level=1)
    # The sd of 40 values has a relative error of 1 / sqrt(80).
    assert list(found["se"].mean()) == pytest.approx(list(found["estimate"].std()), rel=4 / 80**0.5)


@pytest.mark.parametrize("make", ["fit", "select", *slow("project")])
def test_a_saved_result_scores_a_computed_response(make, tmp_path):
    made = getattr(priorbench, make)(OLD, formula="scale(log(size)) ~ center(a) + b")
    made.save(tmp_path / "saved")
    logs = np.log(OLD["size"])
    y, predicted = (np.log(NEW["size"]) - logs.mean()) / logs.std(), made.predict(NEW)["mean"]
    for result in (made, priorbench.load(tmp_path / "saved")):
        found = result.validate(NEW)["estimate"]
        assert found["r2"] == pytest.approx(metrics.r2_score(y, predicted))
        assert found["rmse"] == pytest.approx(metrics.root_mean_squared_error(y, predicted))


def test_another_coding_of_the_outcome_is_refused(tmp_path):
    coded = OLD.assign(died=OLD["died"].eq("yes") * 1)
    priorbench.fit(coded, formula="died ~ a", prior="flat").save(tmp_path / "fit")
    fit = priorbench.load(tmp_path / "fit")
    with pytest.raises(InputError, match="'1' as the event"):
        fit.validate(coded.assign(died=coded["died"] + 1))
    none = fit.validate(coded.assign(died=0))["estimate"]
    assert np.isnan(none["auc"]) and none["observed_over_expected"] == 0


def test_the_command_writes_a_page_with_no_rows(binary, tmp_path):
    binary.save(tmp_path / "fit")
    alone = NEW.assign(centre=NEW["centre"].mask(NEW.index == 0, "Patient Zero"))
    alone.to_csv(tmp_path / "new.csv", index=False, sep=";", decimal=",")
    words = ["validate", "fit", "new.csv", "--by", "Centre"]
    said = json.loads(cli(*words, "--json", "--out", "page", cwd=tmp_path).stdout)
    assert said["measures"]["auc"] == pytest.approx(binary.validate(NEW).loc["auc"].to_dict())
    written = "".join(file.read_text("latin-1") for file in (tmp_path / "page").iterdir())
    assert "&lt;York&gt;" in written and "Patient Zero" not in written
    assert "holds a model" in cli(*words, "--out", "fit", cwd=tmp_path, code=2).stderr


@pytest.mark.slow
def test_each_held_out_group_is_scored_and_no_label_is_saved(tmp_path):
    table = OLD.assign(ward=[f"ward{i % 4}" for i in range(len(OLD))])
    fit = priorbench.fit(table, formula="died ~ a + (1 | ward)", prior="flat")
    groups = fit.performance().attrs["groups"]
    events = table["died"].eq("yes").groupby(table["ward"]).sum()
    assert {name: group["events"] for name, group in groups.items()} == events.to_dict()
    rest, own = table.query("ward != 'ward2'"), table.query("ward == 'ward2'")
    alone = priorbench.fit(rest, formula="died ~ a + (1 | ward)", prior="flat").validate(own)
    assert groups["ward2"]["measures"]["auc"]["estimate"] == pytest.approx(
        alone.loc["auc", "estimate"], abs=0.005
    )
    fit.save(tmp_path / "fit")
    assert not any(b"ward2" in file.read_bytes() for file in (tmp_path / "fit").iterdir())


@pytest.mark.slow
def test_the_example_goes_from_the_file_to_a_validation(tmp_path):
    script = ROOT / "examples/periodontal/new_clinics.py"
    said = subprocess.run([sys.executable, script, tmp_path], capture_output=True, text=True)
    assert not said.returncode and "percentage points lower at Group = T" in said.stdout
    found = pd.read_csv(tmp_path / "validation/performance.csv").set_index(["Clinic", "measure"])
    assert set(found.index.get_level_values(0)) == {"(all)", "KY", "MS"}
    assert found.loc[("(all)", "auc"), "estimate"] > 0.5 + 4 * found.loc[("(all)", "auc"), "se"]


def test_two_spellings_of_a_centre_are_refused(binary):
    with pytest.raises(InputError, match="LEEDS"):
        binary.validate(NEW.assign(centre=NEW["centre"].mask(NEW.index == 0, "LEEDS")), by="centre")
