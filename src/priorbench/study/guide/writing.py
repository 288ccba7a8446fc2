"""The guide's page and table, and the README's findings, as text."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2

from priorbench.files.csv_text import to_csv
from priorbench.report import numbers
from priorbench.study.guide import advice, situations
from priorbench.study.results import StudyResults, load_study
from priorbench.study.simulation.report import findings as simulation
from priorbench.study.stages.aircraft import findings as aircraft

STUDIES = ("paper", "noise", "real")
_FINDINGS = re.compile(r"(?<=<!-- findings -->\n).*(?=<!-- end of findings -->)", re.DOTALL)


def documents(root: Path) -> dict[Path, str]:
    """Each generated file of a clone, with the text that its published studies give it."""
    studies = {name: load_study(root / "results" / name) for name in STUDIES}
    losses = situations.losses_by_situation(studies)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(_facts(studies, losses))
    guide, findings = (environment.get_template(f"{n}.md").render() for n in ("guide", "findings"))
    readme = (root / "README.md").read_text("utf-8")
    return {
        root / "docs" / "guide.md": guide,
        root / "docs" / "guide.csv": to_csv(losses, digits=4),
        root / "README.md": _FINDINGS.sub(lambda _: findings, readme),
    }


def _facts(studies: Mapping[str, StudyResults], losses: Any) -> dict[str, Any]:
    every, worst_cases = advice.by_situation(losses), advice.worst_cases(losses)
    known = [situation for situation in every if "best" in situation]
    return {
        **studies,
        "n": numbers,
        "rules": situations,
        "simulation": simulation,
        "aircraft": aircraft,
        "near": advice.NEAR,
        "situations": every,
        "known": known,
        "worst_cases": worst_cases,
        "everywhere": [row for row in worst_cases if row.is_prior and row.situations == len(known)],
        "winners": advice.winners_over_priors(known),
    }
