from collections import Counter

import numpy as np
import pytest
from helpers import PRIORS, cli, small_study, write_config
from hypothesis import given
from hypothesis import strategies as st

from priorbench import InputError
from priorbench.data.simulated.scenarios import Scenario
from priorbench.study.config.locations import BUILT_IN_STUDIES
from priorbench.study.config.own_files import OwnFiles
from priorbench.study.config.resolve import as_typed, load_config, resolve_config
from priorbench.study.config.yaml_file import as_yaml, parse_yaml
from priorbench.study.simulation.fitting.plan import plan_blocks

CONDITION = small_study()["simulation"]["conditions"]["a"]


def with_condition(**changes):
    return small_study(conditions={"a": CONDITION | changes})


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (
            small_study(replicats=3),
            "simulation: Unknown key 'replicats'. Did you mean 'replicates'",
        ),
        (small_study(replicates=0), "simulation.replicates"),
        (small_study(methods=[{"name": "ridge", "replicates": {"z": 2}}]), "Unknown condition 'z'"),
        (small_study(methods=[{"name": "ridge", "replicates": {"a": 0}}]), "replicates"),
        (small_study(methods=["horshoe"]), "Did you mean 'horseshoe'"),
        (small_study(methods=["ridge", "ridge"]), "used twice"),
        (small_study(methods=["group_lasso"]), "groups"),
        (small_study(methods=[{"name": "lasso", "options": {"nu": 3}}]), "option 'nu'"),
        (small_study(methods=[{"name": "student_t", "options": {"nu": -1}}]), "nu must be"),
        (small_study(methods=["eb_spike_slab"]), "Unknown prior 'eb_spike_slab'"),
        (small_study(methods=[{"name": "cv_lasso", "engine": "pymc"}]), "cannot take the engine"),
        (small_study(methods=[{"name": "cv_elastic_net", "options": {"mixing": 2}}]), "at most 1"),
        (with_condition(n_train=4) | {"claims": {"alike": [1.05, 0.95]}}, "claims.alike"),
        (with_condition(methods=["ridge", "laso"]), "Did you mean 'lasso'"),
        (small_study(reference="horseshoe"), "simulation.reference"),
        (with_condition(sigma=0), r"conditions\.a\.sigma"),
        (with_condition(sigma=float("nan")), r"conditions\.a\.sigma"),
        (with_condition(p0=3), "p0 must be below"),
        (with_condition(groups=[1, 2]), "2 labels"),
        (with_condition(predictors={"kind": "equicorrelated", "rho": -0.6}), "rho must be above"),
        (with_condition(predictors={"kind": "independent", "rho": 0.5}), "no other key"),
        ({"name": "x", "seed": 1}, "no stage"),
    ],
)
def test_a_fault_is_named(config, message):
    with pytest.raises(InputError, match=message):
        resolve_config(config)


def test_a_bad_config_starts_nothing(tmp_path):
    config = write_config(small_study(replicats=3), tmp_path)
    assert "replicats" in cli("run", config, "--out", tmp_path / "out", code=2).stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_yaml_as_people_type_it(tmp_path, encoding):
    text = (
        "name: 2024\r\nseed: 010\r\nsimulation:\r\n  replicates: 1e2\r\n  methods: [ridge]\r\n"
        "  conditions:\r\n    no: {beta: [1, 0], sigma: 1e-3, n_train: 10, n_test: 5}\r\n"
    )
    (tmp_path / "c.yaml").write_bytes(text.encode(encoding))
    config = load_config(tmp_path / "c.yaml")
    assert (config["name"], config["seed"], config["simulation"]["replicates"]) == ("2024", 10, 100)
    assert config["simulation"]["conditions"]["no"]["sigma"] == 0.001


def test_a_repeated_key_is_refused(tmp_path):
    (tmp_path / "c.yaml").write_text("name: a\nseed: 1\nseed: 2\n")
    with pytest.raises(InputError, match=r"Line 3.*'seed' appears twice"):
        load_config(tmp_path / "c.yaml")


@pytest.mark.parametrize("name", ["quick", "noise", "smoke"])
def test_resolving_twice_changes_nothing(name):
    files = OwnFiles(BUILT_IN_STUDIES[name].parent)
    assert resolve_config(load_config(name), files) == load_config(name)


@pytest.mark.parametrize("name", BUILT_IN_STUDIES)
def test_a_built_in_study_is_rebuilt_from_its_resolved_config_and_its_files(name):
    config, files = load_config(name), OwnFiles(BUILT_IN_STUDIES[name].parent)
    assert resolve_config(as_typed(config), files) == config


def test_a_method_can_have_fewer_replicates_in_one_condition():
    methods = ["ridge", {"name": "lasso", "replicates": {"b": 2}}]
    study = small_study(replicates=5, methods=methods, conditions={"a": CONDITION, "b": CONDITION})
    counts = Counter()
    for block in plan_blocks(resolve_config(study)):
        counts[block.cell, block.spec["method"]["name"]] += len(block.replicates)
    assert counts == {("a", "ridge"): 5, ("a", "lasso"): 5, ("b", "ridge"): 5, ("b", "lasso"): 2}


