import re

import nbformat
import pytest

from tests.scratch import complaints, copy_of_repository, executed
from tests.support import ROOT

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def test_the_notebooks_are_numbered_without_a_gap():
    assert NOTEBOOKS
    assert [path.name[:3] for path in NOTEBOOKS] == [f"{number:02}-" for number in range(len(NOTEBOOKS))]


@each_notebook
def test_is_committed_small_with_the_outputs_of_one_whole_run(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    code = [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]
    assert path.stat().st_size < 1_000_000
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert re.search(r"image/(png|svg)", str([cell.outputs for cell in code])), "it shows no chart"
    assert not complaints(notebook)
    assert not re.search(rf"{re.escape(str(ROOT))}/|site-packages|/tmp/\w+[/.]", path.read_text(encoding="utf-8"))


@each_notebook
def test_runs(path, tmp_path):
    copy = copy_of_repository(tmp_path / "repository")
    assert not complaints(executed(copy / "notebooks" / path.name))
