"""What a config may ask of its report."""

import pytest
from helpers import small_study

from priorbench.core.errors import InputError
from priorbench.study.config.resolve import resolve_config
from priorbench.study.simulation.design.as_tables import design_tables
from priorbench.study.stage import Stage

GRID = {"beta": [3, 0, 1], "n_test": 10, "vary": {"n_train": [20, 30, 40], "sigma": [1, 2]}}


def with_report(**report):
    return resolve_config(small_study(conditions={"g": GRID}) | {"report": report})


@pytest.mark.parametrize("address", ["../../docs/guide.md", "https://example.org/a", "a/b:c", "#x"])
def test_a_link_may_be_relative_or_on_the_web(address):
    assert with_report(links={"Guide": address})["report"]["links"] == {"Guide": address}


@pytest.mark.parametrize(
    "address", ["javascript:go('a/b')", " JavaScript:1", "java\nscript:1", "data:a/b,c", ""]
)
def test_a_link_may_have_no_other_scheme(address):
    with pytest.raises(InputError, match=r"links\.Guide: write a relative address"):
        with_report(links={"Guide": address})


def test_a_heat_map_can_be_spread_along_a_varied_key():
    figures = Stage(
        "simulation", with_report(figures=[{"measure": "losses", "x": "sigma"}])
    ).figures
    assert {name: plot.options["along"] for name, plot in figures.items()} == {
        "losses": None,
        "losses-sigma": "sigma",
    }
    assert list(Stage("simulation", with_report(figures=["losses"])).figures) == ["losses"]


@pytest.mark.parametrize(
    ("more", "message"), [({"x": "sigm"}, "Did you mean 'sigma'"), ({"log": True}, "not log")]
)
def test_a_heat_map_refuses_what_it_cannot_show(more, message):
    with pytest.raises(InputError, match=message):
        with_report(figures=[{"measure": "losses", **more}])


def test_a_fact_that_one_grid_varies_is_still_given_for_every_condition():
    named = {"signals": {"few": {"beta": [1, 0]}, "all": {"beta": [1, 1]}}, "n_train": [20]}
    plain = {"beta": [1], "sigma": 2, "n_train": 15, "n_test": 10}
    study = small_study(conditions={"g": GRID | {"sigma": 1, "vary": named}, "a": plain})
    found = design_tables(resolve_config(study))["conditions"]
    assert found[["n_train", "signals"]].to_numpy().tolist() == [[20, 1], [20, 2], [15, 1]]
