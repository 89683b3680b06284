import shutil
import sys
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simkit as sk
from simkit.batch import entries, tasks
from simkit.batch import store as store_module
from simkit.batch.loading import load_model
from tests.batch.large import HEIST, Spread, cell, script, wait_until

GRID = {"lv": [10, 15, 20], "attacker_pool": [5, 7]}


def same(one, other):
    pd.testing.assert_frame_equal(one, other, check_exact=True)


def sweep(grid=GRID, trials=2000, method="simulate", **options):
    return sk.sweep(sk.Takeover(), grid, method, trials=trials, workers=1, **options)


def files(store):
    return sorted(store.rglob("*.npz"))


@pytest.mark.parametrize("method", ["simulate", "exact", "auto"])
def test_a_second_run_computes_nothing(tmp_path, computed, method):
    first = sweep(method=method, store=tmp_path)
    computed.trials = computed.solved = 0
    same(sweep(method=method, store=tmp_path), first)
    assert computed.trials == computed.solved == 0
    same(sweep(method=method), first)


def test_a_wider_grid_or_more_trials_computes_only_what_is_missing(tmp_path, computed):
    sweep(store=tmp_path)
    wider = {"attacker_pool": [7, 6, 5], "lv": [20, 15, 10]}
    computed.trials = 0
    table = sweep(wider, 5000, store=tmp_path)
    assert computed.trials == 6 * 3000 + 3 * 5000
    same(table, sweep(wider, 5000))


@pytest.mark.parametrize("change", [{"trials": 700}, {"seed": 1}, {"grid": {"lv": [15]}}, {"measures": "days"}])
def test_the_store_never_changes_an_answer(tmp_path, change):
    sweep(store=tmp_path)
    same(sweep(store=tmp_path, **change), sweep(**change))


def test_a_run_to_a_precision_resumes_and_tightens(tmp_path, computed):
    def run(precision, **options):
        computed.trials = 0
        return sk.sweep(Spread(), {"percent": [5, 50]}, "simulate", measures="won", precision=precision, **options)

    loose = run(0.02, store=tmp_path)
    same(run(0.02, store=tmp_path), loose)
    assert computed.trials == 0
    tight = run(0.01, store=tmp_path)
    assert computed.trials == tight.trials.sum() - loose.trials.sum()
    same(run(0.01), tight)


def test_a_curve_is_kept_too(tmp_path, computed):
    first = sk.simulate(sk.Takeover(), 500, store=tmp_path).curve("taken")
    computed.trials = 0
    same(sk.simulate(sk.Takeover(), 500, store=tmp_path).curve("taken"), first)
    assert computed.trials == 0


