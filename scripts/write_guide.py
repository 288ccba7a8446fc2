"""Write docs/guide.md, results/index.html and the README's findings from the published studies."""

from priorbench.study.config.locations import ROOT
from priorbench.study.guide.writing import documents

for path, text in documents(ROOT).items():
    path.write_text(text, encoding="utf-8")
