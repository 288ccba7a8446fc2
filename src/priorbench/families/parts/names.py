"""The names of families, and what to say of those that other programs have and we do not."""

import re

from priorbench.core.errors import InputError, unknown
from priorbench.families import NAMES

# A pattern for the name in lower case without punctuation; the kind of model; what comes nearest.
_UNSUPPORTED = (
    (
        r"ordinal.*|ordered.*|cumulative.*|polr|clm|ologit|oprobit|[sc]ratio|acat",
        "models of an ordered outcome",
        "To model the chance of reaching one level, make a response of two values and use "
        "--family binomial",
    ),
    (
        r"multinom.*|categorical|mlogit|softmax",
        "models of an outcome with more than two classes",
        "To model one class against the rest, make a response of two values and use "
        "--family binomial",
    ),
    (
        r"surv.*|weibull|aft|exponential|loglogistic|gompertz",
        "parametric survival models",
        "For Cox's model, put Surv(time, event) on the left of a formula",
    ),
    (
        r"zeroinfl.*|hurdle.*|zi(p|b|nb|poisson|binomial|negbin.*)",
        "zero-inflated or hurdle models",
        "The families negative_binomial and beta_binomial allow more zeros than the Poisson and "
        "the binomial do",
    ),
    (
        r"quasi.*",
        "quasi-likelihood models, as a posterior needs a likelihood",
        "For overdispersion, use --family negative_binomial for counts, or --family beta_binomial "
        "for events out of trials",
    ),
)


def check_family_name(name: str) -> None:
    """Refuse a name that is not a family's, without taking another kind of model for a typo."""
    if name in NAMES:
        return
    letters = re.sub(r"[\W_]", "", str(name).casefold())
    if letters.startswith("cox"):
        raise InputError(f"There is no family {name!r}. Cox's model is the family cox.")
    for pattern, models, advice in _UNSUPPORTED:
        if re.fullmatch(pattern, letters):
            raise InputError(
                f"There is no family {name!r}: priorbench does not fit {models}. {advice}"
            )
    raise unknown("family", name, NAMES)
