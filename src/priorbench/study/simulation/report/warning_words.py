"""The kinds of warning, as a report names them."""

_WARNINGS = {
    "dispersion": "too much spread for the family",
    "divergences": "divergent transitions",
    "exact_fit": "an exact fit",
    "precision": "a loss of precision",
    "DataWarning": "a doubt about the data",
    "PriorbenchWarning": "a doubt about the model or the data",
    "SamplingWarning": "a doubt about the model",
    "search": "a limit on the search over models",
    "separation": "outcomes that can be predicted perfectly",
    "sigma_collapsed": "σ collapsing towards 0",
}


def warning_in_words(kind: str) -> str:
    """A user's own warnings go by their class."""
    return _WARNINGS.get(kind, kind)
