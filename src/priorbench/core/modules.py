"""Packages in which each module is one choice: a prior, a family or a stage."""

import pkgutil
from collections.abc import Iterable
from importlib import import_module
from typing import Any


def choices_in(package_path: Iterable[str]) -> list[str]:
    """Their names. Nothing is imported, so help and a typo are answered at once."""
    return [found.name for found in pkgutil.iter_modules(package_path) if found.name != "parts"]


def definition(reference: str) -> Any:
    """What "module:name" stands for."""
    module, _, name = reference.partition(":")
    return getattr(import_module(module), name)
