"""What a search shows, and how that is said."""

import math
from collections.abc import Iterator, Sequence

from simkit.analysis.common.findings import method_note, unfinished_notes
from simkit.analysis.tune.candidates import Candidate
from simkit.analysis.tune.conflicts import conflicts, is_beyond_reach, reach, trade_offs
from simkit.analysis.tune.search import Search
from simkit.analysis.tune.space import moved
from simkit.analysis.tune.targets import Target
from simkit.present.wording import capital, listed, typed
from simkit.stats.differences import told_apart
from simkit.stats.estimate import Estimate
from simkit.text import spelt

_MOST_IN_VERDICT, _MOST_TRADE_OFFS = 3, 4


class Outcome:
    """`best` is the winner as the search saw it, and `achieved` the same setting on fresh dice, if it was sampled."""

    def __init__(self, search: Search) -> None:
        point = search.run()
        self.search, self.point, self.targets = search, point, search.targets
        self.tried, self.best = [search.tried[at] for at in sorted(search.tried)], search.tried[point]
        again = search.situations.play([self.best.settings], search.fresh)[0] if self.best.trials else None
        self.achieved = again or self.best
        self._loose = [target for target in self.targets if target.is_loose]
        is_met = not self._loose and self.achieved.meets(self.targets)
        self.conflicts = [] if is_met else conflicts(self.targets, [*self.tried, self.achieved])

    @property
    def _unsure(self) -> list[Target]:
        return [target for target in self.targets if not target.is_loose and not self.achieved.meets([target])]

    @property
    def reachable(self) -> bool | None:
        if self.conflicts:
            return False if self.search.tried_all else None
        return None if self._unsure else True

    def _smaller_edits(self) -> list[Candidate]:
        """Those that the trials do not rule out."""
        edit, tried = self.search.space.edit, self.search.tried
        return [tried[at] for at in tried if edit(at) < edit(self.point) and tried[at].may_meet(self.targets)]

    @property
    def _chosen(self) -> str:
        """Of many parameters, only those that change."""
        steps, settings = self.search.space.steps, self.best.settings
        edit = {name: settings[name] for axis, name in enumerate(settings) if steps[axis][self.point[axis]]}
        return typed(edit if edit and len(settings) > _MOST_IN_VERDICT else settings)

    def verdict(self) -> str:
        if self.conflicts:
            return capital(f"{self._conflict_words(self.conflicts[0])}; {self._chosen} comes closest.")
        if unsure := self._unsure:
            how = "is too close to call" if self.achieved.may_meet(unsure) else "misses"
            return f"{self._chosen} is the best found, but {how}: {self._results(unsure)}."
        results = self._results(self.targets)
        if len(self.targets) > _MOST_IN_VERDICT:
            results = f"at the tightest of {len(self.targets)} targets, {self._results(self.achieved.tightest()[:1])}"
        is_hit = all(round(target.miss(end), 8) == 0 for target in self._loose for end in self._ends(target))
        if not is_hit and self.best.miss == min(candidate.miss for candidate in self.tried):
            return f"{self._chosen} comes closest{' of those tried' * (not self.search.tried_all)}: {results}."
        how = "is on target" if is_hit else "comes near"
        if not self.search.space.edit(self.point)[0]:
            return f"No edit is needed, as {self.best} {how}: {results}."
        if self.search.tried_all and not self._smaller_edits():
            return f"{self._chosen} is the smallest edit that {how}: {results}."
        return f"{self._chosen} {how}, though a smaller edit may do too: {results}."

    def _ends(self, target: Target) -> tuple[float, float]:
        return self.achieved.figures[target].low, self.achieved.figures[target].high

    def _results(self, targets: Sequence[Target]) -> str:
        each = (f"{t.words} is {t.shown(self.achieved.figures[t])} against a target of {t}" for t in targets)
        return listed(each, _MOST_IN_VERDICT)

    def _conflict_words(self, group: list[Target]) -> str:
        whole, target = self.search.tried_all, group[0]
        failed = "unreachable" if whole else f"not reached by the {len(self.tried):,} settings tried"
        if len(group) > 1:
            return f"these targets are {failed} together: {listed((f'{t} for {t.label}' for t in group), 6)}"
        lowest, highest = reach(target, self.tried)
        if math.isnan(lowest):
            span = "has no value at any of"
        elif lowest == highest:
            span = f"stays at {target.shown(lowest)} over"
        else:
            span = f"from {target.shown(lowest)} to {target.shown(highest)}"
            span = (
                f"runs only {span} over" if is_beyond_reach(target, self.tried) else f"runs {span} but skips it, over"
            )
        return f"{target} is {failed}: {target.words} {span} these settings"

    def notes(self) -> Iterator[str]:
        search = self.search
        yield from (capital(f"Also, {self._conflict_words(group)}.") for group in self.conflicts[1:_MOST_TRADE_OFFS])
        if self.conflicts:
            yield from self._trade_off_notes()
        elif self._unsure:
            yield "No setting was shown to be on target, nor were all ruled out. More trials may settle it."
        elif not self._loose:
            yield from self._room_notes()
        yield from self._tie_notes()
        if not search.tried_all:
            yield (
                f"The search played {len(self.tried):,} of {search.space.size:,} settings, so a better one may exist. "
                "most_settings= (--most-settings) lets it try more."
            )
        if self.achieved is not self.best:
            yield (
                "A winner among many may just be lucky, so its figures here come from "
                f"{self.achieved.trials:,} further trials on fresh dice (seed {search.fresh.seed})."
            )
        if search.refused:
            yield f"{len(search.refused):,} of the settings cannot be played, and were left out."
        yield from unfinished_notes([candidate.unfinished for candidate in self.tried])
        if not any(math.isfinite(candidate.miss) for candidate in self.tried):
            yield "No setting gives a finite figure. For an event that may never come, aim at a condition instead."
        yield method_note([candidate.trials for candidate in self.tried], search.options)

    def _trade_off_notes(self) -> Iterator[str]:
        for candidate, lost in trade_offs(self.targets, self.tried)[:_MOST_TRADE_OFFS]:
            given_up = (f"{t.label} ({t.shown(candidate.figures[t])} for {t})" for t in lost)
            yield f"A trade-off: {candidate} gives up only {listed(given_up, 4)}."

    def _room_notes(self) -> Iterator[str]:
        tightest = self.achieved.tightest()[0]
        spare = max(0.0, round(tightest.room(*self._ends(tightest)), 8))
        amount = tightest.about.change(Estimate(spare, spare, spare), signed=False)
        lead = f"Room: {tightest.label} has {amount} to spare. " if math.isfinite(spare) else ""
        lines = (f"  {self._room_along(axis, name)}" for axis, name in enumerate(self.search.space.axes))
        yield "\n".join([f"{lead}With the rest as chosen:", *lines])

    def _room_along(self, axis: int, name: str) -> str:
        values, here = self.search.space.axes[name], self.point[axis]

        def at(place: int) -> Candidate | None:
            return self.search.tried.get(moved(self.point, axis, place))

        def holds(place: int) -> bool:
            return place == here or bool((found := at(place)) and found.meets(self.targets))

        if self.search.space.ordered[axis]:
            first = last = here
            while holds(first - 1):
                first -= 1
            while holds(last + 1):
                last += 1
            kept, edges = " to ".join(dict.fromkeys(map(spelt, (values[first], values[last])))), [first - 1, last + 1]
        else:
            kept = listed((spelt(value) for place, value in enumerate(values) if holds(place)), 6, "or")
            edges = [place for place in range(len(values)) if not holds(place)]
        breaks = [f"at {spelt(values[place])}, {self._break_words(found)}" for place in edges if (found := at(place))]
        return "; ".join([f"{name} holds at {kept}", *breaks[:_MOST_TRADE_OFFS]])

    def _break_words(self, candidate: Candidate) -> str:
        target = next(target for target in candidate.tightest() if not candidate.meets([target]))
        doubt = ", too close to call" * candidate.may_meet([target])
        return f"{target.label} is {target.shown(candidate.figures[target])}{doubt}"

    def _tie_notes(self) -> Iterator[str]:
        best = self.best
        if not self._loose:
            if not self.conflicts and (smaller := self._smaller_edits()):
                yield f"The trials do not rule out the smaller edit {listed(map(str, smaller), 3, 'or')}."
            return
        ranked = sorted(self.tried, key=lambda candidate: candidate.miss)
        others = [candidate for candidate in ranked if candidate is not best and math.isfinite(candidate.miss)]
        if same := [str(candidate) for candidate in others if candidate.miss == best.miss]:
            yield f"{listed(same, 4)} would do as well, with no smaller an edit."
        mine, rivals = _miss_of(best), [candidate for candidate in others if candidate.miss != best.miss]
        if close := [str(rival) for rival in rivals if not told_apart(mine, _miss_of(rival), among=len(rivals))]:
            yield f"{listed(close, 4)} cannot be told apart from {best} in closeness. More trials may part them."
        if best.miss > ranked[0].miss:
            figures = (str(target.shown(figure)) for target, figure in ranked[0].figures.items())
            yield f"The very closest is {ranked[0]}, at {listed(figures, 6)}."


def _miss_of(candidate: Candidate) -> Estimate:
    widths = ((figure.high - figure.low) / 2 / target.scale for target, figure in candidate.figures.items())
    noise = math.hypot(*filter(math.isfinite, widths))
    return Estimate(candidate.miss, candidate.miss - noise, candidate.miss + noise)
