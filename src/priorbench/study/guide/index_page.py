"""The page that joins the published reports and the guide. It links to nothing outside results/."""

import re
from collections.abc import Mapping
from pathlib import Path

from markdown_it import MarkdownIt
from markupsafe import Markup

from priorbench.report.page import make_environment, title_of
from priorbench.study.results import StudyResults


def index_page(studies: Mapping[str, StudyResults], findings: str, guide: str) -> str:
    """The findings and the guide are Markdown."""
    template = Path(__file__).with_name("index.html").read_text("utf-8")
    return (
        make_environment()
        .from_string(template)
        .render(
            reports={name: title_of(study.config) for name, study in studies.items()},
            findings=_as_html(findings),
            guide=_as_html(re.sub("^#", "##", guide, flags=re.MULTILINE)),
        )
    )


def _as_html(markdown: str) -> Markup:
    markdown = re.sub(r"\]\((?:\.\./)?results/", "](", markdown)
    # A page of the manual is not served from results/, so only its name is left.
    markdown = re.sub(r"\[([^\]]*)\]\([^)]*\.md(?:#[^)]*)?\)", r"\1", markdown)
    page = MarkdownIt("commonmark", {"html": False}).enable("table").render(markdown)
    page = page.replace("<table>", '<div class="scroll" tabindex="0"><table>')
    return Markup(page.replace("</table>", "</table></div>"))
