"""The CITATION.cff of a published copy."""

from collections.abc import Mapping
from typing import Any

from priorbench.study.config.yaml_file import as_yaml

CITATION = "CITATION.cff"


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
    if "licence" in config:
        citation["license"] = config["licence"]
    return as_yaml(citation)


def _person(author: Mapping[str, str]) -> dict[str, str]:
    """Only a comma tells which part of a name is the family's. Without one, it is kept whole."""
    family, _, given = author["name"].partition(",")
    person = {"family-names": family.strip(), "given-names": given.strip()}
    person |= {key: author.get(key, "") for key in ("orcid", "affiliation")}
    return {key: value for key, value in person.items() if value}
