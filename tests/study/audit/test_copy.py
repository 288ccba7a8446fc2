"""A published copy stands alone. .ci/copy installs one, and runs the validators."""

import io
import json
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import version

import pytest
import yaml
from helpers import DATASETS, ROOT, cli, edit, editable_copy, fits_computed, run_study, small_study
from rocrate.rocrate import ROCrate

from priorbench.core.errors import InputError
from priorbench.files.digests import file_digest
from priorbench.study.audit.citation import citation_text
from priorbench.study.audit.publish import descriptions, publish
from priorbench.study.audit.terms import bundled_tables
from priorbench.study.config.resolve import resolve_config
from priorbench.study.run.lock import build_lock
from priorbench.study.run.manifest import read_manifest
from priorbench.study.run.source import KEPT_WHEEL, build_wheel, source_files
from priorbench.study.run.used import summarise_use

pytestmark = pytest.mark.slow

# ORCID's own example of an iD.
ORCID = "0000-0002-1825-0097"
AUTHOR = {"name": "Family, <b>Given</b>", "orcid": ORCID, "affiliation": "An institute"}
MINE = "import pytest\ndef mean(x, y, rng):\n    return [y.mean(), 0, 0, 0]\n"
CONFIG = small_study(methods=["least_squares", {"name": "mine", "function": "mine.py:mean"}])
CONFIG["report"] = {"figures": []}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A study from an edited priorbench, with a person's files among ours. It is run again with
    authors, after one block's record is given another SciPy."""
    folder = tmp_path_factory.mktemp("made")
    project = folder / "project"
    env = editable_copy(project)
    (project / "src/priorbench/added.py").write_text("WHEN = 'before the run'\n")
    for name in ("config.yaml", "scripts/private.py", "workflow/studies/data/private.csv"):
        (project / name).write_text("confidential")
    (folder / "mine.py").write_text(MINE)
    _, said = run_study(CONFIG, folder, "--cores", 1, env=env)
    assert fits_computed(folder) == 8
    assert "environments" not in said
    assert "results come from" not in (folder / "out/report.html").read_text("utf-8")
    publish(folder / "out", folder / "nameless")

    pack = next(folder.glob("out/provenance/packs/*.json"))
    record = folder / f"out/provenance/{json.loads(pack.read_bytes())['kept'][0]}.json"
    facts = json.loads(record.read_bytes())
    facts["environment"]["id"] = "env-earlier"
    facts["environment"]["packages"]["scipy"] = "0.9"
    record.write_text(json.dumps(facts))
    credited = CONFIG | {"authors": [AUTHOR], "licence": "cc-by-4.0"}
    _, said = run_study(credited, folder, "--cores", 1, env=env)
    (folder / "said").write_text(said)
    edit(project / "src/priorbench/added.py", "before", "after")
    assert run_study(credited, folder, env=env)[0] == set()
    cli("publish", folder / "out", folder / "copy", env=env)
    return folder


def files_of(folder):
    return {f.relative_to(folder).as_posix(): f for f in folder.rglob("*") if f.is_file()}


def test_the_copy_has_the_source_of_the_run_and_nothing_private(made):
    with zipfile.ZipFile(next(made.glob("copy/source/*.whl"))) as wheel:
        assert b"before the run" in wheel.read("priorbench/added.py")
        contents = [wheel.read(name) for name in wheel.namelist()]
    contents += [file.read_bytes() for file in files_of(made / "copy").values()]
    for private in ("confidential", str(made), sys.prefix, str(ROOT)):
        assert not any(private.encode() in content for content in contents)


def test_the_wheel_holds_all_that_the_workflow_needs():
    listed = ["git", "ls-files", "src", "workflow", "Snakefile", "LICENSE"]
    tracked = subprocess.run(listed, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert {ROOT / name for name in tracked.splitlines()} <= set(source_files().values())
    with zipfile.ZipFile(io.BytesIO(build_wheel())) as wheel:
        assert {entry.date_time for entry in wheel.infolist()} == {(1980, 1, 1, 0, 0, 0)}


def test_the_lock_has_the_users_packages_and_their_dependencies(made):
    lines = (made / "copy/source/requirements.lock").read_text().splitlines()
    assert {f"{name}=={version(name)}" for name in ("numpy", "pytest", "iniconfig")} <= set(lines)
    assert not any(line.startswith(("ruff", "priorbench")) for line in lines)


def test_a_compiled_module_under_its_own_name_is_part_of_its_package():
    places = {"scipy": "/lib/scipy", "_ni_label": "/lib/scipy/_ni_label.so", "six": "/lib/six.py"}
    states = {name: {"name": name, "location": place} for name, place in places.items()}
    assert list(summarise_use([{"packages": states}])["packages"]) == ["scipy", "six"]


def test_a_package_from_a_folder_is_not_asked_of_an_index(tmp_path, monkeypatch):
    info = tmp_path / "inhouse-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: inhouse\nVersion: 1.0\n")
    (info / "direct_url.json").write_text(json.dumps({"url": tmp_path.as_uri()}))
    monkeypatch.syspath_prepend(tmp_path)
    lock = build_lock([{"name": "inhouse", "version": "1.0"}, {"name": "loose", "version": None}])
    assert lock["unlisted"] == {"inhouse": "1.0", "loose": None}
    assert "inhouse" not in lock["packages"] and str(tmp_path) not in json.dumps(lock)


def test_the_report_and_the_readme_give_the_same_command(made):
    readme = (made / "copy/README.md").read_text("utf-8")
    (command,) = (line for line in readme.splitlines() if line.startswith("uv run"))
    assert command.endswith("--trust") and command in (made / "copy/report.html").read_text("utf-8")


