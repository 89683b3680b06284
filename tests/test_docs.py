import re
import shutil
import sys
from urllib.parse import unquote

import pytest

from docs import examples, reference
from simkit import registry
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


@pytest.fixture
def run_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # to be put back
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    return examples.run


@each_page
def test_examples_run(page, run_examples):
    run_examples(page)


@each_page
def test_links_lead_somewhere_in_the_repository(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / unquote(target)).exists()] == []


def test_the_reference_follows_the_declarations():
    pages = {name: text for section in reference.sections().values() for name, text in section.items()}
    for name, kind in registry.models().items():
        page = pages[name.lower()].replace("\\", "")
        assert [known for known in [*kind().parameters(), *kind().measures()] if f"| {known} |" not in page] == []
    assert [name for name in registry.views() if f"`sk.views.{name}`" not in pages["views"]] == []
    assert "## simkit best-play" in pages["commands"] and "--trials" in pages["commands"]
    assert "`Result.quantile`" in pages["python"] and "`Model.turn_limit`" in pages["python"]


@pytest.mark.parametrize(
    "markdown",
    [
        "```python\nx = 1\n```\n```python\nassert x == 2\n```",
        "- item\n  ```sh\n  simkit run nothing\n  simkit models\n  ```",
        "```sh\nsimkit models  # exits 2\n```",
        "```sh\nsimkit run pool --measure successes>=1\n```",
        "```sh\nsimkat models\n```",
    ],
)
def test_a_bad_example_fails(markdown, run_examples, tmp_path):
    (page := tmp_path / "page.md").write_text(markdown + "\n")
    with pytest.raises((examples.BadExample, AssertionError)):
        run_examples(page)
