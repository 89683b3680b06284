from pathlib import Path

import pytest

import simkit as sk
from simkit.reports.computing import compute
from simkit.reports.experiment import read_experiment
from tests.reports.samples import HEAD, SWEEP, THROW, throwing

EXPECT = HEAD + '[[expectations]]\nmeasure = "hit"\n'


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "question is missing"),
        ('question = "?"', "model is missing"),
        ('question = " "', "question is missing"),
        ('questoin = "?"', "Did you mean 'question'"),
        ('question = "?"\n[fixed]\nmodel = "pool"', "top of the file"),
        (HEAD + "measures = [3]", "measures needs text"),
        (HEAD + "sections = 3", r"\[\[sections\]\]"),
        (HEAD + "[sections]\ntitle = 'a'", "section 1: view is missing"),
        (HEAD + "[fixed]\na.b = 1\n'a.b' = 2", "given twice"),
        (EXPECT + "at_least = true", "needs a number"),
        (EXPECT + "at_least = 0\nneed = 3", "expectation 1: Unknown key 'need'.*in at"),
        (EXPECT + "between = [0.1, 0.2, 0.3]", "two numbers"),
        (HEAD + 'fixed.need = "+=1..3"', "one value"),
        ("question = 3", "question needs text"),
        ("question = How often?", "not valid TOML"),
        ("format = 2\nfuture = true\n" + HEAD, "format 2.*Upgrade"),
        ('format = "1"\n' + HEAD, "format is a whole number"),
        (HEAD + "trails = 5", "Did you mean 'trials'"),
        (HEAD + "need = 5", r"under \[fixed\]"),
        (HEAD + 'store = "elsewhere"', "Unknown key 'store'"),
        (HEAD + "trials = 0", "out of range"),
        (HEAD + "fixed = 3", "needs a table"),
        (HEAD + "[fixed]\nnead = 5", "Did you mean 'need'"),
        (HEAD + "[fixed]\ntrials = 5", "top of the file"),
        (HEAD + "[fixed]\nneed = [2, 3]", "whole number"),
        (SWEEP + "[fixed]\nneed = 3", "both"),
        (HEAD + '[sweep]\nneed = "5..2"', "empty"),
        (HEAD + '[sweep]\nneed = "1..99999999999"', "limit"),
        (HEAD + "[sweep]\nneed = []", "no values"),
        (HEAD + 'sections = ["tune"]', r"\[\[sections\]\]"),
        (HEAD + '[[sections]]\nview = "rulngs"', "section 1.*Did you mean 'rulings'"),
        (HEAD + '[[sections]]\nview = "fan"\nmesure = "face"', "Did you mean 'measure'"),
        (HEAD + '[[sections]]\nview = "fan"\nscheduler = "x"', "Unknown key 'scheduler'"),
        (HEAD + '[[sections]]\nview = "lines"', "needs sweep"),
        (HEAD + '[[sections]]\nview = "fan"\n' * 51, "limit is 50"),
        (EXPECT, "expectation 1: give the bounds"),
        (EXPECT + "between = [0.1, 0.2]\nat_most = 1", "give the bounds"),
        (EXPECT + "between = [40, 60]", "40% as 0.4"),
        (EXPECT + 'at_least = "40%"', "40% as 0.4"),
        (EXPECT + "at_least = nan", "needs a number"),
        (EXPECT + "between = [0.6, 0.4]", "lower bound first"),
        (EXPECT + "between = 0.5", "two numbers"),
        (EXPECT + "at_least = 1\nquantile = 90", "as 0.9"),
        (EXPECT + "at_least = 1\nat = { nead = 1 }", "Did you mean 'need'"),
        (EXPECT.replace('"hit"', '"hitt"') + "at_least = 1", "Did you mean 'hit'"),
        ("[factions.Bandits]\nstrength = 3", "a map, not an experiment"),
    ],
)
def test_a_mistake_is_named_with_its_file(project, text, words):
    with pytest.raises(sk.InputError, match=rf"duel\.toml.*{words}"):
        read_experiment(throwing(project, text))
    assert Path.cwd() == project.root


def figures(finding, measure):
    return finding.table.loc[finding.table["measure"] == measure, "mean"].tolist()


@pytest.mark.parametrize("values", ['"2..4"', '"2,3,4"', "[2, 3, 4]", '["2..3", 4]', '"2 .. 4 : 1"', "[2.0, 3, '4']"])
def test_ways_to_write_a_sweep(project, values):
    answer = compute(read_experiment(throwing(project, f"{HEAD}[sweep]\nneed = {values}")))
    assert figures(answer.findings[0][1], "hit") == pytest.approx([5 / 6, 4 / 6, 3 / 6])


def test_sections_inherit_and_override(project):
    section = '[[sections]]\nview = "lines"\nmeasure = "hit"\nsweep = { need = "2..3" }\n'
    text = f"{HEAD}seed = 3\n[fixed]\nsides = 10\n{section}{section}fixed.sides = 4\nmethod = 'simulate'\ntrials = 64\n"
    text += f"{section}model = '../throw.py:Throw'\n"
    experiment = read_experiment(throwing(project, text))
    inherited, overridden, other = (figures(finding, "hit") for _, finding in compute(experiment).findings)
    model = experiment.setup.model
    assert inherited == pytest.approx([0.9, 0.8])
    assert overridden == [sk.simulate(model.replace(sides=4, need=n), 64, seed=3).mean("hit") for n in (2, 3)]
    assert other == pytest.approx([5 / 6, 4 / 6])
    assert [section.name for section in experiment.sections] == ["lines", "lines-2", "lines-3"]


