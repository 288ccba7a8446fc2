"""A fit as text for people, and as plain values for programs."""

from collections.abc import Collection
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from priorbench.api.results.curves import curve_lines
from priorbench.api.results.effect_words import kept_sentences
from priorbench.api.results.fit_parts import FitParts
from priorbench.api.results.validation import as_frame, on_horizon, side_by_side
from priorbench.data.dataset import Roles
from priorbench.data.design import Design
from priorbench.families.parts.family import Family
from priorbench.report.text_table import json_ready, text_table

_LIKELY_OUTLIER, _MOST_LACKED = 0.5, 10
_MOST_SLOPES, _STRONGEST = 40, 20
_NOTABLE_SHARE, _MOST_PREDICTED = 0.02, 5


_FORMATS = {"mcse": ".2g", "ess": ".0f", "rhat": ".3f", "due_to_gaps": ".0%"}


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def strongest_first(
    fit: FitParts, summary: pd.DataFrame, also: Collection[str] = ()
) -> pd.DataFrame:
    """Of a wide fit, the kept slopes, those with the largest effect of one sd, and `also`."""
    p, design, first = len(fit.design.names), fit.design, int(fit.family.has_intercept)
    if p <= _MOST_SLOPES:
        return summary
    effects = np.abs(fit.fitted.coefficients[1:] * fit.record.spreads)
    ranked = np.argsort(-effects, kind="stable")
    others = [j for j in ranked if design.names[j] in also]
    order = dict.fromkeys([*design.columns_of(fit.record.kept), *ranked[:_STRONGEST], *others])
    return summary.iloc[
        [*range(first), *(first + j for j in order), *range(first + p, len(summary))]
    ]


def response_line(design: Design, event: str | None) -> str:
    return design.outcome_name if design.is_timed else event_line(design, event)


def event_line(design: Design, event: str | None) -> str:
    name = design.response_name
    # A comparison says by itself what the event is.
    is_comparison = design.is_timed and event == "1" and name not in design.response_columns
    return name if event is None or is_comparison else f"{name} = {event}"


def timing_lines(fit: FitParts) -> list[str]:
    record = fit.record
    if record.events is None:
        return []
    if record.events == record.count:
        return [f"{record.events:,}: every row has one, and no time is censored"]
    return [
        f"{record.events:,}, where {event_line(fit.design, record.event)}; the other "
        f"{record.count - record.events:,} times are censored"
    ]


def family_line(family: Family, roles: Roles) -> str:
    extra = f", exposure {roles.exposure}" if roles.exposure else ""
    extra += f", out of {roles.trials}" if roles.trials else ""
    return f"{family.name}, {family.link.replace('_', ' ')} link{extra}"


def group_lines(fit: FitParts) -> list[str]:
    lines = []
    for place, term in enumerate(fit.design.clusters):
        effects = fit.require_posterior().random_effects[place]
        of_intercepts, *of_slopes = np.mean(effects.sds, axis=(1, 2))
        line = f"{term.count:,} of {term.name}, whose intercepts have an sd of about "
        slopes = (
            f", and their slopes on {name} one of about {sd:.3g}"
            for name, sd in zip(effects.slopes.names, of_slopes, strict=True)
        )
        lines.append(f"{line}{of_intercepts:.3g}{''.join(slopes)}")
    return lines


def dropped_lines(fit: FitParts) -> list[str]:
    each = [f"{name} ({count:,})" for name, count in fit.record.dropped_for.items()]
    more = f" and {len(each) - _MOST_LACKED} more" if len(each) > _MOST_LACKED else ""
    return [f"rows that lack {', '.join(each[:_MOST_LACKED])}{more}"] if each else []


def gap_lines(fit: FitParts) -> list[str]:
    missingness, pooling = fit.record.missingness, fit.fitted.pooling
    if not fit.is_imputed:
        return []
    how = f"The draws from {pooling.tables} completed tables are pooled."
    if fit.fitted.posterior is None:
        how = (
            f"Each estimate is the mean over {pooling.tables} completed tables, so it is 0 only "
            "if it is 0 in all."
        )
    # A projection may have left out every column that has gaps.
    return [
        missingness.sentence() if missingness else "Only the full fit's terms have missing values.",
        how,
    ]


