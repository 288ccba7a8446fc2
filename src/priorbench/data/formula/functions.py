"""The functions that a formula may call, and what they learn from the rows they first see."""

import inspect
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from formulaic import FactorValues
from formulaic.transforms import TRANSFORMS
from formulaic.transforms.contrasts import UNSET, TreatmentContrasts

from priorbench.core.errors import InputError, listing, unknown
from priorbench.data.codebook import Codebook
from priorbench.data.column_use import CURVE_COLUMNS
from priorbench.data.formula.knots import with_round_knots
from priorbench.data.table import MOST_CELLS
from priorbench.numerics.curves import KNOTS, Bends

_SPLINES = ("bs", "cr", "cc")
_MOST = {"df": 1000, "degree": 100}
_UFUNCS = {name: value for name, value in vars(np).items() if isinstance(value, np.ufunc)}
_NUMPY = {name: f for name, f in _UFUNCS.items() if f.nout == 1 and not f.signature}
_NUMPY |= {"where": np.where, "clip": np.clip}  # type: ignore[dict-item]
_ELEMENTWISE: dict[str, Any] = {
    **_NUMPY,
    **{f"np.{name}": function for name, function in _NUMPY.items()},
    "ifelse": np.where,
    "pmin": np.minimum,
    "pmax": np.maximum,
    "ceiling": np.ceil,
}
_CONTRASTS = {
    **{name: TRANSFORMS[name] for name in ("Treatment", "Sum", "Helmert", "Diff", "Poly")},
    **{
        f"contr.{name}": getattr(TRANSFORMS["contr"], name)
        for name in ("treatment", "sum", "helmert", "diff", "poly")
    },
}
_STATEFUL = {
    name: TRANSFORMS[name] for name in (*_SPLINES, "poly", "center", "scale", "standardize")
}
LEARNING = (*_STATEFUL, "s")  # these learn numbers from the rows; a factor learns levels
FACTOR = ("C", "factor", "as.factor")
CONSTANTS: dict[str, Any] = {
    "np.pi": np.pi,
    "pi": np.pi,
    "np.e": np.e,
    "None": None,
    "True": True,
    "False": False,
    "TRUE": True,
    "FALSE": False,
    **_CONTRASTS,
}
_KNOWN = {"I", "s", *FACTOR, *_STATEFUL, *_CONTRASTS, *_ELEMENTWISE}


