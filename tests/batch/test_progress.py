import io
import re
import sys

import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

import simkit as sk
from simkit.batch import progress
from simkit.batch.progress import Progress
from simkit.engine.pace import part_of_work, share_done
from tests.batch.large import Spread, wait_until

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def long_work(monkeypatch, small_tasks):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)


@pytest.mark.parametrize("options", [{"trials": 20_000}, {"precision": 0.04}])
def test_long_work_shows_a_bar_on_stderr(long_work, capsys, options):
    sk.simulate(Spread(), workers=1, **options)
    printed = capsys.readouterr()
    assert "%|" in printed.err and "trials" in printed.err and not printed.out


def test_the_bar_can_be_turned_off(long_work, capsys):
    sk.simulate(Spread(), 20_000, workers=1, progress=False)
    assert not capsys.readouterr().err


def test_short_work_shows_none(capsys):
    sk.simulate(Spread(), 1000)
    assert not capsys.readouterr().err


def test_an_outer_bar_shows_during_its_first_step_and_hides_inner_ones(long_work, capsys):
    with Progress(3, "rulings"):
        sk.simulate(Spread(), 20_000, workers=1)
        printed = capsys.readouterr().err
    assert "0/3" in printed and "trials" not in printed


def test_one_long_step_shows_how_far_it_is_and_the_time_left(long_work, monkeypatch):
    monkeypatch.setattr(progress, "_TICK_SECONDS", 0.01)
    monkeypatch.setattr(sys, "stderr", screen := io.StringIO())
    with Progress(4, "points") as bar, bar.watching(2), part_of_work(0.5, 1):
        share_done(0.5)
        wait_until(lambda: re.search(r"38%.* so far, [\d:]+ left", screen.getvalue()), 20)


@pytest.mark.filterwarnings("default")
def test_a_notebook_shows_a_bar_and_saves_none():
    shown = []

    class Watching(NotebookClient):
        def process_message(self, message, *place):
            shown.append(message["content"].get("data", {}).get("text/plain", ""))
            return super().process_message(message, *place)

    source = "import simkit as sk, simkit.batch.progress as p; p.QUIET_SECONDS = 0\n"
    source += "import simkit.batch.jobs as j; j._FIRST_TURNS = 0\n"
    source += "result = sk.simulate(sk.Pool(), 2_000_000, workers=1)"
    (cell,) = Watching(new_notebook(cells=[new_code_cell(source)])).execute().cells
    assert any("%|" in text for text in shown)
    assert [output.data for output in cell.outputs] == [{"text/plain": ""}]
