"""Whatever the path and whatever is there, no file of the user's is lost."""

import json
import os
import shutil
import stat
import tempfile
from contextlib import chdir, suppress
from functools import cache
from pathlib import Path

import pytest
from helpers import DATASETS, ROOT, simulated
from hypothesis import example, given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from PIL import Image
from typer.testing import CliRunner

import priorbench
from priorbench import InputError
from priorbench.cli.app import app

STUDY = ROOT / "tests/formats/1/study"
HALD = (DATASETS / "hald.csv", "--response", "y")
WHICH = ("--condition", "a", "--method", "ridge", "--replicate", 1)


def invoke(*arguments):
    CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@cache
def exact_fit():
    return priorbench.fit(*simulated(12, [1, 0]), prior="flat")


WRITERS = {
    "save": lambda path: exact_fit().save(path),
    "fit": lambda path: invoke("fit", *HALD, "--prior", "flat", "--out", path),
    "select": lambda path: invoke("select", *HALD, "--out", path),
    "compare": lambda path: invoke("compare", *HALD, "--priors", "flat,g", "--out", path),
    "replay": lambda path: invoke("replay", STUDY, *WHICH, "--out", path),
    "publish": lambda path: invoke("publish", STUDY, path),
    "init": lambda path: invoke("init", Path(path, "study.yaml")),
}
NAMES = ["notes.txt", "summary.csv", "train.csv", "result.json", "manifest.json", "replay.json"]
NAMES += ["tables/pmse.csv", "tables/mine.csv", "figures", "report.html", "study.yaml"]
PATHS = ["out", "out/", "./out/.", "nope/../out", "out/nope/..", "link", "link/../out", "nope/.."]
PATHS += [".", "", "dangling", "loop", "precious.txt", "precious.txt/under"]


@pytest.fixture(autouse=True)
def blank_figures(monkeypatch):
    monkeypatch.setattr(Figure, "savefig", lambda _, path, **__: Image.new("L", (1, 1)).save(path))


def state_of(path):
    return os.readlink(path) if path.is_symlink() else path.read_bytes()  # noqa: PTH115


@pytest.mark.parametrize("writer", WRITERS)
@given(
    path=st.sampled_from(PATHS),
    written_before=st.booleans(),
    added=st.dictionaries(st.sampled_from(NAMES), st.sampled_from(["file", "link"]), max_size=2),
)
@example(path="nope/..", written_before=False, added={})
@example(path="link", written_before=True, added={"tables/mine.csv": "file"})
@example(path="out", written_before=False, added={"train.csv": "file", "study.yaml": "link"})
def test_a_users_files_and_permissions_survive(writer, path, written_before, added):
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        Path("out").mkdir(0o700)
        if written_before:
            WRITERS[writer]("out")
        Path("precious.txt").write_text("years of work")
        for link, target in {"link": "out", "dangling": "nowhere", "loop": "loop"}.items():
            Path(link).symlink_to(target)
        for name, kind in added.items():
            file = Path("out", name)
            file.parent.mkdir(exist_ok=True)
            shutil.rmtree(file, ignore_errors=True)
            file.unlink(missing_ok=True)
            if kind == "link":
                file.symlink_to(Path("precious.txt").absolute())
            else:
                file.write_text(json.dumps({"files": ["../precious.txt", *NAMES]}))
        theirs = [*map(Path, ["precious.txt", "link", "dangling", "loop"])]
        theirs += [Path("out", name) for name in added]
        before = list(map(state_of, theirs))
        with suppress(InputError):
            WRITERS[writer](path)
        assert list(map(state_of, theirs)) == before
        assert stat.S_IMODE(Path("out").stat().st_mode) == 0o700


@pytest.mark.parametrize("writer", [name for name in WRITERS if name != "init"])
def test_an_earlier_output_is_replaced_and_stays_private(writer, tmp_path):
    WRITERS[writer](tmp_path)
    file = next(tmp_path.rglob("*.csv"))
    file.chmod(0o600)
    first = file.stat().st_ino
    WRITERS[writer](tmp_path)
    assert file.stat().st_ino != first
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_publishing_again_keeps_what_the_owner_added(tmp_path):
    WRITERS["publish"](tmp_path)
    (tmp_path / "README.md").write_text("mine")
    (tmp_path / "report.html").unlink()
    WRITERS["publish"](tmp_path)
    assert (tmp_path / "README.md").read_text() == "mine"
    assert (tmp_path / "report.html").exists()


@pytest.mark.parametrize("target", ["/proc/fit", "/dev/null/fit", "x" * 300])
def test_an_unwritable_target_is_found_before_the_data_are_read(target):
    with pytest.raises(InputError, match=r"Cannot write|is a file"):
        invoke("fit", "absent.csv", "--response", "y", "--out", target)


@given(st.sampled_from(["result.json", "arrays.npz", "data.parquet"]), st.floats(0, 0.999))
def test_a_changed_byte_is_noticed(name, share):
    with tempfile.TemporaryDirectory() as scratch:
        exact_fit().save(scratch, rows=True)
        content = bytearray(Path(scratch, name).read_bytes())
        content[int(share * len(content))] ^= 1
        Path(scratch, name).write_bytes(content)
        with pytest.raises(InputError, match=r"damaged|upgrade"):
            priorbench.load(scratch)