def check_call(name: str, arguments: Sequence[str], keywords: Mapping[str, str]) -> None:
    """Refuse a call that cannot be honoured. The arguments are as the user spelt them."""
    x, *rest = [*arguments, *keywords.values()] or ["x"]
    if name in ("log", "np.log") and rest:
        raise InputError(f"log takes no base. Write I(log({x}) / log({rest[0]}))")
    if name == "contr.treatment" and x.isdecimal():
        raise InputError(
            f"R would not take {x} for a level. For that baseline, write Treatment({x})"
        )
    if name == "s" and (keywords or len(arguments) != 1):
        raise InputError(
            f"s() takes one column and no settings, as in s({x}). A curve in each group is "
            f"s({x}) * g. For a spline of a chosen size, write cr({x}, df=6, constraints='center')"
        )
    # A further argument of a ufunc is an array to overwrite.
    count = getattr(_ELEMENTWISE.get(name), "nin", None)
    if count and (keywords or len(arguments) != count):
        noun = "arguments" if count > 1 else "argument"
        raise InputError(f"{name} takes {count} unnamed {noun} in a formula.")
    if "out" in keywords or any(keyword.startswith("_") for keyword in keywords):
        raise InputError(f"The arguments of {name} are not allowed in a formula.")
    if name in _KNOWN:
        return
    df = keywords.get("df") or (rest[0] if arguments[1:] else "4")
    advice = {
        "offset": "For counts, give the exposure itself, not its log, with --exposure. For a "
        f"normal response y, subtract the offset on the left: I(y - ({x}))",
        "cbind": "A model has one response. For successes out of trials, put the successes on the "
        "left, and use --family binomial with --trials, which names the column of totals.",
        "Surv": "Surv(time, event) stands alone on the left of the ~, and nowhere else.",
        "tt": "priorbench does not fit covariates or effects that vary in time.",
        "Hist": "priorbench does not fit competing risks. For one event, write Surv(time, event)",
        "pspline": f"For a curve, write s({x})",
        "strata": "priorbench does not fit stratified survival or conditional logistic models. "
        f"For an intercept in each stratum, write (1 | {x})",
        "ordered": "priorbench does not fit an ordered outcome. For an ordered predictor, write "
        f"C({x}, Poly)",
        **dict.fromkeys(("cluster", "frailty"), f"For a random intercept, write (1 | {x})"),
        **dict.fromkeys(
            ("te", "ti", "t2"),
            "priorbench does not fit penalised smooths. For a surface of fixed splines, write "
            + " * ".join(f"cr({name}, df=3, constraints='center')" for name in arguments or [x]),
        ),
        "ns": f"For a natural spline, write cr({x}, df={df}, constraints='center')",
        "relevel": f"For that baseline, write C({x}, Treatment({rest[0] if rest else ''}))",
        "mean": f"To subtract the mean, write center({x})",
        "sd": f"To standardise, write scale({x})",
    }.get(name.removeprefix("np."))
    if name.casefold() == "surv" and not advice:
        advice = "It is spelt Surv(time, event)."
    if advice:
        raise InputError(f"A formula cannot use {name}(). {advice}")
    raise unknown("function", name, sorted(_KNOWN))


@dataclass(frozen=True)
class Coded:
    """A factor, and the contrasts that will turn it into columns."""

    values: pd.Categorical
    contrasts: Any
    spans_intercept: bool


