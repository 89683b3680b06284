"""A solved policy, for people: every situation, how often each option is taken, and rules of thumb."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
lazy import pandas as pd

from simkit.engine.deciding.solving import Solution, by_layer
from simkit.engine.deciding.values import Course, Picks
from simkit.model import Array

_MOST_RULES, _LEAST_GAIN, _MOST_CUTS = 6, 0.01, 24
_OWN = ["decision", "choice", "_weight"]


@dataclass(frozen=True)
class Thumb:
    """A rule of thumb, and the share of the decision's occasions on which it applies and is best play's choice."""

    when: str
    choice: str
    share: float


class Policy:
    """`table()` lists the choice in every situation that some way of playing reaches."""

    def __init__(self, solution: Solution) -> None:
        self._solution, self._game = solution, solution.game
        self._words = solution.game.program.memory.words.values
        self.reworded: Callable[[pd.DataFrame], pd.DataFrame] = lambda table: table
        """A study's own columns."""

    def _decision(self, code: int) -> str:
        return str(self._words[code // 2]) + (" (rival)" if code % 2 else "")

    def _decisions(self) -> list[Array]:
        return [np.where(block.count > 1, 2 * block.label.astype(int) + block.rival, -1) for block in self._game.blocks]

    def _taken(self, picks: Picks) -> list[Array]:
        return [block.option.take(block.first + pick) for block, pick in zip(self._game.blocks, picks, strict=True)]

    def _situations(self, only_met: bool) -> pd.DataFrame:
        game, parts = self._game, []
        words = np.fromiter(self._words, object)
        columns = by_layer(game, self._decisions()), by_layer(game, self._taken(self._solution.picks))
        for layer, decisions, options, visits in zip(game.layers, *columns, self._solution.played.visits, strict=True):
            if not layer.arrivals:
                continue
            key, at, *facts = map(np.concatenate, zip(*layer.arrivals, strict=True))
            rows = ((decisions.take(at) >= 0) & (visits.take(at) > 0 if only_met else True)).nonzero()[0]
            rows = rows.take(np.unique(key.take(rows), return_index=True)[1])
            at, decision = at.take(rows), layer.stage.decision
            codes, which = np.unique(decisions.take(at), return_inverse=True)
            part = {"decision": np.array([*map(self._decision, codes)], object).take(which)}
            for (name, is_word), node, fact in zip(decision.data.facts, decision.args[4:], facts, strict=False):
                fact = fact.take(rows)
                part[name + "_" * (name in _OWN)] = words.take(fact) if is_word else fact > 0 if not node.kind else fact
            weight = visits.take(at) / np.bincount(at).take(at)  # shared evenly among the ways to get there
            parts.append(pd.DataFrame(part | {"choice": words.take(options.take(at)), "_weight": weight}))
        found = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=_OWN)
        return found[["decision", *found.columns.drop(_OWN), "choice", "_weight"]]

    def table(self) -> pd.DataFrame:
        found = self._situations(False).drop(columns="_weight").drop_duplicates()
        order = ["decision", *found.select_dtypes(["number", "bool"])]
        return self.reworded(found.sort_values(order, ignore_index=True))

    @cached_property
    def met(self) -> dict[str, pd.DataFrame]:
        """By decision, commonest first, the situations that best play meets. Only facts that vary are kept."""
        found = self._situations(True)
        groups = sorted(found.groupby("decision"), key=lambda group: -group[1]["_weight"].sum())
        return {
            str(name): rows[[c for c in rows if c in _OWN or (rows[c].nunique() > 1 and rows[c].notna().all())]].assign(
                choice=rows["choice"].map({choice: str(choice) for choice in rows["choice"].unique()}.get)
            )
            for name, rows in groups
        }

    def uses(self, picks: Picks, course: Course) -> dict[tuple[str, str], float]:
        """How often in a game each decision goes each way."""
        found: dict[tuple[str, str], float] = {}
        for block, decision, option in zip(self._game.blocks, self._decisions(), self._taken(picks), strict=True):
            visits = course.visits[block.layer].take(block.numbers) * (decision >= 0)
            for pair, total in self._totals(decision, option, visits).items():
                found[pair] = found.get(pair, 0) + total
        return found

    def _totals(self, decision: Array, option: Array, weight: Array) -> dict[tuple[str, str], float]:
        rows = weight.nonzero()[0]
        totals = np.bincount(decision.take(rows) * len(self._words) + option.take(rows), weight.take(rows))
        pairs = {divmod(key, len(self._words)): totals[key] for key in totals.nonzero()[0].tolist()}
        return {(self._decision(code), str(self._words[word])): float(n) for (code, word), n in pairs.items()}

    def never_worth_taking(self) -> list[tuple[str, str]]:
        """Each decision's options that are offered where the choice matters, and are never among the best there."""
        offered: dict[tuple[str, str], Any] = {}
        good: set[tuple[str, str]] = set()
        for number, (block, decision) in enumerate(zip(self._game.blocks, self._decisions(), strict=True)):
            losing = self._solution.values.losses(number) > 0
            matters = np.logical_or.reduceat(losing, block.first).repeat(block.count)
            offered |= self._totals(decision.repeat(block.count), block.option, matters)
            good |= self._totals(decision.repeat(block.count), block.option, matters & ~losing).keys()
        return [pair for pair in offered if pair not in good]


def _splits(name: str, values: Array) -> Iterator[tuple[Array, str, str]]:
    distinct = pd.unique(values)
    if values.dtype == bool:
        yield values, name, f"not {name}"
    elif values.dtype.kind not in "iuf":
        for word in distinct[:_MOST_CUTS]:
            yield np.array([value == word for value in values]), f"{name} is {word}", f"{name} is not {word}"
    else:
        cuts = np.sort(distinct)[:-1]
        for cut in cuts[:: max(1, len(cuts) // _MOST_CUTS)]:
            yield values <= cut, f"{name} <= {cut:g}", f"{name} > {cut:g}"


def rules_of_thumb(rows: pd.DataFrame) -> tuple[list[Thumb], list[str]]:
    """A small decision tree for one decision's situations, and the facts that it asks about, most telling first."""
    rows = rows.nlargest(20_000, "_weight")
    codes, choices = pd.factorize(rows["choice"])
    weight = rows["_weight"].to_numpy() / rows["_weight"].sum()
    facts = {name: rows[name].to_numpy() for name in rows.columns.drop(_OWN)}
    splits = [(name, *split) for name, values in facts.items() for split in _splits(name, values)]

    def shares(where: Array) -> Array:
        return np.bincount(codes, weight * where, len(choices))

    def purity(where: Array) -> float:
        each = shares(where)
        return float(each @ each / (each.sum() or 1))

    def best_split(where: Array) -> tuple[float, Any]:
        gains = [purity(where & holds) + purity(where & ~holds) for _, holds, _, _ in splits]
        return (max(gains) - purity(where), splits[np.argmax(gains)]) if gains else (0, None)

    everywhere = np.ones(len(rows), bool)
    leaves: list[tuple[Array, dict[Any, str], float, Any]] = [(everywhere, {}, *best_split(everywhere))]
    asked = []
    while len(leaves) < _MOST_RULES and max(leaf[2] for leaf in leaves) > _LEAST_GAIN:
        at = max(range(len(leaves)), key=lambda place: leaves[place][2])
        where, words, _, (name, holds, yes, no) = leaves[at]
        sides = (where & holds, yes), (where & ~holds, no)
        # A tighter bound on the same side replaces the looser one.
        leaves[at : at + 1] = [(part, words | {_bound(text): text}, *best_split(part)) for part, text in sides]
        asked.append(name)
    found = [
        Thumb(" and ".join(words.values()) or "always", choices[shares(where).argmax()], shares(where).max())
        for where, words, _, _ in leaves
    ]
    return found, list(dict.fromkeys([*asked, *facts]))


def _bound(text: str) -> str:
    return text.rpartition(" ")[0] if " <= " in text or " > " in text else text


def thumbs_in_words(decision: str, thumbs: Sequence[Thumb]) -> str:
    by_choice: dict[str, list[str]] = {}
    for thumb in thumbs:
        by_choice.setdefault(thumb.choice, []).append(thumb.when)
    usual = max(by_choice, key=lambda choice: sum(thumb.share for thumb in thumbs if thumb.choice == choice))
    rules = [f"{choice} if {', or if '.join(whens)}" for choice, whens in by_choice.items() if choice != usual]
    rules.append(f"otherwise {usual}" if rules else usual)
    share = sum(thumb.share for thumb in thumbs)
    return f"Rule of thumb for {decision}: {'; '.join(rules)}. Best play agrees about {share:.0%} of the time."
