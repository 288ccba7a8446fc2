"""`priorbench unpack`: every table and figure of a published copy, as plain files."""

import lzma
from pathlib import Path
from typing import Any

from priorbench.core.errors import InputError
from priorbench.files.digests import file_digest
from priorbench.files.writing import Record, Target, write_json
from priorbench.study.audit.checks import check_files, config_of, stored_tables
from priorbench.study.audit.light_copy import is_dispensable
from priorbench.study.audit.presentation import Presentation
from priorbench.study.formats import format_of
from priorbench.study.run.manifest import all_records, read_manifest, stored_name

_INDEX = "unpacked.json"


def unpack(folder: Path, out: Path) -> str:
    """What the copy left out is made by today's code. None of the study's own is run."""
    manifest = read_manifest(folder)
    if not (finding := check_files(folder, manifest)[0]).passed:
        raise InputError(f"{folder} does not match its manifest ({finding.text}).")
    target, config = Target(out, _INDEX, _listed), config_of(manifest)
    tables = format_of(manifest).up_to_date(stored_tables(folder, manifest), config)
    study = Presentation(folder, manifest, config, tables)
    names = [name for name in all_records(manifest) if _is_table_or_figure(name, manifest)]
    with target.replaced() as new:
        for name in names:
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            _write(study, name, new / name)
        write_json(
            {"format_version": 1, "unpacked": {n: file_digest(new / n) for n in names}},
            new / _INDEX,
        )
    return f"Wrote {len(names)} tables and figures to {out}"


def _is_table_or_figure(name: str, manifest: dict[str, Any]) -> bool:
    is_ours = all_records(manifest)[name].get("rule") != "own"
    return is_ours and name.startswith(("tables/", "figures/")) and not name.endswith(".parquet")


def _write(study: Presentation, name: str, file: Path) -> None:
    if name in study.manifest["outputs"]:
        stored = stored_name(study.manifest, name)
        content = (study.folder / stored).read_bytes()
        file.write_bytes(content if stored == name else lzma.decompress(content))
    elif name in study.pictures:
        file.write_bytes(study.pictures[name])
    elif file.suffix == ".tex":
        file.write_bytes(study.todays_latex(file.stem).encode())
    elif is_dispensable(name):
        study.drawn(file.stem)(file)
    else:
        raise InputError(f"{study.folder} lacks {name}, which cannot be made again.")


def _listed(index: dict[str, Any]) -> Record:
    return dict(index["unpacked"])
