"""The values of some quantities for many models: exact where that is cheap, else on shared dice."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from simkit.analysis.common.quantities import Quantity
from simkit.analysis.common.variants import for_playable
from simkit.batch.jobs import count
from simkit.batch.options import Options
from simkit.model import UNFINISHED, Model
from simkit.stats.answers import group_for, histograms
from simkit.stats.estimate import Estimate
from simkit.stats.question import Question


@dataclass(frozen=True)
class Figures:
    """One model's value of each quantity, its share of unfinished trials, and its trials (0 if exact)."""

    values: list[Estimate]
    unfinished: Estimate
    trials: int


def figures_of(models: Sequence[Model | None], abouts: Sequence[Quantity], options: Options) -> list[Figures | None]:
    """None for a model that is missing, cannot be played, or lacks one of the measures."""
    reads = {name for about in abouts for name in about.reads}
    return for_playable(models, reads, lambda playable: _figures(playable, abouts, options))


def figures_for(model: Model, abouts: Sequence[Quantity], options: Options) -> Figures:
    """For a model that the user gave, whose faults they must hear of."""
    return _figures([model], abouts, options)[0]


def _figures(models: list[Model], abouts: Sequence[Quantity], options: Options) -> list[Figures]:
    known = [*models[0].measures(), UNFINISHED]
    asked = [*((*about.asked, about.quantile) for about in abouts), (UNFINISHED, None, None)]
    questions = [(Question(text, known), [Question(given, known)] if given else []) for text, given, _ in asked]
    groups = [group_for(*question) for question in questions]
    job = count(models, list(dict.fromkeys(groups)), options, questions)
    values: dict[int, list[Estimate]] = defaultdict(list)
    for sampled in set((job.trials > 0).tolist()):
        for group, question, (*_, share) in zip(groups, questions, asked, strict=True):
            found = histograms(job.counts[group], *question, len(models), sampled, job.truncated)
            triples = found.mean() if share is None else found.quantile_interval(share)
            for index, triple in enumerate(zip(*triples, strict=True)):
                if (job.trials[index] > 0) == sampled:
                    values[index].append(Estimate(*triple, found.yes_no and share is None))
    return [Figures(values[index][:-1], values[index][-1], int(trials)) for index, trials in enumerate(job.trials)]
