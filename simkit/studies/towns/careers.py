"""How far a career gets, and where it stops."""

from collections.abc import Sequence
from typing import Unpack

lazy import pandas as pd
lazy from matplotlib.axes import Axes

from simkit import charts
from simkit.batch.grid import grid_axes
from simkit.batch.options import RunOptions
from simkit.batch.result import Result
from simkit.batch.single import run
from simkit.errors import InputError
from simkit.games.towns import Realm, Recapture
from simkit.games.towns.amounts import MOST_INFLUENCE
from simkit.games.towns.influence import towns_in_words
from simkit.present.finding import Finding
from simkit.present.wording import listed
from simkit.stats.estimate import number
from simkit.studies.towns.charts import career_ends
from simkit.views.cells import by_turn, cells
from simkit.views.inputs import model_for
from simkit.views.scope import changes

NEARLY_ALL = 0.95


def _cutoffs(model: Realm | Recapture) -> dict[int, str]:
    """Each cut-off that Influence can reach, with its label."""
    kinds: dict[int, list[str]] = {}
    for kind, level in (("associate", model.ally_cutoff), ("hex", model.hex_cutoff), ("urban", model.urban_cutoff)):
        kinds.setdefault(level, []).append(kind)
    return {level: f"{listed(names)} cut-off, {level}" for level, names in kinds.items() if level <= MOST_INFLUENCE}


def _towns(model: Realm | Recapture) -> str:
    towns = f" ({_on_offer(model.urban_share)})" if isinstance(model, Realm) else f" on one {model.town} town"
    return towns + _start(model)


def _start(model: Realm | Recapture) -> str:
    start = f" from Influence {model.influence}"
    if isinstance(model, Realm) and (model.members > 1 or model.new_character or "party" in model.given()):
        start = ""
    return start + changes(model, "influence", "offers", "cycles", "urban_share", "town")


def influence_by_capture(model: Realm | Recapture, **options: Unpack[RunOptions]) -> Finding:
    """Influence after each town of a Realm, or each cycle of a Recapture, with the cut-offs marked."""
    game: Realm | Recapture = model_for("influence_by_capture", model, Realm, Recapture)  # type: ignore[assignment]
    result, steps = run(game, **options), f"{game.turn_name}s"
    table = (
        by_turn(result, "measure", {"": "influence"}).drop(columns="measure").rename(columns={game.turn_name: steps})
    )
    if isinstance(game, Realm) and game.new_character and table[steps][0] == 0:
        table = table[1:].reset_index(drop=True)  # before the first offer, Influence is not rolled yet
    first, last = table.iloc[0], table.iloc[-1]
    verdict = (
        f"After {last[steps]:.0f} {game.turn_name if last[steps] == 1 else steps}{_towns(game)}, Influence averages "
        f"{result.mean('influence')}, with the middle 80% of careers from {number(last.p10)} to {number(last.p90)}"
    )
    rise, noise = last["mean"] - first["mean"], (last["high"] - last["low"]) * 10
    arrived = table[steps][table["mean"] >= first["mean"] + NEARLY_ALL * rise]
    if rise > noise and arrived.iloc[0] < last[steps]:
        verdict += f"; {NEARLY_ALL:.0%} of the rise in that time has come by {game.turn_name} {arrived.iloc[0]}"
    result.prepare(reached := [f"influence >= {level}" for level in _cutoffs(game)])
    notes = [
        f"Ends at or past the {words}: {result.mean(condition)}."
        for words, condition in zip(_cutoffs(game).values(), reached, strict=True)
    ]

    def draw(ax: Axes) -> None:
        xlabel = "Towns offered" if isinstance(game, Realm) else "Cycles of the scam"
        charts.fan(table, steps, ax=ax, title="Influence by capture", xlabel=xlabel, ylabel="Influence")
        for level, words in _cutoffs(game).items():
            charts.mark(ax, words, y=level)
        for label in ax.texts:
            label.set_bbox({"facecolor": ax.get_facecolor(), "edgecolor": "none", "alpha": 0.8, "pad": 1})
        ax.margins(y=0.08)

    return Finding(verdict + ".", table, draw, [*notes, *game.remarks()], heading="mean Influence")


