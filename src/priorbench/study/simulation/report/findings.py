"""The facts behind the report's sentences, each computed from the tables."""

import re
from collections.abc import Collection, Mapping
from itertools import product
from typing import Any

from priorbench import priors
from priorbench.assess import bootstrap, estimate
from priorbench.assess.summaries import RELATIVE_PRECISION
from priorbench.report.tables import FitCount, Tables, labels
from priorbench.study.simulation.design import choices
from priorbench.study.simulation.design.cells import cells_of
from priorbench.study.simulation.report import advice, challenge, estimand_findings, overview
from priorbench.study.simulation.report.claims import SPARSE_PRIORS
from priorbench.study.simulation.report.figure_choices import chosen_figures
from priorbench.study.simulation.report.warning_words import warning_in_words
from priorbench.study.simulation.summaries.medians import paired_among, within_paper
from priorbench.study.simulation.summaries.published import quoted

SHRINKAGE = priors.NAMES
__all__ = [
    "advice",
    "overview",
    "warning_in_words",
]  # the templates reach these through this module
RESAMPLES, FEWEST_FOR_INTERVAL = bootstrap.RESAMPLES, bootstrap.FEWEST_FOR_INTERVAL
reference_of = choices.reference_of
MOST_SLOPES = estimate.MOST_SLOPES
main_estimands, inherited_methods = choices.main_estimands, choices.inherited_methods
of_estimand, of_challenge = estimand_findings.opening, challenge.opening
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def concludes(config: Mapping[str, Any], tables: Tables) -> bool:
    """Whether the report may name winners: it is no trial, and has replicates for an interval."""
    is_trial = config.get("report", {}).get("trial")
    return not is_trial and bool(tables["differences"]["lower"].notna().any())


def opening_figure(config: Mapping[str, Any], tables: Tables, figures: Collection[str]) -> str:
    """The one that shows the first findings; "" if there are none."""
    if not concludes(config, tables):
        return ""
    has_regimes = "claims" in config and "regimes" in figures and len(tables["paired"])
    return "regimes" if has_regimes else "losses"


def is_about_medians(config: Mapping[str, Any]) -> bool:
    """Whether the report has the tables of the paper's kind: medians, and selection at each level.
    They go with its claims and its figures. A study of grids, or of an estimand, is about means."""
    if "claims" in config or any(True for _ in quoted(cells_of(config), "median")):
        return True
    return any("median" in one for one in chosen_figures(config))


def predicts(tables: Tables) -> bool:
    return bool(tables["pmse"]["median_pmse"].notna().any())


def name_of_loss(tables: Tables, measure: str) -> str:
    if measure.startswith("mse("):
        return labels(tables, "measure")[measure]
    return "PMSE" if measure == "pmse" else "risk"


def count_fits(tables: Tables) -> list[FitCount]:
    return [FitCount.of("the comparison of methods", "convergence", tables["convergence"])]


def sampling_noise(tables: Tables) -> dict[str, Any]:
    """The samplers' error in PMSE, over its sd between replicates: each method's median over the
    conditions, and of those the median and the greatest."""
    fits = tables["fits"].query("pmse_mcse > 0")
    cells = fits.assign(variance=fits["pmse_mcse"] ** 2).groupby(["method", "condition"])
    shares = (cells["variance"].mean() ** 0.5 / cells["pmse"].std()).dropna()
    if shares.empty:
        return {}
    of_methods = shares.groupby("method").median()
    return {
        "typical": of_methods.median(),
        "greatest": of_methods.max(),
        "method": labels(tables, "method")[str(of_methods.idxmax())],
    }


def priors_of(tables: Tables) -> list[str]:
    return list(within_paper(tables["methods"]).query("kind == 'full'")["method"])


def priors_alike(tables: Tables) -> Any:
    """The priors' comparisons under claim (a), in conditions beyond the paper's too."""
    parts = tables["claim_parts"]
    return parts[(parts["claim"] == "a") & parts["method"].isin(priors_of(tables))]


