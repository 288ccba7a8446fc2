import json

from helpers import REFERENCE, cli, edit, editable_copy

FIT = ("fit", REFERENCE / "tall.csv", "--response", "y", "--prior", "lasso")


def test_a_second_process_compiles_nothing():
    cli(*FIT)
    log = cli(*FIT, env={"NUMBA_DEBUG_CACHE": "1"}).stdout
    assert "data loaded" in log
    assert "saved" not in log


def test_an_edit_to_the_gaussian_step_changes_the_next_fit(tmp_path):
    env = editable_copy(tmp_path)

    def spread():
        return json.loads(cli(*FIT, "--json", env=env).stdout)["coefficients"]["x2"]["sd"]

    before = spread()
    edit(
        tmp_path / "src/priorbench/shrinkage/gaussian.py",
        "multipliers[j, p] + sigma *",
        "multipliers[j, p] + 3.0 * sigma *",
    )
    assert spread() > 2 * before
