"""Measures, settings and figures in a designer's words."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from pathlib import PurePath
from typing import Any

from simkit.model import Measure, Model, Parameter
from simkit.present.tables import Figure, Table
from simkit.stats.estimate import Estimate, number, percent
from simkit.text import spelt

_OPENERS = {"the", "a", "an", "no", "nobody", "every", "all", "some", "one", "both", "neither", "at", "it", "there"}
_OPENERS |= {"when", "playing"}


def clause(sentence: str, common: Collection[str] = ()) -> str:
    """A sentence fit to stand inside another. A first word that may be a name keeps its capital."""
    sentence = sentence.rstrip(".")
    first = sentence.partition(" ")[0].lower()
    return sentence[0].lower() + sentence[1:] if first in _OPENERS or first in common else sentence


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(words: Iterable[str], most: int | None = None, joiner: str = "and") -> str:
    """Such as "a, b and c". Past `most` of them, the rest are counted."""
    words = list(words)
    if most and len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most} more"]
    return f" {joiner} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def by_name(text: str, measures: Mapping[str, Measure]) -> list[str]:
    """The text; or, for a measure whose names have no order and so no mean, the condition for each name."""
    if text not in measures or measures[text].ordered:
        return [text]
    return [f"{text} == {number}" for number in range(len(measures[text].names))]


def meaning(text: str, measures: Mapping[str, Measure]) -> str:
    """What a measure or a condition says, as far as the model gives words for it."""
    if text in measures:
        return measures[text].help.rstrip(".") or text
    name, _, number = text.rpartition(" == ")
    if name in measures and text in by_name(name, measures):
        return f"'{meaning(name, measures)}' is {measures[name].names[int(number)]}"
    opposite = measures.get(text.removeprefix("not "))
    return opposite.otherwise.rstrip(".") if opposite and opposite.otherwise else text


def vocabulary(model: Model, measures: Mapping[str, Measure] | None = None) -> dict[str, str]:
    """The rulebook's words for the names of parameters and measures, where those words tell them apart."""
    measures = measures or model.measures()
    said = {
        text: meaning(text, measures) for name in measures for text in (name, f"not {name}", *by_name(name, measures))
    }
    uses = Counter(said.values())
    labels = {name: parameter.label for name, parameter in model.parameters().items()}
    return {text: words if uses[words] == 1 else text for text, words in said.items()} | {
        name: label for name, label in labels.items() if name not in said
    }


def warning_words(name: str, measures: Mapping[str, Measure], chance: Estimate) -> str:
    """A sentence on a measure that is a warning, if it is at least as likely as not."""
    return f"{meaning(name, measures)} {how_often(chance)}." if measures[name].warning and chance >= 0.5 else ""


def when(conditions: Iterable[str], measures: Mapping[str, Measure], sentence: str) -> str:
    """The sentence, led by the conditions under which it holds."""
    said = " and ".join(clause(meaning(condition, measures)) for condition in conditions)
    units = {measure.unit for measure in measures.values() if measure.unit}
    return f"When {said}, {clause(sentence, units)}{'.' * sentence.endswith('.')}" if said else sentence


def subject(text: str, measures: Mapping[str, Measure], is_chance: bool) -> str:
    """What a figure is, such as "the chance that one faction is left" or "the mean of factions routed"."""
    words = clause(meaning(text, measures), {measure.unit for measure in measures.values()})
    if words == text:
        return f"the {'chance' if is_chance else 'mean'} of {text!r}"
    return f"the chance that {words}" if is_chance else f"the mean of {words}"


def amount(value: Estimate, measure: Measure | None, unit: bool = True) -> str:
    """A value of the measure, by its name if it has one, else with its unit."""
    if measure and measure.names and all(end in range(len(measure.names)) for end in (value.low, value, value.high)):
        name, low, high = (measure.names[int(end)] for end in (value, value.low, value.high))
        return name if low == high else f"{name} ({low} to {high})"
    if not (unit and measure and measure.unit and math.isfinite(value)):
        return Figure(value)
    singular = value == 1 and measure.unit in ("days", "months", "rounds", "rolls", "turns", "towns", "years", "weeks")
    return Figure(value.words(f" {measure.unit[:-1] if singular else measure.unit}"))