def interval_lines(fit: FitParts) -> list[str]:
    """Which intervals can be reported."""
    lines, found = [], fit.fitted.predictability
    clear = [name for name, share in found.items() if share.lower >= _NOTABLE_SHARE]
    for name in sorted(clear, key=lambda name: -found[name].r2)[:_MOST_PREDICTED]:
        r2, lower, upper = found[name]
        lines.append(
            f"The shrunk columns predict {r2:.0%} of the variance of {name} (90% interval "
            f"{lower:.0%} to {upper:.0%}), so they may confound it. Its interval allows for that."
        )
    if len(clear) > _MOST_PREDICTED:
        lines.append(f"They predict {counted(len(clear) - _MOST_PREDICTED, 'more kept column')}.")
    if fit.record.has_shrunk_slopes:
        lines.append(
            "A shrunk slope's interval often misses a true effect; for one to report, name its "
            "term in --keep."
        )
    return lines


def performance_text(found: dict[str, Any]) -> str:
    text = f"Performance on new rows, by {found['method']}\n{text_table(as_frame(found))}"
    if horizon := on_horizon(found):
        text += f"\n{horizon}"
    if named := found.get("groups"):
        text += (
            f"\n\nIn each held-out group, with standard errors\n{text_table(side_by_side(named))}"
        )
    return text


def intercepts_text(rows: list[dict[str, Any]]) -> str:
    """`rows` are those of `Fit.random_intercepts`, with its index as columns."""
    sections = []
    for term, table in pd.DataFrame(rows).groupby("term", sort=False):
        shown = table.drop(columns="term").set_index("group").dropna(axis=1, how="all")
        slope, _, group = str(term).rpartition(" | ")
        what = f"slope on {slope}" if slope else "intercept"
        sections.append(
            f"The {what} of each {group}, as a departure from the overall one\n"
            + text_table(shown, _FORMATS)
        )
    return "\n\n".join(sections)


def _criteria(fit: FitParts) -> dict[str, float] | None:
    is_plain = not (fit.record.is_projection or fit.design.clusters or fit.is_imputed)
    if fit.family.is_linear or not (is_plain and fit.design.has_rows and fit.fitted.posterior):
        return None
    return {"deviance": fit.deviance()} | fit.dic() | fit.loo()


def _of_groups(fit: FitParts, rows: list[Any]) -> dict[str, Any]:
    """By term, from the rows of the summary."""
    posterior, found = fit.require_posterior(), {}
    by_name = dict(zip(posterior.scalars, rows[len(fit.names) :], strict=True))
    for term, effects in zip(fit.design.clusters, posterior.random_effects, strict=True):
        first, *others = effects.scalars
        found[term.name] = {"groups": term.count, "sd": by_name[first]}
        if others:
            found[term.name]["slopes"] = {name: by_name[name] for name in others}
    return found


def fit_dict(
    fit: FitParts, level: float, rule: str, threshold: float, exponentiate: bool
) -> dict[str, Any]:
    rows, family = fit.summary(level).to_dict("records"), fit.family
    content: dict[str, Any] = {
        "coefficients": dict(zip(fit.names, rows, strict=False)),
        "sigma": None,
    }
    if family.dispersion and len(rows) > len(fit.names):
        content[family.dispersion] = rows[len(fit.names)]
    if fit.design.clusters:
        content["random_intercepts"] = _of_groups(fit, rows)
    if fit.is_imputed:
        missingness = fit.record.missingness
        counts = asdict(missingness) if missingness else {}
        content["imputation"] = counts | {"tables": fit.fitted.pooling.tables}
    others = {
        "warnings": fit.warnings,
        "converged": fit.fitted.converged,
        "family": family.name,
        "link": family.link,
        "event": fit.record.event,
        "prior": list(fit.fitted.statement),
        "learnt": fit.fitted.learnt or None,
        "predictability": {
            name: share._asdict() for name, share in fit.fitted.predictability.items()
        }
        or None,
        "level": level,
        "kept_effects": kept_sentences(fit, level) or None,
        "selected": fit.selected(rule, level, threshold),
        "log_marginal_likelihood": fit.record.log_marginal_likelihood,
        "criteria": _criteria(fit),
    }
    if family.kind.is_timed:
        others |= {"events": fit.record.events, "horizon": family.horizon}
    if exponentiate:
        others["ratios"] = fit.summary(level, True).to_dict("index")
    return dict(json_ready(content | others))