def towns_ruled(model: Realm, urban_shares: Sequence[float] | None = None, **options: Unpack[RunOptions]) -> Finding:
    """The chance of ruling each number of towns at the end, for the model's share of urban towns or for several."""
    model = model_for("towns_ruled", model, Realm)
    shares = grid_axes(model, {"urban_share": model.urban_share if urban_shares is None else urban_shares})
    if len(shares["urban_share"]) > len(charts.COLOURS):
        raise InputError(f"towns_ruled charts at most {len(charts.COLOURS)} urban shares. Give fewer, or use a sweep.")
    rows, clauses = [], []
    for share in shares["urban_share"]:
        result = run(model.replace(urban_share=share), **options)
        rows += [{"urban_share": share, "ruled": n, **cells(chance)} for n, chance in result.chances("ruled").items()]
        most = number(result.quantile("ruled", 0.9))
        clauses.append(f"{result.mean('ruled')} with {_on_offer(share)} (90% of careers rule {most} or fewer)")
    table = pd.DataFrame(rows)
    who = "a character" if model.members == 1 else "the party"

    def draw(ax: Axes) -> None:
        named = table.assign(offered=table.urban_share.map(_on_offer))
        title = f"Towns that {who} rules after {model.offers} on offer"
        charts.histogram(named, "ruled", "offered", ax=ax, title=title, xlabel="Towns ruled")

    verdict = (
        f"Of {towns_in_words(model.offers)} on offer{_start(model)}, {who} ends up ruling on average {listed(clauses)}."
    )
    return Finding(verdict, table, draw, model.remarks(), percent=True, words={"ruled": "towns ruled"})


def _on_offer(share: float) -> str:
    return "hex towns only" if share == 0 else "urban towns only" if share == 1 else f"{100 * share:.3g}% urban towns"


def career_stalls(model: Realm, **options: Unpack[RunOptions]) -> Finding:
    """The Influence at which careers end, and whether they have stalled there, are still rising, or have maxed."""
    model = model_for("career_stalls", model, Realm)
    result = run(model, **options)
    level = "influence" if model.members == 1 else "highest"
    endings = {"stalled": "stalled", "still rising": "not stalled and not maxed", "at the last cut-off": "maxed"}
    seen = {words: condition for words, condition in endings.items() if result.mean(condition) > 0}
    asked = [
        (words, value, f"{level} == {value} and {condition}")
        for words, condition in seen.items()
        for value in result.given(condition).chances(level)
    ]
    table = pd.DataFrame(
        [{"career": words, level: value, **cells(result.mean(condition))} for words, value, condition in asked]
    )

    def draw(ax: Axes) -> None:
        xlabel = "Influence at the end" if model.members == 1 else "The highest Influence in the party at the end"
        career_ends(table, level, list(endings), ax=ax, title="Where careers stop", xlabel=xlabel)
        for cutoff, words in _cutoffs(model).items():
            charts.mark(ax, words, x=cutoff)
        ax.set_xlim(right=max([ax.get_xlim()[1], *(cutoff + 20 for cutoff in _cutoffs(model))]))  # room for its label

    verdict = f"After {towns_in_words(model.offers)} on offer{_towns(model)}, "
    verdict += f"{result.mean('stalled')} of careers have stalled"
    notes = [
        "A career has stalled when it is short of the last cut-off and no town on offer can add Influence.",
        f"Reaches the last cut-off: {result.mean('maxed')}.",
    ]
    if "stalled" in seen:
        verdict += ": " + _commonest_stalls(model, result, level)
    return Finding(
        verdict + ".", table, draw, [*notes, *model.remarks()], percent=True, words={"influence": "Influence"}
    )


def _commonest_stalls(model: Realm, result: Result, level: str) -> str:
    """The share of careers stalled within each point of Influence bonus that holds at least 1 stall in 20."""
    width, clauses = model.influence_per_bonus, []
    stalls = result.given("stalled").distribution(level)
    bands = stalls.groupby(stalls.index // width * width).sum()
    for low in bands.index[bands >= min(bands.max(), 1 - NEARLY_ALL)]:
        share = result.mean(f"stalled and {low} <= {level} < {low + width}")
        fewest, most = model.may_rule(low), model.may_rule(low + width - 1)
        towns = (
            f" with room for {f'{fewest} to ' * (fewest < most)}{towns_in_words(most)}"
            if model.members == 1
            else " at the highest"
        )
        clauses.append(f"{share} at Influence {low} to {low + width - 1}{towns}")
    return listed(clauses)
