"""Digests of the code behind each rule. Snakemake itself ignores edits to imported modules."""

import ast
from collections.abc import Iterable
from pathlib import Path

from priorbench import priors
from priorbench.files.code_digest import PACKAGE, code_digest, syntax_digest
from priorbench.files.digests import file_digest, value_digest
from priorbench.priors.parts.prior import reference_to
from priorbench.study.config.locations import ROOT
from priorbench.study.stage import Stage

# Figures and tables label the priors, which they look up by name.
PRIORS = [reference_to(name, "PRIOR") for name in priors.NAMES]


def digest_of_script(script: str, also: Iterable[str | Path], wording: bool) -> str:
    """Of a script, what it imports, and `also` the modules loaded by name and the files read."""
    source, also = (ROOT / "scripts" / script).read_bytes(), list(also)
    imports = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.ImportFrom)]
    modules = [str(node.module) for node in imports] + [x for x in also if isinstance(x, str)]
    files = sorted(file_digest(file) for file in also if isinstance(file, Path))
    return value_digest([syntax_digest(source), code_digest(modules, wording), files])


def modules_of(stages: Iterable[Stage], *names: str) -> list[str]:
    modules = (stage.module(name) for stage in stages for name in names)
    return [module.__name__ for module in modules if module]


def parts_of_page(stages: list[Stage]) -> list[str | Path]:
    templates = [file for stage in stages for file in stage.templates]
    shared = list((PACKAGE / "report" / "templates").iterdir())
    return [*PRIORS, *modules_of(stages, "tables", "findings"), *templates, *shared]
