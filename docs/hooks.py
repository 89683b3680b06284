"""MkDocs hooks. The site is laid out like the repository, so that the same links work in both."""

from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from pygments.formatters import HtmlFormatter

from docs import reference

ROOT = Path(__file__).parents[1]
PUBLISHED = ("*.md", "docs/**/*.md", "docs/*.css", "reports/**/*.*")
LINKED_TO = ("notebooks/*.ipynb", "experiments/**/*.toml", "examples/*.*", "benchmarks/*.py")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    theme = [file for file in files if file.src_dir != config.docs_dir]
    found = (path for pattern in (*PUBLISHED, *LINKED_TO) for path in ROOT.glob(pattern))
    paths = sorted(path.relative_to(ROOT).as_posix() for path in found)
    written = [File(path, str(ROOT), config.site_dir, config.use_directory_urls) for path in paths]
    colours = File.generated(config, "docs/code.css", content=HtmlFormatter().get_style_defs(".highlight"))
    return Files([*theme, *written, colours, *_reference(config)])


def _reference(config: MkDocsConfig) -> list[File]:
    """The generated pages, which also join the last section of the navigation."""
    files: list[File] = []
    section: list[Any] = config.nav[-1]["Reference"]
    for title, pages in reference.sections().items():
        made = [File.generated(config, f"docs/reference/{name}.md", content=text) for name, text in pages.items()]
        section.append({title: [file.src_uri for file in made] if len(made) > 1 else made[0].src_uri})
        files += made
    return files