def fit_text(
    fit: FitParts, level: float, rule: str, threshold: float, exponentiate: bool, every_term: bool
) -> str:
    design, whole = fit.design, fit.summary(level, exponentiate).dropna(axis=1, how="all")
    summary = whole if every_term else strongest_first(fit, whole)
    response = response_line(design, fit.record.event)
    seen = f", seen {fit.record.count:,} times in all" if design.dataset.roles.weights else ""
    how = (
        f"{100 * level:g}% interval"
        if rule == "interval"
        else f"scaled neighbourhood at {threshold:g}"
    )
    bounds = f"lower and upper bound the central {100 * level:g}% interval."
    if "lower" not in summary:
        bounds, how = "This method gives an estimate, with no interval.", "a non-zero estimate"
    if exponentiate:
        bounds = f"Each slope is given as its {fit.family.ratio_name}, exp(β).\n{bounds}"
    if len(summary) < len(whole):
        bounds = (
            f"These are the strongest of {len(design.names):,} slopes, by the effect of one sd. "
            f"For them all, use --all, or summary() in Python.\n{bounds}"
        )
    if "due_to_gaps" in summary:
        bounds += "\ndue_to_gaps is the share of the variance that the missing values add."
        if "rhat" in summary:
            bounds += " ess and rhat are the worst of any table."
    rows = fit.record.rows
    opening = kept_sentences(fit, level)
    lines = [
        *([*opening, ""] if opening else []),
        f"Response: {response} ({rows} rows{seen}, {counted(len(design.names), 'predictor')})",
        f"Family:   {family_line(fit.family, design.dataset.roles)}",
        *(f"Events:   {line}" for line in timing_lines(fit)),
        *(f"Left out: {line}" for line in dropped_lines(fit)),
        *(f"Groups:   {line}" for line in group_lines(fit)),
        *(
            f"{label:10}{line}"
            for label, line in zip(("Missing:", ""), gap_lines(fit), strict=False)
        ),
        "",
        text_table(summary, _FORMATS),
        "",
        bounds,
        f"Selected by {how}: {', '.join(fit.selected(rule, level, threshold)) or 'none'}",
    ]
    lines += [*curve_lines(fit, level), *interval_lines(fit)]
    if fit.fitted.learnt:
        lines.append(fit.fitted.learnt)
    if fit.fitted.exact and fit.design.has_rows:
        chances = fit.cases()["outlier_probability"]
        labels = ", ".join(map(str, chances.index[chances > _LIKELY_OUTLIER][:20])) or "none"
        lines.append(f"Likely outliers (error beyond 3σ), by {design.dataset.row_word}: {labels}")
    if fit.record.log_marginal_likelihood is not None:
        lines.append(f"Log marginal likelihood: {fit.record.log_marginal_likelihood:.4f}")
    if found := _criteria(fit):
        lines.append(
            f"Deviance {found['deviance']:.2f}; DIC {found['dic']:.2f} (MC error "
            f"{found['dic_mcse']:.2f}); LOO elpd {found['elpd_loo']:.2f} "
            f"(SE {found['elpd_loo_se']:.2f})"
        )
        if found["unreliable_rows"]:
            unreliable = counted(int(found["unreliable_rows"]), "row")
            lines.append(f"LOO is unreliable for {unreliable}, by Pareto k.")
    lines += ["", "Prior:    " + "\n          ".join(fit.fitted.statement)]
    if not fit.fitted.converged:
        lines.append("NOT CONVERGED: do not rely on these estimates.")
    return "\n".join(lines)