def test_the_paper_has_26000_fits_of_the_nine_priors_in_the_quick_studys_conditions():
    paper, quick = load_config("paper"), load_config("quick")
    blocks = [b for b in plan_blocks(paper) if b.spec["condition"].isdigit()]
    assert sum(len(b.replicates) for b in blocks if b.spec["method"]["name"] in PRIORS) == 26_000
    for name in "123456":
        assert paper["simulation"]["conditions"][name] == quick["simulation"]["conditions"][name]


@pytest.mark.parametrize(
    ("predictors", "covariance"),
    [
        ({"kind": "equicorrelated", "rho": -0.3}, 1.3 * np.eye(3) - 0.3),
        ({"kind": "autoregressive", "rho": 0.5}, [[1, 0.5, 0.25], [0.5, 1, 0.5], [0.25, 0.5, 1]]),
        ({"kind": "grouped", "blocks": [2], "noise": 0.5}, [[1.25, 1, 0], [1, 1.25, 0], [0, 0, 1]]),
    ],
)
def test_predictors_have_the_stated_covariance(predictors, covariance):
    train = Scenario(1, "a", CONDITION | {"n_train": 40_000, "predictors": predictors}).make(1)
    assert np.cov(train.x.T) == pytest.approx(
        np.array(covariance), abs=4 * 1.25 * (2 / 40_000) ** 0.5
    )


def nested(first, each):
    levels = [f"a{n}: &a{n} " + each.replace("@", f"*a{n - 1}") for n in range(1, 9)]
    return "\n".join(["name: x", "seed: 1", f"a0: &a0 {first}", *levels])


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (nested("[1]", "[@, @, @, @, @, @, @, @, @]"), "5,000,000"),
        (nested("{b: 1}", "{<<: [@, @, @, @, @, @, @, @, @]}"), "5,000,000"),
        ("a: [{value: [{value: [{value: 1, times: 9999}], times: 9999}], times: 9999}]", "5,000"),
        ("a: &a [*a]", "10 levels"),
        ("a: " + "[" * 5000 + "]" * 5000, "10 levels"),
    ],
    ids=["anchors", "merges", "times", "cycle", "brackets"],
)
def test_a_config_that_explodes_is_refused_with_the_limit(tmp_path, text, limit):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(InputError, match=limit):
        load_config(tmp_path / "c.yaml")


def test_quoted_values_are_read_as_what_they_spell():
    def quoted(value):
        if isinstance(value, dict):
            return {key: quoted(item) for key, item in value.items()}
        return list(map(quoted, value)) if isinstance(value, list) else str(value)

    config = small_study(
        standardize=False,
        methods=[{"name": "student_t", "options": {"nu": 2.5}}],
        conditions={"a": CONDITION | {"groups": ["1", "01", "true"]}},
    ) | {"seed": 2**63 + 1}
    assert resolve_config(quoted(config)) == resolve_config(config)
    assert resolve_config(config)["simulation"]["conditions"]["a"]["groups"] == ["1", "01", "true"]


AS_TYPED = """
name: off
seed: 1
report: {black_and_white: yes}
simulation:
  replicates: "4"
  standardize: off
  methods:
    - {name: 007, command: [sh, -c, off, no, 1.10, 007, true, null, 2024-01-01]}
    - name: m
      function: mine.py:f
      options: {a: off, b: no, c: "007", d: "1.10", e: "true", f: true, g: 1e-3, h: 010}
      vary: {k: ["1", 2, on]}
    - {name: student_t, options: {nu: "3"}}
  conditions:
    t: {data: {path: t.csv, response: no, drop: [007, 1.10, off], drop_missing: yes}}
"""


def test_configs_are_yaml_1_2_and_text_stays_text(tmp_path):
    (tmp_path / "c.yaml").write_text(AS_TYPED)
    (tmp_path / "mine.py").write_text("def f(x, y, rng, **options): ...")
    rows = "\n".join(",".join(map(str, row)) for row in np.random.default_rng(0).random((9, 5)))
    (tmp_path / "t.csv").write_text(f"no,x,007,1.10,off\n{rows}")
    config = load_config(tmp_path / "c.yaml")
    section = config["simulation"]
    command, function, built_in = section["methods"]
    assert (config["name"], command["name"]) == ("off", "007")
    assert command["command"][2:] == ["off", "no", "1.10", "007", "true", "null", "2024-01-01"]
    assert list(function["options"].values()) == [
        "off",
        "no",
        "007",
        "1.10",
        "true",
        True,
        1e-3,
        10,
    ]
    assert function["vary"] == {"k": ["1", 2, "on"]} and built_in["options"] == {"nu": 3}
    assert section["standardize"] is False and config["report"]["black_and_white"] is True
    assert config["own"]["shapes"]["t"]["p"] == 1
    (tmp_path / "again.yaml").write_text(as_yaml(as_typed(config)))
    assert load_config(tmp_path / "again.yaml") == config


PHRASES = st.lists(st.sampled_from(["guide", "é", "a:", "#", "4,", "'"]), min_size=1, max_size=40)


@given(st.dictionaries(PHRASES.map(" ".join), PHRASES.map(" ".join), max_size=6))
def test_a_config_reads_back_as_it_was_written_however_long_its_keys(links):
    config = {"report": {"links": links, "more": {key: [1] for key in links}}}
    assert parse_yaml(as_yaml(config)) == config
