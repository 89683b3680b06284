"""Who in a party should get the towns."""

from collections.abc import Mapping
from typing import Any, Unpack

lazy import pandas as pd
lazy from matplotlib.axes import Axes

from simkit import charts
from simkit.batch.options import Options, RunOptions
from simkit.batch.paired import differences
from simkit.errors import InputError
from simkit.games.towns import Realm
from simkit.games.towns.influence import towns_in_words
from simkit.games.towns.party import PRIORITIES
from simkit.present.finding import Finding
from simkit.present.wording import change_words, listed, subject
from simkit.stats.differences import beyond_noise, negated, pairs_among
from simkit.stats.estimate import Estimate
from simkit.views.cells import cells
from simkit.views.inputs import model_for, not_under_way, one_name


def next_town(model: Realm, measure: str = "influence", **options: Unpack[RunOptions]) -> Finding:
    """Which member should get the next town, to have the most of `measure` after the model's offers.

    With `offers=1` it is the gain at once. Later towns go by the model's `give_to`.
    """
    model = not_under_way("next_town", _party_for("next_town", model))
    choices, notes = {}, []
    for member, (influence, towns) in enumerate(zip(model.starting_influence, model.starting_towns, strict=True)):
        name = model.who(member)
        if model.new_character:
            choices[name] = model.replace(next_to=member + 1)
        elif rule := model.why_not(towns + 1, influence, model.born_high[member]):
            notes.append(f"{name.capitalize()} cannot take it. {rule}")
        else:
            choices[f"{name} (Influence {influence}, {towns_in_words(towns)})"] = model.replace(next_to=member + 1)
    return _ranked("the next town", choices or {"no member, as none has room": model}, measure, notes, options)


def town_sharing(model: Realm, measure: str = "influence", **options: Unpack[RunOptions]) -> Finding:
    """Which standing rule for sharing out towns (`give_to`) leaves the party with the most of `measure`."""
    model = _party_for("town_sharing", model)
    words = {"fewest_towns": "the member with the fewest towns", "first": "the first member listed"}
    choices = {words.get(rule, f"the {rule} member"): model.replace(give_to=rule) for rule in PRIORITIES}
    if callable(model.give_to):
        choices["the member that your policy picks"] = model
    return _ranked("each town", choices, measure, ["A member without room is passed over."], options)


def _party_for(view: str, model: Realm) -> Realm:
    model = model_for(view, model, Realm)
    if model.members == 1:
        raise InputError(f"{view} needs a party. Give each member's Influence, as in Realm(party=[30, 35, 42]).")
    return model


def _ranked(what: str, choices: Mapping[str, Realm], measure: str, notes: list[str], options: RunOptions) -> Finding:
    """The choices on shared dice, each with how far it falls behind the best."""
    checked, models = Options.of(**options), list(choices.values())
    found = differences(models[0], models, one_name(measure), checked)
    if best := max(range(len(models)), key=lambda index: found[index].change.value):
        found = differences(models[best], models, measure, checked)
    ranked = sorted(zip(choices, found, strict=True), key=lambda pair: -pair[1].change.value)
    behind = {name: negated(d.change) for name, d in ranked}
    behind[list(choices)[best]] = Estimate(0, 0, 0)
    table = pd.DataFrame(
        {"give_to": name, **cells(d.variant), **cells(gap, "behind")}
        for (name, d), gap in zip(ranked, behind.values(), strict=True)
    )

    model, leaders = (
        models[0],
        [name for name, d in ranked if not beyond_noise(d.change, among=pairs_among(len(ranked)))],
    )
    is_chance = ranked[0][1].variant.is_chance
    goal = "the party's mean Influence" if measure == "influence" else subject(measure, model.measures(), is_chance)
    after = f"after {towns_in_words(model.offers)} on offer"
    verdict = f"Give {what} to {listed(leaders, joiner='or')}"
    if len(leaders) > 1:
        verdict += ", which cannot be told apart" if ranked[1][1].trials else ", which come to the same"
    verdict += f": {after}, {goal} is then highest, at {ranked[0][1].variant}"
    if trailing := [name for name in behind if name not in leaders]:
        verdict += f". With {trailing[0]} it changes by {change_words(negated(behind[trailing[0]]), is_chance)}"

    def draw(ax: Axes) -> None:
        gaps = pd.DataFrame({"give_to": name, **cells(negated(gap))} for name, gap in behind.items())
        words: dict[str, Any] = {
            "title": "Loss against the best choice",
            "xlabel": f"Change in {goal}, {after}",
        }
        charts.bars(gaps, "give_to", percent=is_chance, signed=True, ax=ax, **words)

    return Finding(verdict + ".", table, draw, notes, is_chance, heading=goal)
