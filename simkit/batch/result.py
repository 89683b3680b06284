"""The answer for one model."""

from functools import cached_property
from typing import TYPE_CHECKING

from simkit.batch.bare_result import BareResult, Source
from simkit.batch.display import ResultDisplay
from simkit.batch.options import Options
from simkit.batch.programs import program_of
from simkit.engine.exact import solved_with_first
from simkit.engine.program import yes_no_measures
from simkit.model import UNFINISHED, Model
from simkit.present.page import MORE_IN_PYTHON, Page, Shown

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Result(Shown, BareResult):
    """Ask it about a measure, or an expression over measures such as `"taken and days <= 14"`.

    Trials that hit the turn cap count with the values they had then, and `unfinished` gives their share.
    """

    def plot(self, measure: str | None = None, ax: Axes | None = None) -> Axes:
        """Chart a measure's distribution, a duration's by outcome; by default the one that the display shows."""
        return (ResultDisplay(self, [measure]) if measure else self._display).draw(ax)

    @cached_property
    def _display(self) -> ResultDisplay:
        return ResultDisplay(self)

    def page(self) -> Page:
        """Every measure, where printing the result gives one screen."""
        return ResultDisplay(self, everything=True).page()

    def brief(self) -> Page:
        return self._display.page().brief(MORE_IN_PYTHON)


def result_of(model: Model, options: Options) -> Result:
    """Run the model. `solve` leaves measures that cost more than the first until they are asked for."""
    outcome = yes_no_measures(model)[:1]
    names = [*model.measures(), UNFINISHED]
    if options.method == "exact":
        return Result(Source(model, [(*solved_with_first(program_of([model]), names[:-1]), UNFINISHED)], options))
    return Result(Source(model, [tuple(dict.fromkeys((*outcome, name))) for name in names], options))
