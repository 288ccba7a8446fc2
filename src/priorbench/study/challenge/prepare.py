"""Check the parent, and write the challenge's config beside the files that it inherits."""

import copy
import lzma
import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from priorbench.core.errors import InputError
from priorbench.files.digests import value_digest
from priorbench.files.writing import Target, checksums, write_json, write_text
from priorbench.study.audit.checks import FITS, Finding
from priorbench.study.audit.inheritance import KEPT_DETAILS, kept_name
from priorbench.study.audit.trust import check_trust, study_needs_trust
from priorbench.study.challenge.design import challenge_config, inherited_rows, match_replicates
from priorbench.study.challenge.parent import Parent
from priorbench.study.config.own_files import OwnFiles, own_facts
from priorbench.study.config.resolve import resolve_config
from priorbench.study.config.yaml_file import as_yaml
from priorbench.study.run.manifest import COMPRESSED, MANIFEST, read_manifest, stored_name
from priorbench.study.simulation.design.choices import pairings
from priorbench.study.simulation.summaries.details import DETAILS, ESTIMATES
from priorbench.study.stage import Config
from priorbench.user_code.process import end_processes

_FOLDER, _CONFIG, _INDEX = "challenge", "challenge.yaml", "challenge.json"


class ParentFails(InputError):
    """The study that is challenged does not hold up."""


@dataclass
class Challenge:
    parent: Parent
    newcomers: list[Config]
    conditions: Sequence[str] = ()
    replicates: int | None = None
    measures: Sequence[str] = ()  # besides the parent's

    def prepare(self, out: Path, trust: bool, say: Callable[[str], object]) -> Path:
        """Returns the config to run. Nothing is written unless the parent passes its checks."""
        _check_target(out, self.parent.folder)
        target = Target(out / _FOLDER, _INDEX, lambda index: index["files"], [_CONFIG])
        check_trust(study_needs_trust(self.parent.config), trust)
        self._require(self.parent.check_tables())
        say(f"The files and tables of {self.parent.folder} are in order.")
        rows = inherited_rows(
            self.parent.config, self.parent.fits, self.conditions, self.replicates
        )
        config = challenge_config(self.parent.config, rows, self.newcomers, self.measures)
        try:
            config["simulation"]["inherited"] = self._take_over()
            self._fit_to_parent(config, rows)
            self._require(self.parent.check_data(rows))
            redone = list(self.parent.spot_check(rows, value_digest(self.newcomers)))
        finally:
            end_processes()
        self._require(finding for finding, _ in redone)
        counts = {"redone": len(redone), "identical": sum(same for _, same in redone)}
        config["simulation"]["inherited"] |= counts
        say(
            "Fits redone as a check: {redone}. All agree, and {identical} have the same digits. "
            "Fits inherited: {fits:,}.".format(**counts, fits=len(rows))
        )
        with target.replaced() as folder:
            for name in config["simulation"]["inherited"]["files"]:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(self.parent.files.home / name, folder / name)
            write_text(folder / _CONFIG, as_yaml(config))
            write_json({"format_version": 1, "files": checksums(folder)}, folder / _INDEX)
        return target.path / _CONFIG

    def _require(self, findings: Iterable[Finding]) -> None:
        if faults := [finding.text for finding in findings if not finding.passed]:
            lines = "".join(f"\n  {fault}" for fault in faults[:10])
            raise ParentFails(
                f"{self.parent.folder} fails its checks, so nothing is built on it.{lines}"
            )

    def _take_over(self) -> Config:
        """Put the parent's records among the scratch copies of its files, and describe them."""
        parent, manifest = self.parent, self.parent.manifest
        name = f"inherited/copy-{parent.checksum[:12]}"
        folder = parent.files.home / name
        folder.mkdir(parents=True)
        shutil.copy(parent.folder / MANIFEST, folder)
        self._keep_table(FITS, folder)
        if DETAILS in manifest["outputs"]:
            shutil.copy(parent.folder / DETAILS, folder / KEPT_DETAILS)
        elif ESTIMATES in manifest["outputs"]:
            self._keep_table(ESTIMATES, folder)
        before = parent.config["simulation"].get("inherited", {})
        own = [n for n in own_facts(parent.config, "files") if not n.startswith("inherited/copy-")]
        source = {
            "name": parent.config["name"],
            "manifest": parent.checksum,
            "fits": manifest["outputs"][FITS]["sha256"],
            "folder": name,
            "files": [*own, *sorted(f"{name}/{file.name}" for file in folder.iterdir())],
            "redone": 0,
            "identical": 0,
        }
        if before:
            nearest = {key: before[key] for key in ("name", "manifest")}
            source["earlier"] = [nearest, *before.get("earlier", [])]
        return source

    def _keep_table(self, table: str, folder: Path) -> None:
        file = self.parent.folder / stored_name(self.parent.manifest, table)
        content = file.read_bytes()
        packed = content if file.suffix == COMPRESSED else lzma.compress(content)
        (folder / kept_name(table)).write_bytes(packed)

    def _fit_to_parent(self, config: Config, rows: pd.DataFrame) -> None:
        """Resolving it also refuses a newcomer that is wrong, before the slower checks."""
        files = OwnFiles(self.parent.files.home)
        resolved = resolve_config(copy.deepcopy(config), files)
        files.discard()
        match_replicates(resolved, rows)
        for entry in resolved["simulation"]["methods"]:
            typed = next(
                one for one in config["simulation"]["methods"] if one["name"] == entry["name"]
            )
            typed |= {key: entry[key] for key in ("conditions", "replicates") if key in entry}
        for entry in self.newcomers:
            own = [p for p in pairings(resolved) if p.method["base"] == entry["name"]]
            if all(pairing.reason for pairing in own):
                why = f" {own[0].reason}" if own else ""
                raise InputError(f"{entry['name']} can run in none of the conditions.{why}")


def _check_target(out: Path, parent: Path) -> None:
    if out.resolve().is_relative_to(parent.resolve()):
        raise InputError(
            f"{out} is, or lies in, the study that is challenged. Choose another --out."
        )
    if (out / MANIFEST).exists():
        manifest = read_manifest(out)
        if manifest.get("published") or "inherited" not in manifest["config"].get("simulation", {}):
            raise InputError(f"{out} holds another study. Choose another --out.")