def test_files_are_found_from_the_experiment_wherever_they_are_named(project):
    for name, dots in (("weak", 2), ("strong", 4)):
        project.write(f"name,attribute,skill\nAda,{dots},{dots}\n", f"deep/data/{name}.csv")
    text = """question = "?"\nmodel = "takeover"\nfixed.defender_roster = "../data/weak.csv"
        sweep.attacker_roster = ["../data/weak.csv", "../data/strong.csv"]"""
    ((_, finding),) = compute(read_experiment(project.write(text, "deep/experiments/a.toml"))).findings
    stronger = sk.solve(sk.Takeover(attacker_pool=8, defender_pool=4)).mean("taken")
    assert figures(finding, "taken") == pytest.approx([0.5, stronger])
    assert str(project.root) not in repr(finding)


def test_a_file_that_the_rules_open_is_found_from_any_folder(project):
    project.write("8", "experiments/sides.txt")
    path = throwing(project, HEAD + 'fixed.die = "sides.txt"')
    declared = THROW.replace("    def start", '    die: str = sk.param("", "A file", is_file=True)\n\n    def start')
    project.write(declared, "throw.py")
    assert Path(read_experiment(path).setup.model.die).read_text() == "8"


def test_dotted_names_may_be_nested(project):
    text = """question = "?"\nmodel = "war"\n[fixed.nodes.Gate]\nresources = 5
        [sweep.factions.Bandits]\nstrength = "6..7"
        [[sections]]\nview = "compare"\nother = { factions = { Bandits = { strength = 5 } } }"""
    experiment = read_experiment(project.write(text))
    assert experiment.setup.model.setting("nodes.Gate.resources") == 5
    assert [section.arguments for section in experiment.sections] == [
        {"sweep": {"factions.Bandits.strength": [6, 7]}},
        {"other": {"factions.Bandits.strength": 5}},
    ]


@pytest.mark.parametrize(
    ("lines", "statuses"),
    [
        ('measure = "hit"\nbetween = [0.5, 0.5]', ["pass"]),
        ('measure = "hit"\nat_least = 0.500001', ["fail"]),
        ('measure = "hit"\nat_least = 0.5\nat = { need = "3..5" }', ["pass", "pass", "fail"]),
        ('measure = "face > 4 and hit"\nbetween = [0.33, 0.34]', ["pass"]),
        ('measure = "face"\ngiven = "hit"\nbetween = [5, 5]', ["pass"]),
        ('measure = "face"\ngiven = "hit"\nat_least = 0\nat = { need = 9 }', ["fail"]),
        ('measure = "face"\nquantile = 0.9\nat_least = 6\nat_most = 6', ["pass"]),
        ('measure = "hit"\nat_least = 0.5\nmethod = "simulate"\ntrials = 10', ["too close to call"]),
        ('measure = "hit"\nbetween = [0.4, 0.6]\nmethod = "simulate"\ntrials = 5000', ["pass"]),
        ('measure = "hit"\nat_most = 0.4\nmethod = "simulate"\ntrials = 5000', ["fail"]),
        ('measure = "hit"\nat_most = 0\nmethod = "simulate"\nat = { need = 9 }', ["too close to call"]),
    ],
)
def test_expectations(project, lines, statuses):
    (expectation,) = read_experiment(throwing(project, f"{HEAD}[[expectations]]\n{lines}")).expectations
    assert [judgement.status for judgement in expectation.judge()] == statuses


@pytest.mark.parametrize(
    ("lines", "chances"),
    [
        ("", [3 / 4, 5 / 6, 2 / 4, 4 / 6]),
        ("at.need = 4", [1 / 4, 3 / 6]),
        ("at = { need = 4, sides = 10 }", [0.7]),
        ('model = "../throw.py"', [0.5]),
    ],
)
def test_an_expectation_is_judged_at_every_swept_value_that_it_leaves_unset(project, lines, chances):
    text = (
        f'{HEAD}sweep = {{ need = "2..3", sides = [4, 6] }}\n[[expectations]]\nmeasure = "hit"\nat_least = 0\n{lines}'
    )
    (expectation,) = read_experiment(throwing(project, text)).expectations
    assert [judgement.found for judgement in expectation.judge()] == pytest.approx(chances)


def test_a_change_starts_from_the_value_in_force(project):
    text = f"""{HEAD}fixed.sides = "+=2"\nsweep.need = "-=0..1"
        [[sections]]\nview = "compare"\nfixed.sides = "+=2"\nother.sides = "-=1"
        [[expectations]]\nmeasure = "hit"\nat_least = 0\nat.sides = "+=2\""""
    experiment = read_experiment(throwing(project, text))
    sweep, compare = experiment.sections
    assert (sweep.setup.model.sides, sweep.arguments) == (8, {"sweep": {"need": [4, 3]}})
    assert (compare.setup.model.sides, compare.arguments) == (10, {"other": {"sides": 9}})
    assert [judgement.found for judgement in experiment.expectations[0].judge()] == pytest.approx([0.7, 0.8])


def test_a_list_is_one_value_for_a_parameter_that_takes_a_list(project):
    expect = '[[expectations]]\nmeasure = "threat"\nat_least = 0\nat.fighting_helpers = '
    text = f'question = "?"\nmodel = "lodge"\n{expect}[8, 6]\n{expect}[[8], [6]]'
    one, two = read_experiment(project.write(text)).expectations
    assert (one.axes, one.setup.model.fighting_helpers) == ({}, (8, 6))
    assert two.axes == {"fighting_helpers": [(8,), (6,)]}
