"""Whether the config, the code and the descriptions in a study's folder agree with its manifest."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from priorbench.study.audit.carried_source import carried_source
from priorbench.study.audit.checks import Finding
from priorbench.study.audit.citation import CITATION
from priorbench.study.audit.crate import CRATE
from priorbench.study.audit.publish import CONFIG, code_of_publishing, descriptions
from priorbench.study.config.migration import as_it_was_run
from priorbench.study.config.own_files import own_facts
from priorbench.study.config.resolve import as_typed
from priorbench.study.config.yaml_file import read_yaml
from priorbench.study.run.manifest import Manifest, own_home, stored_name

_DISAGREES = "it does not agree with the manifest"


def check_own_files(folder: Path, manifest: Manifest) -> Iterator[Finding]:
    """The config's checksums are those that the fits were made with."""
    for name, checksum in own_facts(manifest["config"], "files").items():
        file = (own_home(manifest) / name).as_posix()
        if file in manifest["outputs"]:
            agrees = manifest["outputs"][file]["sha256"] == checksum
            if name in manifest.get("code", {}):
                agrees &= (folder / file).read_text("utf-8", "replace") == manifest["code"][name]
            yield _finding(file, agrees)


def check_copy(folder: Path, manifest: Manifest) -> Iterator[Finding]:
    outputs, carried = manifest["outputs"], carried_source(folder, manifest)
    wanted = [*carried, *([CONFIG, CRATE] if carried else [])]
    if absent := [name for name in wanted if name not in outputs]:
        yield Finding(False, f"a published copy has {absent[0]}, which the manifest does not list")
        return
    for name, content in carried.items():
        yield _finding(name, (folder / name).read_bytes() == content)
    if CONFIG in outputs:
        stored = as_it_was_run(read_yaml(folder / CONFIG), manifest["format_version"])
        yield _finding(CONFIG, stored == as_typed(manifest["config"]))
    own = own_facts(manifest["config"], "files")
    results = [
        stored_name(manifest, name)
        for name in outputs
        if name not in own and outputs[name].get("rule") != "publish"
    ]
    shared = [name for name in own if name in outputs]
    owners = [name for name in (CITATION, "README.md") if name in own or name not in outputs]
    for name, text in descriptions(manifest, shared, results, list(carried), owners).items():
        if name in outputs:
            yield _description(name, (folder / name), text, outputs[name].get("code"))


def _description(name: str, file: Path, made: str, code: str | None) -> Finding:
    stored = file.read_text("utf-8")
    if name == CRATE:
        # It is dated when it is published.
        stored, made = (json.dumps(_entities(text), sort_keys=True) for text in (stored, made))
    if stored == made or code == code_of_publishing():
        return _finding(name, stored == made)
    agrees = _credit(name, stored) == _credit(name, made)
    return _finding(name, agrees)._replace(unchecked=(f"the wording of {name}",))


def _entities(text: str) -> dict[str, Any]:
    crate = json.loads(text)
    found = {entity["@id"]: entity for entity in crate.pop("@graph")}
    found["./"].pop("datePublished", None)
    return found | {"@crate": {"@type": "Crate", **crate}}


def _credit(name: str, text: str) -> Any:
    """What must agree under any wording: the title, the authors and the licence."""
    if name == CRATE:
        entities = json.loads(text)
        people = sorted(own["name"] for own in entities.values() if own["@type"] == "Person")
        return entities["./"]["name"], entities["./"]["license"], people
    if name == CITATION:
        citation = YAML(typ="safe").load(text)
        licence = citation.get("license") or Path(citation.get("license-url", "")).stem
        return citation["title"], citation["authors"], licence
    return [line for line in text.splitlines() if line.startswith(("# ", "Authors:", "Licence:"))]


def _finding(file: str, agrees: bool) -> Finding:
    return Finding(True, "", (file,)) if agrees else Finding(False, f"{file}: {_DISAGREES}")
