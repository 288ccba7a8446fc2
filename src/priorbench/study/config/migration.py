"""Configs that earlier releases stored with their results, brought up to date."""

import copy
from typing import Any


def migrated(config: dict[str, Any], format_version: int) -> dict[str, Any]:
    """The config that gives, today, the data sets that the stored one gave then."""
    config = copy.deepcopy(config)
    if format_version <= 2:
        # Formulas learnt their knots and centres from the whole table.
        for condition in config.get("simulation", {}).get("conditions", {}).values():
            varies_formula = "data.formula" in condition.get("vary", {})
            if "formula" in condition.get("data", {}) or varies_formula:
                condition.setdefault("data", {}).setdefault("learn_from", "table")
    return config
