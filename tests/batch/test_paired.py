import math
import os
import tracemalloc
from functools import cache

import numpy as np
import pytest

import simkit as sk
from simkit.batch import paired
from simkit.batch.options import Options
from simkit.batch.paired import Asked, all_differences, differences
from simkit.batch.precision import Imprecise
from simkit.engine.program import Program
from tests.analysis.models import Leap, Orchard
from tests.batch.large import cell, players
from tests.support import STANDARD_ERRORS, assert_within_error

BASE = sk.Takeover(lv=20, attacker_pool=7)
STRONGER = BASE.replace(attacker_pool=8)
ASKED = [Asked("taken"), Asked("days"), Asked("days", "taken"), Asked("taken and days <= 14")]


def sampled(trials=20_000, **more):
    return Options.of(method="simulate", trials=trials, **more)


def test_sampled_changes_agree_with_exact_ones():
    exact, played = (all_differences(BASE, [STRONGER], ASKED, options) for options in (Options(), sampled()))
    assert exact[0][0].change == pytest.approx(sk.solve(STRONGER).mean("taken") - sk.solve(BASE).mean("taken"))
    for (truth,), (found,) in zip(exact, played, strict=True):
        assert (truth.trials, found.trials) == (0, 20_000)
        assert_within_error(found.change, truth.change)


def test_intervals_cover_the_truth_about_95_times_in_100(monkeypatch):
    programs = {model: Program(model) for model in (BASE, STRONGER)}  # neither these nor the rare games need the seed
    monkeypatch.setattr(paired, "program_of", lambda models, *_: programs[models[0]])
    monkeypatch.setattr(paired, "rare_counts", cache(paired.rare_counts))
    runs, asked = 150, [ASKED[0], ASKED[2]]
    found = [all_differences(BASE, [STRONGER], asked, sampled(600, seed=seed)) for seed in range(runs)]
    for (truth,), *tries in zip(all_differences(BASE, [STRONGER], asked, Options()), *found, strict=True):
        covered = sum(each.change.low <= truth.change <= each.change.high for (each,) in tries) / runs
        assert covered >= 0.95 - STANDARD_ERRORS * math.sqrt(0.95 * 0.05 / runs)


def test_the_trials_are_those_of_simulate():
    (found,) = differences(BASE, [STRONGER], "days", sampled(seed=3))
    assert found.variant == pytest.approx(sk.simulate(STRONGER, 20_000, seed=3).mean("days"))


def test_no_differing_trial_still_leaves_a_width():
    (found,) = differences(Leap(), [Leap(hat_size=9)], "cleared", sampled(1000))
    assert (found.change, found.differing) == (0, 0)
    assert found.change.high > 3 / 1000


def test_a_missing_mean_gives_no_change():
    for options in (Options(), sampled(500)):
        assert math.isnan(differences(Orchard(), [Orchard(cap=40)], "first", options)[0].change)
        assert math.isnan(differences(BASE, [BASE.replace(months_held=9)], "days", options, given="taken")[0].change)


def test_a_precision_sets_the_trials():
    (found,) = differences(BASE, [STRONGER], "taken", Options.of(method="simulate", precision=0.01))
    assert 0.005 < found.change.high - found.change.low <= 0.01


def test_each_variant_stops_at_its_own_precision_or_warns():
    options = Options.of(method="simulate", precision=0.01)
    same, far = differences(BASE, [BASE, STRONGER], "taken", options)
    assert same.trials == 1000 < far.trials
    assert far.change == differences(BASE, [STRONGER], "taken", sampled(far.trials))[0].change
    with pytest.warns(Imprecise, match="cap of 2,000"):
        differences(BASE, [STRONGER], "taken", sampled(2000, precision=0.01))


def test_the_store_keeps_pairs_by_their_base(tmp_path, monkeypatch):
    def changes(base, trials, **options):
        found = all_differences(base, [STRONGER], ASKED, sampled(trials, **options))
        return [(each.change, each.change.high, each.base, each.differing) for (each,) in found]

    for base, trials in [(BASE, 1000), (BASE, 3000), (BASE.replace(lv=15), 3000)]:
        assert changes(base, trials, store=tmp_path) == (plain := changes(base, trials))
    monkeypatch.delattr(paired, "each_trial")
    assert changes(base, trials, store=tmp_path) == plain


@pytest.mark.parametrize("given", [None, "taken"])
def test_the_interval_is_that_of_the_trials_themselves(given):
    trials, pulls = 3000, []
    for model in (BASE, STRONGER):
        (values,) = paired.trial_values([model], ["days", "taken"], 0, range(trials))
        kept = values["taken"] if given else np.ones(trials, bool)
        pulls.append((values["days"] - values["days"][kept].mean()) * kept / kept.sum())
    (found,) = differences(BASE, [STRONGER], "days", sampled(trials), given)
    assert found.change.high - found.change == pytest.approx(1.96 * np.linalg.norm(pulls[1] - pulls[0]), rel=0.01)


def test_workers_share_the_trials_and_move_no_figure(tmp_path, small_tasks, monkeypatch):
    monkeypatch.setattr(paired._Pairing, "longest_span", 300)
    model = cell()["Watched"](folder=str(tmp_path))
    variants, third = [model.replace(goal=goal) for goal in (25, 35)], f"{next(iter(model.measures()))} / 3"
    alone, shared = (differences(model, variants, third, sampled(2000, workers=workers)) for workers in (1, 2))
    assert players(tmp_path) > {os.getpid()}
    assert [(d.change, d.change.high, d.differing) for d in shared] == [
        (d.change, d.change.high, d.differing) for d in alone
    ]
    assert alone[1].variant == pytest.approx(sk.simulate(variants[1], 2000, workers=1).mean(third))


def test_memory_does_not_grow_with_the_trials():
    def peak(trials):
        tracemalloc.start()
        differences(Leap(), [Leap(bonus=3)], "cleared", sampled(trials))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(4_000_000) < 1.5 * peak(400_000)
