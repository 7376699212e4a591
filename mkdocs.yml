# scripts/docs builds the site. It gathers the pages, and the files that they link to, in docs_dir.
site_name: Droves
site_description: A population simulator for game developers
docs_dir: !ENV DROVES_SITE_SOURCE
use_directory_urls: false
strict: true
theme:
  name: readthedocs
  highlightjs: false # It would be loaded from another site.
extra_css: [docs/site.css]
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - Home: README.md
  - Tutorial:
      - docs/install.md
      - docs/tutorial.md
      - docs/directed-camp.md
  - Guides:
      - docs/recipes.md
      - docs/viewer.md
      - docs/looks.md
      - docs/explain.md
      - docs/generations.md
      - docs/lab.md
      - docs/generate.md
      - docs/library.md
      - docs/godot.md
      - docs/engines.md
      - docs/updates.md
      - docs/python.md
      - Built-in scenarios:
          - docs/natural-selection.md
          - docs/village.md
          - docs/household.md
          - docs/island.md
          - docs/zone.md
          - docs/colony.md
          - docs/ants.md
          - docs/brains.md
          - docs/frontier.md
          - docs/classics.md
  - Reference:
      - docs/language.md
      - docs/minds.md
      - docs/things.md
      - docs/maths.md
      - docs/links.md
      - docs/events.md
      - docs/terrain.md
      - docs/map-editors.md
      - docs/paths.md
      - docs/sight.md
      - docs/crowds.md
      - docs/detail.md
      - docs/director.md
      - docs/commands.md
      - docs/snapshots.md
      - docs/glossary.md
      - docs/versions.md
      - CHANGELOG.md
  - Internals:
      - docs/architecture.md
      - docs/gpu.md
      - docs/performance.md
      - CONTRIBUTING.md
