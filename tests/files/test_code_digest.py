"""A block depends on the whole modules of ours that it imports, less their prose."""

import shutil
import sys
from pathlib import Path

import pytest
from helpers import edit, small_study

from priorbench.files import code_digest
from priorbench.study.config.resolve import resolve_config
from priorbench.study.simulation.fitting import plan
from priorbench.study.simulation.fitting.replicate import fit_replicate

OWN = 'def mine(p):\n    """Mine."""\n    return 1'
BUILT_IN = ["ridge", "lasso", "elastic_net", "eb_lasso", "cv_lasso", "cv_ridge", "flat"]
BUILT_IN += ["forward_bic", "robust_average"]
BY_NUTS = {"name": "by_nuts", "prior": "lasso", "engine": "pymc"}
OF_LASSO = {"lasso", "eb_lasso", "elastic_net", "by_nuts"}
EVERY = {*BUILT_IN, "by_nuts", "mine"}


def paths(own=OWN):
    of_code = (code_digest._tree, code_digest._module_digest, code_digest._imports)
    for cached in (*of_code, plan._digest_of, plan._plan_blocks):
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
        ("priors/lasso.py", '"Lasso"', '"Laplace"', set()),
        ("assess/measures.py", "return fit.pmse", "return 2 * fit.pmse", set()),
        ("numerics/rank.py", "no proper posterior", "none", set()),
        ("priors/horseshoe.py", "\ndef ", "\nSPARE = 1\ndef ", set()),
        ("priors/elastic_net.py", "\nPRIOR =", "\nSPARE = 1\nPRIOR =", {"elastic_net"}),
        ("priors/lasso.py", "squares[j])", "2 * squares[j])", OF_LASSO),
        (
            "inference/penalised/paths.py",
            "\nclass Ridge",
            "\nSPARE = 1\nclass Ridge",
            {"cv_lasso", "cv_ridge"},
        ),
        (
            "inference/nuts/sampler.py",
            "TUNING = 1000",
            "TUNING = 900",
            {"by_nuts", "mine"},
        ),
        ("data/simulated/scenarios.py", '"data"', '"other data"', EVERY),
    ],
)
def test_an_edit_redoes_just_the_blocks_that_use_it(package, file, old, new, expected):
    edit(package / file, old, new)
    assert redone() == expected


@pytest.mark.parametrize(
    ("line", "old", "new"),
    [
        ('PATTERN = re.compile("a word or two")', "a word", "no word"),
        ('SUM = np.einsum("ij, jk -> ik", a, b)', "-> ik", "-> ki"),
    ],
)
def test_no_string_is_taken_for_prose_by_its_looks(package, line, old, new):
    file, kernels = package / "priors/lasso.py", ["priorbench.priors.lasso"]
    file.write_text(f"{file.read_text('utf-8')}\n{line}\n", "utf-8")
    first, compiled = paths(), code_digest.code_digest(kernels)
    edit(file, old, new)
    assert {name for name, path in paths().items() if path != first[name]} == OF_LASSO
    assert code_digest.code_digest(kernels) != compiled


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
            ran.add(module.removesuffix(".__init__"))

    sys.setprofile(note)
    try:
        assert fit_replicate(spec, 2)[0]["status"] == "ok"
    finally:
        sys.setprofile(None)
    assert ran - code_digest.imported_by(plan.fit_roots(spec)) == set()