class Transforms:
    """The centres, knots and levels that each call learnt, to be used again on new rows.

    `whole` holds those of all the rows, when these are the training rows of a fold. With
    `full_rank`, a spline that spans the intercept gives up a column to it, as a factor does.
    """

    def __init__(
        self,
        codebooks: Mapping[str, Codebook],
        full_rank: bool = False,
        whole: "Transforms | None" = None,
        learnt: Sequence[Any] = (),
        rounds_knots: bool = False,
    ) -> None:
        self.codebooks, self._rounds_knots = codebooks, rounds_knots
        self._full_rank, self._whole, self._recalled = full_rank, whole, list(learnt)
        self._states: dict[str, dict[str, Any]] = {}
        self.doubts: list[str] = []

    @property
    def learnt(self) -> list[Any]:
        """In the order of the calls, whose keys depend on the version of Python."""
        return list(self._states.values())

    def call(
        self,
        name: str,
        key: str,
        arguments: list[Any],
        keywords: dict[str, Any],
        book: Codebook | None = None,
    ) -> Any:
        """`book` is the codebook of the column that C() is given, if it has one."""
        if self._recalled and key not in self._states and name in (*FACTOR, *LEARNING):
            self._states[key] = self._recalled.pop(0)
        if name in FACTOR:
            return self._factor(key, book, *arguments, **keywords)
        if name == "s":
            return self._curve(key, *arguments)
        if name in _STATEFUL:
            return self._transform(name, key, arguments, keywords)
        if name in _ELEMENTWISE:
            _check_shapes([*arguments, *keywords.values()])
        return (_ELEMENTWISE.get(name) or _CONTRASTS.get(name) or TRANSFORMS[name])(
            *arguments, **keywords
        )

    def operate(self, function: Callable[..., Any], *values: Any) -> Any:
        _check_shapes(values)
        if function not in (operator.eq, operator.ne):
            if any(isinstance(value, str | list | Coded) or _is_factor(value) for value in values):
                raise ValueError("arithmetic needs numbers, not a factor, text or a list")
            if function is operator.pow and all(isinstance(value, int) for value in values):
                float(values[0]) ** values[1]  # Overflows at once where whole numbers would stall.
        signs = (operator.add, operator.neg)
        if function in signs and all(np.asarray(value).dtype == bool for value in values):
            self.doubts.append(
                "R adds and negates comparisons as numbers, but Python as logic. For numbers, "
                "multiply each by 1, as in I(1*(a > 0) + 1*(b > 0)); for logic, use | and ~."
            )
        return function(*values)

    def _transform(
        self, name: str, key: str, arguments: list[Any], keywords: dict[str, Any]
    ) -> Any:
        function = _STATEFUL[name]
        given = inspect.signature(function).bind(*arguments, **keywords).arguments
        x = given.pop(next(iter(given)))
        if isinstance(x, Coded) or _is_factor(x):
            raise ValueError(f"{name} needs numbers, not a factor")
        if name in (*_SPLINES, "poly"):
            _check_size(name, x, given)
        if key not in self._states:
            self._states[key] = self._begin(name, key, x, given)
            if name in _SPLINES and self._rounds_knots:
                given = with_round_knots(function, x, given, self._states[key], name == "cc")
        state = self._states[key]
        if name == "bs" and "extrapolation" not in given:
            if self._whole:
                given["extrapolation"] = "extend"
            elif state and (np.any(x < state["lower_bound"]) or np.any(x > state["upper_bound"])):
                raise ValueError(
                    f"a value is outside its range, {state['lower_bound']:g} to "
                    f"{state['upper_bound']:g}. To go beyond, fit again with "
                    "extrapolation='extend' in bs()"
                )
        values = function(x, **given, _state=state)
        sums_to_one = name in ("cr", "cc") and given.get("constraints") is None
        if self._full_rank and sums_to_one and given.get("extrapolation") != "zero":
            return FactorValues(values, spans_intercept=True, drop_field=1)
        return values

    def _curve(self, key: str, x: Any) -> dict[str, Any]:
        if isinstance(x, Coded) or _is_factor(x) or np.ndim(x) != 1:
            raise ValueError("s needs one column of numbers")
        x = np.asarray(x, float)
        if not np.isfinite(x).all():
            count = Bends(**self._states[key]).count if key in self._states else 0
            return dict.fromkeys(CURVE_COLUMNS[: 1 + count], x)  # the design will name the row
        if key not in self._states:
            self._states[key] = asdict(self._learn_bends(key, x))
        bends = Bends(**self._states[key])
        return dict(zip(CURVE_COLUMNS[: 1 + bends.count], [x, *bends.at(x).T], strict=True))

    def _learn_bends(self, key: str, x: Any) -> Bends:
        has_enough = len(np.unique(x)) >= len(KNOTS)
        if self._whole:
            # A part of a table has the columns of the whole.
            of_whole = Bends(**self._whole._states[key])
            return Bends.learn(x).with_count(of_whole.count) if has_enough else of_whole
        if not has_enough:
            raise ValueError(f"a curve needs at least {len(KNOTS)} distinct values")
        return Bends.learn(x)

    def _begin(self, name: str, key: str, x: Any, given: dict[str, Any]) -> dict[str, Any]:
        if name == "poly" and not given.get("raw"):
            distinct = len(np.unique(x))
            if given.get("degree", 1) >= distinct:
                self.doubts.append(
                    f"poly() needs a degree below the number of distinct values, {distinct}."
                )
        if not (knots := given.get("knots")):
            return {}
        lower, upper = given.get("lower_bound", np.min(x)), given.get("upper_bound", np.max(x))
        if name == "bs" and sorted(ends := [lower, *knots, upper]) != ends:
            self.doubts.append(f"The knots of bs() must rise, from {lower:g} to at most {upper:g}.")
        if self._whole and not lower < min(knots) <= max(knots) < upper:
            return {end: self._whole._states[key][end] for end in ("lower_bound", "upper_bound")}
        return {}

    def _factor(
        self,
        key: str,
        book: Codebook | None,
        data: Any,
        contrasts: Any = None,
        *,
        levels: list[Any] | None = None,
        spans_intercept: bool = True,
    ) -> Coded:
        if isinstance(data, Coded):
            data = data.values
        if np.ndim(data) != 1 or isinstance(data, list) or pd.isna(data).any():
            raise ValueError("a factor needs one value for each row")
        values = pd.Categorical(data)
        if self._whole:
            self._states[key] = self._whole._states[key]
        elif key not in self._states:
            found = list(values.categories)
            chosen = found if levels is None else [_level(level, found, book) for level in levels]
            self._states[key] = {"levels": chosen}
        known = self._states[key]["levels"]
        if unseen := [*values[~values.isin(known)].unique()]:
            raise ValueError(f"the level {unseen[0]} is not among {listing(known)}")
        if isinstance(contrasts, TreatmentContrasts) and contrasts.base is not UNSET:
            contrasts = replace(contrasts, base=_level(contrasts.base, known, book))
            if contrasts.base not in known:
                raise ValueError(
                    f"the baseline {contrasts.base!r} is not among {listing(known)}. Name a level, "
                    f"as in Treatment({known[0]!r})"
                )
        return Coded(values.set_categories(known), contrasts, spans_intercept)


