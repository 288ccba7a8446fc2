"""What a manifest keeps of the files that a user's code read."""

from priorbench.study.run.used import summarise_use


def test_a_file_inside_a_loaded_package_is_that_packages():
    record = {
        "files": {"/site/tool/kernel.c": "a", "/site/tools.csv": "b"},
        "packages": {"tool": {"name": "tool", "version": "1", "location": "/site/tool"}},
    }
    found = {file["name"]: file["package"] for file in summarise_use([record])["other_files"]}
    assert found == {"kernel.c": "tool", "tools.csv": None}
