"""A fit as text for people, and as plain values for programs."""

from typing import Any

from priorbench.report.text_table import json_ready, text_table

_LIKELY_OUTLIER = 0.5


def _criteria(fit: Any) -> dict[str, float] | None:
    return (
        None
        if fit._family.is_linear
        else dict({"deviance": fit.deviance()} | fit.dic() | fit.loo())
    )


def fit_dict(fit: Any, level: float, rule: str, threshold: float) -> dict[str, Any]:
    rows, family = fit.summary(level).to_dict("records"), fit._family
    content = {"coefficients": dict(zip(fit.names, rows, strict=False)), "sigma": None}
    if len(rows) > len(fit.names):
        content[family.dispersion] = rows[-1]
    others = {
        "warnings": fit.warnings,
        "converged": fit.converged,
        "family": family.name,
        "link": family.link,
        "event": fit.event,
        "prior": fit.prior,
        "level": level,
        "selected": fit.selected(rule, level, threshold),
        "log_marginal_likelihood": fit.log_marginal_likelihood,
        "criteria": _criteria(fit),
    }
    return dict(json_ready(content | others))


def fit_text(fit: Any, level: float, rule: str, threshold: float) -> str:
    design, summary = fit._design, fit.summary(level).dropna(axis=1, how="all")
    roles, response = design.dataset.roles, design.response_name
    response += f" = {fit.event}" * (fit.event is not None)
    seen = f", seen {fit._data.count:,} times in all" * bool(roles.weights)
    extra = f", exposure {roles.exposure}" if roles.exposure else ""
    extra += f", out of {roles.trials}" if roles.trials else ""
    how = (
        f"{100 * level:g}% interval"
        if rule == "interval"
        else f"scaled neighbourhood at {threshold:g}"
    )
    bounds = f"lower and upper bound the central {100 * level:g}% interval."
    if "lower" not in summary:
        bounds, how = "This method gives an estimate, with no interval.", "a non-zero estimate"
    lines = [
        f"Response: {response} ({len(design.x)} rows{seen}, {len(design.names)} predictors)",
        f"Family:   {fit._family.name}, {fit._family.link} link{extra}",
        "Prior:    " + "\n          ".join(fit.prior),
        "",
        text_table(summary, {"mcse": ".2g", "ess": ".0f", "rhat": ".3f"}),
        "",
        bounds,
        f"Selected by {how}: {', '.join(fit.selected(rule, level, threshold)) or 'none'}",
    ]
    if fit._exact:
        chances = fit.cases()["outlier_probability"]
        rows = ", ".join(map(str, chances.index[chances > _LIKELY_OUTLIER][:20])) or "none"
        lines.append(f"Likely outliers (error beyond 3σ), by {design.dataset.row_word}: {rows}")
    if fit.log_marginal_likelihood is not None:
        lines.append(f"Log marginal likelihood: {fit.log_marginal_likelihood:.4f}")
    if found := _criteria(fit):
        lines.append(
            f"Deviance {found['deviance']:.2f}; DIC {found['dic']:.2f} (MC error "
            f"{found['dic_mcse']:.2f}); LOO elpd {found['elpd_loo']:.2f} "
            f"(SE {found['elpd_loo_se']:.2f})"
        )
        if found["unreliable_rows"]:
            lines.append(f"LOO is unreliable for {found['unreliable_rows']} rows (Pareto k > 0.7).")
    if not fit.converged:
        lines.append("NOT CONVERGED: do not rely on these estimates.")
    return "\n".join(lines)
