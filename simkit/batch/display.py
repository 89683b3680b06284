"""A result for people: the verdict, the figures behind it, a picture, and what they rest on."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from simkit.batch.bare_result import BareResult
from simkit.batch.bins import binned, draw_chances, draw_spread, share_of, spread_table
from simkit.batch.cost import is_cheap_to_solve
from simkit.batch.outcomes import Ending, endings, has_unfinished
from simkit.errors import TooLarge
from simkit.present import wording
from simkit.present.page import Block, Page, Picture, Strong
from simkit.present.tables import Figure, Table
from simkit.present.wording import amount, by_name, how_often, meaning, opposite
from simkit.stats.estimate import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SKETCH_ROWS, _SKETCH_WIDTH = 12, 22
_MOST_IN_A_FAMILY = 6
_MOST_WINNERS = 4
_FEW_MEASURES = 8
_MOST_CHANCES_DRAWN = 12


class ResultDisplay:
    """The words, tables and chart for some measures or expressions of a result; by default the model's own."""

    def __init__(self, result: BareResult, measures: Sequence[str] = (), everything: bool = False) -> None:
        self.result, self._chosen, self._everything = result, list(dict.fromkeys(measures)), everything
        self.words = wording.vocabulary(result.model, result.measures)

    @cached_property
    def shown(self) -> list[str]:
        """The measures to report, headline first. An exact result leaves out those that cost a long solve each."""
        result = self.result
        if self._chosen:
            result.prepare(self._chosen)
            return self._chosen
        headline = next(iter(result.measures))
        families = Counter(name.partition(".")[0] for name in result.measures if "." in name)
        # The first family, such as each faction's wins, matters most.
        large = [
            f"{head}."
            for rank, (head, size) in enumerate(families.items())
            if size > _MOST_IN_A_FAMILY * (1 if rank else 2) and not self._everything
        ]
        names = [name for name in result.measures if name == headline or not name.startswith(tuple(large))]
        names = [name for name in names if not {name, f"not {name}"} & set(result.conditions)] or names
        if result.conditions and not result.exact:
            result.prepare(names)
        shown, cheap = [], self._everything or not result.exact or all(map(result.is_counted, names))
        cheap = cheap or is_cheap_to_solve(result.model)
        for name in names:
            try:
                if cheap or name == headline or result.is_counted(name):
                    result.prepare([name])
                    shown.append(name)
            except TooLarge:
                cheap = False
        return shown or result.yes_no[:1] or [headline]

    @cached_property
    def duration(self) -> str | None:
        """The first duration shown, if it differs between games."""
        measures = self.result.measures
        name = next((name for name in self.shown if name in measures and measures[name].duration), None)
        return name if name and len(self.result.chances(name)) > 1 else None

    @cached_property
    def ways(self) -> list[Ending]:
        """The model's outcomes, where they are the headline or a duration is reported by them."""
        outcome = self.result.yes_no[:1]
        wanted = self.shown[:1] == outcome or self.duration
        if not (wanted and outcome and (self._chosen or outcome[0] in self.shown)):
            return []
        return endings(self.result)

    @cached_property
    def winners(self) -> list[str]:
        """The measures that share out the headline's chance, such as each faction's wins; likeliest first."""
        result, headline = self.result, self.shown[0]
        first = next((name.partition(".")[0] + "." for name in self.shown if "." in name and name in result.yes_no), "")
        family = [name for name in self.shown if first and name.startswith(first) and name in result.yes_no]
        if self._chosen or headline not in result.yes_no or len(family) < 2 or not result.mean(headline):
            return []
        shares_it = math.isclose(sum(map(result.mean, family)), result.mean(headline), abs_tol=1e-8)
        return sorted(family, key=lambda name: -round(result.mean(name), 10)) if shares_it else []

    def is_chance(self, measure: str) -> bool:
        return self.result.mean(measure).is_chance

    def sentence(self, name: str) -> str:
        """One measure in one sentence."""
        result = self.result
        measure, words, mean = result.measures.get(name), meaning(name, result.measures), result.mean(name)
        if mean.is_chance:
            if measure and measure.otherwise and mean.high == 0:
                return f"{measure.otherwise.rstrip('.')} every time."
            return f"{words if measure else repr(words) + ' holds'} {how_often(mean)}."
        chances = result.chances(name)
        low, median, high = (amount(result.quantile(name, share), measure, share == 0.5) for share in (0.1, 0.5, 0.9))
        if math.inf in chances:
            comes = opposite(chances[math.inf])
            middle = f", and half the time within {median}" if math.isfinite(result.quantile(name, 0.5)) else ""
            return f"{words}: " + ("it never comes." if comes.high == 0 else f"it comes {how_often(comes)}{middle}.")
        if len(chances) == 1:
            return f"{words}: {median} {'every time' if result.exact else 'in every trial'}."
        if measure and not measure.ordered:
            likeliest = max(chances, key=chances.__getitem__)
            return f"{words}: {measure.names[int(likeliest)]} {how_often(chances[likeliest])}."
        if measure and measure.names:
            return f"{words}: the median is {median}, which comes up {how_often(chances[result.quantile(name, 0.5)])}."
        unit = measure is not None and measure.unit.casefold() not in words.casefold()
        return (
            f"{words}: the mean is {amount(mean, measure, unit)} and the median {result.quantile(name, 0.5)}; "
            f"at least 8 games in 10 lie from {low} to {high}."
        )

    def timing(self, name: str, way: Ending | None = None) -> str:
        """Such as "a median of 14 days, and 90% within 20 days"."""
        among, measure = self.result.given(way.condition) if way else self.result, self.result.measures.get(name)
        median, late = (among.quantile(name, share) for share in (0.5, 0.9))
        if len(among.chances(name)) == 1 and math.isfinite(median):
            return amount(median, measure)
        if math.isinf(late):
            rest = f"never {how_often(among.chances(name)[math.inf])}"
            return rest if math.isinf(median) else f"a median of {amount(median, measure)}, and {rest}"
        return f"a median of {amount(median, measure)}, and 90% within {amount(late, measure)}"

    @cached_property
    def verdict(self) -> str:
        result, headline = self.result, self.shown[0]
        sentence = self.sentence(headline)
        if self.duration and self.ways and headline == result.yes_no[0] and self.ways[0].happens:
            sentence += f" That takes {self.timing(self.duration, self.ways[0])}."
        if self.winners:
            first, *others = self.winners
            shares = (f"{name.partition('.')[2]} {result.mean(name)}" for name in others)
            sentence = f"{wording.listed([self.sentence(first).rstrip('.'), *shares], _MOST_WINNERS)}. {sentence}"
        sentence = wording.when(result.conditions, result.measures, sentence)
        return " ".join(filter(None, [sentence, *result.model.remarks()[: self._foregone], *self.warnings()]))

    def warnings(self) -> list[str]:
        """Bad news that the headline does not give, unless it would take a further solve."""
        result = self.result
        names = [name for name, measure in result.measures.items() if measure.warning and name != self.shown[0]]
        known = [name for name in names if not result.exact or result.is_counted(name)]
        return [wording.warning_words(name, result.measures, result.mean(name)) for name in known]

    @cached_property
    def _foregone(self) -> bool:
        """Whether every game ends alike, in which case the model's first remark is the news."""
        return not self.result.conditions and len(self.result.chances(self.shown[0])) == 1

    def notes(self) -> list[str]:
        """The remarks that the verdict does not hold, and unfinished games."""
        result = self.result
        notes = list(result.model.remarks()[self._foregone :])
        return [*notes, wording.unfinished_words(result.model, result.unfinished)] if has_unfinished(result) else notes

    def _durations(self) -> list[str]:
        measures = self.result.measures
        return [name for name in self.shown if name in measures and measures[name].duration][:2] if self.ways else []

    def _ways_table(self) -> Table:
        result, names = self.result, self._durations()
        rows = [
            [way.words, way.chance]
            + [
                result.given(way.condition).quantile(name, share) if way.happens else ""
                for name in names
                for share in (0.5, 0.9)
            ]
            for way in self.ways
        ]
        units = [result.measures[name].unit for name in names]
        heads = units if all(units) and len(set(units)) == len(units) else [self.words[name] for name in names]
        times = [head for unit in heads for head in (f"median {unit}", "90% within")]
        wins = [[self.words[name], result.mean(name), *[""] * len(times)] for name in self.winners]
        return Table(["outcome", "chance", *times], wins + rows)

    @cached_property
    def _idle(self) -> list[str]:
        """In a long list, the measures that were always 0 or no. They share one line."""
        if self._chosen or len(self.shown) <= _FEW_MEASURES:
            return []
        return [name for name in self.shown[1:] if name not in self.winners and list(self.result.chances(name)) == [0]]

    def _measure_tables(self) -> list[Table]:
        result, chances, numbers = self.result, [], []
        covered = [*result.yes_no[:1], *self._durations(), *self.winners] if self.ways else []
        for name in (name for name in self.shown if name not in (*covered, *self._idle)):
            measure, mean = result.measures.get(name), result.mean(name)
            words = self.words.get(name, name)
            if mean.is_chance:
                chances.append((words, mean))
                continue
            if measure and not measure.ordered:
                chances += [(self.words[text], result.mean(text)) for text in by_name(name, result.measures)]
                continue
            if mean == math.inf:
                words += f"; never in {result.chances(name)[math.inf]}"
            spread: list[Any] = [result.quantile(name, share) for share in (0.1, 0.5, 0.9)]
            if measure and measure.names:
                spread = [Figure(amount(value, measure)) for value in spread]
            numbers.append((words, Figure("n/a") if mean == math.inf else mean, *spread))
        tables = (
            Table(["measure", "mean", "10%", "median", "90%"], numbers),
            Table(["measure", "chance"], chances),
        )
        return [table for table in (tables[::-1] if self.is_chance(self.shown[0]) else tables) if table.rows]

    @cached_property
    def _pictured(self) -> tuple[str, list[Ending]] | None:
        """The measure whose spread is drawn, and the outcomes it is split by. None if chances are drawn instead."""
        headline = self.shown[0]
        name = (
            (self.duration or next((n for n in self.shown if not self.is_chance(n)), None))
            if self.is_chance(headline)
            else headline
        )
        if name is None or (name != headline and len(self.result.chances(name)) == 1):
            return None
        ways = [way for way in self.ways if way.happens] if name == self.duration else []
        return name, ways if len(ways) > 1 or not self.result.conditions else []

    def draw(self, ax: Axes | None) -> Axes:
        result = self.result
        if self._pictured and self._pictured[0] in (self.shown[0], self.duration):
            name, ways = self._pictured
            return draw_spread(result, name, spread_table(result, name, ways), ax)
        chances = {way.words: way.chance for way in self.ways}
        drawn = [*self._idle, *(result.yes_no[:1] if self.ways else ())]
        others = [name for name in self.shown if self.is_chance(name) and name not in drawn]
        chances |= {meaning(name, result.measures): result.mean(name) for name in others[:_MOST_CHANCES_DRAWN]}
        title = wording.when(result.conditions, result.measures, type(result.model).__name__)
        return draw_chances(chances, next(iter(result.model.remarks()), title) if self._foregone else title, ax)

    def _sketch(self) -> Table | None:
        """The picture in characters."""
        if not self._pictured or len(self.result.chances(self._pictured[0])) == 1:
            return None
        name, ways = self._pictured
        bins, shares = binned(self.result, name, ways, _SKETCH_ROWS)
        tallest = max(map(max, shares))
        rows = [
            [
                label,
                *(
                    cell
                    for share in across
                    for cell in (Figure(_brief(share)), "#" * round(_SKETCH_WIDTH * share / tallest))
                ),
            ]
            for label, *across in zip(bins, *shares, strict=True)
        ]
        heads = [cell for head in [way.words for way in ways] or [""] for cell in ("chance", head)]
        unit = self.result.measures[name].unit if name == self.duration else ""
        return Table([unit or self.words.get(name, name), *heads], rows)

    def page(self) -> Page:
        result = self.result
        said = {*self.shown, *(condition.removeprefix("not ") for condition in result.conditions)}
        left = [] if self._chosen else [name for name in result.measures if name not in said]
        among = f", among {result.trials:,} that qualify" if result.conditions and not result.exact else ""
        method = wording.method_words(result.all_trials, result.seed).replace(";", f"{among};")
        lead = f"{wording.heading(result.model)} ({method})", Strong(self.verdict), *self.notes()
        picture, tables = Picture(self.draw, self.verdict, self._sketch()), self._measure_tables()
        main: list[Block] = [self._ways_table(), picture] if self.ways else [picture, *tables[:1]]
        extras: list[Block] = [*tables[not self.ways :]]
        if self._idle:
            doubt = "" if result.exact else f" in these trials (each has a chance {share_of(result, 0)} of being more)"
            if result.exact and any(result.mean(name).high for name in self._idle):
                doubt = ", to within 1 in a billion"
            extras.append(f"Always 0 or no{doubt}: {'; '.join(self.words[name] for name in self._idle)}.")
        if left and self._everything:
            extras.append(f"Too large to solve exactly: {', '.join(left)}. Simulate for these.")
        extras.append(wording.rulings_in_force(result.model))
        return Page([*lead, *main], extras, is_partial=bool(left) and not self._everything)


def _brief(share: Estimate) -> str:
    return "" if share.high == 0 else "<0.1%" if share.high < 0.001 else wording.plus_minus(share)
