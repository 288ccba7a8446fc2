"""What a manifest keeps of the files that a user's code read."""

from priorbench.study.run.used import summarise_use
from priorbench.user_code.usage import record_of, watching
from priorbench.user_code.workspace import workspace_of


def test_a_file_inside_a_loaded_package_is_that_packages():
    record = {
        "files": {"/site/tool/kernel.c": "a", "/site/tools.csv": "b"},
        "packages": {"tool": {"name": "tool", "version": "1", "location": "/site/tool"}},
    }
    found = {file["name"]: file["package"] for file in summarise_use([record])["other_files"]}
    assert found == {"kernel.c": "tool", "tools.csv": None}


def test_a_listed_folder_is_an_input_unless_it_is_our_own_scratch(tmp_path):
    home, tables, scratch = tmp_path / "home", tmp_path / "tables", workspace_of(tmp_path / "other")
    home.mkdir()
    tables.mkdir()
    with watching("own.py:method", home):
        assert not [*tables.iterdir(), *scratch.iterdir()]
    assert list(record_of(home)["files"]) == [str(tables)]