def comparable(left: Any, right: Any, book: Codebook | None) -> tuple[Any, Any]:
    """As in R, g == 2 and g == '2' mean the same, whether g holds levels or numbers.

    With the `book` of a labelled g, its label means the same too.
    """

    def like(column: Any, value: Any) -> Any:
        if not isinstance(column, pd.Series) or not np.isscalar(value):
            return value
        if _is_factor(column):
            return _level(value, list(column.cat.categories), book)
        if not isinstance(value, str):
            return value
        code = book.find(value) if book else None
        return float(code or value)

    return like(right, left), like(left, right)


def _level(value: Any, levels: list[Any], book: Codebook | None = None) -> Any:
    """The level that a value in a formula stands for, or else the value."""
    if book and (code := book.code_in_formula(value)) is not None:
        name = book.names.get(code)
        value = name if name in levels else code
    if value in levels:
        return levels[levels.index(value)]
    for level in levels:
        if isinstance(value, bool):
            if str(level).casefold() == str(value).casefold():
                return level
        elif pd.to_numeric(level, errors="coerce") == pd.to_numeric(value, errors="coerce"):
            return level
    return value


def _is_factor(value: Any) -> bool:
    return isinstance(getattr(value, "dtype", None), pd.CategoricalDtype)


def _check_shapes(values: Sequence[Any]) -> None:
    """Broadcasting one column against several would pair every row with every other."""
    if len({np.ndim(value) for value in values} - {0}) > 1:
        raise ValueError("it mixes one column with a matrix")


def _check_size(name: str, x: Any, given: Mapping[str, Any]) -> None:
    if np.ndim(x) != 1 and np.shape(x)[1:] != (1,):
        raise ValueError(f"{name} takes one column")
    sizes = {argument: given.get(argument) for argument in _MOST}
    if given.get("knots") is not None:
        sizes["df"] = sizes["df"] or len(given["knots"])
    for argument, size in sizes.items():
        if size is None:
            continue
        if not isinstance(size, int | np.integer) or size < (1 if name == "poly" else 0):
            raise ValueError(f"its {argument} must be a positive whole number")
        if size > _MOST[argument] or size * len(x) > MOST_CELLS:
            raise ValueError(
                f"the limits are {_MOST[argument]:,} for {argument}, and {MOST_CELLS:,} cells"
            )


def as_levels(column: pd.Series) -> pd.Series:
    """A column of numbers as a factor, whose levels are spelt as when it is read as one."""
    if _is_factor(column):
        return column
    return column.astype("category").cat.rename_categories(lambda v: repr(v).removesuffix(".0"))
