"""The source of priorbench as it is running, kept with a study as a wheel.

A wheel installs with no build tool, so it outlasts them. It is put together here since an
installed priorbench has nothing to build from. A clone and a wheel of it give the same bytes.
"""

import base64
import hashlib
import io
import re
import zipfile
from importlib.metadata import version
from pathlib import Path

from priorbench.files.code_digest import PACKAGE
from priorbench.files.digests import file_digest
from priorbench.files.writing import atomic_file
from priorbench.study.audit.terms import bundled_tables
from priorbench.study.config.locations import BUILT_IN_STUDIES, ROOT, STUDIES, STUDY_DATA
from priorbench.study.run.provenance import RECORDS

KEPT_WHEEL = RECORDS / "source.zip"  # in a study's folder
WORKFLOW_IN_WHEEL = "priorbench/_workflow"
_PACKAGE_SUFFIXES = (".py", ".html", ".css", ".js", ".yaml", ".md", ".typed")
_WORKFLOW_PATTERNS = (
    "LICENSE",
    "Snakefile",
    "environment.yml",
    "requirements.lock",
    "workflow/envs/priorbench.yaml",
    "workflow/profiles/every_run/*",
    "workflow/profiles/slurm/*",
    "workflow/report/*.rst",
    "workflow/rivals/penalties.py",
    "workflow/rivals/susie.R",
    "workflow/rules/*.smk",
    "workflow/schemas/*.yaml",
    "workflow/studies/authors_variants.py",
    "workflow/studies/boosting.py",
    "workflow/studies/effects_parts.py",
    "workflow/studies/template.yaml",
    "workflow/studies/template_parts.py",
    "workflow/studies/data/README.md",
)


def keep_source() -> dict[str, str]:
    """Write the wheel into the working directory. Returns its proper name and its checksum."""
    with atomic_file(KEPT_WHEEL) as file:
        file.write_bytes(build_wheel())
    name = f"priorbench-{version('priorbench')}-py3-none-any.whl"
    return {"name": name, "sha256": file_digest(KEPT_WHEEL)}


def build_wheel() -> bytes:
    """It names no dependency: the study's lock does."""
    contents = {name: file.read_bytes() for name, file in sorted(source_files().items())}
    release = version("priorbench")
    info = f"priorbench-{release}.dist-info"
    metadata = {
        "METADATA": f"Metadata-Version: 2.1\nName: priorbench\nVersion: {release}\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": "[console_scripts]\npriorbench = priorbench.cli.app:main\n",
    }
    contents |= {f"{info}/{name}": text.encode() for name, text in metadata.items()}
    record = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in contents.items()]
    contents[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as wheel:
        for name, data in contents.items():
            entry = zipfile.ZipInfo(name)  # dated 1980, whatever the file's time
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def source_files() -> dict[str, Path]:
    """Each file by its name in the wheel."""
    package = {
        f"priorbench/{file.relative_to(PACKAGE).as_posix()}": file
        for file in PACKAGE.rglob("[!.]*")
        if file.suffix in _PACKAGE_SUFFIXES
    }
    files = {n: file for n, file in package.items() if not n.startswith(f"{WORKFLOW_IN_WHEEL}/")}
    for file in _workflow_files():
        files[f"{WORKFLOW_IN_WHEEL}/{file.relative_to(ROOT).as_posix()}"] = file
    return {name: file for name, file in files.items() if file.is_file()}


def _workflow_files() -> list[Path]:
    """In a clone, people keep their own scripts, configs and tables beside ours, and edit
    config.yaml. So a script counts if a rule runs it, and a table if its origin is documented."""
    files = [file for pattern in _WORKFLOW_PATTERNS for file in ROOT.glob(pattern)]
    rules = "".join(file.read_text("utf-8") for file in files if file.suffix == ".smk")
    files += [ROOT / name for name in re.findall(r"scripts/\w+\.py", rules)]
    files += [config for config in BUILT_IN_STUDIES.values() if config.parent == STUDIES]
    return files + [STUDY_DATA / name for name in bundled_tables()]
