"""Run the examples of the manual, and write their output and figures into it.

    python scripts/write_examples.py [PAGE.md ...]

An example is a `console` block, whose lines that begin with `$ ` are commands. Those of one page
run in turn, in a folder that looks like a clone. A `yaml` block with a title is a file there, and
the image `figures/A--B.png` comes from `A/B.png`.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from priorbench.study.config.locations import ROOT

DOCS = ROOT / "docs"
EXAMPLE = re.compile(r"(?<=```console\n).*?(?=```)", re.DOTALL)
_COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)
_FIGURE = re.compile(r"\]\(figures/([\w-]+\.png)\)")
_FILE = re.compile(r'```yaml title="([\w.]+)"\n(.*?)```', re.DOTALL)


def pages() -> list[Path]:
    return [page for page in sorted(DOCS.glob("*.md")) if EXAMPLE.search(page.read_text("utf-8"))]


def with_outputs(text: str, folder: Path) -> str:
    """The page, with what its commands print to standard output."""
    for name in ("examples", "workflow", "results/sparsity"):
        shutil.copytree(ROOT / name, folder / name)
    for name, content in _FILE.findall(text):
        (folder / name).write_text(content, "utf-8")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def run(command: str) -> str:
        words, environment = ["bash", "-c", command], os.environ | {"PATH": path}
        done = subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True)
        # After `| head`, the status is not the command's, so an empty output must fail too.
        if done.returncode or ("|" in command.rpartition("'")[2] and not done.stdout):
            raise RuntimeError(f"{command}\n{done.stderr}")
        return f"$ {command}\n{done.stdout}"

    return EXAMPLE.sub(lambda block: "".join(map(run, _COMMAND.findall(block[0]))), text)


def write(page: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        text = with_outputs(page.read_text("utf-8"), Path(folder))
        for name in _FIGURE.findall(text):
            (DOCS / "figures").mkdir(exist_ok=True)
            shutil.copy(Path(folder, name.replace("--", "/")), DOCS / "figures" / name)
    page.write_text(text, "utf-8")


if __name__ == "__main__":
    for chosen in [Path(name) for name in sys.argv[1:]] or pages():
        write(chosen)
