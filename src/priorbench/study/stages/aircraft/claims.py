"""The readings of the aircraft regression that the lecture notes quote."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from priorbench.assess.verdicts import INCONCLUSIVE, NOT_REPRODUCED, REPRODUCED, Claim, judge

Tables = Mapping[str, pd.DataFrame]
EVIDENCE = ("aircraft_posterior", "aircraft_dic")
_Z = 1.96
# The term, the multiple of its unit, the summary, the factor claimed, and the claim.
_READINGS = {
    "a6_twice": ("type", 1, "Mean", 2.0, "An A-6 has twice the damage of an A-4"),
    "a6_79": ("type", 1, "Geometric mean", 1.79, "An A-6 has 79% more damage"),
    "ton": ("bombload", 1, "Geometric mean", 1.2, "A ton of bombs adds 20% to the damage"),
    "year": ("airexp", 12, "Geometric mean", 0.99, "A year of experience takes 1% off the damage"),
}


def judge_stage(tables: Tables, margins: Mapping[str, Any], seed: int) -> Iterator[Claim]:
    ours = tables["aircraft_posterior"].query("source == 'priorbench'")
    beta, factor = (ours[ours["scale"] == s].set_index("term") for s in ("beta", "exp_beta"))
    yield _best_by_dic(tables["aircraft_dic"], margins["dic_tie"])._replace(shown_in="aircraft_dic")
    for claim in (_only_bombload(beta), *_readings(beta, factor, margins["reading"])):
        yield claim._replace(shown_in="aircraft_posterior")


def _only_bombload(beta: pd.DataFrame) -> Claim:
    slopes, own = beta.drop("Intercept"), beta.loc["bombload"]
    away = list(slopes.index[slopes["lower"] * slopes["upper"] > 0])
    return Claim(
        "aircraft_only_bombload",
        "Only the coefficient of bomb load is away from zero",
        REPRODUCED if away == ["bombload"] else NOT_REPRODUCED,
        measure="That coefficient, with its credible interval",
        estimate=own["mean"],
        lower=own["lower"],
        upper=own["upper"],
        note=f"The intervals that exclude zero: {', '.join(away) or 'none'}.",
    )


def _best_by_dic(dic: pd.DataFrame, tie: float) -> Claim:
    own = dic.set_index("model").loc["bombload"]
    rival = dic[dic["model"] != "bombload"].sort_values("exact_dic").iloc[0]
    lead, error = rival["exact_dic"] - own["exact_dic"], rival["exact_error"] + own["exact_error"]
    verdict = judge(lead - error, lead + error, tie, math.inf)
    tied = verdict == NOT_REPRODUCED and lead + error > -tie
    return Claim(
        "aircraft_dic",
        "DIC picks the model with bomb load alone",
        INCONCLUSIVE if tied else verdict,
        measure=f"Its lead over {rival['model']}, by quadrature, with an error of {error:.0e}",
        estimate=lead,
        lower=lead - error,
        upper=lead + error,
        margin_low=tie,
        margin_high=math.inf,
        note="A tie." if tied else "",
    )


def _readings(beta: pd.DataFrame, factor: pd.DataFrame, tolerance: float) -> Iterator[Claim]:
    for key, (term, times, summary, claimed, statement) in _READINGS.items():
        source = factor if summary == "Mean" else beta
        found = source.loc[term, "mean"] + _Z * source.loc[term, "mcse"] * np.array([0, -1, 1])
        estimate, lower, upper = found if summary == "Mean" else np.exp(times * found)
        low, high = sorted(claimed ** (1 + sign * tolerance) for sign in (-1, 1))
        ends = np.exp(times * beta.loc[term, ["lower", "upper"]].to_numpy(float))
        note = f"The credible interval, {ends[0]:.2f} to {ends[1]:.2f}, "
        note += f"{'includes' if ends[0] < 1 < ends[1] else 'excludes'} a factor of 1."
        if times > 1:
            note += f" For a month the factor is {estimate ** (1 / times):.3f}."
        verdict, measure = judge(lower, upper, low, high), f"{summary} of the factor"
        yield Claim(
            f"aircraft_{key}",
            statement,
            verdict,
            measure=measure,
            estimate=estimate,
            lower=lower,
            upper=upper,
            margin_low=low,
            margin_high=high,
            note=note,
        )
