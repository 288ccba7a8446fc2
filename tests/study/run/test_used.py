"""What a manifest keeps of the files that a user's code read."""

from priorbench.study.run.used import summarise_use
from priorbench.user_code.usage import content_digest


def test_a_file_inside_a_loaded_package_is_that_packages():
    record = {
        "files": {"/site/tool/kernel.c": "a", "/site/tools.csv": "b"},
        "packages": {"tool": {"name": "tool", "version": "1", "location": "/site/tool"}},
    }
    found = {file["name"]: file["package"] for file in summarise_use([record])["other_files"]}
    assert found == {"kernel.c": "tool", "tools.csv": None}


def test_a_folder_from_elsewhere_is_missed_only_if_it_held_something(tmp_path):
    (tmp_path / "scratch").mkdir()
    (tmp_path / "tables/first").mkdir(parents=True)
    record = {"files": {str(folder): content_digest(folder) for folder in tmp_path.iterdir()}}
    assert [file["name"] for file in summarise_use([record])["other_files"]] == ["tables"]
