"""Each condition of a config in a sentence or two. A varied key is left to the list of levels."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from priorbench.study.config.grid import in_short
from priorbench.study.simulation.design.cells import Cell, cells_of, factors_in

_PATTERNS = {
    "spaced": "{signals} ones, evenly spaced among zeros",
    "first": "{signals} ones, then zeros",
    "linear": "{signals} that fall evenly from 10 to 0.5, then zeros",
    "decaying": "{signals} ones, then 0.5, 0.25 and so on",
    "random": "{signals} at random places, drawn afresh in each replicate",
}
_PREDICTORS = {
    "independent": "independent standard normal",
    "equicorrelated": "normal, every pair with correlation {rho}",
    "autoregressive": "normal and autoregressive, neighbours with correlation {rho}",
    "grouped": "normal, in blocks of {blocks} that differ by noise of sd {noise}",
    "table": "rows of {path}",
}
_ERRORS = {
    "normal": "normal",
    "own": "those of the family",
    "student": "Student t with {df} degrees of freedom",
    "contaminated": "normal, with a share of {share} that are {scale} times as large",
    "skewed": "gamma with skewness {skewness}",
    "heteroscedastic": "normal, with a share of {share} of their variance following x₁²",
}
_MOST_SLOPES = 12


class _Varied(dict[str, Any]):
    """What all of a grid's cells share. Whatever differs between them is shown by its key."""

    def __init__(self, parts: list[Mapping[str, Any]]) -> None:
        keys = dict.fromkeys(key for part in parts for key in part)
        self.parts = parts
        super().__init__(
            {k: parts[0].get(k) for k in keys if all(p.get(k) == parts[0].get(k) for p in parts)}
        )

    def __missing__(self, key: str) -> str:
        return f"⟨{key}⟩"

    def has(self, key: str) -> bool:
        return any(key in part for part in self.parts)

    def worded(self, key: str, kind: str, words: Mapping[str, str]) -> str:
        inner = _Varied([p[key] if isinstance(p.get(key), dict) else {} for p in self.parts])
        if kind in inner:
            return words[inner[kind]].format_map(inner)
        return "as the level says" + "".join(f", with {k} = {v}" for k, v in inner.items())


def describe_conditions(config: Mapping[str, Any]) -> pd.DataFrame:
    rows = []
    for name, condition in config["simulation"]["conditions"].items():
        cells = [cell for cell in cells_of(config) if cell.grid == name]
        levels = (
            f"{key}: " + "; ".join(_describe_level(key, *level) for level in levels)
            for key, levels in factors_in(condition).items()
        )
        notes = dict.fromkeys(note for cell in cells for note in cell.seen.get("notes", []))
        words = " ".join([*_describe(cells), *notes])
        if "source" in condition:
            words += f" Source: {condition['source']}"
        rows.append((name, condition.get("label", name), len(cells), words, "\n".join(levels)))
    return pd.DataFrame(rows, columns=["grid", "label", "cells", "words", "levels"])


def _describe_level(key: str, shown: Any, changes: Mapping[str, Any]) -> str:
    if not changes:
        return str(shown)
    if key in changes:
        meaning = in_short(changes[key])
        return str(shown) if shown == meaning else f"{shown} ({meaning})"
    return f"{shown} ({', '.join(f'{name} = {in_short(v)}' for name, v in changes.items())})"


