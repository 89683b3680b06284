"""What a report and the index of reports say."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from simkit.batch.declaration import ORIGINS, leading_first
from simkit.model import Model
from simkit.present.finding import Finding
from simkit.present.page import Block, Entry, Folded, Heading, Link, Links, Page, Picture, Strong, folded
from simkit.present.tables import Table
from simkit.present.terminal import in_parts, shortened
from simkit.present.wording import setting_words
from simkit.reports.computing import EXPECTATIONS_CSV, Computed
from simkit.reports.expectations import Judgement
from simkit.reports.folders import INDEX, INDEX_PAGE, PAGE, RECIPE
from simkit.reports.sections import Section
from simkit.reports.setups import Setup
from simkit.text import spelt

INDEX_MARK = "<!-- Written by simkit report, which replaces this file. -->"
_MOST_ROWS_OPEN = 16
_MOST_ROWS = 200
_LETTERS_ACROSS = 200


def report_page(computed: Computed, recipe: Mapping[str, Any]) -> Page:
    """The answer and its chart come first, the recipe last."""
    experiment = computed.experiment
    parts: list[Block] = [Heading(experiment.question, 1), Strong(computed.verdict)]
    if any(judgement.status != "pass" for judgement in computed.judgements):
        parts.append(f"{tally(computed.judgements)} See the table of expectations below.")
    parts.append(experiment.about)
    for index, (section, finding) in enumerate(computed.findings):
        parts += _section(section, finding, experiment.setup, leads=index == 0)
    if judgements := computed.judgements:
        rows = [(judgement.status, judgement.expected, judgement.found_words) for judgement in judgements]
        rows.sort(key=lambda row: row[0] == "pass")
        parts.append(Heading("Expectations"))
        parts.append(tally(judgements) if len(rows) > _MOST_ROWS_OPEN else "")
        parts += _figures([Table(["result", "expectation", "found"], rows)], EXPECTATIONS_CSV)
    return Page([*parts, *_recipe(computed, recipe)])


def tally(judgements: Sequence[Judgement]) -> str:
    counts: Counter[str] = Counter(judgement.status for judgement in judgements)
    words = {"pass": "met", "fail": "not met", "too close to call": "too close to call"}
    return f"Expectations: {', '.join(f'{counts[s]:,} {word}' for s, word in words.items() if s in counts)}."


def _section(section: Section, finding: Finding, outer: Setup, leads: bool) -> Iterator[Block]:
    yield Heading(section.title)
    yield "" if leads else Strong(finding.verdict)
    yield f"{section.about} {_departures(section.setup, outer)}".strip()
    yield Picture(finding.draw, f"Chart: {section.title}", file=f"{section.name}.svg")
    tables, method = finding.condensed(_LETTERS_ACROSS)
    yield from finding.notes
    yield method
    yield from _figures([part for table in tables for part in in_parts(table, _LETTERS_ACROSS)], f"{section.name}.csv")


def _departures(own: Setup, outer: Setup) -> str:
    """How a section's settings differ from the recipe's."""
    same_model = own.name == outer.name
    shared = (outer.fixed if same_model else {}) | outer.options | {"play": outer.play}
    given = own.fixed | own.options | {"play": own.play}
    values = ", ".join(f"{k}={spelt(v)}" for k, v in given.items() if shared.get(k) != v)
    if same_model:
        return f"Run with {values}." if values else ""
    return f"Run on {type(own.model).__name__}{' with ' + values if values else ''}."


def _figures(tables: Sequence[Table], file: str) -> Iterator[Block]:
    yield from (folded(shortened(table, _MOST_ROWS), _MOST_ROWS_OPEN) for table in tables if table.rows)
    yield Links([Link(file, file)])


def _recipe(computed: Computed, recipe: Mapping[str, Any]) -> Iterator[Block]:
    setup = computed.experiment.setup
    fixed = ", ".join(f"{name}={spelt(value)}" for name, value in setup.fixed.items())
    trials = f", {recipe['trials']:,} trials where simulated" if recipe["trials"] else ""
    setups = [s.setup for s in computed.experiment.sections] + [e.setup for e in computed.experiment.expectations]
    exact = all(each.options.get("method") == "exact" for each in setups)
    intervals = "" if exact else " A simulated figure has its 95% interval in brackets, or after ±."
    yield Heading("Recipe")
    yield (
        f"{type(setup.model).__name__}{' with ' + fixed if fixed else ''}. Method {recipe['method']}{trials}, "
        f"seed {recipe['seed']}, simkit {recipe['version']}.{intervals}"
    )
    first = computed.experiment.sections[0]
    swept = first.written["sweep"] if first.name == "sweep" and first.setup is setup else {}
    if rulings := _settings(setup.model, recipe["rulings"], swept):
        yield "The answer rests on these readings of gaps in the rules, wherever a section does not vary them:"
        yield Table(["ruling", "reading", "origin", "meaning"], rulings)
    if parameters := _settings(setup.model, recipe["parameters"], swept):
        yield Folded("Every parameter", Table(["parameter", "value", "origin", "meaning"], parameters))
    yield ORIGINS
    links = [Link("The experiment", recipe["experiment"]), Link(RECIPE, RECIPE)]
    links += [
        Link("This report as one HTML page", PAGE, page=None),
        Link("All reports", f"../{INDEX}", f"../{INDEX_PAGE}"),
    ]
    yield Links(links)


def _settings(model: Model, values: Mapping[str, Any], swept: Mapping[str, Any]) -> list[tuple[Any, ...]]:
    rows = []
    for name in leading_first(model, values):
        parameter, value = model._declared[name], values[name]
        meaning = parameter.help if name in swept else setting_words(parameter, model.setting(name))
        if isinstance(value, dict):
            value = ", ".join(f"{key}={spelt(item)}" for key, item in value.items()) or None
        elif isinstance(value, list):
            value = ", ".join(map(spelt, value)) or "[]"  # with spaces, at which a narrow page can break it
        rows.append((name, "swept" if name in swept else value, parameter.origin, meaning))
    return rows


def index_page(recipes: Mapping[str, Mapping[str, Any]]) -> Page:
    entries = [
        Entry(Link(recipe["question"], f"{name}/{INDEX}", f"{name}/{PAGE}"), recipe["answer"])
        for name, recipe in recipes.items()
    ]
    return Page([Heading("Reports", 1), *entries])


def index_text(recipes: Mapping[str, Mapping[str, Any]]) -> str:
    return f"{INDEX_MARK}\n\n{index_page(recipes).markdown()}\n"
