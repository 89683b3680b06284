import http.client
import json
import posixpath
import re
import shlex
from contextlib import closing

import nbformat
import pytest

from tests.scratch import complaints, copy_of_repository, executed, jupyterlab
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


def test_every_link_opens_in_the_jupyterlab_that_make_starts(tmp_path):
    copy = copy_of_repository(tmp_path / "repository")
    recipe = re.search(r"^\t\$\(BIN\)/jupyter lab (.*)$", (copy / "Makefile").read_text(encoding="utf-8"), re.M)
    links = {
        posixpath.normpath(f"notebooks/{link}")
        for path in NOTEBOOKS
        for cell in nbformat.read(path, as_version=4).cells
        if cell.cell_type == "markdown"
        for link in re.findall(r"\]\(([^)#]+)", cell.source)
    }
    assert "docs/territory.md" in links
    with jupyterlab(copy, *shlex.split(recipe[1])) as (port, token):
        for link in sorted(links):
            with closing(http.client.HTTPConnection("127.0.0.1", port)) as server:
                server.request("GET", f"/api/contents/{link}?content=0", headers={"Authorization": f"token {token}"})
                answer = server.getresponse()
                assert answer.status == 200 and json.load(answer)["path"] == link


def test_the_siege_survives_an_edit_and_its_sliders_follow(tmp_path):
    cells = nbformat.read(ROOT / "notebooks/07-your-own-game.ipynb", as_version=4).cells
    rules = next(cell.source for cell in cells if "class Siege" in cell.source)
    hungrier = rules.replace("s.food -= 1", "s.food -= 6")  # 16 weeks of food go in 3, and never stand at 0
    code = [
        rules,
        "explorer, short = sk.explore(siege), sk.solve(Siege(food=3))",
        hungrier,
        "edited = sk.solve(explorer.model)",
        "assert all(abs(edited.mean(name) - short.mean(name)) < 1e-9 for name in ('falls', 'weeks'))",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, code)))
    nbformat.write(notebook, tmp_path / "edited.ipynb")
    assert not complaints(executed(tmp_path / "edited.ipynb"))


def test_a_plot_shows_in_every_cell_and_not_only_the_first(tmp_path):
    cells = [nbformat.v4.new_code_cell("import simkit as sk\nsk.dice_odds('2d6').plot();") for _ in range(2)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "plots.ipynb")
    for cell in executed(tmp_path / "plots.ipynb").cells:
        assert sum("image/png" in output.get("data", {}) for output in cell.outputs) == 1