def plus_minus(figure: Estimate) -> Figure:
    """Such as "80.0% ±0.3", by the longer side of the interval. A number's lopsided interval stays in brackets."""
    shorter, reach = sorted((figure.high - figure.value, figure.value - figure.low))
    if not 0 < reach < math.inf or (figure.value in (0, 1) if figure.is_chance else reach > 1 + 2 * shorter):
        return Figure(figure)
    shown = (percent if figure.is_chance else number)(figure.value, figure.high - figure.low)
    reach *= 100 if figure.is_chance else 1
    decimals = max(len(shown.rstrip("%").partition(".")[2]), -math.floor(math.log10(reach)))
    return Figure(f"{shown} ±{reach:,.{decimals}f}")


def opposite(chance: Estimate) -> Estimate:
    return Estimate(1 - chance.value, 1 - chance.high, 1 - chance.low, True)


def change_words(change: Estimate, of_chance: bool, signed: bool = True) -> Figure:
    """A difference between two figures, with its interval. A chance changes by percentage points."""
    if math.isnan(change):
        return Figure(number(change))
    value, low, high = (end * (100 if of_chance else 1) for end in (change.value, change.low, change.high))
    width = high - low or 1.0

    def written(end: float) -> str:
        """Points have a chance's one decimal, unless that would hide them or their interval."""
        is_plain = of_chance and abs(end) >= 0.1 and width >= 0.2 and round(end, 9) % 1
        return f"{round(end, 9):.1f}" if is_plain else number(end, width)

    shown = f"{'+' if signed and value > 0 else ''}{written(value)}{' points' if of_chance else ''}"
    return Figure(shown if low == high else f"{shown} ({written(low)} to {written(high)})")


def how_often(chance: Estimate) -> str:
    """Words that follow a sentence, such as "50.0% of the time"."""
    if chance.certain:
        return "every time"
    if chance.negligible and chance == 0:
        return "never, or too rarely to compute"
    if chance.all_but_certain and chance == 1:
        return "every time, as far as can be computed"
    return chance.words(" of the time")


def ordinal(percentile: float) -> str:
    """Such as "90th percentile"."""
    suffix = "th" if percentile // 10 == 1 else {1.0: "st", 2.0: "nd", 3.0: "rd"}.get(percentile % 10, "th")
    return "median" if percentile == 50 else f"{percentile:g}{suffix} percentile"


def typed(settings: Mapping[str, Any]) -> str:
    """Such as "lv=20 bank=capped"."""
    return " ".join(f"{name}={spelt(value)}" for name, value in settings.items())


def chosen(model: Model, swept: Collection[str] = ()) -> dict[str, Any]:
    """The values that were set, and the files in use, such as a War's map, since every figure depends on them.

    A file goes without its folder, so that a report reads the same wherever it is made.
    """
    files = {name: model.setting(name) for name, parameter in model.parameters().items() if parameter.is_file}
    values = dict(model.given()) | {name: PurePath(spelt(file)).name for name, file in files.items() if file}
    return {name: value for name, value in values.items() if name not in swept}


def heading(model: Model, swept: Collection[str] = ()) -> str:
    return f"{type(model).__name__} {typed(chosen(model, swept))}".strip()


def method_words(trials: int, seed: int) -> str:
    if not trials:
        return "exact"
    return f"sampled from {trials:,} trial{'s' * (trials != 1)} with seed {seed}; intervals are 95%"


def unfinished_words(model: Model, share: Estimate) -> str:
    return (
        f"Unfinished: {share} of games were still going after {model.turn_cap():,} {model.turn_name}s. "
        "They count as they stood then."
    )


def setting_words(parameter: Parameter, value: Any) -> str:
    """What the parameter is and, for a ruling, how this value reads it."""
    if not parameter.is_ruling:
        return parameter.help
    reading = next((words for option, words in parameter.readings.items() if option == value), spelt(value))
    return f"{parameter.help.rstrip('.')}: {reading}"


def reading_words(ruling: Parameter, value: Any) -> str:
    """One reading of a ruling, as it is typed and then in words."""
    ours = " (our reading)" * (ruling.origin == "ours")
    return f"{typed({ruling.name: value})}{ours}. {setting_words(ruling, value).rstrip('.')}."


def rulings_in_force(model: Model, swept: Collection[str] = ()) -> Table | str:
    """Each gap in the text, and how it is read. Empty for a game with none."""
    rulings = {name: p for name, p in model.parameters().items() if p.is_ruling and name not in swept}
    rows = [(typed({name: model.setting(name)}), setting_words(p, model.setting(name))) for name, p in rulings.items()]
    return Table(["rulings in force", "what they mean"], rows) if rows else ""
