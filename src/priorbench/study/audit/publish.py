"""The copy of a study that is small enough to commit: summaries, figures, one line a fit, and
the config, code and versions to run it again. It holds the user's data only if asked to."""

import copy
import fnmatch
import json
import lzma
import os
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from priorbench.core.errors import InputError, listing
from priorbench.files.code_digest import code_digest
from priorbench.files.digests import file_digest
from priorbench.files.writing import Record, Target, is_intact, writable_folder, write_json
from priorbench.study.audit.carried_source import carried_source
from priorbench.study.audit.checks import check_files
from priorbench.study.audit.citation import CITATION, citation_text
from priorbench.study.audit.crate import CRATE, crate_text
from priorbench.study.audit.light_copy import (
    DISPENSABLE,
    compressed,
    dispensed_with,
    is_better_plain,
    is_small,
    pictures_in,
    with_links_to,
)
from priorbench.study.audit.printed_numbers import Page
from priorbench.study.audit.readme import README, readme_text, shortcomings
from priorbench.study.audit.recipe import SOURCE
from priorbench.study.audit.terms import terms_by_checksum
from priorbench.study.config.own_files import own_facts
from priorbench.study.config.resolve import as_typed
from priorbench.study.config.yaml_file import as_yaml
from priorbench.study.run.manifest import (
    COMPRESSED,
    FORMAT,
    MANIFEST,
    Manifest,
    all_records,
    is_published,
    own_home,
    read_manifest,
    stored_name,
)
from priorbench.user_code.workspace import CODE

REPORT = "report.html"
_KEPT = ("tables/", "figures/", REPORT)
CONFIG = "config.yaml"
_ROOM_FOR_TEXTS = 60_000  # bytes, for the README, the citation, the crate and the config
_RULE = "publish"  # in the records of the files that are written here, and not copied


def publish(source: Path, target: Path, with_data: bool = False) -> list[str]:
    """Returns lines that say what was copied, and what was left out."""
    manifest = _without_program_paths(read_manifest(source))
    finding = check_files(source, manifest)[0]
    if not finding.passed:
        raise InputError(f"{source} does not match its manifest ({finding.text}).")
    place = writable_folder(target)
    own = own_facts(manifest["config"], "files")
    home = source / own_home(manifest)
    of_parent = manifest["config"].get("simulation", {}).get("inherited", {}).get("folder")
    shared = [
        name
        for name in own
        if Path(name).parent.as_posix() == of_parent or _is_shared(home / name, with_data)
    ]
    left_out = [name for name in own if name not in shared]
    carried = carried_source(source, manifest)
    origins = _origins(manifest, shared, carried)
    others = sum(map(len, carried.values())) + _manifest_bytes(manifest) + _ROOM_FOR_TEXTS
    # The user's own data count for nothing, as they may be of any size.
    others += sum((home / n).stat().st_size for n in shared if _is_shared(home / n, False))
    packed, dispensed = _lightened(source, manifest, [n for n in origins if n not in own], others)
    origins = {name: origin for name, origin in origins.items() if name not in dispensed}
    results = [name + COMPRESSED if name in packed else name for name in origins if name not in own]

    owners = [name for name in (README, CITATION) if name in own or _is_owners(place, name)]
    texts = descriptions(manifest, shared, results, list(carried), owners)
    texts[CONFIG] = as_yaml(as_typed(manifest["config"]))
    written = carried | {name: text.encode() for name, text in texts.items()}
    page = with_links_to((source / REPORT).read_text("utf-8"), results)
    _write_copy(source, target, manifest, origins, written, packed, page)

    counts = Counter(name.partition("/")[0] for name in results)
    folders = [
        f"{name}/ ({count} files)" if name != REPORT else name for name, count in counts.items()
    ]
    lines = [f"Copied: {', '.join([*folders, MANIFEST, CONFIG])}"]
    added = [f"{SOURCE}/ (priorbench and the lock)"] if carried else []
    lines.append(f"Added: {', '.join([*added, *(name for name in texts if name != CONFIG)])}")
    if packed:
        lines.append(f"Compressed: {', '.join(name + COMPRESSED for name in packed)}")
    if kinds := [kind for kind in DISPENSABLE if fnmatch.filter(dispensed, kind)]:
        lines.append(f"Left out, to keep the copy small: {', '.join(kinds)}. See its README.")
    lines += [f"Your own {name} stands in place of ours." for name in owners]
    lines += [f"Copied your file {name}" for name in shared]
    lines += [f"Left out, but for its checksum: {name}" for name in left_out]
    if left_out and not with_data:
        lines.append("To copy those data too, add --with-data.")
    if missing := [key for key in ("authors", "licence") if key not in manifest["config"]]:
        lines.append(f"The config gives no {' and no '.join(missing)}, so the copy names none.")
    return [*lines, *shortcomings(manifest), *_paths_found(place, [*shared, *results, CONFIG])]


