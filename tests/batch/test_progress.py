import pytest

import simkit as sk
from simkit.batch import progress
from simkit.batch.progress import Progress
from tests.batch.large import Spread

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
