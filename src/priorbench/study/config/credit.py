"""A study's authors and licence."""

import re
from typing import Any

from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

from priorbench.core.errors import InputError

_ORCID = re.compile(r"(?:https://orcid\.org/)?((?:[0-9]{4}-){3}[0-9]{3}[0-9X])")


def resolve_credit(config: dict[str, Any]) -> None:
    """Write each ORCID iD as its address, and the licence as SPDX spells it."""
    for number, author in enumerate(config.get("authors", []), start=1):
        if "orcid" in author:
            author["orcid"] = _orcid(author["orcid"], f"authors[{number}].orcid")
    if "licence" in config:
        config["licence"] = _licence(config["licence"])


def _orcid(text: str, place: str) -> str:
    match = _ORCID.fullmatch(text)
    if not match:
        raise InputError(f"{place}: write four groups of four digits, joined by hyphens.")
    digits, check = match[1][:-1].replace("-", ""), match[1][-1]
    total = 0
    for digit in digits:  # ISO 7064, MOD 11-2
        total = (total + int(digit)) * 2
    if check != "0123456789X"[(12 - total % 11) % 11]:
        raise InputError(f"{place}: {text} fails its check digit, so it is mistyped.")
    return f"https://orcid.org/{match[1]}"


def _licence(text: str) -> str:
    try:
        name = str(canonicalize_license_expression(text))
    except InvalidLicenseExpression:
        name = ""
    if not re.fullmatch(r"[\w.-]+", name) or name.startswith("LicenseRef-"):
        raise InputError(f"licence: write one SPDX identifier, such as CC-BY-4.0, not {text!r}.")
    return name
