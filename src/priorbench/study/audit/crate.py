"""The description of a published copy as a Workflow Run RO-Crate."""

import json
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Any

from rocrate.model import ContextEntity, Person
from rocrate.rocrate import ROCrate

from priorbench.study.audit.citation import description_of, title_of
from priorbench.study.audit.recipe import SOURCE
from priorbench.study.audit.terms import tables_used
from priorbench.study.run.manifest import MANIFEST, Manifest

CRATE = "ro-crate-metadata.json"
_SNAKEFILE = f"{SOURCE}/Snakefile"
_PROFILES = (
    ("Process Run Crate", "https://w3id.org/ro/wfrun/process", "0.5"),
    ("Workflow Run Crate", "https://w3id.org/ro/wfrun/workflow", "0.5"),
    ("Workflow RO-Crate", "https://w3id.org/workflowhub/workflow-ro-crate", "1.0"),
)
# Python's own table of these differs between machines.
_MEDIA_TYPES = {
    ".cff": "application/yaml",
    ".csv": "text/csv",
    ".html": "text/html",
    ".json": "application/json",
    ".lock": "text/plain",
    ".md": "text/markdown",
    ".pdf": "application/pdf",
    ".png": "image/png",
    ".py": "text/x-python",
    ".rst": "text/x-rst",
    ".smk": "text/plain",
    ".tex": "application/x-tex",
    ".whl": "application/zip",
    ".xz": "application/x-xz",
    ".yaml": "application/yaml",
}


def crate_text(
    manifest: Manifest, inputs: Iterable[str], results: Iterable[str], others: Iterable[str]
) -> str:
    """The arguments name the copy's files. Without a Snakefile among them, it is a plain crate."""
    config, others = manifest["config"], list(others)
    crate = ROCrate(version="1.1")  # the version that these profiles build on
    crate.name, crate.description = title_of(config), description_of(config)
    crate.datePublished = datetime.now(UTC).date().isoformat()
    crate.license = _licence(crate, config)
    authors = [_author(crate, n, author) for n, author in enumerate(config.get("authors", []), 1)]
    if authors:
        crate.root_dataset["author"] = authors
    read = [_file(crate, name) for name in inputs]
    for name, terms in tables_used(config).items():
        if table := crate.get(name):
            table["creditText"], table["license"] = terms
    written = [_file(crate, name) for name in [*results, MANIFEST]]
    for name in others:
        if name != _SNAKEFILE:
            _file(crate, name)
    if readme := crate.get("README.md"):
        readme["about"] = crate.root_dataset
    if _SNAKEFILE in others:
        _add_run(crate, manifest, read, written)
    return json.dumps(crate.metadata.generate(), indent=1, ensure_ascii=False) + "\n"


def _file(crate: ROCrate, name: str) -> Any:
    kind = _MEDIA_TYPES.get(PurePosixPath(name).suffix, "application/octet-stream")
    return crate.add_file(dest_path=name, properties={"name": name, "encodingFormat": kind})


def _licence(crate: ROCrate, config: Mapping[str, Any]) -> Any:
    if "licence" not in config:
        return "No licence is given."  # a crate must say something here
    name = config["licence"]
    properties = {"@type": "CreativeWork", "name": name, "identifier": name}
    return crate.add(ContextEntity(crate, f"https://spdx.org/licenses/{name}", properties))


def _author(crate: ROCrate, number: int, author: Mapping[str, str]) -> Any:
    identifier = author.get("orcid", f"#author-{number}")
    person = crate.add(Person(crate, identifier, {"name": author["name"]}))
    if "affiliation" in author:
        properties = {"@type": "Organization", "name": author["affiliation"]}
        organisation = ContextEntity(crate, f"#affiliation-{number}", properties)
        person["affiliation"] = crate.add(organisation)
    return person


def _add_run(crate: ROCrate, manifest: Manifest, read: list[Any], written: list[Any]) -> None:
    workflow = crate.add_workflow(
        dest_path=_SNAKEFILE,
        main=True,
        lang="snakemake",
        lang_version=manifest["lock"]["packages"].get("snakemake"),
        properties={"name": "priorbench", "encodingFormat": "text/plain"},
    )
    workflow["version"] = manifest["source"]["wheel"]["name"].split("-")[1]
    for name, address, version in _PROFILES:
        properties = {"@type": "CreativeWork", "name": name, "version": version}
        profile = crate.add(ContextEntity(crate, f"{address}/{version}", properties))
        crate.root_dataset.append_to("conformsTo", profile)
    properties = {
        "name": f"The run of {manifest['config']['name']}",
        "description": f"{MANIFEST} has each file's checksum, rule, inputs and environment.",
        "actionStatus": "http://schema.org/CompletedActionStatus",
    }
    run = crate.add_action(workflow, "#run", object=read, result=written, properties=properties)
    crate.root_dataset.append_to("mentions", run)