def test_an_interrupted_job_keeps_what_it_finished(tmp_path, computed, small_tasks, monkeypatch):
    sample = tasks.sample

    def interrupted(*arguments):
        if computed.trials >= 5000:
            raise KeyboardInterrupt
        return sample(*arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(tasks, "sample", interrupted)
        sweep(store=tmp_path)
    resumed = sweep(store=tmp_path)
    assert computed.trials == 6 * 2000
    same(resumed, sweep())


def test_a_killed_job_resumes_in_another_process(tmp_path, computed):
    (tmp_path / "heist.py").write_text(HEIST)
    source = """
import time
import simkit as sk
from simkit.batch import jobs, store, tasks
from simkit.batch.loading import load_model
jobs._FIRST_TURNS, jobs._FEWEST_TRIALS = 0, 5000
store.FLUSH_SECONDS, sample, pauses = 0, tasks.sample, [100, 0]
tasks.sample = lambda *arguments: time.sleep(pauses.pop()) or sample(*arguments)
sk.sweep(load_model("heist.py:Heist"), {"goal": range(20, 60)}, "simulate", trials=500, workers=1, store="kept")
"""
    with script(tmp_path, source) as process:
        wait_until(lambda: files(tmp_path / "kept") or process.poll() is not None)
        process.kill()
    heist = load_model("heist.py:Heist", tmp_path)
    resumed = sk.sweep(heist, {"goal": range(20, 60)}, "simulate", trials=500, workers=1, store=tmp_path / "kept")
    assert computed.trials == 40 * 500 - 5000
    same(resumed, sk.sweep(heist, {"goal": range(20, 60)}, "simulate", trials=500, workers=1))


def flipped(data):
    return data[: len(data) // 2] + bytes([data[len(data) // 2] ^ 1]) + data[len(data) // 2 + 1 :]


@pytest.mark.parametrize("damage", [flipped, lambda data: data[:-9], lambda data: b"", lambda data: b"words"])
def test_a_damaged_entry_is_recomputed(tmp_path, computed, damage):
    first = sweep(store=tmp_path)
    for path in files(tmp_path):
        path.write_bytes(damage(path.read_bytes()))
    for expected in (6 * 2000, 0):
        computed.trials = 0
        same(sweep(store=tmp_path), first)
        assert computed.trials == expected


def test_entries_are_plain_arrays_as_documented(tmp_path):
    table = sweep({"lv": [20]}, measures="taken", store=tmp_path)
    (path,) = files(tmp_path)
    assert path.parent.parent.name == "simkit-1"
    with np.load(path, allow_pickle=False) as entry:
        assert entry["format"] == 1
        groups = [entry[f"{number}.measures"].tolist() for number in range(3)]
        assert groups == [["#rare", "taken", "unfinished"], ["taken"], ["unfinished"]]
        assert entry["1.weight"] @ entry["1.0"] / 2000 == table["mean"][0]


def test_other_files_are_left_alone(tmp_path):
    first = sweep(store=tmp_path)
    folder = files(tmp_path)[0].parent
    theirs = [tmp_path / "notes.txt", folder / "mine.npz", folder / "left.part"]
    for path in theirs:
        path.write_text("mine")
    sweep(trials=3000, store=tmp_path)
    same(sweep(store=tmp_path), first)
    assert [path.read_text() for path in theirs] == ["mine"] * 3


def test_many_small_points_share_files(tmp_path, computed):
    grid = {"percent": range(3000)}
    first = sk.sweep(Spread(), grid, "simulate", trials=20, measures="won", store=tmp_path)
    same(sk.sweep(Spread(), grid, "simulate", trials=20, measures="won", store=tmp_path), first)
    assert computed.trials == 3000 * 20
    assert len(files(tmp_path)) < 10


@pytest.mark.parametrize("store", ["file", "file/inside", "", 3])
def test_a_store_that_cannot_be_used_is_refused(tmp_path, monkeypatch, store):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").write_text("mine")
    with pytest.raises(sk.InputError, match="store"):
        sweep(store=store)


@pytest.fixture
def recomputes(tmp_path, computed):
    def run(model):
        before = computed.trials
        sk.simulate(model, 200, store=tmp_path / "kept")
        return computed.trials > before

    return run


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("ALARM = 9", "ALARM = 8"),
        ("* 3 + 1", "* 2 + 1"),
        ('"1d6"', '"1d8"'),
        ("s.loot + found.loot", "s.loot - -found.loot"),
        ("lambda s: s.loot >=", "lambda s: s.loot >"),
        ("skill: int = 2", "skill: int = 3"),
    ],
)
def test_an_edited_rule_is_recomputed(recomputes, old, new):
    assert recomputes(cell()["Heist"]())
    assert recomputes(cell(HEIST.replace(old, new))["Heist"]())


def test_running_a_cell_again_or_adding_comments_keeps_the_results(recomputes):
    assert recomputes(cell()["Heist"]())
    assert not recomputes(cell("# My heist\n\nOTHER = 1\n" + HEIST)["Heist"](skill=2))


def test_a_constant_changed_in_a_later_cell_is_seen(recomputes):
    scope = cell()
    model = scope["Heist"]()
    assert recomputes(model)
    scope["ALARM"] = 5
    assert recomputes(model)


