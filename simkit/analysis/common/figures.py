"""The values of some quantities for many models: exact where that is cheap, else on shared dice."""

from collections.abc import Sequence

from simkit.analysis.common.quantities import Quantity
from simkit.analysis.common.variants import for_playable
from simkit.batch.figures import Figures, figures
from simkit.batch.options import Options
from simkit.model import Model


def figures_of(models: Sequence[Model | None], abouts: Sequence[Quantity], options: Options) -> list[Figures | None]:
    """None for a model that is missing, cannot be played, or lacks one of the measures."""
    reads = {name for about in abouts for name in about.reads}
    return for_playable(models, reads, lambda playable: _figures(playable, abouts, options))


def figures_for(model: Model, abouts: Sequence[Quantity], options: Options) -> Figures:
    """For a model that the user gave, whose faults they must hear of."""
    return _figures([model], abouts, options)[0]


def _figures(models: list[Model], abouts: Sequence[Quantity], options: Options) -> list[Figures]:
    return figures(models, [about.asked for about in abouts], options, [about.quantile for about in abouts])
