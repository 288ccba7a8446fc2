"""What users are told when something is wrong, and help in wording it."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Data, an option or a config cannot be used; the message says where and why.

    >>> try:
    ...     priorbench.fit(table, response="y", prior="horsehoe")
    ... except priorbench.InputError as error:
    ...     print(error)
    Unknown prior 'horsehoe'. Did you mean 'horseshoe'?
    """


class ExactFitError(InputError):
    """The data are free of noise, so σ has no proper posterior."""


class OwnCodeError(InputError):
    """A user's own code raised an error or crashed, as it may on some data and not on other."""


class ContractError(InputError):
    """A user's own code does not take or give what it must, which no other data would mend."""


class NothingToDraw(InputError):
    """The results do not hold what a figure is to show."""


class DataWarning(UserWarning):
    """Something was done to the data on the way in, such as leaving out rows.

    >>> import warnings
    >>> with warnings.catch_warnings(action="error", category=priorbench.DataWarning):
    ...     fit = priorbench.fit(table, response="y")
    """


class SamplingWarning(UserWarning):
    """A result is returned, but its diagnostics say not to rely on it.

    >>> import warnings
    >>> with warnings.catch_warnings(action="error", category=priorbench.SamplingWarning):
    ...     fit = priorbench.fit(table, response="y")
    """


@contextmanager
def errors_at(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}") from error


def is_machine_fault(error: BaseException | None) -> bool:
    """Whether memory, a disk or the installation lies behind an error, and not the data."""
    if error is None:
        return False
    faults = MemoryError | OSError | ImportError | SystemError
    no_thread = isinstance(error, RuntimeError) and "start new thread" in str(error)
    return isinstance(error, faults) or no_thread or is_machine_fault(error.__cause__)


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """An error for a mistyped name that suggests the nearest known one."""
    choices = list(known)
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(str(name).casefold(), by_folded, n=1)
    if nearest:
        return InputError(f"Unknown {kind} {name!r}. Did you mean {by_folded[nearest[0]]!r}?")
    return InputError(f"Unknown {kind} {name!r}. The choices are: {listing(choices) or 'none'}.")


def listing(names: Iterable[object], most: int = 12) -> str:
    quoted = [repr(name) for name in names]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest
