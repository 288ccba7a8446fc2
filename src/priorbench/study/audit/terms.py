"""The terms of priorbench's own tables, which a copy passes on and its licence does not cover."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from priorbench.files.digests import file_digest
from priorbench.study.config.locations import STUDY_DATA
from priorbench.study.config.own_files import own_facts

_ROW = re.compile(r"^\| `(\w+\.csv)` \| [\d,]+ \| (.+) \| (.+) \|$", re.MULTILINE)


class Terms(NamedTuple):
    credit: str
    licence: str


def bundled_tables() -> dict[str, Terms]:
    rows = _ROW.findall((STUDY_DATA / "README.md").read_text("utf-8"))
    return {name: Terms(credit, licence) for name, credit, licence in rows}


def terms_by_checksum() -> dict[str, Terms]:
    return {file_digest(STUDY_DATA / name): terms for name, terms in bundled_tables().items()}


def tables_used(config: Mapping[str, Any]) -> dict[str, Terms]:
    """By the name that each has among the study's files."""
    known, files = terms_by_checksum(), own_facts(config, "files")
    return {name: known[digest] for name, digest in files.items() if digest in known}
