"""A hook for MkDocs. The site carries the files of the repository that the manual links to.

A link to a file that does not exist is left as it is, and so fails a strict build.
"""

import re
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).resolve().parents[1]
_OUTSIDE = re.compile(r"(?<=\]\()\.\./([^)#]+)")


def _name_in_site(name: str) -> str:
    """Anything but a report and what it links to is shown as text."""
    return f"files/{name}" if name.startswith("results/") else f"files/{name}.txt"


def on_files(files, config):
    pages = Path(config.docs_dir).glob("*.md")
    linked = {name for page in pages for name in _OUTSIDE.findall(page.read_text("utf-8"))}
    for report in [name for name in linked if name.endswith("/report.html")]:
        beside = (ROOT / report).parent.rglob("*")
        linked |= {file.relative_to(ROOT).as_posix() for file in beside if file.suffix != ".md"}
    for name in sorted(linked):
        if (ROOT / name).is_file():
            files.append(File.generated(config, _name_in_site(name), abs_src_path=str(ROOT / name)))
    return files


def on_page_markdown(markdown, **_):
    return _OUTSIDE.sub(lambda found: _name_in_site(found[1]), markdown)
