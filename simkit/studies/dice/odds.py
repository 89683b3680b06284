"""The exact odds of one or more dice expressions, side by side."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import pandas as pd
lazy from matplotlib.axes import Axes

from simkit.dice import Die, in_words, notation
from simkit.dice.die import Array
from simkit.errors import InputError, unknown
from simkit.present.finding import Charted
from simkit.present.page import Block, Page, Picture
from simkit.present.tables import Figure, Table
from simkit.stats.estimate import FINEST_CHANCE
lazy from simkit import charts

MOST_EXPRESSIONS = 12
_MOST_ROWS = 40
_RAREST_SHOWN = 5e-4
_LONGEST_NAME = 16
_BAR = 30


def _at_least(die: Die, results: Array) -> Array:
    tails = np.append(die.chances[::-1].cumsum()[::-1], 0)
    return (tails / tails[0])[die.values.searchsorted(results)]


def _at_most(die: Die, results: Array) -> Array:
    heads = np.append(0, die.chances.cumsum())
    return (heads / heads[-1])[die.values.searchsorted(results, "right")]


CHANCES: dict[str, Callable[[Die, Array], Array]] = {"exactly": Die.chance, "at least": _at_least, "at most": _at_most}


def dice_odds(*texts: str, chance: str = "at least") -> Odds:
    """The odds of each dice expression. `chance` picks the table for several: "at least", "at most" or "exactly"."""
    if not 1 <= len(texts) <= MOST_EXPRESSIONS:
        raise InputError(f"Give 1 to {MOST_EXPRESSIONS} dice expressions, such as '4d6dl1', not {len(texts)}.")
    asked = chance.casefold().replace("-", " ").replace("_", " ")
    if asked not in CHANCES:
        raise unknown("chance", chance, CHANCES)
    return Odds(list({die.name: die for die in map(notation, texts)}.values()), asked)


@dataclass(frozen=True, repr=False)
class Odds(Charted):
    """Prints as a summary and a table of chances. `table` holds every result, and `plot` and `save` give the chart."""

    dice: list[Die]
    chance: str

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.every_result().records())

    def every_result(self) -> Table:
        """A row for each result of each expression. A comparison's are 0 for no and 1 for yes."""
        rows = [
            (die.name, *row)
            for die in self.dice
            for row in zip(die.values.tolist(), *(of(die, die.values).tolist() for of in CHANCES.values()), strict=True)
        ]
        return Table(["dice", "result", *(name.replace(" ", "_") for name in CHANCES)], rows)

    def summary(self) -> list[dict[str, Any]]:
        """For each expression: how it was read, its mean, its standard deviation and its median."""
        return [
            {"dice": die.name, "read_as": in_words(die.name), "mean": die.mean(), "spread": die.spread()}
            | {"median": _quantile(die, 0.5)}
            for die in self.dice
        ]

    def readings(self) -> list[str]:
        return [f"{name} is {in_words(die.name)}." for die, name in zip(self.dice, self._titles(), strict=True)]

    def page(self) -> Page:
        named = dict(zip(self._labels(), self.dice, strict=True))
        totals = {name: die for name, die in named.items() if not die.yes_no}
        tests = [(name, _percent(die.at_least(1), _is_open(die))) for name, die in named.items() if die.yes_no]
        blocks: list[Block] = [*self.readings(), *[Table(["dice", "chance"], tests)] * bool(tests)]
        if totals:
            columns = ["dice", "mean", "spread (sd)", "median", "middle 90%", "lowest", "highest"]
            blocks.append(Table(columns, [_summary_row(name, die) for name, die in totals.items()]))
            blocks += [_duel(totals), *_chance_tables(totals, self.chance)]
        return Page([*blocks, Picture(self.draw, "The chances of " + ", ".join(named))])

    def draw(self, ax: Axes) -> None:
        named = dict(zip(self._labels(), self.dice, strict=True))
        if all(die.yes_no for die in self.dice):
            table = pd.DataFrame({"dice": list(named), "mean": [die.at_least(1) for die in self.dice]})
            charts.bars(table, "dice", percent=True, ax=ax, title="How often it holds", xlabel="Chance")
            return
        results, panels = _results(self.dice), charts.panels(ax, 2)
        for panel, chance in zip(panels, ("exactly", self.chance.replace("exactly", "at least")), strict=True):
            own = {name: die.values[np.isin(die.values, results)] for name, die in named.items()}
            shown = own if chance == "exactly" else dict.fromkeys(named, results)
            table = pd.concat(
                pd.DataFrame({"dice": name, "result": at, "mean": CHANCES[chance](named[name], at)})
                for name, at in shown.items()
            )
            words: dict[str, Any] = {"title": f"Rolling {chance} this", "xlabel": "Result", "ylabel": "Chance"}
            charts.lines(table, "result", "dice", percent=True, ax=panel, **words)
        charts.one_legend(panels, panels[-1])

    def _labels(self) -> list[str]:
        """Letters stand for expressions that are too long to head a column."""
        is_long = max(len(die.name) for die in self.dice) > _LONGEST_NAME + 8 * (len(self.dice) < 3)
        return [chr(ord("A") + place) if is_long else die.name for place, die in enumerate(self.dice)]

    def _titles(self) -> list[str]:
        pairs = zip(self._labels(), self.dice, strict=True)
        return [label if label == die.name else f"{label}: {die.name}" for label, die in pairs]


