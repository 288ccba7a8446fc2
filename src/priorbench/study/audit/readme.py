"""The README of a published copy, and what the copy lacks to stand alone."""

from collections.abc import Iterator, Sequence

from priorbench.report.text_table import markdown_text
from priorbench.study.audit import recipe
from priorbench.study.audit.citation import title_of
from priorbench.study.audit.light_copy import is_dispensable
from priorbench.study.audit.terms import tables_used
from priorbench.study.run.manifest import COMPRESSED, Manifest, all_records
from priorbench.study.simulation.summaries.details import DETAILS

README = "README.md"


def shortcomings(manifest: Manifest) -> Iterator[str]:
    source = manifest["source"]
    if "wheel" not in source:
        yield "The copy lacks priorbench's source and a lock, which that release did not keep."
        if source["commit"]:
            changes = ", with changes that were not committed" if source["dirty"] else ""
            yield f"It was made by commit {source['commit']}{changes}."
        return
    if unlisted := recipe.unlisted_packages(manifest["lock"]):
        yield f"The lock lacks what came from no package index: {', '.join(unlisted)}."
    methods = manifest["config"].get("simulation", {}).get("methods", [])
    if programs := sorted({method["command"][0] for method in methods if "command" in method}):
        yield f"The lock does not cover what these programs need: {', '.join(programs)}."
    others = manifest["used"]["other_files"]
    if outside := sorted({file["name"] for file in others if not file["package"]}):
        yield f"The copy lacks files that the code read from elsewhere: {', '.join(outside)}."
    if len(manifest["environments"]) > 1:
        yield "The files come from several environments. The lock is of the last."


def readme_text(manifest: Manifest, left_out: Sequence[str], results: Sequence[str]) -> str:
    """`left_out` are the user's files that the copy does not hold, and `results` those it does."""
    config = manifest["config"]
    parts = [
        f"# {markdown_text(title_of(config))}",
        "Start with [report.html](report.html). Its numbers are in `tables/`, the study is "
        "`config.yaml`, and `manifest.json` has every file's checksum.",
    ]
    absent = [
        name for name in all_records(manifest) if is_dispensable(name) and name not in results
    ]
    if absent or any(name.endswith(COMPRESSED) for name in results):
        parts.append(
            "To keep this copy small, large tables are compressed, and some figures and LaTeX "
            "tables may be left out. R and pandas read a `.csv.xz` file as it is, and "
            "`priorbench unpack . ../whole` writes them all as plain files."
        )
    if DETAILS in absent:
        parts.append(f"`{DETAILS}` is left out too. Only a run of the study makes it again.")
    if "authors" in config:
        parts.append(
            f"Authors: {markdown_text('; '.join(one['name'] for one in config['authors']))}"
        )
    parts.append(f"Licence: {config.get('licence', 'none is given')}.")
    if tables := tables_used(config):
        parts.append("These tables are other people's, and keep their own terms:")
        parts.append(
            "\n".join(
                f"- {markdown_text(name)}: {markdown_text(terms.credit)}. {terms.licence}."
                for name, terms in tables.items()
            )
        )
    parts.append("## Check it")
    if "wheel" in manifest["source"]:
        python = manifest["lock"]["python"]
        parts += [
            f"`{recipe.SOURCE}/` holds the priorbench that made this study, under its own licence, "
            "and the version of every package. The tables in its wheel keep their own terms, "
            "which are listed there. In this folder, one command installs them and "
            "checks the results. It runs the code that is in this copy.",
            f"```sh\n{recipe.uv_command(config, python)}\n```",
            "Or, with pip:",
            f"```sh\n{recipe.pip_command(config, python)}\n```",
            "To run the whole study again, put `run . --out ../again` in place of `verify` and "
            "what follows it.",
        ]
    else:
        parts += [
            "Install priorbench, and run this here:",
            f"```sh\n{recipe.verify_command(config)}\n```",
        ]
    if left_out:
        parts.append(
            "These files are left out, but for their checksums: "
            f"{markdown_text(', '.join(left_out))}. "
            "If you have them, name their folder with `--data FOLDER`."
        )
    parts += map(markdown_text, shortcomings(manifest))
    return "\n\n".join(parts) + "\n"