HOLDERS = [
    "ALARM = np.array([1, {}])[1:]",
    "TABLE = {{'alarm': [{}]}}\nlimit = lambda: TABLE['alarm'][0]",
    "def make(n):\n    return lambda: n\nlimit = make({})",
    "def limit(n={}):\n    return n",
    "import functools\nlimit = functools.partial(max, 1, {})",
    "import functools\n@functools.cache\ndef limit():\n    return {}",
    "import enum\nclass Level(enum.IntEnum):\n    HIGH = {}\nlimit = lambda: Level.HIGH.value",
    "import dataclasses\n@dataclasses.dataclass\nclass Guard:\n    n: int\nG = Guard({})\nlimit = lambda: G.n",
    "import pandas as pd\nSHEET = pd.DataFrame({{'n': [{}], 'name': ['a']}})\nlimit = lambda: SHEET.n[0]",
    "WORDS = {{'a', 'b', '{}'}}\nlimit = lambda: int(min(WORDS))",
    "def limit():\n    return len(KIN) + {}\nKIN = {{limit, noise}}",
    "Heist.alarm = property(lambda self: {})\nlimit = lambda: Heist().alarm",
    "DIE = sk.dice.notation('1d{}')\nlimit = lambda: len(DIE.values)",
    "@sk.dice.family\ndef die(n):\n    return sk.dice.notation('1d{}')\nlimit = lambda: len(die(1).values)",
]


@pytest.mark.parametrize("holder", HOLDERS)
def test_a_number_is_seen_wherever_it_is_kept(recomputes, holder):
    def model(number):
        return cell(HEIST.replace(">= ALARM", ">= limit()") + "limit = lambda: ALARM\n" + holder.format(number))[
            "Heist"
        ]()

    assert [recomputes(model(number)) for number in (6, 6, 8)] == [True, False, True]


def test_a_policy_is_keyed_by_its_code_and_closure(recomputes):
    source = HEIST.replace("goal: int = 30", "goal: int = 30\n    stay: Callable = cautious")
    source = "from collections.abc import Callable\n" + source.replace("(s.heat >= ALARM)", "~self.stay(s)")
    heist = cell(source)["Heist"]

    def below(heat):
        return lambda s: s.heat < heat

    assert [recomputes(heist(stay=below(heat))) for heat in (3, 3, 5)] == [True, False, True]


@pytest.mark.parametrize("use", ["import house\n{}", "from house import ALARM\n{}", "{}"])
def test_an_edited_helper_module_is_seen(recomputes, tmp_path, monkeypatch, use):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    rules = HEIST.replace("ALARM = 9", "")
    rules = rules if "from" in use else rules.replace(">= ALARM", ">= house.ALARM")
    rules = rules.replace("def done(self, s):", "def done(self, s):\n        import house") if use == "{}" else rules

    def model(alarm):
        (tmp_path / "house.py").write_text(f"ALARM = {alarm}")
        monkeypatch.delitem(sys.modules, "house", raising=False)
        return cell(use.format(rules))["Heist"]()

    assert [recomputes(model(alarm)) for alarm in (6, 6, 8)] == [True, False, True]


