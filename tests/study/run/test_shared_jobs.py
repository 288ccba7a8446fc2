"""Work that shares a job is all done, and each piece keeps its name and caption."""

import pytest
from helpers import run_study, small_study

from priorbench.study.config.resolve import resolve_config
from priorbench.study.stages.calibration.plan import calibrations


@pytest.mark.parametrize(("replicates", "sizes"), [(200, [2, 1, 1]), (1000, [1, 1, 1, 1])])
def test_only_cheap_built_in_priors_share_a_calibration_job(replicates, sizes):
    variant = {"name": "t3", "prior": "student_t", "options": {"nu": 3}}
    section = {"replicates": replicates, "priors": ["ridge", "lasso", "horseshoe", variant]}
    jobs = calibrations(resolve_config({"name": "x", "seed": 1, "calibration": section}))
    assert [len(job) for job in jobs.values()] == sizes
    names = [settings["entry"]["name"] for job in jobs.values() for settings in job]
    assert names == ["ridge", "lasso", "horseshoe", "t3"]


@pytest.mark.slow
def test_a_figure_is_a_target_and_has_its_caption_in_snakemakes_report(tmp_path):
    config = small_study(methods=["least_squares"], reference="least_squares")
    captions = {"pmse": "Of the set {a} alone", "r2": "The second caption"}
    config["report"] = {"figures": [{"measure": m, "caption": c} for m, c in captions.items()]}
    config["simulation"]["measures"] = list(captions)
    rules, _ = run_study(config, tmp_path, "figures/mean-r2.png")
    assert "draw_simulation_figures" in rules
    assert "write_report" not in rules
    run_study(config, tmp_path, "figures/mean-r2.png", "--report", tmp_path / "all.html")
    page = (tmp_path / "all.html").read_text("utf-8")
    assert "a} alone" in page
    assert "The second caption" in page