def widest_gap(parts: Any) -> Any:
    """The comparison whose ratio is furthest from 1, either way."""
    return max(parts.dropna(subset="ratio").itertuples(), key=_fold, default=None)


def _fold(row: Any) -> float:
    return float(max(row.ratio, 1 / row.ratio))


def priors_when_wide(tables: Tables) -> dict[str, Any]:
    """For p > n: the prior furthest behind the best in each simulated condition, widest gap first,
    and whether the best of one condition is clearly behind in another, with none leading in all."""
    wide = tables["conditions"].query("p > n_train and signals == signals")
    rows = wide.merge(tables["guide"].dropna(subset="ratio_lower"), on="condition")
    rows = rows[rows["method"].isin(priors_of(tables))]
    behind = rows[rows["ratio_lower"] > 1]
    led = rows.drop(behind.index)["method"].value_counts()
    last = rows.loc[rows.groupby("condition", sort=False)["ratio"].idxmax()]
    return {
        "last": list(last.sort_values("ratio", ascending=False).itertuples()),
        "tied": rows.drop(behind.index)
        .query("method != reference")
        .groupby("condition")["method"]
        .agg(list)
        .to_dict(),
        "left_out": [
            name for name in tables["guide"]["method"].unique() if name not in priors_of(tables)
        ],
        "differ": len(behind) > 0,
        "reversed": behind["method"].isin(rows["reference"]).any() and not (led == len(last)).any(),
    }


def is_told_the_truth(tables: Tables, row: Any) -> bool:
    """Whether the best prior of this row was given the true number of signals."""
    prior = tables["methods"].set_index("method").loc[row.reference, "prior"]
    return bool(prior == "regularized_horseshoe" and row.p0 == row.signals)


def prediction(tables: Tables) -> list[dict[str, Any]]:
    """By regime and scope: how far priors are from the reference, and which clearly differ."""
    paired = tables["paired"].dropna(subset=["ratio"]).merge(tables["conditions"], on="condition")
    paired = paired[paired["method"].isin(priors_of(tables))]
    paired["method_label"] = paired["method"].map(labels(tables, "method"))
    found = []
    for _, rows in paired.groupby(["beyond", paired["p"] >= paired["n_train"]]):
        ordered = list(rows.sort_values("ratio").itertuples())
        found.append(
            {
                "regime": " and ".join(rows["regime"].unique()),
                "beyond": rows["beyond"].any(),
                "conditions": rows["condition"].nunique(),
                "reference": labels(tables, "method")[ordered[0].reference],
                "best": ordered[0],
                "worst": ordered[-1],
                "comparisons": len(rows),
                "intervals": int(rows["ratio_upper"].count()),
                "better": int((rows["ratio_upper"] < 1).sum()),
                "worse": int((rows["ratio_lower"] > 1).sum()),
            }
        )
    return found


def ranges(
    tables: Tables, table: str, column: str, kinds: list[str], where: str = "method == method"
) -> list[Any]:
    """The rows with the least and the greatest value among methods of these kinds, if any."""
    methods = within_paper(tables["methods"])[["method", "kind", "label"]]
    rows = (
        tables[table].query(where).dropna(subset=column).merge(methods[methods["kind"].isin(kinds)])
    )
    rows["place"] = rows["condition"].map(labels(tables, "condition"))
    ordered = list(rows.sort_values(column).itertuples())
    return [ordered[0], ordered[-1]] if ordered else []


def standings(tables: Tables) -> list[dict[str, Any]]:
    """For each measure with a direction: where methods clearly differ from the reference."""
    names, found = labels(tables, "method"), []
    for measure in tables["measures"].query("better in ['lower', 'higher']").itertuples():
        rows = tables["differences"].dropna(subset="lower")
        rows = rows[rows["measure"] == measure.measure]
        below, above = rows["upper"] < 0, rows["lower"] > 0
        better, worse = (below, above) if measure.better == "lower" else (above, below)
        for reference, own in rows.assign(gain=better, loss=worse).groupby("reference", sort=False):
            counts = own.groupby("method", sort=False).agg(
                cells=("gain", "size"), better=("gain", "sum"), worse=("loss", "sum")
            )
            methods = list(counts.assign(label=counts.index.map(names)).itertuples())
            found.append(
                {"measure": measure.label, "reference": names[reference], "methods": methods}
            )
    return found


