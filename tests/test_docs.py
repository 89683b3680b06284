import re
import sys
from urllib.parse import unquote

import pytest

from tests.scratch import command, copy_of_repository, succeeds
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


@each_page
def test_examples_run(page, tmp_path):
    copy = copy_of_repository(tmp_path / "repository")
    (copy / ".venv").symlink_to(sys.prefix)
    succeeds(sys.executable, "docs/examples.py", page.relative_to(ROOT), folder=copy)


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / unquote(target)).exists()] == []


def test_parameter_tables_are_current():
    succeeds(sys.executable, "docs/fill.py", "--check", folder=ROOT)


def test_fill_mends_a_stale_table_and_leaves_the_rest(tmp_path):
    page, fill = tmp_path / "page.md", [sys.executable, ROOT / "docs/fill.py", "page.md"]
    page.write_text("Before\n<!-- parameters: Takeover -->\nold\n<!-- end -->\nAfter\n")
    assert command(*fill, "--check", folder=tmp_path).returncode == 1
    succeeds(*fill, folder=tmp_path)
    filled = page.read_text()
    assert filled.startswith("Before\n") and filled.endswith("<!-- end -->\nAfter\n") and "\nold\n" not in filled
    assert all(name in filled for name in ("months_held", "capped", "taken"))


@pytest.mark.parametrize(
    ("markdown", "passes"),
    [
        ("```python\nx = 1\n```\n```python\nassert x == 1\n```", True),
        ("```python\nassert False\n```", False),
        ("- item\n  ```sh\n  false\n  true\n  ```", False),
        ("```sh\nmake nothing\n(exit 2)  # exits 2\n```\n```text\nfalse\n```", True),
        ("```sh\ntrue  # exits 1\n```", False),
        ("```toml\n# file: a/b.toml\nx = 1\n```\n```sh\ngrep -qx 'x = 1' a/b.toml\n```", True),
    ],
)
def test_the_runner_tells_good_examples_from_bad(markdown, passes, tmp_path):
    (tmp_path / "page.md").write_text(markdown + "\n")
    done = command(sys.executable, ROOT / "docs/examples.py", "page.md", folder=tmp_path)
    assert (done.returncode == 0) == passes, done.stderr
