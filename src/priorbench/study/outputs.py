"""The tables and figures of a study: which stage and rule each belongs to."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from priorbench.study.config.locations import ROOT

REPORT_SOURCES = ROOT / "workflow" / "report"


class Tables(NamedTuple):
    stage: str
    names: tuple[str, ...]


class Figure(NamedTuple):
    """Drawn by the function of the figure's name, which takes these tables."""

    topic: str
    tables: tuple[str, ...]

    @property
    def module(self) -> str:
        return f"priorbench.report.figures.{self.topic}"


TABLES_BY_RULE = {
    "summarise_simulation": Tables(
        "simulation",
        (
            *("conditions", "methods", "fits", "pmse", "paired", "empirical", "guide", "published"),
            *("coefficient_error", "intervals", "widths", "selection", "selection_levels"),
            *("convergence", "failures"),
        ),
    ),
    "trace_priors": Tables("prior_shapes", ("prior_shapes",)),
    "check_rivals": Tables("zou_hastie", ("zou_hastie",)),
    "collect_rankings": Tables("real_data", ("real_data",)),
    "judge_claims": Tables("claims", ("claims", "claim_parts")),
    "summarise_calibration": Tables("calibration", ("calibration", "calibration_ranks")),
    "check_consistency": Tables("consistency", ("consistency",)),
    "fit_aircraft": Tables(
        "aircraft",
        (
            "aircraft_posterior",
            "aircraft_dic",
            "aircraft_check",
            "aircraft_counts",
            "aircraft_residuals",
        ),
    ),
    "check_criteria": Tables(
        "criteria", ("criteria", "criteria_evidence", "robust_properties", "criteria_curves")
    ),
    "work_examples": Tables(
        "examples", ("example_inclusion", "example_models", "linear_posterior", "linear_cases")
    ),
}
FIGURES = {
    "pmse": Figure("simulation", ("pmse", "conditions", "methods")),
    "paired": Figure("simulation", ("paired", "conditions", "methods")),
    "regimes": Figure("simulation", ("paired", "conditions", "methods")),
    "rivals": Figure("simulation", ("paired", "conditions", "methods")),
    "coverage": Figure("inference", ("intervals", "conditions", "methods")),
    "selection": Figure("inference", ("selection", "conditions", "methods")),
    "prior_shapes": Figure("priors", ("prior_shapes",)),
    "calibration": Figure("calibration", ("calibration_ranks",)),
    "consistency": Figure("model_choice", ("consistency",)),
    "aircraft": Figure("glm", ("aircraft_posterior", "aircraft_counts")),
    "aircraft_residuals": Figure("glm", ("aircraft_residuals",)),
    "criteria": Figure("model_choice", ("criteria_curves",)),
    "robust_prior": Figure("model_choice", ("criteria_curves",)),
    "example_selection": Figure("examples", ("example_inclusion", "example_models")),
    "linear_cases": Figure("examples", ("linear_cases",)),
}
# What claims are judged on.
EVIDENCE = {"conditions", "methods", "fits", "paired", "widths"}
EVIDENCE |= {"criteria_evidence", "aircraft_posterior", "aircraft_dic"}
# Data for figures and audits, which are not printed.
_CSV_ONLY = {
    "fits",
    "selection_levels",
    "prior_shapes",
    "criteria_curves",
    "aircraft_residuals",
    "linear_cases",
    "calibration_ranks",
    "aircraft_counts",
}


def tables_of_study(config: Mapping[str, Any]) -> list[str]:
    return [name for made in TABLES_BY_RULE.values() if made.stage in config for name in made.names]


def figures_of_study(config: Mapping[str, Any]) -> list[str]:
    tables = set(tables_of_study(config))
    return [name for name, figure in FIGURES.items() if tables.issuperset(figure.tables)]


def typeset(tables: Iterable[str]) -> list[str]:
    return [name for name in tables if name not in _CSV_ONLY]


def csv_paths(tables: Iterable[str]) -> dict[str, str]:
    return {name: f"tables/{name}.csv" for name in tables}


def published_files(config: Mapping[str, Any]) -> list[str]:
    tables = tables_of_study(config)
    return [
        *csv_paths(tables).values(),
        *(f"tables/{name}.tex" for name in typeset(tables)),
        *(f"figures/{name}.{kind}" for name in figures_of_study(config) for kind in ("png", "pdf")),
        "report.html",
    ]


def rule_of_table(name: str) -> str:
    return next(rule for rule, made in TABLES_BY_RULE.items() if name in made.names)


def caption(kind: str, name: str) -> str:
    """One plain paragraph serves the report, LaTeX and `snakemake --report`."""
    return " ".join((REPORT_SOURCES / kind / f"{name}.rst").read_text("utf-8").split())


def caption_files(kind: str) -> tuple[Path, ...]:
    return tuple((REPORT_SOURCES / kind).glob("*.rst"))


def report_files() -> tuple[Path, ...]:
    templates = (REPORT_SOURCES / "templates").glob("[a-z]*")
    return (*caption_files("tables"), *caption_files("figures"), *templates)
