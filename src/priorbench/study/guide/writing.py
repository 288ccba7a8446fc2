"""The guide, the README's findings and the index of the reports, as text."""

import itertools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2

from priorbench.assess.ranking import FEWEST_RANKED
from priorbench.report import numbers
from priorbench.study.guide import advice, beyond_prediction, kept_effect
from priorbench.study.guide.index_page import index_page
from priorbench.study.results import StudyResults, load_study
from priorbench.study.simulation.report import findings as simulation
from priorbench.study.stages.consistency import report as consistency

# The copy that each study's verdict on the default is read from. A challenge holds all of its
# parent's fits, and those of the outside rivals.
_OF_THE_DEFAULT = {name: f"{name}-rivals" for name in ("sparsity", "noise", "real")}
STUDIES = (*itertools.chain(*_OF_THE_DEFAULT.items()), "effects", "paper")
# The tables of `real` that played no part in choosing the default.
_NEW_TABLES = (
    "hepatic_injury",
    "doctor_visits",
    "biomass",
    "chemical_yield",
    "ames",
    "stroke",
    "alzheimer",
    "credit",
)
_FINDINGS = re.compile(r"(?<=<!-- findings -->\n).*(?=<!-- end of findings -->)", re.DOTALL)


def documents(root: Path) -> dict[Path, str]:
    """Each generated file of a clone, with the text that its published studies give it."""
    studies = {name: load_study(root / "results" / name) for name in STUDIES}
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(_facts(studies))
    guide, findings = (environment.get_template(f"{n}.md").render() for n in ("guide", "findings"))
    readme = (root / "README.md").read_text("utf-8")
    return {
        root / "docs" / "guide.md": guide,
        root / "results" / "index.html": index_page(studies, findings, guide),
        root / "README.md": _FINDINGS.sub(lambda _: findings, readme),
    }


def _facts(studies: Mapping[str, StudyResults]) -> dict[str, Any]:
    fits = beyond_prediction.described_fits(studies["sparsity"])
    return {
        **studies,
        "n": numbers,
        "simulation": simulation,
        "consistency": consistency,
        "copies": _OF_THE_DEFAULT,
        "standings": {
            name: advice.standing_in(studies[of]) for name, of in _OF_THE_DEFAULT.items()
        },
        "on_new_tables": advice.standing_in(studies[_OF_THE_DEFAULT["real"]], _NEW_TABLES),
        "kept": kept_effect.cases_in(studies["effects"]),
        "fewest_ranked": FEWEST_RANKED,
        "sparse_share": beyond_prediction.SPARSE_SHARE,
        "selection": beyond_prediction.selection(fits),
        "coverage": beyond_prediction.coverage(fits),
    }