def descriptions(
    manifest: Manifest, shared: list[str], results: list[str], carried: list[str], owners: list[str]
) -> dict[str, str]:
    """The README, the citation and the crate, but for those that the owner has written."""
    left_out = [name for name in own_facts(manifest["config"], "files") if name not in shared]
    texts = {
        README: readme_text(manifest, left_out, results),
        CITATION: citation_text(manifest["config"]),
    }
    texts = {name: text for name, text in texts.items() if name not in owners}
    return texts | {CRATE: crate_text(manifest, [CONFIG, *shared], results, [*carried, *texts])}


def code_of_publishing() -> str:
    return code_digest([__name__], wording=True)


def _compressed_tables(source: Path, manifest: Manifest, results: list[str]) -> dict[str, bytes]:
    """The source may be a copy, and have them so already."""
    files = {name: source / stored_name(manifest, name) for name in results}
    found = {
        name: file.read_bytes() if file.suffix == COMPRESSED else compressed(name, file)
        for name, file in files.items()
    }
    return {name: content for name, content in found.items() if content}


def _manifest_bytes(manifest: Manifest) -> int:
    """About those of the copy's, which has a file's record whether or not it has the file."""
    records = _omitted(all_records(manifest), set())
    return len(json.dumps(manifest | {"outputs": records, "omitted": {}}, indent=1))


def _lightened(
    source: Path, manifest: Manifest, results: list[str], others: int
) -> tuple[dict[str, bytes], list[str]]:
    """The results that are compressed, and those that are left out."""
    packed = _compressed_tables(source, manifest, results)
    in_reserve = {n: packed.pop(n) for n in list(packed) if is_better_plain(n, source / n)}
    sizes = {n: len(packed[n]) if n in packed else (source / n).stat().st_size for n in results}
    # Only today's code is sure to make them again; and a picture comes back only from the report.
    found = dispensed_with(sizes, others) if manifest["format_version"] == FORMAT else []
    pictures = pictures_in(Page((source / REPORT).read_text("utf-8")))
    dispensed = [name for name in found if not name.endswith(".png") or name in pictures]
    for name in sorted(in_reserve, key=lambda name: -sizes[name]):
        if not is_small([others, *(sizes[n] for n in sizes if n not in dispensed)]):
            packed[name], sizes[name] = in_reserve[name], len(in_reserve[name])
    return packed, dispensed