def test_the_manifest_and_the_crate_list_every_file(made):
    files = files_of(made / "copy")
    outputs = json.loads(files["manifest.json"].read_bytes())["outputs"]
    assert {name: facts["sha256"] for name, facts in outputs.items()} == {
        name: file_digest(file) for name, file in files.items() if name != "manifest.json"
    }
    crate = ROCrate(made / "copy")
    assert {part.id for part in crate.data_entities} == files.keys() - {"ro-crate-metadata.json"}
    assert crate.mainEntity.id == "source/Snakefile"
    assert crate.get("#run")["instrument"] is crate.mainEntity
    assert {part.id for part in crate.get("#run")["object"]} == {"config.yaml", "mine.py"}


def test_a_licence_that_the_citation_format_lacks_is_given_by_its_address():
    citation = yaml.safe_load(citation_text(CONFIG | {"licence": "CDLA-Permissive-2.0"}))
    assert "license" not in citation
    assert citation["license-url"].endswith("/CDLA-Permissive-2.0.html")


def test_every_bundled_table_has_its_terms_and_a_copy_passes_them_on():
    assert set(bundled_tables()) == {file.name for file in DATASETS.glob("*.csv")}
    manifest = read_manifest(ROOT / "results/real")
    manifest["config"]["licence"] = "MIT"
    texts = descriptions(manifest, ["data/college.csv"], [], [], [])
    assert "ISLR. GPL-2.0-only." in texts["README.md"]
    entities = {one["@id"]: one for one in json.loads(texts["ro-crate-metadata.json"])["@graph"]}
    assert entities["data/college.csv"]["license"] == "GPL-2.0-only"


def test_authors_and_a_licence_refit_nothing_and_are_never_invented(made):
    assert fits_computed(made) == 0
    citation = yaml.safe_load((made / "copy/CITATION.cff").read_bytes())
    # cffconvert looks for this line before it parses the file.
    assert (made / "copy/CITATION.cff").read_text("utf-8").startswith("cff-version: 1.2.0")
    assert citation["license"] == "CC-BY-4.0"
    assert citation["authors"][0]["family-names"] == "Family"
    assert ROCrate(made / "copy").root_dataset["author"][0].id == f"https://orcid.org/{ORCID}"
    assert "&lt;b&gt;Given" in (made / "copy/report.html").read_text("utf-8")
    assert "<b>" not in (made / "copy/README.md").read_text("utf-8")

    citation = yaml.safe_load((made / "nameless/CITATION.cff").read_bytes())
    assert citation["authors"] == [{"name": "anonymous"}] and "license" not in citation
    assert "author" not in ROCrate(made / "nameless").root_dataset


@pytest.mark.parametrize(
    ("credit", "message"),
    [
        ({"licence": "free for all"}, "SPDX"),
        ({"licence": "MIT OR Apache-2.0"}, "one SPDX"),
        ({"authors": [AUTHOR | {"orcid": ORCID[:-1] + "8"}]}, r"authors\[1\].orcid.*check digit"),
        ({"authors": [{"orcid": ORCID}]}, "name"),
    ],
)
def test_bad_credit_is_refused(credit, message):
    with pytest.raises(InputError, match=message):
        resolve_config(small_study() | credit)


def test_the_run_and_the_report_name_what_differs_between_environments(made):
    note = f"2 environments, which differ in scipy (0.9, {version('scipy')})."
    assert note in " ".join((made / "said").read_text().split())
    assert note in (made / "out/report.html").read_text("utf-8")


def test_a_copy_of_a_copy_is_the_same_and_an_edited_readme_stays(made, tmp_path):
    publish(made / "copy", tmp_path)
    assert files_of(tmp_path).keys() == files_of(made / "copy").keys()
    first, second = (
        json.loads((f / "manifest.json").read_bytes()) for f in (made / "copy", tmp_path)
    )
    assert first["omitted"] == second["omitted"]
    (tmp_path / "README.md").write_text("mine")
    publish(made / "out", tmp_path)
    assert (tmp_path / "README.md").read_text() == "mine"
    assert "README.md" not in json.loads((tmp_path / "manifest.json").read_bytes())["outputs"]


def test_a_changed_source_is_not_published(made, tmp_path):
    shutil.copytree(made / "out", tmp_path / "out", symlinks=True)
    (tmp_path / "out" / KEPT_WHEEL).write_bytes(b"other")
    with pytest.raises(InputError, match="missing or changed"):
        publish(tmp_path / "out", tmp_path / "copy")


def test_a_programs_path_stays_out_of_the_copy(made, tmp_path):
    shutil.copytree(made / "out", tmp_path / "out", symlinks=True)
    manifest = json.loads((tmp_path / "out/manifest.json").read_bytes())
    method = {"name": "r", "command": ["/private/bin/Rscript", "-e", "1"]}
    manifest["config"]["simulation"]["methods"].append(method)
    manifest["config"]["own"]["digests"]["/private/bin/Rscript -e 1"] = "digest"
    (tmp_path / "out/manifest.json").write_text(json.dumps(manifest))
    assert "these programs need: Rscript" in " ".join(publish(tmp_path / "out", tmp_path / "copy"))
    assert not any(b"/private" in f.read_bytes() for f in files_of(tmp_path / "copy").values())


@pytest.mark.parametrize("old", ["1/study", "2/study", "2/published"])
def test_earlier_formats_are_published_and_say_what_they_lack(old, tmp_path):
    lack = "lacks priorbench's source and a lock"
    assert lack in " ".join(publish(ROOT / "tests/formats" / old, tmp_path))
    assert lack in (tmp_path / "README.md").read_text("utf-8")
    assert ROCrate(tmp_path).mainEntity is None
