"""Words that keep a verdict to what was tried."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from itertools import takewhile

from simkit.batch.result import Result
from simkit.errors import TooLarge
from simkit.model import Model
from simkit.present.wording import chosen, clause, listed, typed, warning_words

_MOST_CHANGES, _LONGEST_SETTING = 3, 50


def with_setting(model: Model, verdict: str, swept: Collection[str] = ()) -> str:
    """The verdict, led by those of the model's leading parameters that were set, such as "With lv=20, ..."."""
    setting = {name: value for name, value in chosen(model, swept).items() if name in model.positional}
    units = {measure.unit for measure in model.measures().values()}
    if setting and verdict.startswith("With "):
        return f"With {typed(setting)} and {verdict.removeprefix('With ')}"
    return f"With {typed(setting)}, {clause(verdict, units)}." if setting else verdict


def changes(model: Model, *said: str) -> str:
    """Such as " (fled=neutral and loss=capped)": the values set, but for those that the verdict has `said`."""
    settings = {name: typed({name: value}) for name, value in chosen(model, said).items()}
    words = [text if len(text) <= _LONGEST_SETTING else f"its own {name}" for name, text in settings.items()]
    return f" ({listed(words, _MOST_CHANGES)})" if words else ""


def with_warnings(result: Result, verdict: str) -> str:
    """The verdict, followed by the bad news that is likely, such as a lodge being doomed."""
    sentences = [verdict]
    for name in (name for name, measure in result.measures.items() if measure.warning):
        with suppress(TooLarge):  # it may be harder to solve than what the view shows
            sentences.append(warning_words(name, result.measures, result.mean(name)))
    return " ".join(filter(None, sentences))


def where_it_holds(label: str, holds: Mapping[int, bool | None]) -> str:
    """Such as "up to DOD 3", from whether a thing holds at each value tried; None where sampling cannot tell.

    A value is given as the limit only if the thing is known to fail at the very next one.
    """
    tried = sorted(holds)
    found = [value for value in tried if holds[value]]
    if not found:
        return f"{'not clearly at any' if None in holds.values() else 'at no'} {label} tried"
    if len(tried) == 1 or found != list(takewhile(holds.get, tried)):
        return f"at {label} {listed(map(str, found))}"
    if found == tried:
        return f"at every {label} tried ({tried[0]} to {tried[-1]})"
    return f"up to {label} {found[-1]}" + " at least" * (holds.get(found[-1] + 1) is not False)
