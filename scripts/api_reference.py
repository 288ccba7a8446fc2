"""Print docs/api.md, from the docstrings: python scripts/api_reference.py > docs/api.md"""

import inspect
import re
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


def entries(body: str) -> str:
    """A section of `name : type` lines, each with an indented description, as a list."""
    items = []
    for head, description in re.findall(r"^(\S.*)((?:\n +.*)*)", body, re.MULTILINE):
        names, _, kind = head.partition(" : ")
        label = ", ".join(f"`{name}`" for name in names.split(", "))
        if kind:
            label += f" ({kind})"
        items.append(f"- {label}: {' '.join(description.split())}")
    return "\n".join(items)


def markdown(docstring: str) -> Iterator[str]:
    """The paragraphs of a NumPy-style docstring."""
    # An example may come without its heading.
    words, prompt, example = docstring.partition(">>>")
    summary, *sections = re.split(r"^(\w+)\n-{3,}\n", words, flags=re.MULTILINE)
    yield linked(summary.strip())
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        if title == "Examples":
            continue
        yield f"**{title}**"
        if title == "Returns":
            kind, _, description = body.partition("\n")
            yield f"{kind}: {' '.join(description.split())}"
        elif title in ("Parameters", "Attributes"):
            yield linked(entries(body))
        else:
            yield body.strip()
    if example:
        yield "**Examples**"
        yield f"```pycon\n{prompt}{example}\n```"


def linked(text: str) -> str:
    return re.sub(r"docs/([\w-]+\.md)", r"[\1](\1)", text)


def section(name: str) -> Iterator[str]:
    thing = getattr(priorbench, name)
    yield f"## {name}"
    if isinstance(thing, str):
        yield "The path of [the workflow](workflow.md), for Snakemake's `module`."
        return
    if inspect.isfunction(thing) or name.startswith("Shrinkage"):
        yield f"`{call(name, thing)}`"
    yield from markdown(inspect.getdoc(thing) or "")
    members = vars(thing).items() if inspect.isclass(thing) else ()
    for key, member in members:
        # scikit-learn adds the set_*_request methods.
        if key.startswith(("_", "set_")):
            continue
        yield f"### {name}.{key}"
        if inspect.isfunction(member):
            yield f"`{call(key, member)}`"
        yield from markdown(inspect.getdoc(member) or "")


paragraphs = [_HEAD.strip()]
for public_name in sorted(priorbench.__all__, key=str.lower):
    paragraphs += section(public_name)
sys.stdout.buffer.write(("\n\n".join(paragraphs) + "\n").encode())