def stand_ins(tables: Tables, reference: str) -> dict[str, int]:
    """The methods that take the reference's place, and in how many conditions."""
    used = tables["differences"].drop_duplicates("condition")["reference"]
    others = used[(used != reference) & ~used.str.startswith(f"{reference}[")]
    return dict(others.map(labels(tables, "method")).value_counts(sort=False))


def replicates(tables: Tables) -> Any:
    """By condition: the number of data sets that were made."""
    return tables["convergence"].groupby("condition", sort=False)["fits"].max()


def short_of_replicates(tables: Tables) -> list[str]:
    """The methods that were given fewer data sets than some condition of theirs has."""
    cells = tables["convergence"]
    fewer = cells[cells["fits"] < cells["condition"].map(replicates(tables))]
    return list(fewer["method"].map(labels(tables, "method")).unique())


def weighted_sum(weights: Mapping[str, float]) -> str:
    """A contrast as a formula, such as β₁ − 0.5 β₂."""
    terms = []
    for slope, weight in weights.items():
        size = "" if abs(weight) == 1 else f"{abs(weight):g} "
        name = f"β{slope[1:].translate(_SUBSCRIPTS)}" if re.fullmatch(r"x\d+", slope) else slope
        terms.append(f"{'−' if weight < 0 else '+'} {size}{name}")
    return " ".join(terms).removeprefix("+ ")


def precision(tables: Tables, wanted: Any) -> list[dict[str, Any]]:
    """For each measure, the replicates that half of its means would need, and that all would."""
    found, absolute = [], wanted if isinstance(wanted, dict) else {}
    for measure, rows in tables["summary"].dropna(subset="needed").groupby("measure", sort=False):
        if str(measure).startswith("bias(") and measure not in absolute:
            continue  # a share of a mean near 0 is no aim
        share = RELATIVE_PRECISION if wanted is None or isinstance(wanted, dict) else wanted
        found.append(
            {
                "label": labels(tables, "measure")[measure],
                "error": f"{absolute[measure]:g}"
                if measure in absolute
                else f"{100 * share:g}% of the mean",
                "typical": int(rows["needed"].quantile(0.5, interpolation="higher")),
                "most": int(rows["needed"].max()),
            }
        )
    return found


def against_lassos(tables: Tables, seed: int) -> list[dict[str, Any]]:
    """For p > n: the least and the greatest PMSE ratio of the sparse priors to each lasso, and
    how well they select at the fixed level, worst first."""
    methods, conditions = within_paper(tables["methods"]).set_index("method"), tables["conditions"]
    sparse = methods[(methods["kind"] == "full") & methods["prior"].isin(SPARSE_PRIORS)]
    lassos = methods[methods["kind"].isin(["full", "penalised"]) & (methods["prior"] == "lasso")]
    chosen = tables["selection"].query("choice == 'fixed'").dropna(subset="mcc")
    chosen, found = chosen.merge(sparse["label"], on="method").sort_values("mcc"), []
    for place in conditions.query("p > n_train and signals == signals").itertuples():
        fits = tables["fits"][tables["fits"]["condition"] == place.condition]
        ratios = paired_among(fits, product(sparse.index, lassos.index), seed).sort_values("ratio")
        ends = {
            "the Bayesian lasso"
            if lassos.loc[name, "kind"] == "full"
            else "the cross-validated lasso": list(own.iloc[[0, -1]].itertuples())
            for name in lassos.index
            if len(own := ratios[ratios["reference"] == name])
        }
        selects = [row for row in chosen.itertuples() if row.condition == place.condition]
        if ends:
            found.append({"place": place, "ends": ends, "selects": selects})
    return found
