"""The CITATION.cff of a published copy."""

from collections.abc import Mapping
from typing import Any

from priorbench.study.config.yaml_file import as_yaml

CITATION = "CITATION.cff"
# The format takes only the identifiers of 2021 by name, and any licence by its address.
_KNOWN_TO_CFF = {
    *("CC0-1.0", "CC-BY-4.0", "CC-BY-SA-4.0", "CC-BY-NC-4.0", "CC-BY-NC-SA-4.0", "CC-BY-ND-4.0"),
    *("MIT", "Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "MPL-2.0", "ODbL-1.0", "PDDL-1.0"),
    *("GPL-2.0-only", "GPL-2.0-or-later", "GPL-3.0-only", "GPL-3.0-or-later"),
}


def title_of(config: Mapping[str, Any]) -> str:
    return str(config.get("report", {}).get("title", f"The priorbench study “{config['name']}”"))


def description_of(config: Mapping[str, Any]) -> str:
    usual = f"The report, tables and figures of a priorbench study, with seed {config['seed']}."
    return str(config.get("report", {}).get("aims", usual))


def citation_text(config: Mapping[str, Any]) -> str:
    authors = [_person(author) for author in config.get("authors", [])]
    citation = {
        "cff-version": "1.2.0",
        "message": "If you use these results, please cite them.",
        "type": "dataset",
        "title": title_of(config),
        "abstract": description_of(config),
        # The format requires an author, and has this word for none.
        "authors": authors or [{"name": "anonymous"}],
    }
    if licence := config.get("licence"):
        address = f"https://spdx.org/licenses/{licence}.html"
        citation |= {"license": licence} if licence in _KNOWN_TO_CFF else {"license-url": address}
    return as_yaml(citation)


def _person(author: Mapping[str, str]) -> dict[str, str]:
    """Only a comma tells which part of a name is the family's. Without one, it is kept whole."""
    family, _, given = author["name"].partition(",")
    person = {"family-names": family.strip(), "given-names": given.strip()}
    person |= {key: author.get(key, "") for key in ("orcid", "affiliation")}
    return {key: value for key, value in person.items() if value}