def _describe(cells: list[Cell]) -> Iterator[str]:
    design = _Varied([cell.design for cell in cells])
    shape = _Varied([dict(zip(("n_train", "n_test", "p"), c.shape, strict=True)) for c in cells])
    rows = "{n_train} training and {n_test} test rows" if shape["n_test"] else "{n_train} rows"
    is_own_table = all("estimands" in cell.seen for cell in cells)
    yield (rows + ("." if is_own_table else " of {p} predictors.")).format_map(shape)
    if design.has("generator"):
        options = _Varied([cell.design.get("options", {}) for cell in cells])
        given = "".join(f", with {key} = {value}" for key, value in options.items())
        yield f"They come from the function {design['generator']}{given}."
    if design.has("data"):
        data = _Varied([cell.design.get("data", {}) for cell in cells])
        role = "formula" if data.has("formula") else "response"
        split = f"one of {data['folds']} random folds" if data.has("folds") else "a random split"
        yield f"They are {split} of {data['path']}, with the {role} “{data[role]}”."
    if design.has("beta"):
        yield f"The predictors are {design.worded('predictors', 'kind', _PREDICTORS)}."
        yield f"The slopes are {_describe_slopes(design)}."
    if design.has("signal_sd"):
        yield f"They are scaled so that the linear predictor has sd {design['signal_sd']}."
    if design.has("intercept"):
        yield f"The intercept is {design['intercept']}."
    yield from _describe_columns(design)
    if design.has("clusters"):
        clusters = _Varied([cell.design.get("clusters", {}) for cell in cells])
        yield (
            f"The training rows are in {clusters['count']} clusters, whose intercepts are normal "
            f"with sd {clusters['sd']}, and each test row is in a new one. Our sampled priors and "
            "the flat one fit those intercepts, unless they are said to ignore clusters."
        )
        if clusters.has("shared"):
            yield f"Of the predictors, the first {clusters['shared']} are constant in each cluster."
    if design.has("family"):
        family = _Varied([{"family": c.family.name, "link": c.family.link} for c in cells])
        more = f" and dispersion {design['dispersion']}" if design.has("dispersion") else ""
        link = f"the {family['link']}" if "link" in family or design.has("link") else "its usual"
        yield f"The response is {family['family']}, with {link.replace('_', ' ')} link{more}."
    if any(cell.family.kind.is_timed for cell in cells):
        share = design["censored"] if design.has("censored") else 0
        yield (
            f"Times to event are exponential, and a share of {share} is censored at random. The "
            "predictions are of a test row's event by the median time of the events that were seen."
        )
    if design.has("sigma") or design.has("snr"):
        laws = _Varied(
            [
                {"errors": {"kind": "own" if "family" in c.design else "normal"}} | c.design
                for c in cells
            ]
        )
        size = "σ = {sigma}" if design.has("sigma") else "a signal-to-noise ratio βᵀΣβ/σ² of {snr}"
        law = laws.worded("errors", "kind", _ERRORS)
        yield f"The errors are {law}, with {size.format_map(design)}."
    sizes = [cell.condition.get("n_val", cell.seen.get("n_val")) for cell in cells]
    validation = _Varied([{"n_val": size} if size else {} for size in sizes])
    if validation.has("n_val"):
        yield f"A method that asks for them gets {validation['n_val']} validation rows to tune on."


def _describe_columns(design: _Varied) -> Iterator[str]:
    def part(key: str, **defaults: Any) -> _Varied:
        return _Varied([defaults | each[key] for each in design.parts if key in each])

    if design.has("treatment"):
        spec = part("treatment", kind="binary", confounding=0)
        yield f"A {spec['kind']} treatment has the effect {spec['effect']}."
        along = f"the weights {spec['weights']}" if spec.has("weights") else "the slopes"
        yield (
            f"Its own linear predictor follows {along}, and has sd {spec['confounding']}."
            if spec["confounding"]
            else "It is randomised."
        )
    factors = part("factors")
    for name in dict.fromkeys(name for each in factors.parts for name in each):
        yield f"The factor {name} has equally likely levels, with the effects {factors[name]}."
    if design.has("offset"):
        yield f"The log of the exposure is an offset, and is normal with sd {part('offset')['sd']}."
    if design.has("missing"):
        spec = part("missing", depends_on=[], strength=1)
        how = "completely at random"
        if spec["depends_on"]:
            how = f"with log odds that rise by {spec['strength']} for one sd of "
            how += str(in_short(spec["depends_on"]))
        yield f"A share of {spec['share']} of {in_short(spec['columns'])} is missing, {how}."


def _describe_slopes(design: _Varied) -> str:
    if not isinstance(beta := design.get("beta"), list):
        size = beta.get("size", 1) if beta else 1
        pattern = design.worded("beta", "pattern", _PATTERNS)
        spec = _Varied([part["beta"] for part in design.parts if isinstance(part["beta"], dict)])
        if spec.get("pattern") == "random":
            pattern += f" from {_law_of_sizes(spec)}"
        return pattern if size == 1 else f"{pattern}, times {size}"
    if len(beta) <= _MOST_SLOPES:
        return ", ".join(map(str, beta))
    return f"fixed, and {sum(map(bool, beta))} of them are not zero"


def _law_of_sizes(spec: _Varied) -> str:
    student = f"Student’s t with {spec['df']} degrees of freedom"
    if all("df" in part for part in spec.parts):
        return student
    if spec.has("df"):
        return "the standard normal, or Student’s t where a level gives df"
    return "the standard normal"
