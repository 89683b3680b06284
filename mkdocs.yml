# Paths start from the repository's root: see docs/hooks.py.
site_name: simkit
site_description: Balance analysis for the domain-level rules of tabletop games
use_directory_urls: false
hooks: [docs/hooks.py]
watch: [README.md, CHANGELOG.md]

theme:
  name: readthedocs
  highlightjs: false # it would come from another host
  navigation_depth: 3
extra_css: [docs/manual.css, docs/code.css]

markdown_extensions:
  - pymdownx.escapeall
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 3 }

validation:
  links: { anchors: warn, unrecognized_links: warn }
  nav: { omitted_files: warn }
not_in_nav: /reports/*/README.md

nav:
  - Start:
      - simkit: README.md
      - docs/tutorial.md
      - docs/recipes.md
      - docs/house-rules.md
      - docs/custom-models.md
  - Games:
      - Territory:
          - Rules: docs/territory.md
          - docs/rosters.md
          - docs/spending.md
          - docs/city.md
          - House rules: docs/house-rules/territory.md
      - Factions:
          - Rules: docs/factions.md
          - docs/maps.md
          - House rules: docs/house-rules/factions.md
      - Towns:
          - Rules: docs/towns.md
          - House rules: docs/house-rules/towns.md
      - Lodges:
          - Rules: docs/lodges.md
          - docs/lodge-sheets.md
          - House rules: docs/house-rules/lodges.md
  - Tools:
      - docs/command-line.md
      - docs/python.md
      - docs/explorer.md
      - docs/dice.md
      - docs/analyses.md
      - docs/best-play.md
      - docs/campaigns.md
      - docs/experiments.md
      - docs/large-jobs.md
  - About:
      - Our reports: reports/README.md
      - docs/method.md
      - docs/speed.md
      - CHANGELOG.md
      - CONTRIBUTING.md
  - Reference: # the generated pages follow
      - docs/reference.md