@pytest.mark.parametrize("name", ["self.sheet", "'alarm.txt'"])
def test_an_edited_input_file_is_seen(recomputes, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    source = "from pathlib import Path\n" + HEIST.replace(">= ALARM", f">= int(Path({name}).read_text())")
    model = cell(source.replace("goal: int = 30", "goal: int = 30\n    sheet: str = sk.param('alarm', is_file=True)"))
    seen = []
    for alarm in "668":
        (tmp_path / ("alarm" if name == "self.sheet" else "alarm.txt")).write_text(alarm)
        seen.append(recomputes(model["Heist"]()))
    assert seen == [True, False, True]


READERS = [
    "def limit(self):\n    with open('bonus') as file:\n        return int(file.read())",
    "def limit(self):\n    return int((Path('.') / ('bo' + 'nus'[: self.skill + 1])).read_text())",
    "@functools.cache\ndef limit(self):\n    return int(Path('bonus').read_text())",
]


@pytest.mark.parametrize("reader", READERS)
def test_a_file_that_a_rule_opens_is_seen(recomputes, tmp_path, monkeypatch, reader):
    monkeypatch.chdir(tmp_path)
    source = f"import functools\nfrom pathlib import Path\n{HEIST.replace('>= ALARM', '>= limit(self)')}\n{reader}"
    seen = []
    for alarm in "6686":
        (tmp_path / "bonus").write_text(alarm)
        seen.append(recomputes(cell(source)["Heist"]()))
    assert seen == [True, False, True, False]


def test_what_a_rule_still_holds_of_an_old_file_is_not_stored_as_new(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = f"import functools\nfrom pathlib import Path\n{HEIST.replace('>= ALARM', '>= limit(self)')}\n{READERS[2]}"
    (tmp_path / "bonus").write_text("2")
    old = cell(source)["Heist"]()
    sk.simulate(old, 200)
    (tmp_path / "bonus").write_text("20")
    stale = sk.simulate(old, 200, store="kept").mean("loot")
    fresh = cell(source)["Heist"]()
    assert stale < sk.simulate(fresh, 200, store="kept").mean("loot") == sk.simulate(fresh, 200).mean("loot")


def test_a_lazy_import_is_read_through(recomputes, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    seen = []
    for alarm in (6, 6, 8):
        (tmp_path / "house.py").write_text(f"ALARM = {alarm}")
        monkeypatch.delitem(sys.modules, "house", raising=False)
        seen.append(recomputes(cell(HEIST.replace("ALARM = 9", "lazy from house import ALARM"))["Heist"]()))
    assert seen == [True, False, True]


def test_an_entry_that_another_job_has_open_is_left_as_it_is(tmp_path, monkeypatch):
    replace = Path.replace

    def as_on_windows(draft, path):
        path.write_bytes(draft.read_bytes())  # the other job got there first
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(Path, "replace", as_on_windows)
    first = sweep(store=tmp_path)
    monkeypatch.setattr(Path, "replace", replace)
    same(sweep(store=tmp_path), first)
    assert files(tmp_path) and not list(tmp_path.rglob("*.part"))


def test_a_store_of_the_first_release_opens_and_is_left_whole(tmp_path):
    shutil.copytree(Path(__file__).parent / "first_store", tmp_path, dirs_exist_ok=True)
    (path,) = files(tmp_path)
    written = path.read_bytes()
    counts = entries.read(path, range(2000), [("taken",), ("unfinished",)]).counts["taken",]
    assert counts.weight[counts.columns["taken"]].tolist() == [993]
    same(sweep({"lv": [20]}, measures="taken", store=tmp_path), sweep({"lv": [20]}, measures="taken"))
    assert path.read_bytes() == written


def test_an_edited_roster_is_seen(recomputes, tmp_path):
    seen = []
    for skill in (2, 2, 3):
        (tmp_path / "pack.csv").write_text(f"name,attribute,skill\nAsh,3,{skill}\n")
        seen.append(recomputes(sk.Takeover(attacker_roster=tmp_path / "pack.csv")))
    assert seen == [True, False, True]


def test_a_change_to_simkit_itself_is_seen(recomputes, monkeypatch):
    assert [recomputes(sk.Pool()), recomputes(sk.Pool())] == [True, False]
    monkeypatch.setattr("simkit.games.territory.pool.DRAMATIC_FAILURE", -7)
    assert recomputes(sk.Pool())
    monkeypatch.setattr(store_module, "own_code", lambda: "another engine")
    assert recomputes(sk.Pool())


def test_rules_that_read_something_unknowable_are_refused(recomputes):
    source = HEIST.replace(">= ALARM", ">= (HELD and 9)")
    assert recomputes(cell(source, HELD=threading.Lock())["Heist"]())
    with pytest.raises(sk.InputError, match="uses a generator, and the store cannot tell"):
        recomputes(cell(source, HELD=(n for n in range(9)))["Heist"]())
