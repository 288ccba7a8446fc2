"""A block is redone when, and only when, its numbers could change."""

import shutil
import sys
from pathlib import Path

import pytest
from helpers import edit, small_study

from priorbench.files import code_digest
from priorbench.study.config.resolve import resolve_config
from priorbench.study.stages.simulation import plan
from priorbench.study.stages.simulation.compute import fit_replicate

OWN = 'def mine(p):\n    """Mine."""\n    return 1'
BUILT_IN = ["ridge", "lasso", "elastic_net", "eb_lasso", "cv_lasso", "cv_ridge", "flat"]
BUILT_IN += ["forward_bic", "robust_average"]
BY_NUTS = {"name": "by_nuts", "prior": "lasso", "engine": "pymc"}
EVERY = {*BUILT_IN, "by_nuts", "mine"}


def paths(own=OWN):
    for cached in (code_digest._index, code_digest._summary, plan._digest_of, plan._plan_blocks):
        cached.cache_clear()
    methods = [*BUILT_IN, BY_NUTS, {"name": "mine", "prior": "mine.py:mine", "code": own}]
    blocks = plan.plan_blocks(resolve_config(small_study(methods=methods)))
    return {block.spec["method"]["name"]: block.path for block in blocks}


BEFORE = paths()


def redone(**changes):
    return {name for name, path in paths(**changes).items() if path != BEFORE[name]}


@pytest.fixture
def package(tmp_path, monkeypatch):
    ignored = shutil.ignore_patterns("__pycache__", "*.csv")
    copy = shutil.copytree(code_digest.PACKAGE, tmp_path / "priorbench", ignore=ignored)
    with monkeypatch.context() as patch:
        patch.setattr(code_digest, "PACKAGE", copy)
        yield copy
    paths()


def test_comments_and_docstrings_everywhere_redo_nothing(package):
    for file in package.rglob("*.py"):
        text = file.read_text("utf-8").replace('"""', '"""Well. ', 1)
        file.write_text(f"# First.\n{text}\n# Last.\n", "utf-8")
    assert not redone()


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("core/errors.py", "Did you mean", "Perhaps", set()),
        ("priors/lasso.py", '"Lasso"', '"Laplace"', set()),
        ("inference/gibbs/sampler.py", "cannot be trusted", "are doubtful", set()),
        ("numerics/rank.py", "no proper posterior", "none", set()),
        ("assess/measures.py", "return fit.pmse", "return 2 * fit.pmse", set()),
        ("data/reader.py", "MOST_BYTES = 500", "MOST_BYTES = 600", set()),
        ("methods/command.py", "%.17g", "%.16g", set()),
        ("report/style.py", "WIDTH = 9.0", "WIDTH = 8.0", set()),
        ("priors/lasso.py", "exponential(2.0", "exponential(3.0", set()),
        ("priors/lasso.py", "squares[j])", "2 * squares[j])", {"lasso", "eb_lasso", "elastic_net"}),
        ("priors/lasso.py", 'scale": 1.0', 'scale": 2.0', {"lasso", "eb_lasso", "by_nuts"}),
        ("priors/lasso.py", "pm.Laplace", "pm.Cauchy", {"by_nuts"}),
        ("inference/penalised/paths.py", "1e3, 1e-4", "1e3, 1e-5", {"cv_ridge"}),
        ("inference/nuts/sampler.py", "TUNING = 1000", "TUNING = 900", {"by_nuts", "mine"}),
        ("inference/empirical/__init__.py", "1e-4", "1e-3", {"eb_lasso"}),
        ("inference/conjugate/__init__.py", '"""\n', '"""\nprint(1)\n', {"flat"}),
        ("data/simulated/scenarios.py", '"data"', '"other data"', EVERY),
    ],
)
def test_an_edit_redoes_just_the_blocks_that_use_it(package, file, old, new, expected):
    edit(package / file, old, new)
    assert redone() == expected


def test_a_relative_import_is_followed(package):
    (package / "inference/penalised/more.py").write_text("COUNT = 10\n")
    edit(
        package / "inference/penalised/tuning.py", "FOLDS = 10", "from .more import COUNT as FOLDS"
    )
    first = paths()
    (package / "inference/penalised/more.py").write_text("COUNT = 5\n")
    assert {name for name, path in paths().items() if path != first[name]} == {
        "cv_lasso",
        "cv_ridge",
    }


def test_a_new_prior_redoes_nothing(package):
    shutil.copy(package / "priors/lasso.py", package / "priors/another.py")
    assert not redone()


def test_a_users_file_counts_but_for_its_comments():
    assert not redone(own="# Hello.\n" + OWN.replace("Mine.", "Yours."))
    assert redone(own=OWN.replace("1", "2")) == {"mine"}


@pytest.mark.parametrize("name", [*BUILT_IN, "horseshoe"])
def test_the_digest_covers_every_function_that_a_fit_runs(name):
    config = resolve_config(small_study(methods=[name]))
    spec, ran = plan.plan_blocks(config)[0].spec, set()
    fit_replicate(spec, 1)

    def note(frame, event, _):
        file = Path(frame.f_code.co_filename).with_suffix("")
        if event == "call" and file.is_relative_to(code_digest.PACKAGE):
            module = ".".join(file.relative_to(code_digest.PACKAGE.parent).parts)
            ran.add(f"{module}:{frame.f_code.co_qualname.split('.')[0]}")

    sys.setprofile(note)
    try:
        assert fit_replicate(spec, 2)[0]["status"] == "ok"
    finally:
        sys.setprofile(None)
    covered = code_digest.reached(plan.fit_roots(spec))
    # A lambda has no name to look up: it is covered by the definition that holds it.
    harmless = ("registry:", ":Description", "describe", "own:is_own", "<lambda>")
    harmless += (":_OfOtherFamilies",)  # the registry asks it whether it can fit the family
    assert not {ref for ref in ran - covered if not any(word in ref for word in harmless)}
