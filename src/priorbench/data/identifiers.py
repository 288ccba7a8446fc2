"""Columns that name rows, or groups of rows, and would mislead as predictors."""

import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from priorbench.core.errors import InputError
from priorbench.data.columns import flag

_IDENTIFIER_NAME = re.compile(
    r"(?i:(.*[ _.-])?(id|idx|index|key|row|rownames?|obs)|unnamed: \d+|no\.?|nr|#|编号|序号)"
    r"|.*[a-z]I[Dd]"
)
# Such a name may also be a measurement's, so it counts only above the numbers 1, 2, 3 and so on.
_COUNTER_NAME = re.compile(
    r"(row|line|obs|observation|case|record|subject|participant|respondent|patient|serial|sl?|sr)?"
    r"[ _./-]*(names?|numbers?|num|nr|no|n[°º]|№|#)?\.?|\.\.\.1|(column|level)[ _]?[01]|_+\w+_+",
    re.IGNORECASE,
)
_NUMBERED = r"[ _.-]*(id|code|number|num|nr|no|#)"
_GROUP_NAME = re.compile(
    r"(?i:(.*[ _.-])?id|(subj(ect)?|patient|participant|respondent|person|pupil|student|clinic"
    rf"|hospital|cent(re|er)|site|cluster|household|litter|animal|mouse|rat|chick)({_NUMBERED})?"
    rf"|(school|class|family|plot|batch|block|group|pat|pt){_NUMBERED})|.*[a-z]I[Dd]"
)
# These may also be years of schooling or a family's size.
_VAGUE_GROUP_NAME = re.compile("school|class|family|plot|batch|block|group", re.IGNORECASE)
_FEWEST_GROUPS, _MANY_GROUPS = 5, 30


def is_identifier(name: str, values: Any, counts_many: bool, has_formula: bool) -> bool:
    if isinstance(values, pd.Categorical):
        levels, rows = pd.Series(values).nunique(), values.notna().sum()
        # A few rows of counts, such as a trial's arms, each have their own level.
        few_suffice = not counts_many and rows > 2
        return (levels == rows and few_suffice) or (levels > 20 and levels > 0.9 * rows)
    given = values[~np.isnan(values)]
    if has_formula or len(given) < 3:
        return False
    if _IDENTIFIER_NAME.fullmatch(name):
        return bool(len(np.unique(given)) == len(given) and (given % 1 == 0).all())
    return bool(_COUNTER_NAME.fullmatch(name)) and counts_rows(values)


def identifier_error(name: str, values: Any) -> InputError:
    if pd.isna(values).mean() >= 0.5:
        return InputError(
            f"Column {name!r} is mostly empty, and names each value once. If those are merged "
            "cells, or headings of groups, repeat the value in each of its rows."
        )
    return InputError(
        f"Column {name!r} looks like an identifier: nearly every row has its own value."
    )


def counts_rows(values: Any) -> bool:
    if isinstance(values, pd.Categorical):
        return False
    return values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def check_group_numbers(
    columns: Mapping[str, Any], responses: Sequence[str], formula: str | None
) -> list[str]:
    """Refuse a predictor that seems to number groups of rows. If the formula names it, or only its
    values suggest it, there is a note instead."""
    notes = []
    for name, values in columns.items():
        if not (evidence := _numbers_groups(name, values)):
            continue
        response, group = (_spelt(part) for part in ([*responses, "y"][0], name))
        grouped = f"{formula or f'{response} ~ .'} + (1 | {group})"
        doubt = f"Column {name!r} looks like the numbers of groups, such as people or clinics"
        is_asked_for = re.search(rf"(?<![\w.]){re.escape(name)}(?![\w.])", formula or "")
        if evidence == "name" and not is_asked_for:
            leave_out = (
                f"subtract {group} in the formula" if formula else f"use {flag('--drop ', [name])}"
            )
            raise InputError(
                f"{doubt}, which a slope would take for amounts.\n"
                f"  For an intercept for each group, use --formula {shlex.quote(grouped)}\n"
                f"  If they are amounts, name the column in a formula. To leave it out, {leave_out}"
            )
        notes.append(f"{doubt}, but is fitted as an amount. For groups, write (1 | {group}).")
    return notes


def _spelt(name: str) -> str:
    return name if name.isidentifier() else f"`{name}`"


def _numbers_groups(name: str, values: Any) -> str:
    """What says so: its "name" with its values, its "values" alone, or nothing."""
    if isinstance(values, pd.Categorical):
        return ""
    given = values[~np.isnan(values)]
    if (given % 1).any() or not _FEWEST_GROUPS <= len(levels := np.unique(given)) < len(given):
        return ""
    in_runs = np.count_nonzero(np.diff(given)) == len(levels) - 1
    is_vague = _VAGUE_GROUP_NAME.fullmatch(name) and (in_runs or len(levels) >= _MANY_GROUPS)
    if _GROUP_NAME.fullmatch(name) or is_vague:
        return "name"
    counts_up = levels[0] in (0, 1) and levels[-1] - levels[0] == len(levels) - 1
    return "values" if counts_up and in_runs and len(levels) >= _MANY_GROUPS else ""