def _write_copy(
    source: Path,
    target: Path,
    manifest: Manifest,
    origins: dict[str, str],
    written: dict[str, bytes],
    packed: dict[str, bytes],
    page: str,
) -> None:
    records = all_records(manifest)
    facts = {}
    for name, origin in origins.items():
        record = {
            key: value for key, value in records[origin].items() if key != "compressed_sha256"
        }
        if name in packed:
            facts[name + COMPRESSED] = record | {"uncompressed_sha256": record["sha256"]}
        else:
            facts[name] = record
    facts |= {name: {"rule": _RULE, "code": code_of_publishing()} for name in written}
    contents = written | {name + COMPRESSED: content for name, content in packed.items()}
    contents[REPORT] = page.encode()
    # A published copy may gain files of its owner's, and they stay.
    names = list(facts) if is_published(writable_folder(target)) else None
    with Target(target, MANIFEST, _listed, names).replaced() as folder:
        for name in facts:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            if name in contents:
                (folder / name).write_bytes(contents[name])
            else:
                shutil.copy(source / origins[name], folder / name)
        outputs = {
            name: own | {"sha256": file_digest(folder / name)} for name, own in facts.items()
        }
        omitted = _omitted(records, {*origins.values(), CONFIG})
        write_json(
            manifest | {"published": True, "outputs": outputs, "omitted": omitted},
            folder / MANIFEST,
        )


def _omitted(records: dict[str, Any], copied: set[str]) -> dict[str, Any]:
    """Of the thousands of blocks, one stands for all of a method's that were made alike."""
    found: dict[object, tuple[str, Any]] = {}
    for name, facts in records.items():
        if name not in copied and facts.get("rule") != _RULE:
            alike = (
                Path(name).parent.name.rpartition("-")[0],
                facts.get("code"),
                facts.get("environment"),
            )
            found.setdefault(alike if name.startswith("fits/") else name, (name, facts))
    return dict(found.values())


def _without_program_paths(manifest: Manifest) -> Manifest:
    """A command's program goes by its name, to be found on the reader's PATH."""
    config = copy.deepcopy(manifest["config"])
    digests = config.get("own", {}).get("digests", {})
    for method in config.get("simulation", {}).get("methods", []):
        words = method.get("command")
        if words and Path(words[0]).is_absolute():
            method["command"] = [Path(words[0]).name, *words[1:]]
            if digest := digests.pop(" ".join(words), None):
                digests[" ".join(method["command"])] = digest
    return manifest | {"config": config}


def _is_owners(target: Path, name: str) -> bool:
    """Whether the owner of an earlier copy has added or edited this file."""
    if not is_published(target) or not os.path.lexists(target / name):
        return False
    facts = read_manifest(target)["outputs"].get(name)
    return not (facts and is_intact(target / name, facts["sha256"]))


def _paths_found(target: Path, names: Iterable[str]) -> Iterator[str]:
    """The user's code, options and error messages are copied as they are, and may hold a path."""
    home = Path.home()
    mark = os.fsencode(f"{home}/")
    found = [name for name in names if mark in _content(target / name)]
    if found and home != home.parent:
        yield f"Warning: your home folder is named in {listing(found, 4)}. Look before you share."


def _content(file: Path) -> bytes:
    return (
        lzma.decompress(file.read_bytes())
        if file.match(f"tables/*.csv{COMPRESSED}")
        else file.read_bytes()
    )


def _is_shared(file: Path, with_data: bool) -> bool:
    """Whatever is not code is taken for data. The tables of our own studies are public."""
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        is_code = file.name.lower().endswith(CODE) or stream.read(2) == b"#!"
    return with_data or is_code or file_digest(file) in terms_by_checksum()


def _origins(manifest: Manifest, own: list[str], carried: Iterable[str]) -> dict[str, str]:
    """Where each file of the copy comes from. The user's files go beside the config."""
    home = own_home(manifest)
    results = [name for name, facts in manifest["outputs"].items() if facts.get("rule") != "own"]
    origins = {name: name for name in results if name.startswith(_KEPT)}
    if clashes := sorted({*own} & {*origins, *carried, MANIFEST, CRATE, SOURCE, CONFIG}):
        raise InputError(f"Your file {clashes[0]} has the name of one of the copy's. Rename it.")
    return origins | {name: (home / name).as_posix() for name in own}


def _listed(manifest: Manifest) -> Record:
    if not manifest["published"]:
        raise ValueError("A study's own folder is never published into.")
    return {name: facts["sha256"] for name, facts in manifest["outputs"].items()}
