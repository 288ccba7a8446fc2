# The manual as a site: `make site` builds it into build/site.
site_name: priorbench
site_dir: build/site
use_directory_urls: false # so that it can be read from a file
strict: true
validation: {omitted_files: warn, unrecognized_links: warn, anchors: warn}
theme: {name: readthedocs, highlightjs: false}
hooks: [scripts/site_links.py]
markdown_extensions:
  - pymdownx.superfences
  - toc: {slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}}
nav:
  - Getting started: [index.md, tutorial.md, guide.md]
  - Analysing your table:
      [own-data.md, effects.md, gaps.md, groups.md, curves.md, survival.md, deciding.md, model-choice.md]
  - Running studies: [running.md, challenge.md, studies.md, analyses.md, publishing.md]
  - The models: [models.md, extensions.md]
  - Reference:
      [files.md, formulas.md, api.md, config.md, own-parts.md, workflow.md, performance.md, architecture.md]
