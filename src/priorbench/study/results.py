"""`priorbench.load_study`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from priorbench.api.results.display import Displayable
from priorbench.core.errors import InputError
from priorbench.data.simulated.replicate import Replicate
from priorbench.files.csv_text import read_csv
from priorbench.study.formats import format_of
from priorbench.study.run.manifest import is_as_listed, read_manifest, stored_name

TIMINGS = Path("logs", "timings")
_FIT = ["condition", "method", "replicate"]


def read_timings(folder: Path | None, fits: pd.DataFrame) -> pd.DataFrame:
    files = sorted((folder / TIMINGS).glob("*.csv")) if folder else []
    options: Any = {"dtype": dict.fromkeys(_FIT[:2], str), "keep_default_na": False}
    names = [*_FIT, "seconds"]
    parts = [pd.read_csv(file, names=names, **options) for file in files if file.stat().st_size]
    found = pd.concat(parts or [fits[_FIT][:0].assign(seconds=0.0)])
    return fits[_FIT].merge(found.drop_duplicates(_FIT, keep="last"))


class StudyResults(Displayable):
    """A study's results as data frames, as `load_study` returns them.

    Attributes
    ----------
    tables : dict of DataFrame
        Every table, by name.
    config : dict
        The config that the study ran with.

    Examples
    --------
    >>> priorbench.load_study("results/paper").summary  # doctest: +SKIP
    """

    def __init__(
        self,
        tables: Mapping[str, pd.DataFrame],
        config: Mapping[str, Any] | None = None,
        folder: Path | None = None,
        trust: bool = False,
    ) -> None:
        self._trust = trust
        self.tables, self.config, self._folder = dict(tables), dict(config or {}), folder

    def _table(self, name: str) -> pd.DataFrame:
        if name not in self.tables:
            raise InputError(f"This study has no simulation, and so no {name}. See its tables.")
        return self.tables[name]

    @property
    def fits(self) -> pd.DataFrame:
        """One row a fit: condition, method, replicate, status, each measure and each varied key."""
        return self._table("fits")

    @property
    def summary(self) -> pd.DataFrame:
        """One row for each condition, method and measure: the mean and its Monte Carlo error."""
        return self._table("summary")

    @property
    def differences(self) -> pd.DataFrame:
        """As `summary`, for the paired difference from the reference method."""
        return self._table("differences")

    @property
    def conditions(self) -> pd.DataFrame:
        """The table of the simulation's conditions."""
        return self._table("conditions")

    @property
    def methods(self) -> pd.DataFrame:
        """The table of the simulation's methods."""
        return self._table("methods")

    @property
    def timings(self) -> pd.DataFrame:
        """The seconds that each fit took when it was last made.

        A method that raised an error is not timed, and a published copy has no times.
        """
        return read_timings(self._folder, self.fits)

    def data(
        self,
        condition: str | int,
        replicate: int,
        *,
        trust: bool = False,
        data: str | os.PathLike[str] | None = None,
    ) -> Replicate:
        """Make one replicate's data again, and check that they are those that were fitted.

        Parameters
        ----------
        condition : str
            A condition, or a cell of a grid, as `fits` names it.
        replicate : int
            Counted from 1.
        trust : bool
            Allow the study's own generator to run, if the study was not opened with `trust`.
        data : str or path, optional
            A folder with the data files that a published copy leaves out.

        Returns
        -------
        Replicate
            It has `x`, `y`, `x_test` and `y_test`; `x_val` and `y_val`, or None; the true `beta`,
            or None; `intercept` and `sigma`. As frames it has `table`, and `test` or None, with
            the `truth` of each estimand. If the condition makes a table, `x` has no columns.
        """
        from priorbench.study.audit.data import data_of

        if self._folder is None:
            raise InputError("These results have no folder. Open the study with load_study.")
        elsewhere = None if data is None else Path(data)
        return data_of(self._folder, str(condition), replicate, trust or self._trust, elsewhere)

    def _headline(self) -> str:
        return f"{self.config.get('name', '')!r}, with the tables {', '.join(self.tables)}"

    def _overview(self) -> tuple[pd.DataFrame, list[str]]:
        return self.tables.get("summary", pd.DataFrame()), []


def load_study(folder: str | os.PathLike[str], *, trust: bool = False) -> StudyResults:
    """Open a study's results. None of the study's own code is run.

    Parameters
    ----------
    folder : str or path
        A study's folder, or a published copy.
    trust : bool
        Allow `StudyResults.data` to run the study's own generators, when it is called.

    Returns
    -------
    StudyResults
        The study's tables and config.

    Examples
    --------
    >>> priorbench.load_study("results/paper").fits  # doctest: +SKIP
    """
    folder = Path(folder).absolute()
    manifest, tables = read_manifest(folder), {}
    for name, facts in manifest["outputs"].items():
        if name.startswith("tables/") and name.endswith(".csv") and facts.get("rule") != "own":
            file = folder / stored_name(manifest, name)
            if not is_as_listed(folder, manifest, name):
                raise InputError(f"{file} is missing, or is not as the study wrote it.")
            tables[Path(name).stem] = read_csv(file)
    tables = format_of(manifest).with_summaries(tables, manifest["config"])
    for name in {"fits", "summary", "differences"} & tables.keys():
        # A key that a row's grid does not vary is missing, in text as in numbers.
        tables[name] = tables[name].mask(tables[name].eq(""))
    return StudyResults(tables, manifest["config"], folder, trust)
