"""Which of several named figures come first and last, as far as they can be told apart."""

from collections.abc import Callable, Mapping

from simkit.present.wording import listed
from simkit.stats.differences import beyond_noise, difference, pairs_among
from simkit.stats.estimate import Estimate

type Figures = Mapping[str, Estimate]
type Gap = Callable[[Estimate, Estimate], Estimate]


def foremost(figures: Figures, lowest: bool = False, gap: Gap = difference) -> list[str]:
    """The name with the highest (or lowest) figure, then those that cannot be told apart from it."""
    ranked = sorted(figures, key=lambda name: round(figures[name].value, 10), reverse=not lowest)
    first, among = figures[ranked[0]], pairs_among(len(figures))
    return [name for name in ranked if not beyond_noise(gap(first, figures[name]), among=among)]


def with_figures(names: list[str], figures: Figures) -> str:
    """Such as "Gate at 0.8 and Well at 0.7, too close to rank"."""
    return listed((f"{name} at {figures[name]}" for name in names), 3) + ", too close to rank" * (len(names) > 1)


def likeliest(what: str, chances: Figures, gap: Gap = difference) -> str:
    """Sentences on who is likeliest to do `what` and, if those are others, who is least likely."""
    ahead, behind = foremost(chances, gap=gap), foremost(chances, True, gap)
    words = f"Likeliest to {what}: {with_figures(ahead, chances)}."
    return words if set(ahead) & set(behind) else f"{words} Least likely: {with_figures(behind, chances)}."
