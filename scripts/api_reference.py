"""Print docs/api.md, from the docstrings: python scripts/api_reference.py > docs/api.md"""

import inspect
import sys
from collections.abc import Iterator
from typing import Any

import priorbench

_HEAD = """# Python reference

Generated from the docstrings by `scripts/api_reference.py`. In the examples, `table` is a frame of
80 rows with the columns `a`, `b`, `c` and `y`, in which only `a` matters.
"""


def call(name: str, function: Any) -> str:
    given = inspect.signature(function).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in given if p.name != "self"]
    return f"{name}{inspect.Signature(bare)}"


def section(name: str) -> Iterator[str]:
    thing = getattr(priorbench, name)
    if isinstance(thing, str):
        yield f"## {name}\n\nThe path of [the workflow](workflow.md), for Snakemake's `module`.\n"
        return
    words, _, example = (inspect.getdoc(thing) or "").partition(">>>")
    yield f"## {name}\n"
    if inspect.isfunction(thing) or name.startswith("Shrinkage"):
        yield f"`{call(name, thing)}`\n"
    yield f"{words.strip()}\n\n```pycon\n>>>{example}\n```\n"
    members = vars(thing).items() if inspect.isclass(thing) else ()
    own = [(key, m) for key, m in members if key[0] != "_" and not key.startswith("set_")]
    for key, member in own:
        shown = call(key, member) if inspect.isfunction(member) else key
        yield f"- `{shown}` {' '.join((member.__doc__ or '').split())}".rstrip()
    if own:
        yield ""


lines = [
    _HEAD,
    *(line for name in sorted(priorbench.__all__, key=str.lower) for line in section(name)),
]
sys.stdout.buffer.write("\n".join(lines).encode())
