"""A fit as text for people, and as plain values for programs."""

from collections.abc import Collection
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from priorbench.api.results.validation import as_frame
from priorbench.data.dataset import Roles
from priorbench.families.parts.family import Family
from priorbench.report.text_table import json_ready, text_table

if TYPE_CHECKING:
    from priorbench.api.results.fit import Fit

RATIOS = {"logit": "odds ratio", "log": "rate ratio", "cloglog": "hazard ratio"}
_LIKELY_OUTLIER = 0.5
_MOST_SLOPES, _STRONGEST = 40, 20
_NOTABLE_SHARE, _MOST_PREDICTED = 0.02, 5


def ratio_name(family: Family) -> str | None:
    """What exp(β) is. Under the log link it is a ratio of means, and only a count's is a rate."""
    if (family.name, family.link) == ("gamma", "log"):
        return "mean ratio"
    return RATIOS.get(family.link)


_FORMATS = {"mcse": ".2g", "ess": ".0f", "rhat": ".3f", "due_to_gaps": ".0%"}


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def strongest_first(fit: "Fit", summary: pd.DataFrame, also: Collection[str] = ()) -> pd.DataFrame:
    """Of a wide fit, the kept slopes, those with the largest effect of one sd, and `also`."""
    p, design = len(fit.names) - 1, fit.parts.design
    if p <= _MOST_SLOPES:
        return summary
    effects = np.abs(fit.parts.fitted.coefficients[1:] * fit.parts.record.spreads)
    ranked = np.argsort(-effects, kind="stable")
    others = [j for j in ranked if design.names[j] in also]
    order = dict.fromkeys(
        [*design.columns_of(fit.parts.record.kept), *ranked[:_STRONGEST], *others]
    )
    return summary.iloc[[0, *(j + 1 for j in order), *range(p + 1, len(summary))]]


def response_line(name: str, event: str | None) -> str:
    return name if event is None else f"{name} = {event}"


def family_line(family: Family, roles: Roles) -> str:
    extra = f", exposure {roles.exposure}" if roles.exposure else ""
    extra += f", out of {roles.trials}" if roles.trials else ""
    return f"{family.name}, {family.link} link{extra}"


def group_lines(fit: "Fit") -> list[str]:
    return [
        f"{term.count:,} of {term.name}, whose intercepts have an sd of about "
        f"{np.median(fit.parts.posterior.random_intercepts[place].sd):.3g}"
        for place, term in enumerate(fit.parts.design.clusters)
    ]


def gap_lines(fit: "Fit") -> list[str]:
    missingness, pooling = fit.parts.record.missingness, fit.parts.record.pooling
    if pooling is None:
        return []
    how = f"The draws from {pooling.tables} completed tables are pooled."
    if fit.parts.fitted.posterior is None:
        how = (
            f"Each estimate is the mean over {pooling.tables} completed tables, so it is 0 only "
            "if it is 0 in all."
        )
    # A projection may have left out every column that has gaps.
    return [missingness.sentence() if missingness else "Only the full fit's terms have gaps.", how]


def interval_lines(fit: "Fit") -> list[str]:
    """Which intervals can be reported."""
    lines, found = [], fit.parts.fitted.predictability
    clear = [name for name, share in found.items() if share.lower >= _NOTABLE_SHARE]
    for name in sorted(clear, key=lambda name: -found[name].r2)[:_MOST_PREDICTED]:
        r2, lower, upper = found[name]
        lines.append(
            f"The shrunk columns predict {r2:.0%} of the variance of {name} (90% interval "
            f"{lower:.0%} to {upper:.0%}), so they may confound it. Its interval allows for that."
        )
    if len(clear) > _MOST_PREDICTED:
        lines.append(f"They predict {counted(len(clear) - _MOST_PREDICTED, 'more kept column')}.")
    if fit.parts.record.has_shrunk_slopes:
        lines.append(
            "A shrunk slope's interval often misses a true effect; for one to report, name its "
            "term in --keep."
        )
    return lines


def performance_text(found: dict[str, Any]) -> str:
    return f"Performance on new rows, by {found['method']}\n{text_table(as_frame(found))}"


def intercepts_text(rows: list[dict[str, Any]]) -> str:
    """`rows` are those of `Fit.random_intercepts`, with its index as columns."""
    sections = []
    for term, table in pd.DataFrame(rows).groupby("term", sort=False):
        shown = table.drop(columns="term").set_index("group").dropna(axis=1, how="all")
        sections.append(
            f"The intercept of each {term}, as a departure from the overall one\n"
            + text_table(shown, _FORMATS)
        )
    return "\n\n".join(sections)


def _criteria(fit: "Fit") -> dict[str, float] | None:
    parts = fit.parts
    if parts.family.is_linear or parts.record.is_projection or parts.design.clusters:
        return None
    if parts.record.pooling:
        return None
    if not (parts.design.has_rows and parts.fitted.posterior):
        return None
    return {"deviance": fit.deviance()} | fit.dic() | fit.loo()