def _quantile(die: Die, share: float) -> int:
    return int(die.values[die.chances.cumsum().searchsorted(share - 1e-12)])


def _open_ends(die: Die) -> tuple[bool, bool]:
    """Whether the lowest and the highest result also stand for rarer ones beyond them."""
    return die.folded and die.chances[0] < FINEST_CHANCE, die.folded and die.chances[-1] < FINEST_CHANCE


def _is_open(die: Die) -> bool:
    """Whether a comparison may hold, or fail, in a tail that was cut short."""
    return die.folded and len(die.values) == 1


def _percent(chance: float, is_open: bool = False) -> Figure:
    """Only what is impossible or certain reads 0% or 100%."""
    if chance in (0, 1) and not is_open:
        return Figure(f"{chance:.0%}")
    return Figure("<0.01%" if chance < 0.0001 else ">99.99%" if chance > 0.9999 else f"{round(chance, 12):.2%}")


def _summary_row(name: str, die: Die) -> tuple[Any, ...]:
    below, above = _open_ends(die)
    mean, spread = (f"{round(figure, 9) + 0:,.3f}" for figure in (die.mean(), die.spread()))
    middle = f"{_quantile(die, 0.05)} to {_quantile(die, 0.95)}"
    ends = f"{die.values[0]}{' or less' * int(below)}", f"{die.values[-1]}{' or more' * int(above)}"
    return name, *map(Figure, (mean, spread, _quantile(die, 0.5), middle, *ends))


def _duel(named: dict[str, Die]) -> str:
    if len(named) != 2:
        return ""
    (first, ours), (second, theirs) = named.items()
    chances = _at_most(theirs, ours.values - 1), theirs.chance(ours.values), _at_least(theirs, ours.values + 1)
    is_open = ours.folded or theirs.folded
    higher, tied, lower = (_percent(1.0 if c.min() == 1 else float(ours.chances @ c), is_open) for c in chances)
    return f"Rolled against each other, {first} is higher {higher} of the time and {second} {lower}; they tie {tied}."


def _results(dice: list[Die]) -> Array:
    """Every result of any of the dice, short of long tails that all but never come."""
    results = np.unique(np.concatenate([die.values for die in dice]))
    if len(results) <= _MOST_ROWS and not any(die.folded for die in dice):
        return results
    low, high = min(_quantile(d, _RAREST_SHOWN) for d in dice), max(_quantile(d, 1 - _RAREST_SHOWN) for d in dice)
    return results[(low <= results) & (results <= high)]


def _column(die: Die, chance: str, rows: Array) -> list[Figure]:
    below, above = _open_ends(die)
    # Next to an open end, "at least" and "at most" are not quite certain either.
    is_open = (below & (rows <= die.values[0])) | (above & (rows >= die.values[-1]))
    return list(map(_percent, CHANCES[chance](die, rows).tolist(), is_open, strict=True))


def _chance_tables(named: dict[str, Die], chance: str) -> list[Block]:
    dice = list(named.values())
    rows = _results(dice)
    if len(dice) == 1:
        heights = dice[0].chance(rows) / dice[0].chances.max()
        columns = [*(_column(dice[0], name, rows) for name in CHANCES), ["█" * round(_BAR * h) for h in heights]]
    else:
        columns = [_column(die, chance, rows) for die in dice]
    heads = ["result", *CHANCES, ""] if len(dice) == 1 else [chance, *named]
    is_whole = all(np.isin(die.values, rows).all() for die in dice)
    rest = "The rarest results have no row; --format csv, or .table in Python, lists every result."
    return [Table(heads, list(zip(rows.tolist(), *columns, strict=True)), along=0), "" if is_whole else rest]
