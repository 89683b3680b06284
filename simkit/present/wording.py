"""Measures, settings and figures in a designer's words."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from simkit.model import Measure, Model, Parameter
from simkit.present.tables import Figure, Table
from simkit.stats.estimate import Estimate, number
from simkit.text import spelt

_OPENERS = {"the", "a", "an", "no", "nobody", "every", "all", "some", "one", "both", "neither", "at", "it", "there"}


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


def meaning(text: str, measures: Mapping[str, Measure]) -> str:
    """What a measure or a condition says, as far as the model gives words for it."""
    if text in measures:
        return measures[text].help.rstrip(".") or text
    opposite = measures.get(text.removeprefix("not "))
    return opposite.otherwise.rstrip(".") if opposite and opposite.otherwise else text


def gist(text: str, measures: Mapping[str, Measure]) -> str:
    """Its `meaning`, without the explanation that may follow a colon."""
    words = meaning(text, measures)
    return words if words == text else words.partition(": ")[0]


def warning_words(name: str, measures: Mapping[str, Measure], chance: Estimate) -> str:
    """A sentence on a measure that is a warning, if it is at least as likely as not."""
    return f"{gist(name, measures)} {how_often(chance)}." if measures[name].warning and chance >= 0.5 else ""


def when(conditions: Iterable[str], measures: Mapping[str, Measure], sentence: str) -> str:
    """The sentence, led by the conditions under which it holds."""
    said = " and ".join(clause(meaning(condition, measures)) for condition in conditions)
    units = {measure.unit for measure in measures.values() if measure.unit}
    return f"When {said}, {clause(sentence, units)}{'.' * sentence.endswith('.')}" if said else sentence


def subject(text: str, measures: Mapping[str, Measure], is_chance: bool) -> str:
    """What a figure is, such as "the chance that one faction is left" or "the mean of factions routed"."""
    words = clause(gist(text, measures), {measure.unit for measure in measures.values()})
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


def opposite(chance: Estimate) -> Estimate:
    return Estimate(1 - chance.value, 1 - chance.high, 1 - chance.low, True)


def change_words(change: Estimate, of_chance: bool, signed: bool = True) -> Figure:
    """A difference between two figures, with its interval. A chance changes by percentage points."""
    if math.isnan(change):
        return Figure(number(change))
    value, low, high = (end * (100 if of_chance else 1) for end in (change.value, change.low, change.high))
    width = high - low or 1.0
    shown = f"{'+' if signed and value > 0 else ''}{number(value, width)}{' points' if of_chance else ''}"
    return Figure(shown if low == high else f"{shown} ({number(low, width)} to {number(high, width)})")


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


def heading(model: Model, swept: Iterable[str] = ()) -> str:
    """The model's name and the values that were set."""
    fixed = {name: value for name, value in model.given().items() if name not in swept}
    return f"{type(model).__name__} {typed(fixed)}".strip()


def method_words(trials: int, seed: int) -> str:
    if not trials:
        return "exact"
    return f"sampled from {trials:,} trial{'s' * (trials != 1)} with seed {seed}; brackets hold 95% intervals"


def unfinished_words(model: Model, share: Estimate) -> str:
    return (
        f"Unfinished: {share} of games were still going after {model.turn_cap():,} {model.turn_name}s. "
        "They count as they stood then."
    )


def left_out(measures: Sequence[str]) -> list[str]:
    """A sentence on the measures that are not shown, if there are any."""
    families = Counter(name.partition(".")[0] for name in measures)
    names = dict.fromkeys(n if families[n.partition(".")[0]] == 1 else n.partition(".")[0] + ".*" for n in measures)
    return [f"Not shown: {', '.join(names)}. Ask for one by name, such as {measures[0]!r}."] if measures else []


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


def rulings_in_force(model: Model, swept: Iterable[str] = ()) -> Table:
    """Each gap in the text, and how it is read."""
    rows = []
    for name, parameter in model.parameters().items():
        if parameter.is_ruling and name not in swept:
            value = model.setting(name)
            rows.append((typed({name: value}), setting_words(parameter, value)))
    return Table(["rulings in force", "what they mean"], rows)