def fit_dict(
    fit: "Fit", level: float, rule: str, threshold: float, exponentiate: bool
) -> dict[str, Any]:
    rows, family = fit.summary(level).to_dict("records"), fit.parts.family
    content: dict[str, Any] = {
        "coefficients": dict(zip(fit.names, rows, strict=False)),
        "sigma": None,
    }
    if family.dispersion and len(rows) > len(fit.names):
        content[family.dispersion] = rows[len(fit.names)]
    if terms := fit.parts.design.clusters:
        content["random_intercepts"] = {
            term.name: {"groups": term.count, "sd": row}
            for term, row in zip(terms, rows[-len(terms) :], strict=True)
        }
    if pooling := fit.parts.record.pooling:
        missingness = fit.parts.record.missingness
        counts = asdict(missingness) if missingness else {}
        content["imputation"] = counts | {"tables": pooling.tables}
    others = {
        "warnings": fit.warnings,
        "converged": fit.converged,
        "family": family.name,
        "link": family.link,
        "event": fit.event,
        "prior": fit.prior,
        "learnt": fit.learnt or None,
        "predictability": {name: share._asdict() for name, share in fit.parts.fitted.predictability.items()} or None,
        "level": level,
        "selected": fit.selected(rule, level, threshold),
        "log_marginal_likelihood": fit.log_marginal_likelihood,
        "criteria": _criteria(fit),
    }
    if exponentiate:
        others["ratios"] = fit.summary(level, True).to_dict("index")
    return dict(json_ready(content | others))


def fit_text(
    fit: "Fit", level: float, rule: str, threshold: float, exponentiate: bool, every_term: bool
) -> str:
    design, whole = fit.parts.design, fit.summary(level, exponentiate).dropna(axis=1, how="all")
    summary = whole if every_term else strongest_first(fit, whole)
    response = response_line(design.response_name, fit.event)
    seen = f", seen {fit.parts.record.count:,} times in all" if design.dataset.roles.weights else ""
    how = (
        f"{100 * level:g}% interval"
        if rule == "interval"
        else f"scaled neighbourhood at {threshold:g}"
    )
    bounds = f"lower and upper bound the central {100 * level:g}% interval."
    if "lower" not in summary:
        bounds, how = "This method gives an estimate, with no interval.", "a non-zero estimate"
    if exponentiate:
        bounds = f"Each slope is given as its {ratio_name(fit.parts.family)}, exp(β).\n{bounds}"
    if len(summary) < len(whole):
        bounds = (
            f"These are the strongest of {len(design.names):,} slopes, by the effect of one sd. "
            f"For them all, use --all, or summary() in Python.\n{bounds}"
        )
    if "due_to_gaps" in summary:
        bounds += "\ndue_to_gaps is the share of the variance that the missing values add."
        if "rhat" in summary:
            bounds += " ess and rhat are the worst of any table."
    rows = fit.parts.record.rows
    lines = [
        f"Response: {response} ({rows} rows{seen}, {counted(len(design.names), 'predictor')})",
        f"Family:   {family_line(fit.parts.family, design.dataset.roles)}",
        *(f"Groups:   {line}" for line in group_lines(fit)),
        *(f"{label:10}{line}" for label, line in zip(("Gaps:", ""), gap_lines(fit), strict=False)),
        "Prior:    " + "\n          ".join(fit.prior),
        "",
        text_table(summary, _FORMATS),
        "",
        bounds,
        f"Selected by {how}: {', '.join(fit.selected(rule, level, threshold)) or 'none'}",
    ]
    lines += interval_lines(fit)
    if fit.learnt:
        lines.append(fit.learnt)
    if fit.parts.fitted.exact and fit.parts.design.has_rows:
        chances = fit.cases()["outlier_probability"]
        labels = ", ".join(map(str, chances.index[chances > _LIKELY_OUTLIER][:20])) or "none"
        lines.append(f"Likely outliers (error beyond 3σ), by {design.dataset.row_word}: {labels}")
    if fit.log_marginal_likelihood is not None:
        lines.append(f"Log marginal likelihood: {fit.log_marginal_likelihood:.4f}")
    if found := _criteria(fit):
        lines.append(
            f"Deviance {found['deviance']:.2f}; DIC {found['dic']:.2f} (MC error "
            f"{found['dic_mcse']:.2f}); LOO elpd {found['elpd_loo']:.2f} "
            f"(SE {found['elpd_loo_se']:.2f})"
        )
        if found["unreliable_rows"]:
            unreliable = counted(int(found["unreliable_rows"]), "row")
            lines.append(f"LOO is unreliable for {unreliable}, by Pareto k.")
    if not fit.converged:
        lines.append("NOT CONVERGED: do not rely on these estimates.")
    return "\n".join(lines)
